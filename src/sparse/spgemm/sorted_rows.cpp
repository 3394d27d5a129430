#include "sparse/spgemm/sorted_rows.hpp"

#include <algorithm>

#include "ingot/creation.hpp"
#include "ingot/scan.hpp"
#include "ingot/sort.hpp"
#include "sparse/kernel/spgemm_expand.hpp"

namespace ingot::detail::sparse::spgemm {

using kernel::i64;
using namespace kernel::spgemm;

namespace {

/// The batch's products by key, those of one key in the order of a's columns.
sort_by_key_result sorted_products(const problem& work, const row_batch& batch) {
  const device where = work.where();
  const array origins = empty({batch.terms, 2}, int64, where);
  const array lengths = empty({batch.terms}, int64, where);
  array keys = empty({batch.products}, int64, where);
  const array products = empty({batch.products}, work.type(), where);
  with_index_and_value(work.index(), work.type(), [&]<class Index, class T>(Index, T) {
    step call("list products", where);
    const arguments bound = work.bind(call);
    auto* const origin = call.write<kernel::pack<i64, 2>>(origins);
    const row_runs terms{call.read<i64>(batch.rows), call.read<i64>(batch.term_starts), batch.rows.size()};
    call.for_each_on_gpu(batch.terms, list_terms<Index>{{bound}, terms, origin, call.write<i64>(lengths)});
    call.for_each_on_gpu(batch.products,
                         list_products<Index, T>{{bound},
                                                 origin,
                                                 call.read<i64>(offsets_from_lengths(lengths, int64)),
                                                 batch.terms,
                                                 work.cols,
                                                 call.write<i64>(keys),
                                                 call.write<T>(products)});
  });
  if (batch.rows.size() <= UINT32_MAX / work.cols) keys = keys.astype(uint32);
  return sort_by_key(keys, products);
}

}  // namespace

std::vector<row_batch> batches_of(const problem& work, std::vector<sorted_row> rows) {
  // They were listed in no fixed order, and a sum's rounding depends on its place in the batch.
  std::ranges::sort(rows, {}, &sorted_row::row);
  const i64 most_items = std::max<i64>(1 << 20, (work.a.columns.size() + work.b.columns.size()) / 4);
  std::vector<row_batch> batches;
  for (auto next = rows.begin(); next != rows.end();) {
    std::vector<i64> members;
    std::vector<i64> starts;
    i64 terms = 0;
    i64 products = 0;
    do {
      members.push_back(next->row);
      starts.push_back(terms);
      terms += next->terms;
      products += next->products;
    } while (++next != rows.end() && std::max(terms + next->terms, products + next->products) <= most_items &&
             std::ssize(members) < INT64_MAX / work.cols);
    batches.push_back(
        {asarray(members, int64, work.where()), asarray(starts, int64, work.where()), terms, products});
  }
  return batches;
}

batch_sums::batch_sums(const problem& work, const row_batch& batch, const array* sizes)
    : rows_(batch.rows), starts_(empty(rows_.shape(), int64, work.where())) {
  const sort_by_key_result products = sorted_products(work, batch);
  const reduce_by_key_result totals = reduce_by_key(products.keys, products.values);
  keys_ = totals.keys.astype(int64);
  sums_ = totals.values;
  step call("bound rows", work.where());
  with_index_type(work.index(), [&]<class Index>(Index) {
    call.for_each_on_gpu(
        rows_.size(),
        bound_rows<Index>{call.read<i64>(rows_), call.read<i64>(keys_), keys_.size(), work.cols,
                          call.write<i64>(starts_), sizes != nullptr ? call.write<Index>(*sizes) : nullptr});
  });
}

void batch_sums::place(const problem& work, const parts& c, bool values_only) const {
  step call("place sums", work.where());
  const arguments bound = work.bind(call, c, values_only);
  with_index_and_value(work.index(), work.type(), [&]<class Index, class T>(Index, T) {
    call.for_each_on_gpu(entries(), place_sums<Index, T>{{bound},
                                                         call.read<i64>(rows_),
                                                         call.read<i64>(starts_),
                                                         call.read<i64>(keys_),
                                                         call.read<T>(sums_),
                                                         work.cols});
  });
}

}  // namespace ingot::detail::sparse::spgemm
