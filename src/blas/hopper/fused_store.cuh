#pragma once

#include "blas/hopper/fused_arguments.hpp"
#include "blas/hopper/short_math.cuh"
#include "blas/hopper/tile.cuh"
#include "blas/kernel/terms.cuh"

// From a warp's sums to c, in pieces of 16 rows. Each passes through shared memory, so that a thread gets
// runs of neighbours, and the warp reads and writes whole lines.
namespace ingot::kernel::hopper {

inline constexpr int piece_rows = 16;
inline constexpr int piece_row_bytes = 256;
using piece_buffer = u8[piece_rows * piece_row_bytes];

/// A thread's share of a piece: a run in every second row.
template <class Sum>
struct runs {
  static constexpr int width = 16 / sizeof(Sum);
  static constexpr int count = piece_rows / 2 * width;

  blas::position first;

  INGOT_FN blas::position operator()(int i) const {
    return {first.row + i / width * 2, first.column + i % width};
  }

  /// Calls wide(i, address) for each run of x if all are whole and aligned, and returns whether they are.
  template <class T, class Wide>
  INGOT_FN bool visit(const blas::product& work, const blas::matrices& x, const tile& at, Wide wide) const {
    T* start = x.item<T>(at.outer, at.inner) + first.row * x.row_stride + first.column;
    const blas::position last = (*this)(count - 1);
    if (last.row >= work.m || last.column >= work.n || x.column_stride != 1 ||
        (reinterpret_cast<u64>(start) / sizeof(T) | 2 * x.row_stride) % width != 0)
      return false;
    INGOT_UNROLL
    for (int i = 0; i < count; i += width, start += 2 * x.row_stride) wide(i, start);
    return true;
  }

  template <class T>
  INGOT_FN void read(const blas::product& work, const blas::matrices& x, const tile& at,
                     Sum (&values)[count]) const {
    const bool done = visit<T>(work, x, at, [&](int i, const T* from) {
      const auto loaded = blas::run<T, width>::load(from);
      INGOT_UNROLL
      for (int j = 0; j < width; ++j) values[i + j] = convert<Sum>(loaded.at[j]);
    });
    if (done) return;
    INGOT_UNROLL
    for (int i = 0; i < count; ++i) values[i] = blas::element_at<T>(work, x, at.outer, at.inner, (*this)(i));
  }

  template <class T>
  INGOT_FN void write(const blas::product& work, const tile& at, const Sum (&values)[count]) const {
    T rounded[count];
    INGOT_UNROLL
    for (int i = 0; i < count; ++i) rounded[i] = convert<T>(values[i]);
    if (visit<T>(work, work.c, at, [&](int i, T* to) {
          // The compiler would take a plain store apart, to share code with the narrow ones below.
          using words = choose<sizeof(T) == 2, uint2, uint4>;
          __stwb(reinterpret_cast<words*>(to), bit_cast<words>(blas::run<T, width>::gather(rounded + i)));
        }))
      return;
    T* c = work.c.item<T>(at.outer, at.inner);
    INGOT_UNROLL
    for (int i = 0; i < count; ++i) {
      const auto [row, column] = (*this)(i);
      if (row < work.m && column < work.n)
        c[row * work.c.row_stride + column * work.c.column_stride] = rounded[i];
    }
  }
};

/// Calls body with a value of c's type. Only loads and stores depend on that, so the rest is there once.
template <class Sum, class Body>
INGOT_FN void with_output_type(element output, Body body) {
  if constexpr (same<Sum, f32>) {
    if (output == element::float16) return body(f16{});
    if (output == element::bfloat16) return body(bf16{});
  }
  body(Sum{});
}

/// The element so many rows and columns, known at compile time, past a thread's first. Rows are staggered so
/// that neither the writes nor the reads meet in a bank.
template <class Sum>
INGOT_FN Sum* place_in(piece_buffer& buffer, int row, int column, int down, int across) {
  const auto offset = [](int r, int c) {
    return r * piece_row_bytes + (c * int{sizeof(Sum)} ^ ((r & 1) << 6 | (r & 2) << 4));
  };
  // The two offsets can overlap in the staggered bits only, so a few addresses serve for all.
  constexpr int staggered = 0x60;
  const int step = offset(down, across);
  return reinterpret_cast<Sum*>(buffer + (offset(row, column) ^ (step & staggered)) + (step & ~staggered));
}

/// Has a tile of c or the bias brought to the second-level cache, unless it is broadcast. Each thread takes a
/// row.
INGOT_FN void prefetch_tile(const fused_product& work, const blas::matrices& x, const tile& at, int columns,
                            u32 thread) {
  const i64 row = i64{at.row} * tile_rows + thread;
  const i64 column = i64{at.column} * columns;
  if (x.row_stride == 0 || x.column_stride != 1 || row >= work.m) return;
  const int bytes = bytes_of(work.output);
  prefetch(x.item<u8>(i64{at.outer} * bytes, i64{at.inner} * bytes) + (row * x.row_stride + column) * bytes,
           left_of(work.n, column, columns) * bytes);
}

/// Finishes a warp's part of a tile, which is `Across` pieces wide and starts at `corner`. The sums go piece
/// by piece, each as the tensor cores leave them: blocks of 16 x 8, with two pairs in each thread.
template <int Across, class Sum, int Count>
INGOT_FN void store_pieces(const fused_product& work, const tile& at, blas::position corner,
                           const Sum (&sums)[Count], piece_buffer& buffer) {
  using share = runs<Sum>;
  const int lane = threadIdx.x % 32;
#pragma unroll 1
  for (int turn = 0; turn < Count / share::count; ++turn) {
    const i64 row = corner.row + turn / Across * piece_rows;
    const i64 column = corner.column + turn % Across * int{piece_row_bytes / sizeof(Sum)};
    if (row >= work.m || column >= work.n) continue;
    __syncwarp();
    INGOT_UNROLL
    for (int piece = 0; piece < Count / share::count; ++piece) {
      if (piece != turn) continue;
      INGOT_UNROLL
      for (int i = 0; i < share::count; i += 2) {
        blas::run<Sum, 2>::gather(sums + piece * share::count + i)
            .store(place_in<Sum>(buffer, lane / 4, lane % 4 * 2, i % 4 * 4, i / 4 * 8));
      }
    }
    __syncwarp();
    Sum values[share::count];
    INGOT_UNROLL
    for (int i = 0; i < share::count; i += share::width) {
      const auto loaded = blas::run<Sum, share::width>::load(
          place_in<Sum>(buffer, lane / 16, lane % 16 * share::width, i / share::width * 2, 0));
      INGOT_UNROLL
      for (int j = 0; j < share::width; ++j) values[i + j] = loaded.at[j];
    }

    const share mine{{row + lane / 16, column + lane % 16 * share::width}};
    blas::scale_and_add(work, values, [&](const blas::matrices& x, Sum(&found)[share::count]) {
      with_output_type<Sum>(work.output,
                            [&](auto type) { mine.template read<decltype(type)>(work, x, at, found); });
    });
    if (same<Sum, f64> || work.output == element::float32) {
      blas::activate_and_clip<blas::full_math<Sum>>(work.finish, values);
    } else if constexpr (same<Sum, f32>) {
      blas::activate_and_clip<short_math>(work.finish, values);
    }
    with_output_type<Sum>(work.output,
                          [&](auto type) { mine.template write<decltype(type)>(work, at, values); });
  }
}

}  // namespace ingot::kernel::hopper
