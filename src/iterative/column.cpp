#include "iterative/column.hpp"

#include <cmath>

#include "direct/measure.hpp"
#include "ingot/eval.hpp"
#include "iterative/follow.hpp"
#include "iterative/operator.hpp"

// The solve for one right side is a series of runs, each of which corrects x from its true residual:
//
//   r = b - a x,   d = a run on r / |r|,   x += |r| d
//
// One is usually enough. The next is what confirms convergence, restarts GMRES, makes up for a recurrence
// that has drifted, and gets past a breakdown.
namespace ingot::detail::iterative {
namespace {

using ingot::sparse::stop_reason;
using krylov::verdict;

/// Iterations with no change in the residual. GMRES may have any number, and is judged when it restarts.
constexpr int patience = 50;

/// A run is followed by another only if it cut the true residual to this share: the first if it was cut short
/// by its length alone, and the second otherwise.
constexpr double least_progress_of_a_cycle = 1 - 1e-6;
constexpr double least_progress = 0.9;

/// A later run aims for at least this cut, so that rounding errors do not decide whether it made progress.
constexpr double least_aim = 0.5;

/// An iterate, and what is known of it.
struct point {
  /// Absent for zero.
  std::optional<array> x;
  /// The part of the true residual that x can change.
  array r;
  double norm;
  /// Of the rest, and of the whole.
  double fixed_norm;
  double whole_norm;
};

stop_reason reason_for(verdict how) {
  switch (how) {
    case verdict::divergence: return stop_reason::divergence;
    case verdict::breakdown: return stop_reason::breakdown;
    case verdict::indefinite: return stop_reason::indefinite;
    case verdict::not_finite: return stop_reason::not_finite;
    default: return stop_reason::stagnation;
  }
}

class column_solver {
 public:
  column_solver(const problem& task, const array& b, std::int64_t column)
      : task_(task),
        b_(b),
        column_(column),
        b_norm_(norm_of(b)),
        target_(std::max(task.rtol * b_norm_, task.options.atol)) {}

  column_solution solve(const std::optional<array>& guess) {
    point best = at(guess && b_norm_ != 0 ? std::optional(guess->copy()) : std::nullopt);
    outcome_.history.push_back(best.norm);
    std::optional<stop_reason> failure;
    while (!(failure = reason_to_stop(best, failure))) failure = improve(best);
    outcome_.reason = *failure;
    outcome_.residual = best.whole_norm;
    outcome_.relative_residual = relative(best.whole_norm);
    return {best.x ? std::move(*best.x) : zeros_like(b_), std::move(outcome_)};
  }

 private:
  double relative(double norm) const { return b_norm_ == 0 ? 0 : norm / b_norm_; }

  point at(std::optional<array> x) const {
    if (x) x = eval(task_.kernel.removed_from(std::move(*x)));
    const array r = x ? b_ - task_.equations.a.apply(*x) : b_;
    const double whole = x ? norm_of(r) : b_norm_;
    if (!task_.kernel.is_two_sided()) return {std::move(x), r, whole, 0, whole};
    const array rest = eval(task_.kernel.removed_from(task_.kernel.removed_from(r)));
    return {std::move(x), rest, norm_of(rest), norm_of(r - rest), whole};
  }

  /// What the part of the residual that can change must reach.
  double goal(const point& now) const {
    if (now.fixed_norm >= target_) return target_;
    const double share = now.fixed_norm / target_;
    return target_ * std::sqrt(1 - share * share);
  }

  std::optional<stop_reason> reason_to_stop(const point& now, std::optional<stop_reason> failure) const {
    if (!std::isfinite(now.whole_norm) || !std::isfinite(b_norm_)) return stop_reason::not_finite;
    if (now.whole_norm <= target_) return stop_reason::converged;
    if (now.fixed_norm >= target_ && now.norm <= target_) return stop_reason::inconsistent;
    if (now.norm == 0) return stop_reason::stagnation;
    if (!failure && outcome_.iterations == task_.max_iterations) return stop_reason::iteration_limit;
    return failure;
  }

  /// Makes one run. Returns the reason, if there should be no other.
  std::optional<stop_reason> improve(point& best) {
    const double before = best.norm;
    auto [x, how] = corrected(best);
    if (x) {
      if (point next = at(std::move(x)); next.norm < before) {
        best = std::move(next);
      } else if (!std::isfinite(next.norm)) {
        return stop_reason::not_finite;
      }
    }
    if (was_stopped_) return stop_reason::monitor;
    if (how == verdict::going && outcome_.iterations == task_.max_iterations)
      return stop_reason::iteration_limit;
    const bool is_final = how == verdict::indefinite || how == verdict::not_finite;
    const double wanted = how == verdict::going ? least_progress_of_a_cycle : least_progress;
    return !is_final && best.norm < wanted * before ? std::nullopt : std::optional(reason_for(how));
  }

  /// It gives no x if no iteration was completed.
  std::pair<std::optional<array>, verdict> corrected(point& from) {
    const system& equations = task_.equations;
    const double scale = unit_scale(from.norm, equations.type);
    const double first = from.norm * scale;
    // Below rounding the recurrence means nothing, and its vectors would leave single precision's range.
    const double aim = std::max(goal(from) * scale, first * direct::epsilon_for(equations.type));
    run state(equations, first, is_confirming_ ? std::min(aim, least_aim * first) : aim,
              task_.how.has_restart ? INT32_MAX : patience);
    const auto method = task_.how.start(state, eval(std::exchange(from.r, {}) * scale));

    const int left = task_.max_iterations - outcome_.iterations;
    const run_outcome end =
        follow(state, *method, task_.how.has_restart ? std::min(left, equations.restart) : left,
               task_.options.monitor != nullptr, [&](double residual) { return note(residual / scale); });
    is_confirming_ = end.how == verdict::reached;
    if (end.iterations == 0) return {std::nullopt, end.how};
    state.enter_epilogue();
    array change = method->finish(end.iterations, end.best) * (1 / scale);
    return {from.x ? *from.x + std::move(change) : std::move(change), end.how};
  }

  bool note(double residual) {
    ++outcome_.iterations;
    outcome_.history.push_back(residual);
    const auto& monitor = task_.options.monitor;
    was_stopped_ = monitor && !monitor({outcome_.iterations, residual, relative(residual), column_});
    return !was_stopped_;
  }

  const problem& task_;
  const array& b_;
  std::int64_t column_;
  double b_norm_;
  double target_;
  ingot::sparse::krylov_outcome outcome_;
  /// The last run's recurrence reached its target.
  bool is_confirming_ = false;
  bool was_stopped_ = false;
};

}  // namespace

column_solution solve_column(const problem& task, const array& b, const std::optional<array>& guess,
                             std::int64_t column) {
  return column_solver(task, b, column).solve(guess);
}

}  // namespace ingot::detail::iterative
