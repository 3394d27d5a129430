#pragma once

#include "fusion/stored.hpp"
#include "parallel/step.hpp"
#include "sparse/csr.hpp"
#include "sparse/kernel/entries.hpp"

// The pieces that operations on entries are made of. Index arrays that go together have one type.
namespace ingot::detail::sparse {

/// Calls body(row, position) for each of so many entries. Once `stop` is set, it may leave some out.
template <class Index, class Body>
void for_each_entry(step& call, const array& offsets, std::int64_t entries, const Body& body,
                    kernel::entrywise::flags stop = {}) {
  using namespace kernel::entrywise;
  const walk<Index, Body> all{call.read<Index>(offsets), static_cast<Index>(offsets.size() - 1),
                              static_cast<Index>(entries), stop, body};
  call.for_each(divide_up(entries, walk_span) * (call.on_gpu() ? 32 : 1), all, default_grain / walk_span);
}

template <class Index>
kernel::entrywise::rows_view<Index> read_rows(step& call, const array& offsets, const array& columns) {
  return {call.read<Index>(offsets), call.read<Index>(columns)};
}

/// Calls function(Index()) with the kernels' type for int32 or int64.
template <class Function>
void with_index_type(dtype index, Function function) {
  index == int32 ? function(kernel::i32()) : function(kernel::i64());
}

/// Calls function(Index(), T()).
template <class Function>
void with_index_and_value(dtype index, dtype type, Function function) {
  with_index_type(index, [&](auto i) { with_value(type, [&](auto value) { function(i, value); }); });
}

/// Calls function(Index(), Real()), with the type of the values' parts.
template <class Function>
void with_index_and_real(dtype index, dtype type, Function function) {
  with_index_type(index, [&](auto i) { real_type(type) == float32 ? function(i, 0.0F) : function(i, 0.0); });
}

/// Calls function(Index(), Word()), for code that only moves values.
template <class Function>
void with_index_and_word(dtype index, dtype type, Function function) {
  using kernel::algorithm::word;
  with_index_type(index, [&](auto i) {
    if (itemsize(type) == 4) return function(i, word<4>());
    itemsize(type) == 8 ? function(i, word<8>()) : function(i, word<16>());
  });
}

/// As stored_as, but never sharing x's memory.
array copied_as(const array& x, dtype type);
/// x[positions], which are known to be in range.
array gathered(const array& x, const array& positions);
/// target[positions] = values, for positions that are in range and distinct.
void scatter(const array& target, const array& positions, const array& values);

inline array row_starts(const array& offsets) { return offsets(slice(-1)); }
inline array row_ends(const array& offsets) { return offsets(slice(1, {})); }
inline array row_lengths(const array& offsets) { return row_ends(offsets) - row_starts(offsets); }
/// Running totals from 0, with one more element than `lengths`.
array offsets_from_lengths(const array& lengths, dtype index);
/// Where each of so many rows starts in an ascending vector of rows, and then its length.
array offsets_from_rows(const array& sorted_rows, std::int64_t rows);
array rows_from_offsets(const array& offsets, std::int64_t entries);

/// Row i of the result holds a's entries from starts[i] up to ends[i], which lie in one row.
csr stretches(const csr& a, const array& starts, const array& ends);

/// The start and length of diagonal k, which is from -rows to cols.
struct diagonal_span {
  diagonal_span(const dims& shape, std::int64_t k)
      : row(std::max(-k, 0L)), column(std::max(k, 0L)), length(std::min(shape[0] - row, shape[1] - column)) {}

  std::int64_t row;
  std::int64_t column;
  std::int64_t length;
};

/// The sum of each row's values.
array row_totals(const array& offsets, const array& values);

/// A stable sort by keys below `count`.
struct grouping {
  /// Where each key's group starts, and then the total.
  array offsets;
  /// The old position of each element.
  array order;
  /// `companion`, in the new order.
  array moved;
};

/// Both vectors are contiguous.
grouping group_by(const array& keys, std::int64_t count, const array& companion);

/// From rows whose columns may be out of order, or repeat. The offsets are valid, and the result may share
/// them and the values. A column out of range is an index_error that says which `line` holds it.
csr tidied(const char* operation, std::int64_t cols, const array& offsets, const array& columns,
           const array& values, const char* line = "row");

}  // namespace ingot::detail::sparse
