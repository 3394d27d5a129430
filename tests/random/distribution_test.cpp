#include "statistics.hpp"

namespace ingot_test {
namespace {

constexpr int count = 200000;

/// Five standard errors of a mean of `count` terms. The seeds are fixed, so a pass is for good.
double five_sigma(double variance) { return 5 * std::sqrt(variance / count); }

double moment(const std::vector<double>& x, int power) {
  double total = 0;
  for (const double value : x) total += std::pow(value, power);
  return total / count;
}

/// How far rounding to a type can move a distribution function whose density is about 1 / x or less.
double rounding(ig::dtype type) { return static_cast<double>(limits_of(type).epsilon); }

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
    EXPECT_TRUE(occur_with((draws * 16).astype(ig::int64), even_chances(16)));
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
    EXPECT_TRUE(follows(draws, normal_cdf, rounding(type) / 4));
  }
}

TEST_P(Distributions, ParametersMoveAndStretchThem) {
  for (const ig::dtype type : types_where(ig::is_floating)) {
    SCOPED_TRACE(type);
    ig::random::generator rng(13);
    const auto expect = [&](const ig::array& draws, double (*cdf)(double)) {
      EXPECT_EQ(draws.dtype(), type);
      EXPECT_TRUE(follows(draws, cdf, rounding(type)));
    };
    expect(rng.uniform(-3, 5, {50000}, type), [](double x) { return (x + 3) / 8; });
    expect(rng.normal(-1, 3, {50000}, type), [](double x) { return normal_cdf((x + 1) / 3); });
    expect(rng.lognormal(1, 0.5, {50000}, type),
           [](double x) { return normal_cdf((std::log(x) - 1) / 0.5); });
    expect(rng.exponential(4, {50000}, type), [](double x) { return -std::expm1(-x / 4); });
  }
}

TEST_P(Distributions, UniformNeverRoundsUpToItsBound) {
  for (const ig::dtype type : types_where(ig::is_floating)) {
    SCOPED_TRACE(type);
    ig::random::generator rng(14);
    const auto expect_extremes = [&](double low, double high, double greatest) {
      const std::vector<double> x = rng.uniform(low, high, {1000}, type).to_vector<double>();
      EXPECT_EQ(std::ranges::min(x), low);
      EXPECT_EQ(std::ranges::max(x), greatest);
    };
    const double step = rounding(type);
    const auto tiniest = static_cast<double>(limits_of(type).tiniest);
    expect_extremes(1, 1 + 4 * step, 1 + 3 * step);
    expect_extremes(-1 - 4 * step, -1, -1 - step);
    expect_extremes(-4 * tiniest, 0, -tiniest);
  }
}

TEST_P(Distributions, UniformSpansAWholeType) {
  for (const ig::dtype type : {ig::float16, ig::float32, ig::float64}) {
    const auto most = static_cast<double>(limits_of(type).highest);
    const ig::array x = ig::random::generator(15).uniform(-most, most, {20000}, type);
    EXPECT_TRUE(follows(x, [&](double value) { return value / most / 2 + 0.5; })) << type;
  }
}

TEST_P(Distributions, NoSpreadGivesAConstant) {
  ig::random::generator rng(1);
  EXPECT_TRUE(holds(rng.normal(3, 0, {2}), {3, 3}));
  EXPECT_TRUE(holds(rng.exponential(0, {2}), {0, 0}));
}

TEST_P(Distributions, BadParametersUseNoBits) {
  ig::random::generator rng(1);
  EXPECT_FAILS(value, "[2, 2)", rng.uniform(2, 2, {4}));
  EXPECT_FAILS(value, "float16", rng.uniform(1, 1.0001, {4}, ig::float16));
  EXPECT_FAILS(value, "100000", rng.uniform(0, 1e5, {4}, ig::float16));
  EXPECT_FAILS(value, "nan", rng.normal(quiet_nan, 1, {4}));
  EXPECT_FAILS(value, "deviation -1", rng.normal(0, -1, {4}));
  EXPECT_FAILS(value, "inf", rng.lognormal(0, infinity, {4}));
  EXPECT_FAILS(value, "scale -2", rng.exponential(-2, {4}));
  EXPECT_FAILS(type, "int8", rng.exponential(1, {4}, ig::int8));
  EXPECT_EQ(rng.offset(), 0U);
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

TEST_P(Distributions, Float64UniformsUseMoreThan32Bits) {
  EXPECT_GT(ig::count_nonzero(ig::random::generator(6).uniform({100}) * 0x1p40 % 1).item<int>(), 90);
}

DEVICE_SUITE(LargeDraws);

TEST_P(LargeDraws, NoFloat32UniformIsOne) {
  const auto largest = ig::max(ig::random::generator(1).uniform({1 << 28}, ig::float32)).item<float>();
  EXPECT_EQ(largest, 1 - 0x1p-24F);
}

TEST_P(LargeDraws, Float32TailsAreFull) {
  constexpr int many = 1 << 28;
  ig::random::generator rng(2);
  const auto expect_about = [](const ig::array& rare, double chance) {
    EXPECT_NEAR(ig::count_nonzero(rare).item<double>(), many * chance, 5 * std::sqrt(many * chance));
  };
  expect_about(rng.normal({many}, ig::float32) > 5, normal_cdf(-5));
  expect_about(rng.exponential(1, {many}, ig::float32) > 15, std::exp(-15));
  EXPECT_GT(ig::min(rng.exponential(1, {many}, ig::float32)).item<float>(), 0);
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
