#pragma once

#include <string>
#include <vector>

#include "ingot/array.hpp"

namespace ingot::detail {

/// Each element in row-major order, all of one width and with their points in line.
std::vector<std::string> aligned_elements(const array& x);

/// The only element, with all its digits, as NumPy prints a scalar.
std::string lone_element(const array& x);

}  // namespace ingot::detail
