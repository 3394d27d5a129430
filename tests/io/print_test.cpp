#include <sstream>

#include "support/test.hpp"

namespace ingot_test {
namespace {

using ig::to_string;

DEVICE_SUITE(Print);

TEST_P(Print, AlignsColumns) {
  EXPECT_EQ(to_string(ig::asarray({{1, -20}, {300, 4}})), "[[  1 -20]\n [300   4]]");
  EXPECT_EQ(to_string(ig::asarray({{1.0, 0.25}, {-10.5, 1.0 / 3}})),
            "[[  1.           0.25      ]\n [-10.5          0.33333333]]");
  EXPECT_EQ(to_string(ig::asarray({true, false})), "[ True False]");
  EXPECT_EQ(to_string(ig::asarray({UINT64_MAX})), "[18446744073709551615]");
}

TEST_P(Print, UsesExponentsForAWideRange) {
  EXPECT_EQ(to_string(ig::asarray({1.5e-7, -2e100})), "[ 1.5e-007 -2.0e+100]");
}

TEST_P(Print, SpecialAndComplexValues) {
  EXPECT_EQ(to_string(ig::asarray({quiet_nan, -infinity, -0.0})), "[ nan -inf  -0.]");
  EXPECT_EQ(to_string(ig::asarray({std::complex(1.0, -2.5), std::complex(0.5, 3.0)})), "[1. -2.5j 0.5+3.j ]");
}

TEST_P(Print, ALoneValueKeepsAllItsDigits) {
  EXPECT_EQ(to_string(ig::asarray(0.1 + 0.2)), "0.30000000000000004");
  EXPECT_EQ(to_string(ig::asarray(0.1F)), "0.1");
  EXPECT_EQ(to_string(ig::asarray(2.0)), "2.0");
  EXPECT_EQ(to_string(ig::asarray(std::complex(1.0, 2.0))), "(1+2j)");
  EXPECT_EQ(to_string(ig::asarray(true)), "True");
  EXPECT_EQ(to_string(ig::zeros({3, 0})), "[]");
}

TEST(PrintDigits, EveryBfloat16ReadsBack) {
  EXPECT_EQ(to_string(ig::asarray(ig::bhalf(0.1), {}, ig::cpu)), "0.1");
  for (ig::bhalf value; value < infinity; ++value.bits) {
    const std::string text = to_string(ig::asarray(value, {}, ig::cpu));
    ASSERT_EQ(ig::bhalf(std::stod(text)).bits, value.bits) << text;
  }
}

TEST_P(Print, ReadsOnlyTheEdgesOfALargeArray) {
  const ig::array x = ig::eval(ig::reshape(ig::arange(1'000'000), {1000, 1000}));
  const ig::work_counters before = ig::counters();
  EXPECT_EQ(to_string(ig::flip(x, 0)),
            "[[999000 999001 999002 ... 999997 999998 999999]\n"
            " [998000 998001 998002 ... 998997 998998 998999]\n"
            " [997000 997001 997002 ... 997997 997998 997999]\n"
            " ...\n"
            " [  2000   2001   2002 ...   2997   2998   2999]\n"
            " [  1000   1001   1002 ...   1997   1998   1999]\n"
            " [     0      1      2 ...    997    998    999]]");
  EXPECT_LE(ig::counters().bytes_transferred - before.bytes_transferred, 36 * 8);
}

TEST_P(Print, ManyShortAxesAreSummarisedToo) {
  const std::string text = to_string(ig::broadcast_to(ig::asarray(7), ig::dims::filled(ig::max_rank, 2)));
  EXPECT_EQ(std::ranges::count(text, '7'), 1 << 16);
  EXPECT_TRUE(text.ends_with("...]"));
}

TEST_P(Print, StreamsPrintTheSameText) {
  std::ostringstream out;
  out << ig::asarray({{1, 2}, {3, 4}})(1) * 2;
  EXPECT_EQ(out.str(), "[6 8]");
}

}  // namespace
}  // namespace ingot_test
