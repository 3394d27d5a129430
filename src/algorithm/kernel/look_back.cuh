#pragma once

#include "algorithm/kernel/tile_scan.hpp"

// How a block learns the total of all the blocks before it, within one launch.
//
// The usual look-back stops at whichever finished prefix it meets first, so the rounding depends on timing.
// Here the totals form a fixed tree of radix 32: a tile's prefix is, for each digit of its number, the sum of
// that many elder siblings at that level. So the bits repeat, the error grows with the logarithm of the
// length, and no tile waits for another's prefix. A block waits only for blocks with lower numbers, which
// the GPU starts first.
namespace ingot::kernel::algorithm {

/// A total that knows whether it spans a restart.
template <class Operation, class T, bool Restarts>
struct running {
  T value;
  u32 restarted;

  static INGOT_FN running of(T x, bool restarts = false) { return {x, restarts}; }
  INGOT_FN running then(running next) const {
    return {next.restarted ? next.value : Operation::combine(value, next.value), restarted | next.restarted};
  }
};

template <class Operation, class T>
struct running<Operation, T, false> {
  T value;

  static INGOT_FN running of(T x, bool /*restarts*/ = false) { return {x}; }
  INGOT_FN running then(running next) const { return {Operation::combine(value, next.value)}; }
};

INGOT_FN int lane() { return threadIdx.x % 32; }
INGOT_FN int warp() { return threadIdx.x / 32; }

template <class Operation, restart When>
struct look_back {
  using total = running<Operation, typename Operation::value, When != restart::never>;
  static constexpr int warps = scan_threads / 32;
  static constexpr int words = scan_words(sizeof(typename Operation::value), When);

  u64* board;
  /// The last tile, up to this one, that is known to restart before this one's first element; or 0.
  u32 first_needed;

  static INGOT_FN total none() { return total::of(Operation::identity()); }

  static INGOT_FN total from_lane(total x, int source) {
    u32 parts[words];
    memcpy(parts, &x, sizeof(parts));
    INGOT_UNROLL
    for (u32& part : parts) part = __shfl_sync(~0U, part, source);
    memcpy(&x, parts, sizeof(parts));
    return x;
  }

  static INGOT_FN total scan_warp(total x) {
    INGOT_UNROLL
    for (int distance = 1; distance < 32; distance *= 2) {
      const total left = from_lane(x, lane() - distance);
      if (lane() >= distance) x = left.then(x);
    }
    return x;
  }

  INGOT_FN volatile u64* slot(int level, u32 number) const {
    i64 at = number;
    for (int lower = 0; lower < level; ++lower) at += gridDim.x >> (5 * lower);
    return board + at * words;
  }

  /// Each word carries its own mark of being written, so no fence is needed.
  INGOT_FN void publish(int level, total x) const {
    u32 parts[words];
    memcpy(parts, &x, sizeof(parts));
    volatile u64* mine = slot(level, blockIdx.x >> (5 * level));
    INGOT_UNROLL
    for (int i = 0; i < words; ++i) mine[i] = u64{1} << 32 | parts[i];
  }

  INGOT_FN total await(int level, u32 number) const {
    const volatile u64* theirs = slot(level, number);
    u32 parts[words];
    for (bool written = false; !written;) {
      written = true;
      INGOT_UNROLL
      for (int i = 0; i < words; ++i) {
        const u64 seen = theirs[i];
        parts[i] = static_cast<u32>(seen);
        written &= seen >> 32 != 0;
      }
    }
    total x;
    memcpy(&x, parts, sizeof(parts));
    return x;
  }

  /// The total of the elder siblings, at one level, of the group that holds this tile. A warp works it out.
  INGOT_FN total elders_at(int level) const {
    const u32 group = blockIdx.x >> (5 * level);
    const int elders = group % 32;
    if (elders == 0) return none();
    const u32 elder = group - elders + lane();
    const bool matters = lane() < elders && elder >= first_needed >> (5 * level);
    const total theirs = matters ? await(level, elder) : none();
    return from_lane(scan_warp(theirs), elders - 1);
  }

  /// Whether this tile is the last of its group at a level, whose total it must then publish.
  static INGOT_FN bool closes(int level) { return (blockIdx.x + 1) % (1U << (5 * level)) == 0; }

  INGOT_FN total prefix_of_warp(total warp_total) const {
    __shared__ total of_warp[warps];
    __shared__ total of_level[scan_levels];
    if (lane() == 0) of_warp[warp()] = warp_total;
    __syncthreads();
    total earlier_warps = none();
    total group = of_warp[0];
    INGOT_UNROLL
    for (int other = 1; other < warps; ++other) {
      if (other == warp()) earlier_warps = group;
      group = group.then(of_warp[other]);
    }

    const bool publishes = threadIdx.x == 0 && blockIdx.x + 1 < gridDim.x;
    if (publishes) publish(0, group);
    if (warp() < scan_levels) {
      const total elders = elders_at(warp());
      if (lane() == 0) of_level[warp()] = elders;
      group = elders.then(group);
      // Now, not after the other levels' waits: each group would then wait for the one before.
      if (publishes && closes(1)) publish(1, group);
    }
    __syncthreads();
    for (int level = 2; publishes && level < scan_levels && closes(level); ++level) {
      group = of_level[level - 1].then(group);
      publish(level, group);
    }

    total prefix = earlier_warps;
    INGOT_UNROLL
    for (const total& elders : of_level) prefix = elders.then(prefix);
    return prefix;
  }
};

}  // namespace ingot::kernel::algorithm
