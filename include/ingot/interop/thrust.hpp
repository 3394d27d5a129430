#pragma once

#include <cuda_runtime_api.h>
#include <thrust/device_ptr.h>
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <thrust/system/cuda/execution_policy.h>

#include <memory>
#include <nv/target>
#include <vector>

#include "ingot/creation.hpp"
#include "ingot/interop/sharing.hpp"
#include "ingot/stream.hpp"
#include "ingot/views.hpp"

// Thrust's vectors and algorithms, with no copy. Compile it with nvcc.
namespace ingot {

namespace detail {

/// The GPU that holds this memory; CUDA's current one for an empty vector.
inline device gpu_holding(const void* pointer) {
  cudaPointerAttributes memory{};
  // On failure wrap() checks the pointer again, and says what is wrong.
  if (pointer == nullptr || cudaPointerGetAttributes(&memory, pointer) != cudaSuccess || memory.device < 0) {
    memory.device = 0;
    cudaGetDevice(&memory.device);
  }
  return gpu(memory.device);
}

/// Thrust's own members work on CUDA's default stream, and do not all wait for it.
inline void wait_for_thrust(device where) { current_stream(where).wait(event(stream(nullptr, where))); }

template <class T>
array wrap_on_gpu(T* first, std::size_t count) {
  const device where = gpu_holding(first);
  wait_for_thrust(where);
  return wrap_shared(first, {count}, {.device = where});
}

/// Gives Thrust its temporary memory from Ingot's pool, which saves a cudaMalloc and a blocking cudaFree.
class thrust_scratch {
 public:
  using value_type = char;

  explicit thrust_scratch(const stream& on) : shared_(std::make_shared<shared>(shared{on})) {}

  // Thrust copies an allocator in functions that are also built for the GPU, which must not touch a
  // shared_ptr.
  __host__ __device__ thrust_scratch(const thrust_scratch& other) {
    NV_IF_TARGET(NV_IS_HOST, (std::construct_at(&shared_, other.shared_);))
  }
  __host__ __device__ ~thrust_scratch() { NV_IF_TARGET(NV_IS_HOST, (std::destroy_at(&shared_);)) }
  thrust_scratch& operator=(const thrust_scratch&) = delete;

  char* allocate(std::ptrdiff_t bytes) {
    const stream_scope scope(shared_->on);
    return static_cast<char*>(
        shared_->blocks.emplace_back(empty({bytes}, uint8, shared_->on.device())).data<void>());
  }

  void deallocate(char* first, std::size_t /*bytes*/) {
    const stream_scope scope(shared_->on);
    std::erase_if(shared_->blocks, [&](const array& block) { return block.data<const void>() == first; });
  }

 private:
  struct shared {
    stream on;
    std::vector<array> blocks{};
  };

  union {
    std::shared_ptr<shared> shared_;
  };
};

}  // namespace detail

/// An execution policy that queues work on the GPU's current stream, and waits only for a result that the
/// host needs. Use each on one thread, with that GPU as CUDA's current device.
inline auto thrust_policy(device where = default_device()) {
  detail::require_side("thrust_policy", where, detail::side::gpu);
  const stream current = current_stream(where);
  return thrust::cuda::par_nosync(detail::thrust_scratch(current)).on(current.native());
}

/// A vector over a Thrust vector's elements. That must not be resized, nor go before Ingot's work has ended.
template <shareable T, class Allocator>
array wrap(thrust::device_vector<T, Allocator>& values) {
  return detail::wrap_on_gpu(thrust::raw_pointer_cast(values.data()), values.size());
}

template <shareable T, class Allocator>
array wrap(const thrust::device_vector<T, Allocator>& values) {
  return detail::wrap_on_gpu(thrust::raw_pointer_cast(values.data()), values.size());
}

template <shareable T, class Allocator>
array wrap(thrust::host_vector<T, Allocator>& values) {
  return detail::wrap_shared(thrust::raw_pointer_cast(values.data()), {values.size()});
}

template <shareable T, class Allocator>
array wrap(const thrust::host_vector<T, Allocator>& values) {
  return detail::wrap_shared(thrust::raw_pointer_cast(values.data()), {values.size()});
}

/// A temporary would be gone before the array: use adopt().
template <class T, class Allocator>
array wrap(const thrust::device_vector<T, Allocator>&& values) = delete;
template <class T, class Allocator>
array wrap(const thrust::host_vector<T, Allocator>&& values) = delete;

/// An array that takes over the vector's memory.
template <shareable T, class Allocator>
array adopt(thrust::device_vector<T, Allocator>&& values) {
  T* const first = thrust::raw_pointer_cast(values.data());
  const auto count = static_cast<std::int64_t>(values.size());
  const device where = detail::gpu_holding(first);
  detail::wait_for_thrust(where);
  array owning = detail::wrap_owned(std::make_unique<thrust::device_vector<T, Allocator>>(std::move(values)),
                                    first, count, where);
  if (std::is_same_v<Allocator, thrust::device_allocator<T>>) detail::claim_memory(owning);
  return owning;
}

template <shareable T, class Allocator>
array adopt(thrust::host_vector<T, Allocator>&& values) {
  T* const first = thrust::raw_pointer_cast(values.data());
  const auto count = static_cast<std::int64_t>(values.size());
  array owning = detail::wrap_owned(std::make_unique<thrust::host_vector<T, Allocator>>(std::move(values)),
                                    first, count);
  if (std::is_same_v<Allocator, std::allocator<T>>) detail::claim_memory(owning);
  return owning;
}

/// A pair of Thrust's iterators.
template <class T>
struct thrust_range {
  thrust::device_ptr<T> first;
  thrust::device_ptr<T> last;

  thrust::device_ptr<T> begin() const { return first; }
  thrust::device_ptr<T> end() const { return last; }
};

/// All the elements of a contiguous GPU array, ready for algorithms that run next under thrust_policy(). T is
/// const unless they write.
template <shareable T>
thrust_range<T> as_thrust(const array& x) {
  const thrust::device_ptr<T> first(detail::lend_contiguous<T>("as_thrust", x, detail::side::gpu));
  return {first, first + x.size()};
}

/// A temporary would be gone before the range: give it a name.
template <class T>
thrust_range<T> as_thrust(const array&& x) = delete;

/// A copy, in row-major order, of an array of any device, layout and type. A device_vector must own its
/// memory, so none can be a view. Waits for the device.
template <shareable T>
thrust::device_vector<T> to_device_vector(const array& x) {
  thrust::device_vector<T> result(static_cast<std::size_t>(x.size()));
  const array target = reshape(wrap(result), x.shape());
  copy_to(target, x.dtype() == target.dtype() ? x : x.astype(target.dtype()));
  synchronize(target.device());
  return result;
}

}  // namespace ingot
