#include "bench/harness/large_systems.hpp"
#include "bench/harness/workload.hpp"

// Sparse direct solves beside cuDSS.
namespace bench {
namespace {

std::function<void()> prepare(const grid_case& shape) {
  const grid_system host = make_system(shape);
  return [n = host.rows, offsets = ig::asarray(host.offsets), columns = ig::asarray(host.columns),
          values = ig::asarray(host.values), b = ig::asarray(host.b)] {
    const ig::sparse::matrix a = ig::sparse::from_csr({n, n}, offsets, columns, values);
    const auto [x, report] = ig::sparse::factor(a).solve(b);
    expect_near((ig::max(ig::abs(b - ig::matmul(a, x))) / ig::max(ig::abs(x))).item<double>(), 0, 2e-13);
  };
}

const all_large_cases registered(prepare);

}  // namespace
}  // namespace bench
