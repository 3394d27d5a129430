#include <gtest/gtest-spi.h>

#include "support/test.hpp"

namespace ingot_test {
namespace {

// The rest of the suite is worth only as much as these checks' power to fail.

DEVICE_SUITE(Harness);

TEST(Matches, RefusesEachKindOfDifference) {
  const host_array one = {ig::float32, {1}, {1}};
  const auto with = [](number value) { return host_array{ig::float32, {1}, {value}}; };
  EXPECT_TRUE(matches(one, with(1 + 0x1p-30)));
  EXPECT_FALSE(matches(one, with(1 + 0x1p-23)));
  EXPECT_TRUE(matches(one, with(1 + 0x1p-22), {.epsilons = 2}));
  EXPECT_FALSE(matches(one, with(1 + 0x1p-21), {.epsilons = 2}));
  EXPECT_FALSE(matches(one, with(infinity), {.epsilons = 2}));
  EXPECT_FALSE(matches(with(quiet_nan), one, {.epsilons = 2}));
  EXPECT_FALSE(matches(with(0), with(-0.0), {.signed_zeros = true}));
  EXPECT_FALSE(matches(one, {ig::float64, {1}, {1}}));
  EXPECT_FALSE(matches(one, {ig::float32, {}, {1}}));
}

TEST_P(Harness, SeesAWriteJustOutsideAView) {
  for (const layout how : writable_layouts) {
    for (const int offset : {-1, 4}) {
      const guarded_array x(counting({4}), how);
      ig::as_strided(x.view(), {}, {}, offset * x.view().strides()[0]).assign(0);
      EXPECT_FALSE(x.unchanged()) << how;
    }
  }
}

TEST_P(Harness, SeesAWrongValueAndAChangedInput) {
  operation identity = {"identity", [](const arrays& x) { return x[0] + 1; },
                        [](const host_arrays& x) { return x[0]; }};
  EXPECT_NONFATAL_FAILURE(check(identity, {counting({4})}), "4 wrong");
  identity.call = [](const arrays& x) {
    const ig::array copy = x[0].copy();
    x[0](2) = 9;
    return copy;
  };
  EXPECT_NONFATAL_FAILURE(check(identity, {counting({4})}), "element 2 is 9");
}

}  // namespace
}  // namespace ingot_test
