#pragma once

#include "blas/product_call.hpp"

namespace ingot::detail::host {

/// The CPU's own loops: any types, sizes, strides and epilogue, in one pass with no array beside them.
void multiply_by_loops(product_call call);

}  // namespace ingot::detail::host
