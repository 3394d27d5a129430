#include "linalg/qr_checks.hpp"

namespace ingot_test {
namespace {

namespace linalg = ig::linalg;

DEVICE_SUITE(QrFactor);

/// a x = b has a known solution that is orthogonal to a's null space, and a known residual orthogonal to its
/// range.
void expect_solutions(ig::dtype type, std::int64_t m, std::int64_t n) {
  const std::int64_t k = std::min(m, n);
  const ig::array a = placed(with_singular_values(type, m, n, ig::full({k}, 2.0, {}, ig::cpu), 1), type);
  const linalg::qr_factorization factors = linalg::qr_factor(a);
  const auto expect_solves = [&](const ig::array& matrix, const linalg::factor_solve_options& options) {
    const ig::array b = random_matrices(type, {2, matrix.shape(0), 3});
    // Every singular value is 2, so the pseudo-inverse is a quarter of the adjoint.
    EXPECT_TRUE(close_to(factors.solve(b, options), ig::matmul(adjoint(matrix), exact(b)) / 4, 100));
  };
  expect_solves(exact(a), {});
  expect_solves(ig::matrix_transpose(exact(a)), {.transposed = true});
  expect_solves(adjoint(exact(a)), {.adjoint = true});
}

void expect_solutions(ig::dtype type) {
  for (const auto& [m, n] : {std::pair(5, 5), {9, 4}, {4, 9}, {150, 150}, {4100, 16}, {16, 4100}})
    expect_solutions(type, m, n);
}

TEST_P(QrFactor, SolvesRealSystemsOfEveryShape) { expect_solutions(ig::float64); }
TEST_P(QrFactor, SolvesComplexSystemsOfEveryShape) { expect_solutions(ig::complex64); }

TEST_P(QrFactor, HardSystemsHaveSmallResiduals) {
  for (const std::int64_t n : {1, 12, 100}) {
    const gallery hard = hard_matrices(ig::float64, n, n, structure::general, false);
    const ig::array a = placed(hard.matrices, ig::float64);
    const ig::array b = placed(ig::matmul(hard.matrices, gaussian(ig::float64, {n, 2}, 1)), ig::float64);
    EXPECT_TRUE(acceptable(residual_ratio(a, linalg::qr_factor(a).solve(b), b), hard.names));
  }
  const ig::array a = placed(wilkinson_growth(100), ig::float64);
  const ig::array b = random_matrices(ig::float64, {100, 1});
  EXPECT_TRUE(acceptable(residual_ratio(a, linalg::qr_factor(a).solve(b), b)));
}

TEST_P(QrFactor, AppliesQ) {
  for (const linalg::qr_mode mode : {linalg::qr_mode::reduced, linalg::qr_mode::complete}) {
    for (const ig::dims& shape : {ig::dims{2, 7, 4}, {4, 7}, {200, 90}, {1030, 32}}) {
      const ig::array a = random_matrices(ig::complex128, shape);
      const linalg::qr_factorization factors = linalg::qr_factor(a, {.mode = mode});
      const ig::array q = exact(factors.q());
      if (q.shape(-1) < 1000) expect_qr_of(a, {factors.q(), factors.r()});
      const ig::array narrow = random_matrices(ig::complex128, {q.shape(-1), 150});
      const ig::array tall = random_matrices(ig::complex128, {q.shape(-2), 3});
      EXPECT_TRUE(close_to(factors.apply_q(narrow), ig::matmul(q, exact(narrow)), 100));
      EXPECT_TRUE(close_to(factors.apply_q_adjoint(tall), ig::matmul(adjoint(q), exact(tall)), 100));
    }
  }
}

TEST_P(QrFactor, RightSidesMayBeVectorsOfAWiderType) {
  const linalg::qr_factorization factors = linalg::qr_factor(ig::asarray({{0.0F, 2.0F}, {4.0F, 0.0F}}));
  const ig::array x = factors.solve(ig::asarray({std::complex(2.0, 4.0), std::complex(0.0, 8.0)}));
  EXPECT_TRUE(matches(x, ig::asarray({std::complex(0.0, 2.0), std::complex(1.0, 2.0)})));
}

TEST_P(QrFactor, NeitherTheInputNorItsResultsCanChangeIt) {
  ig::array a = random_matrices(ig::float64, {4100, 16});
  const ig::array original = exact(a.copy());
  const linalg::qr_factorization factors = linalg::qr_factor(a);
  a.assign(0);
  factors.q().assign(0);
  factors.r().assign(0);
  expect_qr_of(original, {factors.q(), factors.r()});
}

TEST_P(QrFactor, GivesDeterminants) {
  const linalg::qr_factorization real =
      linalg::qr_factor(ig::reshape(ig::asarray({1, 2, 3, 4, 2, 1, 1, 3, 0, 1, 0, 2}), {3, 2, 2}));
  EXPECT_TRUE(close_to(real.det(), ig::asarray({-2.0, 5.0, 0.0}), 20));
  EXPECT_TRUE(holds(real.slogdet().sign, {-1, 1, 0}, {4}));
  EXPECT_TRUE(holds(real.slogdet().logabsdet, {std::log(2.0), std::log(5.0), -infinity}, {40}));

  const ig::array a = gaussian(ig::complex128, {2, 2}, 1);
  EXPECT_TRUE(close_to(linalg::qr_factor(placed(a, ig::complex128)).det(),
                       a(0, 0) * a(1, 1) - a(0, 1) * a(1, 0), 20));
  EXPECT_TRUE(holds(linalg::qr_factor(ig::zeros({0, 0})).det(), {1}));
}

TEST_P(QrFactor, EstimatesTheCondition) {
  EXPECT_NEAR(linalg::qr_factor(ig::asarray({{1, 2}, {3, 4}})).cond().item<double>(), 21, 1e-12);
  const ig::array tall = ig::asarray({{0, 1}, {0, 0}, {50, 0}});
  EXPECT_NEAR(linalg::qr_factor(tall).cond().item<double>(), 50, 1e-12);
  EXPECT_NEAR(linalg::qr_factor(ig::matrix_transpose(tall)).cond().item<double>(), 50, 1e-12);
  EXPECT_EQ(linalg::qr_factor(ig::zeros({3, 2})).cond().item<double>(), infinity);
}

TEST_P(QrFactor, ReportsZeroPivotsAndBadArguments) {
  const ig::array a = ig::reshape(ig::asarray({1, 0, 0, 1, 1, 0, 1, 0}), {2, 2, 2});
  const linalg::qr_factorization factors = linalg::qr_factor(a);
  EXPECT_FAILS(singular, "item 1 is singular: pivot 2", factors.solve(ig::ones({2})));
  ig::array status;
  EXPECT_TRUE(holds(factors.solve(ig::ones({2}), {.status = &status})(0), {1, 1}));
  EXPECT_TRUE(holds(status, {0, 2}));

  const linalg::qr_factorization tall = linalg::qr_factor(ig::eye(3, 2));
  EXPECT_FAILS(shape, "3 rows", tall.solve(ig::ones({2})));
  EXPECT_FAILS(shape, "2 rows", tall.apply_q(ig::ones({3})));
  EXPECT_FAILS(shape, "not square", tall.det());
  EXPECT_FAILS(value, "mode", linalg::qr_factor(a, {.mode = linalg::qr_mode::r}));
  EXPECT_EQ(linalg::qr_factor(ig::zeros({0, 0})).solve(ig::zeros({0, 4})).shape(), ig::dims({0, 4}));
}

}  // namespace
}  // namespace ingot_test
