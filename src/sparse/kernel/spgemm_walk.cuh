#pragma once

#include "fusion/kernel/complex_ops.hpp"
#include "parallel/kernel/atomic.hpp"
#include "parallel/kernel/warp.cuh"
#include "sparse/kernel/spgemm_arguments.hpp"

// Groups of lanes, and how one goes through a row's products. The groups of a warp stay in step: all 32 lanes
// make every call, with nothing to do if need be.
namespace ingot::kernel::spgemm {

INGOT_FN int warp_lane() { return threadIdx.x % 32; }
INGOT_FN u32 earlier_lanes() { return (1U << warp_lane()) - 1; }
INGOT_FN u32 lanes_where(bool condition) { return __ballot_sync(whole_warp, condition); }
INGOT_FN bool any_lane(bool condition) { return __any_sync(whole_warp, condition); }

template <class T>
INGOT_FN T from_member(T value, int lane, int width = 32) {
  if constexpr (is_complex<T>) {
    return {from_member(value.re, lane, width), from_member(value.im, lane, width)};
  } else if constexpr (same<T, no_value>) {
    return value;
  } else {
    return __shfl_sync(whole_warp, value, lane, width);
  }
}

template <class T>
INGOT_FN T* dynamic_shared() {
  extern __shared__ __align__(16) u8 shared_bytes[];
  return reinterpret_cast<T*>(shared_bytes);
}

/// An address that the warp shares, kept in a register. The compiler would otherwise work it out at each use.
template <class T>
INGOT_FN T* pin_shared(T* address) {
  return static_cast<T*>(__cvta_shared_to_generic(from_lane<u32>(__cvta_generic_to_shared(address), 0)));
}

INGOT_FN int warp_max(int value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_max_sync(whole_warp, value);
#else
  for (int step = 16; step > 0; step /= 2) value = max(value, __shfl_xor_sync(whole_warp, value, step));
  return value;
#endif
}

INGOT_FN u32 warp_or(u32 bits) {
#if __CUDA_ARCH__ >= 800
  return __reduce_or_sync(whole_warp, bits);
#else
  for (int step = 16; step > 0; step /= 2) bits |= __shfl_xor_sync(whole_warp, bits, step);
  return bits;
#endif
}

struct lane_group {
  int bits;
  int width;
  int index;
  int lane;
  u32 members;

  INGOT_FN explicit lane_group(int bits)
      : bits(bits),
        width(1 << bits),
        index(warp_lane() >> bits),
        lane(warp_lane() & (width - 1)),
        members(whole_warp >> (32 - width) << (index << bits)) {}

  INGOT_FN u32 where(bool condition) const { return lanes_where(condition) & members; }

  /// The sum over this lane and the group's earlier ones.
  template <class T>
  INGOT_FN T running_sum(T value) const {
    INGOT_UNROLL
    for (int step = 1; step < 32; step *= 2) {
      if (step >= 8 && !any_lane(step < width)) break;
      const T earlier = __shfl_up_sync(whole_warp, value, step);
      if (lane >= step) value += earlier;
    }
    return value;
  }
};

template <class T>
INGOT_FN T warp_total(T value) {
  return from_member(lane_group(5).running_sum(value), 31);
}

/// Deals the rows that a warp's lanes hold to its groups. Returns the lane whose row this group gets, or -1.
/// Rows are dealt in order of `turn`, which is negative where there is none.
INGOT_FN int deal(const lane_group& group, int turn) {
  int owner = -1;
  for (int each = 0; each < 32 >> group.bits; ++each) {
    const u32 found = lanes_where(turn == each);
    if (each == group.index) owner = __ffs(found) - 1;
  }
  return owner;
}

template <class Index>
struct span {
  Index first = 0;
  Index end = 0;
};

/// Narrows a row of b to the entries in a span of columns. The two searches' loads overlap.
template <class Index, class T>
INGOT_FN span<Index> clipped(const operands<Index, T>& x, span<Index> row, span<Index> columns) {
  span<Index> part{row.first, row.first};
  for (Index length = row.end - row.first; length > 0; length /= 2) {
    const Index half = length - length / 2;
    const Index low = x.b_column(part.first + half - 1);
    const Index high = x.b_column(part.end + half - 1);
    if (low < columns.first) part.first += half;
    if (high < columns.end) part.end += half;
  }
  return part;
}

template <class Index, class T>
struct product {
  Index column;
  T left;
  T right;
  /// Counts the rows of b among the group's products. Products of one turn have distinct columns.
  int turn;

  INGOT_FN bool present() const { return turn >= 0; }
};

/// The products of as many entries of a as a group has lanes, laid end to end, so that every lane has work
/// whatever the lengths of b's rows.
template <class Index, class T>
struct product_batch {
  using position = wrapping<Index>;

