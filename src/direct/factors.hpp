#pragma once

#include "direct/plan.hpp"
#include "fusion/stored.hpp"

namespace ingot::detail::direct {

/// One rung's factors, seen from the matrix: they take and give arrays of its type, scale and device.
class factors {
 public:
  /// Scales and analyses.
  factors(plan& shared, const csr& a, const rung& way);

  /// Returns how long it took.
  double factor();

  /// Each row of b is a right side.
  array solve(const array& b) const;
  std::optional<array> solve_adjoint(const array& b) const;

  const rung& way() const { return analysis_.way; }
  const analysed& analysis() const { return analysis_; }
  analysed release() && { return std::move(analysis_); }
  factoriser& library() const { return *analysis_.library; }
  const factor_facts& facts() const { return facts_; }
  const std::optional<scaling>& scale() const { return scale_; }
  /// Whether they have less precision than the matrix.
  bool is_narrow() const { return way().wanted.type != type_; }
  /// Whether only rounding parts them from the matrix.
  bool is_faithful() const { return !is_narrow() && facts_.perturbed_pivots == 0; }

  /// For each row, 1 over its size if the matrix is nearly singular there, and otherwise 0. It is empty if
  /// there is no such row. The first call costs a solve.
  const array& weak_rows(const csr& a, const array* col_scale) const;

 private:
  std::optional<array> apply(const array& b, bool adjoint) const;

  dtype type_;
  std::optional<scaling> scale_;
  /// What the library is to factor.
  array values_;
  analysed analysis_;
  factor_facts facts_;
  mutable std::optional<array> weak_rows_;
};

/// 1 over the sum of each row's magnitudes, with the columns scaled; 1 for a row of zeros.
array row_weights(const csr& a, const array* col_scale);

/// a's values, scaled if there is a scale.
array scaled_values(const csr& a, const std::optional<scaling>& scale);

}  // namespace ingot::detail::direct
