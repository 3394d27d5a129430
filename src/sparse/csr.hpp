#pragma once

#include <cstdint>
#include <memory>

#include "fusion/kernel/base.hpp"
#include "ingot/sparse/matrix.hpp"
#include "sparse/memo.hpp"

// The form that every operation works on. Its arrays are contiguous, and are never written once it is made.
namespace ingot::detail::sparse {

/// Where a matrix has entries. Each row's columns ascend, and none repeats.
struct pattern {
  std::int64_t rows;
  std::int64_t cols;
  /// rows + 1 positions in `columns`. Both have the type that index_type_for() gives.
  array offsets;
  array columns;
  memo derived{};
};

/// int32 if it holds every index and offset, else int64.
constexpr dtype index_type_for(std::int64_t rows, std::int64_t cols, std::int64_t entries) {
  return rows < INT32_MAX && cols < INT32_MAX && entries < INT32_MAX ? int32 : int64;
}

/// Takes the arrays unchecked, and converts them only if their type is not the right one.
INGOT_API std::shared_ptr<const pattern> make_pattern(std::int64_t rows, std::int64_t cols, array offsets,
                                                      array columns);

/// Whether two patterns on one device are equal. It may wait for the device.
bool same_places(const pattern& a, const pattern& b);

struct csr {
  std::shared_ptr<const pattern> places;
  array values;
  /// What was worked out from these values.
  std::shared_ptr<const memo> derived = std::make_shared<memo>();

  std::int64_t rows() const { return places->rows; }
  std::int64_t cols() const { return places->cols; }
  std::int64_t entries() const { return values.size(); }
  const array& offsets() const { return places->offsets; }
  const array& columns() const { return places->columns; }
  dtype type() const { return values.dtype(); }
  device where() const { return values.device(); }
};

/// Free for a matrix in CSR format. Another is converted once, and the result is kept.
INGOT_API csr csr_of(const ingot::sparse::matrix& a);
INGOT_API ingot::sparse::matrix matrix_of(csr a);
/// a itself, or a copy if it is a view of wrapped memory.
ingot::sparse::matrix unborrowed(const ingot::sparse::matrix& a);

/// The transpose, made once and kept. Other values on the same pattern cost only a gather.
INGOT_API csr transposed(const csr& a);
/// The complex conjugate, and the values in another type. Each is made once and kept.
INGOT_API csr conjugated(const csr& a);
INGOT_API csr converted(const csr& a, dtype type);

/// The row of each entry, in the pattern's index type.
INGOT_API array entry_rows(const pattern& places);

/// The entries for which a boolean vector is true.
INGOT_API csr filtered(const csr& a, const array& mask);

/// From vectors of one length on one device, in any order. The indices are integers in range; the values have
/// one of the four types. Repeats add.
INGOT_API csr assemble(std::int64_t rows, std::int64_t cols, const array& row, const array& column,
                       const array& values);

/// The element type of a matrix made from values of this type.
constexpr dtype value_type_for(dtype type) {
  if (type >= float32) return type;
  return type >= float16 ? float32 : float64;
}

/// Calls function(Index()) with the kernels' type for the pattern's indices.
template <class Function>
auto with_index(const pattern& places, Function function) {
  return places.offsets.dtype() == int32 ? function(kernel::i32()) : function(kernel::i64());
}

/// Calls function(T()) with the kernels' type for one of the four element types.
template <class Function>
auto with_value(dtype type, Function function) {
  switch (type) {
    case float32: return function(kernel::f32());
    case float64: return function(kernel::f64());
    case complex64: return function(kernel::c64());
    default: return function(kernel::c128());
  }
}

}  // namespace ingot::detail::sparse
