#include <algorithm>

#include "ingot/creation.hpp"
#include "ingot/eval.hpp"
#include "ingot/manipulation.hpp"
#include "ingot/sparse/build.hpp"
#include "ingot/views.hpp"
#include "sparse/checks.hpp"
#include "sparse/entries.hpp"
#include "sparse/kernel/build_stencil.hpp"
#include "sparse/kernel/entries_combine.hpp"

// Matrices whose pattern follows a rule.
namespace ingot::sparse {

using namespace detail;
using namespace detail::sparse;

matrix diags(const dims& shape, const std::vector<array>& diagonals,
             const std::vector<std::int64_t>& offsets) {
  constexpr const char* operation = "diags";
  require_matrix_shape(operation, shape);
  if (diagonals.empty() || diagonals.size() != offsets.size()) {
    fail<value_error>(operation, "it has {} diagonals and {} offsets", diagonals.size(), offsets.size());
  }
  refuse_recording(operation);
  const device where = diagonals[0].device();
  const dtype index = index_type_for(shape[0], shape[1], 0);
  std::vector<array> rows;
  std::vector<array> columns;
  std::vector<array> values;
  for (std::size_t i = 0; i < offsets.size(); ++i) {
    const std::int64_t k = offsets[i];
    if (k < -shape[0] || k > shape[1]) fail<index_error>(operation, "shape {} has no diagonal {}", shape, k);
    const diagonal_span span(shape, k);
    const array& given = diagonals[i];
    require_same_device(operation, where, given.device());
    if (!broadcasts_to(given.shape(), {span.length})) {
      fail<shape_error>(operation, "diagonal {} has length {}, not shape {}", k, span.length, given.shape());
    }
    rows.push_back(arange(span.length, index, where) + span.row);
    columns.push_back(arange(span.length, index, where) + span.column);
    values.push_back(broadcast_to(given, {span.length}));
  }
  const array all = concat(values);
  return matrix_of(assemble(shape[0], shape[1], concat(rows), concat(columns),
                            stored_as(all, value_type_for(all.dtype()))));
}

matrix diags(const array& diagonal) {
  const std::int64_t n = diagonal.size();
  require_values("diags", diagonal, {n}, diagonal.device());
  const array offsets = eval(arange(n + 1, index_type_for(n, n, n), diagonal.device()));
  return matrix_of({make_pattern(n, n, offsets, row_starts(offsets)),
                    copied_as(diagonal, value_type_for(diagonal.dtype()))});
}

matrix identity(std::int64_t n, dtype type, device where) {
  require_matrix_shape("identity", {n, n});
  require_value_type("identity", type);
  return diags(ones({n}, type, where));
}

matrix kron(const matrix& a, const matrix& b) {
  constexpr const char* operation = "kron";
  require_same_device(operation, a.device(), b.device());
  const auto times = [&](std::int64_t x, std::int64_t y) {
    if (y == 0 || x <= longest_side / y) return x * y;
    fail<size_error>(operation, "the product of shapes {} and {} is too large", a.shape(), b.shape());
  };
  const std::int64_t rows = times(a.rows(), b.rows());
  const std::int64_t cols = times(a.cols(), b.cols());
  const std::int64_t entries = times(a.nnz(), b.nnz());
  const dtype index = index_type_for(rows, cols, entries);
  const dtype type = result_type(a.dtype(), b.dtype());
  const array columns = empty({entries}, index, a.device());
  const array values = empty({entries}, type, a.device());
  const csr outer = csr_of(a);
  const csr inner = csr_of(b);
  const array lengths =
      expand_dims(row_lengths(outer.offsets()).astype(index), 1) * row_lengths(inner.offsets());
  const array offsets = offsets_from_lengths(reshape(lengths, {rows}), index);
  with_index_and_value(index, type, [&]<class Index, class T>(Index, T) {
    step call(operation, a.device());
    const auto view = [&](const csr& x) {
      return read_rows<Index>(call, stored_as(x.offsets(), index), stored_as(x.columns(), index));
    };
    for_each_entry<Index>(call, offsets, entries,
                          kernel::entrywise::kron_entry<Index, T>{
                              view(outer), call.read<T>(stored_as(outer.values, type)), view(inner),
                              call.read<T>(stored_as(inner.values, type)), static_cast<Index>(b.rows()),
                              static_cast<Index>(b.cols()), call.read<Index>(offsets),
                              call.write<Index>(columns), call.write<T>(values)});
  });
  return matrix_of({make_pattern(rows, cols, offsets, columns), values});
}

matrix poisson(const dims& grid, dtype type, device where) {
  constexpr const char* operation = "poisson";
  if (grid.empty() || grid.size() > 3)
    fail<shape_error>(operation, "grid {} needs one to three extents", grid);
  require_value_type(operation, type);
  const std::int64_t n = checked_size(operation, grid, complex128);
  if (n == 0) return identity(0, type, where);
  std::int64_t entries = n;
  for (const std::int64_t extent : grid) entries += 2 * (n - n / extent);
  dims box = grid;
  while (box.size() < 3) box.insert(0, 1);
  const dtype index = index_type_for(n, n, entries);
  const array offsets = empty({n + 1}, index, where);
  const array columns = empty({entries}, index, where);
  const array values = empty({entries}, type, where);
  with_index_and_real(index, type, [&]<class Index, class Real>(Index, Real) {
    step call(operation, where);
    call.for_each(n,
                  kernel::sparse::poisson_row<Index, Real>{{Index(box[0]), Index(box[1]), Index(box[2])},
                                                           Real(2 * grid.size()),
                                                           is_complex(type) ? 2 : 1,
                                                           call.write<Index>(offsets),
                                                           call.write<Index>(columns),
                                                           call.write<Real>(values)},
                  default_grain / 8);
  });
  return matrix_of({make_pattern(n, n, offsets, columns), values});
}

}  // namespace ingot::sparse
