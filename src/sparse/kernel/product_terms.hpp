#pragma once

#include "algorithm/kernel/integers.hpp"
#include "algorithm/kernel/memory.hpp"
#include "fusion/kernel/complex_ops.hpp"
#ifdef __CUDACC__
#include "parallel/kernel/warp.cuh"
#endif

// What the kernels of sparse products share. V is the matrix's type. X, the vector's, is at least as wide,
// and sums are kept in it.
namespace ingot::kernel::spmv {

using algorithm::greater;
using algorithm::lesser;
using algorithm::load;
using algorithm::store;

/// A row of up to so many entries is summed from left to right, whatever the layout and the device.
inline constexpr int short_row = 256;
inline constexpr int warp_size = 32;
inline constexpr int block_size = 256;

/// a x, rounded before it is added, so that one thread may multiply and another sum.
template <class V, class X>
INGOT_FN X term(V a, X x) {
  if constexpr (!is_complex<X>) {
    return a * x;
  } else if constexpr (!is_complex<V>) {
    return {a * x.re, a * x.im};
  } else {
    return op::multiply(X{a.re, a.im}, x);
  }
}

#ifdef __CUDACC__
INGOT_FN int own_lane() { return threadIdx.x % warp_size; }

/// The sum over those lanes of a group of `group` that are a multiple of `apart` from this one.
template <class T>
INGOT_FN T sum_over_lanes(T value, int apart = 1, int group = warp_size) {
  for (int step = apart; step < group; step *= 2) value = op::add(value, from_lane(value, own_lane() ^ step));
  return value;
}

/// Reads the matrix, which passes once, so that the caches drop it before the vector.
template <class T>
INGOT_FN T load_passing(const T* address) {
  const auto global = __cvta_generic_to_global(address);
  if constexpr (sizeof(T) == 2) {
    u16 word;
    asm("ld.global.cs.u16 %0, [%1];" : "=h"(word) : "l"(global));
    return word;
  } else if constexpr (sizeof(T) == 4) {
    u32 word;
    asm("ld.global.cs.u32 %0, [%1];" : "=r"(word) : "l"(global));
    return bit_cast<T>(word);
  } else if constexpr (sizeof(T) == 8) {
    u64 word;
    asm("ld.global.cs.u64 %0, [%1];" : "=l"(word) : "l"(global));
    return bit_cast<T>(word);
  } else {
    pack<u64, 2> words;
    asm("ld.global.cs.v2.u64 {%0, %1}, [%2];" : "=l"(words.at[0]), "=l"(words.at[1]) : "l"(global));
    return bit_cast<T>(words);
  }
}
#endif

/// Hands rows to a finish, and adds up what it returns, if anything.
template <class X, class Finish>
struct finisher {
  using returned = decltype(Finish()(i64(), X()));
  static constexpr bool has_total = !same<returned, void>;
  using total_type = choose<has_total, returned, X>;

  Finish finish;
  /// One for each block or task.
  total_type* totals;
  total_type total{};

  INGOT_FN void operator()(i64 row, X sum) {
    if constexpr (has_total) {
      total = op::add(total, finish(row, sum));
    } else {
      finish(row, sum);
    }
  }

  /// On the GPU the whole block calls it.
  INGOT_FN void close([[maybe_unused]] i64 task) {
    if constexpr (has_total) {
#ifdef __CUDACC__
      constexpr int warps = block_size / warp_size;
      __shared__ total_type of_warps[warps];
      total = sum_over_lanes(total);
      if (own_lane() == 0) of_warps[threadIdx.x / warp_size] = total;
      __syncthreads();
      if (threadIdx.x != 0) return;
      for (int warp = 1; warp < warps; ++warp) total = op::add(total, of_warps[warp]);
#endif
      totals[task] = total;
    }
  }
};

}  // namespace ingot::kernel::spmv
