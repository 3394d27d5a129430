#include <algorithm>

#include "fusion/cpu/kernels.hpp"
#include "fusion/cpu/simd/extremes.hpp"
#include "fusion/cpu/tiling.hpp"
#include "fusion/kernel/arguments.hpp"
#include "fusion/kernel/reducers.hpp"
#include "fusion/visit.hpp"

namespace ingot::detail::host::INGOT_ISA {
namespace {

using kernel::pack;

template <class T>
struct squares : kernel::reducer::compensated_sum<T> {
  using sum = kernel::reducer::compensated_sum<T>;
  /// Not a T, which would be summarised again.
  using summary = pack<T, 1>;

  template <int N>
  static INGOT_FN summary summarize(pack<T, N> values) {
    INGOT_UNROLL
    for (T& x : values.at) x *= x;
    return {{sum::summarize(values)}};
  }
  static INGOT_FN auto lift(summary part, int count, std::int64_t first, std::int64_t step) {
    return sum::lift(part.at[0], count, first, step);
  }
};

template <class R>
struct loops {
  using value = typename R::value;
  using state = typename R::state;
  static_assert(sizeof(state) <= kernel::max_state_bytes);
  using summary = typename R::summary;

  template <int N>
  static INGOT_FN pack<value, N> gather(const value* first, std::int64_t stride) {
    pack<value, N> values;
    INGOT_UNROLL
    for (int i = 0; i < N; ++i) values.at[i] = first[i * stride];
    return values;
  }

  // A block is `depth` rows of `width` values. Each column is summarised in its own lane of a vector.
  static constexpr int depth = 16;
  static constexpr int width = sizeof(value) < 4 ? wide_lanes : lanes;

  template <int N>
  static INGOT_FN void summarize_down(summary& result, const value* top, std::int64_t pitch) {
    result = R::summarize(gather<N>(top, pitch));
  }

  static INGOT_FN void merge_column(state& total, const summary& part) {
    total = R::merge(total, R::lift(part, depth, 0, 0));
  }

  /// Leaves the merge of the first 2 * Half states in the first.
  template <int Half>
  static INGOT_FN void merge_halves(state* columns) {
#pragma omp simd
    for (int i = 0; i < Half; ++i) merge_one(columns[i], columns[i + Half]);
    if constexpr (Half > 1) merge_halves<Half / 2>(columns);
  }

  static INGOT_FN void merge_one(state& total, const state& other) { total = R::merge(total, other); }

  /// Takes what it can of a run in vector code, and returns how many values that is.
  static INGOT_FN std::int64_t absorb_vectors(state& total, const value* values, std::int64_t count) {
    // Where a state is one value, even a single row of a block is worth a vector.
    constexpr bool simple = kernel::same<state, value>;
    // Lanes keep their own states to the end, unless their summaries can be summarised again.
    constexpr bool by_lane = simple || (kernel::is_float<value> && !kernel::same<summary, value>);
    if (count < (simple ? 2 : depth) * width) return 0;
    state columns[by_lane ? width : 1];
    clear(columns, by_lane ? width : 0);
    std::int64_t at = 0;
    for (; at + depth * width <= count; at += depth * width) {
      summary parts[width];
#pragma omp simd
      for (int i = 0; i < width; ++i) summarize_down<depth>(parts[i], values + at + i, width);
      if constexpr (by_lane) {
#pragma omp simd
        for (int i = 0; i < width; ++i) merge_column(columns[i], parts[i]);
      } else if constexpr (kernel::same<summary, value>) {
        kernel::reducer::absorb<R>(total, gather<width>(parts, 1), 0, 0);
      } else {
        for (int i = 0; i < width; ++i) merge_column(total, parts[i]);
      }
    }
    if constexpr (by_lane) {
      for (; simple && at + width <= count; at += width) {
#pragma omp simd
        for (int i = 0; i < width; ++i) absorb_down<1>(columns[i], values + at + i, 0, 0, 0);
      }
      merge_halves<width / 2>(columns);
      merge_one(total, columns[0]);
    }
    return at;
  }

  template <int N>
  static INGOT_FN void absorb_neighbours(state& total, const value* values, std::int64_t& at,
                                         std::int64_t count) {
    for (; at + N <= count; at += N) kernel::reducer::absorb<R>(total, gather<N>(values + at, 1), 0, 0);
  }

  static INGOT_FN state with_run(state total, const value* values, std::int64_t count) {
    std::int64_t at = absorb_vectors(total, values, count);
    absorb_neighbours<8>(total, values, at, count);
    absorb_neighbours<1>(total, values, at, count);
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

  /// Squares need no scaling unless their sum is near an end of the range.
  static INGOT_FN bool absorb_plain_squares(state& total, const value* values, std::int64_t count) {
    const auto sum = loops<squares<value>>::with_run({}, values, count);
    if (!(sum.high > R::tiny_limit && sum.high < R::huge_limit)) return false;
    total = R::merge(total, {0, 0, {sum.high, sum.low}});
    return true;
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
    } else if constexpr (requires { R::huge_limit; }) {
      if (!absorb_plain_squares(total, values, count)) total = with_run(total, values, count);
    } else {
      total = with_run(total, values, count);
    }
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
        for (std::int64_t i = 0; i < shape.columns; ++i) summarize_down<N>(parts[i], top + i, values.pitch);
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

  static constexpr reduce_kernels table = {sizeof(state), clear, absorb_run, absorb_columns, merge, finish};
};

}  // namespace

reduce_kernels find_reducer(reducer_kind kind, dtype type) {
#define INGOT_REDUCER_CASE(name, domain)                                     \
  case reducer_kind::name:                                                   \
    return kernel::visit(type, []<class T, dtype Type>() -> reduce_kernels { \
      if constexpr (contains(types::domain, Type) && !kernel::is_half<T>) {  \
        return loops<kernel::reducer::name<T>>::table;                       \
      }                                                                      \
      return {};                                                             \
    });
  switch (kind) { INGOT_REDUCERS(INGOT_REDUCER_CASE) }
  return {};
}

}  // namespace ingot::detail::host::INGOT_ISA
