#pragma once

#include "fusion/cpu/simd/reducer_loops.hpp"

namespace ingot::detail::host::INGOT_ISA {

template <class T>
struct sum_of_squares : kernel::reducer::compensated_sum<T> {
  template <int N>
  static INGOT_FN T summarize(pack<T, N> values) {
    INGOT_UNROLL
    for (T& x : values.at) x *= x;
    return kernel::reducer::compensated_sum<T>::summarize(values);
  }
};

/// Squares need no scaling unless their sum is near an end of the range, so they are tried without.
template <class T>
struct norm_loops : reducer_loops<kernel::reducer::norm<T>> {
  using norm = kernel::reducer::norm<T>;
  using scaling = reducer_loops<norm>;
  using state = typename norm::state;

  static INGOT_FN bool is_safe(T sum) { return (sum > norm::tiny_limit) & (sum < norm::huge_limit); }

  static INGOT_FN void add_squares(state& total, T high, T low) {
    total.middle = kernel::reducer::compensated_sum<double>::merge(total.middle, {high, low});
  }

  static void absorb_run(void* target, const void* run, std::int64_t count, std::int64_t first,
                         std::int64_t step) {
    const auto sum = reducer_loops<sum_of_squares<T>>::with_run({}, static_cast<const T*>(run), count);
    if (!is_safe(sum.high)) return scaling::absorb_run(target, run, count, first, step);
    add_squares(*static_cast<state*>(target), sum.high, sum.low);
  }

  template <int N>
  static INGOT_FN void add_down(T& sum, const T* top, std::int64_t pitch) {
    sum += sum_of_squares<T>::summarize(scaling::template gather<N>(top, pitch));
  }

  /// Adds the squares of fewer than 2 * N rows, in pairs.
  template <int N>
  static INGOT_FN void add_rows(T* sums, const T* top, std::int64_t pitch, tile_shape shape) {
    if constexpr (N > 1) add_rows<N / 2>(sums, top, pitch, shape);
    if ((shape.rows & N) == 0) return;
    top += shape.rows % N * pitch;
#pragma omp simd
    for (std::int64_t i = 0; i < shape.columns; ++i) add_down<N>(sums[i], top + i, pitch);
  }

  /// Takes each run of columns whose sums are unsafe again, with scaling, and zeroes those sums.
  static void absorb_unsafe(state* totals, T* sums, const T* top, std::int64_t pitch, tile_shape shape) {
    for (std::int64_t end = 0; end < shape.columns; ++end) {
      const std::int64_t first = end;
      for (; end < shape.columns && !is_safe(sums[end]); ++end) sums[end] = 0;
      if (end == first) continue;
      scaling::absorb_columns(totals + first, {reinterpret_cast<const std::byte*>(top + first), pitch},
                              {shape.rows, end - first}, 0, 0);
    }
  }

  /// Each column is scaled or not by its own values, so that its neighbours do not change its rounding.
  static INGOT_FN void absorb_block(state* totals, const T* top, std::int64_t pitch, tile_shape shape) {
    T sums[tile_capacity];
    for (std::int64_t i = 0; i < shape.columns; ++i) sums[i] = 0;
    add_rows<scaling::depth>(sums, top, pitch, shape);
    int unsafe = 0;
    for (std::int64_t i = 0; i < shape.columns; ++i) unsafe |= is_safe(sums[i]) ? 0 : 1;
    if (unsafe != 0) absorb_unsafe(totals, sums, top, pitch, shape);
#pragma omp simd
    for (std::int64_t i = 0; i < shape.columns; ++i) add_squares(totals[i], sums[i], -T{0});
  }

  static void absorb_columns(void* states, tile_rows values, tile_shape shape, std::int64_t /*first*/,
                             std::int64_t /*step*/) {
    for (std::int64_t row = 0; row < shape.rows; row += scaling::depth) {
      absorb_block(static_cast<state*>(states), reinterpret_cast<const T*>(values.first) + row * values.pitch,
                   values.pitch, {std::min<std::int64_t>(scaling::depth, shape.rows - row), shape.columns});
    }
  }

  static INGOT_FN void finish_unscaled(T& result, const state& total) {
    result = norm::finish({0, 0, total.middle}, 1);
  }

  static void finish(void* results, const void* states, std::int64_t count, double divisor) {
    const auto* const totals = static_cast<const state*>(states);
    std::int64_t scaled = 0;
    for (std::int64_t i = 0; i < count; ++i) scaled |= totals[i].tiny + totals[i].huge == 0 ? 0 : 1;
    if (scaled != 0) return scaling::finish(results, states, count, divisor);
#pragma omp simd
    for (std::int64_t i = 0; i < count; ++i) finish_unscaled(static_cast<T*>(results)[i], totals[i]);
  }
};

}  // namespace ingot::detail::host::INGOT_ISA
