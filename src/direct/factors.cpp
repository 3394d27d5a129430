#include "direct/factors.hpp"

#include <cmath>

#include "core/stopwatch.hpp"
#include "ingot/creation.hpp"
#include "ingot/eval.hpp"
#include "ingot/indexing.hpp"
#include "ingot/math.hpp"
#include "ingot/reduction.hpp"
#include "ingot/views.hpp"
#include "linalg/condition.hpp"
#include "parallel/failure_flag.hpp"

namespace ingot::detail::direct {
namespace {

std::optional<scaling> scale_for(const csr& a, const rung& way, const solve_options& options) {
  const bool is_qr = way.wanted.kind == kind::qr;
  if (options.scale == false || (is_qr && wants_least_squares(a, options))) return std::nullopt;
  auto scale = equilibrate(a, options.scale.has_value());
  // To scale the columns changes which solution has the least norm.
  if (scale && is_qr && !way.wanted.careful) scale->cols = ones_like(scale->cols);
  return scale;
}

}  // namespace

array scaled_values(const csr& a, const std::optional<scaling>& scale) {
  if (!scale) return a.values;
  return a.values * take(scale->rows, sparse::entry_rows(*a.places)) * take(scale->cols, a.columns());
}

array row_weights(const csr& a, const array* col_scale) {
  const array unit = col_scale != nullptr ? *col_scale : ones({a.cols()}, a.type(), a.where());
  const array sums = row_sizes(a, stored_as(expand_dims(unit, 0), a.type(), a.where()));
  return eval(1 / where(sums > 0, sums, 1));
}

factors::factors(plan& shared, const csr& a, const rung& way)
    : type_(a.type()),
      scale_(scale_for(a, way, shared.options())),
      values_(stored_as(scaled_values(a, scale_), way.wanted.type, way.where)),
      analysis_(shared.take(way, a, values_)) {}

double factors::factor() {
  const stopwatch clock;
  facts_ = library().factor(values_);
  values_ = array();
  return clock.seconds();
}

std::optional<array> factors::apply(const array& b, bool adjoint) const {
  if (b.size() == 0 && way().wanted.kind != kind::qr) return b.copy();
  array side = scale_ ? b * (adjoint ? scale_->cols : scale_->rows) : b;
  // A residual may be too small for single precision, and a right side too large.
  array unit;
  if (is_narrow()) {
    unit = reshape(dense::unit_scale(expand_dims(side, 1)), {b.shape(0), 1});
    side = side * unit;
  }
  side = stored_as(side, way().wanted.type, way().where);
  const std::optional<array> found = adjoint ? library().solve_adjoint(side) : library().solve(side);
  if (!found) return std::nullopt;
  array x = stored_as(*found, type_, b.device());
  if (is_narrow()) x = x / unit;
  return eval(scale_ ? x * (adjoint ? scale_->rows : scale_->cols) : x);
}

array factors::solve(const array& b) const { return *apply(b, false); }

const array& factors::weak_rows(const csr& a, const array* col_scale) const {
  if (weak_rows_) return *weak_rows_;
  const array weights = row_weights(a, col_scale);
  const array trial = stored_as((1 + scattered_values(a.rows(), a.where())) / weights, type_, a.where());
  const array x = solve(trial);
  const double small = std::sqrt(epsilon_for(way().wanted.type));
  // Where a is singular, elimination makes x huge, and QR leaves a residual.
  const bool is_short = facts_.rank && *facts_.rank < a.rows();
  const array is_sound = is_short ? abs(residual_of(a, x, trial).values) * weights < small
                                  : row_sizes(a, x) * weights < 1 / small;
  weak_rows_ =
      holds_everywhere(is_sound) ? empty({0}, float64, a.where()) : eval(where(is_sound, 0, weights));
  return *weak_rows_;
}

std::optional<array> factors::solve_adjoint(const array& b) const {
  switch (way().wanted.kind) {
    case kind::lu: return apply(b, true);
    case kind::qr: return std::nullopt;
    case kind::symmetric_ldl: return conj(solve(conj(b)));
    default: return solve(b);
  }
}

}  // namespace ingot::detail::direct
