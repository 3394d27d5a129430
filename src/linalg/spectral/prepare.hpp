#pragma once

#include <string_view>

#include "ingot/linalg/spectral.hpp"
#include "linalg/spectral/parts.hpp"

namespace ingot::detail::dense {

/// A copy of a batch that a library can take: stored, with zeros for each matrix that is not finite, and on
/// a GPU scaled by a power of 2 to entries near 1. LAPACK does its own scaling.
class tamed_matrices {
 public:
  explicit tamed_matrices(const array& a);

  const array& matrices() const { return matrices_; }
  /// The eigenvalues or singular values of the original, from the copy's.
  array unscaled(const array& values) const;
  /// A method's codes, and not_finite where that applies.
  array checked(const array& codes) const;

 private:
  array scale_;
  array finite_;
  array matrices_;
};

/// For each matrix, the power of 2 that brings its largest entry near 1, or NaN if it is not finite.
array unit_scale(const array& a);

/// The upper triangles, with real diagonals.
array hermitian_upper(const array& a);

array conjugate_transpose(const array& a);

/// a in its solver's type, with one batch axis.
array solver_batch(const array& a);

/// A result with one batch axis, in the caller's batch shape, stored and row-major.
array unbatched(const array& x, const dims& batch);

/// The caller's result, once the codes are settled.
linalg::eig_result settled(std::string_view operation, const eigen_parts& parts, const dims& batch,
                           bool with_vectors, array* status);

}  // namespace ingot::detail::dense
