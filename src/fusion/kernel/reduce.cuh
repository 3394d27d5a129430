#pragma once

#include "fusion/kernel/access.cuh"
#include "fusion/kernel/reducers.hpp"

// A reduction in one launch and in a fixed order. The first F::kept_rank axes are kept. The threads of a
// block are slots, each with its own outputs, times lanes that share them; the rows of the grid share them
// further.
namespace ingot::kernel {

template <class F>
struct reduction {
  using index = typename F::index;
  using R = typename F::reducer;
  using state = typename R::state;
  using state_words = pack<u32, (sizeof(state) + 3) / 4>;

  /// Whether neighbours in memory go to different outputs. If so, neighbouring threads do too.
  static constexpr bool across = F::vector_axis < F::kept_rank;
  static constexpr int outputs = across ? F::width : 1;
  using states = pack<state, outputs>;

  const arguments<F>& p;
  const int lanes = 1 << p.header.lane_bits;
  const int slot_bits = 8 - static_cast<int>(p.header.lane_bits);
  const int slots = 1 << slot_bits;
  const int lane = across ? threadIdx.x >> slot_bits : threadIdx.x&(lanes - 1);
  const int slot = across ? threadIdx.x & (slots - 1) : threadIdx.x >> p.header.lane_bits;
  static_assert(block_threads == 1 << 8);

  static INGOT_FN state_words to_words(const state& value) {
    state_words words = {};
    memcpy(&words, &value, sizeof(state));
    return words;
  }

  static INGOT_FN state from_words(const state_words& words) {
    state value;
    memcpy(&value, &words, sizeof(state));
    return value;
  }

  static INGOT_FN void clear(states& totals) {
    INGOT_UNROLL
    for (state& total : totals.at) total = R::identity();
  }

  template <int Width>
  INGOT_FN void absorb_group(states& totals, const place<F>& at,
                             const typename F::template inputs<Width>& in) const {
    const auto values = F::compute(p, in).r0;
    pack<i64, 2> position = {};
    if constexpr (R::indexed) position = indices<2, reach::strided, F::position_accessor>(p, at);
    if constexpr (across) {
      INGOT_UNROLL
      for (int i = 0; i < outputs; ++i)
        reducer::absorb<R, 1>(totals.at[i], {{values.at[i]}}, position.at[0], 0);
    } else {
      reducer::absorb<R>(totals.at[0], values, position.at[0], position.at[1] - position.at[0]);
    }
  }

  /// Takes reduce_unroll whole groups, with one careful merge for each output.
  INGOT_FN void absorb_groups(states& totals, const place<F> (&at)[reduce_unroll]) const {
    // A loop that stays a loop loads as it goes, since an array that it indexed would not stay in registers.
    constexpr bool loads_first = F::unroll == reduce_unroll;
    typename F::template inputs<F::width> loaded[loads_first ? reduce_unroll : 1];
    if constexpr (loads_first) {
      INGOT_UNROLL
      for (int u = 0; u < reduce_unroll; ++u) loaded[u] = F::template load<F::width>(p, at[u], {});
    }
    const auto inputs = [&](int u) {
      return loads_first ? loaded[u] : F::template load<F::width>(p, at[u], {});
    };
    if constexpr (R::indexed) {
#pragma unroll F::unroll
      for (int u = 0; u < reduce_unroll; ++u) absorb_group(totals, at[u], inputs(u));
    } else {
      pack<typename R::value, F::width / outputs * reduce_unroll> runs[outputs];
#pragma unroll F::unroll
      for (int u = 0; u < reduce_unroll; ++u) {
        const auto values = F::compute(p, inputs(u)).r0;
        INGOT_UNROLL
        for (int i = 0; i < F::width; ++i)
          runs[across ? i : 0].at[across ? u : u * F::width + i] = values.at[i];
      }
      INGOT_UNROLL
      for (int i = 0; i < outputs; ++i) reducer::absorb<R>(totals.at[i], runs[i], 0, 0);
    }
  }

