#pragma once

#include "sparse/kernel/entries.hpp"

// Checking and restoring the order of each row's columns.
namespace ingot::kernel::entrywise {

/// Copies columns, and finds what is wrong with them.
template <class Index, class Given>
struct inspect_column {
  static constexpr const char* source = "sparse/kernel/entries_order.hpp";
  enum : u8 { outside, descent, repeat, kinds };

  const Index* offsets;
  const Given* given;
  u64 cols;
  Index* columns;
  flags found;

  INGOT_FN void operator()(Index row, Index k) const {
    const Given column = given[k];
    const bool ascends = k == offsets[row] || column > given[k - 1];
    columns[k] = static_cast<Index>(column);
    if (static_cast<u64>(column) >= cols) found.set(outside);
    if (!ascends) found.set(column == given[k - 1] ? repeat : descent);
  }
};

template <class Index>
struct mark_unsorted {
  static constexpr const char* source = "sparse/kernel/entries_order.hpp";

  rows_view<Index> a;
  flags unsorted;

  INGOT_FN void operator()(Index row, Index k) const {
    if (k > a.offsets[row] && a.columns[k] < a.columns[k - 1]) unsorted.set(row);
  }
};

/// A stable sort in which each entry counts those that belong before it. Long rows are left, and marked.
template <class Index>
struct rank_in_row {
  static constexpr const char* source = "sparse/kernel/entries_order.hpp";

  rows_view<Index> a;
  const u32* unsorted;
  Index longest;
  Index* order;
  bool* left;

  INGOT_FN void operator()(Index row, Index k) const {
    const Index first = a.offsets[row];
    const Index end = a.offsets[row + 1];
    const bool is_long = end - first > longest;
    Index place = k;
    if (unsorted[row] != 0 && !is_long) {
      const Index column = a.columns[k];
      place = first;
      for (Index other = first; other < end; ++other) place += a.columns[other] < column + (other < k);
    }
    left[k] = unsorted[row] != 0 && is_long;
    order[place] = k;
  }
};

/// Marks the first of each run of one column in a sorted row.
template <class Index>
struct mark_distinct {
  static constexpr const char* source = "sparse/kernel/entries_order.hpp";

  rows_view<Index> a;
  bool* distinct;

  INGOT_FN void operator()(Index row, Index k) const {
    distinct[k] = k == a.offsets[row] || a.columns[k] != a.columns[k - 1];
  }
};

}  // namespace ingot::kernel::entrywise
