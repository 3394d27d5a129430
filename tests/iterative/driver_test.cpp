#include "iterative/systems.hpp"

namespace ingot_test::krylov {
namespace {

using enum sp::stop_reason;

DEVICE_SUITE(KrylovDriver);

TEST_P(KrylovDriver, ReportsWhatItDid) {
  const auto a = sp::poisson({20, 20});
  const ig::array b = noise({400});
  const auto [x, how] = sp::cg(a, b, {.preconditioner = sp::ic0(a), .rtol = 1e-6});
  EXPECT_TRUE(how.converged());
  EXPECT_STREQ(to_string(how.reason), "converged");
  EXPECT_NEAR(how.relative_residual, true_residual(a, x, b), 1e-14);
  EXPECT_DOUBLE_EQ(how.history[0], ig::linalg::vector_norm(b).item<double>());
  EXPECT_GT(how.history[how.iterations - 1], 1e-6 * how.history[0]);
  EXPECT_GT(how.setup_seconds, 0);
  EXPECT_GT(how.solve_seconds, 0);
  const auto loose = sp::cg(a, b, {.rtol = 0, .atol = 0.01}).report;
  EXPECT_LE(loose.residual, 0.01);
  EXPECT_GT(loose.history[loose.iterations - 1], 0.01);
}

TEST_P(KrylovDriver, TrivialSystemsTakeNoIteration) {
  const auto a = sp::poisson({6});
  const ig::array exact = ig::arange(6, ig::float64);
  for (const auto& [name, solver] : krylov_methods()) {
    SCOPED_TRACE(name);
    const auto solve = solver;
    const auto zero = solve(a, ig::zeros({6}), {.x0 = exact});
    EXPECT_TRUE(holds(zero.x, {0, 0, 0, 0, 0, 0}));
    EXPECT_EQ(zero.report.relative_residual, 0);
    auto guessed = solve(a, ig::matmul(a, exact), {.x0 = exact, .rtol = 0});
    EXPECT_TRUE(matches(guessed.x, exact));
    EXPECT_EQ(zero.report.iterations + guessed.report.iterations, 0);
    guessed.x += 1;
    EXPECT_TRUE(holds(exact, {0, 1, 2, 3, 4, 5}));
    EXPECT_EQ(solve(sp::identity(0), ig::zeros({0}), {}).x.shape(), ig::dims{0});
    EXPECT_EQ(solve(a, ig::zeros({6, 0}), {}).x.shape(), ig::dims({6, 0}));
    EXPECT_TRUE(holds(solve(sp::identity(1) * 4, ig::ones({1}), {}).x, {0.25}, {4}));
  }
}

TEST_P(KrylovDriver, StartsFromAGuess) {
  const auto a = sp::poisson({20, 20});
  const ig::array b = noise({400});
  const auto rough = sp::cg(a, b, {.rtol = 1e-6});
  EXPECT_LT(sp::cg(a, b, {.x0 = rough.x}).report.iterations, rough.report.iterations / 2);
  EXPECT_LT(true_residual(a, sp::cg(a, b, {.x0 = b * 1e40}).x, b), 1e-8);
}

TEST_P(KrylovDriver, ScaleChangesNothing) {
  const auto a = sp::poisson({8, 8});
  const ig::array b = noise({64});
  for (const auto& [name, solve] : krylov_methods()) {
    const auto [x, report] = solve(a, b, {});
    for (const double scale : {1e300, 1e-300}) {
      SCOPED_TRACE(testing::Message() << name << " " << scale);
      const auto scaled = solve(a, b * scale, {});
      EXPECT_LT(distance(scaled.x / scale, x), 1e-7);
      EXPECT_NEAR(scaled.report.iterations, report.iterations, 2);
      const double large = scale > 1 ? 1e200 : 1e-200;
      EXPECT_LT(distance(solve(a * large, b, {}).x * large, x), 1e-7);
      EXPECT_LT(distance(solve(a * large, b, {.preconditioner = sp::jacobi(a * large)}).x * large, x), 1e-7);
    }
  }
}

TEST_P(KrylovDriver, SolvesEachColumn) {
  const auto a = sp::poisson({10, 10});
  const ig::array b = ig::transpose(noise({3, 100}) * ig::asarray({{1.0}, {0.0}, {1e-30}}));
  const auto [x, report] = sp::bicgstab(a, b, {.x0 = b});
  ASSERT_EQ(report.columns.size(), 3U);
  EXPECT_EQ(report.columns[1].iterations, 0);
  EXPECT_EQ(report.iterations, std::max(report.columns[0].iterations, report.columns[2].iterations));
  for (const int column : {0, 2}) {
    EXPECT_LT(true_residual(a, x(ig::slice(), column), b(ig::slice(), column)), 1e-8);
  }
  EXPECT_FAILS(convergence, "column 0", sp::cg(a, b, {.max_iterations = 2}));
}

TEST_P(KrylovDriver, TypesPromote) {
  const auto a = sp::poisson({10}, ig::float32);
  const ig::array b = noise({10});
  const ig::array x = sp::cg(a, b, {.preconditioner = sp::jacobi(a)}).x;
  EXPECT_EQ(x.dtype(), ig::float64);
  EXPECT_LT(true_residual(a, x, b), 1e-8);
  EXPECT_TRUE(holds(sp::cg(sp::poisson({3}), ig::asarray({1, 0, 1})).x, {1, 1, 1}, {8}));
}

TEST_P(KrylovDriver, OneStepIsNotConvergedAndHasTheTrueResidual) {
  const auto a = sp::poisson({100});
  for (const ig::array& b : {ig::ones({100}), ig::matmul(a, ig::ones({100}))}) {
    try {
      sp::cg(a, b, {.rtol = 1e-12, .max_iterations = 1});
      ADD_FAILURE() << "it did not throw";
    } catch (const ig::convergence_error& error) {
      const auto& carried = dynamic_cast<const sp::krylov_error&>(error);
      EXPECT_EQ(carried.report().reason, iteration_limit);
      EXPECT_EQ(carried.report().iterations, 1);
      EXPECT_NEAR(carried.report().relative_residual, true_residual(a, carried.x(), b), 1e-14);
    }
  }
}

TEST_P(KrylovDriver, AFailureKeepsTheBestIterate) {
  const auto a = sp::poisson({300}) + sp::diags(ig::abs(noise({300})) * 1e-3);
  const ig::array b = noise({300}, ig::float64, 2);
  for (const auto& [name, solve] : krylov_methods()) {
    for (const int limit : {0, 7, 20, 41}) {
      const auto [x, report] = solve(a, b, {.max_iterations = limit, .throw_on_failure = false});
      EXPECT_EQ(report.reason, iteration_limit) << name;
      EXPECT_EQ(report.iterations, limit) << name;
      EXPECT_NEAR(true_residual(a, x, b) * report.history[0], std::ranges::min(report.history), 1e-6) << name;
    }
  }
}

TEST_P(KrylovDriver, WorkQueuedAheadChangesNoBit) {
  const auto a = sp::poisson({70, 70});
  const ig::array b = noise({a.rows()});
  for (const auto& [name, solve] : krylov_methods()) {
    std::vector<double> seen;
    const auto watched = solve(a, b, {.monitor = [&](const sp::krylov_progress& now) {
                                 seen.push_back(now.residual);
                                 return now.iteration == std::ssize(seen);
                               }});
    const auto [x, report] = solve(a, b, {});
    EXPECT_TRUE(matches(x, watched.x)) << name;
    EXPECT_TRUE(std::ranges::equal(seen, std::span(report.history).subspan(1))) << name;
  }
}

TEST_P(KrylovDriver, TheMonitorCanStopIt) {
  const auto a = sp::poisson({20, 20});
  const ig::array b = noise({400});
  const auto [x, report] = sp::gmres(a, b, {.monitor = [](auto now) { return now.iteration < 35; }});
  EXPECT_EQ(report.reason, monitor);
  EXPECT_EQ(report.iterations, 35);
  EXPECT_NEAR(true_residual(a, x, b) * report.history[0], report.history[35], 1e-12);
}

TEST_P(KrylovDriver, AToleranceBelowRoundingIsStagnation) {
  const auto a = sp::poisson({20, 20});
  const ig::array b = noise({400});
  for (const auto& [name, solve] : krylov_methods()) {
    const auto report = solve(a, b, {.rtol = 1e-30, .throw_on_failure = false}).report;
    EXPECT_EQ(report.reason, stagnation) << name;
    EXPECT_LT(report.relative_residual, 1e-14) << name;
    EXPECT_LT(report.iterations, 1000) << name;
  }
}

TEST_P(KrylovDriver, GoesOnWhenTheRecurrenceHasDrifted) {
  const auto a = sp::poisson({20, 20});
  const ig::array b = noise({400});
  int calls = 0;
  // One wrong product leaves the recurrence believing in a residual that x does not have.
  const sp::linear_operator faulty(
      a.shape(), [&](const ig::array& x) { return ig::matmul(a, x) * (++calls == 5 ? 1.001 : 1.0); });
  const auto [x, report] = sp::gmres(faulty, b, {.restart = 400});
  EXPECT_LT(true_residual(a, x, b), 1e-8);
  const double goal = 1e-8 * report.history[0];
  EXPECT_GE(std::ranges::count_if(report.history, [&](double r) { return r <= goal; }), 2);
}

TEST_P(KrylovDriver, CgNeedsADefiniteMatrixOfEitherSign) {
  const auto a = sp::poisson({12, 12});
  const ig::array b = noise({144});
  EXPECT_LT(true_residual(-a, sp::cg(-a, b, {.preconditioner = sp::jacobi(-a)}).x, b), 1e-8);
  EXPECT_FAILS(convergence, "not definite", sp::cg(a - sp::identity(144), b));
  EXPECT_FAILS(convergence, "not definite", sp::cg(a, b, {.preconditioner = sp::diags(b)}));
  EXPECT_FAILS(convergence, "not definite", sp::minres(a, b, {.preconditioner = sp::diags(b)}));
  EXPECT_FAILS(convergence, "broke down", sp::cg(sp::diags(ig::asarray({1.0, -1.0})), ig::ones({2})));
  EXPECT_FAILS(convergence, "not Hermitian", sp::cg(drifting_grid(12, 2), b));
}

TEST_P(KrylovDriver, StopsAtANan) {
  const auto a = sp::poisson({50});
  const ig::array b = noise({50});
  const ig::array spoilt = ig::where(ig::arange(50) == 7, NAN, b);
  for (const auto& [name, solver] : krylov_methods()) {
    SCOPED_TRACE(name);
    const auto solve = solver;
    EXPECT_FAILS(convergence, "NaN", solve(a, spoilt, {}));
    EXPECT_FAILS(convergence, "NaN", solve(a, b, {.x0 = spoilt}));
    const auto [x, report] = solve(a + sp::diags(spoilt), b, {.throw_on_failure = false});
    EXPECT_EQ(report.reason, not_finite);
    EXPECT_EQ(report.relative_residual, 1);
  }
}

TEST_P(KrylovDriver, SolvesSingularSystemsWithANullSpace) {
  const auto line = closed_grid({3});
  const auto a = closed_grid({15, 15});
  const ig::array truth = noise({225}) - ig::mean(noise({225}));
  const ig::array b = ig::matmul(a, truth);
  const sp::linear_operator factors = sp::ic0(a + sp::identity(225) * 1e-3);
  for (const auto& [name, solver] : krylov_methods()) {
    SCOPED_TRACE(name);
    const auto solve = solver;
    EXPECT_TRUE(holds(solve(line, ig::asarray({1.0, 0.0, -1.0}), {.null_space = ig::ones({3})}).x, {1, 0, -1},
                      {8, 1}));
    sp::krylov_options options{
        .preconditioner = factors, .x0 = ig::ones({225}), .rtol = 1e-12, .null_space = ig::ones({225, 2})};
    EXPECT_LT(distance(solve(a, b, options).x, truth), 1e-9);
    EXPECT_FAILS(convergence, "no solution", solve(a, b + 1, options));
    options.throw_on_failure = false;
    const auto [x, report] = solve(a, b + 1, options);
    EXPECT_EQ(report.reason, inconsistent);
    EXPECT_LT(distance(x, truth), 1e-9);
    EXPECT_NEAR(report.residual, 15, 1e-9);
  }
}

TEST_P(KrylovDriver, TakesANullSpaceThatIsNotTheAdjoints) {
  const auto open = drifting_grid(10, 0.1);
  const auto a = open - sp::diags(sp::row_sums(open));
  const ig::array truth = noise({100}) - ig::mean(noise({100}));
  for (const auto& [name, solve] : general_methods) {
    const auto x =
        solve(a, ig::matmul(a, truth), {.preconditioner = sp::jacobi(a), .null_space = ig::ones({100})}).x;
    EXPECT_LT(distance(x, truth), 1e-5) << name;
  }
}

TEST_P(KrylovDriver, SingularSystemsWithNoNullSpaceGiven) {
  const auto a = closed_grid({8, 8});
  const ig::array b = ig::matmul(a, noise({64}));
  for (const auto& [name, solver] : krylov_methods()) {
    SCOPED_TRACE(name);
    const auto solve = solver;
    EXPECT_LT(true_residual(a, solve(a, b, {}).x, b), 1e-8);
    const auto [x, report] = solve(a, b + 1, {.throw_on_failure = false});
    EXPECT_FALSE(report.converged());
    EXPECT_LE(true_residual(a, x, b + 1), 1 + 1e-12);
    EXPECT_FAILS(convergence, "broke down", solve(sp::from_dense(ig::zeros({3, 3})), ig::ones({3}), {}));
  }
}

TEST_P(KrylovDriver, RefusesBadArguments) {
  const auto a = sp::poisson({4});
  const ig::array b = ig::ones({4});
  EXPECT_FAILS(shape, "not square", sp::cg(ig::ones({3, 4}), b));
  EXPECT_FAILS(shape, "(5,)", sp::cg(a, ig::ones({5})));
  EXPECT_FAILS(shape, "x0", sp::cg(a, b, {.x0 = ig::ones({4, 1})}));
  EXPECT_FAILS(shape, "preconditioner", sp::cg(a, b, {.preconditioner = sp::identity(5)}));
  EXPECT_FAILS(shape, "null space", sp::cg(a, b, {.null_space = ig::ones({5})}));
  EXPECT_FAILS(value, "to zero", sp::cg(a, b, {.null_space = b}));
  EXPECT_FAILS(value, "no operator", sp::cg(a, b, {.preconditioner = sp::amg()}));
  EXPECT_FAILS(value, "rtol", sp::cg(a, b, {.rtol = NAN}));
  EXPECT_FAILS(value, "atol", sp::cg(a, b, {.atol = -1}));
  EXPECT_FAILS(value, "max_iterations", sp::cg(a, b, {.max_iterations = -1}));
  EXPECT_FAILS(value, "restart does not apply", sp::cg(a, b, {.restart = 10}));
  EXPECT_FAILS(value, "shadows does not apply", sp::gmres(a, b, {.shadows = 2}));
  EXPECT_FAILS(value, "restart", sp::gmres(a, b, {.restart = 0}));
  EXPECT_FAILS(value, "from 1 to 8", sp::idr(a, b, {.shadows = 9}));
  if (on_gpu()) {
    EXPECT_FAILS(device, "cpu", sp::cg(a, b.to(ig::cpu)));
  }
}

}  // namespace
}  // namespace ingot_test::krylov
