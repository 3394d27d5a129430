#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ingot/error.hpp"
#include "ingot/sparse/operator.hpp"

// Iterative solvers of a x = b, for a vector b or for each column of a matrix. Types promote, and results
// repeat bit for bit. A residual is always the 2-norm of b - a x, whatever the preconditioner.
namespace ingot::sparse {

enum class stop_reason {
  converged,
  /// The monitor asked for it, so it is no error.
  monitor,
  iteration_limit,
  /// The residual no longer falls.
  stagnation,
  /// The method met a division by zero, and starting again did not help.
  breakdown,
  /// The matrix or the preconditioner is not definite, and the method needs it to be.
  indefinite,
  divergence,
  not_finite,
  /// b has a part in the null space. x solves the rest, so it is the least-squares solution.
  inconsistent,
};

INGOT_API const char* to_string(stop_reason reason);

struct krylov_progress {
  /// Counted from 1.
  int iteration;
  /// As the method's recurrence has it.
  double residual;
  double relative_residual;
  /// Which right side.
  std::int64_t column;
};

/// An option that the method has no use for is an error.
struct krylov_options {
  /// It stands for the inverse of a.
  std::optional<linear_operator> preconditioner{};
  /// The starting guess, of b's shape. It is not written.
  std::optional<array> x0{};
  /// The residual must reach max(rtol |b|, atol). By default rtol is 1e-8, or 1e-4 in single precision.
  std::optional<double> rtol{};
  double atol = 0;
  /// For each right side. By default 10 for each unknown, but from 1000 to 50000.
  std::optional<int> max_iterations{};
  /// For GMRES and FGMRES: the iterations between restarts. By default 30.
  std::optional<int> restart{};
  /// The s of IDR(s), from 1 to 8. By default 4.
  std::optional<int> shadows{};
  /// A vector, or columns, that a maps to zero. The solution is made orthogonal to them.
  std::optional<array> null_space{};
  /// Called on the working thread after each iteration. It returns whether to go on.
  std::function<bool(const krylov_progress&)> monitor{};
  /// If false, a solve that fails returns what its error would have carried.
  bool throw_on_failure = true;
};

struct krylov_outcome {
  stop_reason reason = stop_reason::converged;
  int iterations = 0;
  /// Worked out afresh from the x that is returned, and that over |b|.
  double residual = 0;
  double relative_residual = 0;
  /// The residual at the start and after each iteration, as the method's recurrence has it.
  std::vector<double> history;

  bool converged() const { return reason == stop_reason::converged; }
};

/// With several right sides, the iterations and residuals are the greatest, and the reason and history are
/// those of the side that did worst.
struct krylov_report : krylov_outcome {
  /// One for each right side.
  std::vector<krylov_outcome> columns;
  /// What the preconditioner took to make, and the preparation of the matrix and the null space.
  double setup_seconds = 0;
  double solve_seconds = 0;
};

struct krylov_solution {
  array x;
  krylov_report report;
};

/// A solve that did not converge, with the iterate whose residual was least.
class INGOT_API krylov_error : public convergence_error {
 public:
  krylov_error(const std::string& message, krylov_solution best)
      : convergence_error(message), best_(std::make_shared<krylov_solution>(std::move(best))) {}

  const array& x() const { return best_->x; }
  const krylov_report& report() const { return best_->report; }

 private:
  std::shared_ptr<const krylov_solution> best_;
};

/// Conjugate gradients, for a matrix and a preconditioner that are Hermitian and definite.
INGOT_API krylov_solution cg(const linear_operator& a, const array& b, const krylov_options& options = {});
/// Flexible CG, whose preconditioner need not be quite Hermitian, linear or the same each time.
INGOT_API krylov_solution fcg(const linear_operator& a, const array& b, const krylov_options& options = {});
/// For a Hermitian matrix that need not be definite. The preconditioner must be both.
INGOT_API krylov_solution minres(const linear_operator& a, const array& b,
                                 const krylov_options& options = {});

/// For any matrix. An iteration takes two products.
INGOT_API krylov_solution bicgstab(const linear_operator& a, const array& b,
                                   const krylov_options& options = {});
/// Restarted GMRES, for any matrix. It keeps a vector for each iteration since the last restart.
INGOT_API krylov_solution gmres(const linear_operator& a, const array& b, const krylov_options& options = {});
/// Flexible GMRES, which takes any preconditioner and keeps twice as many vectors.
INGOT_API krylov_solution fgmres(const linear_operator& a, const array& b,
                                 const krylov_options& options = {});
/// IDR(s), for any matrix. It often needs few more products than GMRES with no restart, in fixed memory.
INGOT_API krylov_solution idr(const linear_operator& a, const array& b, const krylov_options& options = {});

/// x += m (b - a x) with the preconditioner m, which is how multigrid is used as a solver.
INGOT_API krylov_solution richardson(const linear_operator& a, const array& b,
                                     const krylov_options& options = {});

}  // namespace ingot::sparse
