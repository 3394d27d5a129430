#pragma once

#include "direct/factors.hpp"

namespace ingot::detail::direct {

enum class verdict : std::uint8_t {
  accepted,
  /// The backward error is above the tolerance.
  inaccurate,
  /// x has a small backward error only because it is huge.
  singular,
  /// b is outside the range of a singular matrix.
  no_solution,
};

struct refined {
  array x;
  residual left;
  int steps = 0;
  direct::verdict verdict = verdict::accepted;
};

struct refinement_problem {
  std::string_view operation;
  const csr& a;
  const plan& shared;
  /// a's conjugate transpose for least squares, or null.
  const csr* adjoint;
  /// What equilibrates a's columns, or null.
  const array* col_scale;
  /// Orthonormal columns, of which x is to have no part.
  const std::optional<array>& null_basis;
};

/// The greatest backward error to accept.
double tolerance_for(dtype type, const solve_options& options);

/// Solves for each row of b, refines while that helps, and judges the result. A sound solve costs one
/// residual and one wait. Throws value_error if b is not finite.
refined solve_and_refine(const refinement_problem& problem, const factors& with, const array& b);

}  // namespace ingot::detail::direct
