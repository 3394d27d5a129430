#pragma once

#include "sparse/triangular/system.hpp"

namespace ingot::detail::sparse {

struct incomplete_factors {
  /// On the matrix's pattern: u and the strict part of l for LU, and for Cholesky l, with the rest unset.
  csr packed;
  bool is_cholesky;
  triangular_system lower;
  triangular_system upper;
  /// What they took to make.
  double seconds = 0;

  array solve(const array& b) const { return upper.solve(lower.solve(b)); }
};

/// Both take a square matrix, and wait for the device.
INGOT_API incomplete_factors incomplete_lu(const csr& a);
INGOT_API incomplete_factors incomplete_cholesky(const csr& a);

}  // namespace ingot::detail::sparse
