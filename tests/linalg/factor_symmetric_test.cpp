#include "linalg/factor_checks.hpp"

namespace ingot_test {
namespace {

namespace linalg = ig::linalg;

/// Dominant, and so definite.
ig::array definite(ig::dtype type, const ig::dims& shape) {
  const ig::array g = gaussian(type, shape, 5);
  return placed(
      (g + adjoint(g)) / (8 * std::sqrt(shape.back())) + ig::eye(shape.back(), ig::float64, ig::cpu), type);
}

void expect_cholesky(const ig::array& a, bool upper, const std::vector<std::string>& names = {}) {
  const ig::array factor = exact(linalg::cholesky(one_triangle(a, upper), {.upper = upper}));
  const ig::array l = upper ? adjoint(factor) : factor;
  EXPECT_TRUE(acceptable(rebuild_ratio(a, ig::matmul(l, adjoint(l))), names));
  EXPECT_FALSE(ig::any(ig::triu(l, 1) != 0).item<bool>());
}

void expect_hard_cholesky(ig::dtype type) {
  for (const std::int64_t n : orders_for(type)) {
    SCOPED_TRACE(n);
    const gallery hard = hard_matrices(type, n, n, structure::positive_definite, false);
    const ig::array a = placed(hard.matrices, type);
    const bool upper = n / 4 % 2 == 0;
    expect_cholesky(a, !upper, hard.names);
    const auto factors = linalg::cholesky_factor(one_triangle(a, upper), {.upper = upper});
    EXPECT_TRUE(acceptable(rebuild_ratio(a, ig::matmul(exact(factors.l()), exact(factors.u()))), hard.names));
    expect_solves(factors, a, 1 + n % 3);
  }
}

DEVICE_SUITE(CholeskyFactor);

FOR_SOLVER_TYPES(CholeskyFactor, Hard, expect_hard_cholesky)

TEST_P(CholeskyFactor, OneMatrixOfEachType) {
  for (const ig::dtype type : solver_types) {
    for (const bool upper : {false, true}) expect_cholesky(definite(type, {100, 100}), upper);
  }
}

TEST_P(CholeskyFactor, PanelsThatDoNotDivideTheOrder) {
  for (const ig::dtype type : solver_types) {
    for (const bool upper : {false, true}) expect_cholesky(definite(type, {333, 333}), upper);
  }
  const ig::array a = definite(ig::complex128, {333, 333});
  const ig::array l = linalg::cholesky(a);
  const tolerance rounding{.epsilons = 200, .floor = ig::max(ig::abs(l)).item<double>()};
  EXPECT_TRUE(matches(linalg::cholesky(a + ig::eye(333) * std::complex(0.0, 5.0)), l, rounding));
  const ig::array by_columns = ig::transpose(ig::eval(ig::transpose(a).copy()));
  EXPECT_TRUE(matches(linalg::cholesky(by_columns, {.overwrite = true}), l, rounding));
  const ig::array spoilt = ig::eval(ig::eye(333));
  spoilt(250, 3) = quiet_nan;
  EXPECT_FAILS(singular, "order 251", linalg::cholesky(spoilt));
}

TEST_P(CholeskyFactor, IgnoresTheImaginaryPartOfTheDiagonal) {
  for (const ig::dims& shape : {ig::dims{96, 96}, ig::dims{4, 96, 96}}) {
    const ig::array a = definite(ig::complex128, shape);
    const ig::array spoilt = a + ig::eye(96) * std::complex(0.0, 5.0);
    EXPECT_TRUE(matches(linalg::cholesky(spoilt), linalg::cholesky(a)));
    EXPECT_TRUE(matches(linalg::ldl_factor(spoilt).d(), linalg::ldl_factor(a).d()));
  }
}

TEST_P(CholeskyFactor, LargeMatrices) {
  for (const ig::dtype type : {ig::float64, ig::complex64}) {
    const std::int64_t n = on_gpu() ? (type == ig::float64 ? 4200 : 10300) : 500;
    // The factor of the matrix of min(i, j) + 1 is all ones, and phases on its rows carry over.
    const ig::array i = ig::arange(n, ig::real_type(type));
    const ig::array phase =
        ig::is_complex(type) ? ig::where(i % 3 == 0, std::complex<float>(0, 1), i * 0 + 1) : 1 - 2 * (i % 2);
    const ig::array phases = ig::expand_dims(phase, 1) * ig::conj(phase);
    const ig::array a = ig::eval((ig::minimum(ig::expand_dims(i, 1), i) + 1) * phases);
    EXPECT_LT(ig::max(ig::abs(linalg::cholesky(a) - ig::tril(phases))).item<double>(), 1e-5);
    EXPECT_LT(
        ig::max(ig::abs(linalg::cholesky(a.copy(), {.overwrite = true}) - ig::tril(phases))).item<double>(),
        1e-5);
    a(n - 50, n - 50) -= 2;
    EXPECT_FAILS(singular, "order " + std::to_string(n - 49), linalg::cholesky(a, {.upper = true}));
  }
}

TEST_P(CholeskyFactor, NamesTheMinorThatIsNotPositive) {
  const ig::array a = ig::asarray({{1.0, 2.0}, {2.0, 1.0}});
  EXPECT_FAILS(singular, "leading minor of order 2", linalg::cholesky(a));
  EXPECT_FAILS(singular, "leading minor of order 2", linalg::cholesky_factor(a));
  EXPECT_FAILS(singular, "leading minor of order 2", linalg::inv(a, {.positive_definite = true}));

  const ig::array batch = ig::tile(ig::eye(96), {5, 1, 1});
  batch(1, 70, 70) = -1;
  batch(2, 40, 3) = quiet_nan;
  batch(3, 95, 95) = ig::inf;
  batch(4, 0, 0) = 0;
  ig::array codes;
  const auto factors = linalg::cholesky_factor(batch, {.status = &codes});
  EXPECT_TRUE(has(codes, {5}, {0, 71, 41, 96, 1}));
  EXPECT_FAILS(singular, "item 1 is not positive definite", factors.solve(ig::ones({96})));
  EXPECT_FAILS(singular, "order 41", linalg::cholesky(batch(2)));
  EXPECT_FAILS(singular, "order 96", linalg::cholesky(batch(3)));
}

TEST_P(CholeskyFactor, DeterminantConditionAndInverse) {
  const ig::array a = ig::asarray({{4.0, 2.0}, {2.0, 10.0}});
  const auto factors = linalg::cholesky_factor(a);
  EXPECT_TRUE(holds(factors.det(), {36}, {4}));
  EXPECT_TRUE(holds(factors.slogdet().logabsdet, {std::log(36.0)}, {4}));
  EXPECT_TRUE(holds(factors.cond(), {4}, {8}));

  const ig::array large = definite(ig::complex128, {2, 80, 80});
  for (const bool upper : {false, true}) {
    const ig::array x = linalg::inv(one_triangle(large, upper), {.positive_definite = true, .upper = upper});
    EXPECT_TRUE(acceptable(residual_ratio(large, x, ig::eye(80))));
    EXPECT_TRUE(matches(x, adjoint(x)));
  }
}

TEST_P(CholeskyFactor, OverwritesOnlyWhenAsked) {
  const ig::array a = definite(ig::float64, {100, 100});
  const ig::array before = exact(a);
  const ig::array l = linalg::cholesky(a);
  EXPECT_TRUE(matches(a, before));
  EXPECT_TRUE(matches(linalg::cholesky(a, {.overwrite = true}), l));
  EXPECT_TRUE(matches(a, l));
}

void expect_rebuilds(const linalg::ldl_factorization& factors, const ig::array& a, bool hermitian,
                     const std::vector<std::string>& names = {}) {
  const ig::array order = factors.perm().to(ig::cpu);
  const ig::array rows = ig::take_along_axis(a.to(ig::cpu), ig::expand_dims(order, -1), {.axis = -2});
  const ig::array l = exact(factors.l());
  const ig::array d = exact(factors.d());
  const ig::array rebuilt = ig::matmul(ig::matmul(l, d), hermitian ? adjoint(l) : ig::matrix_transpose(l));
  EXPECT_TRUE(
      acceptable(rebuild_ratio(ig::take_along_axis(rows, ig::expand_dims(order, -2)), rebuilt), names));
  EXPECT_FALSE(ig::any(ig::triu(d, 2) != 0).item<bool>());
}

void expect_hard_ldl(ig::dtype type) {
  for (const std::int64_t n : orders_for(type)) {
    SCOPED_TRACE(n);
    const gallery hard = hard_matrices(type, n, n, structure::hermitian, true);
    const ig::array all = placed(hard.matrices, type);
    const bool upper = n / 4 % 2 == 0;
    expect_rebuilds(linalg::ldl_factor(one_triangle(all, upper), {.upper = upper}), all, true, hard.names);
    const ig::array regular = all(ig::slice(-3));
    expect_solves(linalg::ldl_factor(regular), regular, 1 + n % 3, hard.names);
  }
}

DEVICE_SUITE(LdlFactor);

FOR_SOLVER_TYPES(LdlFactor, Hard, expect_hard_ldl)

/// With nothing on the diagonal, blocks of order 2 are common, and some cross the ends of panels.
void expect_hollow(bool hermitian) {
  const ig::array g = ig::tril(gaussian(ig::complex128, {6, 160, 160}, 6), -1);
  const ig::array a = placed((g + (hermitian ? adjoint(g) : ig::matrix_transpose(g))) / 8, ig::complex128);
  const auto factors = linalg::ldl_factor(one_triangle(a, true), {.upper = true, .hermitian = hermitian});
  expect_rebuilds(factors, a, hermitian);
  const ig::array b = sides_for(a, 2);
  EXPECT_TRUE(acceptable(residual_ratio(ig::matrix_transpose(a), factors.solve(b, {.transposed = true}), b)));
  EXPECT_LT(ig::max(ig::abs(exact(factors.det()) / linalg::det(exact(a)) - 1)).item<double>(), 1e-9);
}

TEST_P(LdlFactor, HollowHermitian) { expect_hollow(true); }
TEST_P(LdlFactor, HollowComplexSymmetric) { expect_hollow(false); }

TEST_P(LdlFactor, MoreRowsThanThreads) {
  const ig::array g = gaussian(ig::float64, {600, 600}, 8);
  const ig::array a = placed(g + ig::transpose(g), ig::float64);
  expect_rebuilds(linalg::ldl_factor(a), a, true);
}

TEST_P(LdlFactor, ClosedFormsAndFailures) {
  const auto exchange = linalg::ldl_factor(ig::asarray({{0.0, 2.0}, {2.0, 0.0}}));
  EXPECT_TRUE(holds(exchange.solve(ig::asarray({2.0, 6.0})), {3, 1}));
  EXPECT_TRUE(holds(exchange.det(), {-4}));
  EXPECT_TRUE(holds(exchange.cond(), {1}, {8}));

  const auto singular = linalg::ldl_factor(ig::ones({3, 3}));
  EXPECT_TRUE(holds(singular.det(), {0}));
  EXPECT_FAILS(singular, "pivot 2 is zero", singular.solve(ig::ones({3})));
  EXPECT_TRUE(holds(linalg::ldl_factor(ig::full({60, 60}, quiet_nan)).det(), {quiet_nan}));
  EXPECT_FAILS(shape, "not square", linalg::ldl_factor(ig::ones({2, 3})));
}

}  // namespace
}  // namespace ingot_test
