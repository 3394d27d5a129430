#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "ingot/array.hpp"

// What the functions that build an array from parts share.
namespace ingot::detail {

/// The view of x that has `part` at `axis` and the whole of every other axis.
array along(const array& x, int axis, const subscript& part);

/// The device of all the arrays, of which there is at least one.
device common_device(std::string_view operation, const std::vector<array>& arrays);

/// The sum of two lengths. Throws size_error if it overflows.
std::int64_t add_lengths(std::string_view operation, std::int64_t a, std::int64_t b);

/// empty(), but a shape that is too large is reported as the operation's own error.
array new_result(std::string_view operation, const dims& shape, dtype type, device where);

}  // namespace ingot::detail
