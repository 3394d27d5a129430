#include <cmath>

#include "core/stopwatch.hpp"
#include "direct/measure.hpp"
#include "fusion/arguments.hpp"
#include "ingot/eval.hpp"
#include "ingot/math_mode.hpp"
#include "iterative/column.hpp"
#include "iterative/operator.hpp"

// The front of every iterative solver: checks, defaults, the right sides in turn, and the report.
namespace ingot::detail::iterative {
namespace {

using ingot::sparse::krylov_options;
using ingot::sparse::krylov_outcome;
using ingot::sparse::krylov_report;
using ingot::sparse::krylov_solution;
using ingot::sparse::stop_reason;

constexpr int default_restart = 30;
/// The small dense arrays grow with its square.
constexpr int longest_restart = 10000;
constexpr int default_shadows = 4;

void check_count(const method& how, const char* option, std::optional<int> count, bool applies, int most) {
  if (!count) return;
  if (!applies) fail<value_error>(how.name, "the option {} does not apply to this method", option);
  if (*count < 1 || *count > most)
    fail<value_error>(how.name, "{} must be from 1 to {}, not {}", option, most, *count);
}

void check_options(const method& how, const krylov_options& options) {
  for (const auto& [option, value] : {std::pair("rtol", options.rtol.value_or(0)), {"atol", options.atol}}) {
    if (!(value >= 0 && std::isfinite(value)))
      fail<value_error>(how.name, "{} must be finite and not negative, not {}", option, value);
  }
  if (options.max_iterations.value_or(0) < 0)
    fail<value_error>(how.name, "max_iterations must not be negative, but is {}", *options.max_iterations);
  check_count(how, "restart", options.restart, how.has_restart, longest_restart);
  check_count(how, "shadows", options.shadows, how.has_shadows, krylov::group_size);
}

void check_preconditioner(const method& how, const linear_map& a, const linear_map& m) {
  require_same_device(how.name, a.where, m.where);
  if (m.rows != a.rows || m.cols != a.cols) {
    fail<shape_error>(how.name, "a preconditioner of shape {} does not fit an operator of shape {}",
                      dims{m.rows, m.cols}, dims{a.rows, a.cols});
  }
  if (how.is_flexible) return;
  if (!m.is_linear()) fail<value_error>(how.name, "the preconditioner is not linear; use fcg or fgmres");
  if (how.needs_hermitian && !m.keeps_symmetry())
    fail<value_error>(how.name, "the preconditioner is not symmetric; use fcg, gmres or bicgstab");
}

/// Returns the type of the vectors.
dtype check_arguments(const method& how, const linear_map& a, const array& b, const krylov_options& options) {
  refuse_if_recording(how.name, "it decides on the host when to stop");
  require_square(how.name, {a.rows, a.cols});
  require_columns(how.name, "a right side", a, b);
  check_options(how, options);
  if (!a.is_linear()) fail<value_error>(how.name, "the operator is not linear");
  dtype type = result_type(a.type, b.dtype());
  if (options.preconditioner) {
    const linear_map& m = map_of(how.name, *options.preconditioner);
    check_preconditioner(how, a, m);
    type = result_type(type, m.type);
  }
  if (options.x0) {
    require_same_device(how.name, a.where, options.x0->device());
    if (options.x0->shape() != b.shape())
      fail<shape_error>(how.name, "x0 has shape {}, and b has {}", options.x0->shape(), b.shape());
    type = result_type(type, options.x0->dtype());
  }
  return type;
}

class scaling_map final : public linear_map {
 public:
  scaling_map(const linear_map& a, double scale)
      : linear_map(a.cols, a.rows, a.type, a.where), scale_(scale) {}

  array apply(const array& x) const override { return x * scale_; }

