#include "algorithm/order/rows.hpp"
#include "core/fail.hpp"
#include "fusion/evaluate.hpp"
#include "ingot/creation.hpp"
#include "ingot/sort.hpp"

namespace ingot {

using namespace detail;
using namespace detail::order;

namespace {

top_k_result head_of_rows(const array& rows, std::int64_t k, bool descending) {
  dims shape = rows.shape();
  shape.back() = k;
  top_k_result head{empty(shape, rows.dtype(), rows.device()), empty(shape, int64, rows.device())};
  if (head.values.size() == 0) return head;

  order_backend& backend = backend_for(rows.device());
  if (!backend.selects_faster(rows.shape(-1), k)) {
    const array sorted = empty_like(rows);
    const array positions = empty(rows.shape(), int64, rows.device());
    sort_rows(rows, descending, {.sorted = &sorted, .sorted_payload = &positions});
    head.values.assign(sorted(ellipsis, slice(k)));
    head.indices.assign(positions(ellipsis, slice(k)));
    return head;
  }
  queue& stream = current_queue(rows.device());
  backend.head(stream, {.rows = read_rows(rows, descending, stream),
                        .count = k,
                        .values = address_for_write(head.values, stream),
                        .positions = static_cast<std::int64_t*>(address_for_write(head.indices, stream))});
  return head;
}

}  // namespace

top_k_result top_k(const array& x, std::int64_t k, const top_k_options& options) {
  const int axis = checked_axis("top_k", x, options.axis);
  if (k < 0 || k > x.shape(axis)) {
    fail<value_error>("top_k", "k is {}, but axis {} of shape {} has {} elements", k, axis, x.shape(),
                      x.shape(axis));
  }
  const auto [values, indices] = head_of_rows(with_axis_last(x, axis), k, options.largest);
  return {with_axis_restored(values, axis), with_axis_restored(indices, axis)};
}

}  // namespace ingot
