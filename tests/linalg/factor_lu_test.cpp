#include "linalg/factor_checks.hpp"

namespace ingot_test {
namespace {

namespace linalg = ig::linalg;

void expect_rebuilds(const linalg::lu_factorization& factors, const ig::array& a,
                     const std::vector<std::string>& names = {}) {
  const ig::array l = exact(factors.l());
  const ig::array rows = ig::expand_dims(factors.perm().to(ig::cpu), -1);
  const ig::array permuted = ig::take_along_axis(a.to(ig::cpu), rows, {.axis = -2});
  EXPECT_TRUE(acceptable(rebuild_ratio(permuted, ig::matmul(l, exact(factors.u()))), names));
  // Pivots of complex matrices are chosen by |re| + |im|.
  EXPECT_TRUE(ig::all(ig::abs(l) <= (ig::is_complex(a.dtype()) ? 1.415 : 1.000001)).item<bool>());
}

void expect_hard(ig::dtype type) {
  for (const std::int64_t n : orders_for(type)) {
    SCOPED_TRACE(n);
    const gallery hard = hard_matrices(type, n, n, structure::general, true);
    const ig::array all = placed(hard.matrices, type);
    expect_rebuilds(linalg::lu_factor(all), all, hard.names);
    const ig::array regular = all(ig::slice(-3));
    expect_solves(linalg::lu_factor(regular), regular, 1 + n % 3, hard.names);
  }
}

DEVICE_SUITE(LuFactor);

FOR_SOLVER_TYPES(LuFactor, Hard, expect_hard)

TEST_P(LuFactor, OneMatrixOfEachType) {
  for (const ig::dtype type : solver_types) {
    const ig::array a = placed(gaussian(type, {96, 96}, 1), type);
    const auto factors = linalg::lu_factor(a);
    expect_rebuilds(factors, a);
    const ig::array b = sides_for(a, 2);
    EXPECT_TRUE(acceptable(residual_ratio(a, factors.solve(b), b)));
  }
}

TEST_P(LuFactor, Rectangles) {
  for (const ig::dims& shape : std::vector<ig::dims>{{80, 48},
                                                     {48, 80},
                                                     {3, 80, 48},
                                                     {2, 2, 48, 80},
                                                     {2, 1024, 16},
                                                     {2, 1025, 16},
                                                     {1, 5},
                                                     {5, 1},
                                                     {0, 3},
                                                     {3, 0}}) {
    SCOPED_TRACE(shape);
    const ig::array a = placed(gaussian(ig::float64, shape, 2), ig::float64);
    expect_rebuilds(linalg::lu_factor(a), a);
  }
  const auto tall = linalg::lu_factor(ig::ones({3, 2}));
  EXPECT_FAILS(shape, "not square", tall.solve(ig::ones({3})));
  EXPECT_FAILS(shape, "not square", tall.det());
  EXPECT_FAILS(shape, "not square", tall.cond());
}

TEST_P(LuFactor, ToSolveWithASingularMatrixIsTheError) {
  const ig::array a = ig::tile(ig::eye(80), {3, 1, 1});
  a(1, 40, 40) = 0;
  a(1, 70, 70) = 0;
  const auto factors = linalg::lu_factor(a);
  expect_rebuilds(factors, a);
  EXPECT_TRUE(holds(factors.det(), {1, 0, 1}));
  EXPECT_TRUE(holds(factors.cond(), {1, ig::inf, 1}, {8}));
  EXPECT_FAILS(singular, "item 1 is singular: pivot 41", factors.solve(ig::ones({80})));
  ig::array codes;
  factors.solve(ig::ones({2, 1, 80, 1}), {.status = &codes});
  EXPECT_TRUE(has(codes, {2, 3}, {0, 41, 0, 0, 41, 0}));
}

TEST_P(LuFactor, DeterminantsHaveTheSignOfThePermutation) {
  // To reverse 70 rows takes 35 exchanges.
  const ig::array a = ig::stack({ig::flip(ig::eye(70), 0), ig::roll(ig::eye(70), {2}, 0)});
  EXPECT_TRUE(holds(linalg::lu_factor(a).det(), {-1, 1}));
  EXPECT_TRUE(holds(linalg::lu_factor(a(0)).slogdet().sign, {-1}));
}

TEST_P(LuFactor, ConditionEstimatesAreCloseFromBelow) {
  for (const ig::dtype type : {ig::float64, ig::complex128}) {
    // The inverse of u diag(s) v* is v diag(1 / s) u*.
    const ig::array values = geometric(64, 1e8);
    const ig::array a = with_singular_values(type, 64, 64, values, 3);
    const ig::array truth = norm1(a) * norm1(adjoint(with_singular_values(type, 64, 64, 1 / values, 3)));
    const ig::array scaled = placed(ig::stack({a, a * 1e300, a * 1e-290}), type);
    const ig::array share = exact(linalg::lu_factor(scaled).cond()) / truth;
    EXPECT_TRUE(ig::all(share > 0.33 && share < 1.0001).item<bool>()) << share;
  }
  EXPECT_TRUE(holds(linalg::lu_factor(ig::zeros({0, 0})).cond(), {1}));
}

TEST_P(LuFactor, OverwritesOnlyWhenAsked) {
  const ig::array values = gaussian(ig::float64, {2, 80, 80}, 4);
  for (const bool turned : {false, true}) {
    const auto view = [&](const ig::array& x) { return turned ? ig::matrix_transpose(x) : x; };
    ig::array a = view(placed(values, ig::float64));
    const auto kept = linalg::lu_factor(a);
    EXPECT_TRUE(matches(a, view(values)));
    const auto taken = linalg::lu_factor(a, {.overwrite = true});
    expect_rebuilds(taken, view(values));
    EXPECT_TRUE(matches(taken.cond(), kept.cond(), {1e6}));
    a.assign(0);
    expect_rebuilds(kept, view(values));
  }
}

}  // namespace
}  // namespace ingot_test
