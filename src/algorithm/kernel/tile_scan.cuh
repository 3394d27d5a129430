#pragma once

#include "algorithm/kernel/memory.hpp"
#include "algorithm/kernel/tile_scan.hpp"
#include "fusion/kernel/convert.hpp"
#include "fusion/kernel/reducers.hpp"

// A scan of contiguous memory in one pass. Each block scans a tile, publishes its total, and looks back for
// the total of all that lies before it.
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

template <class Operation, class In, class Out, restart When>
struct tile_scan : tile_scan_arguments {
  using T = typename Operation::value;
  using total = running<Operation, T, When != restart::never>;
  static constexpr int threads = scan_threads;
  static constexpr int warps = threads / 32;
  /// A thread holds `packs` runs of `width` neighbours; a warp's runs of one number lie side by side.
  static constexpr int width = 16 / (sizeof(Out) > sizeof(In) ? sizeof(Out) : sizeof(In));
  static constexpr int items = scan_items(sizeof(T), When);
  static constexpr int packs = items / width;
  static constexpr int words = scan_words(sizeof(T), When);

  INGOT_FN void operator()() const {
    const i64 first = (i64{blockIdx.x} * warps + warp()) * (32 * items) + lane() * width;
    const bool whole = (i64{blockIdx.x} + 1) * (threads * items) <= inputs;
    pack<T, width> values[packs];
    read_tile(first, whole && is_aligned<In>(from), values);
    const u32 heads = find_heads(first);

    total before[packs];
    total warp_total = none();
    INGOT_UNROLL
    for (int k = 0; k < packs; ++k) {
      total own = element(values, heads, k, 0);
      INGOT_UNROLL
      for (int i = 1; i < width; ++i) own = own.then(element(values, heads, k, i));
      const total upto = scan_warp(own);
      const total left = from_lane(upto, lane() - 1);
      before[k] = lane() == 0 ? warp_total : warp_total.then(left);
      warp_total = warp_total.then(from_lane(upto, 31));
    }

    const total prefix = prefix_of_warp(warp_total);
    const bool packed = whole && is_aligned<Out>(to);
    INGOT_UNROLL
    for (int k = 0; k < packs; ++k) {
      pack<Out, width> results;
      total local = before[k];
      INGOT_UNROLL
      for (int i = 0; i < width; ++i) {
        const total next = element(values, heads, k, i);
        const bool is_head = heads >> (k * width + i) & 1;
        const total shown = !exclusive ? local.then(next) : is_head ? total::of(none().value, true) : local;
        // The large prefix is added last, so that it rounds each result only once.
        results.at[i] = convert<Out>(finish(prefix.then(shown).value));
        local = local.then(next);
      }
      write_pack(first + k * 32 * width, packed, results);
    }
  }

 private:
  static INGOT_FN int lane() { return threadIdx.x % 32; }
  static INGOT_FN int warp() { return threadIdx.x / 32; }
  static INGOT_FN total none() { return total::of(Operation::identity()); }

  template <class Element>
  static INGOT_FN bool is_aligned(const void* address) {
    return reinterpret_cast<u64>(address) % (width * sizeof(Element)) == 0;
  }

  static INGOT_FN total element(const pack<T, width> (&values)[packs], u32 heads, int k, int i) {
    return total::of(values[k].at[i], heads >> (k * width + i) & 1);
  }

  INGOT_FN T start() const {
    T value;
    memcpy(&value, initial, sizeof(T));
    return value;
  }

  /// With no restarts, the initial value is already in the prefix.
  INGOT_FN T finish(T value) const {
    return When == restart::never ? value : Operation::combine(start(), value);
  }

  INGOT_FN void read_tile(i64 first, bool packed, pack<T, width> (&values)[packs]) const {
    const In* mine = static_cast<const In*>(from) + first;
    if (packed) {
      INGOT_UNROLL
      for (int k = 0; k < packs; ++k) {
        const auto raw = load<pack<In, width>>(mine + k * 32 * width);
        INGOT_UNROLL
        for (int i = 0; i < width; ++i) values[k].at[i] = convert<T>(raw.at[i]);
      }
      return;
    }
    const int room = least<i64>(inputs - first, 32 * items);
    INGOT_UNROLL
    for (int n = 0; n < items; ++n) {
      const int at = n / width * 32 * width + n % width;
      values[n / width].at[n % width] = at < room ? convert<T>(load<In>(mine + at)) : none().value;
    }
  }

  INGOT_FN void write_pack(i64 at, bool packed, const pack<Out, width>& results) const {
    Out* mine = static_cast<Out*>(to) + at;
    if (packed) return store(mine, results);
    INGOT_UNROLL
    for (int i = 0; i < width; ++i) {
      if (at + i < outputs) store(mine + i, results.at[i]);
    }
  }

  /// A bit for each of this thread's elements that starts a new total.
  INGOT_FN u32 find_heads(i64 first) const {
    u32 heads = 0;
    INGOT_UNROLL
    for (int k = 0; k < packs; ++k) {
      const i64 at = first + k * 32 * width;
      if constexpr (When == restart::each_row) {
        const int period = least<i64>(row.value, width);
        int next = least<i64>(row.value - 1 - row.remainder(at + row.value - 1), width);
        INGOT_UNROLL
        for (int i = 0; i < width; ++i) {
          heads |= u32{i == next} << (k * width + i);
          next += i == next ? period : 0;
        }
      } else if constexpr (When == restart::at_flags) {
        INGOT_UNROLL
        for (int i = 0; i < width; ++i) heads |= u32{at + i < inputs && flags[at + i]} << (k * width + i);
      }
    }
    return heads;
  }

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
    const total theirs = lane() < elders ? await(level, group - elders + lane()) : none();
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
    return When == restart::never ? total::of(start()).then(prefix) : prefix;
  }
};

}  // namespace ingot::kernel::algorithm
