#pragma once

#include "linalg/kernel/small_problem.hpp"
#include "parallel/kernel/warp.cuh"

// How lanes work together on small matrices. Every lane of a warp makes each call.
namespace ingot::kernel::small {

/// `Width` neighbouring lanes.
template <int Width>
struct lane_group {
  static INGOT_FN void sync() { __syncwarp(); }

  template <class T>
  static INGOT_FN T from_lane(T x, int lane) {
    if constexpr (is_complex<T>) {
      return {from_lane(x.re, lane), from_lane(x.im, lane)};
    } else {
      return __shfl_sync(whole_warp, x, lane, Width);
    }
  }

  template <class T>
  static INGOT_FN T from_partner(T x, int distance) {
    if constexpr (is_complex<T>) {
      return {from_partner(x.re, distance), from_partner(x.im, distance)};
    } else {
      return __shfl_xor_sync(whole_warp, x, distance);
    }
  }

  template <class T, class Combine>
  static INGOT_FN T reduce(T x, Combine combine) {
    INGOT_UNROLL
    for (int distance = Width / 2; distance > 0; distance /= 2) x = combine(x, from_partner(x, distance));
    return x;
  }

  template <class T>
  static INGOT_FN T sum(T x) {
    return reduce(x, [](T a, T b) { return a + b; });
  }

  static INGOT_FN int largest(int x) {
#if __CUDA_ARCH__ >= 800
    if constexpr (Width == 32) return __reduce_max_sync(whole_warp, x);
    if constexpr (Width == 16) {
      const bool second = (threadIdx.x & 16) != 0;
      const int of_first = __reduce_max_sync(whole_warp, second ? lowest_integer<int> : x);
      const int of_second = __reduce_max_sync(whole_warp, second ? x : lowest_integer<int>);
      return second ? of_second : of_first;
    }
#endif
    return reduce(x, [](int a, int b) { return larger(a, b); });
  }

  /// Whether this lane is a candidate, and no other has a larger key. Keys are not negative.
  static INGOT_FN bool leads(bool candidate, i32 key) {
    const int own = candidate ? key : -1;
    return largest(own) == own;
  }
  static INGOT_FN bool leads(bool candidate, i64 key) {
    const bool level = leads(candidate, static_cast<i32>(key >> 32));
    const int low = static_cast<i32>(key) ^ lowest_integer<int>;
    return (largest(level ? low : lowest_integer<int>) == low) & level;
  }
};

/// Two warps, which are a whole block.
template <>
struct lane_group<64> {
  using warp = lane_group<32>;

  static INGOT_FN void sync() { __syncthreads(); }

  template <class T>
  static INGOT_FN T from_lane(T x, int lane) {
    __shared__ T passed;
    if (threadIdx.x == lane) passed = x;
    sync();
    x = passed;
    sync();
    return x;
  }

  template <class T, class Combine>
  static INGOT_FN T reduce(T x, Combine combine) {
    x = warp::reduce(x, combine);
    const T of_first = from_lane(x, 0);
    return combine(of_first, from_lane(x, 32));
  }

  template <class T>
  static INGOT_FN T sum(T x) {
    return reduce(x, [](T a, T b) { return a + b; });
  }

  static INGOT_FN int largest(int x) {
    return reduce(x, [](int a, int b) { return larger(a, b); });
  }
};

/// Rows of `Length` elements in shared memory, which `Lanes` lanes fill and empty in pieces of up to 16
/// bytes. A row in device memory must start on a multiple of that size.
template <class T, int Rows, int Length, int Lanes>
struct alignas(16) tile {
  static constexpr int piece_bytes = piece_size(Length * sizeof(T));
  static constexpr int piece_length = piece_bytes / sizeof(T);
  static constexpr int row_pieces = Length / piece_length;
  /// An odd count of 16-byte loads keeps the rows off each other's banks.
  static constexpr int pitch = ((Length * sizeof(T) + 15) / 16 | 1) * 16 / sizeof(T);

  struct alignas(piece_bytes) piece {
    T at[piece_length];
  };
  struct alignas(16) line {
    T at[pitch];
  };
  line rows[Rows];

  template <class Move>
  INGOT_FN void for_each_piece(u32 lane, Move move) {
    constexpr int passes = (Rows * row_pieces + Lanes - 1) / Lanes;
    constexpr int unrolled = passes <= 32 ? passes : 8;
#pragma unroll unrolled
    for (int pass = 0; pass < passes; ++pass) {
      const u32 number = pass * Lanes + lane;
      const int row = number / row_pieces;
      const int column = number % row_pieces * piece_length;
      if (number < Rows * row_pieces) move(reinterpret_cast<piece&>(rows[row].at[column]), row, column);
    }
  }

  /// Loads the pieces for which wanted(row, first column, last column) holds.
  template <class Wanted>
  INGOT_FN void load(const T* from, i64 row_stride, u32 lane, Wanted wanted) {
    for_each_piece(lane, [&](piece& near, int row, int column) {
      if (!wanted(row, column, column + piece_length - 1)) return;
      const T* far = from + row * row_stride + column;
#if __CUDA_ARCH__ >= 800
      const auto address = static_cast<u32>(__cvta_generic_to_shared(&near));
      if constexpr (piece_bytes == 16) {
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(address), "l"(far) : "memory");
      } else {
        asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(address), "l"(far), "n"(piece_bytes)
                     : "memory");
      }
#else
      near = *reinterpret_cast<const piece*>(far);
#endif
    });
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
    lane_group<Lanes>::sync();
  }

  /// Stores the first rows, one after another.
  INGOT_FN void store(T* to, int row_count, u32 lane) {
    lane_group<Lanes>::sync();
    for_each_piece(lane, [&](piece& near, int row, int column) {
      if (row < row_count) *reinterpret_cast<piece*>(to + row * Length + column) = near;
    });
  }
};

}  // namespace ingot::kernel::small
