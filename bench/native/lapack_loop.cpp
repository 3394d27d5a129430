#include <cblas.h>
#include <f77blas.h>

#include <algorithm>
#include <random>
#include <vector>

#include "bench/harness/cases.hpp"

// A call to LAPACK for each system, shared among OpenMP's threads. The matrices are already column-major,
// and the result is already allocated.
namespace bench {
namespace {

std::vector<double> normal(std::size_t count) {
  std::minstd_rand engine(std::random_device{}());
  std::normal_distribution<double> draw;
  std::vector<double> values(count);
  for (double& value : values) value = draw(engine);
  return values;
}

template <int Order>
figure solve() {
  constexpr std::size_t items = 100'000;
  constexpr int entries = Order * Order;
  const std::vector<double> a = normal(items * entries);
  const std::vector<double> b = normal(items * Order);
  std::vector<double> x(b.size());
  openblas_set_num_threads(1);
  return {median_seconds([&] {
  // NOLINTNEXTLINE(openmp-use-default-none)
#pragma omp parallel for
    for (std::size_t i = 0; i < items; ++i) {
      double factors[entries];
      blasint pivots[Order];
      blasint order = Order;
      blasint columns = 1;
      blasint info = 0;
      std::copy_n(&a[i * entries], entries, factors);
      std::copy_n(&b[i * Order], Order, &x[i * Order]);
      dgesv_(&order, &columns, factors, &order, pivots, &x[i * Order], &order, &info);
    }
  })};
}

const cases lapack_loop{{"C4.3", solve<3>}, {"C4.5", solve<5>}, {"C4.8", solve<8>}};

}  // namespace

std::map<std::string, std::string> about() { return {{"LAPACK", openblas_get_config()}}; }

}  // namespace bench