 private:
  double scale_;
};

/// With no preconditioner, the square of a product may leave the range of numbers. A power of 2 then stands
/// in for one, which changes nothing else. Null if there is no need.
std::shared_ptr<const linear_map> scaling_for(const linear_map& a, dtype type) {
  const double length = std::sqrt(static_cast<double>(a.rows));
  const double gain = norm_of(a.apply(packed(direct::scattered_values(a.rows, a.where) / length, type)));
  const double limit = real_type(type) == float32 ? 1e15 : 1e100;
  if (!std::isnormal(gain) || (gain < limit && gain > 1 / limit)) return nullptr;
  return std::make_shared<scaling_map>(a, unit_scale(gain, type));
}

problem prepare(const method& how, const linear_map& a, dtype type, const krylov_options& options) {
  const auto at_most_order = [&](int count) {
    return static_cast<int>(std::min<std::int64_t>(count, a.rows));
  };
  problem task{
      .how = how,
      .options = options,
      .equations = {a, nullptr, nullptr, type, at_most_order(options.restart.value_or(default_restart)),
                    at_most_order(options.shadows.value_or(default_shadows))},
      .kernel = {},
      .rtol = options.rtol.value_or(real_type(type) == float32 ? 1e-4 : 1e-8),
      .max_iterations = options.max_iterations.value_or(
          static_cast<int>(std::clamp<std::int64_t>(10 * a.rows, 1000, 50000)))};
  if (a.rows == 0) return task;
  if (const sparse::csr* matrix = matrix_behind(a); matrix != nullptr && matrix->entries() > 0) {
    const auto plan = sparse::prepared_plan(*matrix);
    if (matrix->type() == type) task.equations.plan = plan;
  }
  if (options.null_space)
    task.kernel = null_space(how.name, a, *options.null_space, type, how.needs_hermitian);
  if (options.preconditioner) {
    task.equations.preconditioner = task.kernel.around(options.preconditioner->map());
  } else if (!how.is_stationary) {
    task.equations.preconditioner = scaling_for(a, type);
  }
  return task;
}

bool is_failure(const krylov_outcome& outcome) {
  return !outcome.converged() && outcome.reason != stop_reason::monitor;
}

/// Fills in what the report says of all the columns, and returns the worst.
std::size_t summarize(krylov_report& report) {
  if (report.columns.empty()) return 0;
  const auto worst = std::ranges::max_element(report.columns, {}, [](const krylov_outcome& column) {
    return std::tuple(is_failure(column), !column.converged(), column.iterations);
  });
  static_cast<krylov_outcome&>(report) = *worst;
  for (const krylov_outcome& column : report.columns) {
    report.iterations = std::max(report.iterations, column.iterations);
    report.residual = std::max(report.residual, column.residual);
    report.relative_residual = std::max(report.relative_residual, column.relative_residual);
  }
  return worst - report.columns.begin();
}

const char* cause_of(const problem& task, stop_reason reason) {
  if (reason == stop_reason::not_finite) return "it met an infinity or a NaN";
  if (reason == stop_reason::inconsistent) return "b has a part in the null space, so there is no solution";
  const sparse::csr* matrix = matrix_behind(task.equations.a);
  if (task.how.needs_hermitian && matrix != nullptr && !direct::traits_of(*matrix).hermitian)
    return "the matrix is not Hermitian";
  switch (reason) {
    case stop_reason::iteration_limit: return "it reached the iteration limit";
    case stop_reason::stagnation:
      return real_type(task.equations.type) == float32
                 ? "the residual no longer falls, and may need double precision or a larger rtol"
                 : "the residual no longer falls";
    case stop_reason::indefinite: return "the matrix or the preconditioner is not definite";
    case stop_reason::divergence: return "it diverged";
    default: return "it broke down";
  }
}

}  // namespace

krylov_solution solve(const method& how, const ingot::sparse::linear_operator& a, const array& b,
                      const krylov_options& options) {
  const linear_map& map = map_of(how.name, a);
  const dtype type = check_arguments(how, map, b, options);
  const math_scope accurate({});
  const stopwatch clock;
  const problem task = prepare(how, map, type, options);
  const double prepared = clock.seconds();

  krylov_solution result;
  if (b.ndim() == 2) result.x = empty(b.shape(), type, map.where);
  for (std::int64_t column = 0; column < column_count(b); ++column) {
    std::optional<array> guess;
    if (options.x0) guess = packed(column_of(*options.x0, column), type);
    const auto loop = how.own_loop != nullptr ? how.own_loop : solve_column;
    auto [x, outcome] = loop(task, eval(packed(column_of(b, column), type)), guess, column);
    if (b.ndim() == 2) {
      result.x(slice(), column) = x;
    } else {
      result.x = std::move(x);
    }
    result.report.columns.push_back(std::move(outcome));
  }

  krylov_report& report = result.report;
  const std::size_t worst = summarize(report);
  report.setup_seconds =
      prepared + (options.preconditioner ? options.preconditioner->map()->setup_seconds() : 0);
  report.solve_seconds = clock.seconds() - prepared;
  if (!is_failure(report) || !options.throw_on_failure) return result;
  const std::string message = fmt::format(
      "{}: {}; for an operator of shape {}{}, the best relative residual is {:.1e} after {} iteration{}",
      how.name, cause_of(task, report.reason), a.shape(),
      b.ndim() == 2 ? fmt::format(" and column {}", worst) : "", report.columns[worst].relative_residual,
      report.columns[worst].iterations, report.columns[worst].iterations == 1 ? "" : "s");
  throw ingot::sparse::krylov_error(message, std::move(result));
}

}  // namespace ingot::detail::iterative

const char* ingot::sparse::to_string(stop_reason reason) {
  constexpr std::array names{"converged",  "monitor",    "iteration_limit", "stagnation",  "breakdown",
                             "indefinite", "divergence", "not_finite",      "inconsistent"};
  return names.at(static_cast<std::size_t>(reason));
}
