#include <numeric>

#include "statistics.hpp"

namespace ingot_test {
namespace {

using ig::random::generator;
using integers = std::vector<std::int64_t>;

integers sorted(const ig::array& x) {
  integers values = x.to_vector<std::int64_t>();
  std::ranges::sort(values);
  return values;
}

bool all_distinct(const ig::array& x) {
  const integers values = sorted(x);
  return std::ranges::adjacent_find(values) == values.end();
}

/// Many draws of an ordered pair, each as first * base + second.
ig::array pairs_of(int base, const std::function<ig::array()>& draw) {
  integers codes;
  for (int trial = 0; trial < 1500; ++trial) {
    const integers pair = draw().to_vector<std::int64_t>();
    codes.push_back(pair[0] * base + pair[1]);
  }
  return ig::asarray(codes);
}

/// The chance of each such pair in successive draws without replacement.
std::vector<double> pair_chances(const std::vector<double>& p) {
  std::vector<double> chances;
  for (std::size_t i = 0; i < p.size(); ++i) {
    for (std::size_t j = 0; j < p.size(); ++j) chances.push_back(i == j ? 0 : p[i] * p[j] / (1 - p[i]));
  }
  return chances;
}

DEVICE_SUITE(Permutation);

TEST_P(Permutation, HoldsEachNumberOnce) {
  generator rng(61);
  for (const int n : {0, 1, 2, 1000, 100003}) {
    integers expected(n);
    std::iota(expected.begin(), expected.end(), 0);
    const ig::array order = rng.permutation(n);
    EXPECT_EQ(order.dtype(), ig::int64);
    EXPECT_TRUE(sorted(order) == expected) << n;
  }
}

TEST_P(Permutation, EveryOrderIsAsLikely) {
  generator rng(62);
  EXPECT_TRUE(occur_with(pairs_of(3, [&] { return rng.permutation(3); }), pair_chances(even_chances(3))));
  const ig::array order = rng.permutation(100000);
  const ig::array from_and_to =
      ig::floor_divide(order, 10000) * 10 + ig::floor_divide(ig::arange(100000), 10000);
  EXPECT_TRUE(occur_with(from_and_to, even_chances(100)));
}

TEST_P(Permutation, MovesWholeSlicesAlongAnAxis) {
  const ig::array x = ig::eval(ig::reshape(ig::arange(60), {3, 20}));
  const ig::array order = generator(63).permutation(20, ig::cpu).to(x.device());
  const ig::array expected = x(ig::slice(), ig::slice(1)) + order;
  EXPECT_TRUE(matches(generator(63).permutation(x, -1), expected));
  EXPECT_TRUE(matches(generator(63).permutation(ig::transpose(x)), ig::transpose(expected)));
}

DEVICE_SUITE(Choice);

TEST_P(Choice, WithReplacementFollowsTheWeights) {
  generator rng(71);
  EXPECT_TRUE(occur_with(rng.choice(7, {100, 500}), even_chances(7)));
  for (const double scale : {1.0, 4e307, 1e-320}) {
    const ig::array weights = ig::asarray({0.0, 1.0, 4.0, 0.0, 3.0, 0.0}) * scale;
    const ig::array chosen = rng.choice(6, {100, 500}, {.weights = weights});
    EXPECT_EQ(chosen.shape(), ig::dims({100, 500}));
    EXPECT_TRUE(occur_with(chosen, {0, 0.125, 0.5, 0, 0.375, 0})) << scale;
  }
}

TEST_P(Choice, ManySmallWeightsKeepTheirShare) {
  constexpr int n = 1 << 20;
  ig::array weights = ig::ones({n}, ig::float32);
  weights(0) = n - 1;
  EXPECT_TRUE(occur_with(generator(72).choice(n, {50000}, {.weights = weights}) > 0, {0.5, 0.5}));
}

TEST_P(Choice, WithoutReplacementNeverRepeats) {
  generator rng(73);
  for (const auto& [n, count] : {std::pair{5, 5}, {1000, 900}, {100000, 6000}}) {
    const ig::array chosen = rng.choice(n, {count}, {.replace = false});
    EXPECT_EQ(chosen.size(), count);
    EXPECT_TRUE(all_distinct(chosen));
    // The order is random too, so a prefix is a fair sample.
    const auto even = [n = n](double item) { return (item + 0.5) / n; };
    EXPECT_TRUE(follows(chosen(ig::slice(count / 3)), even)) << n;
  }
}

TEST_P(Choice, AFewOfVeryManyNeedLittleMemory) {
  const work_meter meter;
  const ig::array chosen = generator(74).choice(std::int64_t{1} << 50, {20, 50}, {.replace = false});
  EXPECT_TRUE(follows(chosen, [](double item) { return item * 0x1p-50; }));
  EXPECT_LT(meter.peak_bytes(), 1 << 22);
}

TEST_P(Choice, WithoutReplacementIsSuccessiveDraws) {
  generator rng(75);
  const auto even = [&] { return rng.choice(4, {2}, {.replace = false}); };
  EXPECT_TRUE(occur_with(pairs_of(4, even), pair_chances(even_chances(4))));
  const ig::array weights = ig::asarray({1, 0, 6, 3});
  const auto weighted = [&] { return rng.choice(4, {2}, {.replace = false, .weights = weights}); };
  EXPECT_TRUE(occur_with(pairs_of(4, weighted), pair_chances({0.1, 0, 0.6, 0.3})));
}

TEST_P(Choice, TakesSlicesOfAnArray) {
  const ig::array x = ig::eval(ig::reshape(ig::arange(12), {2, 6}));
  const ig::array columns = generator(76).choice(6, {4, 5});
  EXPECT_TRUE(matches(generator(76).choice(x, {4, 5}, {.axis = 1}),
                      ig::reshape(x(ig::slice(), 0), {2, 1, 1}) + columns));
  EXPECT_EQ(generator(76).choice(x, {}).shape(), ig::dims({6}));
  EXPECT_EQ(generator(76).choice(ig::empty({0, 3}), {0}).shape(), ig::dims({0, 3}));
}

TEST_P(Choice, IsTheSameOnEveryDevice) {
  for (const bool replace : {true, false}) {
    const auto chosen = [&](ig::device where) {
      generator rng(77);
      const ig::array weights = ig::eval(rng.uniform({5000}, ig::float32, where));
      return rng.choice(5000, {1000}, {.replace = replace, .weights = weights});
    };
    EXPECT_TRUE(matches(chosen(ig::default_device()), chosen(ig::cpu)));
  }
}

TEST_P(Choice, BadArgumentsUseNoBits) {
  generator rng(1);
  const auto weighted = [&](std::initializer_list<double> weights, bool replace = true) {
    return rng.choice(3, {2}, {.replace = replace, .weights = ig::asarray(weights)});
  };
  EXPECT_FAILS(value, "4 of 3", rng.choice(3, {4}, {.replace = false}));
  EXPECT_FAILS(value, "1 of 0", rng.choice(0, {1}));
  EXPECT_FAILS(value, "negative", rng.choice(-1, {1}));
  EXPECT_FAILS(value, "negative", rng.permutation(-1));
  EXPECT_FAILS(index, "axis", rng.choice(ig::ones({3}), {1}, {.axis = 1}));
  EXPECT_FAILS(shape, "3 items", weighted({1, 1}));
  EXPECT_FAILS(value, "-1", weighted({1, -1, 1}));
  EXPECT_FAILS(value, "nan", weighted({1, quiet_nan, 1}));
  EXPECT_FAILS(value, "inf", weighted({1, infinity, 1}));
  EXPECT_FAILS(value, "above 0", weighted({0, 0, 0}));
  EXPECT_FAILS(value, "needs 2", weighted({0, 1, 0}, false));
  EXPECT_EQ(rng.offset(), 0U);
}

TEST_P(Choice, AResultTooLargeUsesNoBits) {
  generator rng(1);
  const ig::array wide = ig::broadcast_to(ig::ones({1}), {4, std::int64_t{1} << 50});
  EXPECT_FAILS(size, "too large", rng.choice(wide, {1 << 20}));
  EXPECT_EQ(rng.offset(), 0U);
}

}  // namespace
}  // namespace ingot_test
