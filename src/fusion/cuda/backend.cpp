#include "fusion/backend.hpp"

#include <nvtx3/nvToolsExt.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "core/cuda/check.hpp"
#include "core/environment.hpp"
#include "core/recorder.hpp"
#include "fusion/cuda/compiler.hpp"
#include "fusion/cuda/generator.hpp"
#include "fusion/cuda/kernel.hpp"

namespace ingot::detail::cuda {
namespace {

constexpr std::size_t max_loaded_kernels = 4096;

struct text_hash : std::hash<std::string_view> {
  using is_transparent = void;
};

/// The kernels loaded on one GPU. A launch holds its own reference, so the table may be emptied at any time.
class kernel_table {
 public:
  template <class Source>
  std::shared_ptr<const loaded_kernel> find(std::string_view key, device where, Source source) {
    {
      const std::lock_guard lock(mutex_);
      const auto found = kernels_.find(key);
      if (found != kernels_.end()) return found->second;
    }
    // Unloading waits for the device, which would end a capture. So if two threads build one kernel both are
    // kept, and a full table waits for its turn.
    auto built = std::make_shared<const loaded_kernel>(source(), where);
    table evicted;
    const std::lock_guard lock(mutex_);
    if (kernels_.size() >= max_loaded_kernels && !recorder::any_capturing()) evicted.swap(kernels_);
    kernels_.emplace(key, built);
    return built;
  }

  void clear() {
    table evicted;
    const std::lock_guard lock(mutex_);
    evicted.swap(kernels_);
  }

 private:
  using table =
      std::unordered_multimap<std::string, std::shared_ptr<const loaded_kernel>, text_hash, std::equal_to<>>;

  spin_lock mutex_;
  table kernels_;
};

/// The kernel's argument, laid out as kernel::arguments.
class argument_buffer {
 public:
  argument_buffer(const job& work, const plan& how) {
    append(&how.header, 1);
    for (int axis = 0; axis < work.rank(); ++axis) {
      kernel::axis_argument divider{work.lengths[axis], how.steps[axis], 0, 0};
      if (axis > 0 && !how.form.wide) {
        const auto steps = static_cast<std::uint64_t>(divider.steps);
        divider.shift = std::bit_width(steps - 1);
        divider.multiplier = (((std::uint64_t{1} << divider.shift) - steps) << 32) / steps + 1;
      }
      append(&divider, 1);
    }
    for (const accessor& each : work.accessors) {
      const std::int64_t base = each.is_index() ? each.origin : reinterpret_cast<std::intptr_t>(each.address);
      append(&base, 1);
      append(each.strides, work.rank());
    }
    append(work.constants.begin(), work.constants.size());
    if (work.constants.empty()) words_.push_back(0);
  }

  /// The constants come last.
  std::span<const std::uint64_t> words() const { return {words_.begin(), words_.end()}; }

 private:
  template <class T>
  void append(const T* values, int count) {
    for (std::size_t at = 0; at < sizeof(T) * count; at += sizeof(std::uint64_t)) {
      std::memcpy(&words_.grow(), reinterpret_cast<const char*>(values) + at, sizeof(std::uint64_t));
    }
  }

  static_vector<std::uint64_t, 8 + (3 + max_accessors) * (max_axes + 1) + max_constants> words_;
};

/// Has each replay move the draws of the kernel just captured on to their generators' next blocks.
void advance_draws_on_replay(const job& work, const loaded_kernel& kernel, const launch_shape& shape,
                             std::span<const std::uint64_t> argument) {
  // A draw's constants are its seed, substream, first block and the recorder's tag.
  std::vector<std::size_t> first_blocks;
  for (const instruction& code : work.program) {
    if (code.op != opcode::draw || work.constants[code.arguments[1] + 3] == 0) continue;
    first_blocks.push_back(argument.size() - work.constants.size() + code.arguments[1] + 2);
  }
  if (first_blocks.empty()) return;

  cudaStreamCaptureStatus status{};
  const cudaGraphNode_t* latest = nullptr;
  std::size_t count = 0;
  check(cudaStreamGetCaptureInfo(work.stream->native, &status, nullptr, nullptr, &latest, nullptr, &count),
        "record");
  recorder& notes = *work.stream->recording;
  notes.updates.emplace_back([&notes, &kernel, shape, first_blocks, node = latest[0],
                              recorded = std::vector(argument.begin(), argument.end())](CUgraphExec graph) {
    std::vector<std::uint64_t> words = recorded;
    for (const std::size_t at : first_blocks) words[at] += notes.generators[words[at + 1] - 1].shift;
    kernel.update(graph, node, shape, words.data());
  });
}

/// Names a kernel on a profiler's timeline, if a profiler is attached.
class launch_range {
 public:
  explicit launch_range(const job& work) {
    if (profiled()) nvtxRangePushA(describe(work).c_str());
  }
  launch_range(const launch_range&) = delete;
  launch_range& operator=(const launch_range&) = delete;
  ~launch_range() {
    if (profiled()) nvtxRangePop();
  }

