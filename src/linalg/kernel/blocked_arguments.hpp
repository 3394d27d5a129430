#pragma once

#include "fusion/kernel/base.hpp"

// The kernels of the blocked LU, as the host sees them. Pivots are LAPACK's: row i was exchanged with row
// pivots[i], counted from 1 at the top of the whole matrix.
namespace ingot::kernel::blocked {

/// Row exchanges, and the matrix that they apply to.
struct exchanges {
  /// At the row of the first pivot.
  void* matrix;
  i64 row_stride;
  i64 column_stride;
  /// Those below `columns`, but for the `count` from `own_column` on, where the pivots were found.
  int columns;
  int own_column;
  /// At the first pivot, which is that of row `first_row`.
  i32* pivots;
  int first_row;
  int count;
};

inline constexpr int panel_width = 512;
inline constexpr int exchange_threads = 1024;
inline constexpr int leaf_threads = 512;

/// A leaf is as wide, and a thread holds as many of its rows, as fill 64 registers.
constexpr int leaf_width(int element_bytes) { return element_bytes == 16 ? 16 : 32; }
constexpr int rows_per_thread(int element_bytes) { return element_bytes == 4 ? 2 : 1; }

/// A block's bid for a pivot is one word: a magnitude, the row's place, and a tag.
inline constexpr int place_bits = 18;
inline constexpr int tag_bits = 14;

/// Words that a block posts for one column: 32 bits of its row in each, then its bid and padding.
constexpr int letter_words(int element_bytes) { return 4 + leaf_width(element_bytes) * element_bytes / 4; }

/// Elimination in a few columns of a column-major panel.
struct leaf : exchanges {
  int rows;
  /// [column][block][letter_words]. Every word carries the tag, which differs from launch to launch.
  u64* mail;
  u32 tag;
  /// The first pivot that is zero.
  i32* code;
};

}  // namespace ingot::kernel::blocked
