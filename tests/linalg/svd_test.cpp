#include "linalg/matrices.hpp"

namespace ingot_test {
namespace {

namespace la = ig::linalg;
using ig::slice;

DEVICE_SUITE(Svd);

void expect_svd(const ig::array& a, const la::svd_result& result, bool full,
                const std::vector<std::string>& names = {}) {
  const std::int64_t count = std::min(a.shape(-2), a.shape(-1));
  ASSERT_EQ(result.u.shape(-1), full ? a.shape(-2) : count);
  ASSERT_EQ(result.vh.shape(-2), full ? a.shape(-1) : count);
  ASSERT_EQ(result.u.dtype(), a.dtype());
  ASSERT_EQ(result.s.dtype(), ig::real_type(a.dtype()));
  EXPECT_TRUE(result.u.is_contiguous() && result.s.is_contiguous() && result.vh.is_contiguous());
  const ig::array s = exact(result.s);
  const ig::array scaled = exact(result.u)(ig::ellipsis, slice(0, count)) * ig::expand_dims(s, -2);
  EXPECT_TRUE(acceptable(
      rebuild_ratio(a, ig::matmul(scaled, exact(result.vh)(ig::ellipsis, slice(0, count), slice()))), names));
  EXPECT_TRUE(acceptable(orthogonality_ratio(result.u), names));
  EXPECT_TRUE(acceptable(orthogonality_ratio(adjoint(result.vh.to(ig::cpu))), names));
  EXPECT_TRUE(ig::all(s >= 0).item<bool>());
  EXPECT_TRUE(matches(s, ig::sort(s, {.descending = true})));
}

void expect_hard_matrices(ig::dtype type, std::int64_t m, std::int64_t n, bool full = false) {
  SCOPED_TRACE(testing::Message() << ig::to_string(type) << " " << m << " x " << n);
  const gallery hard = hard_matrices(type, m, n, structure::general, true);
  const ig::array a = placed(hard.matrices, type);
  const la::svd_result result = la::svd(a, {.full_matrices = full});
  expect_svd(a, result, full, hard.names);
  const ig::array values = la::svdvals(a).to(ig::cpu);
  EXPECT_TRUE(acceptable(rebuild_ratio(ig::expand_dims(values, -2), ig::expand_dims(exact(result.s), -2)),
                         hard.names));
}

void expect_orders(ig::dtype type, std::int64_t first, std::int64_t last, std::int64_t step = 1) {
  for (std::int64_t n = first; n <= last; n += step) expect_hard_matrices(type, n, n);
}

TEST_P(Svd, KnownValues) {
  const auto [u, s, vh] = la::svd(ig::asarray({{3, 0}, {4, 5}}));
  EXPECT_TRUE(holds(s, {std::sqrt(45.0), std::sqrt(5.0)}, {.epsilons = 8}));
  EXPECT_TRUE(holds(ig::abs(vh), numbers(4, std::sqrt(0.5)), {.epsilons = 8}));
}

TEST_P(Svd, Float64OrdersAboveTheKernels) { expect_orders(ig::float64, 33, 70); }
TEST_P(Svd, Float32OrdersAboveTheKernels) { expect_orders(ig::float32, 33, 70, 6); }
TEST_P(Svd, Complex64OrdersAboveTheKernels) { expect_orders(ig::complex64, 33, 70, 18); }
TEST_P(Svd, Complex128OrdersAboveTheKernels) { expect_orders(ig::complex128, 33, 70, 18); }

void expect_rectangles(ig::dtype type) {
  for (const bool full : {false, true}) {
    expect_hard_matrices(type, 75, 40, full);
    expect_hard_matrices(type, 40, 75, full);
  }
}

TEST_P(Svd, Float32Rectangles) { expect_rectangles(ig::float32); }
TEST_P(Svd, Complex128Rectangles) { expect_rectangles(ig::complex128); }

TEST_P(Svd, EmptyShapes) {
  for (const ig::dims& shape : {ig::dims{0, 0}, {3, 0}, {2, 0, 4}, {0, 3, 2}}) {
    const ig::array a = ig::zeros(shape);
    for (const bool full : {false, true}) expect_svd(a, la::svd(a, {.full_matrices = full}), full);
    EXPECT_EQ(la::svdvals(a).size(), 0);
  }
}

TEST_P(Svd, AnyLayoutAndTheInputIsKept) {
  const host_array values = download(gaussian(ig::float64, {2, 2, 36, 34}, 1));
  for (const layout how : writable_layouts) {
    const guarded_array a(values, how);
    expect_svd(a.view(), la::svd(a.view()), true);
    EXPECT_TRUE(a.unchanged()) << how;
  }
}

TEST_P(Svd, ReportsWhatIsNotFinite) {
  for (const double poison : {quiet_nan, -ig::inf}) {
    const ig::array values = gaussian(ig::float64, {3, 40, 40}, 2);
    values(1, 7, 30) = poison;
    const ig::array a = placed(values, ig::float64);
    EXPECT_FAILS(value, "svd: item 1 holds an infinity or a NaN", la::svd(a));
    EXPECT_FAILS(value, "svdvals: the matrix holds", la::svdvals(a(1)));
    ig::array status;
    const auto [u, s, vh] = la::svd(a, {.status = &status});
    EXPECT_TRUE(has(status, {3}, {0, int{la::not_finite}, 0}));
    expect_svd(a(2), {u(2), s(2), vh(2)}, true);
  }
  EXPECT_FAILS(shape, "holds no matrix", la::svd(ig::ones({3})));
}

}  // namespace
}  // namespace ingot_test
