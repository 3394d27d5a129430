#pragma once

#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include "ingot/sparse/operator.hpp"

// Algebraic multigrid.
namespace ingot::sparse {

enum class coarsening { smoothed_aggregation, aggregation, pmis, hmis, ruge_stuben, falgout };

enum class interpolation { direct, classical, modified_classical, extended_i, multipass };

enum class smoother {
  chebyshev,
  polynomial,
  jacobi,
  l1_jacobi,
  block_jacobi,
  /// Coarse points, then fine ones; and the other way round after the correction.
  cf_jacobi,
  /// By colours; and in their reverse order after the correction.
  gauss_seidel,
  symmetric_gauss_seidel,
};

enum class cycle { v, w, f, k };

/// An option that the chosen methods have no use for is an error.
struct amg_options {
  sparse::coarsening coarsening = coarsening::smoothed_aggregation;
  /// An entry is a strong connection if it is this share of the largest in its row.
  std::optional<double> strength{};
  /// So many of the first levels are coarsened twice over.
  int aggressive_levels = 0;

  /// These three are for the classical coarsenings. By default extended_i, and multipass on aggressive
  /// levels.
  std::optional<sparse::interpolation> interpolation{};
  /// Weights below this share of their row's largest are dropped.
  std::optional<double> truncation{};
  /// The most weights in a row; 0 for no limit.
  std::optional<int> max_weights{};

  /// For aggregation: a vector, or columns, that the matrix nearly maps to zero.
  std::optional<array> near_null_space{};
  /// How many unknowns each point has, one after another. It is for aggregation and block_jacobi.
  int block_size = 1;

  sparse::smoother smoother = smoother::chebyshev;
  int sweeps_before = 1;
  int sweeps_after = 1;
  /// Of chebyshev and polynomial.
  std::optional<int> degree{};
  /// Of the other smoothers.
  std::optional<double> weight{};

  /// By default v for a Hermitian matrix, and f for any other.
  std::optional<sparse::cycle> cycle{};
  int max_levels = 25;
  /// A level with no more rows than this is solved directly.
  std::int64_t coarse_size = 200;
  /// Work on the matrix scaled symmetrically to a unit diagonal.
  bool diagonal_scaling = false;
  /// Keep a double-precision matrix's levels in single precision. By default, where a test shows that is
  /// safe.
  std::optional<bool> single_precision{};
  /// The same bits on every run.
  bool deterministic = false;
};

struct amg_level {
  std::int64_t rows;
  std::int64_t entries;
};

struct amg_report {
  /// The finest first.
  std::vector<amg_level> levels;
  /// The rows of all levels over those of the first, and the same for entries.
  double grid_complexity = 0;
  double operator_complexity = 0;
  /// Of the levels.
  dtype type = float64;
  /// Whether it met a direction in which the matrix is zero, to the precision of the levels.
  bool singular = false;
  double setup_seconds = 0;
  /// A sentence for each part of the work that is done on the host, or otherwise than usual.
  std::vector<std::string> notes;
};

/// A multigrid hierarchy. As an operator it is one cycle from a zero start.
class INGOT_API amg : public linear_operator {
 public:
  /// A handle to nothing; any use but assignment throws.
  amg() = default;
  explicit amg(const matrix& a, const amg_options& options = {});

  /// Becomes the hierarchy of a matrix with the same pattern, with the coarsening and interpolation that it
  /// has. Copies are not changed, and after an error neither is this one.
  void update(const matrix& a);

  const amg_report& report() const;
};

/// The levels and the complexities, as a table.
INGOT_API std::string to_string(const amg& levels);
INGOT_API std::ostream& operator<<(std::ostream& out, const amg& levels);

}  // namespace ingot::sparse
