#include <algorithm>
#include <cmath>

#include "core/fail.hpp"
#include "core/stopwatch.hpp"
#include "distributed/mpi/sparse_rows.hpp"
#include "ingot/ingot.hpp"

namespace ingot::distributed {
namespace {

using detail::fail;
using detail::stored_as;
using detail::distributed::access;
using detail::distributed::communicator;
using detail::distributed::sparse_rows;
using sparse::stop_reason;

dtype type_of(const sparse_rows& a, const array& x) { return result_type(a.type, x.dtype()); }

void check_options(std::string_view operation, const sparse::krylov_options& options,
                   const boomeramg_options& levels) {
  const char* const unused = options.preconditioner                 ? "preconditioner"
                             : options.monitor                      ? "monitor"
                             : options.null_space                   ? "null_space"
                             : options.shadows                      ? "shadows"
                             : options.restart && operation == "cg" ? "restart"
                                                                    : nullptr;
  if (unused != nullptr) fail<value_error>(operation, "the option {} does not apply on ranks", unused);
  const auto require = [&](bool holds, const char* rule) {
    if (!holds) fail<value_error>(operation, "{}", rule);
  };
  require(options.rtol.value_or(0) >= 0 && options.atol >= 0, "rtol and atol must not be negative");
  require(options.max_iterations.value_or(0) >= 0, "max_iterations must not be negative");
  require(options.restart.value_or(1) >= 1 && options.restart.value_or(1) <= 1000,
          "restart must be from 1 to 1000");
  require(levels.strength_threshold >= 0 && levels.strength_threshold <= 1,
          "strength_threshold must be from 0 to 1");
  require(levels.aggressive_levels >= 0, "aggressive_levels must not be negative");
  require(levels.unknowns_per_point >= 1, "unknowns_per_point must be at least 1");
}

/// One right side. hypre solves for each correction with a residual of length 1, so that no scale of b can
/// overflow its sums, and the true residual decides.
class corrector {
 public:
  corrector(std::string_view operation, sparse_rows& a, const sparse::krylov_options& options, dtype type)
      : operation_(operation), a_(a), options_(options), type_(type) {}

  /// Improves x, and leaves the best that it found.
  sparse::krylov_outcome solve(const array& b, array& x, bool has_guess) const {
    sparse::krylov_outcome outcome;
    const double size = norm(b);
    if (size == 0) locally([&] { x = eval(zeros_like(b)); });
    const double goal =
        std::max(options_.rtol.value_or(type_ == float32 ? 1e-4 : 1e-8) * size, options_.atol);
    const int most = options_.max_iterations.value_or(1000);
    array left = has_guess ? residual(b, x) : b;
    outcome.history = {outcome.residual = has_guess ? norm(left) : size};
    if (!std::isfinite(outcome.residual)) fail<value_error>(operation_, "b or x0 holds an infinity or a NaN");
    while (outcome.residual > goal && outcome.reason == stop_reason::converged) {
      if (outcome.iterations >= most) {
        outcome.reason = stop_reason::iteration_limit;
        break;
      }
      array change;
      locally([&] {
        left = eval(left / outcome.residual);
        change = eval(zeros_like(left));
      });
      const int restart = operation_ == "cg" ? 0 : options_.restart.value_or(30);
      // Past the precision, hypre's recurrence would go on to no purpose.
      outcome.iterations += a_.iterate(
          {restart, std::max(goal / outcome.residual, 1e-14), most - outcome.iterations}, left, change);
      locally([&] { change = eval((x + change * outcome.residual).astype(type_).astype(float64)); });
      left = residual(b, change);
      const double reached = outcome.history.emplace_back(norm(left));
      if (!(reached <= std::max(goal, outcome.residual / 2))) {
        outcome.reason = !std::isfinite(reached)          ? stop_reason::not_finite
                         : outcome.iterations >= most     ? stop_reason::iteration_limit
                         : reached > 2 * outcome.residual ? stop_reason::divergence
                                                          : stop_reason::stagnation;
      }
      if (reached < outcome.residual) std::tie(x, outcome.residual) = std::pair(change, reached);
    }
    outcome.relative_residual = size > 0 ? outcome.residual / size : 0;
    return outcome;
  }

  void locally(const std::function<void()>& work) const { a_.world().together(operation_, {}, work); }

 private:
  array residual(const array& b, const array& x) const {
    array left;
    locally([&] { left = eval(b.copy()); });
    a_.multiply(-1, x, 1, left);
    return left;
  }

  double norm(const array& x) const {
    double own = 0;
    locally([&] { own = linalg::vector_norm(x).item<double>(); });
    std::vector<double> all(a_.world().size());
    MPI_Allgather(&own, 1, MPI_DOUBLE, all.data(), 1, MPI_DOUBLE, a_.world().handle());
    double total = 0;
    for (const double part : all) total = std::hypot(total, part);
    return total;
  }

