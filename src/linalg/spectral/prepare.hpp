#pragma once

#include <optional>
#include <string_view>

#include "ingot/linalg/spectral.hpp"
#include "linalg/condition.hpp"
#include "linalg/spectral/parts.hpp"

namespace ingot::detail::dense {

/// A copy of a batch that a library can take: stored, with zeros for each matrix that is not finite, and
/// scaled by a power of 2 to entries near 1 unless it is for LAPACK, which does that itself.
class tamed_matrices {
 public:
  explicit tamed_matrices(const array& a, bool for_array_code = false);

  const array& matrices() const { return matrices_; }

  /// The original's eigen_parts or singular_parts, from the copy's.
  template <class Parts>
  Parts restored(Parts parts) const {
    parts.values = unscaled(parts.values);
    parts.codes = checked(parts.codes);
    return parts;
  }

 private:
  array unscaled(const array& values) const;
  array checked(const array& codes) const;

  std::optional<array> scale_;
  array finite_;
  array matrices_;
};

/// The upper triangles, with real diagonals.
array hermitian_upper(const array& a);

/// a in its solver's type, with one batch axis.
array solver_batch(const array& a);

/// A result with one batch axis, in the caller's batch shape, stored and row-major.
array unbatched(const array& x, const dims& batch);

/// The caller's result, once the codes are settled.
linalg::eig_result settled(std::string_view operation, const eigen_parts& parts, const dims& batch,
                           bool with_vectors, array* status);

}  // namespace ingot::detail::dense
