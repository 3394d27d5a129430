#pragma once

#include <algorithm>
#include <concepts>

#include "fusion/cpu/simd/extremes.hpp"
#include "fusion/cpu/tiling.hpp"
#include "fusion/kernel/arguments.hpp"
#include "fusion/kernel/reducers.hpp"

// Any reducer, in vectors.
namespace ingot::detail::host::INGOT_ISA {

using kernel::pack;

/// Stands in for a pointer to the products of two runs.
template <class T>
struct products {
  const T* a;
  const T* b;

  INGOT_FN T operator[](std::int64_t i) const { return a[i] * b[i]; }
  INGOT_FN products operator+(std::int64_t count) const { return {a + count, b + count}; }
};

template <class R>
struct reducer_loops {
  using value = typename R::value;
  using state = typename R::state;
  static_assert(sizeof(state) <= kernel::max_state_bytes);
  using summary = typename R::summary;

  template <int N>
  static INGOT_FN pack<value, N> gather(auto first, std::int64_t stride) {
    pack<value, N> values;
    INGOT_UNROLL
    for (int i = 0; i < N; ++i) values.at[i] = first[i * stride];
    return values;
  }

  // A block is `depth` rows of `width` values. Each column is summarised in its own lane of a vector.
  static constexpr int depth = 16;
  static constexpr int width = sizeof(value) < 4 ? wide_lanes : lanes;

  template <int N>
  static INGOT_FN void summarize_down(summary& result, const auto& values, std::int64_t at,
                                      std::int64_t pitch) {
    result = R::summarize(gather<N>(values + at, pitch));
  }

  /// Summarises the next block of Depth rows if the run has one, and passes it to take(parts, Depth).
  template <int Depth>
  static INGOT_FN bool try_block(auto values, std::int64_t& at, std::int64_t count, auto take) {
    if (at + Depth * width > count) return false;
    summary parts[width];
#pragma omp simd
    for (int i = 0; i < width; ++i) summarize_down<Depth>(parts[i], values, at + i, width);
    take(parts, Depth);
    at += Depth * width;
    return true;
  }

  /// The same for whole rows, fewer than 2 * Depth of them.
  template <int Depth>
  static INGOT_FN void last_blocks(auto values, std::int64_t& at, std::int64_t count, auto take) {
    try_block<Depth>(values, at, count, take);
    if constexpr (Depth > 1) last_blocks<Depth / 2>(values, at, count, take);
  }

  static INGOT_FN void merge_column(state& total, const summary& part, int rows) {
    total = R::merge(total, R::lift(part, rows, 0, 0));
  }

  /// Leaves the merge of the first 2 * Half states in the first.
  template <int Half>
  static INGOT_FN void merge_halves(state* columns) {
#pragma omp simd
    for (int i = 0; i < Half; ++i) merge_one(columns[i], columns[i + Half]);
    if constexpr (Half > 1) merge_halves<Half / 2>(columns);
  }

  static INGOT_FN void merge_one(state& total, const state& other) { total = R::merge(total, other); }

  /// Adds up a block, or what is left after the last, in plain arithmetic. The run fills a row at least.
  static INGOT_FN void absorb_sums(state& total, auto values, std::int64_t count) {
    const auto absorb_row = [&](const value* sums, int /*rows*/) {
      kernel::reducer::absorb<kernel::reducer::compensated_sum<value>>(total, gather<width>(sums, 1), 0, 0);
    };
    std::int64_t at = 0;
    while (try_block<depth>(values, at, count, absorb_row)) {
    }
    if (at == count) return;
    // The last row ends with the run, and drops what it shares with the one before.
    const int shared = width - static_cast<int>(count % width);
    value sums[width];
#pragma omp simd
    for (int i = 0; i < width; ++i) summarize_down<1>(sums[i], values, count - width + i, 0);
#pragma omp simd
    for (int i = 0; i < width; ++i) sums[i] = i < shared ? value{} : sums[i];
    last_blocks<depth / 2>(values, at, count, [&](const value* parts, int /*rows*/) {
#pragma omp simd
      for (int i = 0; i < width; ++i) sums[i] = R::combine(sums[i], parts[i]);
    });
    absorb_row(sums, 0);
  }

  /// Takes the whole rows of a run, with a state for each lane, and returns how many values they have.
  static INGOT_FN std::int64_t absorb_by_lane(state& total, auto values, std::int64_t count) {
    state columns[width];
    clear(columns, width);
    const auto merge_columns = [&](const summary* parts, int rows) {
#pragma omp simd
      for (int i = 0; i < width; ++i) merge_column(columns[i], parts[i], rows);
    };
    std::int64_t at = 0;
    while (try_block<depth>(values, at, count, merge_columns)) {
    }
    last_blocks<depth / 2>(values, at, count, merge_columns);
    merge_halves<width / 2>(columns);
    merge_one(total, columns[0]);
    return at;
  }

