#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace ingot::detail::sparse {

template <class Index, class Value>
struct placed_value {
  Index row;
  Index col;
  Value value;
};

/// Turns the entries of a band of rows, in the file's order, into CSR rows.
template <class Index, class Value>
class band_rows {
 public:
  using triplets = std::span<const placed_value<Index, Value>>;

  /// `ends` is the CSR offsets without the first.
  band_rows(Index* ends, Index* columns, Value* values) : ends_(ends), columns_(columns), values_(values) {}

  /// Fills rows from `first` to before `end`, and the entries from `start`. Returns the end of those entries.
  Index fill(std::span<const triplets> parts, std::int64_t first, std::int64_t end, Index start) {
    // The end of each row counts its entries, then points at its start, and moves on as they arrive.
    std::fill(ends_ + first, ends_ + end, 0);
    for (const triplets part : parts) {
      for (const auto& item : part) ++ends_[item.row];
    }
    std::exclusive_scan(ends_ + first, ends_ + end, ends_ + first, start);
    for (const triplets part : parts) {
      for (const auto& item : part) {
        const Index at = ends_[item.row]++;
        columns_[at] = item.col;
        values_[at] = item.value;
      }
    }
    if (is_in_order(first, end, start)) return ends_[end - 1];
    Index kept = start;
    for (std::int64_t row = first; row < end; ++row) {
      if (!std::is_sorted(columns_ + start, columns_ + ends_[row])) sort(start, ends_[row]);
      kept = add_repeats(start, ends_[row], kept);
      start = std::exchange(ends_[row], kept);
    }
    return kept;
  }

 private:
  /// Whether the columns rise everywhere but between rows. Counting saves a mispredicted branch for each row.
  bool is_in_order(std::int64_t first, std::int64_t end, Index start) const {
    const Index last = ends_[end - 1];
    Index falls = 0;
    for (Index at = start + 1; at < last; ++at) falls += columns_[at - 1] >= columns_[at];
    for (std::int64_t row = first; row < end; start = ends_[row++]) {
      const Index at = ends_[row];
      if (at > start && at < last) falls -= columns_[at - 1] >= columns_[at];
    }
    return falls == 0;
  }

  /// Stable, so that repeats add in the file's order.
  void sort(Index start, Index end) {
    order_.clear();
    for (Index at = start; at < end; ++at) order_.emplace_back(columns_[at], at - start);
    std::sort(order_.begin(), order_.end());
    unsorted_.assign(values_ + start, values_ + end);
    for (const auto& [column, place] : order_) {
      columns_[start] = column;
      values_[start++] = unsorted_[static_cast<std::size_t>(place)];
    }
  }

  /// Moves a row back to `to`, and returns its new end.
  Index add_repeats(Index start, Index end, Index to) {
    for (Index at = start; at < end; ++at) {
      if (at > start && columns_[at] == columns_[to - 1]) {
        values_[to - 1] += values_[at];
      } else {
        columns_[to] = columns_[at];
        values_[to++] = values_[at];
      }
    }
    return to;
  }

  Index* ends_;
  Index* columns_;
  Value* values_;
  std::vector<std::pair<Index, Index>> order_;
  std::vector<Value> unsorted_;
};

}  // namespace ingot::detail::sparse