  std::string_view operation_;
  sparse_rows& a_;
  const sparse::krylov_options& options_;
  dtype type_;
};

/// Column k of a matrix, or a vector itself.
array column_of(const array& x, std::int64_t k) { return x.ndim() == 2 ? x(slice(), k) : x; }

krylov_solution solve(std::string_view operation, sparse_rows& a, const array& b,
                      const sparse::krylov_options& options, const boomeramg_options& levels) {
  const communicator::fair_threads threads(a.world());
  std::int64_t sides = 0;
  dtype type = float64;
  array x;
  const bool any_has_guess = a.world().any_together(operation, {}, [&] {
    check_options(operation, options, levels);
    a.check_vector(operation, "b", b.ndim() == 2 ? empty({b.shape(0)}, b.dtype(), cpu) : b);
    if (options.x0 && (options.x0->shape() != b.shape() || is_complex(options.x0->dtype())))
      fail<shape_error>(operation, "x0 must be real and of shape {}, and is {}{}", b.shape(),
                        options.x0->dtype(), options.x0->shape());
    sides = b.ndim() == 2 ? b.shape(1) : 1;
    type = type_of(a, b);
    x = empty(b.shape(), type, b.device());
    return options.x0.has_value();
  });
  a.world().together(
      operation,
      fmt::format("matrix {} of order {}, {} sides of {}, rtol {}, atol {}, max_iterations {}, restart {}, "
                  "throw_on_failure {}, levels ({}, {}, {})",
                  a.serial, a.order, sides, type, options.rtol.value_or(-1), options.atol,
                  options.max_iterations.value_or(-1), options.restart.value_or(-1), options.throw_on_failure,
                  levels.strength_threshold, levels.aggressive_levels, levels.unknowns_per_point),
      [] {});

  krylov_report report;
  const corrector each(operation, a, options, type);
  if (a.order > 0) a.set_up(operation, levels);
  const detail::stopwatch watch;
  for (std::int64_t k = 0; k < sides; ++k) {
    array side;
    array guess;
    each.locally([&] {
      side = a.at_home(column_of(b, k));
      guess = options.x0 ? a.at_home(column_of(*options.x0, k).astype(type)) : eval(zeros_like(side));
    });
    report.columns.push_back(each.solve(side, guess, any_has_guess));
    each.locally([&] { column_of(x, k).assign(stored_as(guess, type, b.device())); });
  }

  const auto badness = [](const sparse::krylov_outcome& side) {
    return std::pair(!side.converged(), side.relative_residual);
  };
  if (sides > 0) static_cast<sparse::krylov_outcome&>(report) = std::ranges::max(report.columns, {}, badness);
  for (const sparse::krylov_outcome& side : report.columns) {
    report.iterations = std::max(report.iterations, side.iterations);
    report.residual = std::max(report.residual, side.residual);
    report.relative_residual = std::max(report.relative_residual, side.relative_residual);
  }
  double greatest[] = {a.setup_seconds, watch.seconds(),
                       !a.home.is_gpu() && (a.came_from_gpu || b.device().is_gpu()) ? 1.0 : 0.0};
  MPI_Allreduce(MPI_IN_PLACE, greatest, 3, MPI_DOUBLE, MPI_MAX, a.world().handle());
  report.setup_seconds = greatest[0];
  report.solve_seconds = greatest[1];
  report.device = a.home;
  if (greatest[2] > 0)
    report.notes.emplace_back("hypre works on the CPU here, so the arrays on a GPU went through the host");
  if (report.converged() || !options.throw_on_failure) return {x, report};
  throw sparse::krylov_error(
      fmt::format("{}: did not converge ({}): the relative residual is {:.3g} after {} iterations", operation,
                  to_string(report.reason), report.relative_residual, report.iterations),
      {x, report});
}

}  // namespace

sparse_matrix::sparse_matrix(const sparse::matrix& own_rows, const grid& over)
    : rows_(std::make_shared<sparse_rows>(own_rows, access::engine_of(over))) {}

dims sparse_matrix::shape() const { return {rows_->order, rows_->order}; }
slice sparse_matrix::own_rows() const { return {rows_->first_row, rows_->first_row + rows_->own_rows}; }
device sparse_matrix::device() const { return rows_->home; }

array matmul(const sparse_matrix& a, const array& x) {
  sparse_rows& rows = access::rows_of(a);
  array in;
  array out;
  const bool any_converts =
      rows.world().any_together("matmul", fmt::format("matrix {} of order {}", rows.serial, rows.order), [&] {
        rows.check_vector("matmul", "x", x);
        in = rows.at_home(x);
        out = empty_like(in);
        return x.device() != out.device() || type_of(rows, x) != out.dtype();
      });
  rows.multiply(1, in, 0, out);
  // Each such step makes every rank wait for the slowest.
  if (any_converts)
    rows.world().together("matmul", {}, [&] { out = stored_as(out, type_of(rows, x), x.device()); });
  return out;
}

krylov_solution cg(const sparse_matrix& a, const array& b, const sparse::krylov_options& options,
                   const boomeramg_options& levels) {
  return solve("cg", access::rows_of(a), b, options, levels);
}

krylov_solution gmres(const sparse_matrix& a, const array& b, const sparse::krylov_options& options,
                      const boomeramg_options& levels) {
  return solve("gmres", access::rows_of(a), b, options, levels);
}

}  // namespace ingot::distributed
