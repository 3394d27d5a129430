#pragma once

#include <cublas_v2.h>

#include <string_view>

#include "core/cuda/check.hpp"

namespace ingot::detail {

inline void check(cublasStatus_t status, std::string_view operation) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  if (status == CUBLAS_STATUS_ALLOC_FAILED) fail<memory_error>(operation, "the GPU is out of memory");
  fail<device_error>(operation, "cuBLAS failed: {}", cublasGetStatusString(status));
}

}  // namespace ingot::detail