  INGOT_FN void absorb_share(states& totals, const place<F>& kept) const {
    const index groups = p.header.reduced_groups;
    const index jump = static_cast<index>(gridDim.y) * lanes * reduce_unroll;
#pragma unroll 1
    for (index first = static_cast<index>(blockIdx.y) * lanes * reduce_unroll + lane; first < groups;
         first += jump) {
      place<F> at[reduce_unroll];
      bool whole = first + (reduce_unroll - 1) * lanes < groups;
      INGOT_UNROLL
      for (int u = 0; u < reduce_unroll; ++u) {
        at[u] = kept;
        locate<F::kept_rank, F::rank>(p, first + u * lanes, at[u]);
        // Along a single axis only the last group can be short.
        const bool may_be_short = F::rank - F::kept_rank > 1 || u == reduce_unroll - 1;
        if (!across && F::width > 1 && may_be_short) whole &= room(p, at[u]) >= F::width;
      }
      if (whole) {
        absorb_groups(totals, at);
        continue;
      }
#pragma unroll 1
      for (index group = first; group < groups && group < first + reduce_unroll * lanes; group += lanes) {
        place<F> rest = kept;
        locate<F::kept_rank, F::rank>(p, group, rest);
        if (across || F::width == 1 || room(p, rest) >= F::width) {
          absorb_group(totals, rest, F::template load<F::width>(p, rest, {}));
        } else if constexpr (!across && F::width > 1) {
#pragma unroll 1
          for (; room(p, rest) > 0; ++rest.at[F::vector_axis]) {
            absorb_group(totals, rest, F::template load<1>(p, rest, {}));
          }
        }
      }
    }
  }

  /// Leaves each slot's total in its lane 0. The whole block calls it.
  INGOT_FN void merge_lanes(states& totals) const {
    __shared__ states exchange[block_threads];
#pragma unroll 1
    for (int half = lanes / 2; half > 0; half /= 2) {
      const int distance = across ? half << slot_bits : half;
      states others = totals;
      if (distance >= 32) {
        if (lane >= half && lane < 2 * half) exchange[threadIdx.x] = totals;
        __syncthreads();
        if (lane < half) others = exchange[threadIdx.x + distance];
      } else {
        INGOT_UNROLL
        for (state& other : others.at) {
          state_words words = to_words(other);
          INGOT_UNROLL
          for (u32& word : words.at) word = __shfl_down_sync(~0U, word, distance);
          other = from_words(words);
        }
      }
      INGOT_UNROLL
      for (int i = 0; i < outputs; ++i) totals.at[i] = R::merge(totals.at[i], others.at[i]);
    }
  }

  /// Publishes this block's totals. The last block of a column to do so takes up all of them, and gets true.
  INGOT_FN bool gather_rows(states& totals) const {
    auto* partials = static_cast<states*>(p.header.partials) + blockIdx.x * gridDim.y * slots + slot;
    if (lane == 0) {
      partials[blockIdx.y * slots] = totals;
      __threadfence();
    }
    __syncthreads();
    bool last = false;
    if (threadIdx.x == 0) {
      // The counter wraps to zero, ready for the stream's next kernel.
      last = atomicInc(p.header.tickets + blockIdx.x, gridDim.y - 1) == gridDim.y - 1;
      __threadfence();
    }
    if (!__syncthreads_or(last)) return false;
    clear(totals);
#pragma unroll 4
    for (int row = lane; row < gridDim.y; row += lanes) {
      const states others = partials[row * slots];
      INGOT_UNROLL
      for (int i = 0; i < outputs; ++i) totals.at[i] = R::merge(totals.at[i], others.at[i]);
    }
    return true;
  }

  INGOT_FN void run() const {
    const index group = static_cast<index>(blockIdx.x) * slots + slot;
    const bool active = group < static_cast<index>(p.header.groups);
    place<F> kept = {};
    locate<0, F::kept_rank>(p, group, kept);

    states totals;
    clear(totals);
    if (active) absorb_share(totals, kept);
#pragma unroll 1
    for (bool gathered = gridDim.y == 1;; gathered = true) {
      merge_lanes(totals);
      if (gathered) break;
      if (!gather_rows(totals)) return;
    }

    if (!active || lane != 0) return;
    pack<typename R::result, outputs> results;
    INGOT_UNROLL
    for (int i = 0; i < outputs; ++i) results.at[i] = R::finish(totals.at[i], p.header.divisor);
    put<reach::strided, 0>(p, kept, results);
  }
};

template <class F>
INGOT_FN void reduce(const arguments<F>& p) {
  reduction<F>{p}.run();
}

}  // namespace ingot::kernel
