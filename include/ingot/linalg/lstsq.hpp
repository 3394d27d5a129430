#pragma once

#include <optional>

#include "ingot/array.hpp"

// Least squares.
namespace ingot::linalg {

struct lstsq_options {
  /// Singular values up to this times the greatest count as zero. By default it is a little above their
  /// rounding errors: epsilon (min(m, n) + sqrt(max(m, n))).
  std::optional<double> rcond{};
  /// See status.hpp. With it, every matrix takes the slower route through the SVD.
  array* status = nullptr;
};

struct lstsq_result {
  array solution;
  /// The sum of |b - a x|^2 down each column of b.
  array residuals;
  /// int64, for each matrix of a.
  array rank;
};

/// Of all the x that minimise |b - a x|, the one of least norm, for matrices of any shape and rank. b is a
/// vector if its rank is 1. Throws value_error if a matrix holds an infinity or a NaN.
INGOT_API lstsq_result lstsq(const array& a, const array& b, const lstsq_options& options = {});

}  // namespace ingot::linalg
