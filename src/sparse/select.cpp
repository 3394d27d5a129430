#include <algorithm>

#include "ingot/algorithm.hpp"
#include "ingot/creation.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/indexing.hpp"
#include "ingot/reduction.hpp"
#include "ingot/sparse/arithmetic.hpp"
#include "sparse/checks.hpp"
#include "sparse/entries.hpp"
#include "sparse/storage.hpp"

// Choosing and moving entries.
namespace ingot::sparse {

using namespace detail::sparse;
using namespace kernel::entrywise;
using detail::fail;
using detail::step;

namespace {

std::int64_t nearest_diagonal(const matrix& a, std::int64_t k) { return std::clamp(k, -a.rows(), a.cols()); }

/// The position of each row's first entry on or above diagonal k.
array diagonal_places(const csr& a, std::int64_t k) {
  array places = empty({a.rows()}, a.offsets().dtype(), a.where());
  with_index(*a.places, [&]<class Index>(Index) {
    step call("find diagonal", a.where());
    call.for_each(a.rows(), find_diagonal<Index>{read_rows<Index>(call, a.offsets(), a.columns()), k,
                                                 a.cols(), call.write<Index>(places)});
  });
  return places;
}

array checked_inverse(const char* name, const array& order, std::int64_t n, device where) {
  constexpr const char* operation = "permute";
  require_indices(operation, order, {n}, where, name);
  const array all = arange(n, index_type_for(n, n, n), where);
  const array wide = order.astype(int64);
  array inverse = full_like(all, -1);
  if (const array outside = wide < 0 || wide >= n; any(outside)) {
    fail<index_error>(operation, "the order of the {} holds {}, which is not from 0 to {}", name,
                      wide(find_if(wide, outside).item<std::int64_t>()).item<std::int64_t>(), n - 1);
  }
  if (n > 0) put(inverse, order, all, {.mode = index_mode::clip});
  if (any(inverse < 0)) {
    fail<value_error>(operation, "the order of the {} lacks {}", name,
                      find(inverse, -1).item<std::int64_t>());
  }
  return inverse;
}

}  // namespace

array diagonal(const matrix& a, std::int64_t k) {
  diagonal_span span(a.shape(), nearest_diagonal(a, k));
  if (a.format() == format::csc) std::swap(span.row, span.column);
  const csr lines = lines_of(a);
  array result = empty({span.length}, a.dtype(), a.device());
  with_index_and_word(lines.offsets().dtype(), a.dtype(), [&]<class Index, class Word>(Index, Word) {
    step call("diagonal", a.device());
    call.for_each(span.length,
                  read_diagonal<Index, Word>{read_rows<Index>(call, lines.offsets(), lines.columns()),
                                             call.read<Word>(lines.values), span.row, span.column,
                                             call.write<Word>(result)});
  });
  return result;
}

matrix tril(const matrix& a, std::int64_t k) {
  refuse_recording("tril");
  const csr x = csr_of(a);
  return matrix_of(stretches(x, row_starts(x.offsets()), diagonal_places(x, nearest_diagonal(a, k) + 1)));
}

matrix triu(const matrix& a, std::int64_t k) {
  refuse_recording("triu");
  const csr x = csr_of(a);
  return matrix_of(stretches(x, diagonal_places(x, nearest_diagonal(a, k)), row_ends(x.offsets())));
}

matrix drop_zeros(const matrix& a, double tolerance) {
  if (!(tolerance >= 0)) fail<value_error>("drop_zeros", "the tolerance is {}, not 0 or more", tolerance);
  refuse_recording("drop_zeros");
  const csr x = csr_of(a);
  const array kept = tolerance == 0 ? x.values != 0 : !(abs(x.values).astype(float64) <= tolerance);
  return unborrowed(matrix_of(filtered(x, kept)));
}

matrix permute(const matrix& a, const line_vectors& orders) {
  refuse_recording("permute");
  csr x = csr_of(a);
  if (orders.rows) {
    checked_inverse("rows", *orders.rows, a.rows(), a.device());
    x = stretches(x, gathered(x.offsets(), *orders.rows), gathered(row_ends(x.offsets()), *orders.rows));
  }
  if (orders.columns) {
    const array inverse = checked_inverse("columns", *orders.columns, a.cols(), a.device());
    x = tidied("permute", x.cols(), x.offsets(), gathered(inverse, x.columns()), x.values);
  }
  return unborrowed(matrix_of(x));
}

}  // namespace ingot::sparse
