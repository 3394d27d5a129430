#pragma once

#include "blas/hopper/strip.cuh"

namespace ingot::kernel::hopper {

struct tile {
  u32 item;
  u32 outer;
  u32 inner;
  u32 row;
  u32 column;
};

/// Tiles go down bands of rows, so that those in flight share their operands in the second-level cache.
INGOT_FN tile tile_at(const tiled_product& work, u32 index) {
  constexpr u32 band_rows = 16;
  const u32 in_item = work.row_tiles * work.column_tiles;
  const u32 item = index / in_item;
  const u32 band = index % in_item / (band_rows * work.column_tiles);
  const u32 in_band = index % in_item % (band_rows * work.column_tiles);
  const u32 rows = min(band_rows, work.row_tiles - band * band_rows);
  const auto inners = static_cast<u32>(work.batch[1]);
  return {item, item / inners, item % inners, band * band_rows + in_band % rows, in_band / rows};
}

/// Has these bytes brought to the second-level cache.
INGOT_FN void prefetch(const void* first, int bytes) {
  for (int i = 0; i < bytes; i += 128)
    asm volatile("prefetch.global.L2 [%0];" : : "l"(static_cast<const u8*>(first) + i));
}

/// The first of the two rows, 8 apart, that a multiplying thread holds in a tile.
INGOT_FN int row_of(u32 thread) { return thread / 32 * 16 + thread % 32 / 4; }

}  // namespace ingot::kernel::hopper
