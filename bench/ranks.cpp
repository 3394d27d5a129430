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

/// The most that any rank's resident memory grows, over its share of the matrix.
figure memory_of_solve() {
  const dense_case work("lu.float64.8192.128");
  const auto peak_bytes = [] {
    rusage used{};
    getrusage(RUSAGE_SELF, &used);
    return static_cast<double>(used.ru_maxrss) * 1024;
  };
  const dist::grid over = ranks();
  const double before = peak_bytes();
  const dist::matrix a = decaying(over, work);
  dist::solve(a, dist::copy(a(ig::slice(), ig::slice(1))), {.overwrite = true});
  double growth = (peak_bytes() - before) / (8.0 * work.order * work.order / world().ranks);
  MPI_Allreduce(MPI_IN_PLACE, &growth, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return {growth};
}

figure time_sparse(bool solves, const std::string& side) {
  const dist::grid over = ranks();
  const model::problem whole = model::poisson(std::stoi(side));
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

const case_family dense("spread.ranks.",
                        [](const std::string& name) { return time_dense(ranks(), name, seconds_on_all); });
const case_family solves("spread.cg.", [](const std::string& side) { return time_sparse(true, side); });
const case_family products("spread.spmv.", [](const std::string& side) { return time_sparse(false, side); });
const cases memory{{"D.memory", memory_of_solve}};

}  // namespace
}  // namespace bench::spread

std::map<std::string, std::string> bench::about() {
  return {{"version", ingot::version()}, {"ranks", std::to_string(world().ranks)}};
}
