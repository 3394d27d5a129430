// The parts of `ingot demo`: its expressions, and what it makes of a step that fails.
#include "support/test.hpp"

#include <sstream>

#include "commands.hpp"
#include "pricing.hpp"

namespace ingot_test {
namespace {

namespace ig = ingot;

DEVICE_SUITE(Pricing);

TEST_P(Pricing, FormulaGivesKnownPricesInOneLaunch) {
  const ig::array spot = ig::asarray({100.0, 42.0, 1e4, 1.0});
  const ig::array strike = ig::asarray({100.0, 40.0, 100.0, 100.0});
  const ig::array years = ig::asarray({1.0, 0.5, 1.0, 1.0});

  const std::int64_t before = ig::counters().launches;
  const ig::array prices = ig::eval(ig::pricing::black_scholes_call(spot, strike, years, 0.1, 0.2));
  EXPECT_EQ(ig::counters().launches - before, 1);

  const std::vector<double> got = prices.to_vector<double>();
  // By quadrature of the discounted payoff over the normal density.
  EXPECT_NEAR(got[0], 13.26967658466, 1e-9);
  EXPECT_NEAR(got[1], 4.75942239287, 1e-9);
  // Certain to be exercised, and certain not to be.
  EXPECT_NEAR(got[2], 1e4 - 100 * std::exp(-0.1), 1e-9);
  EXPECT_NEAR(got[3], 0, 1e-9);
}

TEST_P(Pricing, PayoffFollowsTheLognormalPath) {
  const std::vector<double> got =
      ig::pricing::call_payoff(ig::asarray({-1.0, 0.0, 2.0}), 100, 90, 4, 0.03, 0.2).to_vector<double>();
  EXPECT_EQ(got[0], 0);
  EXPECT_NEAR(got[1], 100 * std::exp(0.04) - 90, 1e-12);
  EXPECT_NEAR(got[2], 100 * std::exp(0.84) - 90, 1e-12);
}

constexpr ig::cli::step passing{"passing", [](ig::cli::report& out) { out.check(true, "one is one"); }};
constexpr ig::cli::step failing{"failing", [](ig::cli::report& out) { out.check(false, "one is two"); }};
constexpr ig::cli::step throwing{"throwing", [](ig::cli::report&) { throw ig::module_error("fft: absent"); }};

TEST(Demo, OneFailedCheckFailsTheRun) {
  std::ostringstream out;
  EXPECT_FALSE(ig::cli::run_demo(std::array{failing, passing}, ig::cpu, out));
  EXPECT_TRUE(out.str().ends_with("  FAILED  one is two\n  ok      one is one\n\n1 of 2 checks passed\n"))
      << out.str();
}

TEST(Demo, AStepThatThrowsFailsAndTheNextStillRuns) {
  std::ostringstream out;
  EXPECT_FALSE(ig::cli::run_demo(std::array{throwing, passing}, ig::cpu, out));
  EXPECT_TRUE(
      out.str().ends_with("  FAILED  throwing: fft: absent\n  ok      one is one\n\n1 of 2 checks passed\n"))
      << out.str();
}

}  // namespace
}  // namespace ingot_test
