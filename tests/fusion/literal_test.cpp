#include "support/test.hpp"

namespace ingot_test {
namespace {

DEVICE_SUITE(Literals);

TEST_P(Literals, AreWeak) {
  for (const ig::dtype type : ig::all_dtypes) {
    const ig::array x = ig::ones({2}, type);
    const bool is_single = is_inexact(type) && ig::itemsize(ig::real_type(type)) <= 4;
    EXPECT_EQ((x * true).dtype(), type);
    EXPECT_EQ((x * 2).dtype(), type == ig::boolean ? ig::int64 : type);
    EXPECT_EQ((2.0F * x).dtype(), is_inexact(type) ? type : ig::float64);
    EXPECT_EQ((x * std::complex(0.0, 1.0)).dtype(), is_single ? ig::complex64 : ig::complex128);
    EXPECT_EQ(ig::where(x, x, 2.0).dtype(), is_inexact(type) ? type : ig::float64);
  }
}

TEST_P(Literals, ArraysOfRankZeroAreNot) {
  EXPECT_EQ((ig::ones({2}, ig::float32) * ig::asarray(2.0)).dtype(), ig::float64);
  EXPECT_EQ((ig::ones({2}, ig::uint8) * ig::full({}, 2)).dtype(), ig::int64);
}

TEST_P(Literals, WorkOnEitherSideOfAnArray) {
  const ig::array x = ig::asarray({1, 2, 4});
  EXPECT_TRUE(holds(10 - x, {9, 8, 6}));
  EXPECT_TRUE(holds(1 / x, {1, 0.5, 0.25}));
  EXPECT_TRUE(holds(1 << x, {2, 4, 16}));
  EXPECT_TRUE(holds(2 < x, {0, 0, 1}));
  EXPECT_TRUE(holds((x - 1) && true, {0, 1, 1}));
  EXPECT_TRUE(holds(false || (x - 2), {1, 0, 1}));
  EXPECT_FAILS(type, "add", ig::add(1, 2.5));
  EXPECT_TRUE(matches(ig::where(x > 1, 7, 8), {ig::int64, {3}, {8, 7, 7}}));
}

TEST_P(Literals, OutOfRangeIntegersAreRefused) {
  const ig::array bytes = ig::asarray({0, 255}, ig::uint8);
  EXPECT_FAILS(value, "256", bytes + 256);
  EXPECT_FAILS(value, "-1", bytes * -1);
  EXPECT_FAILS(value, "int64", ig::arange(2) + UINT64_MAX);
  EXPECT_TRUE(holds(bytes + 255, {255, 254}));
}

TEST_P(Literals, ComparisonsAndDivisionTakeAnyInteger) {
  const ig::array bytes = ig::asarray({0, 255}, ig::uint8);
  EXPECT_TRUE(holds(bytes < 256, {1, 1}));
  EXPECT_TRUE(holds(bytes == -1, {0, 0}));
  EXPECT_TRUE(holds(-1 < bytes, {1, 1}));
  EXPECT_TRUE(holds(bytes / 510, {0, 0.5}));
  EXPECT_TRUE(holds(ig::asarray({INT64_MAX, INT64_C(-1)}) < UINT64_MAX, {1, 1}));
  EXPECT_TRUE(holds(ig::asarray({UINT64_MAX}) > -1, {1}));
  EXPECT_TRUE(holds(ig::asarray({INT64_MAX}) == INT64_MAX - 1, {0}));
}

TEST_P(Literals, KeepAllTheirBits) {
  EXPECT_EQ((ig::asarray(1.0) * (1.0 / 3)).item<double>(), 1.0 / 3);
  EXPECT_EQ((ig::asarray(1.0F) * (1.0 / 3)).item<float>(), 1.0F / 3);
  EXPECT_EQ((ig::asarray(std::uint64_t{0}) + (UINT64_MAX - 1)).item<std::uint64_t>(), UINT64_MAX - 1);

  const ig::array choose = ig::asarray({true, false});
  const ig::array x = ig::asarray({1.0, 2.0});
  for (const double constant : {std::bit_cast<double>(0xFFF8'0000'1234'5678), -0.0, -infinity, 5e-324}) {
    const std::vector<double> chosen = ig::where(choose, constant, x).to_vector<double>();
    EXPECT_EQ(std::bit_cast<std::uint64_t>(chosen[0]), std::bit_cast<std::uint64_t>(constant));
    EXPECT_EQ(chosen[1], 2);
  }
}

TEST_P(Literals, ThatCompareEqualAreNotMerged) {
  const ig::array x = ig::asarray({1.0});
  EXPECT_TRUE(holds(1 / (x * 0.0) - 1 / (x * -0.0), {infinity}));
}

TEST_P(Literals, RoundToTheArraysTypeFirst) {
  EXPECT_TRUE(holds(ig::asarray({0.1F}) == 0.1, {1}));
  EXPECT_TRUE(holds(ig::asarray({2048}, ig::float16) + 1.0001, {2048}));
}

TEST_P(Literals, DivisionIsNotAProductWithTheReciprocal) {
  const host_array x = counting({200}, ig::float32);
  const auto quotient = [](std::int64_t i) { return static_cast<float>(i) / 49.0F; };
  EXPECT_TRUE(matches(upload(x) / 49, tabulate(ig::float32, {200}, quotient)));
}

}  // namespace
}  // namespace ingot_test
