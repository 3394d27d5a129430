#pragma once

#include "ingot/array.hpp"
#include "ingot/sparse/matrix.hpp"

// Products of a sparse matrix and a dense array. Types promote, and results repeat bit for bit.
namespace ingot {

/// a x by NumPy's rules: x is a vector, a matrix, or a batch of matrices.
INGOT_API array matmul(const sparse::matrix& a, const array& x);
INGOT_API array matmul(const array& x, const sparse::matrix& a);

namespace sparse {

/// y = alpha a x + beta y, in place, for two vectors or two matrices, which may overlap. alpha and beta are
/// numbers or arrays of rank 0. If beta is 0, what y held is ignored, and if alpha is 0, a and x are.
INGOT_API void gemm(const operand& alpha, const matrix& a, const array& x, const operand& beta,
                    const array& y);
/// y = alpha x a + beta y.
INGOT_API void gemm(const operand& alpha, const array& x, const matrix& a, const operand& beta,
                    const array& y);

/// Gives a matrix now the layout that it would get after a few products with vectors. Call it before
/// recording products for replay. It waits for the device, and changes no result.
INGOT_API void prepare(const matrix& a);

}  // namespace sparse
}  // namespace ingot
