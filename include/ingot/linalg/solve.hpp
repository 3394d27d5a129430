#pragma once

#include "ingot/linalg/factor.hpp"

// Square systems. A right side b is a vector if its rank is 1, and otherwise matrices whose batch axes
// broadcast with a's.
namespace ingot::linalg {

struct solve_options {
  array* status = nullptr;
};

/// The x of a x = b, by LU. Where growth has spoilt the residual, x is refined, or found again by QR.
INGOT_API array solve(const array& a, const array& b, const solve_options& options = {});

struct solve_triangular_options {
  /// Which triangle of a counts. The other is never read.
  bool upper = false;
  /// Take the diagonal as ones, whatever it holds.
  bool unit_diagonal = false;
  array* status = nullptr;
};

INGOT_API array solve_triangular(const array& a, const array& b,
                                 const solve_triangular_options& options = {});

/// The diagonals lie along the last axis: n entries in the main one, and n - 1 in each of the others. Their
/// batch axes broadcast. The matrices need not be dominant or definite.
INGOT_API array solve_tridiagonal(const array& lower, const array& diagonal, const array& upper,
                                  const array& b, const solve_options& options = {});

struct inv_options {
  /// a is Hermitian and positive definite: use Cholesky, and read only one triangle.
  bool positive_definite = false;
  /// Which triangle that is.
  bool upper = false;
  array* status = nullptr;
};

INGOT_API array inv(const array& a, const inv_options& options = {});

/// The product of the pivots, with no overflow or underflow on the way. A singular matrix gives 0 and no
/// error.
INGOT_API array det(const array& a);
/// A singular matrix gives a sign of 0 and a logarithm of minus infinity.
INGOT_API slogdet_result slogdet(const array& a);

}  // namespace ingot::linalg
