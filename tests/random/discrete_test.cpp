#include "fusion/kernel/sampling_ops.hpp"
#include "statistics.hpp"

namespace ingot_test {
namespace {

using ig::random::generator;

constexpr int count = 100000;

DEVICE_SUITE(RandomIntegers);

TEST_P(RandomIntegers, EveryTypeReachesBothOfItsEnds) {
  for (const ig::dtype type : types_where(ig::is_integer)) {
    SCOPED_TRACE(type);
    generator rng(21);
    const auto lowest = static_cast<std::int64_t>(limits_of(type).lowest);
    const auto highest = static_cast<std::uint64_t>(limits_of(type).highest);
    const ig::array bottom = ig::eval(rng.integers(lowest, lowest + 7, {5000}, type));
    EXPECT_EQ(bottom.dtype(), type);
    EXPECT_TRUE(occur_with(bottom, even_chances(7), lowest));
    const ig::array top = ig::eval(rng.integers_inclusive(highest - 4, highest, {5000}, type));
    EXPECT_TRUE(occur_with(highest - top, even_chances(5)));

    const ig::array any = ig::eval(rng.integers_inclusive(lowest, highest, {5000}, type));
    const double width = std::ldexp(1.0, 8 * ig::itemsize(type));
    EXPECT_TRUE(follows(
        any, [&](double x) { return (x - static_cast<double>(lowest)) / width; }, 1 / width));
  }
}

TEST_P(RandomIntegers, SmallRangesAreEven) {
  generator rng(22);
  for (const int n : {2, 3, 6, 64, 1000}) {
    EXPECT_TRUE(occur_with(rng.integers(-2, n - 2, {count}), even_chances(n), -2)) << n;
  }
  EXPECT_TRUE(holds(rng.integers(7, 8, {3}), {7, 7, 7}));
  EXPECT_TRUE(occur_with(rng.integers(-100, 100, {count}, ig::int8), even_chances(200), -100));
}

TEST_P(RandomIntegers, WideRangesUseMoreThan32Bits) {
  for (const std::int64_t high : {std::int64_t{1} << 40, (std::int64_t{1} << 40) - 3}) {
    const ig::array x = ig::eval(generator(6).integers(0, high, {100}));
    EXPECT_LT(ig::max(x).item<std::int64_t>(), high);
    EXPECT_GT(ig::count_nonzero(x > (std::int64_t{1} << 32)).item<int>(), 90);
    EXPECT_GT(ig::count_nonzero(x % 256).item<int>(), 90);
  }
}

// With no rejection, a remainder doubles the first third of such a range, and a product every third number.
TEST_P(RandomIntegers, ThreeQuartersOfAWordHasNoBias) {
  for (const int bits : {30, 62}) {
    const std::uint64_t third = std::uint64_t{1} << bits;
    const ig::array x = ig::eval(generator(23).integers(0, 3 * third, {count}, ig::uint64));
    EXPECT_TRUE(occur_with(ig::floor_divide(x, third) * 3 + x % 3, even_chances(9))) << bits;
  }
}

TEST_P(RandomIntegers, BadBoundsUseNoBits) {
  generator rng(1);
  EXPECT_FAILS(value, "from 5 to 4", rng.integers(5, 5, {4}));
  EXPECT_FAILS(value, "uint8", rng.integers(0, 257, {4}, ig::uint8));
  EXPECT_FAILS(value, "uint64", rng.integers(-1, 3, {4}, ig::uint64));
  EXPECT_FAILS(value, "int64", rng.integers_inclusive(0, UINT64_MAX, {4}));
  EXPECT_FAILS(type, "integers", rng.integers(0, 2.5, {4}));
  EXPECT_FAILS(type, "float32", rng.integers(0, 2, {4}, ig::float32));
  EXPECT_EQ(rng.offset(), 0U);
}

DEVICE_SUITE(Bernoulli);

TEST_P(Bernoulli, IsTrueWithItsProbability) {
  generator rng(31);
  for (const double p : {0.001, 0.3, 0.5})
    EXPECT_TRUE(occur_with(rng.bernoulli(p, {count}), {1 - p, p})) << p;
  EXPECT_FALSE(ig::any(rng.bernoulli(0, {count})));
  EXPECT_TRUE(ig::all(rng.bernoulli(1, {count})));
  EXPECT_EQ(rng.bernoulli(0.5, {2}).dtype(), ig::boolean);
}

TEST_P(Bernoulli, TakesAnArrayOfProbabilities) {
  const ig::array p = ig::broadcast_to(ig::asarray({0.25F, 0.875F}), {count, 2});
  const ig::array x = ig::eval(generator(32).bernoulli(p));
  EXPECT_TRUE(occur_with(x(ig::slice(), 0), {0.75, 0.25}));
  EXPECT_TRUE(occur_with(x(ig::slice(), 1), {0.125, 0.875}));
}

TEST_P(Bernoulli, RefusesWhatIsNoProbability) {
  generator rng(1);
  EXPECT_FAILS(value, "1.5", rng.bernoulli(1.5, {4}));
  EXPECT_FAILS(value, "nan", rng.bernoulli(quiet_nan, {4}));
  EXPECT_FAILS(value, "-0.5", rng.bernoulli(ig::asarray({0.5, -0.5})));
  EXPECT_FAILS(type, "complex64", rng.bernoulli(ig::ones({2}, ig::complex64)));
  EXPECT_EQ(rng.offset(), 0U);
}

DEVICE_SUITE(Poisson);

testing::AssertionResult is_poisson(const ig::array& draws, double mean) {
  const double reach = 8 * std::sqrt(mean) + 8;
  const auto first = static_cast<std::int64_t>(std::max(mean - reach, 0.0));
  return occur_with(draws, poisson_chances(mean, first, static_cast<std::int64_t>(mean + reach)), first);
}

TEST_P(Poisson, FitsOnBothSidesOfEachChangeOfMethod) {
  generator rng(41);
  for (const double mean : {0.002, 0.7, 4.0, 9.999, 10.0, 15.5, 37.3, 1000.0, 1e6 + 0.5}) {
    EXPECT_TRUE(is_poisson(rng.poisson(mean, {1000000}), mean)) << mean;
  }
  EXPECT_TRUE(holds(rng.poisson(0, {3}), {0, 0, 0}));
  EXPECT_EQ(rng.poisson(1, {3}).dtype(), ig::int64);
}

// Above the hat, counts come too seldom. Under the squeeze, which only a GPU takes, the devices disagree.
TEST(PoissonRejection, TheDistributionLiesBetweenTheSqueezeAndTheHat) {
  int above_hat = 0;
  int under_squeeze = 0;
  for (double mean = 10; mean < 1e15; mean *= mean < 100 ? 1.005 : 1.5) {
    const double squeeze = 0.9277 - 3.6224 / (0.931 + 2.53 * std::sqrt(mean) - 2);
    for (int step = -999; step <= 999; ++step) {
      const double u = step / 2000.0;
      if (ig::kernel::poisson_at(mean, u, 1) >= 0) ++above_hat;
      if (std::abs(u) <= 0.43 && ig::kernel::poisson_at(mean, u, squeeze) < 0) ++under_squeeze;
    }
  }
  EXPECT_EQ(above_hat, 0);
  EXPECT_EQ(under_squeeze, 0);
}

TEST_P(Poisson, AHugeMeanKeepsItsSpreadAndItsLastDigits) {
  for (const double mean : {1e10, 1e15}) {
    const ig::array x = ig::eval(generator(42).poisson(mean, {count}));
    EXPECT_TRUE(follows(x, [&](double k) { return normal_cdf((k - mean) / std::sqrt(mean)); })) << mean;
    EXPECT_TRUE(occur_with(x % 16, even_chances(16))) << mean;
  }
}

TEST_P(Poisson, TakesAnArrayOfMeans) {
  const std::vector<int> means = {3, 12, 400};
  const ig::array x = ig::eval(generator(43).poisson(ig::broadcast_to(ig::asarray(means), {count, 3})));
  for (int i = 0; i < 3; ++i) EXPECT_TRUE(is_poisson(x(ig::slice(), i), means[i])) << means[i];
  EXPECT_EQ(generator(1).poisson(ig::empty({0, 2})).shape(), ig::dims({0, 2}));
}

TEST_P(Poisson, RefusesBadMeans) {
  generator rng(1);
  EXPECT_FAILS(value, "-1", rng.poisson(-1, {4}));
  EXPECT_FAILS(value, "1e+15", rng.poisson(2e15, {4}));
  EXPECT_FAILS(value, "nan", rng.poisson(ig::asarray({1.0, quiet_nan})));
  EXPECT_FAILS(value, "inf", rng.poisson(ig::asarray({1.0, infinity})));
  EXPECT_EQ(rng.offset(), 0U);
}

/// One draw for each path through the discrete samplers.
arrays discrete_draws(const ig::dims& shape, ig::device where = ig::default_device()) {
  const auto fresh = [] { return generator(5); };
  return {fresh().integers(-5, 1000, shape, ig::int32, where),
          fresh().integers(0, 256, shape, ig::uint8, where), fresh().bernoulli(0.3, shape, where),
          fresh().poisson(3, shape, where), fresh().poisson(14.5, shape, where)};
}

DEVICE_SUITE(DiscreteDraws);

TEST_P(DiscreteDraws, FuseWithAReduction) {
  for (const ig::array& draws : discrete_draws({1 << 22})) {
    const work_meter meter;
    const ig::array total = ig::sum(draws);
    EXPECT_EQ(meter.launches(), 1);
    EXPECT_LT(meter.peak_bytes(), 1 << 21);
    EXPECT_TRUE(matches(total, ig::sum(ig::eval(draws))));
  }
}

TEST_P(DiscreteDraws, AdvanceOnEachReplay) {
  const auto next = [](generator& rng) {
    const ig::array counts = rng.poisson(50, {1001});
    return counts + rng.integers(0, 1'000'000'000'000, {1001});
  };
  generator recorded(3);
  generator direct(3);
  ig::array result = ig::empty({1001}, ig::int64);
  ig::recording step = ig::record([&] { result.assign(next(recorded)); });
  for (int turn = 0; turn < 3; ++turn) {
    EXPECT_TRUE(matches(result, next(direct))) << turn;
    step.replay();
  }
}

TEST_P(DiscreteDraws, DependOnTheIndexAndNotTheShapeOrDevice) {
  const arrays expected = discrete_draws({count}, ig::cpu);
  const arrays actual = discrete_draws({3, 101, 307});
  for (std::size_t i = 0; i < actual.size(); ++i) {
    EXPECT_TRUE(matches(actual[i], ig::reshape(expected[i](ig::slice(actual[i].size())), {3, 101, 307})))
        << i;
  }
  const auto wide = [](ig::device where) {
    return generator(5).integers(0, std::uint64_t{3} << 62, {1001}, ig::uint64, where);
  };
  EXPECT_TRUE(matches(wide(ig::default_device()), wide(ig::cpu)));
}

}  // namespace
}  // namespace ingot_test
