// ScaLAPACK and hypre called directly, on the cases of ranks.cpp.
#include <cmath>

#include "bench/harness/distributed_sizes.hpp"
#include "bench/native/hypre_system.hpp"
#include "distributed/mpi/scalapack.hpp"

namespace bench::spread {
namespace {

namespace scalapack = ingot::detail::distributed::scalapack;
using namespace scalapack;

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

template <class T>
struct decaying {
  decaying(const dense_case& work, int n) {
    static const process_grid grid;
    const auto own = [&](int count, int place, int places) {
      std::vector<int> indices;
      for (int i = 0; i < count; ++i) {
        if (i / work.block % places == place) indices.push_back(i);
      }
      return indices;
    };
    const std::vector<int> rows = own(work.order, world().rank / grid.columns, grid.rows);
    for (const int j : own(n, world().rank % grid.columns, grid.columns)) {
      for (const int i : rows) values.emplace_back(1 / (1.0 + std::abs(i - j)));
    }
    descriptor = {
        1, grid.context, work.order, n, work.block, work.block, 0, 0, std::max<int>(rows.size(), 1)};
  }

  std::vector<T> values;
  std::vector<int> descriptor;
};

#define INGOT_WHOLE(x) (x).values.data(), &one, &one, (x).descriptor.data()

template <class T>
figure time_solve(const dense_case& work) {
  constexpr ingot::dtype type = ingot::dtype_of<T>;
  return median_of_runs([&] {
    const int n = work.order;
    decaying<T> a(work, n);
    decaying<T> b(work, 1);
    std::vector<int> pivots(n + work.block);
    int info = 0;
    const double time = seconds_on_all([&] {
      if (work.routine == "lu") {
        INGOT_SCALAPACK(type, getrf)(&n, &n, INGOT_WHOLE(a), pivots.data(), &info);
        INGOT_SCALAPACK(type, getrs)("N", &n, &one, INGOT_WHOLE(a), pivots.data(), INGOT_WHOLE(b), &info, 1);
      } else {
        INGOT_SCALAPACK(type, potrf)("L", &n, INGOT_WHOLE(a), &info, 1);
        INGOT_SCALAPACK(type, potrs)("L", &n, &one, INGOT_WHOLE(a), INGOT_WHOLE(b), &info, 1);
      }
    });
    expect_near(world().rank == 0 ? std::abs(b.values[0]) : 1, 1, work.tolerance());
    return time;
  });
}

template <class T>
figure time_eigh(const dense_case& work) {
  using real = decltype(std::abs(T()));
  constexpr bool is_single = std::is_same_v<real, float>;
  return median_of_runs([&] {
    const int n = work.order;
    decaying<T> a(work, n);
    decaying<T> z(work, n);
    const int room = 4 * (n + work.block) * (n + work.block);
    const int integer_room = 8 * (n + world().ranks);
    std::vector<real> values(n);
    std::vector<T> scratch(room);
    std::vector<real> reals(std::is_same_v<T, real> ? 0 : room);
    std::vector<int> integers(integer_room);
    int info = 0;
    const double time = seconds_on_all([&] {
      if constexpr (std::is_same_v<T, real>) {
        (is_single ? pssyevd_ : pdsyevd_)("V", "L", &n, INGOT_WHOLE(a), values.data(), INGOT_WHOLE(z),
                                          scratch.data(), &room, integers.data(), &integer_room, &info, 1, 1);
      } else {
        (is_single ? pcheevd_ : pzheevd_)("V", "L", &n, INGOT_WHOLE(a), values.data(), INGOT_WHOLE(z),
                                          scratch.data(), &room, reals.data(), &room, integers.data(),
                                          &integer_room, &info, 1, 1);
      }
    });
    expect_near(info, 0, 0);
    return time;
  });
}

template <class T>
figure time_product(const dense_case& work) {
  const int n = work.order;
  decaying<T> a(work, n);
  decaying<T> c(work, n);
  const T factors[] = {1, 0};
  return median_of_runs([&] {
    return seconds_on_all([&] {
      INGOT_SCALAPACK(ingot::dtype_of<T>, gemm)
      ("N", "N", &n, &n, &n, factors, INGOT_WHOLE(a), INGOT_WHOLE(a), factors + 1, INGOT_WHOLE(c));
    });
  });
}

figure time_dense(const std::string& name) {
  const dense_case work(name);
  return in_type_of(work, [&]<class T>(T) {
    return work.routine == "eigh"      ? time_eigh<T>(work)
           : work.routine == "product" ? time_product<T>(work)
                                       : time_solve<T>(work);
  });
}

figure time_sparse(bool solves, const std::string& side) {
  return median_of_runs([&] {
    distributed_system problem({"", model::poisson, std::stoi(side), std::stoi(side)});
    if (solves) return problem.solve(settings[0]).seconds();
    return seconds_on_all([&] {
      for (int i = 0; i < products_in_a_call; ++i) problem.multiply();
    });
  });
}

const case_family dense("spread.ranks.", time_dense);
const case_family solves("spread.cg.", [](const std::string& side) { return time_sparse(true, side); });
const case_family products("spread.spmv.", [](const std::string& side) { return time_sparse(false, side); });

}  // namespace
}  // namespace bench::spread

std::map<std::string, std::string> bench::about() {
  return {{"version", "ScaLAPACK, hypre " HYPRE_RELEASE_VERSION}, {"ranks", std::to_string(world().ranks)}};
}
