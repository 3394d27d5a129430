#pragma once

#include "blas/product.hpp"

namespace ingot::detail {

/// Runs a product of 16- or 64-bit floats and its epilogue as one kernel on Hopper's tensor cores, if that is
/// quicker than cuBLAS and a second pass, or they were asked for.
bool try_fused_product(const product& work, const product_call& given);

}  // namespace ingot::detail
