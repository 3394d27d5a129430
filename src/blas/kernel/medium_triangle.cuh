#pragma once

#include "blas/kernel/medium_triangle.hpp"
#include "parallel/kernel/warp.cuh"

namespace ingot::kernel::blas {

/// Forward substitution. A warp keeps `Width` columns of b in registers, and each lane has one row in every
/// band of 32. The block shares one panel of 32 columns of a at a time, and fetches the next while it works.
template <class T, int Bands, int Width>
struct medium_triangle_kernel : medium_triangle {
  static constexpr int columns = warps * Width;
  static constexpr int squares_across = (columns + 31) / 32;
  /// b passes through the panel's memory in two halves.
  static constexpr int half = Bands / 2;
  static constexpr int panel_pitch = 32 * Bands + 1;
  static constexpr int stage_pitch = 32 * half + 1;
  /// A thread's elements in a square of 32 x 32.
  static constexpr int share = 32 / warps;

  /// Where this thread's elements of a square lie. Lanes run along the shorter stride.
  template <class Element>
  struct walk {
    INGOT_FN walk(Element* corner, i64 row_stride, i64 column_stride)
        : down(32 * row_stride), across(32 * column_stride) {
      const bool by_columns = op::abs(row_stride) < op::abs(column_stride);
      first_row = by_columns ? threadIdx.x % 32 : threadIdx.x / 32;
      first_column = by_columns ? threadIdx.x / 32 : threadIdx.x % 32;
      row_step = by_columns ? 0 : warps;
      first = corner + first_row * row_stride + first_column * column_stride;
      step = warps * (by_columns ? column_stride : row_stride);
    }

    INGOT_FN int row(int band, int j) const { return 32 * band + first_row + j * row_step; }
    INGOT_FN int column(int square, int j) const {
      return 32 * square + first_column + j * (warps - row_step);
    }
    INGOT_FN Element& at(int band, int square, int j) const {
      return first[band * down + square * across + j * step];
    }

    Element* first;
    i64 down, across, step;
    int first_row, first_column, row_step;
  };

  /// Division by the diagonal: a product with its reciprocal, unless that is near either end of the range.
  struct divisor {
    INGOT_FN explicit divisor(T value) : diagonal(value), reciprocal(op::divide(T{1}, value)) {
      constexpr bool is_single = same<T, f32> || same<T, c64>;
      const auto size = op::abs(reciprocal);
      divides =
          __any_sync(whole_warp, !(size > (is_single ? 1e-30 : 1e-290) && size < (is_single ? 1e30 : 1e290)));
    }

    INGOT_FN pack<T, Width> operator()(pack<T, Width> row) const {
      if (divides) {
        INGOT_UNROLL for (T& x : row.at) x = divided(x, diagonal);
      } else {
        INGOT_UNROLL for (T& x : row.at) x = op::multiply(x, reciprocal);
      }
      return row;
    }

    static __device__ __noinline__ T divided(T a, T b) { return op::divide(a, b); }

    T diagonal;
    T reciprocal;
    bool divides;
  };

  template <bool Inward>
  INGOT_FN void move_half(const walk<T>& b, int own_columns, int first_band, T* stage,
                          pack<T, Width>* rows) const {
    const auto each_element = [&](auto visit) {
      INGOT_UNROLL for (int band = 0; band < half; ++band) {
        INGOT_UNROLL for (int square = 0; square < squares_across; ++square) {
          INGOT_UNROLL for (int j = 0; j < share; ++j) {
            const bool exists = b.row(first_band + band, j) < order && b.column(square, j) < own_columns;
            visit((band * squares_across + square) * share + j, exists, b.at(first_band + band, square, j),
                  stage[b.column(square, j) * stage_pitch + b.row(band, j)]);
          }
        }
      }
    };
    const auto each_register = [&](auto visit) {
      T* const own = stage + threadIdx.x / 32 * Width * stage_pitch + threadIdx.x % 32;
      INGOT_UNROLL for (int band = 0; band < half; ++band) {
        INGOT_UNROLL for (int w = 0; w < Width; ++w)
            visit(rows[first_band + band].at[w], own[w * stage_pitch + 32 * band]);
      }
    };
    if constexpr (Inward) {
      T held[half * squares_across * share];
      each_element([&](int i, bool exists, T& far, T&) { held[i] = exists ? far : T{}; });
      __syncthreads();
      each_element([&](int i, bool, T&, T& near) { near = held[i]; });
      __syncthreads();
      each_register([&](T& x, T& near) { x = work.prepared(near); });
    } else {
      __syncthreads();
      each_register([&](T& x, T& near) { near = work.mirrored(x); });
      __syncthreads();
      each_element([&](int, bool exists, T& far, T& near) {
        if (exists) far = near;
      });
    }
  }

