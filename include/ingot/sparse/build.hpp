#pragma once

#include <cstdint>

#include "ingot/sparse/matrix.hpp"

// Each builder gives a CSR matrix on the device of its arrays, which it copies. Indices may have any integer
// type. Integer and boolean values become float64, and 16-bit floats float32.
namespace ingot::sparse {

/// Entry k is values[k], at (rows[k], columns[k]). They may come in any order, and repeats add.
INGOT_API matrix from_triplets(const dims& shape, const array& rows, const array& columns,
                               const array& values);

/// Row i holds the entries from offsets[i] up to offsets[i + 1], in any order. Repeats add.
INGOT_API matrix from_csr(const dims& shape, const array& offsets, const array& columns, const array& values);

/// The elements that are not zero.
INGOT_API matrix from_dense(const array& x);
INGOT_API array to_dense(const matrix& a);

/// The negative Laplacian on a grid of one to three extents, with unit spacing and Dirichlet boundaries: 2, 4
/// or 6 on the diagonal and -1 for each neighbour. The points are in row-major order.
INGOT_API matrix poisson(const dims& grid, dtype type = float64, device where = default_device());

}  // namespace ingot::sparse
