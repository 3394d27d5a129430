#include "linalg/factor_checks.hpp"

// Matrices on which plain elimination fails: by growth, by overflow and by underflow.
namespace ingot_test {
namespace {

namespace linalg = ig::linalg;
using ig::slice;

DEVICE_SUITE(FactorGuard);

double top_of(ig::dtype type) { return ig::real_type(type) == ig::float32 ? 0x1p127 : 0x1p1023; }
/// It leaves a subnormal number ten bits.
double bottom_of(ig::dtype type) { return 1024 * static_cast<double>(limits_of(type).tiniest); }

ig::array identity(std::int64_t n) { return ig::eye(n, ig::float64, ig::cpu); }

void expect_logarithms(const linalg::slogdet_result& found, ig::dtype type, double sign, double logarithm) {
  EXPECT_LT(std::abs(exact(found.sign).item<std::complex<double>>() - sign), 1000 * epsilon_of(type));
  EXPECT_NEAR(found.logabsdet.item<double>(), logarithm, (1000 + 4 * std::abs(logarithm)) * epsilon_of(type));
}

/// Wilkinson's matrix with two columns that grow. They differ in the last row alone, by 1, so the last pivot
/// is 1 and the determinant 2^(n - 2), but rounding leaves that pivot no digit.
ig::array cancelling_growth(std::int64_t n) {
  const ig::array a = wilkinson_growth(n).copy();
  a(slice(), n - 2) = 1;
  a(n - 1, n - 1) = 2;
  return a;
}

TEST_P(FactorGuard, DeterminantsSurviveGrowth) {
  for (const auto& [type, n] : {std::pair{ig::float32, 32}, {ig::float64, 100}, {ig::float32, 160}}) {
    SCOPED_TRACE(n);
    const ig::array a =
        placed(ig::stack({identity(n), cancelling_growth(n), identity(n), 0 * identity(n)}), type);
    const auto [signs, logarithms] = linalg::slogdet(a);
    expect_logarithms({signs(1), logarithms(1)}, type, 1, (n - 2) * std::log(2));
    EXPECT_TRUE(holds(linalg::det(a), {1, n > 129 ? infinity : std::ldexp(1, n - 2), 1, 0}, {1000}));
  }
}

TEST_P(FactorGuard, LuSurvivesGrowth) {
  for (const ig::dtype type : {ig::float64, ig::complex64}) {
    const ig::array a = placed(ig::stack({unitary(type, 160, 1), cancelling_growth(160)}), type);
    const auto factors = linalg::lu_factor(a);
    expect_solves(factors, a, 2);
    const ig::array b = placed(gaussian(type, {3, 1, 160, 1}, 2), type);
    EXPECT_TRUE(acceptable(residual_ratio(a, factors.solve(b), b)));
    const ig::array share = exact(factors.cond()) / exact(linalg::cond(a, {.ord = 1}));
    EXPECT_TRUE(ig::all(share > 0.3 && share < 1.01).item<bool>()) << share;
  }
}

TEST_P(FactorGuard, LdlSurvivesGrowth) {
  // Its pivots are blocks of order 2, which eliminate the corners as LU would.
  const ig::array half = ig::zeros({200, 200}, ig::float64, ig::cpu);
  half(slice(100, 200), slice(100)) = cancelling_growth(100);
  const ig::array a = placed(half + ig::transpose(half), ig::float64);
  const auto factors = linalg::ldl_factor(one_triangle(a, true), {.upper = true});
  EXPECT_GT(ig::max(ig::abs(factors.d())).item<double>(), 1e12);
  expect_solves(factors, a, 1);
  expect_logarithms(factors.slogdet(), ig::float64, 1, 196 * std::log(2));
  EXPECT_LT(factors.cond().item<double>(), 1e4);
}

/// Blocks [[1, 1], [1, -1]] down the diagonal: the determinant is (-2)^(n / 2), and the condition 2.
ig::array butterflies(std::int64_t n) {
  const ig::array a = identity(n) * (1 - 2 * (ig::arange(n, ig::int32, ig::cpu) % 2));
  for (std::int64_t i = 0; i < n; ++i) a(i, i ^ 1) = 1;
  return a;
}

void expect_ends_of_range(ig::dtype type) {
  for (const std::int64_t n : {4, 12, 68}) {
    for (const double scale : {top_of(type), bottom_of(type)}) {
      SCOPED_TRACE(testing::Message() << "order " << n << ", scale " << scale);
      const ig::array a = placed(butterflies(n) * scale, type);
      const double logarithm = static_cast<double>(n) * (std::log(scale) + std::log(2) / 2);
      expect_logarithms(linalg::slogdet(a), type, 1, logarithm);
      EXPECT_TRUE(holds(linalg::slogdet(ig::full({n, n}, scale, type)).logabsdet, {-infinity}));
      if (a.device().is_gpu() && n != 68) continue;
      const ig::array x = 0.5 + ig::zeros({n}, ig::float64, ig::cpu);
      const ig::array b = placed(ig::matmul(butterflies(n), x) * scale, type);
      const auto expect_right = [&](const linalg::factorization& factors) {
        expect_logarithms(factors.slogdet(), type, 1, logarithm);
        EXPECT_LT(ig::max(ig::abs(exact(factors.solve(b)) - x)).item<double>(), 4 * epsilon_of(type));
        EXPECT_NEAR(factors.cond().item<double>(), 2, 0.01);
      };
      expect_right(linalg::lu_factor(a.copy(), {.overwrite = true}));
      expect_right(linalg::ldl_factor(a));
      EXPECT_EQ(exact(ig::real(linalg::lu_factor(a).u()(0, 1))).item<double>(), scale);
      EXPECT_EQ(exact(ig::real(linalg::ldl_factor(a).d()(0, 0))).item<double>(), scale);
    }
  }
}

FOR_SOLVER_TYPES(FactorGuard, EndsOfTheRange, expect_ends_of_range)

TEST_P(FactorGuard, OneSubnormalPivotAmongHugeOnes) {
  for (const std::int64_t n : {4, 68}) {
    for (const double top : {1.0, 0x1p1020}) {
      const ig::array sizes = ig::full({n}, top, ig::float64, ig::cpu);
      sizes(0) = 0x1p-1060;
      const ig::array a = placed(butterflies(n) * sizes, ig::float64);
      const double logarithm = (n - 1.0) * std::log(top) + (n / 2.0 - 1060) * std::log(2);
      expect_logarithms(linalg::slogdet(a), ig::float64, 1, logarithm);
      EXPECT_TRUE(holds(linalg::lu_factor(a).solve(a(slice(), 0))(0), {1}, {8}));
    }
  }
}

TEST_P(FactorGuard, ASumThatOverflowsOnTheWayIsNoFailure) {
  for (const std::int64_t n : {4, 12, 68}) {
    const ig::array a = placed(butterflies(n), ig::float64);
    const ig::array b = ig::diagonal(a) * 0x1p1023;
    const ig::array x = ig::arange(n) % 2 * 0x1p1023;
    EXPECT_LT(ig::max(ig::abs(linalg::solve(a, b) - x)).item<double>(), 0x1p975);
    EXPECT_LT(ig::max(ig::abs(linalg::lu_factor(a).solve(b) - x)).item<double>(), 0x1p975);
  }
}

TEST_P(FactorGuard, ASolutionOutOfRangeHasOneStatusAtEveryOrder) {
  for (const std::int64_t n : {1, 4, 12, 68}) {
    for (const std::int64_t columns : {1, 2}) {
      const ig::array a = ig::eye(n) * 1e-200;
      const ig::array b = ig::ones({n, columns});
      b(-1, -1) = 1e200;
      ig::array codes;
      linalg::solve(a, b, {.status = &codes});
      EXPECT_TRUE(holds(codes, {int{linalg::inaccurate}})) << n;
      linalg::lu_factor(a).solve(b, {.status = &codes});
      EXPECT_TRUE(holds(codes, {int{linalg::inaccurate}})) << n;
      EXPECT_TRUE(holds(linalg::solve(a, b)(-1, -1), {infinity})) << n;
    }
  }
}

TEST_P(FactorGuard, WhatCannotChangeMethodSaysSo) {
  const ig::array a = placed(cancelling_growth(100), ig::float64);
  const auto taken = linalg::lu_factor(ig::transpose(ig::transpose(a).copy()), {.overwrite = true});
  EXPECT_FAILS(convergence, "no accurate result", taken.solve(ig::ones({100})));
  EXPECT_TRUE(holds(taken.cond(), {quiet_nan}));
  ig::array value = ig::eval(ig::zeros({}));
  auto step = ig::record([&] { value.assign(linalg::det(a)); });
  EXPECT_TRUE(holds(value, {quiet_nan}));
  ig::array(a).assign(ig::eye(100));
  step.replay();
  EXPECT_TRUE(holds(value, {1}));
}

void expect_extreme_tridiagonals(ig::dtype type) {
  for (const std::int64_t n : {2, 300}) {
    const ig::array odd = ig::arange(n, ig::float64, ig::cpu) % 2;
    const auto solved = [&](const ig::array& lower, const ig::array& diagonal, const ig::array& upper,
                            const ig::array& b) {
      return exact(linalg::solve_tridiagonal(placed(lower(slice(-1)), type), placed(diagonal, type),
                                             placed(upper(slice(-1)), type), placed(b, type)));
    };
    const auto expect_near = [&](const ig::array& x, const ig::array& truth) {
      EXPECT_LT(ig::max(ig::abs(x - truth)).item<double>(), 8 * epsilon_of(type)) << n;
    };
    const ig::array even = 1 - odd;
    const double top = top_of(type);
    const double bottom = bottom_of(type);
    expect_near(solved(even * top, (even - odd) * top, even * top, even * top), 0.5 + 0 * odd);
    expect_near(solved(even, even - odd, even, (even - odd) * top) / top, odd);
    expect_near(
        solved(even * bottom, (3 * even + odd) * bottom, even * bottom, (4 * even + 2 * odd) * bottom),
        1 + 0 * odd);
    expect_near(solved(0 * odd, even * bottom + odd, even, even * bottom), even);
  }
}

TEST_P(FactorGuard, ExtremeTridiagonals) {
  for (const ig::dtype type : {ig::float64, ig::complex64}) expect_extreme_tridiagonals(type);
}

TEST_P(FactorGuard, LeastSquaresAtTheEndsOfTheRange) {
  ig::array status;
  for (const std::int64_t m : {4, 20'000}) {
    const ig::array a = ig::tile(ig::asarray({{1.0, 1.0}, {1.0, -1.0}}), {m / 2, 1});
    for (const linalg::lstsq_options& options : {linalg::lstsq_options{}, {.status = &status}}) {
      for (const double scale : {0x1p1023, 0x1p-1070}) {
        const auto found = linalg::lstsq(a * scale, a(slice(), 0) * scale, options);
        EXPECT_LT(ig::max(ig::abs(found.solution - ig::asarray({1, 0}))).item<double>(), 1e-13);
        EXPECT_TRUE(holds(found.rank, {2}));
      }
      EXPECT_TRUE(holds(linalg::lstsq(a, a(slice(), 0) * 0x1p1023, options).solution(0), {0x1p1023}, {500}));
    }
    EXPECT_TRUE(holds(status, {0}));
  }
}

}  // namespace
}  // namespace ingot_test
