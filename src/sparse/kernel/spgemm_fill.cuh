#pragma once

#include "sparse/kernel/spgemm_walk.cuh"

// Groups of lanes add up rows, or pieces of long rows, in hash tables in shared memory.
namespace ingot::kernel::spgemm {

template <class Index>
INGOT_FN void order_pair(Index& low, Index& high) {
  const Index least = min(low, high);
  high = max(low, high);
  low = least;
}

/// Sorts each lane's keys, given that they rise and then fall, or the reverse, in runs of Length.
template <int Length, class Index, int Share>
INGOT_FN void merge_in_lane(Index (&keys)[Share]) {
  INGOT_UNROLL
  for (int step = Length / 2; step > 0; step /= 2) {
    INGOT_UNROLL
    for (int i = 0; i < Share; ++i) {
      if ((i & step) == 0) order_pair(keys[i], keys[i | step]);
    }
  }
}

template <int Length, class Index, int Share>
INGOT_FN void sort_in_lane(Index (&keys)[Share]) {
  if constexpr (Length > 2) sort_in_lane<Length / 2>(keys);
  INGOT_UNROLL
  for (int i = 0; i < Share; ++i) {
    if ((i & Length / 2) == 0) order_pair(keys[i], keys[i ^ (Length - 1)]);
  }
  merge_in_lane<Length / 2>(keys);
}

/// A bitonic sort of `size` columns, Share in each lane's registers. No group has more than `longest`.
template <int Share, class Index>
INGOT_FN void sort_columns(const lane_group& group, Index* columns, int size, int longest) {
  struct alignas(16) share {
    Index keys[Share];
  };
  share& place = reinterpret_cast<share*>(columns)[group.lane];
  share mine = place;
  INGOT_UNROLL
  for (int i = 0; i < Share; ++i) {
    if (group.lane * Share + i >= size) mine.keys[i] = no_column<Index>;
  }
  sort_in_lane<Share>(mine.keys);

  const auto exchange = [&](const share& offered, int partner, bool upper) {
    INGOT_UNROLL
    for (int i = 0; i < Share; ++i) {
      const Index other = __shfl_xor_sync(whole_warp, offered.keys[i], partner);
      mine.keys[i] = upper ? max(mine.keys[i], other) : min(mine.keys[i], other);
    }
  };
#pragma unroll 1
  for (int sorted = 1; sorted * Share < longest; sorted *= 2) {
    share reversed;
    INGOT_UNROLL
    for (int i = 0; i < Share; ++i) reversed.keys[i] = mine.keys[Share - 1 - i];
    exchange(reversed, 2 * sorted - 1, (group.lane & sorted) != 0);
#pragma unroll 1
    for (int step = sorted / 2; step > 0; step /= 2) exchange(mine, step, (group.lane & step) != 0);
    merge_in_lane<Share>(mine.keys);
  }
  place = mine;
}

/// A warp's shared memory, which its groups divide among them. Tables are at most half full.
template <class Index, class T, int Share>
struct alignas(16) warp_tables {
  static constexpr int slots_per_lane = 2 * Share;
  static constexpr int slots = 32 * slots_per_lane;

  T sums[slots];
  Index columns[slots];
  /// The columns that were met.
  Index met[32 * Share];

  static INGOT_FN warp_tables& of_this_warp() {
    return *pin_shared(dynamic_shared<warp_tables>() + threadIdx.x / 32);
  }

