#include "linalg/factor/cholesky.hpp"

#include "fusion/arguments.hpp"
#include "ingot/blas.hpp"
#include "ingot/creation.hpp"
#include "ingot/eval.hpp"
#include "ingot/linalg/factor.hpp"
#include "ingot/manipulation.hpp"
#include "ingot/math.hpp"
#include "ingot/reduction.hpp"
#include "ingot/views.hpp"
#include "linalg/arguments.hpp"
#include "linalg/backend.hpp"
#include "linalg/factor/backend.hpp"
#include "linalg/factor/triangles.hpp"
#include "linalg/small/small.hpp"
#include "linalg/status.hpp"

namespace ingot::detail::dense {
namespace {

/// In place, in the lower triangle. A matrix's first minor that is not positive leaves NaN or infinity at
/// its place on the diagonal.
void factor_by_library(const array& a) {
  const array info = empty({a.shape(0)}, int32, a.device());
  library_on(a.device()).factors().potrf(a, info);
  array pivots = diagonal(a);
  const array places = arange(1, a.shape(1) + 1, 1, int32, a.device());
  pivots.assign(where(places == expand_dims(info, -1), inf, real(pivots)));
}

}  // namespace

cholesky_parts factor_cholesky(const array& a, bool upper, bool overwrite) {
  if (is_small(a)) {
    const small_result done = small_cholesky(a, upper, false);
    return {done.values, done.codes};
  }
  array factor = room_for(a, solver_type(a.dtype()), overwrite);
  factor.assign(upper ? triu(a) : tril(a));
  // The transpose of a Hermitian matrix is its conjugate, whose lower factor is the transpose of u.
  if (a.size() > 0) factor_by_library(upper ? matrix_transpose(factor) : factor);
  return {factor, first_flagged(!isfinite(diagonal(factor)))};
}

array invert_cholesky(const array& l) {
  const array identity = eye(l.shape(-1), l.dtype(), l.device());
  const array inverse = broadcast_to(identity, l.shape()).copy();
  blas::trsm(1, l, inverse);
  const array half = empty_like(inverse);
  blas::herk(1, conj(matrix_transpose(inverse)), 0, half);
  return eval(tril(half) + triu(conj(matrix_transpose(half)), 1));
}

}  // namespace ingot::detail::dense

namespace ingot::linalg {

using namespace detail;
using namespace detail::dense;

namespace {

/// The parts have a's batch axes.
cholesky_parts checked_cholesky(const char* operation, const array& a, const cholesky_options& options) {
  const dims batch = batch_shape(a);
  if (is_small(a)) {
    const small_result done = small_cholesky(a, options.upper, options.status == nullptr);
    if (!done.succeeded)
      settle_status(operation, done.codes, batch, options.status, breakdown::minor_not_positive);
    return {done.values, done.codes};
  }
  const cholesky_parts parts = factor_cholesky(as_batch(a), options.upper, options.overwrite);
  settle_status(operation, parts.codes, batch, options.status, breakdown::minor_not_positive);
  return {reshape(parts.factor, a.shape()), reshape(parts.codes, batch)};
}

}  // namespace

array cholesky(const array& a, const cholesky_options& options) {
  require_square("cholesky", a);
  return checked_cholesky("cholesky", a, options).factor;
}

cholesky_factorization::cholesky_factorization(const array& a, const cholesky_options& options) {
  require_square("cholesky_factor", a);
  norm_ = one_norm_from_lower(as_type(options.upper ? matrix_transpose(a) : a, solver_type(a.dtype())), true);
  const cholesky_parts parts = checked_cholesky("cholesky_factor", a, options);
  packed_ = options.upper ? matrix_transpose(parts.factor) : parts.factor;
  if (options.upper && is_complex(a.dtype())) packed_ = eval(conj(packed_));
  // The caller may write to the status that it was given.
  codes_ = parts.codes.copy();
  is_definite_ = true;
  is_checked_ = options.status == nullptr;
}

array cholesky_factorization::l() const { return packed_.copy(); }

array cholesky_factorization::u() const { return conj(matrix_transpose(packed_)).copy(); }

array cholesky_factorization::solutions(const array& b, bool transposed) const {
  const bool is_real = !is_complex(packed_.dtype());
  const array x = b.copy();
  const array turned = matrix_transpose(packed_);
  blas::trsm(1, is_real || !transposed ? packed_ : conj(packed_), x);
  blas::trsm(1, is_real || transposed ? turned : conj(turned), x, {.triangle = triangle::upper});
  return x;
}

array cholesky_factorization::determinant_terms() const {
  return concat({diagonal(packed_), diagonal(packed_)}, -1);
}

}  // namespace ingot::linalg
