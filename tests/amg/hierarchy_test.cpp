#include <set>

#include "amg/problems.hpp"

namespace ingot_test {
namespace {

namespace sparse = ig::sparse;
using ig::array;
using sparse::coarsening;
using sparse::cycle;
using sparse::smoother;

DEVICE_SUITE(MultigridOptions);

sparse::matrix grid() { return sparse::poisson({60, 60}); }

TEST_P(MultigridOptions, OneLevelIsADirectSolve) {
  for (const std::int64_t side : {20, 40}) {
    const auto a = sparse::poisson({side, side});
    const array x = normals({a.rows()}, ig::float64);
    EXPECT_LT(distance(sparse::amg(a, {.max_levels = 1, .single_precision = false})(ig::matmul(a, x)), x),
              1e-11);
  }
}

TEST_P(MultigridOptions, EachSmootherGivesASymmetricCycleOfItsOwn) {
  const array u = normals({3600}, ig::float64, 1);
  const array v = normals({3600}, ig::float64, 2);
  std::set<double> forms;
  for (const smoother kind :
       {smoother::chebyshev, smoother::polynomial, smoother::jacobi, smoother::l1_jacobi}) {
    const sparse::amg levels(grid(), {.smoother = kind});
    const double form = ig::sum(u * levels(v)).item<double>();
    EXPECT_NEAR(ig::sum(v * levels(u)).item<double>(), form, 1e-4 * std::abs(form));
    EXPECT_TRUE(forms.insert(std::round(form * 100)).second);
    EXPECT_LE(iterations_with(grid(), levels), 25);
  }
}

// With nothing to coarsen, a cycle that only smooths once leaves the error times the smoother's polynomial.
TEST_P(MultigridOptions, ChebyshevsPolynomialIsOfTheFourthKind) {
  const auto a = sparse::identity(300);
  for (const int degree : {1, 2, 5}) {
    const sparse::amg levels(a, {.sweeps_after = 0, .degree = degree});
    EXPECT_NEAR(1 - levels(ig::ones({300}))(0).item<double>(), std::pow(-1, degree) / (2 * degree + 1), 1e-6);
  }
}

TEST_P(MultigridOptions, MoreSmoothingTakesFewerIterations) {
  EXPECT_LT(iterations_for(grid(), {.degree = 4}), iterations_for(grid(), {.degree = 1}));
  EXPECT_LT(iterations_for(grid(), {.sweeps_before = 3, .sweeps_after = 3}), iterations_for(grid()));
  EXPECT_LT(iterations_for(grid(), {.smoother = smoother::jacobi, .weight = 0.8}),
            iterations_for(grid(), {.smoother = smoother::jacobi, .weight = 0.2}));
  EXPECT_LE(iterations_for(grid(), {.sweeps_before = 0, .sweeps_after = 2}, sparse::gmres), 20);
  EXPECT_FAILS(value, "", iterations_for(grid(), {.sweeps_before = 0}));
}

TEST_P(MultigridOptions, LongerCyclesMakeUpForPlainAggregation) {
  const auto with = [](cycle shape) {
    return iterations_for(sparse::poisson({120, 120}),
                          {.coarsening = coarsening::aggregation, .cycle = shape, .coarse_size = 4},
                          sparse::fcg);
  };
  const std::array counts{with(cycle::v), with(cycle::f), with(cycle::w), with(cycle::k)};
  EXPECT_GT(counts[0], counts[1]);
  EXPECT_GE(counts[1], counts[2]);
  EXPECT_GT(counts[2], counts[3]);
  EXPECT_FAILS(value, "", iterations_for(grid(), {.cycle = cycle::k}));
  EXPECT_LE(iterations_for(matrix_for(model::convection(60, 2)), {.cycle = cycle::k, .coarse_size = 20},
                           sparse::fgmres),
            22);
}

TEST_P(MultigridOptions, AsASolver) {
  EXPECT_LE(iterations_for(grid(), {}, sparse::richardson), 32);
  EXPECT_LT(iterations_for(grid(), {.cycle = cycle::w, .coarse_size = 10}, sparse::richardson),
            iterations_for(grid(), {.cycle = cycle::v, .coarse_size = 10}, sparse::richardson));
}

TEST_P(MultigridOptions, ShapeTheLevels) {
  const auto rows_at = [](const sparse::matrix& a, const sparse::amg_options& options) {
    EXPECT_LE(iterations_for(a, options), 100);
    return sparse::amg(a, options).report().levels.at(1).rows;
  };
  EXPECT_LT(rows_at(grid(), {.aggressive_levels = 1}), rows_at(grid(), {}) / 4);
  const auto stretched = matrix_for(model::anisotropic(40));
  EXPECT_LT(rows_at(stretched, {.strength = 0.0}), rows_at(stretched, {.strength = 0.5}));
  EXPECT_EQ(sparse::amg(grid(), {.max_levels = 2, .coarse_size = 1}).report().levels.size(), 2);
  EXPECT_LE(sparse::amg(grid(), {.coarse_size = 5}).report().levels.back().rows, 5);
}

TEST_P(MultigridOptions, TheReportAddsUp) {
  const sparse::amg levels(grid());
  const sparse::amg_report& report = levels.report();
  double rows = 0;
  double entries = 0;
  for (const auto& level : report.levels) {
    rows += static_cast<double>(level.rows);
    entries += static_cast<double>(level.entries);
  }
  EXPECT_NEAR(report.grid_complexity, rows / 3600, 1e-12);
  EXPECT_NEAR(report.operator_complexity, entries / 17760, 1e-12);
  const std::string text = (std::ostringstream() << levels).str();
  for (const char* words : {"3600", "17760", "grid complexity 1.", "operator complexity 1."}) {
    EXPECT_NE(text.find(words), std::string::npos) << text;
  }
}

TEST_P(MultigridOptions, NewValuesKeepTheHierarchy) {
  const auto at_time = [](double step) { return grid() * step + sparse::identity(3600); };
  sparse::amg levels(at_time(100));
  const sparse::amg before = levels;
  levels.update(at_time(1e9));
  EXPECT_EQ(levels.report().levels.at(1).entries, before.report().levels.at(1).entries);
  EXPECT_LE(iterations_with(at_time(1e9), levels), 15);
  EXPECT_LE(iterations_with(at_time(100), before), 15);

  EXPECT_FAILS(value, "pattern", levels.update(sparse::poisson({3600})));
  EXPECT_FAILS(type, "float32", levels.update(grid().astype(ig::float32)));
  EXPECT_FAILS(singular, "row 0", levels.update(grid() * 0));
  EXPECT_LE(iterations_with(at_time(1e9), levels), 15);
}

TEST_P(MultigridOptions, ValuesOfAnotherKindStartAfresh) {
  const auto penalised = grid() + sparse::diags(ig::where(ig::arange(3600) == 7, 1e40, 0.0));
  const std::pair<sparse::matrix, sparse::matrix> changes[] = {{grid() + 50 * sparse::identity(3600), grid()},
                                                               {matrix_for(model::convection(60, 2)), grid()},
                                                               {grid(), penalised}};
  for (const auto& [before, after] : changes) {
    sparse::amg levels(before);
    levels.update(after);
    EXPECT_NE(to_string(levels).find("afresh"), std::string::npos);
    EXPECT_LE(iterations_with(after, levels), 15);
  }
}

TEST_P(MultigridOptions, RepeatsBitForBitOnAnyThread) {
  const auto a = matrix_for(model::random_coefficients(16));
  const array b = normals({a.rows()}, ig::float64);
  const sparse::amg shared(a, {.deterministic = true});
  const array first = ig::eval(shared(b));
  ig::clear_caches();
  run_together(3, [&](int) {
    const ig::stream_scope own{ig::stream()};
    EXPECT_TRUE(matches(shared(b), first));
    EXPECT_TRUE(matches(sparse::amg(a, {.deterministic = true})(b), first));
  });
}

TEST_P(MultigridOptions, ThatDoNotApplyAreErrors) {
  const auto a = sparse::poisson({10});
  const std::pair<const char*, sparse::amg_options> cases[] = {
      {"strength", {.strength = 2}},
      {"classical", {.interpolation = sparse::interpolation::direct}},
      {"classical", {.truncation = 0.1}},
      {"classical", {.smoother = smoother::cf_jacobi}},
      {"aggregations", {.coarsening = coarsening::pmis, .near_null_space = ig::ones({10})}},
      {"block_size", {.coarsening = coarsening::pmis, .block_size = 2}},
      {"block_size", {.smoother = smoother::block_jacobi}},
      {"weight", {.weight = 1}},
      {"degree", {.smoother = smoother::jacobi, .degree = 2}},
      {"sweeps", {.sweeps_before = 0, .sweeps_after = 0}},
      {"max_levels", {.max_levels = 0}},
      {"one level", {.cycle = cycle::w, .max_levels = 1}},
      {"multipass",
       {.coarsening = coarsening::pmis,
        .aggressive_levels = 25,
        .interpolation = sparse::interpolation::direct}},
      {"zeros", {.near_null_space = ig::zeros({10})}},
      {"NaN", {.near_null_space = ig::full({10}, NAN)}}};
  for (const auto& each : cases) EXPECT_FAILS(value, each.first, sparse::amg(a, each.second));
  EXPECT_FAILS(shape, "blocks of 3", sparse::amg(a, {.block_size = 3}));
  EXPECT_FAILS(shape, "near_null_space", sparse::amg(a, {.near_null_space = ig::ones({9})}));
  EXPECT_FAILS(value, "complex", sparse::amg(a.astype(ig::complex128), {.coarsening = coarsening::pmis}));
  EXPECT_FAILS(singular, "row 0", sparse::amg(small_matrix(2, {0, 1, 1, 0})));
  EXPECT_FAILS(shape, "square", sparse::amg(small_matrix(2, {1, 1})));
  EXPECT_FAILS(value, "NaN", sparse::amg(a * NAN));
  EXPECT_FAILS(value, "no hierarchy", sparse::amg().report());
}

}  // namespace
}  // namespace ingot_test
