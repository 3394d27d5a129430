#include <random>

#include "amg/kernel/grid_legs.hpp"
#include "amg/kernel/grid_residual.hpp"
#include "core/module.hpp"
#include "parallel/step.hpp"
#include "support/test.hpp"

namespace ingot_test {
namespace {

namespace sp = ig::sparse;
using sp::stop_reason;
using sp::wall;

double norm(const ig::array& x) { return ig::linalg::vector_norm(x.astype(ig::float64)).item<double>(); }

/// By ghost points, with nothing of the solver's.
ig::array negative_laplacian(const ig::array& x, const sp::poisson_options& options) {
  const std::vector<double> values = x.to_vector<double>();
  std::vector<double> result(values.size());
  std::int64_t stride = 1;
  for (int axis = x.ndim() - 1; axis >= 0; stride *= x.shape(axis--)) {
    const double spacing = options.spacing[axis % options.spacing.size()];
    for (std::int64_t i = 0; i < x.size(); ++i) {
      for (const int side : {0, 1}) {
        const wall kind = options.walls[(2 * axis + side) % options.walls.size()];
        const double ghost = kind == wall::neumann ? values[i] : kind == wall::dirichlet ? 0 : -values[i];
        const bool at_wall = i / stride % x.shape(axis) == side * (x.shape(axis) - 1);
        result[i] +=
            (values[i] - (at_wall ? ghost : values[i + (2 * side - 1) * stride])) / (spacing * spacing);
      }
    }
  }
  return ig::reshape(ig::asarray(result), x.shape());
}

ig::array noise(const ig::dims& grid, std::uint64_t seed = 1) {
  const ig::array x = ig::eval(ig::random::generator(seed).normal(grid));
  return ig::eval(x - ig::mean(x));
}

void expect_solves(const ig::dims& grid, const sp::poisson_options& options, int most_cycles) {
  const sp::poisson_solver solver(grid, options);
  // Checks on a GPU would compile kernels for each shape.
  const ig::device_scope on_host(ig::cpu);
  // Noise has every short wave, and its running sums the long ones.
  const ig::array b = negative_laplacian(
      ig::cumulative_sum(ig::cumulative_sum(noise(grid), {.axis = -1}), {.axis = 0}), options);
  const auto [found, report] = solver.solve(b.to(solver.device()), {.rtol = 1e-9});
  const ig::array x = found.to(ig::cpu);
  const double left = norm(b - negative_laplacian(x, options));
  EXPECT_LE(left, 1.01e-9 * norm(b));
  EXPECT_NEAR(report.residual, left, 1e-11 * norm(b));
  EXPECT_LE(report.iterations, most_cycles);
  EXPECT_EQ(std::ssize(report.history), report.iterations + 1);
  const ig::array product = ig::matmul(solver.to_matrix().to(ig::cpu), ig::reshape(x, {-1}));
  EXPECT_LE(norm(ig::reshape(b, {-1}) - product), 1.01e-9 * norm(b));
}

DEVICE_SUITE(PoissonSolver);

TEST_P(PoissonSolver, TakesAboutAsManyCyclesOnAnyGrid) {
  for (const wall kind : {wall::dirichlet, wall::dirichlet_face, wall::neumann}) {
    for (const ig::dims& grid : std::vector<ig::dims>{{1, 1},
                                                      {3, 2},
                                                      {64, 64},
                                                      {257, 129},
                                                      {1, 700},
                                                      {900, 3},
                                                      {769, 710},
                                                      {33, 40, 70},
                                                      {20, 1, 90}}) {
      SCOPED_TRACE(ig::to_string(grid) + " with wall " + std::to_string(static_cast<int>(kind)));
      expect_solves(grid, {.walls = {kind}}, grid.size() == 2 ? 10 : 14);
    }
  }
}

TEST_P(PoissonSolver, SolvesRandomBoxes) {
  std::mt19937 engine(5);
  for (int trial = 0; trial < 60; ++trial) {
    ig::dims grid;
    sp::poisson_options options{.walls = {}, .spacing = {}};
    const int rank = 2 + trial % 2;
    for (int axis = 0; axis < rank; ++axis) {
      grid.push_back(1 + static_cast<int>(engine() % (rank == 2 ? 150 : 30)));
      options.spacing.push_back(
          std::pow(trial % 3 == 0 ? 1000.0 : 4.0, static_cast<int>(engine() % 101) / -100.0));
      for (int side = 0; side < 2; ++side)
        options.walls.push_back(static_cast<wall>(std::min(engine() % 5, 2UL)));
    }
    SCOPED_TRACE("trial " + std::to_string(trial) + ", " + ig::to_string(grid));
    expect_solves(grid, options, 20);
  }
}

TEST_P(PoissonSolver, ByDefaultHasTheMatrixOfPoisson) {
  for (const ig::dims& grid : {ig::dims{5, 4}, ig::dims{3, 1, 6}})
    EXPECT_EQ(norm(to_dense(sp::poisson_solver(grid).to_matrix()) - to_dense(sp::poisson(grid))), 0);
}

TEST_P(PoissonSolver, IsASymmetricPreconditioner) {
  for (const ig::dims& grid : {ig::dims{75, 131}, ig::dims{19, 22, 37}}) {
    const sp::poisson_solver cycle(grid, {.spacing = {0.5}});
    const ig::array u = noise({cycle.rows()}, 1);
    const ig::array v = noise({cycle.rows()}, 2);
    EXPECT_LE(norm(ig::sum(u * cycle(v) - v * cycle(u))), 1e-6 * norm(u) * norm(cycle(v)));
    const sp::matrix a = cycle.to_matrix() + sp::diags(0.01 * ig::abs(v));
    for (const ig::array& b : {u, ig::array(u + v * std::complex<double>(0, 1))})
      EXPECT_LE(sp::cg(a, b, {.preconditioner = cycle}).report.iterations, 14);
  }
}

TEST_P(PoissonSolver, LeavesOutTheConstantWhereNothingFlowsOut) {
  const sp::poisson_options closed{.walls = {wall::neumann}};
  const sp::poisson_solver solver({45, 70}, closed);
  const ig::array b = noise({45, 70});
  const ig::array x = solver.solve(b, {.x0 = ig::full({45, 70}, 3.0)}).x;
  EXPECT_LE(norm(ig::mean(x)), 1e-8);
  EXPECT_LE(norm(ig::mean(solver.solve(b, {.x0 = x + 3, .rtol = 1e-6}).x)), 1e-13);
  try {
    solver.solve(b + 5);
    ADD_FAILURE() << "it did not throw";
  } catch (const sp::krylov_error& failure) {
    EXPECT_EQ(failure.report().reason, stop_reason::inconsistent);
    EXPECT_NEAR(failure.report().residual, 5 * std::sqrt(45 * 70), 1e-6);
    EXPECT_LE(norm(failure.x() - x), 1e-6 * norm(x));
  }
}

TEST_P(PoissonSolver, AGoodGuessCostsOnePassAndIsNotShared) {
  const sp::poisson_solver solver({50, 60});
  const ig::array b = noise({50, 60});
  const ig::array guess = solver.solve(b).x;
  const double before = norm(guess);
  solver.solve(b, {.x0 = guess});  // a GPU starts a cycle early if the last solve needed one
  const work_meter meter;
  auto [x, report] = solver.solve(b, {.x0 = guess});
  EXPECT_EQ(report.iterations, 0);
  EXPECT_LE(meter.launches(), 3);
  x += 1;
  solver.solve(2 * b, {.x0 = guess});
  EXPECT_EQ(norm(guess), before);
}

TEST_P(PoissonSolver, TakesAnyScaleLayoutAndRealType) {
  const sp::poisson_solver solver({40, 30});
  const ig::array b = ig::transpose(noise({30, 40}));
  const ig::array x = solver.solve(b).x;
  for (const double scale : {1e-250, 1e-40, 1e40, 1e250})
    EXPECT_LE(norm(solver.solve(b * scale).x / scale - x), 1e-6 * norm(x)) << scale;
  const ig::array single = solver.solve(b.astype(ig::float32)).x;
  EXPECT_EQ(single.dtype(), ig::float32);
  EXPECT_LE(norm(single - x), 1e-3 * norm(x));
  EXPECT_EQ(solver.solve(ig::ones({40, 30}, ig::int32)).x.dtype(), ig::float64);
  EXPECT_EQ(norm(solver.solve(ig::zeros({40, 30}), {.x0 = x}).x), 0);
  EXPECT_EQ(sp::poisson_solver({0, 4}).solve(ig::zeros({0, 4})).x.shape(), ig::dims({0, 4}));
}

TEST_P(PoissonSolver, SaysWhyItStopped) {
  const sp::poisson_solver solver({40, 30});
  const ig::array b = noise({40, 30});
  const auto reason = [&](const ig::array& side, sp::krylov_options options) {
    options.throw_on_failure = false;
    return solver.solve(side, options).report.reason;
  };
  EXPECT_EQ(reason(b, {.rtol = 0}), stop_reason::stagnation);
  EXPECT_EQ(reason(b, {.max_iterations = 1}), stop_reason::iteration_limit);
  EXPECT_EQ(reason(b, {.monitor = [](const auto& now) { return now.iteration < 2; }}), stop_reason::monitor);
  EXPECT_EQ(reason(b * ig::inf, {}), stop_reason::not_finite);
  EXPECT_EQ(reason(b, {.x0 = b * ig::inf}), stop_reason::not_finite);
  const auto solves_again = [&](const auto&) { return solver.solve(b).report.converged(); };
  EXPECT_FAILS(value, "a monitor", solver.solve(b, {.monitor = solves_again}));
  EXPECT_EQ(reason(b, {}), stop_reason::converged);
}

TEST_P(PoissonSolver, ThreadsOnTheirOwnStreamsGetTheSameBits) {
  const sp::poisson_solver solver({90, 70});
  const ig::array b = noise({90, 70});
  const std::vector<double> expected = solver.solve(b).x.to_vector<double>();
  run_together(4, [&](int /*thread*/) {
    const ig::stream_scope own{ig::stream(b.device())};
    for (int i = 0; i < 3; ++i) EXPECT_EQ(solver.solve(b).x.to_vector<double>(), expected);
  });
}

TEST_P(PoissonSolver, RefusesBadArguments) {
  EXPECT_FAILS(shape, "two or three", sp::poisson_solver(ig::dims{8}));
  EXPECT_FAILS(shape, "-1", sp::poisson_solver({8, -1}));
  EXPECT_FAILS(size, "points", sp::poisson_solver({1 << 16, 1 << 16}));
  EXPECT_FAILS(value, "4 walls", sp::poisson_solver({8, 8}, {.walls = {wall::neumann, wall::neumann}}));
  EXPECT_FAILS(value, "2 spacings", sp::poisson_solver({8, 8}, {.spacing = {1, 1, 1}}));
  EXPECT_FAILS(value, "spacing 0", sp::poisson_solver({8, 8}, {.spacing = {0}}));
  EXPECT_FAILS(value, "differ", sp::poisson_solver({8, 8}, {.spacing = {1, 1e4}}));
  const sp::poisson_solver solver({8, 8});
  const ig::array b = ig::ones({8, 8});
  EXPECT_FAILS(shape, "(64,)", solver.solve(ig::ones({64})));
  EXPECT_FAILS(type, "real", solver.solve(b.astype(ig::complex128)));
  EXPECT_FAILS(value, "preconditioner", solver.solve(b, {.preconditioner = solver}));
  EXPECT_FAILS(value, "restart", solver.solve(b, {.restart = 5}));
  EXPECT_FAILS(value, "no solver", sp::poisson_solver().solve(b));
}

TEST(PoissonSolverSource, CompilesForTheGpu) {
  using namespace ig::kernel::grid;
  using namespace ig::detail;
  auto* compiler = static_cast<fusion_backend*>(try_load_module(module_id::fusion_cuda));
  if (compiler == nullptr) GTEST_SKIP() << "the fusion-cuda module is not built";
  using residual = ig::kernel::loop<ig::kernel::krylov::sweep<grid_residual<double, 2, true>>>;
  for (const std::string& entry :
       {entry_point_of<tiled_leg<large_square, down_leg>>(),
        entry_point_of<tiled_leg<large_square, up_leg>>(), entry_point_of<tiled_leg<gpu_box, down_leg>>(),
        entry_point_of<tiled_leg<gpu_box, up_leg>>(), entry_point_of<residual>()})
    EXPECT_TRUE(
        compiler->compile({"#include \"parallel/kernel/loop.hpp\"", entry}, 90).starts_with("\177ELF"));
}

}  // namespace
}  // namespace ingot_test
