#pragma once

#include "sparse/matrices.hpp"
#include "support/test.hpp"

namespace ingot_test {

enum class system_kind : std::uint8_t { definite, indefinite, complex_symmetric, general, weak_diagonal };

/// A well-conditioned matrix. The indefinite ones have a negative diagonal in every third row.
ig::sparse::matrix system_of(system_kind kind, ig::dtype type, std::int64_t order, std::uint64_t seed = 1);

/// From rows of numbers.
ig::sparse::matrix small_matrix(std::int64_t cols, const std::vector<double>& values);

/// The Laplacian of a square grid with no boundary condition, whose null space is the constants.
ig::sparse::matrix floating_grid(std::int64_t side, bool random_weights);

ig::array normals(const ig::dims& shape, ig::dtype type, std::uint64_t seed = 7);

struct true_errors {
  double normwise = 0;
  double componentwise = 0;
};

/// The backward errors of the worst column, in long double.
true_errors errors_of(const ig::sparse::matrix& a, const ig::array& x, const ig::array& b);

/// The largest difference over the largest expected element.
double distance(const ig::array& actual, const ig::array& expected);

/// The default tolerance.
inline double backward_limit(ig::dtype type) { return ig::real_type(type) == ig::float32 ? 5e-6 : 1e-14; }

bool has_note(const ig::sparse::solve_report& report, std::string_view words);

}  // namespace ingot_test
