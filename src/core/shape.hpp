#pragma once

#include <algorithm>
#include <bit>
#include <bitset>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "ingot/dims.hpp"
#include "ingot/dtype.hpp"

// Arithmetic on shapes and strides. `operation` names the caller in errors.
namespace ingot::detail {

using axis_set = std::bitset<max_rank>;

constexpr std::int64_t divide_up(std::int64_t count, std::int64_t size) { return (count + size - 1) / size; }

/// The least power of two that reaches `count`, but no more than `limit`, which is one too.
inline int power_of_two_for(std::int64_t count, int limit) {
  return static_cast<int>(std::bit_ceil(static_cast<unsigned>(std::clamp<std::int64_t>(count, 1, limit))));
}

/// The element count. Throws if a length is negative, or the bytes could not be addressed.
std::int64_t checked_size(std::string_view operation, const dims& shape, dtype type);

/// An axis in [0, rank), counting negative ones from the end.
int normalize_axis(std::string_view operation, std::int64_t axis, int rank);
/// The same for a list, in its own order. Throws if an axis repeats.
dims normalize_axes(std::string_view operation, const axes& axis, int rank);
axis_set to_set(const dims& normalized_axes);

/// Turns a shape into its row-major strides.
inline void make_row_major(dims& shape) {
  std::int64_t stride = 1;
  for (std::int64_t *first = shape.begin(), *axis = shape.end(); axis-- != first;) {
    stride *= std::max<std::int64_t>(std::exchange(*axis, stride), 1);
  }
}

dims row_major_strides(const dims& shape);
bool is_row_major(const dims& shape, const dims& strides);

dims broadcast(std::string_view operation, const dims& a, const dims& b);
bool broadcasts_to(const dims& shape, const dims& target);
/// The strides that repeat a layout over `rank` axes.
dims broadcast_strides(const dims& shape, const dims& strides, int rank);

/// The lowest and highest element offsets of a layout that is not empty.
struct offset_range {
  std::int64_t lowest = 0;
  std::int64_t highest = 0;
};

/// Empty if the offsets overflow.
std::optional<offset_range> reach(const dims& shape, const dims& strides);

/// Whether two indices share an offset. Exact.
bool overlaps_itself(const dims& shape, const dims& strides);

}  // namespace ingot::detail
