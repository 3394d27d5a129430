#include "core/fail.hpp"
#include "ingot/algorithm.hpp"
#include "ingot/creation.hpp"
#include "ingot/eval.hpp"
#include "ingot/indexing.hpp"
#include "ingot/reduction.hpp"
#include "ingot/sort.hpp"
#include "sparse/entries.hpp"
#include "sparse/kernel/entries_order.hpp"

namespace ingot::detail::sparse {
namespace {

using namespace kernel::entrywise;
using kernel::u32;

/// Rows that are being put in order.
struct loose_rows {
  array offsets;
  array columns;
  array values;
};

struct inspection {
  /// A copy, in the offsets' type.
  array columns;
  bool outside;
  bool descents;
  bool repeats;
};

inspection inspect(const array& offsets, const array& columns, std::int64_t cols) {
  const array given = stored_as(columns, columns.dtype() == int32 ? int32 : int64);
  const array copy = empty(given.shape(), offsets.dtype(), given.device());
  using kinds = inspect_column<int, int>;
  const array found = zeros({int{kinds::kinds}}, uint32, given.device());
  with_index_type(offsets.dtype(), [&]<class Index>(Index) {
    with_index_type(given.dtype(), [&]<class Given>(Given) {
      step call("check columns", given.device());
      for_each_entry<Index>(call, offsets, given.size(),
                            inspect_column<Index, Given>{call.read<Index>(offsets),
                                                         call.read<Given>(given),
                                                         static_cast<kernel::u64>(cols),
                                                         call.write<Index>(copy),
                                                         {call.write<u32>(found)}});
    });
  });
  const std::vector<u32> has = found.to_vector<u32>();
  return {copy, has[kinds::outside] != 0, has[kinds::descent] != 0, has[kinds::repeat] != 0};
}

/// Sorts the entries at these positions, which are whole rows, as one list: by column, and then by row.
void sort_long_rows(const loose_rows& a, const array& positions, const array& order) {
  const array by_column = sort_by_key(gathered(a.columns, positions), positions).values;
  const array rows = gathered(rows_from_offsets(a.offsets, a.columns.size()), by_column);
  const grouping by_row = group_by(rows, a.offsets.size() - 1, stored_as(by_column, rows.dtype()));
  scatter(order, positions, by_row.moved);
}

loose_rows sorted_rows(const loose_rows& a) {
  const device where = a.columns.device();
  const std::int64_t entries = a.columns.size();
  const array unsorted = zeros({a.offsets.size() - 1}, uint32, where);
  const array order = empty_like(a.columns);
  const array left = empty({entries}, boolean, where);
  with_index_type(order.dtype(), [&]<class Index>(Index) {
    step call("sort rows", where);
    const rows_view<Index> view = read_rows<Index>(call, a.offsets, a.columns);
    const flags marks{call.write<u32>(unsorted)};
    for_each_entry<Index>(call, a.offsets, entries, mark_unsorted<Index>{view, marks});
    const Index longest = call.on_gpu() ? 512 : 192;
    for_each_entry<Index>(
        call, a.offsets, entries,
        rank_in_row<Index>{view, marks.words, longest, call.write<Index>(order), call.write<bool>(left)});
  });
  if (const array positions = flatnonzero(left); positions.size() > 0) sort_long_rows(a, positions, order);
  return {a.offsets, gathered(a.columns, order), gathered(a.values, order)};
}

loose_rows with_repeats_added(const loose_rows& a) {
  const std::int64_t entries = a.columns.size();
  const dtype index = a.offsets.dtype();
  const array distinct = empty({entries + 1}, boolean, a.columns.device());
  distinct(-1) = true;
  with_index_type(index, [&]<class Index>(Index) {
    step call("find repeats", distinct.device());
    for_each_entry<Index>(
        call, a.offsets, entries,
        mark_distinct<Index>{read_rows<Index>(call, a.offsets, a.columns), call.write<bool>(distinct)});
  });
  if (all(distinct)) return a;
  const array bounds = flatnonzero(distinct);
  return {gathered(offsets_from_lengths(distinct, index), a.offsets), gathered(a.columns, row_starts(bounds)),
          row_totals(bounds, a.values)};
}

[[noreturn]] void fail_outside(const char* operation, const char* line, std::int64_t limit,
                               const array& offsets, const array& columns) {
  const array wide = columns.astype(int64);
  const auto k = find_if(wide, wide < 0 || wide >= limit).item<std::int64_t>();
  fail<index_error>(operation, "{} {} has index {}, which is not from 0 to {}", line,
                    count_nonzero(row_ends(offsets) <= k).item<std::int64_t>(), wide(k).item<std::int64_t>(),
                    limit - 1);
}

}  // namespace

csr tidied(const char* operation, std::int64_t cols, const array& offsets, const array& columns,
           const array& values, const char* line) {
  const std::int64_t rows = offsets.size() - 1;
  const array own_offsets = stored_as(offsets, index_type_for(rows, cols, columns.size()));
  const inspection seen = inspect(own_offsets, columns, cols);
  if (seen.outside) fail_outside(operation, line, cols, offsets, columns);
  loose_rows a{own_offsets, seen.columns, stored_as(values, values.dtype())};
  if (seen.descents) a = sorted_rows(a);
  if (seen.descents || seen.repeats) a = with_repeats_added(a);
  return {make_pattern(rows, cols, a.offsets, a.columns), a.values};
}

csr assemble(std::int64_t rows, std::int64_t cols, const array& row, const array& column,
             const array& values) {
  constexpr const char* operation = "from_triplets";
  const dtype index = index_type_for(rows, cols, values.size());
  const array keys = stored_as(row, index);
  if (all(row_starts(keys) <= row_ends(keys))) {
    return tidied(operation, cols, offsets_from_rows(keys, rows), column, copied_as(values, values.dtype()));
  }
  const grouping by_row = group_by(keys, rows, stored_as(column, index));
  return tidied(operation, cols, by_row.offsets, by_row.moved, gathered(values, by_row.order));
}

}  // namespace ingot::detail::sparse
