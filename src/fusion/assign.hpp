#pragma once

#include <string_view>

#include "ingot/array.hpp"

namespace ingot::detail {

/// Throws value_error if the array is read-only, or if two of its indices share an element.
INGOT_API void check_writable(std::string_view operation, const array& target);

}  // namespace ingot::detail
