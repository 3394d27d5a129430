#include "ingot/sparse/formats.hpp"

#include "ingot/algorithm.hpp"
#include "ingot/creation.hpp"
#include "ingot/elementwise.hpp"
#include "ingot/reduction.hpp"
#include "ingot/sparse/arithmetic.hpp"
#include "ingot/views.hpp"
#include "parallel/failure_flag.hpp"
#include "sparse/checks.hpp"
#include "sparse/entries.hpp"
#include "sparse/storage.hpp"

namespace ingot::sparse {

using namespace detail::sparse;
using detail::fail;
using detail::stored_as;

namespace {

const storage& in_format(const char* operation, const matrix& a, format kind) {
  if (a.format() != kind) {
    fail<value_error>(operation, "the matrix is in {} format; convert it with asformat()",
                      to_string(a.format()));
  }
  return access::of(a);
}

compressed_arrays compressed_parts(const storage& a) {
  return {read_only(a.form.places->offsets), read_only(a.form.places->columns), read_only(a.values)};
}

hybrid_arrays slot_parts(const storage& a) {
  const slot_list& list = a.form.slots;
  const std::int64_t slots = list.width * a.form.rows;
  const auto table = [&](const array& all) {
    return read_only(ingot::transpose(reshape(all(slice(slots)), {list.width, a.form.rows})));
  };
  const auto later = [&](const array& all) { return read_only(all(slice(slots, {}))); };
  return {{table(list.columns), table(a.values)},
          {read_only(list.later_rows), later(list.columns), later(a.values)}};
}

csr from_slots(const char* operation, const dims& shape, const ell_arrays& table) {
  require_matrix_shape(operation, shape);
  refuse_recording(operation);
  const dims slots{shape[0], table.values.ndim() > 0 ? table.values.shape(-1) : 0};
  require_values(operation, table.values, slots, table.values.device());
  require_indices(operation, table.columns, slots, table.values.device(), "columns");
  const array used = table.columns.astype(int64) != -1;
  return from_compressed(operation, "row", shape,
                         offsets_from_lengths(count_nonzero(used, {.axis = 1}), int64),
                         copy_if(table.columns, used), copy_if(table.values, used));
}

}  // namespace

compressed_arrays csr_parts(const matrix& a) {
  return compressed_parts(in_format("csr_parts", a, format::csr));
}
compressed_arrays csc_parts(const matrix& a) {
  return compressed_parts(in_format("csc_parts", a, format::csc));
}
coo_arrays coo_parts(const matrix& a) { return slot_parts(in_format("coo_parts", a, format::coo)).coo; }
ell_arrays ell_parts(const matrix& a) { return slot_parts(in_format("ell_parts", a, format::ell)).ell; }
hybrid_arrays hybrid_parts(const matrix& a) {
  return slot_parts(in_format("hybrid_parts", a, format::hybrid));
}

compressed_arrays bsr_parts(const matrix& a) {
  const storage& stored = in_format("bsr_parts", a, format::bsr);
  const auto [offsets, columns, values] = compressed_parts(stored);
  return {offsets, columns,
          read_only(reshape(values, {columns.size(), stored.form.block[0], stored.form.block[1]}))};
}

matrix from_csc(const dims& shape, const array& offsets, const array& rows, const array& values) {
  require_matrix_shape("from_csc", shape);
  return matrix_of_columns(
      from_compressed("from_csc", "column", {shape[1], shape[0]}, offsets, rows, values));
}

matrix from_coo(const dims& shape, const array& rows, const array& columns, const array& values) {
  return access::make(to_slots(from_entries("from_coo", shape, rows, columns, values), format::coo, 0));
}

matrix from_ell(const dims& shape, const array& columns, const array& values) {
  const csr a = from_slots("from_ell", shape, {columns, values});
  return access::make(to_slots(a, format::ell, values.shape(1)));
}

matrix from_hybrid(const dims& shape, const hybrid_arrays& parts) {
  constexpr const char* operation = "from_hybrid";
  detail::require_same_device(operation, parts.ell.values.device(), parts.coo.values.device());
  const matrix sum =
      matrix_of(from_slots(operation, shape, parts.ell)) +
      matrix_of(from_entries(operation, shape, parts.coo.rows, parts.coo.columns, parts.coo.values));
  return access::make(to_slots(csr_of(sum), format::hybrid, parts.ell.values.shape(1)));
}

matrix from_bsr(const dims& shape, const array& offsets, const array& columns, const array& values) {
  constexpr const char* operation = "from_bsr";
  require_matrix_shape(operation, shape);
  if (values.ndim() != 3)
    fail<shape_error>(operation, "the values need three axes, not shape {}", values.shape());
  const dims block{values.shape(1), values.shape(2)};
  require_block(operation, shape, block);
  const device where = values.device();
  const std::int64_t count = values.shape(0);
  const csr blocks = from_compressed(operation, "block row", {shape[0] / block[0], shape[1] / block[1]},
                                     offsets, columns, zeros({count}, float32, where));
  const dtype type = value_type_for(values.dtype());
  const array flat = copied_as(reshape(values, {values.size()}), type);
  if (blocks.entries() == count && detail::holds_everywhere(blocks.columns() == columns)) {
    return access::make(
        {{format::bsr, shape[0], shape[1], flat.size(), blocks.places, block, {}, std::make_shared<memo>()},
         flat});
  }
  const auto spread = [&](const array& of_blocks, std::int64_t length, const dims& along) {
    const array all = reshape(of_blocks.astype(int64), {count, 1, 1}) * length +
                      reshape(arange(length, int64, where), along);
    return reshape(broadcast_to(all, values.shape()), flat.shape());
  };
  const array rows = spread(rows_from_offsets(stored_as(offsets, int64), count), block[0], {block[0], 1});
  return access::make(
      to_blocks(assemble(shape[0], shape[1], rows, spread(columns, block[1], {block[1]}), flat), block));
}

}  // namespace ingot::sparse
