#include "linalg/qr_checks.hpp"

namespace ingot_test {
namespace {

namespace linalg = ig::linalg;

DEVICE_SUITE(Lstsq);

TEST_P(Lstsq, FitsALine) {
  const auto [x, residuals, rank] =
      linalg::lstsq(ig::asarray({{1, 1}, {1, 2}, {1, 3}, {1, 4}}), ig::asarray({6, 5, 7, 10}));
  EXPECT_TRUE(close_to(x, ig::asarray({3.5, 1.4}), 20));
  EXPECT_TRUE(close_to(residuals, ig::asarray(4.2), 20));
  EXPECT_TRUE(matches(rank, ig::asarray(std::int64_t{2})));
}

/// The matrices are made from their singular vectors, so their pseudo-inverses are known.
void expect_least_norm(ig::dtype type, std::int64_t m, std::int64_t n, std::int64_t rank, bool with_status) {
  SCOPED_TRACE(testing::Message() << m << " x " << n << " of rank " << rank);
  const std::int64_t k = std::min(m, n);
  const ig::array kept = ig::arange(k, ig::int32, ig::cpu) < rank;
  const ig::array a = with_singular_values(type, m, n, kept * geometric(k, 10), 1);
  const ig::array inverse = adjoint(with_singular_values(type, m, n, kept / geometric(k, 10), 1));
  const ig::array b = random_matrices(type, {m, 3});
  ig::array status;
  const linalg::lstsq_result found =
      linalg::lstsq(placed(a, type), b, {.status = with_status ? &status : nullptr});
  const ig::array x = ig::matmul(inverse, exact(b));
  EXPECT_EQ(found.rank.item<std::int64_t>(), rank);
  EXPECT_TRUE(close_to(found.solution, x, 1000));
  if (rank < m) {
    const ig::array misfit = linalg::vector_norm(exact(b) - ig::matmul(a, x), {.axis = 0});
    EXPECT_TRUE(close_to(found.residuals, ig::square(misfit), 1000));
  }
  if (with_status) {
    EXPECT_TRUE(holds(status, {0}));
  }
}

void expect_least_norm(ig::dtype type) {
  for (const auto& [m, n] : {std::pair(6, 6), {12, 5}, {5, 12}, {130, 70}, {4100, 16}, {16, 4100}}) {
    for (const int rank : {0, 3, std::min(m, n)}) expect_least_norm(type, m, n, rank, false);
    expect_least_norm(type, m, n, 4, true);
  }
}

TEST_P(Lstsq, AnyShapeAndRankFloat32) { expect_least_norm(ig::float32); }
TEST_P(Lstsq, AnyShapeAndRankFloat64) { expect_least_norm(ig::float64); }
TEST_P(Lstsq, AnyShapeAndRankComplex128) { expect_least_norm(ig::complex128); }

TEST_P(Lstsq, HardConsistentSystemsHaveSmallResiduals) {
  for (const auto& [m, n] : {std::pair(40, 20), {20, 40}, {4096, 12}}) {
    const gallery hard = hard_matrices(ig::float64, m, n, structure::general, true);
    const ig::array a = placed(hard.matrices, ig::float64);
    const ig::array b = placed(ig::matmul(hard.matrices, gaussian(ig::float64, {n, 2}, 1)), ig::float64);
    const auto ratio = [&](const ig::array& matrix, const ig::array& side) {
      return residual_ratio(matrix, linalg::lstsq(matrix, side).solution, side) /
             std::max(a.shape(1), a.shape(2));
    };
    EXPECT_TRUE(acceptable(ratio(a, b), hard.names));
    for (std::size_t i = 0; i < hard.names.size(); ++i)
      EXPECT_TRUE(acceptable(ratio(a(i), b(i)), {hard.names[i]}));
  }
}

TEST_P(Lstsq, TheErrorGrowsWithTheConditionAndNotItsSquare) {
  const ig::array x = gaussian(ig::float64, {16}, 2);
  for (const double condition : {1e2, 1e6, 1e10}) {
    const ig::array a = with_singular_values(ig::float64, 4100, 16, geometric(16, condition), 1);
    const ig::array b = placed(ig::matmul(a, x), ig::float64);
    EXPECT_TRUE(close_to(linalg::lstsq(placed(a, ig::float64), b).solution, x, 10 * condition));
  }
}

TEST_P(Lstsq, RcondSetsTheRank) {
  const ig::array a = ig::asarray({{1.0, 0.0}, {0.0, 1e-3}, {0.0, 0.0}});
  const ig::array b = ig::ones({3});
  EXPECT_TRUE(close_to(linalg::lstsq(a, b, {.rcond = 0.99e-3}).solution, ig::asarray({1.0, 1e3}), 8));
  const auto [x, residuals, rank] = linalg::lstsq(a, b, {.rcond = 1.01e-3});
  EXPECT_TRUE(close_to(x, ig::asarray({1.0, 0.0}), 8));
  EXPECT_TRUE(holds(residuals, {2}, {8}));
  EXPECT_TRUE(holds(rank, {1}));
  EXPECT_TRUE(holds(linalg::lstsq(ig::zeros({3, 2}), b, {.rcond = 0}).solution, {0, 0}));
}

TEST_P(Lstsq, BatchesBroadcastAndMixRanks) {
  const ig::array a = ig::reshape(ig::asarray({1, 0, 0, 2, 1, 1, 1, 1}), {2, 2, 2});
  const linalg::lstsq_result found = linalg::lstsq(a, ig::asarray({2, 4}));
  EXPECT_TRUE(close_to(found.solution, ig::asarray({{2.0, 2.0}, {1.5, 1.5}}), 8));
  EXPECT_TRUE(has(found.rank, {2}, {2, 1}));
  EXPECT_EQ(linalg::lstsq(a, ig::ones({5, 1, 2, 3})).residuals.shape(), ig::dims({5, 2, 3}));
}

TEST_P(Lstsq, EmptySystems) {
  ig::array status;
  for (const linalg::lstsq_options& options : {linalg::lstsq_options{}, {.status = &status}}) {
    EXPECT_TRUE(has(linalg::lstsq(ig::zeros({0, 2}), ig::zeros({0}), options).solution, {2}, {0, 0}));
    EXPECT_TRUE(holds(linalg::lstsq(ig::zeros({3, 0}), ig::ones({3}), options).residuals, {3}));
    EXPECT_TRUE(has(linalg::lstsq(ig::eye(3), ig::ones({3, 0}), options).solution, {3, 0}, {}));
    EXPECT_TRUE(has(linalg::lstsq(ig::zeros({0, 3, 2}), ig::ones({3}), options).solution, {0, 2}, {}));
  }
}

TEST_P(Lstsq, ReportsBadArguments) {
  const ig::array a = ig::ones({2, 3, 2});
  EXPECT_FAILS(shape, "3 rows", linalg::lstsq(a, ig::ones({2})));
  EXPECT_FAILS(value, "rcond", linalg::lstsq(a, ig::ones({3}), {.rcond = -1}));
  for (const double bad : {quiet_nan, infinity}) {
    a(1, 2, 1) = bad;
    EXPECT_FAILS(value, "item 1", linalg::lstsq(a, ig::ones({3})));
    ig::array status;
    linalg::lstsq(a, ig::ones({3}), {.status = &status});
    EXPECT_TRUE(holds(status, {0, int{linalg::not_finite}}));
  }
}

}  // namespace
}  // namespace ingot_test
