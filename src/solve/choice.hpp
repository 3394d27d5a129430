#pragma once

#include "direct/rungs.hpp"

// Whether a system is for multigrid or for a direct solver.
namespace ingot::detail::solve {

using ingot::sparse::solve_options;
using sparse::csr;

/// The name of an option that is set and that only a direct method has; or null.
const char* direct_option(const solve_options& options);

/// Whether the system is large, and like those of diffusion. A small one costs no pass over the matrix.
bool suits_multigrid(const csr& a, std::int64_t right_sides);

}  // namespace ingot::detail::solve
