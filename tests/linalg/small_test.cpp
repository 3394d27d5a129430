#include "linalg/small/small.hpp"

#include "fusion/backend.hpp"
#include "linalg/matrices.hpp"

// Batches of small matrices, through the public calls.
namespace ingot_test {
namespace {

namespace la = ig::linalg;
using ig::slice;

DEVICE_SUITE(SmallSolvers);

ig::array identity(std::int64_t n) { return ig::eye(n, ig::float64, ig::cpu); }

/// Enough items to fill several vectors and warps, and part of one more.
gallery repeated(gallery some) {
  some.matrices = ig::concat({some.matrices, some.matrices, some.matrices, some.matrices(slice(5))});
  return some;
}

void check_solve(ig::dtype type, std::int64_t n, std::int64_t columns) {
  const auto [matrices, names] = repeated(hard_matrices(type, n, n, structure::general, false));
  const ig::array a = placed(matrices, type);
  const ig::array b = placed(ig::matmul(matrices, gaussian(type, {a.shape(0), n, columns}, 1)), type);
  ig::array status;
  const ig::array x = exact(la::solve(a, b, {.status = &status}));
  const ig::array codes = status.to(ig::cpu);
  // Rounding may leave the worst conditioned matrix singular.
  const ig::array excused = codes > 0 && ig::arange(a.shape(0), ig::int64, ig::cpu) % names.size() == 3;
  EXPECT_TRUE(ig::all(codes == 0 || excused).item<bool>());
  EXPECT_TRUE(acceptable(ig::where(excused, 0, residual_ratio(a, x, b)), names));
}

void check_vector_solve(ig::dtype type, std::int64_t n) { check_solve(type, n, 1); }
void check_matrix_solve(ig::dtype type, std::int64_t n) { check_solve(type, n, n % 2 == 0 ? 2 : 37); }

void check_inverse(ig::dtype type, std::int64_t n) {
  const auto [matrices, names] = repeated(hard_matrices(type, n, n, structure::general, false));
  const ig::array a = placed(matrices, type);
  ig::array status;
  const ig::array x = la::inv(a, {.status = &status});
  const ig::array excused =
      status.to(ig::cpu) > 0 && ig::arange(a.shape(0), ig::int64, ig::cpu) % names.size() == 3;
  EXPECT_TRUE(ig::all(status.to(ig::cpu) == 0 || excused).item<bool>());
  EXPECT_TRUE(acceptable(ig::where(excused, 0, residual_ratio(a, x, identity(n))), names));
}

void check_lu(ig::dtype type, std::int64_t n) {
  const auto [matrices, names] = repeated(hard_matrices(type, n, n, structure::general, true));
  const ig::array a = placed(matrices, type);
  const auto factors = la::lu_factor(a);
  const ig::array l = exact(factors.l());
  const ig::array rows = ig::expand_dims(factors.perm().to(ig::cpu), -1) == ig::arange(n, ig::int64, ig::cpu);
  const ig::array rebuilt = ig::matmul(l, exact(factors.u()));
  EXPECT_TRUE(
      acceptable(rebuild_ratio(a, ig::matmul(ig::matrix_transpose(rows.astype(l.dtype())), rebuilt)), names));
  EXPECT_LE(ig::max(ig::abs(l)).item<double>(), ig::is_complex(type) ? 1.4143 : 1.0);
}

void check_cholesky(ig::dtype type, std::int64_t n) {
  const auto [matrices, names] = repeated(hard_matrices(type, n, n, structure::positive_definite, false));
  const ig::array lower = ig::tril(ig::ones({n, n}, ig::boolean, ig::cpu));
  for (const bool upper : {false, true}) {
    const ig::array is_read = upper ? ig::matrix_transpose(lower) : lower;
    const ig::array factor =
        exact(la::cholesky(placed(ig::where(is_read, matrices, NAN), type), {.upper = upper}));
    const ig::array l = upper ? adjoint(factor) : factor;
    EXPECT_TRUE(acceptable(rebuild_ratio(matrices.astype(type), ig::matmul(l, adjoint(l))), names));
    EXPECT_TRUE(ig::all(lower || l == 0).item<bool>());
  }
}

/// Each matrix is q d q* with its rows reversed, and scaled so far that its determinant is out of range.
void check_determinant(ig::dtype type, std::int64_t n) {
  const ig::array values = geometric(n, 4);
  const std::complex<double> phase = ig::is_complex(type) ? std::polar(1.0, 0.3) : -1.0;
  const ig::array base = ig::flip(with_eigenvalues(type, values, 1), 0);
  const ig::array turned = ig::is_complex(type) ? base * phase : -base;
  const double scale = static_cast<double>(limits_of(type).tiniest) / epsilon_of(type) / epsilon_of(type);
  const ig::array a = placed(ig::stack({turned, turned * scale, turned / scale, turned * 0}), type);
  const std::complex<double> sign = std::pow(phase, static_cast<int>(n)) * (n / 2 % 2 == 0 ? 1.0 : -1.0);
  const auto logarithm = ig::sum(ig::log(values)).item<double>();
  const double tolerance = 10 * static_cast<double>(n) * epsilon_of(type);

  const auto plain = exact(la::det(a)).to_vector<std::complex<double>>();
  EXPECT_LE(std::abs(plain[0] / std::exp(logarithm) - sign), tolerance);
  EXPECT_EQ(plain[3], 0.0);
  const la::slogdet_result found = la::slogdet(a);
  const auto signs = exact(found.sign).to_vector<std::complex<double>>();
  const auto logarithms = exact(found.logabsdet).to_vector<double>();
  const double shift = static_cast<double>(n) * std::log(scale);
  const double expected[] = {logarithm, logarithm + shift, logarithm - shift};
  for (int i = 0; i < 3; ++i) {
    EXPECT_LE(std::abs(signs[i] - sign), tolerance);
    EXPECT_NEAR(logarithms[i], expected[i], tolerance + 4 * epsilon_of(type) * std::abs(expected[i]));
  }
  EXPECT_EQ(signs[3], 0.0);
  EXPECT_EQ(logarithms[3], -INFINITY);
}

/// The CPU takes every type at each order. On the GPU each of those is a kernel to compile, so there the
/// types take turns, and past order 8 so do the checks.
void check_orders(std::initializer_list<int> orders) {
  int turn = 0;
  for (const auto check :
       {check_vector_solve, check_cholesky, check_matrix_solve, check_lu, check_inverse, check_determinant}) {
    for (const int n : orders) {
      const bool has_turn = n <= 8 || (n + n / 4 + turn) % 2 == 0;
      for (int i = 0; i < 4; ++i) {
        // Past order 33 the GPU keeps to the first two types, which are real and have kernels.
        if (ig::default_device().is_gpu() && !(has_turn && i == (n > 33 ? turn / 2 % 2 : (n + turn) % 4)))
          continue;
        SCOPED_TRACE(testing::Message() << "check " << turn << ", order " << n << ", " << solver_types[i]);
        check(solver_types[i], n);
      }
    }
    ++turn;
  }
}

// clang-format off
TEST_P(SmallSolvers, Orders1And17) { check_orders({1, 17}); }
TEST_P(SmallSolvers, Orders2And18) { check_orders({2, 18}); }
TEST_P(SmallSolvers, Orders3And19) { check_orders({3, 19}); }
TEST_P(SmallSolvers, Orders4And20) { check_orders({4, 20}); }
TEST_P(SmallSolvers, Orders5And16) { check_orders({5, 16}); }
TEST_P(SmallSolvers, Orders6And15) { check_orders({6, 15}); }
TEST_P(SmallSolvers, Orders7And14) { check_orders({7, 14}); }
TEST_P(SmallSolvers, Orders8And13) { check_orders({8, 13}); }
TEST_P(SmallSolvers, Orders9And21) { check_orders({9, 21}); }
TEST_P(SmallSolvers, Orders10And22) { check_orders({10, 22}); }
TEST_P(SmallSolvers, Orders11And23) { check_orders({11, 23}); }
TEST_P(SmallSolvers, Orders12And24) { check_orders({12, 24}); }
TEST_P(SmallSolvers, Orders25And26) { check_orders({25, 26}); }
TEST_P(SmallSolvers, Orders27And28) { check_orders({27, 28}); }
TEST_P(SmallSolvers, Orders29And30) { check_orders({29, 30}); }
TEST_P(SmallSolvers, Order31) { check_orders({31}); }
TEST_P(SmallSolvers, Orders32And33) { check_orders({32, 33}); }
TEST_P(SmallSolvers, Order38) { check_orders({38}); }
TEST_P(SmallSolvers, Order48) { check_orders({48}); }
TEST_P(SmallSolvers, Order63) { check_orders({63}); }
TEST_P(SmallSolvers, Order64) { check_orders({64}); }
TEST_P(SmallSolvers, Order65) { check_orders({65}); }
// clang-format on

TEST_P(SmallSolvers, NoMatricesOrEmptyOnes) {
  EXPECT_EQ(la::solve(ig::ones({0, 3, 3}), ig::ones({3})).shape(), (ig::dims{0, 3}));
  EXPECT_EQ(la::solve(ig::eye(3), ig::ones({0, 3, 2})).shape(), (ig::dims{0, 3, 2}));
  EXPECT_EQ(la::det(ig::ones({2, 0, 0})).to_vector<double>(), std::vector(2, 1.0));
}

TEST_P(SmallSolvers, TiesGoToTheFirstRowAfterTheExchangesSoFar) {
  for (const std::int64_t n : {3, 12}) {
    const ig::array a = ig::broadcast_to(identity(n), {4, n, n}).copy();
    a(slice(), slice(3), slice(3)) =
        ig::reshape(ig::asarray({0, 1, 0, 0, 1, 1, 2, 0, 0}), {3, 3}).to(ig::cpu);
    const auto factors = la::lu_factor(placed(a, ig::float32));
    EXPECT_EQ(factors.perm()(3, slice(3)).to_vector<int>(), (std::vector{2, 1, 0}));
    EXPECT_EQ(factors.det().to_vector<double>(), std::vector(4, 2.0));
  }
}

TEST_P(SmallSolvers, CodesNameTheFirstFailureOfEachItem) {
  for (const std::int64_t n : {4, 12, 40}) {
    const ig::array a = ig::broadcast_to(identity(n), {5, n, n}).copy();
    // 41 times its rounded reciprocal is not 1.
    a(1, slice(2), slice(2)) = 41 * 41;
    a(1, n - 1, n - 1) = 0;
    a(3, n - 1, n - 1) = 0;
    a(4, 2, 2) = NAN;
    const ig::array given = placed(a, ig::float32);
    const ig::array b = placed(ig::ones({n}, ig::float64, ig::cpu), ig::float32);
    const auto last = static_cast<int>(n);
    ig::array status;
    const ig::array x = exact(la::solve(given, b, {.status = &status}));
    EXPECT_EQ(status.to_vector<int>(), (std::vector{0, 2, 0, last, 0}));
    EXPECT_TRUE(ig::all(x(2) == 1).item<bool>());
    EXPECT_TRUE(ig::any(ig::isnan(x(4))).item<bool>());
    la::cholesky(given, {.status = &status});
    EXPECT_EQ(status.to_vector<int>(), (std::vector{0, 2, 0, last, 3}));
    EXPECT_THROW(la::solve(given, b), ig::singular_error);
    EXPECT_THROW(la::cholesky(given), ig::singular_error);
  }
}

TEST_P(SmallSolvers, PivotsAtTheEndsOfTheRangeDivideExactly) {
  for (const std::int64_t n : {3, 12}) {
    const ig::array scales = ig::asarray({0x3p-149, 0x7p-130, 41.0, 0x1.fp127}).to(ig::cpu);
    const ig::array a = ig::reshape(scales, {4, 1, 1}) * ig::flip(identity(n), 0);
    const ig::array b = ig::sum(a, {.axis = -1, .keepdims = true});
    EXPECT_TRUE(ig::all(exact(la::solve(placed(a, ig::float32), placed(b, ig::float32))) == 1).item<bool>());
    const ig::array turned = a * std::complex(0.0, 1.0);
    const ig::array x = exact(la::solve(placed(turned, ig::complex64), placed(b, ig::complex64)));
    EXPECT_LE(ig::max(ig::abs(x - std::complex(0.0, -1.0))).item<double>(), epsilon_of(ig::complex64));
  }
}

TEST_P(SmallSolvers, GrowthIsReportedWhereverItSpoilsASolution) {
  for (const auto& [n, columns] : {std::pair{8, 1}, {10, 1}, {12, 1}, {12, 40}, {20, 1}, {32, 1}, {40, 1}}) {
    const ig::array matrices = ig::broadcast_to(wilkinson_growth(n), {200, n, n}).copy();
    matrices(slice(), slice(), n - 1) += gaussian(ig::float32, {200, n}, 2) / 8;
    const ig::array a = placed(matrices, ig::float32);
    const ig::array b = placed(gaussian(ig::float32, {200, n, columns}, 3), ig::float32);
    ig::array status;
    const ig::array ratios = residual_ratio(a, la::solve(a, b, {.status = &status}), b);
    const ig::array flagged = status.to(ig::cpu) == static_cast<int>(la::inaccurate);
    EXPECT_TRUE(acceptable(ig::where(flagged, 0, ratios))) << n;
    EXPECT_TRUE(ig::all(!flagged || ratios > 10).item<bool>()) << n;
    EXPECT_TRUE(n < 20 || ig::any(flagged).item<bool>()) << n;
  }
}

TEST_P(SmallSolvers, RandomSystemsRaiseNoAlarmAndTakeOneLaunch) {
  ig::random::generator rng(5);
  for (const std::int64_t n : {8, 32}) {
    const ig::array a = ig::eval(rng.normal({on_gpu() ? 100'000 : 10'000, n, n}, ig::float32));
    const ig::array b = ig::eval(rng.normal({n}, ig::float32));
    const work_meter meter;
    const ig::array x = la::solve(a, b);
    EXPECT_EQ(meter.launches(), 1);
    EXPECT_EQ(meter.bytes_transferred(), 0);
    const auto some = slice(-300, a.shape(0));
    EXPECT_TRUE(acceptable(residual_ratio(a(some), ig::expand_dims(x(some), -1), ig::expand_dims(b, -1))));
  }
}

TEST_P(SmallSolvers, AnyStridesAndBroadcastsGiveTheSameBits) {
  for (const std::int64_t n : {4, 12}) {
    const ig::array room = placed(gaussian(ig::float32, {2, 6, 2 * n, 2 * n}, 4), ig::float32);
    const ig::array b =
        placed(gaussian(ig::float32, {6, 2 * n, 3}, 5), ig::float32)(slice(), slice(0, 2 * n, 2));
    const ig::array corner = room(ig::ellipsis, slice(n), slice(n));
    for (const ig::array& a :
         std::vector<ig::array>{corner, room(ig::ellipsis, slice(1, n + 1), slice(1, n + 1)), corner(0, 0),
                                ig::matrix_transpose(corner), ig::flip(corner, {0, 1, 2}),
                                corner(slice(), slice(1)), ig::flip(corner(1).copy(), 0)}) {
      for (const ig::array& side : std::vector<ig::array>{b, b(ig::ellipsis, slice(1, 2))}) {
        const ig::array x = la::solve(a, side);
        EXPECT_EQ(x.to_vector<float>(), la::solve(a.copy(), side.copy()).to_vector<float>());
        EXPECT_TRUE(acceptable(ig::reshape(residual_ratio(a, x, side), {-1})));
      }
    }
  }
}

TEST_P(SmallSolvers, OneMatrixWithVeryManyRightSides) {
  const ig::array a = placed(gaussian(ig::float32, {4, 4}, 6), ig::float32);
  const ig::array b = placed(gaussian(ig::float32, {4, 300'001}, 7), ig::float32);
  EXPECT_TRUE(acceptable(residual_ratio(a, la::solve(a, b), b)));
}

TEST(SmallSolverSource, KernelsCompileWithNoGpu) {
  using namespace ig::detail;
  using enum ig::kernel::small::task;
  if (try_load_module(module_id::fusion_cuda) == nullptr)
    GTEST_SKIP() << "the fusion-cuda module is not built";
  int turn = 0;
  for (const auto what : {lu, determinant, solve_vector, solve, inverse, cholesky}) {
    for (const int order : {1 + turn % 4, turn == 1 ? 33 : 9}) {
      const std::string entry = dense::small_kernel_source(solver_types[turn % 4], order, what);
      // Before sm_80 there is no asynchronous copy and no warp reduction.
      const std::string code =
          load<fusion_backend>(module_id::fusion_cuda).compile({"", entry}, turn == 0 ? 75 : 90);
      EXPECT_TRUE(code.starts_with("\177ELF"));
    }
    ++turn;
  }
}

}  // namespace
}  // namespace ingot_test
