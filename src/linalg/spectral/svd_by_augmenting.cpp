#include "ingot/creation.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/linalg/qr.hpp"
#include "ingot/math.hpp"
#include "ingot/views.hpp"
#include "linalg/arguments.hpp"
#include "linalg/spectral/methods.hpp"
#include "linalg/spectral/svd_by_eigh.hpp"

namespace ingot::detail::dense {

// The eigenvalues are plus and minus the singular values, and the eigenvectors are u over v. Those of small
// values mix with their opposites, so their halves lose orthogonality. QR, with the large values first,
// restores it, and moves each vector by no more than rounding over its value.
singular_parts svd_by_augmenting(std::string_view operation, const array& a, bool with_vectors) {
  const std::int64_t items = a.shape(0);
  const std::int64_t n = a.shape(1);
  const array augmented = zeros({items, 2 * n, 2 * n}, a.dtype(), a.device());
  augmented(slice(), slice(n), slice(n, none)) = a;
  const eigen_parts eigen = hermitian_spectrum(operation, augmented, true, with_vectors);
  const auto largest_first = [&](const array& x) { return flip(x(ellipsis, slice(n, none)), -1); };
  const array values = maximum(largest_first(eigen.values), 0);
  if (!with_vectors) return {{}, values, {}, eigen.codes};
  const array halves = reshape(largest_first(eigen.vectors), {items, 2, n, n});
  const array q = linalg::qr(halves, {.method = linalg::qr_method::householder}).q;
  return {q(slice(), 0), values, adjoint_of(q(slice(), 1)), eigen.codes};
}

}  // namespace ingot::detail::dense
