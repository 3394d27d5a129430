#pragma once

#include "ingot/array.hpp"

namespace ingot::detail::dense {

struct cholesky_parts {
  /// Row-major, with zeros in the other triangle.
  array factor;
  /// A linalg::status_code for each matrix: the first minor that is not positive.
  array codes;
};

/// Chooses the method. a has one batch axis, any strides and any type, and the factor has its solver_type.
cholesky_parts factor_cholesky(const array& a, bool upper, bool overwrite = false);

/// The Hermitian inverses, from their lower factors.
array invert_cholesky(const array& l);

}  // namespace ingot::detail::dense
