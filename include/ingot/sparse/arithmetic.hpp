#pragma once

#include <cstdint>
#include <optional>

#include "ingot/linalg/norms.hpp"
#include "ingot/sparse/matrix.hpp"

// Work on a matrix's entries. A matrix that results is in CSR format, unless its comment says otherwise.
namespace ingot::sparse {

/// It has an entry wherever either has one, even if they cancel.
INGOT_API matrix operator+(const matrix& a, const matrix& b);
INGOT_API matrix operator-(const matrix& a, const matrix& b);

/// These change the stored values only, and keep the format.
INGOT_API matrix operator-(const matrix& a);
INGOT_API matrix operator*(const matrix& a, scalar factor);
INGOT_API matrix operator*(scalar factor, const matrix& a);
INGOT_API matrix operator/(const matrix& a, scalar divisor);

/// A vector for the rows, for the columns, or for both.
struct line_vectors {
  std::optional<array> rows{};
  std::optional<array> columns{};
};

/// Entry (i, j) times rows[i] and columns[j].
INGOT_API matrix scale(const matrix& a, const line_vectors& factors);
/// Entry (i, j) of the result is entry (rows[i], columns[j]) of a.
INGOT_API matrix permute(const matrix& a, const line_vectors& orders);

/// Diagonal k, above the main one if k > 0, as a dense vector.
INGOT_API array diagonal(const matrix& a, std::int64_t k = 0);
/// The entries on and below diagonal k.
INGOT_API matrix tril(const matrix& a, std::int64_t k = 0);
/// The entries on and above diagonal k.
INGOT_API matrix triu(const matrix& a, std::int64_t k = 0);
/// Without the entries whose magnitude is at most `tolerance`.
INGOT_API matrix drop_zeros(const matrix& a, double tolerance = 0);

INGOT_API array row_sums(const matrix& a);
INGOT_API array column_sums(const matrix& a);

/// The Frobenius norm, the greatest column sum (1) or the greatest row sum (ingot::inf), with rank 0.
INGOT_API array norm(const matrix& a, linalg::matrix_order ord = linalg::frobenius);
/// The greatest magnitude of an entry.
INGOT_API array max_norm(const matrix& a);

/// All are false unless the matrix is square. Values are compared exactly, and one that is not stored is 0.
struct symmetries {
  /// Entry (j, i) is stored wherever (i, j) is.
  bool pattern = false;
  bool symmetric = false;
  bool hermitian = false;
  /// The transpose is the negative.
  bool skew = false;
};

/// Worked out once for each matrix.
INGOT_API symmetries symmetry(const matrix& a);

}  // namespace ingot::sparse
