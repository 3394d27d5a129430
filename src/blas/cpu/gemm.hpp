#pragma once

#include "blas/product_call.hpp"

namespace ingot::detail {

/// blas_backend::gemm on OpenBLAS.
void openblas_gemm(const product_call& call);

}  // namespace ingot::detail