  template <int N>
  static INGOT_FN void absorb_neighbours(state& total, auto values, std::int64_t at, std::int64_t count) {
    for (; at + N <= count; at += N) kernel::reducer::absorb<R>(total, gather<N>(values + at, 1), 0, 0);
    if constexpr (N > 1) absorb_neighbours<N / 2>(total, values, at, count);
  }

  static INGOT_FN state with_run(state total, auto values, std::int64_t count) {
    std::int64_t at = 0;
    if constexpr (std::derived_from<R, kernel::reducer::compensated_sum<value>>) {
      if (count >= width) {
        absorb_sums(total, values, count);
        return total;
      }
    } else if (count >= 2 * width) {
      at = absorb_by_lane(total, values, count);
    }
    absorb_neighbours<8>(total, values, at, count);
    return total;
  }

  /// The extreme is quick to find without its place, and most runs hold no new one.
  static INGOT_FN void absorb_extreme(state& total, const value* values, std::int64_t count,
                                      std::int64_t first, std::int64_t step) {
    using search = extremes<value, R::without_index::greatest>;
    const value best = search::of_run(values, static_cast<int>(count));
    const bool is_later = total.index < std::min(first, first + (count - 1) * step);
    if (is_later ? !R::beats(best, total.best) : R::beats(total.best, best)) return;
    total = R::merge(total, {best, first + search::place_of(best, values, static_cast<int>(count)) * step});
  }

  static void absorb_run(void* target, const void* run, std::int64_t count, std::int64_t first,
                         std::int64_t step) {
    const auto* values = static_cast<const value*>(run);
    state& total = *static_cast<state*>(target);
    if constexpr (R::indexed) {
      absorb_extreme(total, values, count, first, step);
    } else if constexpr (requires { R::greatest; }) {
      total = R::merge(total,
                       extremes<value, R::greatest, R::skips_nan>::of_run(values, static_cast<int>(count)));
    } else {
      total = with_run(total, values, count);
    }
  }

  static void absorb_products(void* target, const void* a, const void* b, std::int64_t count) {
    state& total = *static_cast<state*>(target);
    total =
        with_run(total, products<value>{static_cast<const value*>(a), static_cast<const value*>(b)}, count);
  }

  template <int N>
  static INGOT_FN void absorb_down(state& total, const value* top, std::int64_t pitch, std::int64_t first,
                                   std::int64_t step) {
    kernel::reducer::absorb<R>(total, gather<N>(top, pitch), first, step);
  }

  template <int N>
  static INGOT_FN void absorb_rows(state* totals, tile_rows values, std::int64_t& row, tile_shape shape,
                                   std::int64_t first, std::int64_t step) {
    for (; row + N <= shape.rows; row += N) {
      const value* top = reinterpret_cast<const value*>(values.first) + row * values.pitch;
      const std::int64_t index = first + row * step;
      if constexpr (R::indexed && N > 1) {
        // Its merge leaves a loop scalar, so the summaries have a loop of their own.
        summary parts[tile_capacity / N];
#pragma omp simd
        for (std::int64_t i = 0; i < shape.columns; ++i) summarize_down<N>(parts[i], top, i, values.pitch);
        for (std::int64_t i = 0; i < shape.columns; ++i)
          merge_one(totals[i], R::lift(parts[i], N, index, step));
      } else {
#pragma omp simd
        for (std::int64_t i = 0; i < shape.columns; ++i)
          absorb_down<N>(totals[i], top + i, values.pitch, index, step);
      }
    }
  }

  static void absorb_columns(void* states, tile_rows values, tile_shape shape, std::int64_t first,
                             std::int64_t step) {
    std::int64_t row = 0;
    absorb_rows<column_depth(R::indexed)>(static_cast<state*>(states), values, row, shape, first, step);
    absorb_rows<1>(static_cast<state*>(states), values, row, shape, first, step);
  }

  static void clear(void* states, std::int64_t count) {
    for (std::int64_t i = 0; i < count; ++i) static_cast<state*>(states)[i] = R::identity();
  }

  static void merge(void* states, const void* others, std::int64_t count) {
    auto* totals = static_cast<state*>(states);
    for (std::int64_t i = 0; i < count; ++i)
      totals[i] = R::merge(totals[i], static_cast<const state*>(others)[i]);
  }

  static void finish(void* results, const void* states, std::int64_t count, double divisor) {
    for (std::int64_t i = 0; i < count; ++i) {
      static_cast<typename R::result*>(results)[i] = R::finish(static_cast<const state*>(states)[i], divisor);
    }
  }
};

}  // namespace ingot::detail::host::INGOT_ISA
