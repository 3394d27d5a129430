#pragma once

#include "algorithm/order/backend.hpp"

// For types so narrow that a row has more elements than there are keys.
namespace ingot::detail::order {

bool is_countable(const row_set& rows);
void counting_sort(const sort_call& call);

}  // namespace ingot::detail::order
