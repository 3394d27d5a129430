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
  const solve_options& options;
  /// a's conjugate transpose for least squares, or null.
  const csr* adjoint;
  /// What equilibrates a's columns, or null.
  const array* col_scale;
  /// Orthonormal columns, of which x is to have no part.
  const std::optional<array>& null_basis;
};

/// What solves roughly: factors, or an iteration.
struct inverse {
  /// For each row of b. An iteration may stop at a residual of `reduction` times b; if it fails, it gives
  /// NaNs.
  std::function<array(const array& b, double reduction)> solve;
  std::optional<std::int64_t> rank{};
  /// Whether only rounding parts it from the matrix.
  bool is_faithful = false;
  /// Whether each digit has its price, so that refinement should stop at the tolerance.
  bool iterates = false;
  /// As factors::weak_rows(). An iteration has none.
  std::function<array()> weak_rows{};
};

/// The greatest backward error to accept.
double tolerance_for(dtype type, const solve_options& options);

/// Solves for each row of b, refines while that helps, and judges the result. A sound solve costs one
/// residual and one wait. Throws value_error if b is not finite.
refined solve_and_refine(const refinement_problem& problem, const inverse& with, const array& b);

}  // namespace ingot::detail::direct
