#include "ingot/linalg/lstsq.hpp"

#include "core/fail.hpp"
#include "core/queue.hpp"
#include "fusion/arguments.hpp"
#include "ingot/blas.hpp"
#include "ingot/linalg/spectral.hpp"
#include "linalg/condition.hpp"
#include "linalg/qr/blocks.hpp"
#include "linalg/qr/factors.hpp"
#include "linalg/status.hpp"

namespace ingot {

using namespace detail;
using namespace detail::dense;
using dense::qr::adjoint_of;
using dense::qr::squared_modulus;

namespace {

constexpr std::string_view operation = "lstsq";

double cutoff_for(const array& a, const std::optional<double>& rcond) {
  if (rcond && !(*rcond >= 0)) fail<value_error>(operation, "rcond must be 0 or more, not {}", *rcond);
  return rcond.value_or(default_cutoff(a));
}

/// Whether every triangle surely has full rank: its condition in the Frobenius norm, which is never less than
/// the ratio of its singular values, is within the cutoff. Waits for the device.
bool has_full_rank(const array& r, double cutoff) {
  if (r.size() == 0) return true;
  const axes both{-2, -1};
  const array scaled = eval(r / max(abs(r), {.axis = both, .keepdims = true}));
  const array inverse = qr::identities(r, r.shape(-1), r.shape(-1));
  blas::trsm(1, scaled, inverse, {.triangle = triangle::upper});
  const auto norm = [&](const array& x) { return sqrt(sum(squared_modulus(x), {.axis = both})); };
  return all(norm(scaled) * norm(inverse) * cutoff < 1).item<bool>();
}

/// The pseudo-inverse of a square matrix times b. The residuals are left empty.
linalg::lstsq_result solve_by_svd(const array& square, const array& b, double cutoff, array* status) {
  if (status == nullptr) {
    const array finite = all(isfinite(square), {.axis = {-2, -1}});
    settle_status(operation, where(finite, 0, int{linalg::not_finite}), batch_shape(square), nullptr);
  }
  const auto [u, s, vh] = linalg::svd(square, {.full_matrices = false, .status = status});
  const array kept = s > cutoff * s(ellipsis, slice(1));
  const array along = where(expand_dims(kept, -1), matmul(adjoint_of(u), b) / expand_dims(s, -1), 0);
  return {matmul(adjoint_of(vh), along), {}, count_nonzero(kept, {.axis = -1})};
}

linalg::lstsq_result solve_matrices(const array& a, const array& b, double cutoff, array* status) {
  const bool wide = a.shape(-2) < a.shape(-1);
  const bool may_wait = status == nullptr;
  const qr::factors tall(wide ? adjoint_of(a) : a, {.method = may_wait ? linalg::qr_method::automatic
                                                                       : linalg::qr_method::householder});
  if (may_wait && has_full_rank(tall.r(), cutoff)) {
    return {wide ? tall.least_norm(b) : tall.least_squares(b),
            {},
            full(batch_shape(a), tall.r().shape(-1), int64, a.device())};
  }
  if (!wide) return solve_by_svd(tall.r(), tall.multiply_adjoint(b), cutoff, status);
  linalg::lstsq_result result = solve_by_svd(adjoint_of(tall.r()), b, cutoff, status);
  result.solution = tall.multiply(result.solution);
  return result;
}

}  // namespace

linalg::lstsq_result linalg::lstsq(const array& a, const array& b, const lstsq_options& options) {
  require_matrices(operation, a);
  const ingot::dtype type = solver_type(result_type(a.dtype(), b.dtype()));
  const right_side given(operation, batch_shape(a), a.shape(-2), a.device(), as_type(b, type));
  const array matrices = as_type(a, type);
  const double cutoff = cutoff_for(matrices, options.rcond);
  if (options.status == nullptr)
    refuse_if_recording(operation, "it waits for the device to choose a method; pass the option `status`");

  const lstsq_result found = solve_matrices(matrices, given.matrices(), cutoff, options.status);
  const array misfit = given.matrices() - matmul(matrices, found.solution);
  return {given.shaped(found.solution), given.shaped(sum(squared_modulus(misfit), {.axis = -2})), found.rank};
}

}  // namespace ingot
