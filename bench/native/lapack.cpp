#include <lapacke.h>

#include <algorithm>
#include <stdexcept>

#include "bench/harness/cases.hpp"
#include "bench/harness/matrices.hpp"

// LAPACK called directly, on OpenBLAS's own threads. Each call first copies the matrix, which it would
// destroy, into memory that exists.
namespace bench {
namespace {

constexpr int order = 4096;

figure time_on_copy(const std::vector<double>& a, const std::function<int(double*)>& routine) {
  std::vector<double> work(a.size());
  return {median_seconds([&] {
    std::ranges::copy(a, work.begin());
    if (routine(work.data()) != 0) throw std::runtime_error("LAPACK failed");
  })};
}

figure time_lu() {
  std::vector<lapack_int> pivots(order);
  return time_on_copy(random_matrix<double>(order), [&](double* a) {
    return LAPACKE_dgetrf_work(LAPACK_COL_MAJOR, order, order, a, order, pivots.data());
  });
}

figure time_cholesky() {
  return time_on_copy(random_matrix<double>(order, order),
                      [](double* a) { return LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', order, a, order); });
}

const cases registered{{"C3.lu", time_lu}, {"C3.cholesky", time_cholesky}};

}  // namespace

std::map<std::string, std::string> about() {
  lapack_int major = 0;
  lapack_int minor = 0;
  lapack_int patch = 0;
  LAPACKE_ilaver(&major, &minor, &patch);
  return {{"version", std::to_string(major) + "." + std::to_string(minor)}};
}

}  // namespace bench
