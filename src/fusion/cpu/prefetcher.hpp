#pragma once

#include <algorithm>
#include <cstdlib>

#include "fusion/cpu/tiling.hpp"

namespace ingot::detail::host {

/// Asks for the next tile's memory a little at a time while this tile is computed. The interpreter touches
/// each array in one burst, so the hardware's own prefetching would sit idle through the rest of the program.
class prefetcher {
 public:
  /// Plans to fetch `next` over this many calls of advance().
  void aim(const job& work, const tiling& tiles, const tile& next, int calls) {
    regions_.clear();
    std::int64_t lines = 0;
    for (int i = work.reduction ? 1 : 0; i < work.accessors.size() && !regions_.full(); ++i) {
      if (!work.accessors[i].is_index()) lines += add(work.accessors[i], tiles, next);
    }
    lines_per_call_ = divide_up(lines, calls);
  }

  void advance() {
    for (std::int64_t budget = lines_per_call_; budget > 0 && !regions_.empty();) {
      region& current = regions_.back();
      const std::int64_t end = std::min(current.run_bytes, current.done + budget * line_bytes);
      for (; current.done < end; current.done += line_bytes, --budget) {
        __builtin_prefetch(current.run + current.done, 0, 2);
      }
      if (current.done < current.run_bytes) return;
      current.done = 0;
      if (--current.runs == 0) {
        regions_.pop_back();
      } else {
        current.run += current.jump;
      }
    }
  }

 private:
  static constexpr std::int64_t line_bytes = 64;

  /// Runs of consecutive bytes, `jump` apart.
  struct region {
    const std::byte* run;
    std::int64_t run_bytes;
    std::int64_t jump;
    std::int64_t runs;
    std::int64_t done;
  };

  std::int64_t add(const accessor& memory, const tiling& tiles, const tile& next) {
    tile_strides strides = tiles.strides_of(memory);
    tile_shape shape = next.shape;
    if (std::abs(strides.column) != 1) {
      strides = {strides.column, strides.row};
      shape = {shape.columns, shape.rows};
    }
    if (std::abs(strides.column) != 1) return 0;
    if (is_flat(strides, shape)) shape = {1, shape.size()};
    const std::int64_t bytes = itemsize(memory.type);
    const std::byte* first =
        tiles.address_of(memory, next) - (strides.column < 0 ? (shape.columns - 1) * bytes : 0);
    const std::int64_t runs = strides.row == 0 ? 1 : shape.rows;
    regions_.push_back({first, shape.columns * bytes, strides.row * bytes, runs, 0});
    return runs * divide_up(shape.columns * bytes, line_bytes);
  }

  static_vector<region, 16> regions_;
  std::int64_t lines_per_call_ = 0;
};

}  // namespace ingot::detail::host
