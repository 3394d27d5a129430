#include "direct/factors.hpp"

#include "ingot/creation.hpp"
#include "ingot/eval.hpp"
#include "ingot/indexing.hpp"
#include "ingot/math.hpp"
#include "ingot/views.hpp"
#include "linalg/condition.hpp"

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

array stored_as(const array& x, dtype type, device where) {
  array result = x.dtype() == type ? x : x.astype(type);
  if (result.device() != where) result = result.to(where);
  return eval(result.is_contiguous() ? result : result.copy());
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

std::optional<array> factors::solve_adjoint(const array& b) const {
  switch (way().wanted.kind) {
    case kind::lu: return apply(b, true);
    case kind::qr: return std::nullopt;
    case kind::symmetric_ldl: return conj(solve(conj(b)));
    default: return solve(b);
  }
}

}  // namespace ingot::detail::direct
