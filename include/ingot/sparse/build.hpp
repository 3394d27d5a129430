#pragma once

#include <cstdint>
#include <vector>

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

/// diagonals[k] goes on diagonal offsets[k], which is above the main one if positive. Each is a vector of
/// that diagonal's length, or one value for all of it.
INGOT_API matrix diags(const dims& shape, const std::vector<array>& diagonals,
                       const std::vector<std::int64_t>& offsets);
/// The square matrix with this vector on its main diagonal.
INGOT_API matrix diags(const array& diagonal);
INGOT_API matrix identity(std::int64_t n, dtype type = float64, device where = default_device());

/// The Kronecker product: each entry of a, times the whole of b.
INGOT_API matrix kron(const matrix& a, const matrix& b);

/// The negative Laplacian on a grid of one to three extents, with unit spacing and Dirichlet boundaries: 2, 4
/// or 6 on the diagonal and -1 for each neighbour. The points are in row-major order.
INGOT_API matrix poisson(const dims& grid, dtype type = float64, device where = default_device());

}  // namespace ingot::sparse
