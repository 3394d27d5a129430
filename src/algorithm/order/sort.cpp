#include "ingot/sort.hpp"

#include "algorithm/order/rows.hpp"
#include "core/fail.hpp"
#include "core/shape.hpp"
#include "fusion/evaluate.hpp"
#include "ingot/creation.hpp"
#include "ingot/views.hpp"

namespace ingot {

using namespace detail;
using namespace detail::order;

namespace {

int checked_axis(std::string_view operation, const array& x, int axis) {
  require_ordered(operation, x);
  return normalize_axis(operation, axis, x.ndim());
}

/// What a sort of contiguous rows reads and writes besides them. Each may be null, as in sort_call.
struct sort_arrays {
  const array* sorted = nullptr;
  const array* payload = nullptr;
  const array* sorted_payload = nullptr;
};

void sort_rows(const array& rows, bool descending, const sort_arrays& with) {
  if (rows.size() == 0) return;
  order_backend& backend = backend_for(rows.device());
  queue& stream = current_queue(rows.device());
  const auto written = [&](const array* x) { return x != nullptr ? address_for_write(*x, stream) : nullptr; };
  backend.sort(
      stream, {.rows = read_rows(rows, descending, stream),
               .sorted = written(with.sorted),
               .payload = with.payload != nullptr ? address_for_read(*with.payload, stream) : nullptr,
               .sorted_payload = written(with.sorted_payload),
               .payload_width = with.sorted_payload != nullptr ? itemsize(with.sorted_payload->dtype()) : 0});
}

}  // namespace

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
  if (keys.device() != values.device()) {
    fail<device_error>("sort_by_key", "the keys are on {} and the values on {}; move one with to()",
                       keys.device(), values.device());
  }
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
