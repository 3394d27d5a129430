#include "core/fail.hpp"
#include "core/shape.hpp"
#include "fusion/arguments.hpp"
#include "ingot/blas.hpp"
#include "ingot/creation.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/eval.hpp"
#include "ingot/linalg/factor.hpp"
#include "ingot/linalg/spectral.hpp"
#include "ingot/manipulation.hpp"
#include "ingot/scan.hpp"
#include "ingot/views.hpp"
#include "linalg/arguments.hpp"
#include "linalg/backend.hpp"
#include "linalg/small_spectra/batched.hpp"
#include "linalg/spectral/backend.hpp"
#include "linalg/spectral/methods.hpp"
#include "linalg/spectral/prepare.hpp"
#include "linalg/status.hpp"

namespace ingot::detail::dense {
namespace {

eigen_parts by_library(std::string_view operation, const array& a, bool upper, bool with_vectors) {
  const array values = empty({a.shape(0), a.shape(1)}, real_type(a.dtype()), a.device());
  if (a.size() == 0) return {values, empty_like(a), zeros({a.shape(0)}, int32, a.device())};
  const bool many = suits_eigh_of_many(a);
  // The transpose of a Hermitian matrix is its conjugate.
  const tamed_matrices tamed(hermitian_upper(!upper                  ? matrix_transpose(a)
                                             : is_complex(a.dtype()) ? conj(a)
                                                                     : a),
                             many);
  if (many) return tamed.restored(eigh_of_many(operation, tamed.matrices(), with_vectors));
  const array codes = empty({a.shape(0)}, int32, a.device());
  library_on(a.device()).spectra().hermitian(operation, tamed.matrices(), with_vectors, values, codes);
  // Within a cluster, cuSOLVER's values can be out of order by a rounding error.
  const array rising = a.device().is_gpu() ? cumulative_max(values, {.axis = -1}) : values;
  return tamed.restored(eigen_parts{rising, matrix_transpose(tamed.matrices()), codes});
}

linalg::eig_result standard_problem(std::string_view operation, const array& a,
                                    const linalg::eigh_options& options, bool with_vectors) {
  require_square(operation, a);
  return settled(operation, hermitian_spectrum(operation, solver_batch(a), options.upper, with_vectors),
                 batch_shape(a), with_vectors, options.status);
}

/// With b = l l*, the eigenvectors y of inverse(l) a inverse(l*) give x = inverse(l*) y.
linalg::eig_result generalised_problem(std::string_view operation, const array& a, const array& b,
                                       const linalg::eigh_options& options, bool with_vectors) {
  require_square(operation, a);
  require_square(operation, b);
  require_same_device(operation, a.device(), b.device());
  const std::int64_t n = a.shape(-1);
  if (b.shape(-1) != n)
    fail<shape_error>(operation, "shapes {} and {} differ in order", a.shape(), b.shape());
  const dims batch = broadcast(operation, batch_shape(a), batch_shape(b));
  const dtype type = solver_type(result_type(a.dtype(), b.dtype()));

  array minors;
  const array factor = linalg::cholesky(as_type(b, type), {.upper = options.upper, .status = &minors});
  const array l = options.upper ? adjoint_of(factor) : factor;
  const array upper = hermitian_upper(as_type(options.upper ? a : adjoint_of(a), type));
  const array reduced = eval(broadcast_to(upper + adjoint_of(triu(upper, 1)), batched(batch, {n, n})).copy());
  blas::trsm(1, l, reduced);
  blas::trsm(1, adjoint_of(l), reduced, {.side = side::right, .triangle = triangle::upper});

  eigen_parts parts = hermitian_spectrum(operation, as_batch(reduced), false, with_vectors);
  minors = reshape(broadcast_to(minors, batch), parts.codes.shape());
  linalg::eig_result result{unbatched(parts.values, batch), {}};
  if (with_vectors) {
    result.eigenvectors = unbatched(parts.vectors, batch);
    blas::trsm(1, adjoint_of(l), result.eigenvectors, {.triangle = triangle::upper});
  }
  settle_status(operation, where(minors != 0, minors, parts.codes), batch, options.status,
                breakdown::minor_not_positive);
  return result;
}

}  // namespace

eigen_parts hermitian_spectrum(std::string_view operation, const array& a, bool upper, bool with_vectors) {
  if (a.size() > 0 && suits_batched_eigh(a, with_vectors)) return batched_eigh(a, upper, with_vectors);
  return by_library(operation, a, upper, with_vectors);
}

}  // namespace ingot::detail::dense

namespace ingot::linalg {

eig_result eigh(const array& a, const eigh_options& options) {
  return detail::dense::standard_problem("eigh", a, options, true);
}

array eigvalsh(const array& a, const eigh_options& options) {
  return detail::dense::standard_problem("eigvalsh", a, options, false).eigenvalues;
}

eig_result eigh(const array& a, const array& b, const eigh_options& options) {
  return detail::dense::generalised_problem("eigh", a, b, options, true);
}

array eigvalsh(const array& a, const array& b, const eigh_options& options) {
  return detail::dense::generalised_problem("eigvalsh", a, b, options, false).eigenvalues;
}

}  // namespace ingot::linalg
