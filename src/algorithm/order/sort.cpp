#include "ingot/sort.hpp"

#include "algorithm/order/rows.hpp"
#include "core/fail.hpp"
#include "core/shape.hpp"
#include "ingot/creation.hpp"
#include "ingot/views.hpp"

namespace ingot {

using namespace detail;
using namespace detail::order;

array sort(const array& x, const sort_options& options) {
  const int axis = checked_axis("sort", x, options.axis);
  const array rows = with_axis_last(x, axis);
  const array sorted = empty_like(rows);
  sort_rows(rows, options.descending, {.sorted = &sorted});
  return with_axis_restored(sorted, axis);
}

array argsort(const array& x, const sort_options& options) {
  const int axis = checked_axis("argsort", x, options.axis);
  const array rows = with_axis_last(x, axis);
  const array positions = empty(rows.shape(), int64, x.device());
  sort_rows(rows, options.descending, {.sorted_payload = &positions});
  return with_axis_restored(positions, axis);
}

sort_by_key_result sort_by_key(const array& keys, const array& values, const sort_options& options) {
  const int axis = checked_axis("sort_by_key", keys, options.axis);
  require_same_device("sort_by_key", keys.device(), values.device());
  if (!broadcasts_to(values.shape(), keys.shape())) {
    fail<shape_error>("sort_by_key", "values of shape {} do not broadcast to keys of shape {}",
                      values.shape(), keys.shape());
  }
  const array rows = with_axis_last(keys, axis);
  const array payload = with_axis_last(broadcast_to(values, keys.shape()), axis);
  const array sorted = empty_like(rows);
  const array moved = empty_like(payload);
  sort_rows(rows, options.descending, {.sorted = &sorted, .payload = &payload, .sorted_payload = &moved});
  return {with_axis_restored(sorted, axis), with_axis_restored(moved, axis)};
}

}  // namespace ingot
