#pragma once

#include <string_view>

#include "algorithm/order/backend.hpp"
#include "ingot/array.hpp"

// Between arrays and the contiguous rows that the back ends take.
namespace ingot::detail::order {

order_backend& backend_for(device where);

/// Throws type_error for a complex array.
void require_ordered(std::string_view operation, const array& x);

/// x with the axis last, copied unless it is contiguous that way.
array with_axis_last(const array& x, int axis);
/// A contiguous array with the last axis of `rows` back in its place.
array with_axis_restored(const array& rows, int axis);

/// The rows along the last axis of a contiguous array that is not empty.
row_set read_rows(const array& rows, bool descending, queue& stream);

}  // namespace ingot::detail::order
