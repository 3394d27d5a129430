#pragma once

#include <array>

#include "distributed/engine.hpp"
#include "distributed/mpi/communicator.hpp"
#include "ingot/mpi.hpp"

namespace ingot::detail::distributed {

/// A matrix as ScaLAPACK's routines take it.
struct operand {
  void* values;
  int row;
  int column;
  int descriptor[9];
};

inline operand shifted(operand x, std::int64_t rows, std::int64_t columns) {
  x.row += static_cast<int>(rows);
  x.column += static_cast<int>(columns);
  return x;
}

#define INGOT_OPERAND(x) (x).values, &(x).row, &(x).column, (x).descriptor

/// The engine for MPI ranks. rank_grid.cpp and redistribute.cpp move matrices, and rank_solvers.cpp computes
/// with them.
class rank_grid final : public engine {
 public:
  rank_grid(MPI_Comm given, const ingot::distributed::mpi_options& options);
  ~rank_grid() override;

  std::string name() const override { return "ScaLAPACK"; }
  void together(std::string_view operation, std::string_view arguments,
                const std::function<void()>& work) const override {
    world.together(operation, arguments, work);
  }
  dims broadcast(dims values, int root) const override { return world.broadcast(values, root); }
  void check_size(const storage& whole, std::int64_t height, std::int64_t width) const override;

  void copy(std::string_view operation, const region& to, const region& from) const override;
  void adjoint(const storage& to, const storage& from) const override;
  void scatter(const storage& to, const array& from, std::optional<int> root) const override;
  void gather(const array& to, const region& from, std::optional<int> root) const override;

  void multiply(const storage& c, const region& a, const region& b) const override;
  std::shared_ptr<factors> lu(std::string_view operation, const storage& a, bool is_spare) const override;
  std::shared_ptr<factors> cholesky(std::string_view operation, const storage& a) const override;
  void invert(std::string_view operation, const storage& factor) const override;
  array eigh(std::string_view operation, storage& a, bool wants_vectors) const override;

  /// Settles the pending work on a matrix, which may fail, so it belongs inside together().
  operand operand_of(const region& x, bool writes) const;
  /// Does that in one collective step for a matrix to write, and then for those to read.
  template <class... Read>
  std::array<operand, 1 + sizeof...(Read)> bind(std::string_view operation, const region& written,
                                                const Read&... read) const {
    std::array<operand, 1 + sizeof...(Read)> bound{};
    together(operation, {}, [&] { bound = {operand_of(written, true), operand_of(read, false)...}; });
    return bound;
  }

  communicator world;

 private:
  place place_of(int other_rank) const;
  /// Calls visit(columns, panel, its operand) for some columns at a time, with the panel's memory on `root`,
  /// or on every rank.
  void for_each_panel(std::string_view operation, const region& x, int root, bool everywhere,
                      const std::function<void(const region&, const array&, const operand&)>& visit) const;
  void move(dtype type, const region& shape, const operand& to, const operand& from) const;

  bool is_row_major_;
  int system_handle_ = 0;
  int context_ = 0;
};

}  // namespace ingot::detail::distributed
