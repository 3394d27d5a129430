#include <algorithm>

#include "ingot/creation.hpp"
#include "ingot/linalg/spectral.hpp"
#include "ingot/views.hpp"
#include "linalg/arguments.hpp"
#include "linalg/backend.hpp"
#include "linalg/jacobi/batched.hpp"
#include "linalg/spectral/backend.hpp"
#include "linalg/spectral/methods.hpp"
#include "linalg/spectral/prepare.hpp"
#include "linalg/status.hpp"

namespace ingot::detail::dense {
namespace {

singular_parts of_nothing(const array& a, singular_vectors wanted) {
  const std::int64_t items = a.shape(0);
  const std::int64_t count = std::min(a.shape(1), a.shape(2));
  const auto identities = [&](std::int64_t rows, std::int64_t columns) {
    return broadcast_to(eye(rows, columns, 0, a.dtype(), a.device()), {items, rows, columns}).copy();
  };
  const bool full = wanted == singular_vectors::full;
  return {identities(a.shape(1), full ? a.shape(1) : count),
          empty({items, count}, real_type(a.dtype()), a.device()),
          identities(full ? a.shape(2) : count, a.shape(2)), zeros({items}, int32, a.device())};
}

singular_parts of_any_size(std::string_view operation, const array& a, singular_vectors wanted) {
  const tamed_matrices tamed(a);
  const singular_parts parts = library_on(a.device()).spectra().singular(operation, tamed.matrices(), wanted);
  return {parts.u, tamed.unscaled(parts.values), parts.vh, tamed.checked(parts.codes)};
}

linalg::svd_result decompose(std::string_view operation, const array& a, singular_vectors wanted,
                             array* status) {
  require_matrices(operation, a);
  const dims batch = batch_shape(a);
  const singular_parts parts = singular_spectrum(operation, solver_batch(a), wanted);
  linalg::svd_result result{{}, unbatched(parts.values, batch), {}};
  if (wanted != singular_vectors::none) {
    result.u = unbatched(parts.u, batch);
    result.vh = unbatched(parts.vh, batch);
  }
  settle_status(operation, parts.codes, batch, status);
  return result;
}

}  // namespace

singular_parts singular_spectrum(std::string_view operation, const array& a, singular_vectors wanted) {
  if (a.size() == 0) return of_nothing(a, wanted);
  if (suits_batched_svd(a, wanted)) return batched_svd(a, wanted);
  return of_any_size(operation, a, wanted);
}

}  // namespace ingot::detail::dense

namespace ingot::linalg {

using detail::dense::singular_vectors;

svd_result svd(const array& a, const svd_options& options) {
  return detail::dense::decompose(
      "svd", a, options.full_matrices ? singular_vectors::full : singular_vectors::thin, options.status);
}

array svdvals(const array& a, const spectrum_options& options) {
  return detail::dense::decompose("svdvals", a, singular_vectors::none, options.status).s;
}

}  // namespace ingot::linalg
