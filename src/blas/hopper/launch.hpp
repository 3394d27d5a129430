#pragma once

#include <cuda_runtime_api.h>

#include "blas/hopper/fused_arguments.hpp"

namespace ingot::kernel::hopper {

/// Both kernels, on the current GPU.
cudaError_t launch(const split_product& work, int multiprocessors, cudaStream_t stream);

cudaError_t launch(const fused_product& work, int multiprocessors, cudaStream_t stream);

}  // namespace ingot::kernel::hopper
