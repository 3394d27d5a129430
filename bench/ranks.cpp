// Ingot's cases that run under mpirun.
#include <sys/resource.h>

#include "bench/harness/distributed_work.hpp"
#include "bench/harness/model_problems.hpp"
#include "bench/harness/mpi_job.hpp"
#include "ingot/mpi.hpp"

namespace bench::spread {
namespace {

dist::grid ranks() {
  world();
  return dist::mpi_grid();
}

figure time_product() {
  const dist::matrix a = decaying(ranks(), product_on_ranks);
  return median_of_runs([&] {
    dist::matrix square = a;
    const double time = seconds_on_all([&] { square = dist::matmul(a, a); });
    const ig::array column = dist::gather(a(ig::slice(), ig::slice(1)));
    expect_near(dist::gather(square(ig::slice(1), ig::slice(1))).item<double>(),
                ig::sum(column * column).item<double>(), 1e-12);
    return time;
  });
}

/// The most that any rank's resident memory grows, over its share of the matrix.
figure memory_of_solve() {
  constexpr std::int64_t n = std::int64_t{2} * order_on_ranks;
  const auto peak_bytes = [] {
    rusage used{};
    getrusage(RUSAGE_SELF, &used);
    return static_cast<double>(used.ru_maxrss) * 1024;
  };
  const dist::grid over = ranks();
  const double before = peak_bytes();
  const dist::matrix a = decaying(over, n);
  dist::solve(a, dist::copy(a(ig::slice(), ig::slice(1))), {.overwrite = true});
  double growth = (peak_bytes() - before) / (8.0 * n * n / world().ranks);
  MPI_Allreduce(MPI_IN_PLACE, &growth, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return {growth};
}

figure time_sparse(bool solves) {
  const dist::grid over = ranks();
  const model::problem whole = model::poisson(cube_side);
  const grid_system own = model::assemble(whole, model::first_row(whole.rows, world().rank, world().ranks),
                                          model::first_row(whole.rows, world().rank + 1, world().ranks));
  const auto rows = ig::sparse::from_csr({own.rows, whole.rows}, ig::asarray(own.offsets),
                                         ig::asarray(own.columns), ig::asarray(own.values));
  const ig::array b = ig::asarray(own.b);
  return median_of_runs([&] {
    const dist::sparse_matrix a(rows, over);
    return seconds_on_all([&] {
      if (solves) dist::cg(a, b);
      for (int i = 0; !solves && i < products_in_a_call; ++i) dist::matmul(a, b);
    });
  });
}

const cases on_ranks{
    {"D.ranks.lu",
     [] { return time_solve<dist::lu_factorization>(ranks(), order_on_ranks, seconds_on_all); }},
    {"D.ranks.cholesky",
     [] { return time_solve<dist::cholesky_factorization>(ranks(), order_on_ranks, seconds_on_all); }},
    {"D.ranks.eigh", [] { return time_eigh(ranks(), eigh_on_ranks, seconds_on_all); }},
    {"D.ranks.product", time_product},
    {"D.ranks.cg", [] { return time_sparse(true); }},
    {"D.ranks.spmv", [] { return time_sparse(false); }},
    {"D.memory", memory_of_solve},
};

}  // namespace
}  // namespace bench::spread

std::map<std::string, std::string> bench::about() {
  return {{"version", ingot::version()}, {"ranks", std::to_string(world().ranks)}};
}
