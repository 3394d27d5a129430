#pragma once

#include "sparse/kernel/product_terms.hpp"

// CSR cut into tiles of equal work, in which each entry and each row's end count one. A short row is never
// cut. A long one may be, and its pieces are then added in a second pass.
namespace ingot::kernel::spmv {

inline constexpr int tile_capacity = 2048;
inline constexpr int tile_work = tile_capacity - short_row;

template <class I>
struct tile_start {
  I row;
  I entry;
};

enum class part_kind : u8 {
  none,
  short_row,
  long_row,
  /// Of a row that began in an earlier tile.
  later_piece,
  first_piece,
};

/// What a tile holds of one row.
template <class I>
struct row_part {
  part_kind kind;
  I begin;
  I end;

  INGOT_FN bool is_long() const { return kind >= part_kind::long_row; }
  INGOT_FN bool is_piece() const { return kind >= part_kind::later_piece; }
  /// Each tile has room for a piece of either kind.
  INGOT_FN i64 piece(i64 tile) const { return 2 * tile + (kind == part_kind::first_piece ? 1 : 0); }
};

template <class I>
struct tiled_rows {
  const I* offsets;
  const I* columns;
  /// One more than there are tiles.
  const tile_start<I>* starts;
  i64 rows;
  i64 tiles;

  INGOT_FN row_part<I> part_of(i64 row, tile_start<I> from, tile_start<I> to) const {
    if (row > to.row || row == rows) return {};
    const I begin = offsets[row];
    const I end = offsets[row + 1];
    if (row == to.row && begin >= to.entry) return {};
    if (end - begin <= short_row) return {part_kind::short_row, begin, end};
    if (begin < from.entry) return {part_kind::later_piece, from.entry, lesser(end, to.entry)};
    if (row == to.row) return {part_kind::first_piece, begin, to.entry};
    return {part_kind::long_row, begin, end};
  }

  INGOT_FN i64 last_tile_of(i64 row) const { return (offsets[row + 1] + row) / tile_work; }

  /// The row whose first piece is in this tile, or -1.
  INGOT_FN i64 row_cut_at_end_of(i64 tile) const {
    const tile_start<I> to = starts[tile + 1];
    return part_of(to.row, starts[tile], to).kind == part_kind::first_piece ? to.row : -1;
  }

  /// The sum of a cut row's pieces number `first`, `first + step` and so on, which lie `stride` apart.
  template <class X>
  INGOT_FN X sum_of_pieces(i64 tile, i64 row, const X* pieces, i64 stride, int first, int step) const {
    X sum{};
    const i64 last = last_tile_of(row);
#ifdef __CUDACC__
#pragma unroll 8
#endif
    for (i64 at = tile + first; at <= last; at += step) {
      sum = op::add(sum, load<X>(pieces + (2 * at + (at == tile ? 1 : 0)) * stride));
    }
    return sum;
  }
};

template <class I>
struct find_tile_starts {
  static constexpr const char* source = "sparse/kernel/product_tiles.hpp";
  const I* offsets;
  i64 rows;
  tile_start<I>* starts;

  INGOT_FN void operator()(i64 tile) const {
    const i64 work = tile * tile_work;
    i64 row = 0;
    for (i64 last = lesser(rows, work); row < last;) {
      const i64 middle = (row + last + 1) / 2;
      if (offsets[middle] + middle <= work) {
        row = middle;
      } else {
        last = middle - 1;
      }
    }
    const bool cuts = row < rows && offsets[row + 1] - offsets[row] > short_row;
    starts[tile] = {static_cast<I>(row), cuts ? static_cast<I>(work - row) : offsets[row]};
  }
};

/// Marks the tiles that hold any of a long row.
struct mark_long_tiles {
  static constexpr const char* source = "sparse/kernel/product_tiles.hpp";
  tiled_rows<i32> a;
  bool* marks;

  INGOT_FN void operator()(i64 tile) const {
    bool found = false;
    const i64 end = lesser(a.rows, i64{a.starts[tile + 1].row} + 1);
    for (i64 row = a.starts[tile].row; row < end; ++row) {
      found |= a.offsets[row + 1] - a.offsets[row] > short_row;
    }
    marks[tile] = found;
  }
};

}  // namespace ingot::kernel::spmv
