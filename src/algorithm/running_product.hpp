#pragma once

#include "algorithm/scan_lines.hpp"

namespace ingot::detail::algorithm {

/// scan_lines() for products of real floats. A parallel scan multiplies stretches of a line by themselves,
/// and a stretch can leave the type's range where no running product does; then this scans again, scaled.
array running_product(const array& x, const scan_job& job);

}  // namespace ingot::detail::algorithm
