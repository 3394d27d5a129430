#include "sparse/entries.hpp"

#include "algorithm/compaction.hpp"
#include "ingot/algorithm.hpp"
#include "ingot/creation.hpp"
#include "ingot/eval.hpp"
#include "ingot/indexing.hpp"
#include "ingot/reduction.hpp"
#include "ingot/scan.hpp"
#include "sparse/kernel/entries_sum.hpp"

namespace ingot::detail::sparse {

using namespace kernel::entrywise;

array copied_as(const array& x, dtype type) { return eval(x.astype(type)); }

array gathered(const array& x, const array& positions) {
  if (x.size() == 0) return zeros(positions.shape(), x.dtype(), x.device());
  return take(x, positions, {.mode = index_mode::clip});
}

void scatter(const array& target, const array& positions, const array& values) {
  if (positions.size() > 0)
    put(target, positions, values, {.mode = index_mode::clip, .deterministic = false});
}

array offsets_from_lengths(const array& lengths, dtype index) {
  return cumulative_sum(lengths, {.dtype = index, .include_initial = true});
}

array offsets_from_rows(const array& sorted_rows, std::int64_t rows) {
  const dtype index = sorted_rows.dtype();
  return stored_as(searchsorted(sorted_rows, arange(rows + 1, index, sorted_rows.device())), index);
}

array rows_from_offsets(const array& offsets, std::int64_t entries) {
  array rows = empty({entries}, offsets.dtype(), offsets.device());
  with_index_type(offsets.dtype(), [&]<class Index>(Index) {
    step call("rows of entries", rows.device());
    for_each_entry<Index>(call, offsets, entries, note_row<Index>{call.write<Index>(rows)});
  });
  return rows;
}

array entry_rows(const pattern& places) { return rows_from_offsets(places.offsets, places.columns.size()); }

csr stretches(const csr& a, const array& starts, const array& ends) {
  const dtype index = a.offsets().dtype();
  const array offsets = offsets_from_lengths(ends - starts, index);
  const auto entries = offsets(-1).item<std::int64_t>();
  const array columns = empty({entries}, index, a.where());
  const array values = empty({entries}, a.type(), a.where());
  with_index_and_word(index, a.type(), [&]<class Index, class Word>(Index, Word) {
    step call("copy rows", a.where());
    for_each_entry<Index>(
        call, offsets, entries,
        copy_stretch<Index, Word>{call.read<Index>(stored_as(starts, index)), call.read<Index>(a.columns()),
                                  call.read<Word>(a.values), call.read<Index>(offsets),
                                  call.write<Index>(columns), call.write<Word>(values)});
  });
  return {make_pattern(starts.size(), a.cols(), offsets, columns), values};
}

bool same_places(const pattern& a, const pattern& b) {
  return &a == &b || (a.rows == b.rows && a.cols == b.cols && a.columns.size() == b.columns.size() &&
                      (all(a.offsets == b.offsets) && all(a.columns == b.columns)).item<bool>());
}

csr filtered(const csr& a, const array& mask) {
  if (a.entries() == 0) return a;
  const array offsets = gathered(offsets_from_lengths(eval(mask), a.offsets().dtype()), a.offsets());
  if (offsets(-1).item<std::int64_t>() == a.entries()) return a;
  const algorithm::compaction kept("drop entries", mask);
  return {make_pattern(a.rows(), a.cols(), offsets, kept.selected(a.columns())), kept.selected(a.values)};
}

array row_totals(const array& offsets, const array& values) {
  const std::int64_t rows = offsets.size() - 1;
  const int part_bits = is_complex(values.dtype()) ? 1 : 0;
  array sums = empty({rows}, values.dtype(), values.device());
  with_index_and_real(offsets.dtype(), values.dtype(), [&]<class Index, class Real>(Index, Real) {
    using body = sum_rows<Index, Real>;
    const array block_sums = empty({values.size() / body::block << part_bits}, float64, values.device());
    step call("sum rows", values.device());
    body pass{call.read<Index>(offsets),      static_cast<Index>(rows),
              call.read<Real>(values),        part_bits,
              call.write<double>(block_sums), nullptr};
    call.for_each(block_sums.size(), pass, default_grain / body::block);
    pass.sums = call.write<Real>(sums);
    call.for_each(sums.size() << part_bits, pass, default_grain / (values.size() / (rows + 1) + 1) + 1);
  });
  return sums;
}

}  // namespace ingot::detail::sparse
