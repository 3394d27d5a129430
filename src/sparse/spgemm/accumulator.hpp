#pragma once

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "fusion/kernel/complex_ops.hpp"
#include "sparse/spgemm/backend.hpp"
#include "sparse/spgemm/column_order.hpp"
#include "sparse/spgemm/product_stream.hpp"

namespace ingot::detail::sparse::spgemm {

using kernel::i64;
using kernel::spgemm::no_column;
using kernel::spgemm::no_value;
using kernel::spgemm::operands;

/// One row at a time, in a table that is sized by the row: a hash table, or else a slot for each column of
/// the row's extent if that is no larger.
template <class Index, class T>
class accumulator {
 public:
  /// Given `all_columns`, every row has a slot for each of so many, and need not be looked over first.
  accumulator(const problem& work, const kernel::spgemm::arguments& bound, i64 all_columns)
      : x_{bound}, products_(x_, work.b.offsets.size() - 1), all_columns_(all_columns) {
    make_room(all_columns, all_columns);
    table_ = {columns_.data(), 0, true, 0};
  }

  Index count(i64 row) {
    if (all_columns_ > 0) return count_by_stamps(row);
    const Index size = gather(row);
    for (Index i = 0; i < size; ++i) columns_[used_[i]] = no_column<Index>;
    return size;
  }

  /// Adds up the row, and returns how many columns it has. Call write() next.
  Index gather(i64 row, i64 most_columns = no_column<Index>) {
    if (all_columns_ == 0) prepare(row, most_columns);
    return table_.direct ? add_up<true>(row) : add_up<false>(row);
  }

  /// Writes the gathered row in order, and empties the table.
  void write(Index size, Index* sorted, T* values) {
    if (table_.direct && !x_.values_only && size <= most_ranked<Index>) {
      // Here the slots are in the columns' order.
      const Index lowest = table_.lowest;
      for_each_ranked(used_.data(), size, [&](i64 slot, i64 rank) {
        sorted[rank] = static_cast<Index>(lowest + slot);
        values[rank] = sums_[slot];
        release(slot);
      });
      return;
    }
    if (!x_.values_only) list_in_order(size, sorted);
    for (Index i = 0; i < size; ++i) values[i] = sums_[table_.slot_of(sorted[i])];
    for (Index i = 0; i < size; ++i) release(used_[i]);
  }

  void fill(i64 row) {
    const Index first = x_.c_offset(row);
    const Index size = x_.c_offset(row + 1) - first;
    if (size > 0) write(gather(row, size), &x_.c_column(first), &x_.c_value(first));
  }

 private:
  struct table {
    const Index* columns;
    int bits;
    bool direct;
    Index lowest;

    /// Where the column is, or else where it should go.
    i64 slot_of(Index column) const {
      if (direct) return column - lowest;
      i64 slot = kernel::spgemm::home_slot(column, bits);
      while (columns[slot] != column && columns[slot] != no_column<Index>)
        slot = (slot + 1) & ((1L << bits) - 1);
      return slot;
    }
  };

  void prepare(i64 row, i64 most_columns) {
    i64 products = 0;
    Index lowest = no_column<Index>;
    Index highest = 0;
    for (Index at = x_.a_offset(row); at < x_.a_offset(row + 1); ++at) {
      const Index first = x_.b_offset(x_.a_column(at));
      const Index end = x_.b_offset(x_.a_column(at) + 1);
      if (first == end) continue;
      products += end - first;
      lowest = std::min(lowest, x_.b_column(first));
      highest = std::max(highest, x_.b_column(end - 1));
    }
    const i64 extent = products > 0 ? highest - lowest + 1 : 0;
    const i64 most = std::min({products, extent, most_columns});
    // Room is cheap while the table stays in the cache, and each collision is a branch mispredicted.
    const int bits =
        static_cast<int>(std::bit_width<kernel::u64>(std::max(most, std::min(8 * most, 4096L)) + 15)) + 1;
    const bool direct = extent <= std::max(1L << bits, std::min(64 * products, 1L << 18));
    make_room(direct ? extent : 1L << bits, most);
    table_ = {columns_.data(), bits, direct, lowest};
  }

  void make_room(std::size_t slots, std::size_t entries) {
    if (slots > columns_.size()) {
      columns_.resize(slots, no_column<Index>);
      sums_.resize(slots);
    }
    if (entries + rank_block > used_.size()) used_.resize(entries + rank_block);
  }

  void release(i64 slot) {
    columns_[slot] = no_column<Index>;
    sums_[slot] = {};
  }

  /// Each slot holds the last row that met it, so nothing needs clearing.
  Index count_by_stamps(i64 row) {
    const auto stamp = static_cast<Index>(row);
    Index* const stamps = columns_.data();
    Index size = 0;
    products_.for_each(row, [&](Index column, T) { size += std::exchange(stamps[column], stamp) != stamp; });
    return size;
  }

  template <bool IsDirect>
  [[gnu::noinline]] Index add_up(i64 row) {
    // Copies that no store can alias.
    const table places{table_.columns, table_.bits, IsDirect, table_.lowest};
    Index* const columns = columns_.data();
    T* const sums = sums_.data();
    auto* const used = used_.data();
    i64 size = 0;
    products_.for_each(row, [&](Index column, [[maybe_unused]] T product) {
      const i64 slot = places.slot_of(column);
      // Whether a column is new cannot be predicted, so nothing branches on it.
      used[size] = slot;
      size += std::exchange(columns[slot], column) != column;
      if constexpr (!kernel::same<T, no_value>) sums[slot] = kernel::op::add(sums[slot], product);
    });
    return static_cast<Index>(size);
  }

  void list_in_order(Index size, Index* sorted) {
    met_.resize(size + rank_block);
    for (Index i = 0; i < size; ++i) met_[i] = columns_[used_[i]];
    sort_columns<Index>(met_.data(), size, sorted, marks_);
  }

  operands<Index, T> x_;
  product_stream<Index, T> products_;
  i64 all_columns_;
  table table_{};
  std::vector<Index> columns_;
  std::vector<T> sums_;
  std::vector<kernel::wrapping<Index>> used_;
  std::vector<Index> met_;
  std::vector<kernel::u64> marks_;
};

}  // namespace ingot::detail::sparse::spgemm
