#pragma once

#include "sparse/kernel/spgemm_walk.cuh"

// A thread makes a row by merging a few short rows of b, with their heads in registers. The columns come out
// in order, with no table and no sort.
namespace ingot::kernel::spgemm {

template <class Index, class T>
struct merger {
  static constexpr int ways = merged_rows_of_b;

  const operands<Index, T>& x;
  span<Index> rest[ways];
  Index heads[ways];
  T left[ways];
  T right[ways];

  INGOT_FN merger(const operands<Index, T>& x, span<Index> terms) : x(x) {
    INGOT_UNROLL
    for (int j = 0; j < ways; ++j) {
      left[j] = right[j] = {};
      if (j < terms.end - terms.first) {
        const Index k = x.a_column(terms.first + j);
        left[j] = x.a_value(terms.first + j);
        rest[j] = {x.b_offset(k), x.b_offset(k + 1)};
      }
    }
  }

  INGOT_FN void load_head(int j, bool wanted) {
    if (wanted) heads[j] = no_column<Index>;
    const bool there = wanted & (rest[j].first < rest[j].end);
    if (there) heads[j] = x.b_column(rest[j].first);
    if (there) right[j] = x.b_value(rest[j].first);
  }

  INGOT_FN void start() {
    INGOT_UNROLL
    for (int j = 0; j < ways; ++j) load_head(j, true);
  }

  INGOT_FN Index least() const {
    Index column = heads[0];
    INGOT_UNROLL
    for (int j = 1; j < ways; ++j) column = min(column, heads[j]);
    return column;
  }

  /// Moves past the least column, and returns its value.
  INGOT_FN T take(Index column) {
    T sum{};
    if constexpr (!same<T, no_value>) {
      INGOT_UNROLL
      for (int j = 0; j < ways; ++j) {
        if (heads[j] == column) sum = op::add(sum, op::multiply(left[j], right[j]));
      }
    }
    INGOT_UNROLL
    for (int j = 0; j < ways; ++j) {
      const bool found = heads[j] == column;
      if (found) ++rest[j].first;
      load_head(j, found);
    }
    return sum;
  }
};

/// Chooses the rows to merge, and counts them.
template <class Index>
struct count_by_merging : operands<Index, no_value> {
  static constexpr int threads = merge_threads;
  /// Rows of b this close share cache lines.
  static constexpr int near = 32;

  INGOT_FN void operator()() const {
    const i64 row = i64{blockIdx.x} * threads + threadIdx.x;
    span<Index> terms;
    if (row < this->count) terms = {this->a_offset(row), this->a_offset(row + 1)};
    const bool few = terms.end - terms.first <= merged_rows_of_b;
    merger<Index, no_value> rows(*this, few ? terms : span<Index>{});

    // A merge comes back to each row of b many times. Unless the lanes' rows are neighbours, they push each
    // other out of the cache in between.
    Index products = 0;
    int locality = 0;
    INGOT_UNROLL
    for (const span<Index>& each : rows.rest) {
      const Index length = each.end - each.first;
      const Index distance = each.first - __shfl_xor_sync(whole_warp, each.first, 1);
      products += length;
      if (length > 0) locality += length == 1 || (distance >= -near && distance <= near) ? 1 : -1;
    }
    const bool chosen = warp_total(locality) >= 0 && few && products <= merged_products;
    if (row >= this->count) return;
    this->routes[row] = chosen ? merged : by_4_lanes;
    if (!chosen) return;

    rows.start();
    Index size = 0;
    for (Index column; (column = rows.least()) != no_column<Index>; ++size) rows.take(column);
    this->c_size(row) = size;
  }
};

/// The rows wait in shared memory, so that the warp writes them as one run: stores to parts of memory sectors
/// would take longer than all the rest.
template <class Index, class T>
struct fill_by_merging : operands<Index, T> {
  static constexpr int threads = merge_threads;

  /// The gaps keep rows of any one size in different banks.
  struct stage {
    T* values;
    Index* columns;

    static INGOT_FN int slot(int entry) { return entry + entry / 32; }
  };

  INGOT_FN stage stage_of_this_warp() const {
    const int slots = stage::slot(this->staged_entries);
    T* const values = dynamic_shared<T>();
    auto* const columns = reinterpret_cast<Index*>(values + threads / 32 * slots);
    return {values + threadIdx.x / 32 * slots, columns + threadIdx.x / 32 * slots};
  }

  INGOT_FN void operator()() const {
    const i64 row = i64{blockIdx.x} * threads + threadIdx.x;
    span<Index> terms;
    span<Index> places;
    if (row < this->count && this->routes[row] == merged) {
      terms = {this->a_offset(row), this->a_offset(row + 1)};
      places = {this->c_offset(row), this->c_offset(row + 1)};
    }
    const int size = places.end - places.first;
    merger<Index, T> rows(*this, terms);
    rows.start();

    const stage staged = stage_of_this_warp();
    const int end = lane_group(by_32_lanes).running_sum(size);
    // One round takes every row, unless they are longer than most.
    for (u32 waiting = lanes_where(size > 0); waiting != 0;) {
      const int start = from_member(end - size, __ffs(waiting) - 1);
      const bool fits = size > 0 && end > start && end - start <= this->staged_entries;
#pragma unroll 1
      for (int entry = end - size - start; fits && entry < end - start; ++entry) {
        const Index column = rows.least();
        staged.columns[stage::slot(entry)] = column;
        staged.values[stage::slot(entry)] = rows.take(column);
      }
      __syncwarp();
      waiting &= ~lanes_where(fits);
      write(staged, fits, end - start, places.end);
      __syncwarp();
    }
  }

  /// Rows with other routes split the staged entries into runs, each with its own distance to its place in c.
  INGOT_FN void write(const stage& staged, bool present, int end, Index end_in_c) const {
    int first = 0;
    for (u32 left = lanes_where(present); left != 0;) {
      const Index distance = from_member(end_in_c - end, __ffs(left) - 1);
      const u32 run = lanes_where(present && end_in_c - end == distance);
      const int last = from_member(end, 31 - __clz(run));
      // Lane 0 keeps to multiples of 32.
#pragma unroll 4
      for (int entry = first - (distance + first) % 32 + warp_lane(); entry < last; entry += 32) {
        if (entry < first) continue;
        if (!this->values_only) this->c_column(distance + entry) = staged.columns[stage::slot(entry)];
        this->c_value(distance + entry) = staged.values[stage::slot(entry)];
      }
      first = last;
      left &= ~run;
    }
  }
};

}  // namespace ingot::kernel::spgemm
