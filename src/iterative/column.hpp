#pragma once

#include "iterative/method.hpp"
#include "iterative/null_space.hpp"

namespace ingot::detail::iterative {

/// What the right sides of a solve share, all checked.
struct problem {
  const method& how;
  const ingot::sparse::krylov_options& options;
  system equations;
  null_space kernel;
  double rtol;
  int max_iterations;
};

struct column_solution {
  array x;
  ingot::sparse::krylov_outcome outcome;
};

/// b and the guess are contiguous vectors of the system's type, and are not written.
column_solution solve_column(const problem& task, const array& b, const std::optional<array>& guess,
                             std::int64_t column);

}  // namespace ingot::detail::iterative
