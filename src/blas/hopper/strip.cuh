#pragma once

#include <cutlass/arch/memory_sm80.h>

#include "blas/hopper/arguments.hpp"

// Reading float32 operands of any strides and alignment.
namespace ingot::kernel::hopper {

inline constexpr int group_threads = 128;

/// One stage of 128 lines: rows of a, or columns of b. The pitch spreads 8 lines over all the banks.
inline constexpr int strip_pitch = stage_depth + 4;
using strip = f32[tile_rows][strip_pitch];

/// A matrix as real numbers. A complex one has twice the columns, with each element's parts side by side.
struct real_view {
  i64 row_stride;
  i64 column_stride;
  bool is_complex;

  INGOT_FN real_view(i64 along_rows, i64 along_columns, bool complex)
      : row_stride(along_rows << complex), column_stride(along_columns << complex), is_complex(complex) {}

  INGOT_FN i64 offset(i64 row, i64 column) const {
    return row * row_stride + (column >> is_complex) * column_stride + (column & is_complex);
  }
};

INGOT_FN f32* first_of(const blas::matrices& x, i64 outer, i64 inner, bool is_complex) {
  return x.item<f32>(outer << is_complex, inner << is_complex);
}

/// Starts a group of threads copying the strip at `from`, with zeros past so many lines and so much depth.
/// Each thread copies two pieces of Bytes at a time, the second so many lines and columns past the first.
template <int Bytes, int SecondLine, int SecondColumn, int LineStep, int Turns>
INGOT_FN void copy_pieces(strip& to, const f32* from, const real_view& view, int lines, int depth, int line,
                          int column) {
  constexpr auto cache =
      Bytes == 16 ? cutlass::arch::CacheOperation::Global : cutlass::arch::CacheOperation::Always;
  const int first_lines = column < depth ? lines - line : 0;
  const int second_lines = column + SecondColumn < depth ? lines - line - SecondLine : 0;
  const i64 second = view.offset(SecondLine, SecondColumn);
  from += view.offset(line, column);
  f32* target = &to[line][column];
#pragma unroll 2
  for (int i = 0; i < Turns * LineStep; i += LineStep) {
    cutlass::arch::cp_async_zfill<Bytes, cache>(target + i * strip_pitch, from, i < first_lines);
    cutlass::arch::cp_async_zfill<Bytes, cache>(target + (i + SecondLine) * strip_pitch + SecondColumn,
                                                from + second, i < second_lines);
    from += LineStep * view.row_stride;
  }
}

/// The same for any layout, with neighbouring threads going the way that memory runs.
INGOT_FN void start_copy(strip& to, const f32* from, const real_view& view, int lines, int depth,
                         u32 thread) {
  const bool aligned = (reinterpret_cast<u64>(from) / sizeof(f32) | view.row_stride | depth) % 4 == 0;
  if (aligned && view.offset(0, 2) == 2) {
    copy_pieces<16, 16, 0, 32, 4>(to, from, view, lines, depth, thread / 8, thread % 8 * 4);
  } else if (view.row_stride != 0 && llabs(view.row_stride) < llabs(view.column_stride)) {
    copy_pieces<4, 0, 16, 8, 16>(to, from, view, lines, depth, thread % 8, thread / 8);
  } else {
    copy_pieces<4, 4, 0, 8, 16>(to, from, view, lines, depth, thread / 32, thread % 32);
  }
}

/// What is left of `length` from `first` on, but at most `most`.
INGOT_FN int left_of(i64 length, i64 first, int most) {
  return static_cast<int>(min(length - first, i64{most}));
}

}  // namespace ingot::kernel::hopper
