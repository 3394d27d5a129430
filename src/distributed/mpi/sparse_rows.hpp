#pragma once

#include <HYPRE.h>
#include <HYPRE_parcsr_ls.h>

#include <optional>

#include "distributed/mpi/rank_grid.hpp"
#include "fusion/stored.hpp"

// A sparse matrix in hypre's hands. Its vectors are contiguous float64 arrays on `home`.
namespace ingot::detail::distributed {

class sparse_rows {
 public:
  struct krylov_settings {
    /// 0 for CG.
    int restart;
    double tolerance;
    int most_iterations;
  };

  sparse_rows(const ingot::sparse::matrix& own, const std::shared_ptr<engine>& over);
  sparse_rows(const sparse_rows&) = delete;
  sparse_rows& operator=(const sparse_rows&) = delete;
  ~sparse_rows();

  const communicator& world() const { return grid_->world; }

  /// Throws unless x is this rank's part of a real vector.
  void check_vector(std::string_view operation, std::string_view name, const array& x) const;
  /// x as hypre takes it, and x itself if it is so already.
  array at_home(const array& x) const;

  /// y = alpha a x + beta y.
  void multiply(double alpha, const array& x, double beta, const array& y);
  /// Makes the hierarchy, unless it has this one.
  void set_up(std::string_view operation, const ingot::distributed::boomeramg_options& options);
  /// Improves x until hypre's own residual is within the tolerance. Returns the iterations.
  int iterate(const krylov_settings& settings, const array& b, const array& x);

  /// As storage::serial.
  std::int64_t serial = 0;
  std::int64_t order = 0;
  std::int64_t first_row = 0;
  std::int64_t own_rows = 0;
  dtype type = float64;
  device home = cpu;
  bool came_from_gpu = false;
  double setup_seconds = 0;

 private:
  class lent_vector;

  void assemble(const ingot::sparse::matrix& own);

  std::shared_ptr<const rank_grid> grid_;
  /// The first of this rank's rows that has nothing on the diagonal.
  std::optional<std::int64_t> bare_row_;
  HYPRE_IJMatrix matrix_ = nullptr;
  HYPRE_ParCSRMatrix a_ = nullptr;
  HYPRE_IJVector vectors_[2] = {};
  HYPRE_Solver levels_ = nullptr;
  ingot::distributed::boomeramg_options levels_options_;
};

}  // namespace ingot::detail::distributed
