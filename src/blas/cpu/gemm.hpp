#pragma once

#include "blas/product_call.hpp"

namespace ingot::detail {

/// blas_backend::gemm on OpenBLAS.
bool openblas_gemm(const product_call& call);

}  // namespace ingot::detail
