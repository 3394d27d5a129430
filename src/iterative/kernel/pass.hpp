#pragma once

#include "iterative/kernel/progress.hpp"
#include "parallel/kernel/atomic.hpp"

// One pass over some vectors, with the sums that it needs and the scalar work that follows, in one launch.
// A pass is a struct with:
//
//   sums                       a struct of double-precision numbers, or no_sums
//   begin(control)             reads scalars into the thread's own copy of the pass
//   fetch(i)                   reads element i of each vector
//   update(i, fetched, sums)   writes element i, and adds to the sums
//   conclude(control, sums)    if there are sums: runs once, on their totals, when all else is done
//
// Totals are added in an order that only the length and the device decide.
namespace ingot::kernel::krylov {

struct no_sums {};

/// The most numbers that a pass may sum.
inline constexpr int most_sums = 32;
/// The elements that a block of the GPU, or a task of the CPU, takes at a time.
inline constexpr int tile_length = 1024;
inline constexpr int most_resident_blocks = 4;

/// What a pass need not say for itself.
struct plain_pass {
  /// How many elements a thread of the GPU fetches before it writes any.
  static constexpr int batch = 4;
  /// Whether the GPU starts at the end, which the pass before has left in the cache.
  static constexpr bool backward = false;
  /// With sums: the blocks for each multiprocessor, which should have registers for all of them at once.
  static constexpr int resident_blocks = most_resident_blocks;
  using sums = no_sums;

  INGOT_FN void begin(const control& /*run*/) {}
};

/// The body of a loop over the GPU's threads, in whole blocks, or over the CPU's tiles.
template <class Pass>
struct sweep {
  static constexpr const char* source = Pass::source;
  using sums = typename Pass::sums;
  static constexpr bool has_sums = !same<sums, no_sums>;
  static constexpr int bytes = sizeof(sums);
  static constexpr int words = has_sums ? bytes / 8 : 1;
  using numbers = pack<f64, words>;
  static_assert(words <= most_sums);

  Pass pass;
  control run;
  i64 length;
  /// For each block or tile.
  numbers* partials;
  /// How many blocks have ended. It is left at 0.
  u32* ended;

  static INGOT_FN numbers added(numbers a, const numbers& b) {
    INGOT_UNROLL
    for (int i = 0; i < words; ++i) a.at[i] += b.at[i];
    return a;
  }

#ifdef __CUDACC__
  static constexpr int threads = 256;

  INGOT_FN void visit_tile(const Pass& own, i64 tile, sums& total) const {
    const i64 first = tile * tile_length + threadIdx.x;
    if ((tile + 1) * tile_length > length) {
      for (i64 i = first; i < length; i += threads) own.update(i, own.fetch(i), total);
      return;
    }
    for (int at = 0; at < tile_length; at += threads * Pass::batch) {
      decltype(own.fetch(first)) fetched[Pass::batch];
      INGOT_UNROLL
      for (int i = 0; i < Pass::batch; ++i) fetched[i] = own.fetch(first + at + i64{i} * threads);
      INGOT_UNROLL
      for (int i = 0; i < Pass::batch; ++i) own.update(first + at + i64{i} * threads, fetched[i], total);
    }
  }

  /// Thread i gets the block's total of number i.
  static INGOT_FN f64 sum_over_block(const numbers& own) {
    constexpr int warps = threads / spmv::warp_size;
    __shared__ f64 of_warps[warps][words];
    INGOT_UNROLL
    for (int i = 0; i < words; ++i) {
      const f64 sum = spmv::sum_over_lanes(own.at[i]);
      if (spmv::own_lane() == 0) of_warps[threadIdx.x / spmv::warp_size][i] = sum;
    }
    __syncthreads();
    f64 total = 0;
    if (threadIdx.x < words) {
      for (int warp = 0; warp < warps; ++warp) total += of_warps[warp][threadIdx.x];
    }
    return total;
  }

  /// The block that ends last adds up what all have found. The others have read their scalars by then.
  INGOT_FN void close(const numbers& own) const {
    __shared__ bool is_last;
    __shared__ numbers totals;
    const f64 of_block = sum_over_block(own);
    if (threadIdx.x < words) {
      partials[blockIdx.x].at[threadIdx.x] = of_block;
      __threadfence();
    }
    __syncthreads();
    if (threadIdx.x == 0) is_last = atomicInc(ended, gridDim.x - 1) == gridDim.x - 1;
    __syncthreads();
    if (!is_last) return;
    __threadfence();
    numbers share{};
    for (u32 block = threadIdx.x; block < gridDim.x; block += threads) {
      INGOT_UNROLL
      for (int i = 0; i < words; ++i) share.at[i] += atomic_load(&partials[block].at[i]);
    }
    const f64 total = sum_over_block(share);
    if (threadIdx.x < words) totals.at[threadIdx.x] = total;
    __syncthreads();
    if (threadIdx.x == 0) pass.conclude(run, bit_cast<sums>(totals));
  }

  INGOT_FN void operator()(i64 /*thread*/) const {
    if (run.stopped()) return;
    Pass own = pass;
    own.begin(run);
    sums total{};
    const i64 tiles = (length + tile_length - 1) / tile_length;
    for (i64 tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
      visit_tile(own, Pass::backward ? tiles - 1 - tile : tile, total);
    }
    if constexpr (has_sums) close(bit_cast<numbers>(total));
  }
#else
  /// Each has its own sums. Their number is the same for every instruction set, and so are the bits.
  static constexpr int lanes = 16;

  static INGOT_FN void visit(const Pass& own, i64 i, f64 (&totals)[words][lanes], int lane) {
    sums part{};
    own.update(i, own.fetch(i), part);
    if constexpr (has_sums) {
      const auto terms = bit_cast<numbers>(part);
      INGOT_UNROLL
      for (int k = 0; k < words; ++k) totals[k][lane] += terms.at[k];
    }
  }

  void operator()(i64 tile) const {
    Pass own = pass;
    own.begin(run);
    f64 totals[words][lanes] = {};
    const i64 end = spmv::lesser((tile + 1) * tile_length, length);
    i64 first = tile * tile_length;
    for (; first + lanes <= end; first += lanes) {
#pragma omp simd
      for (int lane = 0; lane < lanes; ++lane) visit(own, first + lane, totals, lane);
    }
    for (int lane = 0; first + lane < end; ++lane) visit(own, first + lane, totals, lane);
    if constexpr (has_sums) {
      numbers total{};
      for (int lane = 0; lane < lanes; ++lane) {
        for (int k = 0; k < words; ++k) total.at[k] += totals[k][lane];
      }
      partials[tile] = total;
    }
  }

  void close(i64 tiles) const {
    if constexpr (has_sums) {
      numbers total{};
      for (i64 tile = 0; tile < tiles; ++tile) total = added(total, partials[tile]);
      pass.conclude(run, bit_cast<sums>(total));
    }
  }
#endif
};

}  // namespace ingot::kernel::krylov
