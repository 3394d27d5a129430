#include "sparse/csr.hpp"

#include "ingot/ingot.hpp"

namespace ingot::detail::sparse {
namespace {

template <int Tag>
struct kept_csr {
  csr value;
};

template <int Tag, class Make>
csr keep(const csr& a, Make make) {
  return a.derived->get<kept_csr<Tag>>([&] { return kept_csr<Tag>{make()}; })->value;
}

struct transposition {
  std::shared_ptr<const pattern> places;
  array source;
};

array offsets_of(const array& sorted_rows, std::int64_t rows) {
  return searchsorted(sorted_rows, arange(rows + 1, int64, sorted_rows.device()));
}

}  // namespace

std::shared_ptr<const pattern> make_pattern(std::int64_t rows, std::int64_t cols, array offsets,
                                            array columns) {
  const dtype type = index_type_for(rows, cols, columns.size());
  const auto stored = [type](array x) {
    if (x.dtype() != type) x = std::move(x).astype(type);
    return eval(x.is_contiguous() ? x : x.copy());
  };
  // NOLINTNEXTLINE(modernize-make-shared): an aggregate that cannot be moved.
  return std::shared_ptr<const pattern>(
      new pattern{rows, cols, stored(std::move(offsets)), stored(std::move(columns))});
}

csr transposed(const csr& a) {
  return keep<0>(a, [&] {
    const auto plan = a.places->derived.get<transposition>([&] {
      const array order = argsort(a.columns());
      return transposition{make_pattern(a.cols(), a.rows(), offsets_of(take(a.columns(), order), a.cols()),
                                        take(entry_rows(*a.places), order)),
                           order};
    });
    return csr{plan->places, take(a.values, plan->source, {.mode = index_mode::clip})};
  });
}

csr conjugated(const csr& a) {
  if (!is_complex(a.type())) return a;
  return keep<1>(a, [&] { return csr{a.places, eval(conj(a.values).copy())}; });
}

csr converted(const csr& a, dtype type) {
  if (type == a.type()) return a;
  return {a.places, eval(a.values.astype(type))};
}

array entry_rows(const pattern& places) {
  const dtype type = places.offsets.dtype();
  const array entries = arange(places.columns.size(), type, places.offsets.device());
  return eval((searchsorted(places.offsets, entries, {.side = side::right}) - 1).astype(type));
}

csr assemble(std::int64_t rows, std::int64_t cols, const array& row, const array& column,
             const array& values) {
  if (values.size() == 0) {
    return {make_pattern(rows, cols, zeros({rows + 1}, int64, values.device()), column), values};
  }
  const array key = row.astype(int64) * cols + column;
  const auto sorted = sort_by_key(key, values);
  const auto [keys, totals] = reduce_by_key(sorted.keys, sorted.values);
  const array starts = arange(rows + 1, int64, values.device()) * cols;
  return {make_pattern(rows, cols, searchsorted(keys, starts), keys % cols), eval(totals)};
}

}  // namespace ingot::detail::sparse
