#pragma once

#include "bench/harness/model_problems.hpp"
#include "direct/systems.hpp"

namespace ingot_test {

namespace model = bench::model;

inline ig::sparse::matrix matrix_for(const model::problem& problem) {
  const bench::grid_system host = model::assemble(problem);
  return ig::sparse::from_csr({host.rows, host.rows}, ig::asarray(host.offsets), ig::asarray(host.columns),
                              ig::asarray(host.values));
}

using krylov_method = decltype(&ig::sparse::cg);

/// The iterations for a random right side. It fails the test unless the residual, worked out here, is small.
inline int iterations_with(const ig::sparse::matrix& a, const ig::sparse::linear_operator& preconditioner,
                           krylov_method method = ig::sparse::cg) {
  const ig::array b = normals({a.rows()}, a.dtype());
  const auto [x, report] = method(a, b, {.preconditioner = preconditioner, .max_iterations = 200});
  EXPECT_LT(errors_of(a, x, b).normwise, ig::real_type(a.dtype()) == ig::float32 ? 1e-4 : 1e-8);
  return report.iterations;
}

inline int iterations_for(const ig::sparse::matrix& a, const ig::sparse::amg_options& options = {},
                          krylov_method method = ig::sparse::cg) {
  return iterations_with(a, ig::sparse::amg(a, options), method);
}

}  // namespace ingot_test
