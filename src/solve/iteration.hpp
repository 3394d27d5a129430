#pragma once

#include "ingot/sparse/krylov.hpp"
#include "solve/choice.hpp"

namespace ingot::detail::solve {

constexpr bool needs_hermitian(ingot::sparse::method how) {
  return how == ingot::sparse::method::cg || how == ingot::sparse::method::minres;
}

/// A Krylov solver with its preconditioner, standing for the inverse of one matrix. It works in double
/// precision.
class iteration {
 public:
  /// Sets up the options' method. `automatic` means multigrid, and little patience.
  iteration(const csr& a, const solve_options& options);

  /// Solves for each row of b, until the residual is `reduction` of it. All is NaN if that fails.
  array solve(const array& b, double reduction);

  /// The fields that say what ran.
  const ingot::sparse::solve_report& report() const { return report_; }
  /// How the last solve that failed did so; or empty.
  const std::string& failure() const { return failure_; }

  /// Whether multigrid found the matrix singular.
  bool is_singular() const { return is_singular_; }

 private:
  void set_up_multigrid();
  bool goes_on(const ingot::sparse::krylov_progress& now);

  const solve_options& options_;
  ingot::sparse::matrix a_;
  /// Whether a_ is the negative of the matrix, to make its diagonal positive.
  bool is_negated_ = false;
  bool is_singular_ = false;
  decltype(&ingot::sparse::cg) solver_;
  ingot::sparse::krylov_options settings_;
  /// The least relative residual of the right side that is being solved.
  double least_ = 1;
  ingot::sparse::solve_report report_;
  std::string failure_;
};

}  // namespace ingot::detail::solve
