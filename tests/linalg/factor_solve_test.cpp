#include "linalg/factor_checks.hpp"

namespace ingot_test {
namespace {

namespace linalg = ig::linalg;

void expect_hard(ig::dtype type) {
  for (const std::int64_t n : orders_for(type)) {
    SCOPED_TRACE(n);
    const gallery hard = hard_matrices(type, n, n, structure::general, false);
    const ig::array a = placed(hard.matrices, type);
    for (const std::int64_t columns : {1, 32, 33}) {
      const ig::array b = sides_for(a, columns);
      ig::array codes;
      const ig::array x = linalg::solve(a, b, {.status = &codes});
      // However ill-conditioned, none of these has growth, so the guard must stay quiet.
      EXPECT_TRUE(ig::all(exact(codes) >= 0).item<bool>()) << codes;
      EXPECT_LE(ig::count_nonzero(exact(codes)).item<int>(), 2);
      EXPECT_TRUE(acceptable(ig::where(exact(codes) == 0, residual_ratio(a, x, b), 0), hard.names));
    }
  }
}

DEVICE_SUITE(DenseSolve);

FOR_SOLVER_TYPES(DenseSolve, Hard, expect_hard)

/// Wilkinson's matrix beside a benign one.
void expect_survives_growth(ig::dtype type, std::int64_t n, std::int64_t columns) {
  SCOPED_TRACE(testing::Message() << n << " by " << columns);
  const ig::array a = placed(ig::stack({unitary(type, n, 1), wilkinson_growth(n)}), type);
  const ig::array b = placed(gaussian(type, {3, 1, n, columns}, 2), type);
  EXPECT_TRUE(acceptable(residual_ratio(a, linalg::solve(a, b), b)));
  ig::array codes;
  linalg::solve(a, b, {.status = &codes});
  EXPECT_TRUE(has(codes, {3, 2}, {0, -3, 0, -3, 0, -3}));
}

TEST_P(DenseSolve, GrowthThatRefinementMends) { expect_survives_growth(ig::float64, 66, 1); }
TEST_P(DenseSolve, GrowthThatNeedsQr) { expect_survives_growth(ig::float64, 192, 1); }
TEST_P(DenseSolve, GrowthUnderManyRightSides) { expect_survives_growth(ig::float64, 192, 40); }
TEST_P(DenseSolve, OneColumnOfNanHidesNoGrowth) {
  // Each column is checked at the first order, and mixtures of them at the second.
  for (const std::int64_t n : {100, 192}) {
    const ig::array a = placed(wilkinson_growth(n), ig::float64);
    const ig::array b = placed(gaussian(ig::float64, {n, 40}, 1), ig::float64);
    b(0, 39) = quiet_nan;
    const ig::array x = linalg::solve(a, b);
    EXPECT_TRUE(acceptable(residual_ratio(a, x(ig::slice(), ig::slice(39)), b(ig::slice(), ig::slice(39)))))
        << n;
  }
}

TEST_P(DenseSolve, AZeroPivotThatGrowthMadeIsNoError) {
  const ig::array a = placed(wilkinson_growth(100), ig::float64);
  a(ig::slice(), 98) = 1;
  a(99, 99) = 2;
  const ig::array b = placed(gaussian(ig::float64, {100, 1}, 1), ig::float64);
  EXPECT_TRUE(acceptable(residual_ratio(a, linalg::solve(a, b), b)));
}

TEST_P(DenseSolve, EntriesAtTheEndsOfTheRange) {
  for (const std::int64_t n : {2, 16, 100}) {
    const ig::array a = ig::eye(n) * 1e308;
    a(ig::slice(2), ig::slice(2)) = ig::asarray({{1e308, 1e308}, {1e308, -1e308}});
    EXPECT_TRUE(holds(linalg::solve(a, a(ig::slice(), 0) * (ig::arange(n) == 0))(ig::slice(2)), {0.5, 0.5},
                      {.epsilons = 8}))
        << n;
  }
  const ig::array tiny = placed((ig::eye(70, ig::float64, ig::cpu) * 1e-3 + 1) * 1e-36, ig::complex64);
  const ig::array b = ig::sum(tiny, {.axis = 1, .keepdims = true});
  EXPECT_TRUE(acceptable(residual_ratio(tiny, linalg::solve(tiny, b), b)));
}

TEST_P(DenseSolve, GrowthIsNotMistakenForIllConditioning) {
  const ig::array a = placed(wilkinson_growth(60), ig::float32);
  a(ig::slice(), 59) = 1 + 0.1 * ig::sin(ig::arange(60));
  EXPECT_LT(linalg::cond(a, {.ord = 1}).item<double>(), 200);
}

TEST_P(DenseSolve, RankSurvivesHugeEntriesAndManyRows) {
  EXPECT_EQ(linalg::matrix_rank(ig::full({3, 3}, 1e308)).item<int>(), 1);
  EXPECT_NEAR(linalg::pinv(ig::full({3, 3}, 0x1p1023))(0, 0).item<double>() * 0x1p1023, 1.0 / 9, 1e-13);
  const ig::array tall =
      ig::random::generator(1).normal({1 << 20, 2}, ig::float32) * ig::asarray({1.0F, 0.1F});
  EXPECT_EQ(linalg::matrix_rank(tall).item<int>(), 2);
}

TEST_P(DenseSolve, GrowthThatOverflows) {
  for (const std::int64_t columns : {2, 40}) expect_survives_growth(ig::float32, 192, columns);
}

TEST_P(DenseSolve, GrowthInOneMatrix) {
  const ig::array a = placed(wilkinson_growth(192), ig::float64);
  for (const ig::dims& shape : {ig::dims{192, 1}, ig::dims{2, 192, 1}}) {
    const ig::array b = placed(gaussian(ig::float64, shape, 2), ig::float64);
    EXPECT_TRUE(acceptable(residual_ratio(a, linalg::solve(a, b), b)));
  }
}

TEST_P(DenseSolve, AnyLayoutAndNoChangeToInputs) {
  const ig::array a = gaussian(ig::float64, {2, 70, 70}, 3);
  const ig::array b = gaussian(ig::float64, {2, 70, 3}, 4);
  for (const layout how : writable_layouts) {
    const guarded_array matrices(download(a), how);
    const guarded_array sides(download(b), how);
    EXPECT_TRUE(acceptable(residual_ratio(a, linalg::solve(matrices.view(), sides.view()), b))) << how;
    EXPECT_TRUE(matrices.unchanged() && sides.unchanged()) << how;
  }
}

TEST_P(DenseSolve, ShapesAndTypes) {
  const ig::array a = ig::asarray({{1, 2}, {3, 4}});
  const ig::array x = linalg::solve(a, ig::asarray({5, 11}));
  EXPECT_EQ(x.dtype(), ig::float64);
  EXPECT_EQ(x.shape(), (ig::dims{2}));
  EXPECT_TRUE(holds(x, {1, 2}, {32}));
  EXPECT_EQ(linalg::solve(a.astype(ig::float16), ig::ones({2}, ig::complex64)).dtype(), ig::complex64);
  EXPECT_EQ(linalg::solve(ig::zeros({0, 0}), ig::zeros({0, 4})).shape(), (ig::dims{0, 4}));
  EXPECT_EQ(linalg::solve(ig::zeros({0, 3, 3}), ig::zeros({3})).shape(), (ig::dims{0, 3}));
  EXPECT_EQ(linalg::solve(ig::eye(80), ig::zeros({80, 0})).shape(), (ig::dims{80, 0}));
  EXPECT_EQ(linalg::inv(ig::zeros({2, 0, 0})).shape(), (ig::dims{2, 0, 0}));
  EXPECT_FAILS(shape, "not square", linalg::solve(ig::ones({2, 3}), ig::ones({2})));
  EXPECT_FAILS(shape, "does not fit", linalg::solve(a, ig::ones({3})));
}

TEST_P(DenseSolve, SingularThrowsAndNanFlows) {
  const ig::array a = ig::tile(ig::eye(80), {2, 1, 1});
  a(1, 5, 5) = quiet_nan;
  const ig::array x = linalg::solve(a, ig::ones({80}));
  EXPECT_TRUE(holds(x(ig::slice(), 5), {1, quiet_nan}));
  EXPECT_TRUE(holds(linalg::solve(a(1), ig::ones({80}))(5), {quiet_nan}));
  EXPECT_TRUE(holds(linalg::solve(a(0), ig::full({80}, quiet_nan))(0), {quiet_nan}));
  a(1, 5, 5) = 0;
  a(1, 9, 5) = quiet_nan;
  EXPECT_TRUE(holds(linalg::det(a), {1, quiet_nan}));
  EXPECT_TRUE(holds(linalg::det(a(1)), {quiet_nan}));
  a(1, 9, 5) = 0;
  EXPECT_FAILS(singular, "item 1 is singular: pivot 6", linalg::solve(a, ig::ones({80})));
  EXPECT_FAILS(singular, "the matrix is singular: pivot 6", linalg::inv(a(1)));
}

TEST_P(DenseSolve, Inverses) {
  EXPECT_TRUE(holds(linalg::inv(ig::asarray({{1.0, 2.0}, {3.0, 4.0}})), {-2, 1, 1.5, -0.5}, {16}));
  for (const ig::dims& shape : {ig::dims{96, 96}, ig::dims{3, 96, 96}}) {
    const ig::array a = placed(gaussian(ig::complex64, shape, 5), ig::complex64);
    EXPECT_TRUE(acceptable(residual_ratio(a, linalg::inv(a), ig::eye(96))));
  }
}

TEST_P(DenseSolve, Triangular) {
  const ig::array full = gaussian(ig::float64, {2, 64, 64}, 6) / 16 + 2 * ig::eye(64, ig::float64, ig::cpu);
  const ig::array b = sides_for(full, 3);
  for (const bool upper : {false, true}) {
    const ig::array a = upper ? ig::triu(full) : ig::tril(full);
    const ig::array given = one_triangle(a, upper);
    EXPECT_TRUE(acceptable(residual_ratio(a, linalg::solve_triangular(given, b, {.upper = upper}), b)));
    given(1, 9, 9) = 0;
    EXPECT_FAILS(singular, "item 1 is singular: pivot 10",
                 linalg::solve_triangular(given, b, {.upper = upper}));
    ig::diagonal(a).assign(1);
    const ig::array x = linalg::solve_triangular(given, b, {.upper = upper, .unit_diagonal = true});
    EXPECT_TRUE(acceptable(residual_ratio(a, x, b)));
  }
}

TEST_P(DenseSolve, DeterminantsOverflowOnlyAtTheEnd) {
  const ig::array powers = ig::where(ig::arange(80) < 40, 0x1p1000, 0x1p-1000);
  EXPECT_TRUE(holds(linalg::det(ig::eye(80) * powers), {1}));
  EXPECT_TRUE(holds(linalg::det(ig::eye(81) * -0x1p100), {-ig::inf}));
  const auto [sign, logarithm] = linalg::slogdet(ig::eye(81) * std::complex(0.0, 0x1p100));
  EXPECT_TRUE(matches(sign, ig::asarray(std::complex(0.0, 1.0)), {4}));
  EXPECT_TRUE(holds(logarithm, {8100 * std::log(2.0)}, {4}));
  EXPECT_TRUE(holds(linalg::det(ig::zeros({2, 0, 0})), {1, 1}));
  const auto singular = linalg::slogdet(ig::ones({80, 80}, ig::float32));
  EXPECT_TRUE(holds(singular.sign, {0}));
  EXPECT_TRUE(holds(singular.logabsdet, {-ig::inf}));
}

}  // namespace
}  // namespace ingot_test
