// ScaLAPACK and hypre called directly, on the cases of ranks.cpp.
#include <cmath>

#include "bench/harness/distributed_sizes.hpp"
#include "bench/native/hypre_system.hpp"
#include "distributed/mpi/scalapack.hpp"

namespace bench::spread {
namespace {

using namespace ingot::detail::distributed::scalapack;

constexpr int one = 1;

struct process_grid {
  process_grid() {
    for (int side = 2; side * side <= world().ranks; ++side) rows = world().ranks % side == 0 ? side : rows;
    columns = world().ranks / rows;
    context = Csys2blacs_handle(MPI_COMM_WORLD);
    Cblacs_gridinit(&context, "R", rows, columns);
  }

  int rows = 1;
  int columns = 1;
  int context = 0;
};

struct decaying {
  decaying(int m, int n) {
    static const process_grid grid;
    const auto own = [](int count, int place, int places) {
      std::vector<int> indices;
      for (int i = 0; i < count; ++i) {
        if (i / block_on_ranks % places == place) indices.push_back(i);
      }
      return indices;
    };
    const std::vector<int> rows = own(m, world().rank / grid.columns, grid.rows);
    for (const int j : own(n, world().rank % grid.columns, grid.columns)) {
      for (const int i : rows) values.push_back(1 / (1.0 + std::abs(i - j)));
    }
    descriptor = {1, grid.context, m, n, block_on_ranks, block_on_ranks, 0, 0, std::max<int>(rows.size(), 1)};
  }

  std::vector<double> values;
  std::vector<int> descriptor;
};

#define INGOT_WHOLE(x) (x).values.data(), &one, &one, (x).descriptor.data()

figure time_solve(bool is_lu) {
  return median_of_runs([&] {
    const int n = order_on_ranks;
    decaying a(n, n);
    decaying b(n, 1);
    std::vector<int> pivots(n + block_on_ranks);
    int info = 0;
    const double time = seconds_on_all([&] {
      if (is_lu) {
        pdgetrf_(&n, &n, INGOT_WHOLE(a), pivots.data(), &info);
        pdgetrs_("N", &n, &one, INGOT_WHOLE(a), pivots.data(), INGOT_WHOLE(b), &info, 1);
      } else {
        pdpotrf_("L", &n, INGOT_WHOLE(a), &info, 1);
        pdpotrs_("L", &n, &one, INGOT_WHOLE(a), INGOT_WHOLE(b), &info, 1);
      }
    });
    expect_near(world().rank == 0 ? b.values[0] : 1, 1, 1e-9);
    return time;
  });
}

figure time_eigh() {
  return median_of_runs([] {
    const int n = eigh_on_ranks;
    decaying a(n, n);
    decaying z(n, n);
    const int sizes[] = {4 * n * n, 8 * n};
    std::vector<double> values(n);
    std::vector<double> work(sizes[0]);
    std::vector<int> integers(sizes[1]);
    int info = 0;
    const double time = seconds_on_all([&] {
      pdsyevd_("V", "L", &n, INGOT_WHOLE(a), values.data(), INGOT_WHOLE(z), work.data(), sizes,
               integers.data(), sizes + 1, &info, 1, 1);
    });
    expect_near(info, 0, 0);
    return time;
  });
}

figure time_product() {
  const int n = product_on_ranks;
  decaying a(n, n);
  decaying c(n, n);
  const double factors[] = {1, 0};
  return median_of_runs([&] {
    return seconds_on_all([&] {
      pdgemm_("N", "N", &n, &n, &n, factors, INGOT_WHOLE(a), INGOT_WHOLE(a), factors + 1, INGOT_WHOLE(c));
    });
  });
}

figure time_sparse(bool solves) {
  return median_of_runs([&] {
    distributed_system problem({"", model::poisson, cube_side, cube_side});
    if (solves) return problem.solve(settings[0]).seconds();
    return seconds_on_all([&] {
      for (int i = 0; i < products_in_a_call; ++i) problem.multiply();
    });
  });
}

const cases on_ranks{
    {"D.ranks.lu", [] { return time_solve(true); }},
    {"D.ranks.cholesky", [] { return time_solve(false); }},
    {"D.ranks.eigh", time_eigh},
    {"D.ranks.product", time_product},
    {"D.ranks.cg", [] { return time_sparse(true); }},
    {"D.ranks.spmv", [] { return time_sparse(false); }},
};

}  // namespace
}  // namespace bench::spread

std::map<std::string, std::string> bench::about() {
  return {{"version", "ScaLAPACK, hypre " HYPRE_RELEASE_VERSION}, {"ranks", std::to_string(world().ranks)}};
}
