#pragma once

#include "sparse/csr.hpp"

namespace ingot::detail::sparse {

/// Where a COO, ELL or hybrid matrix has entries. The first has no slots, and the second nothing after them.
struct slot_list {
  /// Slots for each row. They come first, in column-major order, and padding has column -1.
  std::int64_t width;
  array columns;
  /// The ascending rows of the entries that follow the slots.
  array later_rows;
};

/// All but the values.
struct structure {
  ingot::sparse::format kind;
  std::int64_t rows;
  std::int64_t cols;
  std::int64_t entries;
  /// Of the rows in CSR, the columns in CSC, and the blocks in BSR format; else null.
  std::shared_ptr<const pattern> places{};
  dims block{};
  slot_list slots{};
  /// Null in CSR and CSC format, where the pattern's serves.
  std::shared_ptr<const memo> derived{};
};

struct storage {
  structure form;
  array values;
  std::shared_ptr<const memo> derived = std::make_shared<memo>();
};

struct access {
  static const storage& of(const ingot::sparse::matrix& a);
  static ingot::sparse::matrix make(storage stored);
};

/// The CSC matrix whose columns are these rows.
ingot::sparse::matrix matrix_of_columns(csr a);
/// csr_of(a), but for a CSC matrix its columns, which cost nothing.
csr lines_of(const ingot::sparse::matrix& a);

/// A view that cannot be written.
array read_only(const array& x);

/// In the COO, ELL or hybrid format.
storage to_slots(const csr& a, ingot::sparse::format kind, std::int64_t width);
storage to_blocks(const csr& a, const dims& block);
/// For the formats that the two above make.
csr to_rows(const storage& a);

}  // namespace ingot::detail::sparse
