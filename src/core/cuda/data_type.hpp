#pragma once

#include <library_types.h>

#include "ingot/dtype.hpp"

namespace ingot::detail {

/// The name that NVIDIA's libraries have for a type that they compute in.
inline cudaDataType data_type(dtype type) {
  switch (type) {
    case int8: return CUDA_R_8I;
    case int32: return CUDA_R_32I;
    case float16: return CUDA_R_16F;
    case bfloat16: return CUDA_R_16BF;
    case float32: return CUDA_R_32F;
    case float64: return CUDA_R_64F;
    case complex64: return CUDA_C_32F;
    default: return CUDA_C_64F;
  }
}

}  // namespace ingot::detail
