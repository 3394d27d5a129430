#include "bench/harness/workload.hpp"
#include "examples/cavity/cavity.hpp"

namespace bench {
namespace {

/// Set-up, 200 steps from rest at Re = 1000, and the velocity on the vertical centre line.
figure time_cavity(int cells) {
  if (!ig::default_device().is_gpu()) cells /= 8;
  std::optional<example::cavity> flow;
  int cycles = 0;
  const auto simulate = [&] {
    flow.emplace(cells, 1000);
    cycles = 0;
    for (int step = 0; step < 200; ++step) cycles += flow->step();
    return flow->u(ig::slice(1, -1), cells / 2).to(ig::cpu);
  };
  const auto check = [&](const ig::array& centre_line) {
    expect_near(ig::max(ig::abs(example::cavity::outflow(flow->u, flow->v))).item<double>(), 0, 1e-6);
    expect_near(ig::mean(centre_line).item<double>(), 0, 1e-6);
  };
  figure result = measure({.call = simulate, .check = check});
  result.detail = std::to_string(cycles) + " cycles, |v| " +
                  std::to_string(ig::linalg::vector_norm(flow.value().v).item<double>());
  return result;
}

/// One solve to 1e-8, from zero and with random b.
template <class Solve>
figure time_solve(const ig::dims& grid, Solve solve) {
  const ig::array b = uniform(grid, ig::float64);
  const ig::sparse::matrix a = ig::sparse::poisson(grid);
  int iterations = 0;
  const auto call = [&] {
    const auto [x, report] = solve(b);
    iterations = report.iterations;
    return ig::reshape(x, grid);
  };
  const auto check = [&](const ig::array& x) {
    const ig::array left = ig::reshape(b, {-1}) - ig::matmul(a, ig::reshape(x, {-1}));
    expect_near((ig::linalg::vector_norm(left) / ig::linalg::vector_norm(b)).item<double>(), 0, 1.01e-8);
  };
  figure result = measure({.reads = {b}, .call = call, .check = check});
  result.detail = std::to_string(iterations) + " iterations";
  return result;
}

ig::dims grid_of(int rank) {
  const bool is_large = ig::default_device().is_gpu();
  if (rank == 2) return is_large ? ig::dims{2000, 2000} : ig::dims{1000, 1000};
  return is_large ? ig::dims{200, 200, 200} : ig::dims{100, 100, 100};
}

figure time_geometric(int rank) {
  const ig::sparse::poisson_solver solver(grid_of(rank));
  return time_solve(grid_of(rank), [&](const ig::array& b) { return solver.solve(b); });
}

figure time_algebraic(int rank) {
  const ig::sparse::matrix a = ig::sparse::poisson(grid_of(rank));
  const ig::sparse::amg levels(a);
  return time_solve(grid_of(rank), [&](const ig::array& b) {
    return ig::sparse::cg(a, ig::reshape(b, {-1}), {.preconditioner = levels});
  });
}

const cases cavities{
    {"E2", [] { return time_cavity(2048); }},
    {"E2.small", [] { return time_cavity(512); }},
    {"poisson.square", [] { return time_geometric(2); }},
    {"poisson.square.amg", [] { return time_algebraic(2); }},
    {"poisson.cube", [] { return time_geometric(3); }},
    {"poisson.cube.amg", [] { return time_algebraic(3); }},
};

}  // namespace
}  // namespace bench
