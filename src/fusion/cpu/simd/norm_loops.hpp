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

  static INGOT_FN bool try_plain_columns(state* totals, tile_rows values, tile_shape shape) {
    const auto* row = reinterpret_cast<const T*>(values.first);
    T sums[tile_capacity];
#pragma omp simd
    for (std::int64_t i = 0; i < shape.columns; ++i) sums[i] = row[i] * row[i];
    for (std::int64_t done = 1; done < shape.rows; ++done) {
      row += values.pitch;
#pragma omp simd
      for (std::int64_t i = 0; i < shape.columns; ++i) sums[i] += row[i] * row[i];
    }
    int unsafe = 0;
    for (std::int64_t i = 0; i < shape.columns; ++i) unsafe |= is_safe(sums[i]) ? 0 : 1;
    if (unsafe != 0) return false;
#pragma omp simd
    for (std::int64_t i = 0; i < shape.columns; ++i) add_squares(totals[i], sums[i], -T{0});
    return true;
  }

  static void absorb_columns(void* states, tile_rows values, tile_shape shape, std::int64_t first,
                             std::int64_t step) {
    for (std::int64_t row = 0; row < shape.rows; row += scaling::depth) {
      const tile_rows block{values.first + row * values.pitch * sizeof(T), values.pitch};
      const tile_shape part{std::min<std::int64_t>(scaling::depth, shape.rows - row), shape.columns};
      if (!try_plain_columns(static_cast<state*>(states), block, part))
        scaling::absorb_columns(states, block, part, first, step);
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
