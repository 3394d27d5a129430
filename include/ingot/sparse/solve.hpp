#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ingot/linalg/status.hpp"
#include "ingot/sparse/matrix.hpp"
#include "ingot/sparse/ordering.hpp"

// One call that solves a sparse system, with its options and its report.
namespace ingot::sparse {

enum class method {
  automatic,
  lu,
  cholesky,
  /// L D L^T or L D L^H, for a symmetric or Hermitian matrix that need not be definite.
  ldl,
  /// Of all the x that minimise |b - a x|, the one of least norm.
  qr,
  /// The rest iterate, and only solve() takes them. This is multigrid under CG if the matrix is Hermitian,
  /// and otherwise under GMRES.
  amg,
  /// These have Jacobi's preconditioner, if the diagonal allows.
  cg,
  minres,
  gmres,
  bicgstab,
  idr,
};

INGOT_API const char* to_string(method how);
/// Throws value_error, with the names that there are, for any other.
INGOT_API method method_named(std::string_view name);
INGOT_API std::vector<std::string> method_names();

enum class pivoting {
  automatic,
  /// The diagonal, in the order of elimination.
  none,
  /// Rows are exchanged, by a threshold. It implies LU.
  partial,
  /// Blocks of order 1 and 2, by a threshold. It implies LDL.
  symmetric,
  bunch_kaufman = symmetric,
  rook = symmetric,
};

enum class residual_precision {
  /// Working precision, but extended for long rows.
  automatic,
  working,
  /// Twice the precision. Refinement then goes on until x itself is right to rounding.
  extended,
};

struct refinement_options {
  /// The most steps with one set of factors.
  int steps = 30;
  residual_precision precision = residual_precision::automatic;
};

/// What solve() is to add to its report.
struct report_options {
  bool determinant = false;
  bool inertia = false;
  bool pivot_growth = false;
  bool condition = false;
};

struct solve_options {
  sparse::method method = method::automatic;
  /// The greatest normwise backward error to accept. By default it is 1e-14, or 5e-6 in single precision.
  std::optional<double> rtol{};
  ordering_options ordering{};
  sparse::pivoting pivoting = pivoting::automatic;
  /// From 0 to 1: how small a pivot may be beside the largest candidate.
  std::optional<double> pivot_threshold{};
  /// Whether to equilibrate by powers of 2. By default, where the matrix needs it.
  std::optional<bool> scale{};
  refinement_options refinement{};
  /// Factor in single precision, and refine to double.
  bool mixed_precision = false;
  /// The same bits on every run.
  bool deterministic = false;
  /// A vector, or columns, that a maps to zero. The solution is made orthogonal to them.
  std::optional<array> null_space{};
  report_options report{};
  /// Called on the working thread as each phase starts: "order", "analyze", "factor", "solve", "refine"; and
  /// for an iterative method, "set up", "iteration 1" and so on.
  std::function<void(std::string_view phase)> progress{};
};

/// How many eigenvalues have each sign.
struct inertia {
  std::int64_t positive = 0;
  std::int64_t negative = 0;
  std::int64_t zero = 0;

  friend bool operator==(const inertia&, const inertia&) = default;
};

/// What really ran, and how well it did.
struct solve_report {
  sparse::method method = method::automatic;
  /// Where the factors are. The solution is always on the matrix's device.
  ingot::device device = cpu;
  std::string library;
  /// Of an iterative method, such as "cg with multigrid"; the factors below are then its preconditioner.
  std::string scheme;
  /// Over all right sides and refinement steps.
  int iterations = 0;
  /// `automatic` if the library ordered the unknowns itself.
  sparse::ordering ordering = ordering::automatic;
  dtype factor_type = float64;
  bool scaled = false;
  std::int64_t factor_entries = 0;
  /// factor_entries over the matrix's. For Cholesky and LDL both count one triangle.
  double fill = 0;
  /// Small pivots that the library replaced.
  std::int64_t perturbed_pivots = 0;
  /// Only QR finds it.
  std::optional<std::int64_t> rank;

  /// Each includes the attempts that were given up. Ordering is part of analysis.
  double ordering_seconds = 0;
  double analysis_seconds = 0;
  double factor_seconds = 0;
  double solve_seconds = 0;

  int refinement_steps = 0;
  /// |b - a x| / (|a| |x| + |b|) in the infinity norm, and the greatest such ratio entry by entry, for the
  /// worst right side. For least squares they are those of the normal equations.
  double backward_error = 0;
  double componentwise_error = 0;
  /// The same for each right side.
  std::vector<double> backward_errors;
  std::vector<double> componentwise_errors;

  /// A sentence for each attempt that was given up, and for each move to the CPU.
  std::vector<std::string> notes;

  /// As report_options asked.
  std::optional<linalg::slogdet_result> determinant;
  std::optional<sparse::inertia> inertia;
  std::optional<double> pivot_growth;
  std::optional<double> condition;
};

struct solution {
  array x;
  solve_report report;
};

/// The x of a x = b, for a vector or a matrix b, by the method that suits a: multigrid for a large system
/// like those of diffusion, and otherwise or if that fails, a direct one. If a is not square, x is the
/// least-squares solution of least norm. Throws singular_error if a square system has no solution, and
/// convergence_error if no repair reaches the tolerance.
INGOT_API solution solve(const matrix& a, const array& b, const solve_options& options = {});

}  // namespace ingot::sparse
