#pragma once

#include <mpi.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "ingot/distributed.hpp"
#include "ingot/sparse/krylov.hpp"
#include "ingot/sparse/matrix.hpp"

namespace ingot::detail::distributed {
class sparse_rows;
}

// Grids of MPI ranks, and sparse systems on them. Link ingot::mpi. Everything here is collective but the
// accessors.
namespace ingot::distributed {

/// Whether consecutive ranks fill a row of the grid, or a column.
enum class mapping { row_major, column_major };

struct mpi_options {
  /// Their product is the number of ranks. One follows from the other; with neither, the grid is as square as
  /// it can be, and no taller than wide.
  int rows = 0;
  int columns = 0;
  distributed::mapping mapping = mapping::row_major;
};

/// If the program has not initialised MPI, this does, and finalises it at a successful exit.
INGOT_API grid mpi_grid(MPI_Comm ranks = MPI_COMM_WORLD, const mpi_options& options = {});

/// A real, square sparse matrix whose rows are shared out in the order of the ranks.
class INGOT_API sparse_matrix {
 public:
  /// From this rank's rows, however many, with all the columns. They may be on any device.
  sparse_matrix(const sparse::matrix& own_rows, const grid& over);
  sparse_matrix(const sparse_matrix&) = default;
  sparse_matrix& operator=(const sparse_matrix&) = default;
  ~sparse_matrix() = default;

  dims shape() const;
  /// The rows that this rank has, which are also its part of every vector.
  slice own_rows() const;
  /// Where hypre works: on a GPU only if it was built for CUDA.
  ingot::device device() const;

 private:
  friend struct detail::distributed::access;

  std::shared_ptr<detail::distributed::sparse_rows> rows_;
};

/// This rank's part of a x, from its part of the vector x, on x's device.
INGOT_API array matmul(const sparse_matrix& a, const array& x);

struct boomeramg_options {
  /// From 0 to 1. By default hypre's 0.25; three-dimensional problems often gain from 0.5.
  double strength_threshold = 0.25;
  /// How many of the first levels to coarsen twice over, for less memory and more iterations.
  int aggressive_levels = 0;
  /// For a system of equations whose unknowns at each point are neighbours.
  int unknowns_per_point = 1;

  friend bool operator==(const boomeramg_options&, const boomeramg_options&) = default;
};

/// The same on every rank. `history` has the true residual at the start and after each run of hypre.
struct krylov_report : sparse::krylov_report {
  ingot::device device = cpu;
  /// Such as that arrays on a GPU went through the host.
  std::vector<std::string> notes;
};

struct krylov_solution {
  /// This rank's part, on b's device.
  array x;
  krylov_report report;
};

/// As sparse::cg and sparse::gmres, on this rank's part of b and x0, preconditioned by BoomerAMG. The matrix
/// keeps the hierarchy for later solves. `preconditioner`, `monitor` and `null_space` do not apply.
INGOT_API krylov_solution cg(const sparse_matrix& a, const array& b,
                             const sparse::krylov_options& options = {},
                             const boomeramg_options& levels = {});
INGOT_API krylov_solution gmres(const sparse_matrix& a, const array& b,
                                const sparse::krylov_options& options = {},
                                const boomeramg_options& levels = {});

}  // namespace ingot::distributed
