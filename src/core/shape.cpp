#include "core/shape.hpp"

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "core/fail.hpp"

namespace ingot::detail {
namespace {

// Leaves room to widen any array to complex128, and to round its bytes up, without overflow.
constexpr std::int64_t max_elements = std::int64_t{1} << 58;

struct step {
  std::int64_t stride;
  std::int64_t length;
};

/// Marks every offset in turn, and stops at the first repeat.
bool repeats_an_offset(const std::vector<step>& steps, std::int64_t span) {
  std::vector<bool> seen(static_cast<std::size_t>(span));
  std::vector<std::int64_t> position(steps.size());
  for (std::int64_t offset = 0; !seen[offset];) {
    seen[offset] = true;
    std::size_t axis = 0;
    for (; axis < steps.size() && ++position[axis] == steps[axis].length; ++axis) {
      offset -= (steps[axis].length - 1) * steps[axis].stride;
      position[axis] = 0;
    }
    if (axis == steps.size()) return false;
    offset += steps[axis].stride;
  }
  return true;
}

}  // namespace

std::int64_t checked_size(std::string_view operation, const dims& shape, dtype type) {
  std::int64_t nonzero_product = 1;
  bool empty = false;
  for (const std::int64_t length : shape) {
    if (length < 0) fail<shape_error>(operation, "shape {} has a negative length", shape);
    if (length == 0) {
      empty = true;
    } else if (__builtin_mul_overflow(nonzero_product, length, &nonzero_product) ||
               nonzero_product > max_elements) {
      fail<size_error>(operation, "a {} array of shape {} is too large to address", type, shape);
    }
  }
  return empty ? 0 : nonzero_product;
}

int normalize_axis(std::string_view operation, std::int64_t axis, int rank) {
  if (axis < -rank || axis >= rank) {
    fail<index_error>(operation, "axis {} is out of range for rank {}", axis, rank);
  }
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

dims normalize_axes(std::string_view operation, const axes& axis, int rank) {
  dims result;
  if (axis.all()) {
    for (int i = 0; i < rank; ++i) result.push_back(i);
    return result;
  }
  for (const std::int64_t given : axis.list()) result.push_back(normalize_axis(operation, given, rank));
  if (static_cast<int>(to_set(result).count()) != result.size()) {
    fail<value_error>(operation, "axes {} name an axis twice", axis.list());
  }
  return result;
}

axis_set to_set(const dims& normalized_axes) {
  axis_set result;
  for (const std::int64_t axis : normalized_axes) result.set(axis);
  return result;
}

dims row_major_strides(const dims& shape) {
  dims strides = shape;
  make_row_major(strides);
  return strides;
}

bool is_row_major(const dims& shape, const dims& strides) {
  bool matches = true;
  std::int64_t expected = 1;
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    matches = matches && (shape[axis] == 1 || strides[axis] == expected);
    expected *= shape[axis];
  }
  return matches || expected == 0;
}

dims broadcast(std::string_view operation, const dims& a, const dims& b) {
  const dims& shorter = a.size() < b.size() ? a : b;
  dims result = a.size() < b.size() ? b : a;
  const int lead = result.size() - shorter.size();
  for (int axis = 0; axis < shorter.size(); ++axis) {
    std::int64_t& length = result[lead + axis];
    if (length == 1) length = shorter[axis];
    if (shorter[axis] != 1 && shorter[axis] != length) {
      fail<shape_error>(operation, "shapes {} and {} do not broadcast", a, b);
    }
  }
  return result;
}

bool broadcasts_to(const dims& shape, const dims& target) {
  const int lead = target.size() - shape.size();
  if (lead < 0) return false;
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] != 1 && shape[axis] != target[lead + axis]) return false;
  }
  return true;
}

dims broadcast_strides(const dims& shape, const dims& strides, int rank) {
  dims result = dims::filled(rank - shape.size(), 0);
  for (int axis = 0; axis < shape.size(); ++axis) result.push_back(shape[axis] == 1 ? 0 : strides[axis]);
  return result;
}

std::optional<offset_range> reach(const dims& shape, const dims& strides) {
  offset_range range;
  for (int axis = 0; axis < shape.size(); ++axis) {
    std::int64_t distance = 0;
    if (__builtin_mul_overflow(shape[axis] - 1, strides[axis], &distance)) return std::nullopt;
    if (distance < -max_elements || distance > max_elements) return std::nullopt;
    (distance < 0 ? range.lowest : range.highest) += distance;
    if (range.highest - range.lowest > max_elements) return std::nullopt;
  }
  return range;
}

bool overlaps_itself(const dims& shape, const dims& strides) {
  if (is_row_major(shape, strides)) return false;
  std::vector<step> steps;
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] > 1) steps.push_back({std::abs(strides[axis]), shape[axis]});
  }
  std::sort(steps.begin(), steps.end(), [](const step& a, const step& b) { return a.stride < b.stride; });

  // Slices and transposes nest: each stride clears all that the smaller ones cover.
  bool nested = true;
  std::int64_t span = 1;
  std::int64_t count = 1;
  for (const step& along : steps) {
    nested = nested && along.stride >= span;
    span += along.stride * (along.length - 1);
    count *= along.length;
    if (count > span) return true;
  }
  return !nested && repeats_an_offset(steps, span);
}

}  // namespace ingot::detail
