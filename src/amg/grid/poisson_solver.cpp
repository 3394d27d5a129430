#include <cmath>

#include "amg/grid/levels.hpp"
#include "core/fail.hpp"
#include "core/shape.hpp"
#include "ingot/views.hpp"
#include "sparse/checks.hpp"

namespace ingot::sparse {
namespace {

using namespace detail;
using detail::amg::grid_axes;
using detail::amg::grid_levels;

constexpr const char* operation = detail::amg::grid_operation;
/// Kernels count cells in 32 bits, with room for a halo.
constexpr std::int64_t most_cells = 2'000'000'000;
constexpr double widest_spacing = 1e50;
/// Past this the cycle's single precision is not enough.
constexpr double greatest_aspect = 1000;

void check_options(const dims& grid, const poisson_options& options) {
  const auto rank = static_cast<std::size_t>(grid.size());
  if (rank != 2 && rank != 3) fail<shape_error>(operation, "grid {} needs two or three extents", grid);
  if (checked_size(operation, grid, float64) > most_cells)
    fail<size_error>(operation, "grid {} has more than {} points", grid, most_cells);
  if (options.walls.size() != 1 && options.walls.size() != 2 * rank)
    fail<value_error>(operation, "grid {} needs 1 or {} walls, not {}", grid, 2 * rank, options.walls.size());
  if (options.spacing.size() != 1 && options.spacing.size() != rank)
    fail<value_error>(operation, "grid {} needs 1 or {} spacings, not {}", grid, rank,
                      options.spacing.size());
  for (const double spacing : options.spacing) {
    if (!(spacing >= 1 / widest_spacing && spacing <= widest_spacing))
      fail<value_error>(operation, "spacing {} is not from {} to {}", spacing, 1 / widest_spacing,
                        widest_spacing);
  }
  const auto [least, most] = std::ranges::minmax(options.spacing);
  if (most > greatest_aspect * least) {
    fail<value_error>(operation, "spacings {} and {} differ by more than {} times; use amg", least, most,
                      greatest_aspect);
  }
}

std::shared_ptr<const grid_levels> levels_for(const dims& grid, const poisson_options& options) {
  refuse_if_recording(operation, "it waits for the device");
  check_options(grid, options);
  grid_axes axes{{{.strength = 0}}};
  for (int i = 0; i < grid.size(); ++i) {
    const auto wall_at = [&](int side) { return options.walls[(2 * i + side) % options.walls.size()]; };
    axes[3 - grid.size() + i] = {
        grid[i], {wall_at(0), wall_at(1)}, std::pow(options.spacing[i % options.spacing.size()], -2)};
  }
  return std::make_shared<const grid_levels>(grid, axes, options.device);
}

const grid_levels& levels_of(const poisson_solver& solver) {
  const auto* held = dynamic_cast<const grid_levels*>(solver.map().get());
  if (held == nullptr) fail<value_error>(operation, "the handle holds no solver");
  return *held;
}

array flattened(const char* name, const array& x, const dims& grid) {
  if (x.shape() != grid)
    fail<shape_error>(operation, "{} has shape {}, and the grid {}", name, x.shape(), grid);
  if (is_complex(x.dtype())) fail<type_error>(operation, "{} is {}, and must be real", name, x.dtype());
  return reshape(x, {x.size()});
}

}  // namespace

poisson_solver::poisson_solver(const dims& grid, const poisson_options& options)
    : linear_operator(levels_for(grid, options)) {}

krylov_solution poisson_solver::solve(const array& b, const krylov_options& options) const {
  const grid_levels& levels = levels_of(*this);
  if (options.preconditioner || options.null_space) {
    fail<value_error>(operation, "the option {} does not apply to this method",
                      options.preconditioner ? "preconditioner" : "null_space");
  }
  krylov_options flat = options;
  if (options.x0) flat.x0 = flattened("x0", *options.x0, levels.shape);
  const auto own_loop = [](const iterative::problem& task, const array& side,
                           const std::optional<array>& guess, std::int64_t /*column*/) {
    return static_cast<const grid_levels&>(task.equations.a).solve(task, side, guess);
  };
  try {
    krylov_solution found = iterative::solve(
        {.name = operation, .start = nullptr, .is_stationary = true, .own_loop = own_loop}, *this,
        flattened("b", b.dtype() < float16 ? b.astype(float64) : b, levels.shape), flat);
    found.x = reshape(std::move(found.x), levels.shape);
    return found;
  } catch (const krylov_error& failure) {
    throw krylov_error(failure.what(), {reshape(failure.x(), levels.shape), failure.report()});
  }
}

matrix poisson_solver::to_matrix(ingot::dtype type) const {
  const grid_levels& levels = levels_of(*this);
  detail::sparse::require_value_type(operation, type);
  return laplacian_of(levels.finest, levels.where).astype(type);
}

}  // namespace ingot::sparse
