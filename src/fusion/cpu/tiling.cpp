#include "fusion/cpu/tiling.hpp"

#include <algorithm>

namespace ingot::detail::host {
namespace {

// The side of a tile that some input crosses: whole cache lines in both directions.
constexpr std::int64_t crossed_side = 32;

constexpr std::int64_t nearby_cache_bytes = 2 << 20;
constexpr std::int64_t last_cache_bytes = 32 << 20;

/// Shorter runs are reduced sooner side by side, although they must then be transposed.
constexpr std::int64_t shortest_run(reducer_kind kind) {
  const bool has_wide_state =
      kind == reducer_kind::var || kind == reducer_kind::deviation || kind == reducer_kind::prod;
  return has_wide_state ? 256 : lanes;
}

int rows_for_each_merge(reducer_kind kind) {
  return column_depth(is_indexed(kind) || kind == reducer_kind::norm);
}

/// Returns whether an input runs along the rows.
bool choose_axes(job& work) {
  if (work.rank() == 1) {
    work.append_axis();
    work.move_axis(1, 0);
    return false;
  }
  const int row = work.rank() - 2;
  const int column = work.rank() - 1;
  bool crossed = false;
  for (int i = work.results.size(); i < work.accessors.size() && !crossed; ++i) {
    if (const auto axis = work.crossing_axis(work.accessors[i])) {
      work.move_axis(*axis, row);
      crossed = true;
    }
  }
  if (work.lengths[row] * work.lengths[column] < 4 * lanes) {
    const std::int64_t* longest = std::max_element(work.lengths.begin(), work.lengths.end() - 1);
    work.move_axis(static_cast<int>(longest - work.lengths.begin()), row);
  }
  // A reduction loops over each row, so make the rows long.
  const std::int64_t shortest =
      work.reduction && work.is_reduced(column) ? shortest_run(work.reduction->kind) : lanes;
  if (work.is_reduced(row) != work.is_reduced(column) && work.lengths[column] < shortest &&
      work.lengths[row] > std::min<std::int64_t>(work.lengths[column], lanes)) {
    work.move_axis(column, row);
    crossed = true;
  }
  return crossed;
}

std::int64_t whole_groups(std::int64_t count) { return count < lanes ? count : count / lanes * lanes; }

}  // namespace

tiling::tiling(job& work) : work_(work) {
  const bool crossed = choose_axes(work);
  const std::int64_t rows = work.lengths[row_axis()];
  const std::int64_t columns = work.lengths[column_axis()];
  if (rows * columns <= tile_capacity) {
    shape_ = {rows, columns};
  } else {
    const bool down_columns = work.is_reduced(row_axis()) && !work.is_reduced(column_axis());
    const int depth = work.reduction && down_columns ? rows_for_each_merge(work.reduction->kind) : 1;
    const std::int64_t least_rows = crossed ? crossed_side : depth;
    shape_.columns = std::min(columns, whole_groups(tile_capacity / std::min(rows, least_rows)));
    shape_.rows = std::min(rows, whole_groups(tile_capacity / shape_.columns));
    const traffic moved = traffic_of(work);
    const std::int64_t bytes = moved.bytes_read + moved.bytes_written;
    // A short program over whole rows has too little work between requests to hide them. A reduction has
    // enough only beside the delay of main memory.
    const bool plain_stream =
        !crossed && work.program.size() < 3 * work.accessors.size() &&
        (!work.reduction || (work.is_reduced(column_axis()) && bytes <= last_cache_bytes));
    prefetch_ = bytes > nearby_cache_bytes && !plain_stream;
  }
  for (int axis = 0; axis < work.rank(); ++axis) {
    steps_[axis] = work.lengths[axis] == span(axis) ? 1 : divide_up(work.lengths[axis], span(axis));
  }
}

std::int64_t tiling::span(int axis) const {
  if (axis == column_axis()) return shape_.columns;
  return axis == row_axis() ? shape_.rows : 1;
}

std::int64_t tiling::count(bool reduced) const {
  std::int64_t total = 1;
  for (int axis = 0; axis < work_.rank(); ++axis)
    total *= work_.is_reduced(axis) == reduced ? steps_[axis] : 1;
  return total;
}

void tiling::seek(tile& target, std::int64_t number, bool reduced) const {
  for (int axis = work_.rank() - 1; axis >= 0; --axis) {
    if (work_.is_reduced(axis) != reduced) continue;
    const std::int64_t rest = number < steps_[axis] ? 0 : number / steps_[axis];
    target.position[axis] = (number - rest * steps_[axis]) * span(axis);
    number = rest;
    const std::int64_t length = std::min(span(axis), work_.lengths[axis] - target.position[axis]);
    if (axis == column_axis()) target.shape.columns = length;
    if (axis == row_axis()) target.shape.rows = length;
  }
}

}  // namespace ingot::detail::host
