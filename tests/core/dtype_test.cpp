#include "support/test.hpp"

namespace ingot_test {
namespace {

static_assert(ig::dtype_of<bool> == ig::boolean && ig::dtype_of<long long> == ig::int64);
static_assert(ig::dtype_of<unsigned short> == ig::uint16 && ig::dtype_of<ig::bhalf> == ig::bfloat16);
static_assert(ig::dtype_of<std::complex<float>> == ig::complex64);
static_assert(!ig::element<long double> && !ig::element<std::complex<long double>> && !ig::element<char*>);
static_assert(ig::scalar(true).type() == ig::boolean && ig::scalar(1U).type() == ig::int64);
static_assert(ig::scalar(1.0F).type() == ig::float64 && ig::scalar(UINT64_MAX).type() == ig::uint64);

TEST(Dtype, NamesAndSizes) {
  std::ostringstream text;
  for (const ig::dtype type : ig::all_dtypes) {
    if (type != ig::boolean) text << type << ':' << ig::itemsize(type) << ' ';
  }
  EXPECT_EQ(
      text.str(),
      "int8:1 int16:2 int32:4 int64:8 uint8:1 uint16:2 uint32:4 uint64:8 float16:2 bfloat16:2 float32:4 "
      "float64:8 complex64:8 complex128:16 ");
}

TEST(Dtype, PromotionIsNumPys) {
  const std::vector<std::string> codes = {"b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4",
                                          "u8", "f2", "bf", "f4", "f8", "c8", "c16"};
  // numpy.result_type in NumPy 2.4. It has no bfloat16, which is placed as a second 16-bit float.
  std::istringstream table(R"(
      b1  i1  i2  i4  i8  u1  u2  u4  u8  f2  bf  f4  f8  c8  c16
      i1  i1  i2  i4  i8  i2  i4  i8  f8  f2  bf  f4  f8  c8  c16
      i2  i2  i2  i4  i8  i2  i4  i8  f8  f4  f4  f4  f8  c8  c16
      i4  i4  i4  i4  i8  i4  i4  i8  f8  f8  f8  f8  f8  c16 c16
      i8  i8  i8  i8  i8  i8  i8  i8  f8  f8  f8  f8  f8  c16 c16
      u1  i2  i2  i4  i8  u1  u2  u4  u8  f2  bf  f4  f8  c8  c16
      u2  i4  i4  i4  i8  u2  u2  u4  u8  f4  f4  f4  f8  c8  c16
      u4  i8  i8  i8  i8  u4  u4  u4  u8  f8  f8  f8  f8  c16 c16
      u8  f8  f8  f8  f8  u8  u8  u8  u8  f8  f8  f8  f8  c16 c16
      f2  f2  f4  f8  f8  f2  f4  f8  f8  f2  f4  f4  f8  c8  c16
      bf  bf  f4  f8  f8  bf  f4  f8  f8  f4  bf  f4  f8  c8  c16
      f4  f4  f4  f8  f8  f4  f4  f8  f8  f4  f4  f4  f8  c8  c16
      f8  f8  f8  f8  f8  f8  f8  f8  f8  f8  f8  f8  f8  c16 c16
      c8  c8  c8  c16 c16 c8  c8  c16 c16 c8  c8  c8  c16 c8  c16
      c16 c16 c16 c16 c16 c16 c16 c16 c16 c16 c16 c16 c16 c16 c16)");
  for (const ig::dtype a : ig::all_dtypes) {
    for (const ig::dtype b : ig::all_dtypes) {
      std::string expected;
      table >> expected;
      EXPECT_EQ(codes.at(static_cast<int>(ig::result_type(a, b))), expected) << a << " with " << b;
    }
  }
}

template <class Half>
void expect_host_type_rounds_correctly(std::uint16_t infinity_bits) {
  constexpr ig::dtype type = ig::dtype_of<Half>;
  long double value = 0;
  for (std::uint16_t bits = 0; bits < infinity_bits; ++bits) {
    const int exponent_field = bits / (infinity_bits & -infinity_bits);
    const long double gap = std::ldexp(limits_of(type).tiniest, std::max(exponent_field - 1, 0));
    const auto middle = static_cast<double>(value + gap / 2);
    ASSERT_EQ(static_cast<float>(std::bit_cast<Half>(bits)), value) << bits;
    ASSERT_EQ(Half(static_cast<double>(-value)).bits, bits | 0x8000);
    ASSERT_EQ(Half(std::nextafter(middle, 0)).bits, bits);
    ASSERT_EQ(Half(middle).bits, bits + bits % 2);
    ASSERT_EQ(Half(std::nextafter(middle, infinity)).bits, bits + 1);
    value += gap;
  }
  EXPECT_EQ(static_cast<float>(Half(1e300)), infinity);
  EXPECT_TRUE(std::isnan(static_cast<float>(Half(quiet_nan))));
}

TEST(Dtype, HalfRoundsEveryTieToEven) { expect_host_type_rounds_correctly<ig::half>(0x7C00); }
TEST(Dtype, BhalfRoundsEveryTieToEven) { expect_host_type_rounds_correctly<ig::bhalf>(0x7F80); }

TEST(Dims, PrintAsPythonTuples) {
  EXPECT_EQ(ig::to_string(ig::dims{}), "()");
  EXPECT_EQ(ig::to_string(ig::dims{4}), "(4,)");
  EXPECT_EQ(ig::to_string(ig::dims{2, -3}), "(2, -3)");
}

TEST(Dims, GrowAndShrinkPastTheirInlineRoom) {
  ig::dims list;
  std::vector<int> model;
  for (int i = 0; i < ig::max_rank; ++i) {
    list.insert(i / 2, i);
    model.insert(model.begin() + i / 2, i);
    ASSERT_EQ(list, ig::dims(model));
  }
  EXPECT_FAILS(shape, "32", list.push_back(1));
  ig::dims copy{1, 2};
  while (!model.empty()) {
    list.erase(list.size() / 3);
    model.erase(model.begin() + std::ssize(model) / 3);
    copy = list;
    ASSERT_EQ(copy, ig::dims(model));
  }
}

}  // namespace
}  // namespace ingot_test
