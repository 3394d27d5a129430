#include "ingot/sparse/build.hpp"

#include "algorithm/compaction.hpp"
#include "ingot/algorithm.hpp"
#include "ingot/creation.hpp"
#include "ingot/eval.hpp"
#include "ingot/reduction.hpp"
#include "sparse/checks.hpp"
#include "sparse/entries.hpp"
#include "sparse/offsets.hpp"
#include "sparse/storage.hpp"

namespace ingot::detail::sparse {
namespace {

/// Indices in a type that every comparison here can use. Unsigned ones too large for it become negative.
array signed_indices(const array& x, std::int64_t limit) {
  return x.dtype() == int32 && limit <= INT32_MAX ? x : x.astype(int64);
}

void require_offsets(const char* operation, const char* line, const array& offsets, std::int64_t entries) {
  const array wide = offsets.astype(int64);
  const array falls = row_ends(wide) < row_starts(wide);
  if (!(any(falls) || wide(0) != 0 || wide(-1) != entries)) return;
  const auto at = [&](std::int64_t i) { return wide(i).item<std::int64_t>(); };
  if (at(0) != 0) fail<value_error>(operation, "{} 0 starts at {}, not 0", line, at(0));
  const auto first = find_if(falls, falls).item<std::int64_t>();
  if (first < falls.size()) {
    fail<value_error>(operation, "{} {} starts at {} but ends at {}", line, first, at(first), at(first + 1));
  }
  fail<value_error>(operation, "the last {} ends at {}, but there are {} entries", line, at(-1), entries);
}

}  // namespace

void require_compressed(const char* operation, const char* line, const dims& shape, const array& offsets,
                        const array& indices, const array& values) {
  require_matrix_shape(operation, shape);
  require_values(operation, values, {values.size()}, values.device());
  require_indices(operation, indices, values.shape(), values.device(), "indices");
  require_indices(operation, offsets, {shape[0] + 1}, values.device(), "offsets");
  refuse_recording(operation);
  require_offsets(operation, line, offsets, values.size());
}

csr from_compressed(const char* operation, const char* line, const dims& shape, const array& offsets,
                    const array& indices, const array& values) {
  require_compressed(operation, line, shape, offsets, indices, values);
  return tidied(operation, shape[1], copied_as(offsets, index_type_for(shape[0], shape[1], values.size())),
                indices, copied_as(values, value_type_for(values.dtype())), line);
}

csr from_entries(const char* operation, const dims& shape, const array& rows, const array& columns,
                 const array& values) {
  require_matrix_shape(operation, shape);
  require_values(operation, values, {values.size()}, values.device());
  require_indices(operation, rows, values.shape(), values.device(), "rows");
  require_indices(operation, columns, values.shape(), values.device(), "columns");
  refuse_recording(operation);
  const auto outside = [](const array& x, std::int64_t limit) {
    const array index = signed_indices(x, limit);
    return index < 0 || index >= limit;
  };
  const array bad = outside(rows, shape[0]) || outside(columns, shape[1]);
  if (any(bad)) {
    const auto k = find_if(bad, bad).item<std::int64_t>();
    fail<index_error>(operation, "entry {}, at ({}, {}), is outside shape {}", k,
                      rows(k).item<std::int64_t>(), columns(k).item<std::int64_t>(), shape);
  }
  return assemble(shape[0], shape[1], rows, columns, stored_as(values, value_type_for(values.dtype())));
}

}  // namespace ingot::detail::sparse

namespace ingot::sparse {

using namespace detail::sparse;
using detail::stored_as;

matrix from_triplets(const dims& shape, const array& rows, const array& columns, const array& values) {
  return matrix_of(from_entries("from_triplets", shape, rows, columns, values));
}

matrix from_csr(const dims& shape, const array& offsets, const array& columns, const array& values) {
  return matrix_of(from_compressed("from_csr", "row", shape, offsets, columns, values));
}

matrix from_dense(const array& x) {
  constexpr const char* operation = "from_dense";
  require_matrix_shape(operation, x.shape());
  const dtype type = value_type_for(x.dtype());
  const detail::algorithm::compaction kept(operation, x != 0);
  const array positions = kept.positions();
  const array offsets = searchsorted(positions, arange(x.shape(0) + 1, int64, x.device()) * x.shape(1));
  return matrix_of({make_pattern(x.shape(0), x.shape(1), offsets, positions % std::max(x.shape(1), 1L)),
                    stored_as(kept.selected(x), type)});
}

array to_dense(const matrix& a) {
  array result = zeros(a.shape(), a.dtype(), a.device());
  const csr lines = lines_of(a);
  const array line = entry_rows(*lines.places).astype(int64);
  const array index = lines.columns().astype(int64);
  scatter(result, a.format() == format::csc ? index * a.cols() + line : line * a.cols() + index,
          lines.values);
  return result;
}

}  // namespace ingot::sparse
