#pragma once

#include "fusion/kernel/base.hpp"

// Eigenvalues and singular values of many small matrices. This is what the host and the kernels agree on.
namespace ingot::kernel::spectra {

enum class problem : u8 { eigh, svd };

/// As linalg::status_code has them.
inline constexpr int not_converged = -1;
inline constexpr int not_finite = -2;

/// Packed matrices, with the steps between the rows and the columns of each. Null if they are not wanted.
struct vectors_out {
  void* first;
  int row_step;
  int column_step;
};

struct sizes {
  /// There are no fewer rows than columns.
  int rows;
  int columns;
  /// How many left vectors there are: none, `columns` or `rows`.
  int vectors;

  /// It is odd, so that neither a row nor a column falls in one bank of memory.
  static constexpr int pitch(int length) { return length | 1; }
  constexpr int left_entries() const { return pitch(rows) * (vectors > columns ? vectors : columns); }
  constexpr int right_entries(problem kind) const {
    return kind == problem::svd && vectors > 0 ? pitch(columns) * columns : 0;
  }
  /// The real numbers of scratch that one matrix needs, if an entry has so many parts.
  constexpr int scratch(problem kind, int parts) const {
    return parts * (left_entries() + right_entries(kind) + 2 * columns) +
           (kind == problem::svd ? 6 : 4) * columns;
  }
};

struct batch {
  /// Of a Hermitian matrix, only the lower triangle is read.
  const void* a;
  i64 item_step;
  i64 row_step;
  i64 column_step;
  i64 count;
  sizes size;
  /// Whether to take the conjugate of a Hermitian matrix.
  bool conjugates;

  void* values;
  /// a = left diag(values) transpose(right), with no conjugate. Eigenvectors go to `left`.
  vectors_out left;
  vectors_out right;
  i32* codes;
};

}  // namespace ingot::kernel::spectra
