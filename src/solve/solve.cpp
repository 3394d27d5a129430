#include "core/fail.hpp"
#include "core/stopwatch.hpp"
#include "direct/ladder.hpp"
#include "direct/sides.hpp"
#include "solve/iteration.hpp"

namespace ingot::detail::solve {
namespace {

using ingot::sparse::method;
using ingot::sparse::solution;

constexpr std::string_view operation = "sparse::solve";

void check_named(const csr& a, const solve_options& options) {
  const char* const name = to_string(options.method);
  if (const char* option = direct_option(options))
    fail<value_error>(operation, "the option {} is for direct methods, and {} is not one", option, name);
  direct::require_finite(operation, a);
  if (needs_hermitian(options.method) && !direct::traits_of(a).hermitian) {
    fail<value_error>(operation,
                      "{} needs a Hermitian matrix with both triangles stored, and this {} x {} one is not",
                      name, a.rows(), a.cols());
  }
}

/// An answer that has passed the tests of a direct one; or else none, and the reason.
std::optional<solution> iterate(const csr& a, const array& b, const solve_options& options,
                                std::string& reason) {
  const std::optional<array> null_basis = direct::null_basis_of(operation, a, options);
  std::optional<iteration> inner;
  try {
    inner.emplace(a, options);
  } catch (const error& refusal) {
    if (options.method != method::automatic || refusal.code() == error_code::device) throw;
    reason = refusal.what();
    return std::nullopt;
  }

  const stopwatch clock;
  const direct::right_sides sides(a, b);
  const std::optional<direct::scaling> scale = direct::equilibrate(a, false);
  const direct::refined answer = direct::solve_and_refine(
      {operation, a, options, nullptr, scale ? &scale->cols : nullptr, null_basis},
      {.solve = [&](const array& rows, double reduction) { return inner->solve(rows, reduction); },
       .iterates = true},
      sides.rows());
  // A small part with no solution hardly shows in the norms, but its rows are missed widely.
  const bool hides_a_part = inner->is_singular() && answer.left.worst(&direct::side_errors::componentwise) >
                                                        std::max(std::sqrt(direct::epsilon_for(a.type())),
                                                                 100 * options.rtol.value_or(0));
  if (answer.verdict == direct::verdict::accepted && !hides_a_part) {
    solution found{sides.solution(answer), inner->report()};
    found.report.solve_seconds = clock.seconds();
    sides.add_errors(found.report, answer);
    return found;
  }
  constexpr std::string_view singular = "the matrix is singular to working precision";
  reason = inner->failure();
  if (answer.verdict != direct::verdict::inaccurate) {
    reason = singular;
  } else if (reason.empty()) {
    reason =
        fmt::format("the backward error stays at {:.1e}", answer.left.worst(&direct::side_errors::scaled));
  } else if (inner->is_singular()) {
    // Rounding decides how an iteration ends on a system with no solution.
    reason += fmt::format(", and {}", singular);
  }
  return std::nullopt;
}

solution solve(const ingot::sparse::matrix& given, const array& b, const solve_options& options) {
  refuse_if_recording(operation, "it checks its work on the host");
  const math_scope accurate({});
  const auto plan = std::make_shared<direct::plan>(operation, given, options);
  const csr a = plan->accept(operation, given);
  const dtype type = direct::working_type(operation, a, b);
  const bool is_named = direct::is_iterative(options.method);
  if (is_named) check_named(a, options);

  const stopwatch clock;
  std::string reason;
  if (is_named || (options.method == method::automatic && direct_option(options) == nullptr &&
                   suits_multigrid(a, b.ndim() == 1 ? 1 : b.shape(1)))) {
    if (auto found = iterate(sparse::converted(a, type), b, options, reason)) return std::move(*found);
  }
  if (is_named) {
    fail<convergence_error>(operation, "{} did not solve the {} x {} system: {}", to_string(options.method),
                            a.rows(), a.cols(), reason);
  }

  const double lost_seconds = clock.seconds();
  solution found = direct::ladder(operation, plan, given).solve(b);
  if (!reason.empty()) {
    found.report.notes.insert(found.report.notes.begin(),
                              fmt::format("Gave up multigrid for a direct solver: {}.", reason));
    found.report.solve_seconds += lost_seconds;
  }
  return found;
}

}  // namespace
}  // namespace ingot::detail::solve

namespace ingot::sparse {

solution solve(const matrix& a, const array& b, const solve_options& options) {
  return detail::solve::solve(a, b, options);
}

}  // namespace ingot::sparse
