#include "linalg/matrices.hpp"

namespace ingot_test {
namespace {

namespace la = ig::linalg;

DEVICE_SUITE(MatrixNorms);
DEVICE_SUITE(Pinv);

constexpr tolerance few{.epsilons = 16};

TEST_P(MatrixNorms, EveryOrder) {
  // Its singular values are 3 sqrt(5) and sqrt(5), and its inverse is [5 0; 4 -3] / 15.
  const ig::array a = ig::asarray({{3, 0}, {4, -5}});
  const double root = std::sqrt(5.0);
  const struct {
    la::matrix_order ord;
    double norm;
    double cond;
  } table[] = {{la::frobenius, std::sqrt(50.0), 50.0 / 15},
               {la::nuclear, 4 * root, 16.0 / 3},
               {1, 7, 4.2},
               {-1, 5, 1},
               {2, 3 * root, 3},
               {-2, root, 1.0 / 3},
               {ig::inf, 9, 4.2},
               {-ig::inf, 3, 1}};
  for (const auto& [ord, norm, cond] : table) {
    EXPECT_TRUE(holds(la::matrix_norm(a, {.ord = ord}), {norm}, few)) << ord.number;
    EXPECT_TRUE(holds(la::cond(a, {.ord = ord}), {cond}, few)) << ord.number;
  }
}

TEST_P(MatrixNorms, BatchesAndEmptyShapes) {
  const ig::array a = ig::full({2, 1, 2, 8}, std::complex(3.0F, 4.0F), ig::complex64);
  ig::array status;
  const ig::array norms = la::matrix_norm(a, {.keepdims = true, .status = &status});
  EXPECT_TRUE(matches(norms, ig::full({2, 1, 1, 1}, 20, ig::float32), few));
  EXPECT_TRUE(has(status, {2, 1}, {0, 0}));
  EXPECT_TRUE(has(la::matrix_norm(a, {.ord = 1}), {2, 1}, {10, 10}));
  for (const la::matrix_order ord : {la::matrix_order(la::frobenius), {la::nuclear}, {-1}, {2}, {ig::inf}}) {
    EXPECT_TRUE(has(la::matrix_norm(ig::zeros({2, 0, 3}), {.ord = ord}), {2}, {0, 0}));
    EXPECT_TRUE(has(la::cond(ig::zeros({0, 0}), {.ord = ord}), {}, {1}));
  }
}

TEST_P(MatrixNorms, ExtremeScales) {
  for (const double scale : {0x1p1020, 0x1p-1040}) {
    const ig::array a = ig::asarray({{3 * scale, 0.0}, {0.0, 4 * scale}});
    EXPECT_TRUE(holds(la::matrix_norm(a), {5 * scale}, few));
    EXPECT_TRUE(holds(la::cond(a), {4.0 / 3}, few));
    EXPECT_TRUE(holds(la::cond(a, {.ord = 1}), {4.0 / 3}, few));
  }
}

TEST_P(MatrixNorms, SingularAndBadInput) {
  const ig::array singular = ig::asarray({{1.0, 0.0}, {0.0, 0.0}});
  const ig::array poisoned = ig::asarray({{1.0, quiet_nan}, {0.0, 1.0}});
  for (const double ord : {1.0, 2.0}) {
    EXPECT_TRUE(holds(la::cond(singular, {.ord = ord}), {ig::inf}));
    EXPECT_TRUE(holds(la::cond(ig::zeros({2, 2}), {.ord = ord}), {ig::inf}));
  }
  EXPECT_TRUE(holds(la::cond(poisoned, {.ord = 1}), {quiet_nan}));
  EXPECT_TRUE(holds(la::matrix_norm(poisoned), {quiet_nan}));
  EXPECT_FAILS(value, "cond: the matrix holds", la::cond(poisoned));
  EXPECT_FAILS(value, "the order is 3", la::matrix_norm(singular, {.ord = 3}));
  EXPECT_FAILS(shape, "not square", la::cond(ig::ones({2, 3}), {.ord = 1}));
  EXPECT_FAILS(shape, "holds no matrix", la::matrix_norm(ig::ones({3})));
}

TEST_P(Pinv, MeetsPenrosesConditions) {
  const ig::array steps = ig::arange(12, ig::float64, ig::cpu);
  for (const auto& [type, m, n] : {std::tuple(ig::float32, 20, 12), {ig::complex128, 12, 20}}) {
    const ig::array a =
        placed(with_singular_values(type, m, n, ig::where(steps < 7, 1 - steps / 12, 0), 1), type);
    const ig::array x = la::pinv(a).to(ig::cpu);
    const ig::array left = ig::matmul(exact(x), exact(a));
    const ig::array right = ig::matmul(exact(a), exact(x));
    EXPECT_TRUE(acceptable(rebuild_ratio(a, ig::matmul(right, exact(a)))));
    EXPECT_TRUE(acceptable(rebuild_ratio(x, ig::matmul(left, exact(x)))));
    EXPECT_TRUE(acceptable(rebuild_ratio(left.astype(type), adjoint(left))));
    EXPECT_TRUE(acceptable(rebuild_ratio(right.astype(type), adjoint(right))));
    EXPECT_TRUE(has(la::matrix_rank(a), {}, {7}));
  }
}

TEST_P(Pinv, Tolerances) {
  const ig::array a = ig::broadcast_to(ig::eye(3) * ig::asarray({8.0, 2.0, 0.5}), {2, 3, 3});
  EXPECT_TRUE(has(la::matrix_rank(a), {2}, {3, 3}));
  EXPECT_TRUE(has(la::matrix_rank(a, {.rtol = ig::asarray({0.1, 0.5})}), {2}, {2, 1}));
  EXPECT_TRUE(has(la::matrix_rank(a, {.atol = 3}), {2}, {1, 1}));
  EXPECT_TRUE(holds(ig::diagonal(la::pinv(a(0), {.rtol = 0.1})), {0.125, 0.5, 0}, few));
  EXPECT_FAILS(value, "0 or more", la::pinv(a, {.rtol = -1}));
  EXPECT_FAILS(shape, "does not broadcast", la::pinv(a(0), {.rtol = ig::ones({2})}));
}

TEST_P(Pinv, ZeroAndEmptyMatrices) {
  EXPECT_TRUE(has(la::pinv(ig::zeros({1, 2})), {2, 1}, {0, 0}));
  EXPECT_TRUE(has(la::pinv(ig::zeros({2, 0, 3})), {2, 3, 0}, {}));
  EXPECT_TRUE(has(la::matrix_rank(ig::zeros({2, 0, 3})), {2}, {0, 0}));
}

}  // namespace
}  // namespace ingot_test
