#include "fusion/backend.hpp"
#include "linalg/blocked/lu.hpp"
#include "linalg/matrices.hpp"

// Sizes at which a device factors in panels, or solves with no pivoting.
namespace ingot_test {
namespace {

namespace la = ig::linalg;
using ig::slice;

/// The product is formed on a's device, where it is quick.
testing::AssertionResult rebuilds(const ig::array& a) {
  const auto factors = la::lu_factor(a);
  const ig::dtype wide = ig::result_type(a.dtype(), ig::float64);
  // LAPACK's measure of a complex pivot lets a multiplier reach the root of 2.
  if (!ig::all(ig::abs(factors.l()) < (ig::is_complex(wide) ? 1.415 : 1.0001)).item<bool>())
    return testing::AssertionFailure() << "a multiplier is too large";
  return acceptable(
      rebuild_ratio(a(factors.perm()), ig::matmul(factors.l().astype(wide), factors.u().astype(wide))));
}

DEVICE_SUITE(MediumLu);

TEST_P(MediumLu, PanelsThatDoNotDivideTheSides) {
  const std::pair<std::int64_t, std::int64_t> shapes[] = {{192, 192}, {333, 333}, {701, 193}, {225, 700}};
  for (const ig::dtype type : solver_types) {
    for (const auto& [m, n] : shapes)
      EXPECT_TRUE(rebuilds(placed(gaussian(type, {m, n}, 1), type))) << type << " " << m << " " << n;
  }
}

TEST_P(MediumLu, TheFirstZeroPivotIsNamed) {
  const ig::array a = placed(gaussian(ig::float64, {300, 300}, 3), ig::float64);
  a(slice(), 290) = 0;
  a(slice(), 130) = 0;
  EXPECT_FAILS(singular, "pivot 131 ", la::solve(a, ig::ones({300})));
  EXPECT_TRUE(rebuilds(a));
}

GPU_SUITE(BlockedLu);

TEST_P(BlockedLu, SquareTallAndWideInEveryType) {
  const std::pair<std::int64_t, std::int64_t> shapes[] = {{1541, 1541}, {2100, 1025}, {1030, 1700}};
  for (const ig::dtype type : solver_types) {
    for (const auto& [m, n] : shapes)
      EXPECT_TRUE(rebuilds(placed(gaussian(type, {m, n}, 1), type))) << type << " " << m << " " << n;
  }
}

TEST_P(BlockedLu, ManyBlocksShareAColumn) {
  for (const ig::dtype type : {ig::float32, ig::float64}) {
    EXPECT_TRUE(rebuilds(ig::eval(ig::random::generator(1).normal({19457, 1024}, type)))) << type;
  }
}

TEST_P(BlockedLu, HardMatrices) {
  const gallery hard = hard_matrices(ig::float32, 1540, 1030, structure::general, true);
  for (std::size_t i = 0; i < hard.names.size(); ++i)
    EXPECT_TRUE(rebuilds(placed(hard.matrices(i), ig::float32))) << hard.names[i];
}

TEST_P(BlockedLu, PivotsAreLapacks) {
  const ig::array a = gaussian(ig::float64, {2, 1540, 1100}, 2);
  EXPECT_TRUE(matches(la::lu_factor(placed(a, ig::float64)).perm(), la::lu_factor(a).perm()));
  // Of equal magnitudes the first wins, so nothing moves.
  EXPECT_TRUE(matches(la::lu_factor(placed(wilkinson_growth(1536)(slice(1024)), ig::float64)).perm(),
                      ig::arange(1024)));
}

TEST_P(BlockedLu, TheFirstZeroPivotIsNamedAndNanDoesNotHang) {
  const ig::array a = placed(gaussian(ig::float32, {1600, 1600}, 3), ig::float32);
  const ig::array b = ig::ones({1600}, ig::float32);
  a(slice(), 1100) = 0;
  a(slice(), 700) = 0;
  EXPECT_FAILS(singular, "pivot 701 ", la::solve(a, b));
  EXPECT_TRUE(rebuilds(a));
  a(5, 5) = quiet_nan;
  EXPECT_TRUE(ig::isnan(la::det(a)).item<bool>());
}

TEST_P(BlockedLu, RepeatsBitForBitFromSeveralThreadsAndInAReplay) {
  const ig::array a = placed(gaussian(ig::float32, {2600, 2600}, 4), ig::float32);
  const ig::array expected = ig::eval(la::lu_factor(a).u());
  run_together(4, [&](int) {
    const ig::stream_scope scope{ig::stream()};
    EXPECT_TRUE(ig::all(la::lu_factor(a).u() == expected).item<bool>());
  });
  ig::array logarithm = ig::eval(ig::zeros({}, ig::float32));
  auto step = ig::record([&] { logarithm.assign(la::slogdet(a).logabsdet); });
  const auto first = logarithm.item<double>();
  ig::array(a) *= 2;
  step.replay();
  EXPECT_NEAR(logarithm.item<double>() - first, 2600 * std::log(2), 0.01);
}

GPU_SUITE(UnpivotedSolve);

TEST_P(UnpivotedSolve, EveryLayoutAndPadding) {
  for (const ig::dtype type : {ig::float64, ig::complex128}) {
    for (const std::int64_t n : {1024, 1025}) {
      const ig::array a = placed(gaussian(type, {n, n}, 5), type);
      const ig::array b = placed(gaussian(type, {n, 3}, 6), type);
      for (const ig::array& view : {a, ig::transpose(a), ig::flip(a), ig::expand_dims(a)}) {
        const ig::array x = la::solve(view, b);
        ig::array status;
        const ig::array pivoted = la::solve(view, b, {.status = &status});
        EXPECT_TRUE(ig::any(x != pivoted).item<bool>()) << "it fell back to pivoting";
        EXPECT_TRUE(acceptable(residual_ratio(view, x, b))) << type << " " << n;
      }
    }
  }
}

TEST_P(UnpivotedSolve, HardMatricesAreSolvedOneWayOrAnother) {
  constexpr std::int64_t n = 1024;
  const gallery hard = hard_matrices(ig::float64, n, n, structure::general, false);
  const ig::array b = placed(gaussian(ig::float64, {n, 1}, 7), ig::float64);
  for (std::size_t i = 0; i < hard.names.size(); ++i) {
    const ig::array a = placed(hard.matrices(i), ig::float64);
    EXPECT_TRUE(acceptable(residual_ratio(a, la::solve(a, b), b))) << hard.names[i];
  }
  // Mixing a few rows cannot fill the leading blocks of a shift.
  for (const ig::array& a : {ig::roll(ig::eye(n), 3, 0), placed(wilkinson_growth(n), ig::float64)}) {
    EXPECT_TRUE(acceptable(residual_ratio(a, la::solve(a, b), b)));
  }
}

TEST_P(UnpivotedSolve, ScaledColumnsLoseNothing) {
  constexpr std::int64_t n = 1024;
  const ig::array scales = placed(geometric(n, 1e7), ig::float64);
  const ig::array a = placed(gaussian(ig::float64, {n, n}, 8), ig::float64);
  const ig::array x = la::solve(a * scales, ig::sum(a, {.axis = 1}));
  EXPECT_LT(ig::max(ig::abs(x * scales - 1)).item<double>(), 1e-9);
}

TEST_P(UnpivotedSolve, ASingularMatrixIsStillAnError) {
  const ig::array a = placed(gaussian(ig::float64, {1024, 1024}, 9), ig::float64);
  a(slice(), 40) = 0;
  EXPECT_FAILS(singular, "pivot 41 ", la::solve(a, ig::sum(a, {.axis = 1})));
}

TEST(BlockedLuKernels, CompileForOldAndNewCards) {
  using namespace ig::detail;
  auto* compiler = static_cast<fusion_backend*>(try_load_module(module_id::fusion_cuda));
  if (compiler == nullptr) GTEST_SKIP() << "NVRTC is absent";
  for (const ig::dtype type : solver_types) {
    for (const std::string& source : {dense::leaf_source(type), dense::exchange_source(type)}) {
      EXPECT_FALSE(compiler->compile({"", source}, itemsize(type) == 8 ? 75 : 120).empty());
    }
  }
}

}  // namespace
}  // namespace ingot_test
