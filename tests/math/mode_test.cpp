#include "core/cpu.hpp"
#include "math/ulps.hpp"
#include "support/test.hpp"

namespace ingot_test {
namespace {

constexpr ig::math_mode fast{.fast = true};
constexpr ig::math_mode flushing{.flush_to_zero = true};
constexpr float subnormal = 0x1p-140F;
/// What contraction leaves of cancelling(), which is 0 if each step rounds.
constexpr double residue = -0x1p-40;

ig::array filled(double value, ig::dtype type = ig::float32) { return ig::eval(ig::full({40}, value, type)); }

ig::array cancelling() { return filled(1 + 0x1p-20) * filled(1 - 0x1p-20) + -1; }

testing::AssertionResult all_are(const ig::array& x, double value) {
  return holds(x, numbers(x.size(), value));
}

DEVICE_SUITE(MathMode);

TEST_P(MathMode, ScopesNestAndBelongToTheirThread) {
  EXPECT_EQ(ig::current_math_mode(), ig::math_mode{});
  {
    const ig::math_scope outer(fast);
    {
      const ig::math_scope inner(flushing);
      EXPECT_EQ(ig::current_math_mode(), flushing);
    }
    EXPECT_EQ(ig::current_math_mode(), fast);
    std::thread([] { EXPECT_EQ(ig::current_math_mode(), ig::math_mode{}); }).join();
  }
  EXPECT_EQ(ig::current_math_mode(), ig::math_mode{});
}

TEST_P(MathMode, OnlyTheFastModeContracts) {
  EXPECT_TRUE(all_are(cancelling(), 0));
  {
    const ig::math_scope scope(fast);
    const bool has_fma =
        on_gpu() || ig::detail::cpu_instruction_set() != ig::detail::instruction_set::baseline;
    EXPECT_TRUE(all_are(cancelling(), has_fma ? residue : 0));
  }
  EXPECT_TRUE(all_are(cancelling(), 0));
}

TEST_P(MathMode, AnArrayKeepsTheModeItWasMadeIn) {
  const ig::array tiny = filled(subnormal);
  const ig::array rounded = cancelling();
  const ig::array kept = tiny * 2;
  ig::array flushed;
  {
    const ig::math_scope scope({.fast = true, .flush_to_zero = true});
    flushed = tiny * 2;
    EXPECT_TRUE(all_are(rounded * 2, 0));
    ig::eval(kept);
  }
  EXPECT_TRUE(all_are(flushed + kept, 2 * subnormal));
  EXPECT_TRUE(all_are(flushed, 0));
}

TEST_P(MathMode, FlushingZeroesFloat32OperandsAndResults) {
  const ig::array tiny = filled(subnormal);
  const ig::array small = filled(0x1p-120);
  const ig::array tiny_double = filled(0x1p-1060, ig::float64);
  arrays results;
  {
    const ig::math_scope scope(flushing);
    results = {tiny * 0x1p100, small * 0x1p-20, ig::sum(tiny), tiny_double * 2, ig::exp(filled(-100))};
  }
  EXPECT_TRUE(all_are(results[0], 0));
  EXPECT_TRUE(all_are(results[1], 0));
  EXPECT_TRUE(all_are(results[2], 0));
  EXPECT_TRUE(all_are(results[3], 0x1p-1059));
  EXPECT_TRUE(all_are(results[4], 0));
  // The thread's own arithmetic is as it was.
  const volatile float own = subnormal;
  EXPECT_EQ(std::bit_cast<std::uint32_t>(own * 2), std::bit_cast<std::uint32_t>(0x1p-139F));
}

TEST_P(MathMode, TheFastModeKeepsSubnormalsNaNAndInfinity) {
  const ig::math_scope scope(fast);
  EXPECT_TRUE(all_are(filled(subnormal) * 2, 2 * subnormal));
  const ig::array x = ig::asarray({quiet_nan, infinity, -infinity}).astype(ig::float32);
  EXPECT_TRUE(holds(ig::exp(x), {quiet_nan, infinity, 0}));
  EXPECT_TRUE(holds(ig::isnan(x - x), {1, 1, 1}));
}

TEST_P(MathMode, TheFastModeIsWithinItsPublishedError) {
  const ig::math_scope scope(fast);
  for (const math_function& function : real_functions()) {
    // An absolute error in the cosine has no bound as a relative error in the tangent.
    if (std::string_view(function.name) == "tan") continue;
    const worst_case worst = trial::everyday(function, 2000).run();
    EXPECT_LE(worst.ulps, 128) << function.name << ": " << worst;
  }
}

TEST_P(MathMode, TheFastModeLeavesPowersOfNegativeNumbersRight) {
  const ig::math_scope scope(fast);
  const ig::array x = ig::asarray({-2.0F, 0.0F, -1.0F});
  EXPECT_TRUE(holds(ig::pow(x, 3), {-8, 0, -1}, {.epsilons = 8}));
  EXPECT_TRUE(holds(ig::pow(x, 0), {1, 1, 1}));
}

}  // namespace
}  // namespace ingot_test
