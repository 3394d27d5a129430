#pragma once

#include "amg/strength.hpp"

namespace ingot::detail::amg {

/// Without the weights that are zero or below `threshold` of their row's largest, and with only the `most`
/// largest of a row, unless that is 0. Row sums are kept. For int32 indices and any of the four types. It
/// waits for the device.
INGOT_API csr truncated(const csr& p, double threshold, int most);

}  // namespace ingot::detail::amg
