#include "ingot/creation.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/linalg/spectral.hpp"
#include "ingot/views.hpp"
#include "linalg/arguments.hpp"
#include "linalg/backend.hpp"
#include "linalg/jacobi/batched.hpp"
#include "linalg/spectral/backend.hpp"
#include "linalg/spectral/methods.hpp"
#include "linalg/spectral/prepare.hpp"

namespace ingot::detail::dense {
namespace {

eigen_parts by_library(std::string_view operation, const array& a, bool upper, bool with_vectors) {
  const array values = empty({a.shape(0), a.shape(1)}, real_type(a.dtype()), a.device());
  if (a.size() == 0) return {values, empty_like(a), zeros({a.shape(0)}, int32, a.device())};
  const array codes = empty({a.shape(0)}, int32, a.device());
  // The transpose of a Hermitian matrix is its conjugate.
  const tamed_matrices tamed(hermitian_upper(!upper                  ? matrix_transpose(a)
                                             : is_complex(a.dtype()) ? conj(a)
                                                                     : a));
  library_on(a.device()).spectra().hermitian(operation, tamed.matrices(), with_vectors, values, codes);
  return {tamed.unscaled(values), matrix_transpose(tamed.matrices()), tamed.checked(codes)};
}

linalg::eig_result standard_problem(std::string_view operation, const array& a,
                                    const linalg::eigh_options& options, bool with_vectors) {
  require_square(operation, a);
  return settled(operation, hermitian_spectrum(operation, solver_batch(a), options.upper, with_vectors),
                 batch_shape(a), with_vectors, options.status);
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

}  // namespace ingot::linalg
