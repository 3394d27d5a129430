#include "solve/iteration.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/stopwatch.hpp"
#include "direct/factors.hpp"
#include "ingot/creation.hpp"
#include "ingot/math.hpp"
#include "ingot/reduction.hpp"
#include "ingot/sparse/amg.hpp"
#include "ingot/sparse/arithmetic.hpp"
#include "ingot/views.hpp"
#include "parallel/failure_flag.hpp"

namespace ingot::detail::solve {
namespace {

using ingot::sparse::method;

/// The most that one solve is asked for. Rounding stops a true residual not far below; refinement does the
/// rest.
constexpr double deepest_reduction = 1e-8;
/// A solve that stops short, but below this, has met that floor and still serves.
constexpr double useful_reduction = 1e-5;

auto solver_of(method how) {
  switch (how) {
    case method::cg: return &ingot::sparse::cg;
    case method::minres: return &ingot::sparse::minres;
    case method::bicgstab: return &ingot::sparse::bicgstab;
    case method::idr: return &ingot::sparse::idr;
    default: return &ingot::sparse::gmres;
  }
}

}  // namespace

iteration::iteration(const csr& a, const solve_options& options)
    : options_(options), a_(sparse::matrix_of(sparse::converted(a, direct::double_type(a.type())))) {
  const direct::matrix_traits traits = direct::traits_of(a);
  report_.method = options.method == method::automatic ? method::amg : options.method;
  report_.device = a.where();
  report_.library = "Ingot";
  report_.factor_type = a_.dtype();
  method krylov = report_.method;
  if (krylov == method::amg) krylov = traits.hermitian ? method::cg : method::gmres;
  solver_ = solver_of(krylov);
  report_.scheme = to_string(krylov);
  settings_.throw_on_failure = false;
  if (traits.hermitian && a.type() == a_.dtype()) settings_.null_space = options.null_space;
  if (a.rows() == 0) return;

  if (options.progress) options.progress("set up");
  const stopwatch clock;
  is_negated_ = !traits.positive_diagonal && holds_everywhere(real(ingot::sparse::diagonal(a_)) < 0);
  if (is_negated_) a_ = -a_;
  if (report_.method == method::amg) {
    set_up_multigrid();
  } else if (needs_hermitian(krylov) ? traits.positive_diagonal || is_negated_
                                     : !traits.weak_diagonal && a.entries() > 0) {
    settings_.preconditioner = ingot::sparse::jacobi(a_);
    report_.scheme += " with Jacobi";
  }
  report_.factor_seconds = clock.seconds();
}

void iteration::set_up_multigrid() {
  const ingot::sparse::amg levels(a_, {.deterministic = options_.deterministic});
  const ingot::sparse::amg_report& made = levels.report();
  settings_.preconditioner = levels;
  report_.scheme += " with multigrid";
  report_.factor_type = made.type;
  for (const auto& level : made.levels) report_.factor_entries += level.entries;
  report_.fill = made.operator_complexity;
  report_.notes = made.notes;
  is_singular_ = made.singular;
}

bool iteration::goes_on(const ingot::sparse::krylov_progress& now) {
  ++report_.iterations;
  if (options_.progress) options_.progress(fmt::format("iteration {}", report_.iterations));
  least_ = std::min(now.iteration == 1 ? 1 : least_, now.relative_residual);
  // The residual may rise at first.
  constexpr int grace = 30;
  constexpr double slowest_rate = 0.9;
  return options_.method != method::automatic || least_ <= std::pow(slowest_rate, now.iteration - grace);
}

array iteration::solve(const array& b, double reduction) {
  if (b.size() == 0) return b;
  if (all(isfinite(b))) {
    settings_.rtol = std::clamp(reduction, deepest_reduction, 0.1);
    settings_.monitor = [this](const auto& now) { return goes_on(now); };
    const array columns = transpose(b).astype(a_.dtype());
    const auto [x, outcome] = solver_(a_, is_negated_ ? -columns : columns, settings_);
    if (outcome.converged() || outcome.relative_residual <= std::max(useful_reduction, *settings_.rtol))
      return stored_as(transpose(x), b.dtype(), b.device());
    const bool is_slow = outcome.reason == ingot::sparse::stop_reason::monitor;
    failure_ = fmt::format("{} stopped after {} iterations ({})", report_.scheme, report_.iterations,
                           is_slow ? "too slow" : to_string(outcome.reason));
  }
  return stored_as(full_like(b, std::nan("")), b.dtype(), b.device());
}

}  // namespace ingot::detail::solve
