#pragma once

#include "blas/product_call.hpp"

namespace ingot::detail {

/// blas_backend::gemm on cuBLASLt.
bool cublas_gemm(product_call call);

int cublas_inner_parts(product_call call);

/// Forgets the algorithms chosen so far.
void clear_gemm_plans();

}  // namespace ingot::detail
