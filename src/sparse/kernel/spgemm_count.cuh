#pragma once

#include "sparse/kernel/spgemm_walk.cuh"

namespace ingot::kernel::spgemm {

/// Counts rows' columns in hash tables, and gives each row its route. The number of products says little
/// about a row's size, so each is tried in a small table, then in a whole warp's, and only then listed as
/// long.
template <class Index>
struct count_by_hashing : operands<Index, no_value> {
  static constexpr int threads = count_threads;
  static constexpr int slot_bits_per_lane = 5;
  static constexpr int slots_per_warp = 32 << slot_bits_per_lane;
  /// A row of a with more entries than this for each lane goes to more lanes.
  static constexpr int most_terms_per_lane = 64;
  static constexpr int products_per_lane = 64;

  struct row_count {
    /// Negative if the row was given up.
    int size;
    int products;
  };

  INGOT_FN row_count count_row(const lane_group& group, span<Index> terms, Index* slots) const {
    const int bits = group.bits + slot_bits_per_lane;
    const column_table<Index> table{slots + (group.index << bits), bits};
    __syncwarp();
    fill_shared<slots_per_warp>(slots, no_column<Index>);
    __syncwarp();

    const int limit = large_share * group.width;
    int size = terms.end - terms.first > most_terms_per_lane * group.width ? limit + 1 : 0;
    int products = 0;
    for (;; skip(terms, group.width)) {
      if (size > limit) terms = {};
      if (!any_lane(terms.first < terms.end)) break;
      product_batch<Index, no_value> batch(*this, group, terms);
      products += static_cast<int>(min(batch.total, wrapping<Index>{1 << 20}));
      batch.for_each([&](const product<Index, no_value>& each) {
        bool added = false;
        if (each.present()) table.insert(each.column, added);
        size += __popc(group.where(added));
        return size <= limit;
      });
    }
    return {size > limit ? -1 : size, products};
  }

  /// The fewest lanes that hold the row, share its work and, where rows are few, keep the warp busy.
  INGOT_FN int route_of(row_count row) const {
    if (row.size < 0) return in_pieces;
    if (row.size > 32 * small_share) return by_large_table;
    int bits = by_4_lanes;
    while (bits < by_32_lanes && (row.size > small_share << bits ||
                                  row.products > products_per_lane << bits || this->tile_rows << bits < 32)) {
      ++bits;
    }
    return bits;
  }

  /// Each lane has a row, which is counted if `pending`.
  INGOT_FN row_count count_tile(i64 row, bool pending, Index* slots) const {
    span<Index> terms;
    if (pending) terms = {this->a_offset(row), this->a_offset(row + 1)};
    row_count mine{-1, 0};
#pragma unroll 1
    for (int bits = this->counting_lanes;; bits = by_32_lanes) {
      const lane_group group(bits);
      const u32 waiting = lanes_where(pending && mine.size < 0);
      int turn = pending && mine.size < 0 ? __popc(waiting & earlier_lanes()) : -1;
      for (int left = __popc(waiting); left > 0; left -= 32 >> bits, turn -= 32 >> bits) {
        const int owner = deal(group, turn);
        const span<Index> dealt{from_member(terms.first, owner), from_member(terms.end, owner)};
        const row_count found = count_row(group, owner < 0 ? span<Index>{} : dealt, slots);
        const int leader = turn * group.width;
        const row_count returned{from_member(found.size, leader), from_member(found.products, leader)};
        if (leader >= 0 && leader < 32) mine = returned;
      }
      if (!any_lane(bits < by_32_lanes && pending && mine.size < 0)) return mine;
    }
  }

  INGOT_FN void operator()() const {
    __shared__ __align__(16) Index slots[threads / 32][slots_per_warp];

    const int lane = warp_lane();
    const i64 warp = (i64{blockIdx.x} * threads + threadIdx.x) / 32;
    const i64 stride = i64{gridDim.x} * (threads / 32) * this->tile_rows;
    i64 total = 0;
    u32 used = 0;
    for (i64 first = warp * this->tile_rows; any_lane(first < this->count); first += stride) {
      const i64 row = first + lane;
      const bool present = lane < this->tile_rows && row < this->count;
      const bool pending = present && !(this->after_merging && this->routes[row] == merged);
      if (present && !pending) {
        total += this->c_size(row);
        used |= 1U << merged;
      }
      if (!any_lane(pending)) continue;
      const row_count found = count_tile(row, pending, pin_shared(slots[threadIdx.x / 32]));
      if (!pending) continue;
      const int way = route_of(found);
      this->routes[row] = way;
      this->c_size(row) = max(found.size, 0);
      total += max(found.size, 0);
      used |= 1U << way;
      if (way == in_pieces) this->long_row(atomic_add(this->tallies + long_rows, i64{1})) = row;
    }

    total = warp_total(total);
    used = warp_or(used);
    if (lane > 0) return;
    atomic_add(this->tallies + entries, total);
    atomic_or(reinterpret_cast<u32*>(this->tallies + routes_used), used);
  }
};

}  // namespace ingot::kernel::spgemm
