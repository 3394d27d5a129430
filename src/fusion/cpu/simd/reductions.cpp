#include "fusion/cpu/kernels.hpp"
#include "fusion/kernel/arguments.hpp"
#include "fusion/kernel/reducers.hpp"
#include "fusion/visit.hpp"

namespace ingot::detail::host::INGOT_ISA {
namespace {

using kernel::pack;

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

  static INGOT_FN void summarize_column(summary& result, const value* top) {
    result = R::summarize(gather<depth>(top, width));
  }

  static INGOT_FN void merge_column(state& total, const summary& part, std::int64_t first,
                                    std::int64_t step) {
    total = R::merge(total, R::lift(part, depth, first, step));
  }

  static INGOT_FN bool column_may_improve(value best, const value* top) {
    return !R::beats(best, R::without_index::summarize(gather<depth>(top, width)));
  }

  /// Most blocks hold no new extreme, which is quicker to find out than where their own is.
  static INGOT_FN bool may_improve(const state& total, const value* block) {
    const value best = total.best;
    kernel::choose<sizeof(value) < 4, kernel::u8, int> found = 0;
#pragma omp simd reduction(| : found)
    for (int i = 0; i < width; ++i) found |= column_may_improve(best, block + i);
    return found != 0;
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
  static INGOT_FN std::int64_t absorb_vectors(state& total, const value* values, std::int64_t count,
                                              std::int64_t first, std::int64_t step) {
    // Where a state is one value, even a single row of a block is worth a vector.
    constexpr bool simple = kernel::same<state, value>;
    // Lanes keep their own states to the end, unless a merge branches, or summaries can be summarised again.
    constexpr bool by_lane =
        simple || (!R::indexed && kernel::is_float<value> && !kernel::same<summary, value>);
    if (count < (simple ? 2 : depth) * width) return 0;
    state columns[by_lane ? width : 1];
    clear(columns, by_lane ? width : 0);
    std::int64_t at = 0;
    for (; at + depth * width <= count; at += depth * width) {
      if constexpr (R::indexed) {
        if (!may_improve(total, values + at)) continue;
      }
      summary parts[width];
#pragma omp simd
      for (int i = 0; i < width; ++i) summarize_column(parts[i], values + at + i);
      if constexpr (by_lane) {
#pragma omp simd
        for (int i = 0; i < width; ++i) merge_column(columns[i], parts[i], 0, 0);
      } else if constexpr (kernel::same<summary, value>) {
        kernel::reducer::absorb<R>(total, gather<width>(parts, 1), 0, 0);
      } else {
        for (int i = 0; i < width; ++i) merge_column(total, parts[i], first + (at + i) * step, width * step);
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
                                         std::int64_t count, std::int64_t first, std::int64_t step) {
    for (; at + N <= count; at += N) {
      kernel::reducer::absorb<R>(total, gather<N>(values + at, 1), first + at * step, step);
    }
  }

  static void absorb_run(void* target, const void* run, std::int64_t count, std::int64_t first,
                         std::int64_t step) {
    const auto* values = static_cast<const value*>(run);
    state total = *static_cast<state*>(target);
    std::int64_t at = absorb_vectors(total, values, count, first, step);
    absorb_neighbours<8>(total, values, at, count, first, step);
    absorb_neighbours<1>(total, values, at, count, first, step);
    *static_cast<state*>(target) = total;
  }

  template <int N>
  static INGOT_FN void absorb_down(state& total, const value* top, std::int64_t pitch, std::int64_t first,
                                   std::int64_t step) {
    kernel::reducer::absorb<R>(total, gather<N>(top, pitch), first, step);
  }

  template <int N>
  static INGOT_FN void absorb_rows(state* totals, const value* values, std::int64_t& row, tile_shape shape,
                                   std::int64_t first, std::int64_t step) {
    for (; row + N <= shape.rows; row += N) {
      const value* top = values + row * shape.columns;
      const std::int64_t index = first + row * step;
#pragma omp simd
      for (std::int64_t i = 0; i < shape.columns; ++i)
        absorb_down<N>(totals[i], top + i, shape.columns, index, step);
    }
  }

  static void absorb_columns(void* states, const void* tile, tile_shape shape, std::int64_t first,
                             std::int64_t step) {
    std::int64_t row = 0;
    // A merge that branches leaves the loop scalar, where one row at a time predicts best.
    if constexpr (!R::indexed)
      absorb_rows<column_depth>(static_cast<state*>(states), static_cast<const value*>(tile), row, shape,
                                first, step);
    absorb_rows<1>(static_cast<state*>(states), static_cast<const value*>(tile), row, shape, first, step);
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
