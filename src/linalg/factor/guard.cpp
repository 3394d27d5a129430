#include "linalg/factor/guard.hpp"

#include <algorithm>
#include <bit>
#include <cfloat>

#include "core/queue.hpp"
#include "ingot/creation.hpp"
#include "ingot/eval.hpp"
#include "ingot/indexing.hpp"
#include "ingot/linalg/factor.hpp"
#include "ingot/linalg/qr.hpp"
#include "ingot/math.hpp"
#include "ingot/matmul.hpp"
#include "ingot/reduction.hpp"
#include "ingot/views.hpp"
#include "linalg/arguments.hpp"
#include "linalg/condition.hpp"
#include "linalg/qr/blocks.hpp"
#include "linalg/status.hpp"

namespace ingot::detail::dense {
namespace {

/// Past this many right sides, all the residuals would cost about as much as the solve.
constexpr std::int64_t max_checked_columns = 32;

/// In units of epsilon |a| |x|. LAPACK's tests allow 30, which plain rounding nears at large orders.
double residual_limit(std::int64_t order) { return std::clamp(static_cast<double>(order) / 32, 20.0, 28.0); }

array column_norms(const array& x) { return sum(abs(x), {.axis = -2, .keepdims = true}); }

array residuals(const solved_systems& systems) { return systems.b - matmul(systems.a, systems.x); }

array has_finite_column(const array& x) { return all(isfinite(x), {.axis = -2, .keepdims = true}); }

/// A norm is kept divided by this, so that it is finite wherever the entries are.
double headroom(std::int64_t order) { return 2 * static_cast<double>(std::bit_ceil<std::uint64_t>(order)); }

/// A flag for each column.
array has_large_residual(const solved_systems& systems, const array& norm) {
  const std::int64_t order = systems.a.shape(-1);
  const bool single = real_type(systems.a.dtype()) == float32;
  const double allowed = residual_limit(order) * qr::epsilon_for(systems.a.dtype());
  // What underflow may cost, in x and then in the products.
  const double floor = static_cast<double>(order) * (single ? FLT_MIN : DBL_MIN);
  const array bound =
      allowed * headroom(order) * (norm * (column_norms(systems.x) + floor)) + allowed * floor;
  const array error = column_norms(residuals(systems));
  return !(error <= bound && isfinite(error)) && isfinite(norm) && has_finite_column(systems.b);
}

/// A few mixtures of the columns, each scaled to one size and given weights that follow no pattern. Growth
/// belongs to the matrix, so it shows in these as it does in the columns themselves.
solved_systems mixed(const solved_systems& systems) {
  constexpr std::int64_t mixtures = 4;
  const std::int64_t columns = systems.x.shape(-1);
  const array places = reshape(arange(columns * mixtures, float64, systems.x.device()), {columns, mixtures});
  const array pattern = sin(places * places + 1).astype(real_type(systems.x.dtype()));
  // One column of NaN must not hide the errors of the others.
  const array counts = eval(has_finite_column(systems.b));
  const array x = where(counts, systems.x, 0);
  const array sizes = matrix_transpose(column_norms(x));
  const array weights = eval(where(sizes == 0, 0, pattern / sizes).astype(systems.x.dtype()));
  return {systems.a, matmul(where(counts, systems.b, 0), weights), matmul(x, weights), systems.codes};
}

/// Each of these positions in the flattened batch, as a batch of its own.
array picked(const array& x, const dims& batch, const array& items) {
  const array own = as_batch(x);
  if (own.shape(0) == 1) return own;
  const array owners = broadcast_to(reshape(arange(own.shape(0), int64, x.device()), batch_shape(x)), batch);
  return take(own, take(owners, items), {.axis = 0});
}

/// The codes, with `inaccurate` for each zero pivot that great growth or overflow may have made out of a
/// number.
array without_doubtful_pivots(const solved_systems& systems) {
  const array items = flatnonzero(systems.codes > 0);
  if (items.size() == 0) return systems.codes;
  const array a = picked(systems.a, systems.codes.shape(), items);
  const auto largest = [](const array& x) { return max(abs(x), {.axis = {-2, -1}}); };
  const array grew = !(largest(linalg::lu_factor(a).u()) / (16 * a.shape(-1)) <= largest(a));
  const array codes = systems.codes.copy();
  put(codes, items, where(grew, static_cast<int>(linalg::inaccurate), take(codes, items)));
  return codes;
}

/// By QR, with both sides scaled to near 1, since it may be their range that LU failed on.
array solve_robustly(const array& a, const array& b, array& codes) {
  const array a_scale = unit_scale(a);
  const array b_scale = unit_scale(where(isfinite(b), b, 0));
  const array x = linalg::qr_factor(a * a_scale).solve(b * b_scale, {.status = &codes});
  // In two steps, as the ratio of the scales may be out of range where the solution is not.
  const array half = exp2(floor((logb(a_scale) - logb(b_scale)) / 2));
  return x * half * (a_scale / half / b_scale);
}

}  // namespace

array with_residual_codes(const solved_systems& systems) {
  if (systems.x.size() == 0) return systems.codes.copy();
  const array norm = reshape(one_norm(systems.a * (1 / headroom(systems.a.shape(-1)))),
                             batched(batch_shape(systems.a), {1, 1}));
  array flags;
  if (systems.x.shape(-1) <= max_checked_columns) {
    flags = any(has_large_residual(systems, norm), {.axis = {-2, -1}});
  } else {
    // Solutions that overflowed make mixtures of NaN, which would pass as the work of bad input.
    const array overflowed =
        !isfinite(column_norms(systems.x)) && isfinite(norm) && has_finite_column(systems.b);
    flags = any(has_large_residual(mixed(systems), norm), {.axis = {-2, -1}}) ||
            any(overflowed, {.axis = {-2, -1}});
  }
  return eval(where(systems.codes == 0 && flags, static_cast<int>(linalg::inaccurate), systems.codes));
}

array settle_solutions(std::string_view operation, solved_systems systems, array* status,
                       const std::function<array(const array&)>& solve_again) {
  const dims batch = systems.codes.shape();
  if (status != nullptr || systems.codes.size() == 0) {
    settle_status(operation, systems.codes, batch, status);
    return systems.x;
  }
  refuse_if_recording(operation, "it waits for the device to check for failure; pass the option `status`");
  if ((systems.codes.size() == 1 ? systems.codes : any(systems.codes)).item<int>() == 0) return systems.x;

  systems.codes = without_doubtful_pivots(systems);
  const auto is_inaccurate = [&] { return systems.codes == static_cast<int>(linalg::inaccurate); };
  settle_status(operation, where(is_inaccurate(), 0, systems.codes), batch, nullptr);
  if (solve_again) {
    const array needs_it = reshape(is_inaccurate(), batched(batch, {1, 1}));
    systems.x = eval(where(needs_it, systems.x + solve_again(residuals(systems)), systems.x));
    systems.codes = zeros_like(systems.codes);
    systems.codes = with_residual_codes(systems);
  }
  const array items = flatnonzero(is_inaccurate());
  if (items.size() == 0) return systems.x;
  array x = as_batch(systems.x);
  array redone_codes;
  x(items) = solve_robustly(picked(systems.a, batch, items), picked(systems.b, batch, items), redone_codes);
  const array codes = zeros({x.shape(0)}, int32, x.device());
  put(codes, items, redone_codes);
  settle_status(operation, codes, batch, nullptr);
  return reshape(x, systems.x.shape());
}

}  // namespace ingot::detail::dense
