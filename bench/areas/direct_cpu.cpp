#include "bench/harness/grid_systems.hpp"
#include "bench/harness/workload.hpp"

// Sparse direct solves beside the CPU's libraries.
namespace bench {
namespace {

namespace sparse = ig::sparse;
using ig::array;

figure time_solve(const grid_case& shape) {
  const grid_system host = make_system(shape);
  const array offsets = ig::asarray(host.offsets);
  const array columns = ig::asarray(host.columns);
  const array values = ig::asarray(host.values);
  const array b = ig::asarray(host.b);
  // Anew for each call, so that nothing that the matrix keeps is used again.
  const auto build = [&] { return sparse::from_csr({host.rows, host.cols}, offsets, columns, values); };
  const sparse::matrix a = build();
  sparse::factorization factors = shape.refactors ? sparse::factor(a) : sparse::factorization();
  const auto call = [&] {
    if (!shape.refactors) return sparse::factor(build()).solve(b).x;
    factors.refactor(a.with_values(values));
    return factors.solve(b).x;
  };
  const auto check = [&](const array& x) {
    const array slope = ig::matmul(ig::transpose(a), b - ig::matmul(a, x));
    expect_near((ig::max(ig::abs(slope)) / ig::max(ig::abs(x))).item<double>(), 0, 1e-11);
  };
  return measure({{values, b}, call, check, shape.batch});
}

const all_grid_cases registered(time_solve);

}  // namespace
}  // namespace bench
