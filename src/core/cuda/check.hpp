#pragma once

#include <cuda_runtime_api.h>

#include <string_view>

#include "core/fail.hpp"

// Shared by the CUDA modules.
namespace ingot::detail {

inline void check(cudaError_t status, std::string_view operation) {
  if (status == cudaSuccess) return;
  cudaGetLastError();
  if (status == cudaErrorMemoryAllocation) fail<memory_error>(operation, "the GPU is out of memory");
  fail<device_error>(operation, "CUDA failed: {}", cudaGetErrorString(status));
}

/// Makes a GPU current for this thread, and then restores the caller's choice.
class current_gpu {
 public:
  explicit current_gpu(device where) {
    // cudaGetDevice answers 0 on a thread that has no context yet, which the driver's own calls need.
    thread_local bool has_context = false;
    int previous = 0;
    check(cudaGetDevice(&previous), "device");
    if (previous == where.index() && has_context) return;
    check(cudaSetDevice(where.index()), "device");
    has_context = true;
    if (previous != where.index()) restore_ = previous;
  }
  current_gpu(const current_gpu&) = delete;
  current_gpu& operator=(const current_gpu&) = delete;
  ~current_gpu() {
    if (restore_ >= 0) cudaSetDevice(restore_);
  }

 private:
  int restore_ = -1;
};

}  // namespace ingot::detail
