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
#include "parallel/failure_flag.hpp"

namespace ingot {

using namespace detail;
using namespace detail::dense;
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
  return holds_everywhere(norm(scaled) * norm(inverse) * cutoff < 1);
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

qr::factors tall_factors(const array& a, bool may_wait) {
  return {a.shape(-2) < a.shape(-1) ? adjoint_of(a) : a,
          {.method = may_wait ? linalg::qr_method::automatic : linalg::qr_method::householder}};
}

linalg::lstsq_result solve_factored(const array& a, const qr::factors& tall, const array& b, double cutoff,
                                    array* status) {
  const bool wide = a.shape(-2) < a.shape(-1);
  const bool may_wait = status == nullptr;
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

/// Matrices times a scale that keeps their factors in range.
struct scaled_factors {
  array matrices;
  array scale;
  qr::factors tall;
};

scaled_factors factor_in_range(const array& a, bool may_wait) {
  if (may_wait) {
    // To look at the triangle spares ordinary matrices a pass.
    qr::factors tall = tall_factors(a, true);
    const array sizes = largest_entry(tall.r());
    if (!holds_anywhere(is_extreme(sizes) || isnan(sizes)))
      return {a, ones({}, sizes.dtype(), a.device()), std::move(tall)};
  }
  const array scale = eval(per_matrix(taming_scale(largest_entry(a))));
  const array scaled = eval(a * scale);
  return {scaled, scale, tall_factors(scaled, may_wait)};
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

  const auto [scaled, scale, tall] = factor_in_range(matrices, options.status == nullptr);
  const array columns = expand_dims(matrix_transpose(given.matrices()), -1);
  const array side_scale = eval(expand_dims(taming_scale(largest_entry(columns)), -2));
  const array sides = eval(given.matrices() * side_scale);
  const lstsq_result found = solve_factored(matrices, tall, sides, cutoff, options.status);
  const array x = eval(found.solution * (scale / side_scale));
  const array misfit = (sides - matmul(scaled, found.solution)) / side_scale;
  return {given.shaped(x), given.shaped(sum(squared_modulus(misfit), {.axis = -2})), found.rank};
}

}  // namespace ingot
