#pragma once

#include "parallel/kernel/atomic.hpp"
#include "parallel/kernel/loop.hpp"

namespace ingot::kernel {

template <class Body, class... Rest>
struct loop_list {
  loop<Body> first;
  loop_list<Rest...> rest;
};

template <class Body>
struct loop_list<Body> {
  loop<Body> first;
};

template <class Body, class... Rest>
INGOT_FN loop_list<Body, Rest...> list_of(const loop<Body>& first, const loop<Rest>&... rest) {
  if constexpr (sizeof...(Rest) == 0) {
    return {first};
  } else {
    return {first, list_of(rest...)};
  }
}

/// Calls the body at every `spacing`-th index from `first`. True if a call returned true.
template <class Body>
INGOT_FN bool finds_fault(const loop<Body> each, i64 first, i64 spacing) {
  bool found = false;
  for (i64 i = first; i < each.count; i += spacing) {
    if constexpr (same<decltype(each.body(i)), bool>) {
      found |= each.body(i);
    } else {
      each.body(i);
    }
  }
  return found;
}

/// The GPU kernel of step::in_turn(). All its blocks must run at once.
template <class... Bodies>
struct loops_in_turn {
  static constexpr int threads = 1024;
  static constexpr u32 count_mask = 0xffff;

  loop_list<Bodies...> loops;
  /// Counts the blocks' arrivals, under a bit for the faults of each meeting. It is zero before and after.
  u32* arrivals;
  i32* failed;

#ifdef __CUDACC__
  INGOT_FN void operator()() const {
    const u32 meetings = run(loops, 0);
    if (gridDim.x == 1 || threadIdx.x != 0) return;
    if ((atomic_add(arrivals, 1U) & count_mask) == (meetings + 1) * gridDim.x - 1) *arrivals = 0;
  }

  /// Returns how often the blocks have met.
  template <class Body, class... Later>
  INGOT_FN u32 run(const loop_list<Body, Later...>& list, u32 meetings) const {
    const bool found = finds_fault(list.first, blockIdx.x * threads + threadIdx.x, gridDim.x * threads);
    if constexpr (sizeof...(Later) == 0) {
      return meetings;
    } else {
      return meet(found, meetings + 1) ? meetings + 1 : run(list.rest, meetings + 1);
    }
  }

  /// Waits for all blocks. True if any has found a fault.
  INGOT_FN bool meet(bool found, u32 meeting) const {
    found = __syncthreads_or(found);
    if (found && threadIdx.x == 0 && failed != nullptr) raise_flag(failed);
    if (gridDim.x == 1) return found;
    __shared__ bool any_found;
    if (threadIdx.x == 0) {
      const u32 fault = (count_mask + 1) << meeting;
      if (found) atomic_or(arrivals, fault);
      __threadfence();
      u32 seen = atomic_add(arrivals, 1U) + 1;
      while ((seen & count_mask) < meeting * gridDim.x) seen = atomic_load(arrivals);
      __threadfence();
      any_found = (seen & fault) != 0;
    }
    __syncthreads();
    return any_found;
  }
#endif
};

}  // namespace ingot::kernel
