#include "linalg/matrices.hpp"

namespace ingot_test {
namespace {

namespace la = ig::linalg;

DEVICE_SUITE(MatrixNorms);
DEVICE_SUITE(Pinv);

constexpr tolerance few{.epsilons = 16};

DEVICE_SUITE(Distances);

TEST_P(Distances, MatchTheHost) {
  for (const ig::dtype type : {ig::float32, ig::complex128}) {
    for (const std::int64_t d : {0, 1, 3, 8, 21}) {
      const host_array a = sample(type, {2, 4, d}, 1);
      const host_array b = sample(type, {5, d}, 2);
      const auto left = upload(a).to_vector<std::complex<double>>();
      const auto right = upload(b).to_vector<std::complex<double>>();
      for (const double p : {1.0, 2.0, ig::inf}) {
        const ig::array found = la::cdist(upload(a), upload(b), {.ord = p});
        ASSERT_EQ(found.dtype(), ig::real_type(type));
        ASSERT_EQ(found.shape(), ig::dims({2, 4, 5}));
        const std::vector<double> values = found.to_vector<double>();
        for (std::int64_t i = 0; i < 40; ++i) {
          double total = 0;
          for (std::int64_t k = 0; k < d; ++k) {
            const double gap = std::abs(left[i / 5 * d + k] - right[i % 5 * d + k]);
            total = p == 1 ? total + gap : p == 2 ? std::hypot(total, gap) : std::max(total, gap);
          }
          EXPECT_NEAR(values[i], total, total * (type == ig::float32 ? 1e-6 : 1e-14));
        }
      }
    }
  }
}

TEST_P(Distances, NearPointsKeepTheirDigitsAndFuse) {
  const ig::array points = ig::eval(ig::asarray({{4096.F, 4096.F}, {4096.F + 0.375F, 4096.5F}}));
  const work_meter meter;
  const ig::array twice = ig::eval(2 * la::cdist(points, points));
  EXPECT_EQ(meter.launches(), 1);
  EXPECT_TRUE(holds(twice, {0, 1.25, 1.25, 0}));
  EXPECT_TRUE(holds(
      la::cdist(ig::asarray({{0, 200}}).astype(ig::uint8), ig::asarray({{3, 204}}).astype(ig::uint8)), {5}));
}

TEST_P(Distances, ManyPointsOnALine) {
  const ig::array along = ig::arange(100.0);
  const ig::array points = ig::stack({2 * along, 3 * along, 6 * along}, 1);
  EXPECT_TRUE(ig::allclose(la::cdist(points, points), 7 * ig::abs(ig::expand_dims(along, 1) - along)));
  const ig::array fourfold = ig::tile(points, {1, 4});
  EXPECT_TRUE(ig::allclose(la::cdist(fourfold, fourfold), 14 * ig::abs(ig::expand_dims(along, 1) - along)));
}

TEST_P(Distances, NoSquareLeavesTheRange) {
  for (const std::int64_t d : {4, 16}) {
    for (const double gap : {1e25, 1e-25}) {
      const ig::array found = la::cdist(ig::full({1, d}, gap, ig::float32), ig::zeros({1, d}, ig::float32));
      EXPECT_NEAR(found.item<double>() / gap, std::sqrt(d), 1e-5);
    }
  }
}

TEST_P(Distances, BadArguments) {
  EXPECT_FAILS(shape, "as many coordinates", la::cdist(ig::ones({2, 3}), ig::ones({2, 4})));
  EXPECT_FAILS(shape, "rows of points", la::cdist(ig::ones({3}), ig::ones({2, 3})));
  EXPECT_FAILS(shape, "cdist", la::cdist(ig::ones({2, 1, 3}), ig::ones({3, 1, 3})));
  EXPECT_FAILS(value, "ord", la::cdist(ig::ones({2, 3}), ig::ones({2, 3}), {.ord = 3}));
}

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
