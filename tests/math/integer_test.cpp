#include "support/test.hpp"

// The math library on integers, and the cases in which C++ would trap or leave the result open.
namespace ingot_test {
namespace {

constexpr std::int32_t int_min = std::numeric_limits<std::int32_t>::min();
constexpr std::int32_t int_max = std::numeric_limits<std::int32_t>::max();

DEVICE_SUITE(MathIntegers);

TEST_P(MathIntegers, DivisionByZeroAndOverflowHaveOneResult) {
  const ig::array a = ig::asarray({7, -7, 0, int_min, -7});
  const ig::array b = ig::asarray({0, 0, 0, -1, 2});
  EXPECT_TRUE(holds(ig::floor_divide(a, b), {0, 0, 0, int_min, -4}));
  EXPECT_TRUE(holds(a % b, {0, 0, 0, 0, 1}));
  EXPECT_TRUE(holds(ig::fmod(a, b), {0, 0, 0, 0, -1}));
  EXPECT_TRUE(holds(a / b, {infinity, -infinity, quiet_nan, 0x1p31, -3.5}));
}

TEST_P(MathIntegers, CastsOutOfRangeSaturateFromFloatsAndWrapFromIntegers) {
  const ig::array x = ig::asarray({3e9, -3e9, infinity, quiet_nan, -1.9});
  EXPECT_TRUE(holds(x.astype(ig::int32), {int_max, int_min, int_max, 0, -1}));
  EXPECT_TRUE(holds(x.astype(ig::uint8), {255, 0, 255, 0, 0}));
  EXPECT_TRUE(holds(ig::asarray({300, -1}).astype(ig::uint8), {44, 255}));
}

TEST_P(MathIntegers, ExactFunctionsWrapInEveryType) {
  for (const ig::dtype type : types_where(ig::is_integer)) {
    SCOPED_TRACE(type);
    const host_array edges = special_values(type);
    const host_array column{type, {edges.values.size(), 1}, edges.values};
    const ig::array a = upload(column);
    const ig::array b = upload(edges);
    const auto expect = [&](const ig::array& actual, __int128 (*rule)(__int128, __int128)) {
      const auto exact = [&](const numbers& x) {
        return wrap_to(type, rule(integer_of(x[0]), integer_of(x[1])));
      };
      EXPECT_TRUE(matches(actual, map_elements({column, edges}, type, exact)));
    };
    using wide = __int128;
    using word = std::uint64_t;
    const arrays results = {ig::fma(a, b, a), ig::fmod(a, b), ig::sign(a) + ig::square(b), ig::fmax(a, b),
                            ig::pow(a, b & 15)};
    ig::eval(results);
    expect(results[0], [](wide x, wide y) -> wide { return word(x) * word(y) + word(x); });
    expect(results[1], [](wide x, wide y) { return y == 0 ? 0 : x % y; });
    expect(results[2], [](wide x, wide y) -> wide { return (x > 0) - (x < 0) + word(y) * word(y); });
    expect(results[3], [](wide x, wide y) { return std::max(x, y); });
    expect(results[4], [](wide x, wide y) -> wide {
      word power = 1;
      for (int i = 0; i < (y & 15); ++i) power *= word(x);
      return power;
    });
  }
}

TEST_P(MathIntegers, NegativeAndHugeExponents) {
  const ig::array base = ig::asarray({1, -1, -1, 2, 0, 2, -1});
  EXPECT_TRUE(
      holds(ig::pow(base, ig::asarray({-5, -5, -4, -1, -1, int_max, int_max})), {1, -1, 1, 0, 0, 0, -1}));
  EXPECT_FAILS(value, "pow", ig::pow(base, -1));
  EXPECT_TRUE(holds(ig::pow(base, -1.0), {1, -1, -1, 0.5, infinity, 0.5, -1}));
}

TEST_P(MathIntegers, RoundingToTensIsExactAndTiesToEven) {
  const ig::array x = ig::asarray({5, 15, 25, -15, -25, 26, 149});
  EXPECT_TRUE(holds(ig::round(x, -1), {0, 20, 20, -20, -20, 30, 150}));
  EXPECT_TRUE(holds(ig::round(x, -2), {0, 0, 0, 0, 0, 0, 100}));
  EXPECT_TRUE(holds(ig::round(x, int_min), numbers(7, 0)));
  EXPECT_TRUE(matches(ig::round(x, 3), x));
  EXPECT_EQ(ig::round(ig::asarray({9007199254740993051L}), -2).item<std::int64_t>(), 9007199254740993100L);
}

TEST_P(MathIntegers, ResultTypesAreNumPys) {
  const ig::array bytes = ig::ones({2}, ig::int8);
  for (const ig::array& same : {ig::floor(bytes), ig::ceil(bytes), ig::trunc(bytes), ig::round(bytes),
                                ig::round_away(bytes), ig::sign(bytes), ig::pow(bytes, 2), ig::relu(bytes),
                                ig::relu_derivative(bytes), ig::binarize(bytes, 0.5), ig::fmin(bytes, 3)}) {
    EXPECT_EQ(same.dtype(), ig::int8);
  }
  EXPECT_EQ(ig::sin(bytes).dtype(), ig::float16);
  EXPECT_EQ(ig::rint(bytes.astype(ig::int16)).dtype(), ig::float32);
  EXPECT_EQ(ig::hypot(bytes, bytes.astype(ig::int32)).dtype(), ig::float64);
  EXPECT_EQ(ig::pow(bytes, 2.0).dtype(), ig::float64);
  EXPECT_EQ(ig::reciprocal(bytes).dtype(), ig::float64);
  EXPECT_EQ(ig::square(bytes > 0).dtype(), ig::int8);
  EXPECT_EQ(ig::ldexp(bytes.astype(ig::bfloat16), bytes.astype(ig::int64)).dtype(), ig::bfloat16);
  EXPECT_EQ(ig::jn(bytes.astype(ig::int64), bytes.astype(ig::float32)).dtype(), ig::float32);
  EXPECT_TRUE(holds(ig::isnan(bytes) | ig::isinf(bytes) | ig::signbit(bytes), {0, 0}));
  EXPECT_TRUE(holds(ig::isfinite(bytes) & ig::signbit(-bytes), {1, 1}));
}

}  // namespace
}  // namespace ingot_test
