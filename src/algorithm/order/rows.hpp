#pragma once

#include <string_view>

#include "algorithm/order/backend.hpp"
#include "ingot/array.hpp"

// Between arrays and the contiguous rows that the back ends take.
namespace ingot::detail::order {

order_backend& backend_for(device where);

/// Throws type_error for a complex array.
void require_ordered(std::string_view operation, const array& x);

/// The same, and returns the axis counted from 0.
int checked_axis(std::string_view operation, const array& x, int axis);

/// x with the axis last, copied unless it is contiguous that way.
array with_axis_last(const array& x, int axis);
/// A contiguous array with the last axis of `rows` back in its place.
array with_axis_restored(const array& rows, int axis);

/// The rows along the last axis of a contiguous array that is not empty.
row_set read_rows(const array& rows, bool descending, queue& stream);

/// What a sort of contiguous rows reads and writes besides them. Each may be null, as in sort_call.
struct sort_arrays {
  const array* sorted = nullptr;
  const array* payload = nullptr;
  const array* sorted_payload = nullptr;
  int equal_bytes = 0;
};

void sort_rows(const array& rows, bool descending, const sort_arrays& with);

}  // namespace ingot::detail::order
