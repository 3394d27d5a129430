#include "parallel/step.hpp"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

#include "core/fail.hpp"
#include "fusion/evaluate.hpp"

namespace ingot::detail {
namespace {

constexpr const char* prelude = "#include \"parallel/kernel/loop.hpp\"";

thread_local void (*loop_observer)(const kernel_source&) = nullptr;

}  // namespace

std::string entry_point(const char* header, std::string_view type, int resident_blocks) {
  return fmt::format(R"(#include "{}"
namespace ingot::kernel {{ using entry = {}; }}
extern "C" __global__ void __launch_bounds__(ingot::kernel::entry::threads{})
ingot_kernel(const ingot::kernel::entry call) {{ call(); }})",
                     header, type, resident_blocks > 0 ? fmt::format(", {}", resident_blocks) : "");
}

std::string source_name(const std::type_info& type) {
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr), std::free);
  if (!name) throw std::bad_alloc();
  return name.get();
}

int multiprocessors(device gpu) {
  static std::atomic<int> known[max_gpus];
  std::atomic<int>& count = known[gpu.index()];
  if (count == 0) count = properties(gpu).processors;
  return count;
}

void observe_loops(void (*observer)(const kernel_source& source)) { loop_observer = observer; }

const void* step::add_input(const array& x) {
  held_.push_back(x);
  bytes_.bytes_read += x.size() * itemsize(x.dtype());
  return address_for_read(x, stream_);
}

void* step::add_output(const array& x) {
  held_.push_back(x);
  bytes_.bytes_written += x.size() * itemsize(x.dtype());
  return address_for_write(x, stream_);
}

void step::launch(const std::string& entry, const launch_shape& shape, const void* argument) {
  if (shape.blocks > max_blocks) fail<size_error>(name_, "it needs more than {} thread blocks", max_blocks);
  report();
  load<fusion_backend>(module_id::fusion_cuda).launch(stream_, {prelude, entry}, shape, argument);
}

std::uint32_t* step::zeroed_counter() {
  return load<fusion_backend>(module_id::fusion_cuda).counter_of(stream_);
}

void step::report() {
  report_launch(stream_.where, std::exchange(bytes_, {}), [&] { return name_; });
}

void step::show_loop(const std::string& (*entry)()) {
  if (loop_observer != nullptr) loop_observer({prelude, entry()});
}

}  // namespace ingot::detail
