#pragma once

#include <memory>

#include "ingot/sparse/solve.hpp"

namespace ingot::detail::direct {
class plan;
class ladder;
}  // namespace ingot::detail::direct

// The steps of a direct solve, each of which can be used again. Copying one copies no data, and threads may
// share it.
namespace ingot::sparse {

/// With s = diag(row_scale) a diag(col_scale), the rows of s in row_order and its columns in col_order are
/// l u. They are on a's device.
struct triangular_factors {
  matrix l;
  matrix u;
  array row_order;
  array col_order;
  array row_scale;
  array col_scale;
  /// `cholesky`, where u is l's conjugate transpose, or `lu`, where l has ones on its diagonal.
  sparse::method method;
  /// Where they were worked out.
  device computed_on;
};

class INGOT_API factorization {
 public:
  /// A handle to nothing; any use but assignment throws.
  factorization() = default;

  /// As sparse::solve. If the factors prove too rough, better ones take their place.
  solution solve(const array& b) const;

  /// Becomes the factorisation of a matrix with the same pattern, in the same memory if no copy shares it.
  /// After an error it still stands for the old matrix.
  void refactor(const matrix& a);

  /// The factors as they are now. The fields that belong to a solve are empty.
  solve_report report() const;

  /// It may overflow, where slogdet() does not.
  array det() const;
  linalg::slogdet_result slogdet() const;
  /// For a Hermitian matrix.
  sparse::inertia inertia() const;
  /// A lower bound on the 1-norm condition, rarely low by more than a factor of 3.
  double cond() const;
  /// The largest entry of factors()'s eliminated rows over that of the scaled matrix.
  double pivot_growth() const;
  triangular_factors factors() const;

 private:
  friend class analysis;
  friend class linear_operator;
  friend factorization factor(const matrix& a, const solve_options& options);

  explicit factorization(std::shared_ptr<detail::direct::ladder> state) : state_(std::move(state)) {}

  detail::direct::ladder& state() const;

  std::shared_ptr<detail::direct::ladder> state_;
};

/// The ordering and the symbolic factorisation of a pattern.
class INGOT_API analysis {
 public:
  /// A handle to nothing; any use but assignment throws.
  analysis() = default;
  /// a's values only suggest the method.
  explicit analysis(const matrix& a, const solve_options& options = {});

  /// Factors a matrix with the analysed pattern. A singular one is no error until a solve has no answer, but
  /// Cholesky, if it was asked for, throws singular_error for one that is not positive definite.
  factorization factor(const matrix& a) const;

 private:
  std::shared_ptr<detail::direct::plan> plan_;
};

inline analysis analyze(const matrix& a, const solve_options& options = {}) { return analysis(a, options); }

/// analyze(a, options).factor(a).
INGOT_API factorization factor(const matrix& a, const solve_options& options = {});

}  // namespace ingot::sparse
