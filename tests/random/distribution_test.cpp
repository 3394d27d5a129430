#include "support/test.hpp"

namespace ingot_test {
namespace {

constexpr int count = 200000;

double normal_cdf(double x) { return std::erfc(-x / std::sqrt(2.0)) / 2; }

/// Five standard errors of a mean of `count` terms. The seeds are fixed, so a pass is for good.
double five_sigma(double variance) { return 5 * std::sqrt(variance / count); }

double moment(const std::vector<double>& x, int power) {
  double total = 0;
  for (const double value : x) total += std::pow(value, power);
  return total / count;
}

/// Pearson's statistic over 16 bins that should be equally likely; above 60 has a chance of 3e-7.
double chi_square(const std::vector<double>& x, double (*cdf)(double)) {
  std::array<double, 16> bins{};
  for (const double value : x) ++bins.at(static_cast<std::size_t>(std::min(cdf(value) * 16, 15.0)));
  double statistic = 0;
  for (const double seen : bins) statistic += std::pow(seen - count / 16.0, 2) / (count / 16.0);
  return statistic;
}

DEVICE_SUITE(Distributions);

TEST_P(Distributions, UniformIsFlatAndBelowOne) {
  for (const ig::dtype type : types_where(ig::is_floating)) {
    SCOPED_TRACE(type);
    const ig::array draws = ig::eval(ig::random::generator(11).uniform({count}, type));
    EXPECT_EQ(draws.dtype(), type);
    const std::vector<double> x = draws.to_vector<double>();
    EXPECT_GE(std::ranges::min(x), 0);
    EXPECT_LT(std::ranges::max(x), 1);
    EXPECT_NEAR(moment(x, 1), 0.5, five_sigma(1.0 / 12) + limits_of(type).epsilon / 4);
    EXPECT_LT(chi_square(x, [](double value) { return value; }), 60);
  }
}

TEST_P(Distributions, NormalHasTheRightMomentsAndShape) {
  for (const ig::dtype type : types_where(ig::is_floating)) {
    SCOPED_TRACE(type);
    const ig::array draws = ig::eval(ig::random::generator(12).normal({count}, type));
    EXPECT_EQ(draws.dtype(), type);
    const std::vector<double> x = draws.to_vector<double>();
    EXPECT_NEAR(moment(x, 1), 0, five_sigma(1));
    EXPECT_NEAR(moment(x, 2), 1, five_sigma(2));
    EXPECT_NEAR(moment(x, 3), 0, five_sigma(15));
    EXPECT_NEAR(moment(x, 4), 3, five_sigma(96));
    // Rounding to 8 bits moves whole steps across the edges of bins.
    EXPECT_LT(chi_square(x, normal_cdf), type == ig::bfloat16 ? 200 : 60);
  }
}

TEST_P(Distributions, NeighboursSeedsAndSubstreamsAreUncorrelated) {
  for (const ig::dtype type : {ig::float32, ig::float64}) {
    const auto draw = [&](std::uint64_t seed, std::uint64_t substream) {
      return ig::eval(ig::random::generator(seed, {.substream = substream}).normal({count + 4}, type));
    };
    const ig::array x = draw(1, 0);
    arrays others = {draw(2, 0), draw(1, 1)};
    for (int lag = 1; lag <= 4; ++lag) others.push_back(x(ig::slice(lag, {})));
    for (const ig::array& other : others) {
      const ig::array product = x(ig::slice(count)) * other(ig::slice(count));
      EXPECT_NEAR(ig::mean(product).item<double>(), 0, five_sigma(1));
      EXPECT_NEAR(ig::mean(product * product).item<double>(), 1, five_sigma(12));
    }
  }
}

TEST_P(Distributions, AnOddCountOfNormalsFillsExactlyThatMany) {
  for (const ig::dtype type : {ig::float32, ig::float64}) {
    guarded_array five(counting({5}, type), layout::contiguous);
    five.view().assign(ig::random::generator(4).normal({5}, type));
    const ig::array eight = ig::eval(ig::random::generator(4).normal({8}, type));
    EXPECT_TRUE(five.holds(download(eight(ig::slice(5)))));
    EXPECT_EQ(ig::count_nonzero(eight).item<int>(), 8);
  }
}

TEST_P(Distributions, WideDrawsUseMoreThan32Bits) {
  ig::random::generator rng(6);
  const ig::array integers = rng.bits({100}, ig::uint64) % (std::uint64_t{1} << 40);
  EXPECT_LT(ig::max(integers).item<double>(), 0x1p40);
  EXPECT_GT(ig::count_nonzero(integers > (std::uint64_t{1} << 32)).item<int>(), 90);
  EXPECT_GT(ig::count_nonzero(rng.uniform({100}) * 0x1p40 % 1).item<int>(), 90);
}

DEVICE_SUITE(LargeDraws);

TEST_P(LargeDraws, NoFloat32UniformIsOne) {
  const auto largest = ig::max(ig::random::generator(1).uniform({1 << 28}, ig::float32)).item<float>();
  EXPECT_EQ(largest, 1 - 0x1p-24F);
}

TEST_P(LargeDraws, AMonteCarloPriceIsOneKernelWithNoTemporary) {
  const work_meter meter;
  ig::random::generator rng(42);
  auto price = ig::mean(ig::maximum(100 * ig::exp(0.01 + 0.2 * rng.normal({1 << 28}, ig::float32)) - 100, 0));
  EXPECT_EQ(meter.launches(), 1);
  EXPECT_LT(meter.peak_bytes(), 1 << 22);

  // The mean of a log-normal payoff. Its standard deviation is under 15.
  const double exact = 100 * std::exp(0.03) * normal_cdf(0.25) - 100 * normal_cdf(0.05);
  EXPECT_EQ(price.dtype(), ig::float32);
  EXPECT_NEAR(price.item<double>(), exact, 5 * 15.0 / (1 << 14));
}

}  // namespace
}  // namespace ingot_test
