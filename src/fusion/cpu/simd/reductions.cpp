#include "fusion/cpu/kernels.hpp"
#include "fusion/kernel/reducers.hpp"
#include "fusion/visit.hpp"

namespace ingot::detail::host::INGOT_ISA {
namespace {

using kernel::pack;

template <class R>
struct loops {
  using value = typename R::value;
  using state = typename R::state;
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

  static INGOT_FN void absorb_blocks(state& total, const value* values, std::int64_t blocks,
                                     std::int64_t first, std::int64_t step) {
    // Where a merge is dear and has no branch, the lanes keep their own states until the end.
    constexpr bool by_lane = sizeof(state) > 2 * sizeof(value) && kernel::is_float<value> && !R::indexed;
    state columns[by_lane ? width : 1];
    clear(columns, by_lane ? width : 0);
    for (std::int64_t at = 0; at < blocks * depth * width; at += depth * width) {
      summary parts[width];
#pragma omp simd
      for (int i = 0; i < width; ++i) summarize_column(parts[i], values + at + i);
      if constexpr (kernel::same<summary, value>) {
        for (int i = 0; i < width; i += lanes)
          kernel::reducer::absorb<R>(total, gather<lanes>(parts + i, 1), 0, 0);
      } else if constexpr (by_lane) {
#pragma omp simd
        for (int i = 0; i < width; ++i) merge_column(columns[i], parts[i], 0, 0);
      } else {
        for (int i = 0; i < width; ++i) merge_column(total, parts[i], first + (at + i) * step, width * step);
      }
    }
    if constexpr (by_lane) {
      for (int half = width / 2; half > 0; half /= 2) merge(columns, columns + half, half);
      total = R::merge(total, columns[0]);
    }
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
    const std::int64_t blocks = count / (depth * width);
    if (blocks > 0) absorb_blocks(total, values, blocks, first, step);
    std::int64_t at = blocks * depth * width;
    absorb_neighbours<8>(total, values, at, count, first, step);
    absorb_neighbours<1>(total, values, at, count, first, step);
    *static_cast<state*>(target) = total;
  }

  static INGOT_FN void absorb_one(state& total, const value* one, std::int64_t index) {
    kernel::reducer::absorb<R>(total, gather<1>(one, 0), index, 0);
  }

  static void absorb_columns(void* states, const void* tile, tile_shape shape, std::int64_t first,
                             std::int64_t step) {
    for (std::int64_t row = 0; row < shape.rows; ++row) {
      const value* values = static_cast<const value*>(tile) + row * shape.columns;
#pragma omp simd
      for (std::int64_t i = 0; i < shape.columns; ++i) {
        absorb_one(static_cast<state*>(states)[i], values + i, first + row * step);
      }
    }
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
