#pragma once

#include "ingot/array.hpp"

namespace ingot::detail::dense {

/// A batch of m x n matrices after elimination with partial pivoting. Each array has one batch axis.
struct lu_parts {
  /// U, with L under its diagonal. The matrices are row-major or column-major.
  array packed;
  /// int32, m for each matrix: row i of L U is row order[i] of the matrix.
  array order;
  /// int8: 1 or -1, the sign of that permutation.
  array sign;
  /// A linalg::status_code: the first pivot that is zero. Elimination goes on past it, as in LAPACK.
  array codes;
};

}  // namespace ingot::detail::dense