  const operands<Index, T>& x;
  const lane_group& group;
  T left{};
  /// Where this lane's products end, and what turns their positions into positions in b.
  position end;
  position shift;
  position total;

  /// Takes the first entries of `terms`. If `columns` is not empty, products outside it are left out.
  INGOT_FN product_batch(const operands<Index, T>& x, const lane_group& group, span<Index> terms,
                         span<Index> columns = {})
      : x(x), group(group) {
    span<Index> row;
    if (group.lane < terms.end - terms.first) {
      const Index k = x.a_column(terms.first + group.lane);
      left = x.a_value(terms.first + group.lane);
      row = {x.b_offset(k), x.b_offset(k + 1)};
      if (columns.first < columns.end) row = clipped(x, row, columns);
    }
    close_gaps(row);
    end = group.running_sum<position>(row.end - row.first);
    shift = row.end - end;
    total = from_member(end, group.width - 1, group.width);
  }

  /// Moves the empty rows to the last lanes, so that no two others end at one position.
  INGOT_FN void close_gaps(span<Index>& row) {
    const u32 kept = group.where(row.first < row.end) >> (warp_lane() - group.lane);
    if (!any_lane((kept & (kept + 1)) != 0)) return;
    int source = 0;
    INGOT_UNROLL
    for (int step = 16; step > 0; step /= 2) {
      if (__popc(kept & ((1U << (source + step)) - 1)) <= group.lane) source += step;
    }
    left = from_member(left, source, group.width);
    row = {from_member(row.first, source, group.width), from_member(row.end, source, group.width)};
    if (group.lane >= __popc(kept)) row = {};
  }

  /// The group's lanes get neighbouring products from `first`. Each counts the rows that end before its own.
  INGOT_FN product<Index, T> at(position first) const {
    const bool passed = end <= first;
    const bool ends_here = !passed && end - first < group.width;
    const u32 ends = warp_or(ends_here ? (group.members & -group.members) << (end - first) : 0);
    const int turn = __popc(ends & group.members & (2 * earlier_lanes() + 1));
    const int source = __popc(group.where(passed)) + turn;
    const position place = first + group.lane;
    const auto in_b = static_cast<Index>(place + from_member(shift, source, group.width));
    const bool present = place < total;
    // Idle lanes load b's first entry, since to choose after the load would be to wait for it.
    const Index loaded = present ? in_b : 0;
    return {x.b_column(loaded), from_member(left, source, group.width), x.b_value(loaded),
            present ? turn : -1};
  }

  /// Calls visit(product) for the products from `first`, and again every `stride`. A group ends early by
  /// returning false. The next products are loaded while these are visited.
  template <class Visit>
  INGOT_FN void for_each(Visit visit, position first, position stride) {
    product<Index, T> next = at(first);
    for (bool more = any_lane(first < total); more;) {
      const product<Index, T> now = next;
      first += stride;
      more = any_lane(first < total);
      if (more) next = at(first);
      if (!visit(now)) {
        total = 0;
        next.turn = -1;
      }
    }
  }

  template <class Visit>
  INGOT_FN void for_each(Visit visit) {
    for_each(visit, 0, group.width);
  }
};

template <class Index>
INGOT_FN void skip(span<Index>& terms, int count) {
  terms.first += min(terms.end - terms.first, Index{count});
}

/// A set of columns in shared memory, by open addressing. It must never fill.
template <class Index>
struct column_table {
  Index* slots;
  int bits;

  /// Puts `column` in if it is not there. Returns its slot.
  INGOT_FN u32 insert(Index column, bool& added) const {
    for (u32 slot = home_slot(column, bits);; slot = following(slot)) {
      const Index held = atomic_compare_exchange(slots + slot, no_column<Index>, column);
      added = held == no_column<Index>;
      if (added || held == column) return slot;
    }
  }

  /// The slot of a column that is there.
  INGOT_FN u32 find(Index column) const {
    u32 slot = home_slot(column, bits);
    while (slots[slot] != column) slot = following(slot);
    return slot;
  }

  INGOT_FN u32 following(u32 slot) const { return (slot + 1) & ((1U << bits) - 1); }
};

/// A warp fills Count elements, 16 bytes at a time.
template <int Count, class T>
INGOT_FN void fill_shared(T* first, T value) {
  constexpr int width = 16 / sizeof(T);
  struct alignas(16) vector {
    T at[width];
  } copies;
  INGOT_UNROLL
  for (int i = 0; i < width; ++i) copies.at[i] = value;
  INGOT_UNROLL
  for (int i = 0; i < Count / width; i += 32) reinterpret_cast<vector*>(first)[i + warp_lane()] = copies;
}

}  // namespace ingot::kernel::spgemm
