#include "ingot/sparse/build.hpp"

#include "core/fail.hpp"
#include "ingot/ingot.hpp"
#include "parallel/step.hpp"
#include "sparse/csr.hpp"
#include "sparse/kernel/build_stencil.hpp"

namespace ingot::sparse {

using namespace detail;
using namespace detail::sparse;

matrix from_triplets(const dims& shape, const array& rows, const array& columns, const array& values) {
  constexpr const char* operation = "from_triplets";
  if (shape.size() != 2 || shape[0] < 0 || shape[1] < 0) fail<shape_error>(operation, "bad shape {}", shape);
  if (values.ndim() != 1 || rows.shape() != values.shape() || columns.shape() != values.shape()) {
    fail<shape_error>(operation, "it needs three vectors of one length");
  }
  const array row = rows.astype(int64);
  const array column = columns.astype(int64);
  if (any(row < 0 || row >= shape[0] || column < 0 || column >= shape[1])) {
    fail<index_error>(operation, "an entry is outside shape {}", shape);
  }
  return matrix_of(assemble(shape[0], shape[1], row, column, values.astype(value_type_for(values.dtype()))));
}

matrix from_csr(const dims& shape, const array& offsets, const array& columns, const array& values) {
  const array entries = arange(columns.size(), int64, columns.device());
  return from_triplets(shape, searchsorted(offsets, entries, {.side = side::right}) - 1, columns, values);
}

matrix from_dense(const array& x) {
  if (x.ndim() != 2) fail<shape_error>("from_dense", "it needs two axes, not shape {}", x.shape());
  const std::vector<array> places = nonzero(x);
  return from_triplets(x.shape(), places[0], places[1], copy_if(x, x != 0));
}

array to_dense(const matrix& a) {
  const csr rows = csr_of(a);
  const array result = zeros(a.shape(), a.dtype(), a.device());
  if (a.nnz() > 0) put(result, entry_rows(*rows.places).astype(int64) * a.cols() + rows.columns(), rows.values);
  return result;
}

matrix poisson(const dims& grid, dtype type, device where) {
  constexpr const char* operation = "poisson";
  if (grid.empty() || grid.size() > 3) fail<shape_error>(operation, "grid {} needs one to three extents", grid);
  if (type != value_type_for(type)) fail<type_error>(operation, "a sparse matrix cannot hold {}", type);
  const std::int64_t n = checked_size(operation, grid, complex128);
  std::int64_t entries = n;
  for (const std::int64_t extent : grid) entries += n == 0 ? 0 : 2 * (n - n / extent);
  dims box = grid;
  while (box.size() < 3) box.insert(0, 1);
  const dtype index = index_type_for(n, n, entries);
  const array offsets = n == 0 ? zeros({1}, index, where) : empty({n + 1}, index, where);
  const array columns = empty({entries}, index, where);
  const array values = empty({entries}, type, where);
  const auto fill = [&]<class Index, class Real>(Index, Real) {
    step call(operation, where);
    call.for_each(n, kernel::sparse::poisson_row<Index, Real>{
                         {Index(box[0]), Index(box[1]), Index(box[2])}, Real(2 * grid.size()),
                         is_complex(type) ? 2 : 1, call.write<Index>(offsets), call.write<Index>(columns),
                         call.write<Real>(values)});
  };
  const auto fill_with = [&](auto i) { real_type(type) == float32 ? fill(i, 0.0F) : fill(i, 0.0); };
  index == int32 ? fill_with(kernel::i32()) : fill_with(kernel::i64());
  return matrix_of({make_pattern(n, n, offsets, columns), values});
}

}  // namespace ingot::sparse
