#include <algorithm>
#include <complex>

#include "ingot/creation.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/linalg/spectral.hpp"
#include "ingot/manipulation.hpp"
#include "ingot/views.hpp"
#include "linalg/arguments.hpp"
#include "linalg/backend.hpp"
#include "linalg/spectral/backend.hpp"
#include "linalg/spectral/prepare.hpp"

namespace ingot::detail::dense {
namespace {

/// Otherwise LAPACK and two transfers are quicker: cuSOLVER takes one matrix at a time, and LAPACK one a
/// core.
bool suits_cusolver(const array& a) { return a.shape(1) >= 256 * std::min<std::int64_t>(a.shape(0), 4); }

array as_complex(const array& real_part, const array& imaginary_part) {
  return real_part + std::complex(0.0, 1.0) * imaginary_part;
}

/// Of a conjugate pair, the value with the positive imaginary part comes first.
array paired_vectors(const array& rows, const array& imaginary_parts) {
  const array side = expand_dims(imaginary_parts, -1);
  return as_complex(where(side < 0, roll(rows, {1}, -2), rows),
                    where(side > 0, roll(rows, {-1}, -2), where(side < 0, -rows, 0)));
}

eigen_parts by_library(std::string_view operation, const array& a, bool with_vectors) {
  const bool is_real = !is_complex(a.dtype());
  const std::int64_t n = a.shape(1);
  const tamed_matrices tamed(matrix_transpose(a));
  array values = empty({a.shape(0), is_real ? 2 * n : n}, a.dtype(), a.device());
  array rows = with_vectors ? empty(a.shape(), a.dtype(), a.device()) : array();
  const array codes = empty({a.shape(0)}, int32, a.device());
  library_on(a.device())
      .spectra()
      .general(operation, tamed.matrices(), values, with_vectors ? &rows : nullptr, codes);
  if (is_real) {
    const array imaginary_parts = values(slice(), slice(n, 2 * n));
    if (with_vectors) rows = paired_vectors(rows, imaginary_parts);
    values = as_complex(values(slice(), slice(0, n)), imaginary_parts);
  }
  return tamed.restored(eigen_parts{values, with_vectors ? matrix_transpose(rows) : array(), codes});
}

eigen_parts general_spectrum(std::string_view operation, const array& a, bool with_vectors) {
  const device home = a.device();
  if (a.size() == 0) {
    const dtype type = result_type(a.dtype(), complex64);
    return {empty({a.shape(0), a.shape(1)}, type, home), empty(a.shape(), type, home),
            zeros({a.shape(0)}, int32, home)};
  }
  if (!home.is_gpu() || suits_cusolver(a)) return by_library(operation, a, with_vectors);
  const eigen_parts parts = by_library(operation, a.to(cpu), with_vectors);
  return {parts.values.to(home), with_vectors ? parts.vectors.to(home) : array(), parts.codes.to(home)};
}

linalg::eig_result decompose(std::string_view operation, const array& a, bool with_vectors, array* status) {
  require_square(operation, a);
  return settled(operation, general_spectrum(operation, solver_batch(a), with_vectors), batch_shape(a),
                 with_vectors, status);
}

}  // namespace
}  // namespace ingot::detail::dense

namespace ingot::linalg {

eig_result eig(const array& a, const spectrum_options& options) {
  return detail::dense::decompose("eig", a, true, options.status);
}

array eigvals(const array& a, const spectrum_options& options) {
  return detail::dense::decompose("eigvals", a, false, options.status).eigenvalues;
}

}  // namespace ingot::linalg
