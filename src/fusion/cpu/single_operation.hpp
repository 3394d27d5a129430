#pragma once

#include "fusion/job.hpp"

namespace ingot::detail::host {

/// Runs one operation on contiguous arrays and single values by calling its kernel directly: on a small
/// array, planning tiles and registers would cost more than the work. False, with nothing done, for any other
/// job.
bool try_single_operation(const job& work);

}  // namespace ingot::detail::host
