#include "support/test.hpp"

namespace ingot_test {
namespace {

DEVICE_SUITE(Cast);

/// The type's special values, and the edges of every other type as near as it can hold them.
host_array edges_in(ig::dtype type) {
  numbers values = sample(type, {50}).values;
  for (const ig::dtype other : ig::all_dtypes) {
    const host_array edges = special_values(other);
    for (const number edge : edges.values) {
      for (const long double nudge : {-1.0L, -0.5L, 0.0L, 0.5L, 1.0L})
        values.push_back(nudge == 0 ? edge : edge + nudge);
    }
  }
  return tabulate(type, {values.size()}, [&](std::int64_t i) { return values[i]; });
}

TEST_P(Cast, BetweenEveryPairOfTypes) {
  for (const ig::dtype from : ig::all_dtypes) {
    const host_array values = edges_in(from);
    const ig::array x = upload(values);
    arrays results;
    for (const ig::dtype to : ig::all_dtypes) {
      if (!ig::is_complex(from) || ig::is_complex(to) || to == ig::boolean) {
        results.push_back(x.astype(to));
      } else {
        EXPECT_FAILS(type, ig::to_string(from), x.astype(to)) << to;
      }
    }
    ig::eval(results);
    for (const ig::array& result : results) {
      EXPECT_TRUE(matches(result, converted(values, result.dtype()), {.signed_zeros = true}))
          << "from " << from;
    }
  }
}

/// Every finite, positive value of a 16-bit type, in order.
numbers every_value_of(ig::dtype type) {
  const type_limits limits = limits_of(type);
  numbers values = {0};
  for (long double value = limits.tiniest; value <= limits.highest;) {
    values.emplace_back(value);
    value += std::max(std::ldexp(limits.epsilon, std::ilogb(value)), limits.tiniest);
  }
  return values;
}

TEST_P(Cast, EveryHalfWidensExactly) {
  for (const ig::dtype type : {ig::float16, ig::bfloat16}) {
    const numbers values = every_value_of(type);
    EXPECT_TRUE(holds(upload({type, {values.size()}, values}).astype(ig::float32), values));
  }
}

// A cast that goes through float32 rounds twice, and fails just beside a tie.
TEST_P(Cast, NarrowingRoundsOnceAtEveryTie) {
  for (const ig::dtype to : {ig::float16, ig::bfloat16}) {
    const numbers grid = every_value_of(to);
    for (const ig::dtype from : {ig::float32, ig::float64, ig::int32, ig::int64, ig::uint64}) {
      const host_array near_ties = tabulate(from, {3 * (grid.size() - 1)}, [&](std::int64_t i) {
        const long double tie = (grid[i / 3].real() + grid[i / 3 + 1].real()) / 2;
        const long double nudge = ig::is_integer(from) ? 1 : tie * limits_of(from).epsilon;
        return tie + nudge * (i % 3 - 1);
      });
      EXPECT_TRUE(matches(upload(near_ties).astype(to), converted(near_ties, to))) << "from " << from;
    }
  }
}

TEST_P(Cast, WideIntegersRoundOnceToFloat32) {
  const std::int64_t above_tie = (std::int64_t{1} << 60) + (std::int64_t{1} << 36) + 1;
  EXPECT_TRUE(holds(ig::asarray({above_tie}).astype(ig::float32), {0x1p60 + 0x1p37}));
}

TEST_P(Cast, AChainKeepsEachRounding) {
  const ig::array x = ig::asarray({1.0001, 300.7, -1.5});
  EXPECT_TRUE(holds(x.astype(ig::float16).astype(ig::float64), {1, 300.75, -1.5}));
  EXPECT_TRUE(holds(x.astype(ig::int32).astype(ig::uint8).astype(ig::float64), {1, 44, 255}));
  EXPECT_TRUE(holds(x.astype(ig::boolean).astype(ig::int32), {1, 1, 1}));
}

}  // namespace
}  // namespace ingot_test
