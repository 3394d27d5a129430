#pragma once

#include "sparse/csr.hpp"

namespace ingot::detail::sparse {

/// y = alpha a x + beta y, for two vectors or two matrices of any strides, with no checks. The types of a, x,
/// alpha and beta promote to y's.
INGOT_API void multiply_dense(const operand& alpha, const csr& a, const array& x, const operand& beta,
                              const array& y);

}  // namespace ingot::detail::sparse
