#pragma once

#include <algorithm>
#include <limits>
#include <optional>
#include <vector>

#include "ingot/sparse/solve.hpp"
#include "linalg/arguments.hpp"
#include "sparse/csr.hpp"

// What the direct solvers measure. Each pass over the matrix ends with one wait.
namespace ingot::detail::direct {

using dense::epsilon_for;
using ingot::sparse::residual_precision;
using sparse::csr;

constexpr dtype double_type(dtype type) { return is_complex(type) ? complex128 : float64; }
constexpr dtype single_type(dtype type) { return is_complex(type) ? complex64 : float32; }

/// The norm, beside its own, up to which what is left of a column counts as zero. It is SPQR's rule.
inline double rank_cutoff(std::int64_t rows, std::int64_t cols, dtype type) {
  return std::max(20 * static_cast<double>(rows + cols) * epsilon_for(float64), 8 * epsilon_for(type));
}

struct matrix_traits {
  bool finite = true;
  /// To within the rounding errors of assembling it. A real matrix is both or neither.
  bool symmetric = false;
  bool hermitian = false;
  bool positive_diagonal = false;
  bool weak_diagonal = false;
  /// The largest entry of every row and column is known to be near 1.
  bool well_scaled = false;
};

/// Worked out once for each matrix.
INGOT_API matrix_traits traits_of(const csr& a);

/// Throws value_error if a holds an infinity or a NaN.
void require_finite(std::string_view operation, const csr& a);

/// Factors, all powers of 2, for the rows and the columns.
struct scaling {
  array rows;
  array cols;
};

/// Brings the largest entry of each row and column of a square matrix near 1, and keeps its symmetry. Unless
/// forced, it gives none for a matrix that is near enough.
INGOT_API std::optional<scaling> equilibrate(const csr& a, bool force);

/// Fixed float64 numbers from -1 to 1 that follow no pattern that a matrix is likely to share.
array scattered_values(std::int64_t count, device where);

struct side_errors {
  double normwise;
  double componentwise;
  /// The normwise error once the columns are scaled and each row is divided by its sum, so that no small row
  /// or unknown can hide.
  double scaled;
  /// So scaled, the norms of x and of the residual over that of b.
  double growth;
  double relative_residual;
  /// The greatest element of (|a| |x| + |b|) / |b| where b is not zero.
  double row_growth;
  bool finite_side;
};

struct residual {
  array values;
  std::vector<side_errors> sides;

  /// The greatest over the right sides; infinite if any is a NaN.
  double worst(double side_errors::*which) const;
};

struct residual_options {
  residual_precision precision = residual_precision::automatic;
  /// a's conjugate transpose, if the errors are to be those of the normal equations.
  const csr* adjoint = nullptr;
  const array* col_scale = nullptr;
};

/// |a| |x| in float64, for a contiguous x with a row for each right side.
array row_sizes(const csr& a, const array& x);

/// b - a x, for a contiguous x and b with a row for each right side.
INGOT_API residual residual_of(const csr& a, const array& x, const array& b,
                               const residual_options& options = {});

}  // namespace ingot::detail::direct
