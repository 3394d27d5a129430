#include "linalg/factor/guard.hpp"

#include <algorithm>
#include <bit>

#include "ingot/creation.hpp"
#include "ingot/eval.hpp"
#include "ingot/indexing.hpp"
#include "ingot/manipulation.hpp"
#include "ingot/math.hpp"
#include "ingot/matmul.hpp"
#include "ingot/reduction.hpp"
#include "ingot/views.hpp"
#include "linalg/arguments.hpp"
#include "linalg/condition.hpp"
#include "linalg/factor/equilibrated_qr.hpp"
#include "linalg/factor/lu.hpp"
#include "linalg/status.hpp"

namespace ingot::detail::dense {
namespace {

/// Past this many right sides, all the residuals would cost about as much as the solve.
constexpr std::int64_t max_checked_columns = 32;
/// Residuals of up to this many products in all cost less than the calls that mix the columns.
constexpr std::int64_t max_checked_products = 1 << 20;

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
  const double allowed = residual_limit(order) * epsilon_for(systems.a.dtype());
  // What underflow may cost, in x and then in the products.
  const double floor = static_cast<double>(order) * least_normal(systems.a.dtype());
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
  const array grew = !(largest_entry(triu(factor_lu(a).packed)) / (16 * a.shape(-1)) <= largest_entry(a));
  const array codes = systems.codes.copy();
  put(codes, items, where(grew, static_cast<int>(linalg::inaccurate), take(codes, items)));
  return codes;
}

}  // namespace

array has_overflowed(const array& x, const array& b) { return !has_finite_column(x) && has_finite_column(b); }

array with_residual_codes(const solved_systems& systems) {
  if (systems.x.size() == 0) return systems.codes.copy();
  const array norm = per_matrix(one_norm(systems.a * (1 / headroom(systems.a.shape(-1)))));
  array flags;
  if (systems.x.shape(-1) <= max_checked_columns ||
      systems.x.size() <= max_checked_products / systems.a.shape(-1)) {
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
  if (status != nullptr) {
    settle_status(operation, systems.codes, batch, status);
    return systems.x;
  }
  if (all_succeeded(operation, systems.codes)) return systems.x;

  systems.codes = without_doubtful_pivots(systems);
  const auto is_inaccurate = [&] { return systems.codes == static_cast<int>(linalg::inaccurate); };
  settle_status(operation, where(is_inaccurate(), 0, systems.codes), batch, nullptr);
  if (solve_again) {
    const array needs_it = per_matrix(is_inaccurate());
    systems.x = eval(where(needs_it, systems.x + solve_again(residuals(systems)), systems.x));
    systems.codes = zeros_like(systems.codes);
    systems.codes = with_residual_codes(systems);
  }
  const array items = flatnonzero(is_inaccurate());
  if (items.size() == 0) return systems.x;
  array x = as_batch(systems.x);
  array redone_codes;
  x(items) = equilibrated_qr(picked(systems.a, batch, items))
                 .solve(picked(systems.b, batch, items), {.status = &redone_codes});
  const array codes = zeros({x.shape(0)}, int32, x.device());
  // A solution that overflows now is truly out of range.
  put(codes, items, maximum(redone_codes, 0));
  settle_status(operation, codes, batch, nullptr);
  return reshape(x, systems.x.shape());
}

}  // namespace ingot::detail::dense
