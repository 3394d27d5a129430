#include <dmumps_c.h>

#include <stdexcept>

#include "bench/harness/grid_systems.hpp"

// Sequential MUMPS called directly, with its default settings.
namespace bench {
namespace {

enum job : signed char { end = -2, start = -1, analyze = 1, factor_and_solve = 5 };

figure time_solve(const grid_case& shape) {
  const grid_system host = make_system(shape);
  const int symmetry = shape.kind == grid_kind::poisson ? 1 : shape.kind == grid_kind::shifted ? 2 : 0;
  std::vector<int> rows;
  std::vector<int> cols;
  std::vector<double> values;
  for (int i = 0; i < host.rows; ++i) {
    for (int k = host.offsets[i]; k < host.offsets[i + 1] && (symmetry == 0 || host.columns[k] <= i); ++k) {
      rows.push_back(i + 1);
      cols.push_back(host.columns[k] + 1);
      values.push_back(host.values[k]);
    }
  }

  DMUMPS_STRUC_C state{};
  const auto run = [&](job task) {
    state.job = task;
    dmumps_c(&state);
    if (state.infog[0] < 0) throw std::runtime_error("MUMPS failed with " + std::to_string(state.infog[0]));
  };
  const auto prepare = [&] {
    state.sym = symmetry;
    state.par = 1;
    state.comm_fortran = -987654;
    run(start);
    state.icntl[0] = state.icntl[1] = state.icntl[2] = -1;
    state.n = host.rows;
    state.nnz = static_cast<MUMPS_INT8>(values.size());
    state.irn = rows.data();
    state.jcn = cols.data();
    state.a = values.data();
    run(analyze);
  };
  if (shape.refactors) prepare();
  figure time = time_batches(shape, [&] {
    if (!shape.refactors) prepare();
    std::vector<double> x = host.b;
    state.rhs = x.data();
    run(factor_and_solve);
    if (!shape.refactors) run(end);
  });
  if (shape.refactors) run(end);
  return time;
}

const all_grid_cases registered(time_solve);

}  // namespace

std::map<std::string, std::string> about() { return {{"version", MUMPS_VERSION}}; }

}  // namespace bench
