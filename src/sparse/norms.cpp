#include "ingot/elementwise.hpp"
#include "ingot/eval.hpp"
#include "ingot/reduction.hpp"
#include "ingot/scan.hpp"
#include "ingot/sort.hpp"
#include "ingot/sparse/arithmetic.hpp"
#include "sparse/checks.hpp"
#include "sparse/entries.hpp"
#include "sparse/storage.hpp"

namespace ingot::sparse {

using namespace detail::sparse;

namespace {

array greatest(const array& magnitudes) { return reduce(magnitudes, combine::max, 0); }

/// The sums of the columns that have entries, and perhaps of others.
array some_column_totals(const csr& a, const array& terms) {
  if (a.cols() > 2 * a.entries()) {
    const auto [columns, sorted] = sort_by_key(a.columns(), terms);
    return reduce_by_key(columns, sorted).values;
  }
  const grouping by_column = group_by(a.columns(), a.cols(), a.columns());
  return row_totals(by_column.offsets, gathered(terms, by_column.order));
}

}  // namespace

array row_sums(const matrix& a) {
  const csr x = csr_of(a);
  return row_totals(x.offsets(), x.values);
}

array column_sums(const matrix& a) { return row_sums(transpose(a)); }

array norm(const matrix& a, linalg::matrix_order ord) {
  const csr lines = lines_of(a);
  if (ord.name == linalg::frobenius) return linalg::vector_norm(lines.values);
  if (ord.name || (ord.number != 1 && ord.number != inf)) {
    detail::fail<value_error>("norm", "the order of a sparse matrix's norm is frobenius, 1 or inf");
  }
  const array magnitudes = eval(abs(lines.values));
  const bool along_lines = (ord.number == 1) == (a.format() == format::csc);
  return greatest(along_lines ? row_totals(lines.offsets(), magnitudes)
                              : some_column_totals(lines, magnitudes));
}

array max_norm(const matrix& a) { return greatest(abs(lines_of(a).values)); }

}  // namespace ingot::sparse
