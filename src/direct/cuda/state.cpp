#include "direct/cuda/state.hpp"

#include <dlfcn.h>

#include <atomic>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <mutex>
#include <unordered_map>

#include "core/immortal.hpp"
#include "core/pool.hpp"
#include "core/recorder.hpp"
#include "fusion/evaluate.hpp"
#include "ingot/creation.hpp"

namespace ingot::detail::direct {
namespace {

constexpr const char* operation = "sparse::factor";

/// Once cuDSS's own statics may have gone, objects in the user's static storage must not call it.
std::atomic<bool> is_exiting = false;

struct shared_state {
  static constexpr std::size_t most_idle = 8;

  /// Calls take turns, since they share a queue.
  std::recursive_mutex mutex;
  /// A handle takes milliseconds to make, which is more than a small solve does.
  std::multimap<std::pair<int, dtype>, std::unique_ptr<cudss_handle>> idle;
};

}  // namespace

class cudss_handle {
 public:
  explicit cudss_handle(device where) : where_(where) {
    retry_if_out_of_memory(where, [&] { cudss_state::check(cudssCreate(&native_)); });
    [[maybe_unused]] static const int registered = std::atexit([] { is_exiting = true; });
    const cudssDeviceMemHandler_t pool{this, allocate, release, "ingot"};
    cudss_state::check(cudssSetDeviceMemHandler(native_, &pool));
    cudss_state::check(cudssSetStream(native_, default_queue(where).native));
    // With this, which comes with cuDSS, its own ordering after a matching uses every core.
    Dl_info library{};
    dladdr(reinterpret_cast<void*>(cudssCreate), &library);
    const auto layer =
        std::filesystem::path(library.dli_fname).replace_filename("libcudss_mtlayer_gomp.so.0");
    if (exists(layer)) cudssSetThreadingLayer(native_, layer.c_str());
  }
  cudss_handle(const cudss_handle&) = delete;
  cudss_handle& operator=(const cudss_handle&) = delete;
  ~cudss_handle() {
    if (!is_exiting) cudssDestroy(native_);
  }

  cudssHandle_t get() const { return native_; }

 private:
  // No exception may pass through cuDSS.
  static int allocate(void* context, void** memory, std::size_t bytes, cudaStream_t /*stream*/) {
    auto& self = *static_cast<cudss_handle*>(context);
    // cuDSS asks for nothing now and then, and fails unless it gets a null pointer.
    *memory = nullptr;
    if (bytes == 0) return 0;
    const auto made = attempt([&] {
      const array buffer = empty({bytes}, uint8, self.where_);
      *memory = address_for_write(buffer, default_queue(self.where_));
      self.buffers_.emplace(*memory, buffer);
    });
    return made ? 0 : 1;
  }

  static int release(void* context, void* memory, std::size_t /*bytes*/, cudaStream_t /*stream*/) {
    static_cast<cudss_handle*>(context)->buffers_.erase(memory);
    return 0;
  }

  device where_;
  cudssHandle_t native_ = nullptr;
  std::unordered_map<void*, array> buffers_;
};

class cudss_state::turn {
 public:
  explicit turn(device where) : lock_(immortal<shared_state>().mutex), gpu_(where), where_(where) {}

  void wait() const { detail::check(cudaStreamSynchronize(default_queue(where_).native), operation); }

 private:
  std::lock_guard<std::recursive_mutex> lock_;
  current_gpu gpu_;
  device where_;
};

cudss_state::cudss_state(device where, dtype type) : where_(where), type_(type) {
  const turn mine(where);
  cudssConfig_t settings = nullptr;
  check(cudssConfigCreate(&settings));
  settings_.reset(settings);
  auto kept = immortal<shared_state>().idle.extract({where.index(), type});
  handle_ = kept ? std::move(kept.mapped()) : std::make_unique<cudss_handle>(where);
  check(cudssDataCreate(handle_->get(), &data_));
}

cudss_state::~cudss_state() {
  if (is_exiting) return;
  // If the device has failed there is nothing left to give back.
  static_cast<void>(attempt([&] {
    const recorder::scope paused(nullptr);
    const turn mine(where_);
    cudssDataDestroy(handle_->get(), data_);

    auto& idle = immortal<shared_state>().idle;
    if (idle.size() < shared_state::most_idle)
      idle.emplace(std::pair(where_.index(), type_), std::move(handle_));
    handle_.reset();
  }));
}

void cudss_state::set(cudssDataParam_t name, const void* value, std::size_t bytes) {
  const turn mine(where_);
  check(cudssDataSet(handle_->get(), data_, name, value, bytes));
}

void cudss_state::get(cudssDataParam_t name, void* value, std::size_t bytes) {
  const turn mine(where_);
  mine.wait();
  std::size_t written = 0;
  check(cudssDataGet(handle_->get(), data_, name, value, bytes, &written));
}

bool cudss_state::execute(int phases, cudssMatrix_t a, cudssMatrix_t x, cudssMatrix_t b) {
  const turn mine(where_);
  const cudssStatus_t status = cudssExecute(handle_->get(), phases, settings_.get(), data_, a, x, b);
  if (status == CUDSS_STATUS_EXECUTION_FAILED && phases == CUDSS_PHASE_FACTORIZATION) {
    mine.wait();
    return false;
  }
  check(status);
  return true;
}

void cudss_state::check(cudssStatus_t status) {
  if (status == CUDSS_STATUS_SUCCESS) return;
  if (status == CUDSS_STATUS_ALLOC_FAILED) fail<memory_error>(operation, "the GPU is out of memory");
  fail<device_error>(operation, "cuDSS failed with status {}", static_cast<int>(status));
}

void cudss_state::clear_handles() {
  auto& shared = immortal<shared_state>();
  const std::lock_guard lock(shared.mutex);
  for (auto& [key, handle] : std::exchange(shared.idle, {})) {
    const current_gpu gpu(ingot::gpu(key.first));
    handle.reset();
  }
}

}  // namespace ingot::detail::direct
