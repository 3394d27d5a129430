#include <algorithm>

#include "core/fail.hpp"
#include "core/shape.hpp"
#include "ingot/manipulation.hpp"
#include "manipulation/parts.hpp"

namespace ingot {
namespace {

using detail::fail;

const dims& first_shape(std::string_view operation, const std::vector<array>& parts) {
  if (parts.empty()) fail<value_error>(operation, "needs at least one array");
  return parts.front().shape();
}

/// Promotion is not associative: int8 with uint8 needs int16, yet float16 holds both. NumPy's answer,
/// whatever the order, comes from starting with the highest kind.
dtype common_type(const std::vector<array>& parts) {
  dtype type = std::ranges::max_element(parts, {}, &array::dtype)->dtype();
  for (const array& part : parts) type = result_type(type, part.dtype());
  return type;
}

array result_for(std::string_view operation, const std::vector<array>& parts, const dims& shape) {
  return detail::new_result(operation, shape, common_type(parts), detail::common_device(operation, parts));
}

}  // namespace

array concat(const std::vector<array>& parts, int axis) {
  dims shape = first_shape("concat", parts);
  if (shape.empty()) fail<shape_error>("concat", "shape () has no axis to join along; use stack");
  axis = detail::normalize_axis("concat", axis, shape.size());
  for (std::size_t i = 1; i < parts.size(); ++i) {
    dims others = parts[i].shape();
    if (others.size() == shape.size()) others[axis] = shape[axis];
    if (others != shape) {
      fail<shape_error>("concat", "shapes {} and {} of arrays 0 and {} may differ only along axis {}",
                        parts[0].shape(), parts[i].shape(), i, axis);
    }
    shape[axis] = detail::add_lengths("concat", shape[axis], parts[i].shape(axis));
  }

  array result = result_for("concat", parts, shape);
  std::int64_t start = 0;
  for (const array& part : parts) {
    detail::along(result, axis, slice(start, start + part.shape(axis))).assign(part);
    start += part.shape(axis);
  }
  return result;
}

array stack(const std::vector<array>& parts, int axis) {
  dims shape = first_shape("stack", parts);
  if (shape.size() == max_rank) fail<shape_error>("stack", "the result would have over {} axes", max_rank);
  axis = detail::normalize_axis("stack", axis, shape.size() + 1);
  for (std::size_t i = 1; i < parts.size(); ++i) {
    if (parts[i].shape() != shape) {
      fail<shape_error>("stack", "shapes {} and {} of arrays 0 and {} differ", shape, parts[i].shape(), i);
    }
  }
  shape.insert(axis, std::ssize(parts));

  array result = result_for("stack", parts, shape);
  for (std::size_t i = 0; i < parts.size(); ++i) detail::along(result, axis, i).assign(parts[i]);
  return result;
}

}  // namespace ingot
