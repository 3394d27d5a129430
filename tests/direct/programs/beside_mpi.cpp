// Sequential MUMPS has stubs with MPI's names. Neither side may get the other's.
#include <mpi.h>

#include <cmath>
#include <cstdio>

#include "ingot/ingot.hpp"

namespace ig = ingot;

namespace {

bool mumps_solves() {
  const auto a = ig::sparse::from_dense(ig::reshape(ig::asarray({0.0, 1.0, 1.0, 0.0}), {2, 2}));
  const auto [x, report] = ig::sparse::solve(a, ig::asarray({2.0, 3.0}));
  return report.library == "MUMPS" && std::abs(x(0).item<double>() - 3) < 1e-14;
}

bool mpi_is_real() {
  MPI_Comm copy = MPI_COMM_NULL;
  int size = 0;
  return MPI_Comm_dup(MPI_COMM_WORLD, &copy) == MPI_SUCCESS && MPI_Comm_size(copy, &size) == MPI_SUCCESS &&
         size == 1 && MPI_Comm_free(&copy) == MPI_SUCCESS;
}

}  // namespace

int main(int argc, char** argv) {
  // A real MPI aborts if it is called before it starts or after it ends.
  const bool before = mumps_solves();
  MPI_Init(&argc, &argv);
  const bool during = mumps_solves() && mpi_is_real();
  MPI_Finalize();
  const bool after = mumps_solves();
  std::printf("before %d, during %d, after %d\n", int{before}, int{during}, int{after});
  return before && during && after ? 0 : 1;
}