  /// The part of a panel on and below the diagonal, as if a went on as the identity.
  INGOT_FN void fetch(const walk<const T>& a, int panel, T (*held)[share]) const {
    INGOT_UNROLL for (int band = panel; band < Bands; ++band) {
      INGOT_UNROLL for (int j = 0; j < share; ++j) {
        const int row = a.row(band, j);
        const int below = band > panel ? 1 : row - a.column(panel, j);
        const bool stored = row < order && below >= (work.unit_diagonal ? 1 : 0);
        held[band][j] = stored ? a.at(band, panel, j) : below == 0 ? T{1} : T{};
      }
    }
  }

  INGOT_FN void eliminate(const T* entries, int panel, pack<T, Width>* rows) const {
    const int lane = threadIdx.x % 32;
    const divisor solved(entries[lane * panel_pitch + 32 * panel + lane]);
    const int steps = op::minimum(32, order - 32 * panel);
    _Pragma("unroll 2") for (int k = 0; k < steps; ++k) {
      const pack<T, Width> x = from_lane(solved(rows[panel]), k);
      INGOT_UNROLL for (int band = panel; band < Bands; ++band) {
        const T factor = op::negative(entries[k * panel_pitch + 32 * band + lane]);
        INGOT_UNROLL for (int w = 0; w < Width; ++w) {
          if (band > panel || lane > k) rows[band].at[w] = plus_product(rows[band].at[w], factor, x.at[w]);
        }
      }
    }
    rows[panel] = solved(rows[panel]);
  }

  INGOT_FN void operator()() const {
    __shared__ T shared[32 * panel_pitch + 32];
    const i64 item = blockIdx.x / static_cast<u32>(blocks_across);
    const i64 first_column = (blockIdx.x - item * blocks_across) * columns;
    const int own_columns = op::minimum(i64{columns}, work.columns - first_column);
    const pack<i64, 2> start = work.items.offsets(item);
    const auto walk_of_b = [&] {
      return walk<T>(static_cast<T*>(work.b) + start.at[1] + first_column * work.b_column_stride,
                     work.b_row_stride, work.b_column_stride);
    };
    pack<T, Width> rows[Bands];
    move_half<true>(walk_of_b(), own_columns, 0, shared, rows);
    move_half<true>(walk_of_b(), own_columns, half, shared, rows);

    const walk<const T> a(static_cast<const T*>(work.a) + start.at[0], work.a_row_stride,
                          work.a_column_stride);
    T held[Bands][share];
    fetch(a, 0, held);
    INGOT_UNROLL for (int panel = 0; panel < Bands; ++panel) {
      if (32 * panel >= order) continue;
      __syncthreads();
      INGOT_UNROLL for (int band = panel; band < Bands; ++band) {
        INGOT_UNROLL for (int j = 0; j < share; ++j) shared[a.column(0, j) * panel_pitch + a.row(band, j)] =
            held[band][j];
      }
      __syncthreads();
      fetch(a, panel + 1, held);
      if (static_cast<int>(threadIdx.x) / 32 * Width < own_columns) eliminate(shared, panel, rows);
    }

    move_half<false>(walk_of_b(), own_columns, 0, shared, rows);
    move_half<false>(walk_of_b(), own_columns, half, shared, rows);
  }
};

}  // namespace ingot::kernel::blas
