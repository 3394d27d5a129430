#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "ingot/sparse/amg.hpp"
#include "sparse/csr.hpp"

namespace ingot_test::classical {

/// A real matrix on the host: each row's values by column.
using rows = std::vector<std::map<int, double>>;

rows rows_of(const ingot::detail::sparse::csr& a);
ingot::sparse::matrix matrix_of(const rows& a, ingot::dtype type = ingot::float64, int cols = -1);
ingot::detail::sparse::csr csr_of(const rows& a, ingot::dtype type = ingot::float64, int cols = -1);

/// Five points on a square, with Dirichlet boundaries.
rows poisson(int side);
/// The same with coefficients 1 and 0.001 along the two axes.
rows anisotropic(int side);
/// With coefficients 1 and 1e4 in a chequer of squares of 8.
rows jumps(int side);
/// With upwind convection, which makes the strong connections unsymmetric.
rows convection(int side);

/// Each point is joined to four others nearby, with random weights of which this share is of the wrong sign.
/// The rows add up to 0.
rows random_graph(int points, bool symmetric, double wrong_share = 0);

/// The columns that each row depends on with the default strength, worked out here.
std::vector<std::vector<int>> strong_columns(const rows& a);

/// How many steps of CG, or of GMRES if it is not Hermitian, reach the default tolerance.
int iterations(const ingot::sparse::matrix& a, const ingot::sparse::amg_options& options);

}  // namespace ingot_test::classical