  /// Makes the entries of c at `places` from the entries `terms` of a. Given a `window` of columns, it
  /// leaves out the products beyond.
  INGOT_FN void fill(const operands<Index, T>& x, const lane_group& group, span<Index> terms,
                     span<Index> places, bool values_only, span<Index> window = {}) {
    const int start = (group.index << group.bits) * slots_per_lane;
    const column_table<Index> table{columns + start, group.bits + __popc(slots_per_lane - 1)};
    T* const sum_at = sums + start;
    Index* const list = met + start / 2;
    __syncwarp();
    fill_shared<slots>(sums, T{});
    fill_shared<slots>(columns, no_column<Index>);
    __syncwarp();

    for (int listed = 0; any_lane(terms.first < terms.end); skip(terms, group.width)) {
      product_batch<Index, T>(x, group, terms, window).for_each([&](const product<Index, T>& each) {
        bool added = false;
        const u32 slot = each.present() ? table.insert(each.column, added) : 0;
        if (!values_only) {
          const u32 adders = group.where(added);
          if (added) list[listed + __popc(adders & earlier_lanes())] = each.column;
          listed += __popc(adders);
        }
        // One row of b at a time, so that no two lanes meet and each sum follows the order of a's columns.
        const T term = op::multiply(each.left, each.right);
#pragma unroll 1
        for (int now = 0, last = warp_max(each.turn); now <= last; ++now) {
          if (now == each.turn) sum_at[slot] = op::add(sum_at[slot], term);
          __syncwarp();
        }
        return true;
      });
    }

    const int size = places.end - places.first;
    if (!values_only) sort_columns<Share>(group, list, size, warp_max(size));
    __syncwarp();
#pragma unroll 1
    for (int i = group.lane; i < size; i += group.width) {
      Index& column = x.c_column(places.first + i);
      const Index wanted = values_only ? column : list[i];
      if (!values_only) column = wanted;
      x.c_value(places.first + i) = sum_at[table.find(wanted)];
    }
  }
};

/// A warp takes the rows of a tile whose routes are for tables with this Share, the widest first.
template <class Index, class T, int Share>
struct fill_by_hashing : operands<Index, T> {
  static constexpr int threads = table_threads;

  /// The lanes that a route asks for, as a power of two; 0 if it is not for this kernel.
  static INGOT_FN int lanes_of(int way) {
    if constexpr (Share == large_share) return way == by_large_table ? by_32_lanes : 0;
    return way <= by_32_lanes ? way : 0;
  }

  INGOT_FN void operator()() const {
    const i64 row = (i64{blockIdx.x} * threads + threadIdx.x) / 32 * this->tile_rows + warp_lane();
    int wanted = warp_lane() < this->tile_rows && row < this->count ? lanes_of(this->routes[row]) : 0;
    span<Index> terms;
    span<Index> places;
    if (wanted > 0) {
      terms = {this->a_offset(row), this->a_offset(row + 1)};
      places = {this->c_offset(row), this->c_offset(row + 1)};
    }
    while (any_lane(wanted > 0)) {
      const int bits = warp_max(wanted);
      const lane_group group(Share == large_share ? by_32_lanes : bits);
      // Narrower rows take the groups that are left over.
      const u32 widest = lanes_where(wanted == bits);
      const u32 others = lanes_where(wanted > 0) & ~widest;
      const int turn = wanted == 0      ? -1
                       : wanted == bits ? __popc(widest & earlier_lanes())
                                        : __popc(widest) + __popc(others & earlier_lanes());
      const int owner = deal(group, turn);
      if (turn < 32 >> group.bits) wanted = 0;
      const auto dealt = [&](span<Index> mine) {
        const span<Index> theirs{from_member(mine.first, owner), from_member(mine.end, owner)};
        return owner < 0 ? span<Index>{} : theirs;
      };
      warp_tables<Index, T, Share>::of_this_warp().fill(*this, group, dealt(terms), dealt(places),
                                                        this->values_only);
    }
  }
};

/// A warp makes the values of one piece of a long row, whose columns are known.
template <class Index, class T>
struct fill_pieces : operands<Index, T> {
  static constexpr int threads = table_threads;

  INGOT_FN void operator()() const {
    const i64 warp = (i64{blockIdx.x} * threads + threadIdx.x) / 32;
    if (warp >= this->count) return;
    const auto [row, first] = this->piece_list[warp];
    const span<Index> places{static_cast<Index>(first),
                             static_cast<Index>(min(first + piece_length, i64{this->c_offset(row + 1)}))};
    const span<Index> window{this->c_column(places.first), this->c_column(places.end - 1) + 1};
    warp_tables<Index, T, piece_share>::of_this_warp().fill(
        *this, lane_group(by_32_lanes), {this->a_offset(row), this->a_offset(row + 1)}, places, true, window);
  }
};

}  // namespace ingot::kernel::spgemm
