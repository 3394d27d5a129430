#include "manipulation/parts.hpp"

#include "core/fail.hpp"
#include "core/shape.hpp"
#include "ingot/creation.hpp"

namespace ingot::detail {

array along(const array& x, int axis, const subscript& part) {
  std::vector<subscript> subscripts(static_cast<std::size_t>(axis) + 1, slice());
  subscripts.back() = part;
  return x.at(subscripts);
}

device common_device(std::string_view operation, const std::vector<array>& arrays) {
  const device first = arrays.front().device();
  for (const array& each : arrays) require_same_device(operation, first, each.device());
  return first;
}

std::int64_t add_lengths(std::string_view operation, std::int64_t a, std::int64_t b) {
  std::int64_t sum = 0;
  if (__builtin_add_overflow(a, b, &sum)) fail<size_error>(operation, "length {} + {} is too large", a, b);
  return sum;
}

array new_result(std::string_view operation, const dims& shape, dtype type, device where) {
  checked_size(operation, shape, type);
  return empty(shape, type, where);
}

}  // namespace ingot::detail
