#pragma once

#include "algorithm/kernel/integers.hpp"
#include "blas/kernel/product.hpp"

// c = alpha a b + beta c for a large tensor a and a thin one b, whose rows, columns, depth and batch are each
// several axes in any order in memory.
namespace ingot::kernel::tensor {

/// Something of a, of b and of c.
struct offsets {
  i64 a;
  i64 b;
  i64 c;
};

/// Axes that count as one, from the innermost outwards.
struct axis_group {
  static constexpr int capacity = 8;
  struct axis {
    algorithm::divisor length;
    offsets strides;
  };
  int count;
  i64 size;
  axis axes[capacity];
};

struct thin_arguments {
  static constexpr int threads = 128;
  static constexpr int row_bits = 7;
  static constexpr int tile_rows = 1 << row_bits;

  const void* a;
  const void* b;
  void* c;
  blas::number alpha;
  blas::number beta;
  bool conjugates_sums;
  /// Whether neighbours in c are rows, and not columns.
  bool stores_by_rows;
  /// A tile's rows are a patch: 2^near_bits of the near rows, which a is read along, by as many of the far
  /// rows, which c is written along, as make up the tile.
  int near_bits;
  algorithm::divisor column_tiles;
  algorithm::divisor near_tiles;
  algorithm::divisor far_tiles;
  axis_group near_rows;
  axis_group far_rows;
  axis_group columns;
  axis_group depth;
  axis_group batch;
};

/// A block's shared memory: tables of offsets, then a ring of stages, whose place the sums take at the end.
struct thin_memory {
  int element_bytes;
  int columns;
  int depth;
  int stages;
  bool along_depth;

  /// Elements in 16 bytes.
  constexpr int vector() const { return 16 / element_bytes; }
  /// Lines that run along the depth are an odd number of vectors apart, and so start in different banks.
  constexpr int pitch() const { return (depth / vector() | 1) * vector(); }
  constexpr int a_elements() const { return thin_arguments::tile_rows * (along_depth ? pitch() : depth); }
  constexpr int stage_elements() const { return a_elements() + columns * pitch(); }
  constexpr int table_bytes() const { return 16 * (thin_arguments::tile_rows + columns + stages * depth); }
  constexpr int bytes(int stages_used) const {
    const int ring = stages_used * stage_elements();
    const int sums = thin_arguments::tile_rows * (columns + 1);
    return table_bytes() + element_bytes * (ring > sums ? ring : sums);
  }
};

}  // namespace ingot::kernel::tensor