 private:
  static bool profiled() {
    static const bool attached = environment_text("NVTX_INJECTION64_PATH").has_value();
    return attached;
  }
};

class cuda_fusion final : public fusion_backend {
 public:
  std::string describe() const override { return compiler_version(); }

  void clear_caches() override {
    for (gpu_state& gpu : gpus_) gpu.kernels.clear();
  }

  void launch(job& work) override {
    queue& stream = *work.stream;
    const launch_range range(work);
    const current_gpu guard(stream.where);
    plan how(work, multiprocessors(stream.where));
    if (how.splits > 1) {
      how.header.tickets = scratch_of(stream);
      how.header.partials = how.header.tickets + max_tickets;
    }
    argument_buffer argument(work, how);
    const auto kernel =
        gpus_[stream.where.index()].kernels.find(kernel_key(work, how).bytes(), stream.where, [&] {
          return translation_unit{generate(work, how), work.mode};
        });
    const launch_shape shape{how.blocks, how.splits, kernel::block_threads};
    kernel->launch(stream, shape, argument.words().data());
    if (stream.recording == nullptr) return;
    stream.recording->kept.push_back(kernel);
    advance_draws_on_replay(work, *kernel, shape, argument.words());
  }

  std::string compile(job& work, int architecture) override {
    const plan how(work, /*multiprocessors=*/1);
    return cuda::compile({generate(work, how), work.mode}, architecture);
  }

  void launch(queue& stream, const kernel_source& source, const launch_shape& shape,
              const void* argument) override {
    const current_gpu guard(stream.where);
    const std::string key = fmt::format("{}{}", fmt::ptr(source.library), source.instance);
    const auto kernel =
        gpus_[stream.where.index()].kernels.find(key, stream.where, [&] { return text_of(source); });
    kernel->launch(stream, shape, argument);
    if (stream.recording != nullptr) stream.recording->kept.push_back(kernel);
  }

  std::string compile(const kernel_source& source, int architecture) override {
    return cuda::compile(text_of(source), architecture);
  }

  std::uint32_t* counter_of(queue& stream) override {
    const current_gpu guard(stream.where);
    return scratch_of(stream);
  }

 private:
  static translation_unit text_of(const kernel_source& source) {
    return {fmt::format("{}\n{}\n", source.library, source.instance)};
  }

  struct gpu_state {
    std::atomic<int> multiprocessors = 0;
    kernel_table kernels;
  };

  int multiprocessors(device where) {
    std::atomic<int>& known = gpus_[where.index()].multiprocessors;
    int count = known.load(std::memory_order_relaxed);
    if (count > 0) return count;
    check(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, where.index()), "launch");
    return known = count;
  }

  kernel::u32* scratch_of(queue& stream) {
    const std::lock_guard lock(scratch_mutex_);
    if (stream.scratch == nullptr) {
      void* memory = nullptr;
      retry_if_out_of_memory(stream.where, [&] { check(cudaMalloc(&memory, scratch_bytes), "reduce"); });
      // A capture would only note the clearing, and may yet be abandoned.
      const bool is_captured = stream.recording != nullptr;
      cudaStream_t clearing = is_captured ? cudaStreamPerThread : stream.native;
      check(cudaMemsetAsync(memory, 0, max_tickets * sizeof(kernel::u32), clearing), "reduce");
      if (is_captured) check(cudaStreamSynchronize(clearing), "reduce");
      stream.scratch = memory;
    }
    return static_cast<kernel::u32*>(stream.scratch);
  }

  std::array<gpu_state, max_gpus> gpus_;
  std::mutex scratch_mutex_;
};

}  // namespace
}  // namespace ingot::detail::cuda

INGOT_DEFINE_MODULE(ingot::detail::cuda::cuda_fusion);
