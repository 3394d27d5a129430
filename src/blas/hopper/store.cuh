#pragma once

#include "blas/hopper/terms.cuh"
#include "blas/hopper/tile.cuh"
#include "blas/kernel/epilogue.hpp"

// From a warp group's sums to c.
namespace ingot::kernel::hopper {

/// Whether the condition holds in any thread of the warp group.
INGOT_FN bool any_in_group(bool condition, int barrier) {
  u32 found;
  asm volatile(
      "{.reg .pred p;\n"
      "setp.ne.u32 p, %1, 0;\n"
      "barrier.red.or.pred p, %2, 128, p;\n"
      "selp.u32 %0, 1, 0, p;}"
      : "=r"(found)
      : "r"(u32{condition}), "r"(barrier)
      : "memory");
  return found != 0;
}

/// Writes the marks of the warp group's cells, and returns whether they are set.
template <int Count>
INGOT_FN bool mark_unless_finite(const split_product& work, const tile& at, const f32 (&sums)[Count],
                                 u32 thread) {
  f32 probes[4] = {};
  INGOT_UNROLL
  for (int i = 0; i < Count; ++i) probes[i % 4] = fmaf(sums[i], 0, probes[i % 4]);
  const int group = thread / group_threads;
  const bool marked = any_in_group(is_nan(probes[0] + probes[1] + probes[2] + probes[3]), 1 + group);

  const int cells = work.panels >> work.is_complex;
  const i64 rows = (work.m + cell_rows - 1) / cell_rows;
  const i64 columns = (work.n + cell_columns - 1) / cell_columns;
  const i64 row = i64{at.row} * (tile_rows / cell_rows) + group;
  const i64 column = i64{at.column} * cells + thread % group_threads;
  if (thread % group_threads < static_cast<u32>(cells) && row < rows && column < columns) {
    work.marks[(at.item * rows + row) * columns + column] = marked;
  }
  return marked;
}

/// A thread's share of 64 columns: runs of 4 neighbours, in 2 rows, every 16 columns.
struct piece {
  static constexpr int columns = 64;
  static constexpr int count = 32;

  i64 first_row;
  i64 first_column;
  f32 values[count];

  static constexpr INGOT_FN int row_step(int i) { return i / 4 % 2 * 8; }
  static constexpr INGOT_FN int column_step(int i) { return i / 8 * 16 + i % 4; }
  INGOT_FN i64 row(int i) const { return first_row + row_step(i); }
  INGOT_FN i64 column(int i) const { return first_column + column_step(i); }
  /// Where the tensor cores left value i.
  static constexpr INGOT_FN int source(int i) { return i / 8 * 8 + i % 4 / 2 * 4 + i / 4 % 2 * 2 + i % 2; }
};

template <class Terms>
INGOT_FN void undo_scales(const split_product& work, const tile& at, piece& part) {
  INGOT_UNROLL
  for (int i = 0; i < piece::count; ++i) {
    const int exponent =
        exponent_of<Terms>(work.row_peaks, at.outer, at.inner, part.row(i), work.m) +
        exponent_of<Terms>(work.column_peaks, at.outer, at.inner, part.column(i) >> work.is_complex, work.n);
    // Two steps, since the whole power may be out of range where the result is not.
    const int first = Terms::uses_peaks ? exponent / 2 : 0;
    part.values[i] = part.values[i] * power_of_two<f32>(-first) * power_of_two<f32>(first - exponent);
  }
}

/// Calls wide(i, address) for each run if the piece is whole and aligned, else narrow(i, address) for each
/// value that is inside x, which is c or the bias.
template <class Wide, class Narrow>
INGOT_FN void visit(const split_product& work, const blas::matrices& x, const tile& at, const piece& part,
                    Wide wide, Narrow narrow) {
  const real_view view(x.row_stride, x.column_stride, work.is_complex);
  const i64 width = work.n << work.is_complex;
  f32* first =
      first_of(x, at.outer, at.inner, work.is_complex) + view.offset(part.first_row, part.first_column);
  const bool whole = part.row(piece::count - 1) < work.m && part.column(piece::count - 1) < width;
  if (whole && x.column_stride == 1 && reinterpret_cast<u64>(first) % sizeof(float4) == 0) {
    INGOT_UNROLL
    for (int i = 0; i < piece::count; i += 4) {
      wide(i,
           reinterpret_cast<float4*>(first + piece::row_step(i) * view.row_stride + piece::column_step(i)));
    }
    return;
  }
  INGOT_UNROLL
  for (int i = 0; i < piece::count; ++i) {
    if (part.row(i) < work.m && part.column(i) < width)
      narrow(i, first + view.offset(piece::row_step(i), piece::column_step(i)));
  }
}

/// The epilogue, for c of float32 or of complex64.
template <class T>
INGOT_FN void finish(const split_product& work, const tile& at, piece& part) {
  constexpr int reals = sizeof(T) / sizeof(f32);
  using elements = T[piece::count / reals];
  const auto read = [&](const blas::matrices& x, elements& found) {
    f32 parts[piece::count] = {};
    visit(
        work, x, at, part,
        [&](int i, const float4* from) {
          const float4 run = *from;
          memcpy(parts + i, &run, sizeof(run));
        },
        [&](int i, const f32* from) { parts[i] = *from; });
    memcpy(found, parts, sizeof(parts));
  };
  elements sums;
  memcpy(sums, part.values, sizeof(sums));
  blas::apply_epilogue(work, sums, read);
  memcpy(part.values, sums, sizeof(sums));
}

/// Has the tile of c brought to the second-level cache, if the epilogue will read it and its rows are
/// contiguous.
INGOT_FN void prefetch_c(const split_product& work, const tile& at, u32 thread) {
  const i64 row = i64{at.row} * tile_rows + thread;
  if (!work.finish.may_read_c() || work.c.column_stride != 1 || row >= work.m) return;
  const i64 column = i64{at.column} * work.panels * panel_columns;
  const f32* first = first_of(work.c, at.outer, at.inner, work.is_complex) +
                     (row * work.c.row_stride << work.is_complex) + column;
  const int width = left_of(work.n << work.is_complex, column, work.panels * panel_columns);
  prefetch(first, width * sizeof(f32));
}

template <class Terms, int Count>
INGOT_FN void store_tile(const split_product& work, const tile& at, f32 (&sums)[Count], u32 thread) {
  if (mark_unless_finite(work, at, sums, thread)) return;
  constexpr int pieces = Count / piece::count;
  // The sums move down a piece in each turn, so that the epilogue's code is there only once.
#pragma unroll 1
  for (int turn = 0; turn < pieces; ++turn) {
    piece part;
    part.first_row = i64{at.row} * tile_rows + row_of(thread);
    part.first_column = (i64{at.column} * pieces + turn) * piece::columns + thread % 4 * 4;
    INGOT_UNROLL
    for (int i = 0; i < piece::count; ++i) part.values[i] = sums[piece::source(i)];
    INGOT_UNROLL
    for (int i = 0; i < Count; ++i) sums[i] = i + piece::count < Count ? sums[i + piece::count] : 0;
    undo_scales<Terms>(work, at, part);
    if (work.is_complex) {
      finish<c64>(work, at, part);
    } else {
      finish<f32>(work, at, part);
    }
    const f32* values = part.values;
    visit(
        work, work.c, at, part,
        [&](int i, float4* to) {
          *to = {values[i], values[i + 1], values[i + 2], values[i + 3]};
        },
        [&](int i, f32* to) { *to = values[i]; });
  }
}

}  // namespace ingot::kernel::hopper
