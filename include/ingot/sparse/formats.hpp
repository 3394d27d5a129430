#pragma once

#include "ingot/sparse/matrix.hpp"

// The arrays of each format. Those taken from a matrix are its own, and cannot be written; it must be in that
// format. A builder checks and copies its arrays, puts the entries in order, and adds repeats.
namespace ingot::sparse {

/// Row i of a CSR matrix, or column i of a CSC one, holds the entries from offsets[i] up to offsets[i + 1].
struct compressed_arrays {
  array offsets;
  array indices;
  array values;
};

/// In row-major order.
struct coo_arrays {
  array rows;
  array columns;
  array values;
};

/// Both have shape (rows, width), and are column-major. A slot whose column is -1 is padding.
struct ell_arrays {
  array columns;
  array values;
};

/// The start of each row, and the entries that did not fit.
struct hybrid_arrays {
  ell_arrays ell;
  coo_arrays coo;
};

INGOT_API compressed_arrays csr_parts(const matrix& a);
INGOT_API compressed_arrays csc_parts(const matrix& a);
INGOT_API coo_arrays coo_parts(const matrix& a);
INGOT_API ell_arrays ell_parts(const matrix& a);
INGOT_API hybrid_arrays hybrid_parts(const matrix& a);
/// CSR arrays that count in blocks. The values have shape (blocks, block rows, block columns).
INGOT_API compressed_arrays bsr_parts(const matrix& a);

INGOT_API matrix from_csc(const dims& shape, const array& offsets, const array& rows, const array& values);
INGOT_API matrix from_coo(const dims& shape, const array& rows, const array& columns, const array& values);
INGOT_API matrix from_ell(const dims& shape, const array& columns, const array& values);
INGOT_API matrix from_hybrid(const dims& shape, const hybrid_arrays& parts);
INGOT_API matrix from_bsr(const dims& shape, const array& offsets, const array& columns, const array& values);

}  // namespace ingot::sparse
