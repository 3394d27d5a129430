#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "algorithm/order/rows.hpp"
#include "core/fail.hpp"
#include "core/shape.hpp"
#include "fusion/evaluate.hpp"
#include "ingot/creation.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/sort.hpp"
#include "ingot/views.hpp"

namespace ingot {

using namespace detail;
using namespace detail::order;

namespace {

/// Past this many quantiles, one sort costs less than a selection for each.
constexpr std::size_t most_selections = 8;

/// A point `weight` of the way from the element at `rank` to the next.
struct place {
  std::int64_t rank;
  double weight = 0;

  std::int64_t next_rank() const { return rank + (weight > 0 ? 1 : 0); }
};

place place_of(double q, std::int64_t length, quantile_method method) {
  const double exact = q * static_cast<double>(length - 1);
  const auto lower = std::min(static_cast<std::int64_t>(exact), length - 1);
  const double weight = exact - std::floor(exact);
  if (weight == 0) return {lower};
  switch (method) {
    case quantile_method::lower: return {lower};
    case quantile_method::higher: return {lower + 1};
    case quantile_method::nearest:
      return {lower + (weight > 0.5 || (weight == 0.5 && lower % 2 == 1) ? 1 : 0)};
    case quantile_method::midpoint: return {lower, 0.5};
    default: return {lower, weight};
  }
}

/// Gives the elements at chosen ranks of each row of a contiguous matrix, or NaN if the row holds one.
class ranked_rows {
 public:
  ranked_rows(const array& rows, std::size_t queries) : rows_(rows) {
    if (queries > most_selections || !backend_for(rows.device()).selects_faster(rows.shape(1), 2)) {
      sorted_ = sort(rows);
    }
  }

  std::pair<array, array> around(place point) const {
    if (sorted_) return {at(*sorted_, point.rank), at(*sorted_, point.next_rank())};
    queue& stream = current_queue(rows_.device());
    const array found = empty({rows_.shape(0), 2}, rows_.dtype(), rows_.device());
    backend_for(rows_.device())
        .select(stream, {read_rows(rows_, false, stream), point.rank, point.next_rank(),
                         address_for_write(found, stream)});
    return {found(slice(), 0), found(slice(), 1)};
  }

 private:
  static array at(const array& sorted, std::int64_t rank) {
    array element = sorted(slice(), rank);
    if (!is_floating(sorted.dtype())) return element;
    const array last = sorted(slice(), -1);
    return where(not_equal(last, last), last, element);
  }

  array rows_;
  std::optional<array> sorted_;
};

/// Weighting each end cannot overflow, and lets an infinite end through. The clip keeps equal ends exact.
array between(const std::pair<array, array>& ends, double weight) {
  if (weight == 0) return ends.first;
  const array low = ends.first.astype(float64);
  const array high = ends.second.astype(float64);
  return clip(low * (1 - weight) + high * weight, low, high);
}

/// The shape of one quantile, and the order of axes that puts the reduced ones last.
struct reduced_layout {
  dims shape;
  dims order;
  std::int64_t rows = 1;
  std::int64_t length = 1;

  reduced_layout(std::string_view operation, const array& x, const quantile_options& options) {
    const axis_set reduced = to_set(normalize_axes(operation, options.axis, x.ndim()));
    for (int axis = 0; axis < x.ndim(); ++axis) {
      (reduced[axis] ? length : rows) *= x.shape(axis);
      if (!reduced[axis] || options.keepdims) shape.push_back(reduced[axis] ? 1 : x.shape(axis));
      if (!reduced[axis]) order.push_back(axis);
    }
    // The order within a row is free, so follow memory: a transposed array then needs no copy.
    const int kept = order.size();
    for (int axis = 0; axis < x.ndim(); ++axis) {
      if (reduced[axis]) order.push_back(axis);
    }
    std::stable_sort(order.begin() + kept, order.end(),
                     [&](std::int64_t a, std::int64_t b) { return x.strides()[a] > x.strides()[b]; });
  }
};

array quantiles(std::string_view operation, const array& x, std::span<const double> levels, bool stacked,
                const quantile_options& options) {
  require_ordered(operation, x);
  for (const double q : levels) {
    if (!(q >= 0 && q <= 1)) fail<value_error>(operation, "q is {}, which is not in [0, 1]", q);
  }
  const reduced_layout layout(operation, x, options);
  dims shape = layout.shape;
  if (stacked) shape.insert(0, std::ssize(levels));
  const bool blends =
      options.method == quantile_method::linear || options.method == quantile_method::midpoint;
  const dtype type = blends && !is_floating(x.dtype()) ? float64 : x.dtype();

  array result = empty(shape, type, x.device());
  if (result.size() == 0) return result;
  if (layout.length == 0) {
    if (!is_floating(type)) fail<shape_error>(operation, "shape {} has no element to pick", x.shape());
    return full_like(result, std::numeric_limits<double>::quiet_NaN());
  }
  const ranked_rows ranked(
      with_axis_last(reshape(permute_dims(x, layout.order), {layout.rows, layout.length}), 1), levels.size());
  const array by_level = reshape(result, {levels.size(), layout.rows});
  for (std::size_t i = 0; i < levels.size(); ++i) {
    const place point = place_of(levels[i], layout.length, options.method);
    by_level(i) = between(ranked.around(point), point.weight).astype(type);
  }
  return result;
}

}  // namespace

array median(const array& x, const reduce_options& options) {
  const double half = 0.5;
  return quantiles("median", x, {&half, 1}, false, {.axis = options.axis, .keepdims = options.keepdims});
}

array quantile(const array& x, double q, const quantile_options& options) {
  return quantiles("quantile", x, {&q, 1}, false, options);
}

array quantile(const array& x, const std::vector<double>& q, const quantile_options& options) {
  return quantiles("quantile", x, q, true, options);
}

}  // namespace ingot
