#include "linalg/matrices.hpp"

namespace ingot_test {
namespace {

namespace la = ig::linalg;

DEVICE_SUITE(Eigh);
DEVICE_SUITE(Eig);

/// The triangle that counts, with NaN in the other, and imaginary parts on the diagonal that must be ignored.
ig::array one_triangle(const ig::array& a, bool upper) {
  const ig::array ones = ig::ones(a.shape(), ig::boolean, ig::cpu);
  const ig::array kept = ig::where(upper ? ig::triu(ones) : ig::tril(ones), a, quiet_nan);
  return ig::is_complex(a.dtype())
             ? kept + std::complex(0.0, 3.0) * ig::eye(a.shape(-1), ig::float64, ig::cpu)
             : kept;
}

void expect_eigh(const ig::array& a, const la::eig_result& result,
                 const std::vector<std::string>& names = {}) {
  ASSERT_EQ(result.eigenvalues.dtype(), ig::real_type(a.dtype()));
  ASSERT_EQ(result.eigenvectors.dtype(), a.dtype());
  EXPECT_TRUE(result.eigenvectors.is_contiguous());
  const ig::array values = exact(result.eigenvalues);
  const ig::array vectors = exact(result.eigenvectors);
  EXPECT_TRUE(acceptable(
      rebuild_ratio(a, ig::matmul(vectors * ig::expand_dims(values, -2), adjoint(vectors))), names));
  EXPECT_TRUE(acceptable(orthogonality_ratio(result.eigenvectors), names));
  EXPECT_TRUE(matches(values, ig::sort(values)));
}

void expect_orders(ig::dtype type, std::int64_t first, std::int64_t last, std::int64_t step = 1) {
  for (std::int64_t n = first; n <= last; n += step) {
    SCOPED_TRACE(n);
    const bool upper = n % 2 == 0;
    const gallery hard = hard_matrices(type, n, n, structure::hermitian, true);
    const ig::array half = placed(one_triangle(hard.matrices, upper), type);
    const la::eig_result result = la::eigh(half, {.upper = upper});
    expect_eigh(hard.matrices.astype(type), result, hard.names);
    EXPECT_TRUE(acceptable(rebuild_ratio(ig::expand_dims(la::eigvalsh(half, {.upper = upper}), -2),
                                         ig::expand_dims(result.eigenvalues, -2)),
                           hard.names));
    const auto alone = static_cast<std::int64_t>(n % hard.names.size());
    expect_eigh(hard.matrices(alone).astype(type), la::eigh(half(alone), {.upper = upper}));
  }
}

TEST_P(Eigh, SecondDifferencesHaveKnownValues) {
  constexpr int n = 150;
  const ig::array a = 2 * ig::eye(n) - ig::eye(n, n, -1);
  const ig::array angles = ig::arange(1, n + 1, 1, ig::float64, ig::cpu) / (n + 1);
  EXPECT_TRUE(matches(la::eigvalsh(a), 2 - 2 * ig::cospi(angles), {.epsilons = 30, .floor = 4}));
}

// Above the orders that the kernels for small matrices take.
TEST_P(Eigh, Float32) { expect_orders(ig::float32, 132, 133); }
TEST_P(Eigh, Float64) { expect_orders(ig::float64, 132, 133); }
TEST_P(Eigh, Complex64) { expect_orders(ig::complex64, 132, 133); }
TEST_P(Eigh, Complex128) { expect_orders(ig::complex128, 132, 133); }

TEST_P(Eigh, MiddlingOrders) {
  on_gpu() ? expect_orders(ig::float64, 33, 70, 12) : expect_orders(ig::float64, 0, 70);
}

TEST_P(Eigh, BothSidesOfTheSwitchToBatches) {
  if (!on_gpu()) GTEST_SKIP() << "only cuSOLVER has a batched routine";
  for (const auto& [items, n] : {std::pair(6, 1024), {7, 1024}, {7, 1025}}) {
    const ig::array scales = ig::reshape(ig::arange(1, items + 1, 1, ig::float64, ig::cpu), {-1, 1});
    const ig::array a =
        ig::expand_dims(scales.to(ig::default_device()), -1) * (2 * ig::eye(n) - ig::eye(n, n, -1));
    const ig::array angles = ig::arange(1, n + 1, 1, ig::float64, ig::cpu) / (n + 1);
    EXPECT_TRUE(matches(la::eigh(a).eigenvalues, scales * (2 - 2 * ig::cospi(angles)),
                        {.epsilons = 30, .floor = 28}));
  }
}

void expect_generalised(ig::dtype type, std::int64_t n, bool upper) {
  const ig::array half = gaussian(type, {3, 1, n, n}, 1);
  const ig::array a = (half + adjoint(half)).astype(type);
  const ig::array b =
      ig::stack({with_eigenvalues(type, geometric(n, 10), 2), with_eigenvalues(type, 5 * geometric(n, 3), 3)})
          .astype(type);
  const ig::array given_a = placed(one_triangle(a, upper), type);
  const ig::array given_b = placed(one_triangle(b, upper), type);
  const auto [values, vectors] = la::eigh(given_a, given_b, {.upper = upper});
  ASSERT_EQ(vectors.shape(), (ig::dims{3, 2, n, n}));
  const ig::array weighted = ig::matmul(exact(b), exact(vectors));
  EXPECT_TRUE(acceptable(rebuild_ratio(ig::matmul(exact(a), exact(vectors)).astype(type),
                                       weighted * ig::expand_dims(exact(values), -2))));
  EXPECT_TRUE(
      acceptable(rebuild_ratio(ig::eye(n, type, ig::cpu), ig::matmul(adjoint(exact(vectors)), weighted))));
  EXPECT_TRUE(acceptable(rebuild_ratio(ig::expand_dims(la::eigvalsh(given_a, given_b, {.upper = upper}), -2),
                                       ig::expand_dims(values, -2))));
}

TEST_P(Eigh, GeneralisedSmall) { expect_generalised(ig::complex64, 5, true); }
TEST_P(Eigh, GeneralisedLarge) { expect_generalised(ig::complex128, 132, false); }

TEST_P(Eigh, GeneralisedFailures) {
  const ig::array indefinite = ig::asarray({{1.0, 2.0}, {2.0, 1.0}});
  EXPECT_FAILS(singular, "minor of order 2", la::eigh(ig::eye(2), indefinite));
  ig::array status;
  const ig::array values =
      la::eigvalsh(indefinite, ig::stack({2 * ig::eye(2), indefinite}), {.status = &status});
  EXPECT_TRUE(has(status, {2}, {0, 2}));
  EXPECT_TRUE(holds(values(0), {-0.5, 1.5}, {.epsilons = 8}));
  EXPECT_FAILS(shape, "differ in order", la::eigh(ig::eye(2), ig::eye(3)));
  EXPECT_EQ(la::eigh(ig::eye(0), ig::zeros({2, 0, 0})).eigenvalues.shape(), (ig::dims{2, 0}));
}

TEST_P(Eigh, EmptyShapes) {
  EXPECT_EQ(la::eigh(ig::zeros({2, 0, 0})).eigenvectors.shape(), (ig::dims{2, 0, 0}));
  EXPECT_EQ(la::eigvalsh(ig::zeros({0, 40, 40})).shape(), (ig::dims{0, 40}));
  EXPECT_FAILS(shape, "not square", la::eigh(ig::ones({3, 2})));
}

TEST_P(Eigh, AnyLayoutAndTheInputIsKept) {
  const ig::array half = gaussian(ig::float64, {2, 1, 132, 132}, 1);
  const host_array values = download(half + adjoint(half));
  for (const layout how : writable_layouts) {
    const guarded_array a(values, how);
    expect_eigh(a.view(), la::eigh(a.view()));
    EXPECT_TRUE(a.unchanged()) << how;
  }
}

TEST_P(Eigh, ReportsWhatIsNotFinite) {
  const ig::array values = gaussian(ig::float64, {2, 2, 40, 40}, 2);
  values(1, 0, 30, 7) = ig::inf;
  const ig::array a = placed(values, ig::float64);
  EXPECT_FAILS(value, "eigh: item (1, 0) holds an infinity or a NaN", la::eigh(a));
  ig::array status;
  la::eigvalsh(a, {.status = &status});
  EXPECT_TRUE(has(status, {2, 2}, {0, 0, int{la::not_finite}, 0}));
}

void expect_eig(const ig::array& a, const std::vector<std::string>& names = {}) {
  const auto [values, vectors] = la::eig(a);
  ASSERT_EQ(values.dtype(), ig::result_type(a.dtype(), ig::complex64));
  ASSERT_EQ(vectors.dtype(), values.dtype());
  const auto n = static_cast<double>(std::max<std::int64_t>(a.shape(-1), 1));
  EXPECT_TRUE(
      acceptable(residual_ratio(a, vectors, exact(vectors) * ig::expand_dims(exact(values), -2)) / n, names));
  EXPECT_TRUE(acceptable(ig::abs(la::vector_norm(exact(vectors), {.axis = -2}) - 1) / epsilon_of(a.dtype())));
}

TEST_P(Eig, ACycleHasTheRootsOfUnity) {
  const ig::array values =
      exact(la::eigvals(ig::asarray({{0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}, {1, 0, 0, 0}})));
  EXPECT_TRUE(holds(ig::sort(ig::real(values) + 2 * ig::imag(values)), {-2, -1, 1, 2}, {.epsilons = 30}));
}

TEST_P(Eig, HardMatrices) {
  for (const ig::dtype type : solver_types) {
    for (const std::int64_t n : {0, 1, 2, 3, 8, 33, 70}) {
      SCOPED_TRACE(testing::Message() << ig::to_string(type) << " " << n);
      const gallery hard = hard_matrices(type, n, n, structure::general, true);
      expect_eig(placed(hard.matrices, type), hard.names);
    }
  }
}

TEST_P(Eig, BothSidesOfTheSwitchToCusolver) {
  if (!on_gpu()) GTEST_SKIP() << "the CPU has one method";
  expect_eig(placed(gaussian(ig::float32, {255, 255}, 1), ig::float32));
  expect_eig(placed(gaussian(ig::float32, {2, 512, 512}, 1) * 1e30, ig::float32));
  expect_eig(placed(gaussian(ig::complex64, {256, 256}, 1), ig::complex64));
}

TEST_P(Eig, ADefectiveMatrix) { expect_eig(ig::eye(6) + ig::eye(6, 6, 1)); }

TEST_P(Eig, ReportsWhatIsNotFinite) {
  const ig::array a = ig::ones({2, 5, 5});
  a(1, 0, 4) = quiet_nan;
  EXPECT_FAILS(value, "eig: item 1 holds", la::eig(a));
  ig::array status;
  la::eigvals(a, {.status = &status});
  EXPECT_TRUE(has(status, {2}, {0, int{la::not_finite}}));
  EXPECT_EQ(status.device(), a.device());
}

}  // namespace
}  // namespace ingot_test
