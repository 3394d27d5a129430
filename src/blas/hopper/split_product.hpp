#pragma once

#include "blas/hopper/gpu.hpp"

namespace ingot::detail {

/// Runs a float32 or complex64 product on Hopper's tensor cores, if it is quicker there or they were asked
/// for.
bool try_split_product(const product& work, const product_call& call);

}  // namespace ingot::detail
