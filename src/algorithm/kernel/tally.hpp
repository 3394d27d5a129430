#pragma once

#include "algorithm/kernel/fixed_point.hpp"
#include "algorithm/kernel/terms.hpp"

namespace ingot::kernel::algorithm {

template <tally_rule Rule, class T>
INGOT_FN void tally_alone(T& bin, T amount) {
  bin = Rule != tally_rule::keep_greatest ? bin + amount : bin < amount ? amount : bin;
}

template <tally_rule Rule, class T>
INGOT_FN void tally_atomic(T* bin, T amount) {
  if constexpr (Rule != tally_rule::keep_greatest) {
    atomic_add(bin, amount);
  } else if (atomic_load(bin) < amount) {
    atomic_max(bin, amount);
  }
}

/// Tallies one term, as a body of step::in_turn(). True if it has no bin.
template <class Terms>
struct tally_one {
  static constexpr const char* source = "algorithm/kernel/tally.hpp";

  Terms terms;
  typename Terms::amount* bins;

  INGOT_FN bool operator()(i64 i) const {
    const auto [bin, amount] = terms.term(terms.fetch(i));
    if (bin < 0) return true;
#ifdef __CUDACC__
    tally_atomic<Terms::rule>(bins + bin, amount);
#else
    tally_alone<Terms::rule>(bins[bin], amount);
#endif
    return false;
  }
};

struct clear_bins {
  static constexpr const char* source = "algorithm/kernel/tally.hpp";

  u64* bins;

  INGOT_FN void operator()(i64 i) const { bins[i] = 0; }
};

/// The GPU's kernel. If Private, each block tallies in shared memory and adds that to the bins at its end.
template <class Terms, bool Private>
struct tally {
  static constexpr const char* source = "algorithm/kernel/tally.hpp";
  static constexpr int threads = 512;
  static constexpr int batch = Terms::rule == tally_rule::count ? 8 : 4;
  using amount = typename Terms::amount;
  /// A block counts fewer than 2^32 terms.
  using partial = choose<Terms::rule == tally_rule::count, u32, amount>;

  Terms terms;
  i64 count;
  amount* bins;
  i64 bin_count;
  /// A power of two. Lanes use different copies of a bin, so that they seldom meet.
  int copies;

#ifdef __CUDACC__
  INGOT_FN void operator()() const {
    extern __shared__ u64 shared_words[];
    auto* partials = reinterpret_cast<partial*>(shared_words);
    if constexpr (Private) {
      for (int i = threadIdx.x; i < bin_count * copies; i += threads) partials[i] = 0;
      __syncthreads();
    }
    for (i64 first = i64{blockIdx.x} * (threads * batch) + threadIdx.x; first < count;
         first += i64{gridDim.x} * (threads * batch)) {
      const int room = lesser<i64>(count - first, threads * batch);
      decltype(terms.fetch(0)) fetched[batch];
      INGOT_UNROLL
      for (int k = 0; k < batch; ++k)
        fetched[k] = terms.fetch(first + (k * threads < room ? k * threads : 0));
      INGOT_UNROLL
      for (int k = 0; k < batch; ++k) {
        const auto [bin, value] = terms.term(fetched[k]);
        if (bin < 0 || k * threads >= room) continue;
        if constexpr (Private) {
          tally_shared(partials + static_cast<int>(bin) * copies + (threadIdx.x & (copies - 1)), value);
        } else {
          tally_atomic<Terms::rule>(bins + bin, value);
        }
      }
    }
    if constexpr (Private) {
      __syncthreads();
      for (int bin = threadIdx.x; bin < bin_count; bin += threads) {
        amount total = 0;
        for (int copy = 0; copy < copies; ++copy) {
          tally_alone<Terms::rule, amount>(total, partials[bin * copies + ((copy + bin) & (copies - 1))]);
        }
        if (total != 0) tally_atomic<Terms::rule>(bins + bin, total);
      }
    }
  }

  static INGOT_FN void tally_shared(partial* bin, partial value) {
    if constexpr (same<partial, u64>) {
      // Shared memory adds 32 bits in one step, but 64 only by a loop.
      auto* halves = reinterpret_cast<u32*>(bin);
      const auto low = static_cast<u32>(value);
      const u32 carry = atomic_add(halves, low) + low < low;
      atomic_add(halves + 1, static_cast<u32>(value >> 32) + carry);
    } else {
      tally_atomic<Terms::rule>(bin, value);
    }
  }
#endif
};

}  // namespace ingot::kernel::algorithm
