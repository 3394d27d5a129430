#pragma once

#include "core/shape.hpp"
#include "fusion/cpu/kernels.hpp"
#include "fusion/job.hpp"

namespace ingot::detail::host {

/// The most elements in a tile: few enough that a program's values stay in the first-level cache.
inline constexpr std::int64_t tile_capacity = 1024;

/// A piece of a job, over its last two axes.
struct tile {
  std::int64_t position[max_axes];
  tile_shape shape;
};

/// Cuts a job into tiles, which never depend on the number of threads.
class tiling {
 public:
  /// Rearranges the job so that its last two axes are the tiles' rows and columns.
  explicit tiling(job& work);

  /// The number of tiles along the reduced axes, or along the others.
  std::int64_t count(bool reduced) const;
  /// Moves the tile to the given number along the reduced axes, or along the others.
  void seek(tile& target, std::int64_t number, bool reduced) const;

  /// Whether the job is too large for the nearer caches, and not a plain stream that the hardware follows.
  bool is_worth_prefetching() const { return prefetch_; }
  tile_shape full_shape() const { return shape_; }
  int row_axis() const { return work_.rank() - 2; }
  int column_axis() const { return work_.rank() - 1; }

  std::int64_t offset_of(const accessor& memory, const tile& at) const {
    std::int64_t offset = memory.origin;
    for (int axis = 0; axis < work_.rank(); ++axis) offset += at.position[axis] * memory.strides[axis];
    return offset;
  }
  std::byte* address_of(const accessor& memory, const tile& at) const {
    return memory.address + offset_of(memory, at) * itemsize(memory.type);
  }
  tile_strides strides_of(const accessor& memory) const {
    return {memory.strides[row_axis()], memory.strides[column_axis()]};
  }

 private:
  std::int64_t span(int axis) const;

  const job& work_;
  tile_shape shape_{};
  bool prefetch_ = false;
  std::int64_t steps_[max_axes];
};

/// Whether a tile's elements are consecutive under these strides.
inline bool is_flat(tile_strides strides, tile_shape shape) {
  return (strides.column == 1 || shape.columns == 1) && (strides.row == shape.columns || shape.rows == 1);
}

}  // namespace ingot::detail::host
