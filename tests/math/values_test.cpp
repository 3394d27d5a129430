#include "support/test.hpp"

// The functions that the accuracy table leaves out, and what all have in common.
namespace ingot_test {
namespace {

constexpr tolerance exactly{.signed_zeros = true};
constexpr double nan = quiet_nan;

/// Every special value, and some ordinary ones.
host_array hard_values(ig::dtype type) {
  numbers values = special_values(type).values;
  for (const number value : sample(type, {30}).values) values.push_back(value);
  return {type, {values.size()}, values};
}

host_array as_column(host_array x) {
  x.shape = {x.values.size(), 1};
  return x;
}

template <class Function>
host_array each(const host_arrays& inputs, ig::dtype result, Function function) {
  return map_elements(inputs, result,
                      [&](const numbers& x) -> number { return function(x[0].real(), x.back().real()); });
}

DEVICE_SUITE(MathValues);

TEST_P(MathValues, SplittingAndClassifying) {
  for (const ig::dtype type : types_where(ig::is_floating)) {
    SCOPED_TRACE(type);
    const host_array x = hard_values(type);
    const ig::array values = upload(x);
    const auto [fraction, whole] = ig::modf(values);
    const auto [mantissa, exponent] = ig::frexp(values);
    const arrays tests = {ig::isnan(values), ig::isinf(values), ig::isfinite(values), ig::signbit(values)};
    ig::eval(fraction, whole, mantissa, exponent);
    ig::eval(tests);
    const auto expect = [&](const ig::array& actual, ig::dtype result, auto function) {
      EXPECT_TRUE(matches(actual, each({x}, result, [&](long double a, long double) { return function(a); }),
                          exactly));
    };
    int power = 0;
    expect(fraction, type, [](long double a) { return std::modf(a, &a); });
    expect(whole, type, [](long double a) { return std::trunc(a); });
    expect(mantissa, type, [&](long double a) { return std::frexp(a, &power); });
    expect(exponent, ig::int32, [](long double a) { return std::isnormal(a) ? std::ilogb(a) + 1 : 0; });
    expect(tests[0], ig::boolean, [](long double a) { return std::isnan(a); });
    expect(tests[1], ig::boolean, [](long double a) { return std::isinf(a); });
    expect(tests[2], ig::boolean, [](long double a) { return std::isfinite(a); });
    expect(tests[3], ig::boolean, [](long double a) { return std::signbit(a); });
  }
}

TEST_P(MathValues, LdexpRoundsOnceAtEveryExponent) {
  const host_array powers = tabulate(ig::int64, {4402}, [](std::int64_t i) -> number {
    return i < 2 ? (i == 0 ? -1e15L : 1e15L) : i - 2202;
  });
  for (const ig::dtype type : types_where(ig::is_floating)) {
    const host_array x = as_column(hard_values(type));
    const auto exact = [](long double a, long double n) {
      return std::ldexp(a, static_cast<int>(std::clamp(n, -9e3L, 9e3L)));
    };
    EXPECT_TRUE(matches(ig::ldexp(upload(x), upload(powers)), each({x, powers}, type, exact), exactly))
        << type;
  }
}

TEST_P(MathValues, RemquoKeepsTheSignAndThreeBits) {
  for (const ig::dtype type : {ig::float32, ig::float64}) {
    const auto [rest, quotient] = ig::remquo(ig::asarray({5.0, 7.0, -29.0, 31.0, 1.0, 0x1p60}).astype(type),
                                             ig::asarray({2.0, 2.0, 3.0, 2.0, 0.0, 3.0}).astype(type));
    EXPECT_TRUE(holds(rest, {1, -1, 1, -1, nan, 1}));
    EXPECT_TRUE(holds(quotient, {2, 4, -2, 0, 0, 5}));
    EXPECT_EQ(quotient.dtype(), ig::int32);
  }
}

TEST_P(MathValues, FmaRoundsOnce) {
  const ig::array single = ig::asarray({1 + 0x1p-20F});
  const ig::array twice = ig::asarray({1 + 0x1p-40});
  EXPECT_TRUE(holds(ig::fma(single, 2 - single, -1), {-0x1p-40}));
  EXPECT_TRUE(holds(ig::fma(twice, 2 - twice, -1), {-0x1p-80}));
  EXPECT_TRUE(holds(ig::fma(ig::asarray({std::complex(1.0, 2.0)}), std::complex(3.0, 4.0), 1), {{-4, 10}}));
}

TEST_P(MathValues, RoundingToDecimalPlaces) {
  const ig::array x = ig::asarray({0.125, 0.375, -2.5, 1250.0, 1e308, nan, -infinity});
  EXPECT_TRUE(holds(ig::round(x, 2), {0.12, 0.38, -2.5, 1250, 1e308, nan, -infinity}));
  EXPECT_TRUE(holds(ig::round(x, -2), {0.0, 0.0, -0.0, 1200, 1e308, nan, -infinity}, exactly));
  EXPECT_TRUE(matches(ig::round(x, 400), x));
  EXPECT_TRUE(holds(ig::round(x, -400), {0, 0, 0, 0, 0, nan, -infinity}));
  EXPECT_TRUE(holds(ig::round(ig::asarray({1000.0, 0.26}).astype(ig::float16), 3), {1000, 0.26}));
  EXPECT_TRUE(holds(ig::round(ig::asarray({std::complex(0.26, infinity)}), 1), {{0.3, infinity}}));
  EXPECT_TRUE(holds(ig::round(ig::asarray({std::complex(2.5, -3.5)})), {{2, -4}}));
}

TEST_P(MathValues, PowersWithWholeExponents) {
  const ig::array x = ig::asarray({-2.0, 0.5, nan, -0.0});
  EXPECT_TRUE(holds(ig::pow(x, 3), {-8, 0.125, nan, -0.0}, exactly));
  EXPECT_TRUE(holds(ig::pow(x, 2), {4, 0.25, nan, 0}, exactly));
  EXPECT_TRUE(holds(ig::pow(x, -1), {-0.5, 2, nan, -infinity}));
  EXPECT_TRUE(holds(ig::pow(x, 0), {1, 1, 1, 1}));
  const ig::array z = ig::asarray({std::complex(1.0, 1.0), std::complex(0.0, 2.0)});
  EXPECT_TRUE(holds(ig::pow(z, 6), {{0, -8}, -64}));
  EXPECT_TRUE(holds(ig::pow(z, -2), {{0, -0.5}, -0.25}));
  EXPECT_TRUE(holds(ig::pow(0 * z, 2.5), {0, 0}));
}

TEST_P(MathValues, AWholeExponentIsNotRoundedToTheBasesType) {
  const ig::array x = ig::asarray({-1.0, 1.0});
  for (const ig::dtype type : {ig::bfloat16, ig::float16, ig::float32}) {
    for (const int exponent : {257, -2049, (1 << 24) + 1}) {
      const ig::array power = ig::pow(x.astype(type), exponent);
      EXPECT_EQ(power.dtype(), type);
      EXPECT_TRUE(holds(power, {-1, 1})) << type << " to the " << exponent;
    }
  }
}

TEST_P(MathValues, AToleranceThatOverflowsMakesNothingClose) {
  EXPECT_TRUE(holds(ig::isclose(ig::asarray({infinity, 0.0}), 1e308, {.rtol = 2}), {0, 1}));
  const std::complex far(3e38F, 3e38F);
  EXPECT_TRUE(holds(ig::isclose(ig::asarray({far * 0.0F, far * 0.999999F}), far), {0, 1}));
}

TEST_P(MathValues, Closeness) {
  const ig::array a = ig::asarray({1.0, 1.0, 1e-9, infinity, infinity, 1.0, nan});
  const ig::array b = ig::asarray({1 + 9e-6, 1 + 2e-5, 0.0, infinity, -infinity, infinity, nan});
  EXPECT_TRUE(holds(ig::isclose(a, b), {1, 0, 1, 1, 0, 0, 0}));
  EXPECT_TRUE(holds(ig::isclose(a, b, {.rtol = 1e-4, .atol = 0, .equal_nan = true}), {1, 1, 0, 1, 0, 0, 1}));
  EXPECT_TRUE(holds(ig::isclose(ig::asarray({0, 255}).astype(ig::uint8), 256, {.atol = 1}), {0, 1}));
  EXPECT_TRUE(holds(ig::isclose(ig::asarray({std::complex(3.0, 4.0)}), 0, {.atol = 4.9}), {0}));
  EXPECT_FALSE(ig::allclose(a, a));
  EXPECT_TRUE(ig::allclose(a, a, {.equal_nan = true}));
  EXPECT_TRUE(ig::allclose(ig::empty({0}), 1));
}

TEST_P(MathValues, ComplexInfinities) {
  using complex = std::complex<double>;
  const ig::array z =
      ig::asarray({complex(1, -2), complex(nan, -infinity), complex(-infinity, 3), complex(0, nan)});
  EXPECT_TRUE(holds(ig::isnan(z), {0, 1, 0, 1}));
  EXPECT_TRUE(holds(ig::isinf(z), {0, 1, 1, 0}));
  EXPECT_TRUE(holds(ig::isfinite(z), {1, 0, 0, 0}));
  EXPECT_TRUE(holds(ig::real(ig::proj(z)), {1, infinity, infinity, 0}));
  EXPECT_TRUE(holds(ig::imag(ig::proj(z)), {-2, -0.0, 0, nan}, exactly));
}

TEST_P(MathValues, ComplexFromParts) {
  const ig::array z =
      ig::make_complex(ig::asarray({1.0, infinity, -0.0}), ig::asarray({nan, 2.0, -infinity}));
  EXPECT_TRUE(holds(ig::real(z), {1, infinity, -0.0}, exactly));
  EXPECT_TRUE(holds(ig::imag(z), {nan, 2, -infinity}, exactly));

  const ig::array samples = ig::asarray({{1, -2}, {3, 4}}, ig::int16);
  ig::array joined = ig::make_complex(samples(ig::slice(), 0), samples(ig::slice(), 1));
  EXPECT_EQ(joined.dtype(), ig::complex64);
  EXPECT_TRUE(holds(joined, {number(1, -2), number(3, 4)}));
  joined.assign(ig::make_complex(0.5, ig::imag(joined)));
  EXPECT_TRUE(holds(joined, {number(0.5, -2), number(0.5, 4)}));

  EXPECT_EQ(ig::make_complex(ig::ones({2}, ig::bfloat16), 1).dtype(), ig::complex64);
  EXPECT_EQ(ig::make_complex(ig::ones({2}, ig::int32), ig::ones({3, 1}, ig::float32)).dtype(),
            ig::complex128);
  EXPECT_FAILS(type, "make_complex", ig::make_complex(z, 1));
  EXPECT_FAILS(type, "polar", ig::polar(1, z));
  EXPECT_FAILS(type, "must be an array", ig::polar(1, 2));
  EXPECT_FAILS(shape, "polar", ig::polar(ig::ones({2}), ig::ones({3})));
}

TEST_P(MathValues, Polar) {
  const operation polar = {
      .name = "polar",
      .call = [](const arrays& x) { return ig::polar(x[0], x[1]); },
      .reference =
          [](const host_arrays& x) {
            return map_elements(x, x[0].type == ig::float64 ? ig::complex128 : ig::complex64,
                                [](const numbers& v) { return v[0].real() * std::polar(1.0L, v[1].real()); });
          },
      .within = {.epsilons = 4}};
  check_over(polar, {{5, 7}, {5, 1}}, {ig::float16, ig::float32, ig::float64});
  EXPECT_TRUE(holds(ig::polar(ig::asarray({2.0, -1.0}), 0.5),
                    {std::polar(2.0L, 0.5L), -std::polar(1.0L, 0.5L)}, {.epsilons = 4}));
}

TEST_P(MathValues, ReductionsThatIgnoreNaN) {
  for (const ig::dtype type : {ig::float16, ig::float32, ig::float64}) {
    // Row 0 is all NaN. Row r has r and -2r among them, at places that differ.
    const ig::array x = upload(tabulate(type, {4, 700}, [](std::int64_t i) -> number {
      const std::int64_t row = i / 700;
      if (row > 0 && i % 700 == 233 * row) return row;
      return row > 0 && i % 700 == row - 1 ? -2.0 * static_cast<double>(row) : nan;
    }));
    EXPECT_TRUE(holds(ig::nanmax(x, {.axis = 1}), {nan, 1, 2, 3}));
    EXPECT_TRUE(holds(ig::nanmin(ig::eval(ig::transpose(x).copy()), {.axis = 0}), {nan, -2, -4, -6}));
    EXPECT_TRUE(holds(ig::nansum(x, {.axis = 1}), {0, -1, -2, -3}));
  }
  EXPECT_TRUE(holds(ig::nanmin(ig::asarray({nan, infinity})), {infinity}));
  EXPECT_TRUE(holds(ig::nanmax(ig::arange(5)) + ig::nansum(ig::arange(5)), {14}));
  EXPECT_FAILS(shape, "nanmin", ig::nanmin(ig::zeros({0}, ig::int32)));
}

TEST_P(MathValues, AnyLayoutWillDo) {
  const operation mixed{"hypot and fmod",
                        [](const arrays& x) { return ig::hypot(ig::fmod(x[0], x[1]), x[1]); },
                        [](const host_arrays& x) {
                          return each(x, x[0].type,
                                      [](auto a, auto b) { return std::hypot(std::fmod(a, b), b); });
                        },
                        {.epsilons = 4}};
  check_over(mixed, {{7, 37}, {7, 37}}, {ig::float32});
  EXPECT_EQ(ig::frexp(ig::zeros({0, 3}, ig::float32)).second.shape(), ig::dims({0, 3}));
}

TEST_P(MathValues, FunctionsOfSeveralStepsAreOneKernelEvenOnWrappedMemory) {
  const ig::array stored = ig::eval(ig::linspace(-4, 4, 100).astype(ig::float32));
  const ig::array wrapped = ig::wrap(stored.data<float>(), {100}, {.device = stored.device()});
  for (const ig::array& x : {stored, wrapped}) {
    const work_meter meter;
    ig::eval(ig::isclose(x, 1));
    ig::eval(ig::round(x, 1));
    ig::eval(ig::relu_derivative(x));
    ig::eval(ig::nansum(x));
    const auto [sine, cosine] = ig::sincos(x);
    ig::eval(sine, cosine);
    EXPECT_EQ(meter.launches(), 5);
    EXPECT_TRUE(matches(sine, ig::sin(x)));
    EXPECT_TRUE(matches(cosine, ig::cos(x)));
  }
}

TEST_P(MathValues, BadArgumentsAreRefused) {
  const ig::array x = ig::ones({2}, ig::float32);
  const ig::array z = x.astype(ig::complex64);
  EXPECT_FAILS(type, "gamma", ig::gamma(z));
  EXPECT_FAILS(type, "floor", ig::floor(z));
  EXPECT_FAILS(type, "frexp", ig::frexp(z));
  EXPECT_FAILS(type, "relu", ig::relu(z));
  EXPECT_FAILS(type, "nanmax", ig::nanmax(z));
  EXPECT_FAILS(type, "integers", ig::ldexp(x, 1.5));
  EXPECT_FAILS(type, "integers", ig::jn(x, x));
  EXPECT_FAILS(type, "array", ig::pow(2, 3));
  EXPECT_FAILS(shape, "isclose", ig::isclose(x, ig::ones({3})));
  EXPECT_FAILS(value, "rtol", ig::isclose(x, x, {.rtol = -1}));
  EXPECT_FAILS(value, "10000", ig::yn(10001, x));
  EXPECT_TRUE(holds(ig::jn(ig::asarray({2000000000, -10001}), x), {nan, nan}));
}

}  // namespace
}  // namespace ingot_test
