#include <umfpack.h>

#include <SuiteSparseQR.hpp>
#include <algorithm>
#include <stdexcept>

#include "bench/harness/grid_systems.hpp"

// CHOLMOD, UMFPACK and SPQR called directly, with their default settings.
namespace bench {
namespace {

void expect(bool succeeded) {
  if (!succeeded) throw std::runtime_error("SuiteSparse failed");
}

/// The system in CHOLMOD's form, by columns.
struct suite_system {
  explicit suite_system(const grid_system& host) {
    cholmod_l_start(&common);
    cholmod_sparse* rows =
        cholmod_l_allocate_sparse(host.cols, host.rows, host.values.size(), 1, 1, 0, CHOLMOD_REAL, &common);
    std::ranges::copy(host.offsets, static_cast<SuiteSparse_long*>(rows->p));
    std::ranges::copy(host.columns, static_cast<SuiteSparse_long*>(rows->i));
    std::ranges::copy(host.values, static_cast<double*>(rows->x));
    a = cholmod_l_transpose(rows, 1, &common);
    cholmod_l_free_sparse(&rows, &common);
    b = cholmod_l_zeros(host.rows, 1, CHOLMOD_REAL, &common);
    std::ranges::copy(host.b, static_cast<double*>(b->x));
  }
  suite_system(const suite_system&) = delete;
  suite_system& operator=(const suite_system&) = delete;

  ~suite_system() {
    cholmod_l_free_factor(&factor, &common);
    cholmod_l_free_dense(&b, &common);
    cholmod_l_free_sparse(&a, &common);
    cholmod_l_finish(&common);
  }

  void drop(cholmod_dense* x) {
    expect(x != nullptr && common.status == CHOLMOD_OK);
    cholmod_l_free_dense(&x, &common);
  }

  void cholesky(bool keep_analysis) {
    a->stype = -1;
    if (factor == nullptr) factor = cholmod_l_analyze(a, &common);
    cholmod_l_factorize(a, factor, &common);
    drop(cholmod_l_solve(CHOLMOD_A, factor, b, &common));
    if (!keep_analysis) cholmod_l_free_factor(&factor, &common);
  }

  void lu() const {
    const auto* starts = static_cast<const SuiteSparse_long*>(a->p);
    const auto* rows = static_cast<const SuiteSparse_long*>(a->i);
    const auto* values = static_cast<const double*>(a->x);
    const auto order = static_cast<SuiteSparse_long>(a->nrow);
    std::vector<double> x(order);
    void* symbolic = nullptr;
    void* numeric = nullptr;
    umfpack_dl_symbolic(order, order, starts, rows, values, &symbolic, nullptr, nullptr);
    umfpack_dl_numeric(starts, rows, values, symbolic, &numeric, nullptr, nullptr);
    expect(umfpack_dl_solve(UMFPACK_A, starts, rows, values, x.data(), static_cast<const double*>(b->x),
                            numeric, nullptr, nullptr) == UMFPACK_OK);
    umfpack_dl_free_numeric(&numeric);
    umfpack_dl_free_symbolic(&symbolic);
  }

  cholmod_common common{};
  cholmod_sparse* a = nullptr;
  cholmod_dense* b = nullptr;
  cholmod_factor* factor = nullptr;
};

figure time_solve(const grid_case& shape) {
  suite_system system(make_system(shape));
  return time_batches(shape, [&] {
    if (shape.kind == grid_kind::poisson) return system.cholesky(shape.refactors);
    if (shape.kind != grid_kind::least_squares) return system.lu();
    system.drop(SuiteSparseQR<double>(system.a, system.b, &system.common));
  });
}

const all_grid_cases registered(time_solve);

}  // namespace

std::map<std::string, std::string> about() {
  return {
      {"version", std::to_string(SUITESPARSE_MAIN_VERSION) + "." + std::to_string(SUITESPARSE_SUB_VERSION)}};
}

}  // namespace bench
