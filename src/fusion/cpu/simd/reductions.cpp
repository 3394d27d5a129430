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

  template <int N>
  static INGOT_FN void summarize_lane(summary& result, const value* first) {
    result = R::summarize(gather<N>(first, lanes));
  }

  /// Takes runs of N * lanes values while they last: N down each lane in vector code, then the lanes in turn.
  template <int N>
  static INGOT_FN void absorb_lanes(state& total, const value* values, std::int64_t& at, std::int64_t count,
                                    std::int64_t first, std::int64_t step) {
    for (; at + N * lanes <= count; at += N * lanes) {
      summary parts[lanes];
#pragma omp simd
      for (int lane = 0; lane < lanes; ++lane) summarize_lane<N>(parts[lane], values + at + lane);
      for (int lane = 0; lane < lanes; ++lane) {
        total = R::merge(total, R::lift(parts[lane], N, first + (at + lane) * step, lanes * step));
      }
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
    std::int64_t at = 0;
    absorb_lanes<16>(total, values, at, count, first, step);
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
