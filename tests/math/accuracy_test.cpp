#include "math/ulps.hpp"
#include "support/test.hpp"

// The bounds that docs/math.md publishes, on the first of the arguments that its figures come from.
namespace ingot_test {
namespace {

constexpr int sample_count = 4000;

void check_real(ig::dtype type) {
  for (const math_function& function : real_functions()) {
    const worst_case worst = trial(function, type, sample_count).run();
    EXPECT_LE(worst.ulps, bound_in(type, function)) << function.name << ": " << worst;
  }
}

void check_complex(ig::dtype type) {
  for (const complex_function& function : complex_functions()) {
    const worst_case worst = trial(function, type, sample_count).run();
    EXPECT_LE(worst.ulps, function.bound) << function.name << ": " << worst;
  }
}

DEVICE_SUITE(MathAccuracy);

TEST_P(MathAccuracy, Float16) { check_real(ig::float16); }
TEST_P(MathAccuracy, Bfloat16) { check_real(ig::bfloat16); }
TEST_P(MathAccuracy, Float32) { check_real(ig::float32); }
TEST_P(MathAccuracy, Float64) { check_real(ig::float64); }
TEST_P(MathAccuracy, Complex64) { check_complex(ig::complex64); }
TEST_P(MathAccuracy, Complex128) { check_complex(ig::complex128); }

TEST_P(MathAccuracy, TheMeasureSeesASmallErrorAWrongZeroAndAMissingNaN) {
  const auto error_of = [](ig::array (*call)(const ig::array&, const ig::array&)) {
    return trial({"identity", 1, call, [](real a, real) { return a; }, {1, 2}, 0}, ig::float32, 100)
        .run()
        .ulps;
  };
  using in = const ig::array&;
  EXPECT_EQ(error_of([](in a, in) { return a; }), 0);
  EXPECT_EQ(error_of([](in a, in) { return ig::where(a == 1, 1 + 0x3p-23, a); }), 3);
  EXPECT_EQ(error_of([](in a, in) { return a + 0; }), infinity);
  EXPECT_EQ(error_of([](in a, in) { return ig::where(a != a, 1, a); }), infinity);
}

/// Each part has C's value. Where C leaves a sign open, it gives NaN in the other part or in the argument.
TEST_P(MathAccuracy, ComplexZerosInfinitiesAndCutsFollowC) {
  const real parts[] = {0.0, -0.0, 0.5, -0.5, 1, -1, 2, -2, infinity, -infinity, quiet_nan};
  const host_array z =
      tabulate(ig::complex128, {121}, [&](std::int64_t i) { return number(parts[i / 11], parts[i % 11]); });
  const std::string_view in_c = " sqrt exp log sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh ";
  for (const complex_function& function : complex_functions()) {
    if (in_c.find(std::string(" ") + function.name + " ") == std::string_view::npos) continue;
    const host_array results = download(function.call(upload(z), upload(z)));
    for (int i = 0; i < 121; ++i) {
      const number x = z.values[i];
      const number truth = function.truth(x, 0);
      const bool any_sign = is_nan(truth) || is_nan(x) || (std::isinf(x.real()) && std::isinf(x.imag()));
      const auto agree = [&](real actual, real expected) {
        if (std::isnan(expected) || std::isnan(actual)) return std::isnan(expected) && std::isnan(actual);
        if (!any_sign && std::signbit(actual) != std::signbit(expected)) return false;
        return std::abs(actual) == std::abs(expected) || std::abs(std::abs(actual / expected) - 1) < 1e-14;
      };
      const number actual = results.values[i];
      EXPECT_TRUE(agree(actual.real(), truth.real()) && agree(actual.imag(), truth.imag()))
          << function.name << x << " is " << actual << ", not " << truth;
    }
  }
}

TEST_P(MathAccuracy, BesselFunctionsOfHighAndNegativeOrder) {
  for (const int order : {-3, -2, 0, 1, 150, -1001, 10000}) {
    const double n = std::abs(order);
    const std::vector<double> points = {0.9 * n + 0.5, n + 0.25, 1.5 * n + 3, 1e7};
    const ig::array x = ig::asarray(points);
    const std::vector<double> j = ig::jn(order, x).to_vector<double>();
    const std::vector<double> y = ig::yn(order, x).to_vector<double>();
    for (std::size_t i = 0; i < points.size(); ++i) {
      EXPECT_NEAR(static_cast<double>(j[i] / jnl(order, points[i])), 1, 1e-11) << order << " " << points[i];
      EXPECT_NEAR(static_cast<double>(y[i] / ynl(order, points[i])), 1, 1e-11) << order << " " << points[i];
    }
  }
}

}  // namespace
}  // namespace ingot_test
