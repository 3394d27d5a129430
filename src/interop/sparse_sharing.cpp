#include "ingot/interop/sparse_sharing.hpp"

#include <algorithm>

#include "core/node.hpp"
#include "ingot/interop/sharing.hpp"
#include "sparse/checks.hpp"
#include "sparse/entries.hpp"
#include "sparse/offsets.hpp"
#include "sparse/storage.hpp"

namespace ingot::detail::sparse {

using ingot::sparse::compressed_arrays;
using ingot::sparse::format;
using ingot::sparse::matrix;

namespace {

compressed_arrays parts_of(const matrix& a) {
  return a.format() == format::csr ? csr_parts(a) : csc_parts(a);
}

}  // namespace

matrix share_compressed(const char* operation, format kind, const dims& shape,
                        const compressed_arrays& parts) {
  require_matrix_shape(operation, shape);
  const bool by_rows = kind == format::csr;
  const char* line = by_rows ? "row" : "column";
  const dims lines = by_rows ? shape : dims{shape[1], shape[0]};
  require_compressed(operation, line, lines, parts.offsets, parts.indices, parts.values);
  const array values = stored_as(parts.values, value_type_for(parts.values.dtype()));
  csr a = tidied(operation, lines[1], parts.offsets, parts.indices, values, line);
  // The values are the same only if no entry has moved, and then the given indices can replace their copy.
  if (&node_of(a.values) == &node_of(values) && parts.indices.dtype() == a.columns().dtype()) {
    a.places = make_pattern(a.rows(), a.cols(), a.offsets(), stored_as(parts.indices, a.columns().dtype()));
  }
  return by_rows ? matrix_of(a) : matrix_of_columns(a);
}

compressed_arrays lend_compressed(const char* operation, const matrix& a, format kind, dtype type,
                                  dtype index) {
  require_side(operation, a.device(), side::host);
  if (a.format() != kind) {
    fail<value_error>(operation, "the matrix is in {} format, not {}; convert it with asformat()",
                      to_string(a.format()), to_string(kind));
  }
  if (a.dtype() != type) fail<type_error>(operation, "the matrix holds {}, not {}", a.dtype(), type);
  compressed_arrays parts = parts_of(a);
  if (parts.indices.dtype() != index) {
    fail<type_error>(operation, "the matrix has indices of {}, not {}", parts.indices.dtype(), index);
  }
  return parts;
}

compressed_arrays convert_compressed(const char* operation, const matrix& a, format kind, dtype type,
                                     std::int64_t greatest) {
  if (std::max({a.rows(), a.cols(), a.nnz()}) > greatest) {
    fail<size_error>(operation, "shape {} with {} entries is too large for indices up to {}", a.shape(),
                     a.nnz(), greatest);
  }
  return parts_of((a.dtype() == type ? a : a.astype(type)).asformat(kind));
}

void fail_uncompressed(const char* operation) {
  fail<value_error>(operation,
                    "the matrix has gaps between its rows or columns; call makeCompressed() first");
}

}  // namespace ingot::detail::sparse
