#include "support/test.hpp"

namespace ingot_test {
namespace {

using ig::linalg::vector_norm;

DEVICE_SUITE(ReductionAccuracy);

// A plain float32 sum of these is wrong in the second digit; a pairwise one in the last few.
TEST_P(ReductionAccuracy, TheErrorOfASumDoesNotGrowWithTheCount) {
  constexpr std::int64_t n = 3'000'001;
  for (const ig::dtype type : {ig::float32, ig::float64, ig::complex64}) {
    const number tenth = round_to(type, 0.1);
    const number exact = tenth * static_cast<long double>(n);
    EXPECT_TRUE(holds(ig::sum(ig::eval(ig::full({n}, 0.1, type))), {exact}, {.epsilons = 2}));
    EXPECT_TRUE(
        holds(ig::sum(ig::eval(ig::full({n, 2}, 0.1, type)), {.axis = 0}), {exact, exact}, {.epsilons = 2}));
    EXPECT_TRUE(holds(ig::mean(ig::full({n}, 0.1, type)), {tenth}, {.epsilons = 2}));
  }
}

TEST_P(ReductionAccuracy, AnIllConditionedSumIsWithinTheCompensatedBound) {
  for (const ig::dtype type : {ig::float32, ig::float64}) {
    // Each small term is lost when it is added to a large one alone.
    constexpr std::int64_t n = 200001;
    const long double large = 4 / limits_of(type).epsilon;
    const host_array x = tabulate(type, {n}, [&](std::int64_t i) {
      return i == 0 ? large : i == n - 1 ? -large : 1;
    });
    EXPECT_TRUE(holds(ig::sum(upload(x)), {n - 2}, {.epsilons = 2, .floor = static_cast<double>(2 * large)}));
  }
}

TEST_P(ReductionAccuracy, AProductOfNumbersNearOneDoesNotDrift) {
  const ig::array x = ig::eval(1 + ig::random::generator(1).uniform(-7e-4, 7e-4, {1 << 21}, ig::float32));
  const auto expected = std::exp(ig::sum(ig::log(x.astype(ig::float64))).item<double>());
  EXPECT_NEAR(ig::prod(x).item<double>() / expected, 1, 2e-7);
}

TEST_P(ReductionAccuracy, OneElementDecidesAnyAndAllFromAnyPlace) {
  constexpr int count = 300'007;
  for (const int place : {-1, 0, 1023, 1024, 9000, count / 2, count - 1}) {
    const ig::array flags = ig::eval(ig::arange(count) == place);
    EXPECT_EQ(ig::any(flags).item<bool>(), place >= 0);
    EXPECT_EQ(ig::all(!flags).item<bool>(), place < 0);
    EXPECT_EQ(ig::max(ig::flip(flags)).item<bool>(), place >= 0);
  }
}

TEST_P(ReductionAccuracy, HalvesAccumulateInFloat32) {
  for (const ig::dtype type : {ig::float16, ig::bfloat16}) {
    EXPECT_TRUE(matches(ig::sum(ig::eval(ig::ones({8192}, type))), {type, {}, {8192}}));
    EXPECT_TRUE(matches(ig::mean(ig::eval(ig::full({100000}, 1024, type))), {type, {}, {1024}}));
    EXPECT_TRUE(matches(vector_norm(ig::eval(ig::full({64}, 1024, type))), {type, {}, {8192}}));
  }
}

TEST_P(ReductionAccuracy, AWiderAccumulatorOnRequest) {
  const ig::array x = ig::asarray({0x1p100F, 0x1p60F, 0x1p100F});
  EXPECT_TRUE(matches(ig::sum(x, {.dtype = ig::float64}), {ig::float64, {}, {0x1p101 + 0x1p60}}));
  EXPECT_TRUE(matches(ig::prod(x, {.dtype = ig::float64}), {ig::float64, {}, {0x1p260}}));
  const ig::array halves = ig::asarray({60000, -60000}, ig::float16);
  EXPECT_TRUE(matches(ig::var(halves, {.dtype = ig::float32}), {ig::float32, {}, {3.6e9}}, {.epsilons = 2}));
  EXPECT_TRUE(matches(vector_norm(halves, {.dtype = ig::float32, .ord = 1}), {ig::float32, {}, {120000}}));
  EXPECT_TRUE(matches(ig::mean(ig::asarray({1, 2}), {.dtype = ig::float32}), {ig::float32, {}, {1.5}}));
}

TEST_P(ReductionAccuracy, IntegersAreExactAndWrapAt64Bits) {
  EXPECT_TRUE(holds(ig::sum(ig::full({100000}, 255, ig::uint8)), {25500000}));
  EXPECT_TRUE(holds(ig::sum(ig::asarray({INT64_MAX - 2, INT64_C(1)})), {INT64_MAX - 1}));
  EXPECT_TRUE(holds(ig::sum(ig::asarray({INT64_MAX, INT64_C(1)})), {INT64_MIN}));
  EXPECT_TRUE(holds(ig::mean(ig::asarray({INT64_MAX, INT64_MAX})), {0x1p63}));
  EXPECT_TRUE(holds(vector_norm(ig::asarray({-128}, ig::int8), {.ord = 1}), {128}));
  EXPECT_TRUE(
      matches(ig::sum(ig::asarray({100, 100}, ig::int8), {.dtype = ig::int8}), {ig::int8, {}, {-56}}));
}

TEST_P(ReductionAccuracy, VarianceSurvivesALargeOffset) {
  for (const ig::dtype type : {ig::float32, ig::float64}) {
    const double offset = type == ig::float32 ? 1e6 : 1e14;
    const ig::array x =
        upload(tabulate(type, {30000, 2}, [&](std::int64_t i) { return offset + i / 2 % 3; }));
    EXPECT_TRUE(holds(ig::var(x), {2.0L / 3}, {.epsilons = 64}));
    EXPECT_TRUE(holds(ig::std(x, {.axis = 0}), numbers(2, std::sqrt(2.0L / 3)), {.epsilons = 64}));
    EXPECT_TRUE(holds(ig::var(ig::full({30000}, offset / 7, type)), {0}));
  }
}

// Shifting by the first element is a common short cut, and this defeats it.
TEST_P(ReductionAccuracy, VarianceSurvivesAnOutlyingFirstElement) {
  constexpr std::int64_t n = 100000;
  for (const ig::dtype type : {ig::float32, ig::float64}) {
    const host_array x = tabulate(type, {n}, [](std::int64_t i) { return i == 0 ? 0 : 1000.1; });
    const long double rest = x.values[1].real();
    EXPECT_TRUE(holds(ig::var(upload(x)), {rest * rest * (n - 1) / n / n}, {.epsilons = 64}));
  }
}

TEST_P(ReductionAccuracy, CorrectionChangesTheDivisor) {
  const ig::array x = ig::asarray({1.0, 2.0, 3.0, 6.0});
  EXPECT_TRUE(holds(ig::var(x, {.correction = 1}), {14.0L / 3}, {.epsilons = 4}));
  EXPECT_TRUE(holds(ig::std(x, {.correction = 0.5}), {2}, {.epsilons = 4}));
  EXPECT_TRUE(holds(ig::var(x(ig::slice(1)), {.correction = 1}), {quiet_nan}));
}

TEST_P(ReductionAccuracy, TheTwoNormNeitherOverflowsNorUnderflows) {
  for (const ig::dtype type : {ig::bfloat16, ig::float32, ig::float64, ig::complex64, ig::complex128}) {
    const type_limits limits = limits_of(type);
    for (long double scale = limits.tiniest; scale < limits.highest / 8; scale *= 32) {
      const ig::array x = upload({type, {4}, {0, 3 * scale, -4 * scale, 0}});
      ASSERT_TRUE(holds(vector_norm(x), {5 * scale}, {.epsilons = 2})) << scale;
    }
    const long double huge = round_to(type, limits.highest / 2).real();
    EXPECT_TRUE(
        holds(vector_norm(upload({type, {4}, {limits.tiniest, 1, huge, 1}})), {huge}, {.epsilons = 2}));
  }
  EXPECT_FAILS(value, "vector_norm", vector_norm(ig::ones({2}), {.ord = 3}));
}

TEST_P(ReductionAccuracy, NanPropagatesFromAnyPlace) {
  for (const ig::dtype type : {ig::float16, ig::float32, ig::float64}) {
    for (const std::int64_t length : {3, 70001}) {
      for (const std::int64_t place : {std::int64_t{0}, length / 2, length - 1}) {
        const ig::array x = upload(tabulate(type, {length}, [&](std::int64_t i) {
          return i == place || (length > 3 && i > place && i % 999 == 0) ? quiet_nan : i % 2 == 0 ? 2 : 7;
        }));
        SCOPED_TRACE(testing::Message() << type << ", place " << place << " of " << length);
        for (const ig::array& result : {ig::max(x), ig::min(x), ig::sum(x), ig::var(x), vector_norm(x),
                                        vector_norm(x, {.ord = ig::inf})}) {
          EXPECT_TRUE(holds(result, {quiet_nan}));
        }
        EXPECT_EQ(ig::argmax(x).item<std::int64_t>(), place);
        EXPECT_EQ(ig::argmin(x).item<std::int64_t>(), place);
      }
    }
  }
}

TEST_P(ReductionAccuracy, TheFirstOfTiedExtremesIsFoundAtEveryPlace) {
  for (const ig::dtype type : {ig::uint8, ig::int16, ig::int64, ig::float32, ig::float64}) {
    for (const std::int64_t length : {1, 2, 3, 7, 16, 17, 31, 65, 130, 331}) {
      SCOPED_TRACE(testing::Message() << type << ", length " << length);
      const ig::array places = ig::arange(length);
      // Row i has its ones from column i on.
      const ig::array steps = ig::eval(ig::triu(ig::ones({length, length}, type)));
      const ig::array lone = ig::eval(ig::eye(length, type));
      EXPECT_TRUE(matches(ig::argmax(steps, {.axis = 1}), places));
      EXPECT_TRUE(matches(ig::argmin(1 - steps, {.axis = 1}), places));
      EXPECT_TRUE(matches(ig::max(lone, {.axis = 1}), ig::ones({length}, type)));
      if (!ig::is_floating(type)) continue;
      const ig::array spoilt = ig::eval(ig::where(lone == 1, NAN, lone));
      EXPECT_TRUE(matches(ig::argmin(spoilt, {.axis = 1}), places));
      EXPECT_TRUE(ig::all(ig::isnan(ig::min(spoilt, {.axis = 1}))).item<bool>());
      EXPECT_TRUE(
          matches(ig::nanmax(ig::where(lone == 1, lone, NAN), {.axis = 1}), ig::ones({length}, type)));
    }
  }
}

// The correction term of a compensated sum is NaN once an infinity is added.
TEST_P(ReductionAccuracy, InfinitiesStayInfinite) {
  for (const ig::dtype type : {ig::float32, ig::float64}) {
    const ig::array x = ig::ones({70001}, type);
    x(5) = infinity;
    for (const ig::array& result : {ig::sum(x), ig::mean(x), vector_norm(x), vector_norm(x, {.ord = 1})}) {
      EXPECT_TRUE(holds(result, {infinity}));
    }
    x(60000) = -infinity;
    EXPECT_TRUE(holds(ig::sum(x), {quiet_nan}));
    EXPECT_TRUE(holds(vector_norm(x), {infinity}));
    EXPECT_TRUE(holds(ig::sum(upload({type, {3}, numbers(3, limits_of(type).highest)})), {infinity}));
  }
}

TEST_P(ReductionAccuracy, ExtremesAtTheEndOfTheRangeAreFound) {
  for (const ig::dtype type : {ig::int8, ig::uint64, ig::float32}) {
    const long double least = is_inexact(type) ? -infinity : limits_of(type).lowest;
    const ig::array x = upload({type, {300}, numbers(300, least)});
    EXPECT_TRUE(holds(ig::max(x), {least}));
    EXPECT_TRUE(holds(ig::argmax(x), {0}));
  }
}

TEST_P(ReductionAccuracy, NanIsTrueAndNegativeZeroIsNot) {
  EXPECT_TRUE(holds(ig::count_nonzero(ig::asarray({quiet_nan, -0.0, 5e-324, 0.0})), {2}));
}

TEST_P(ReductionAccuracy, AbsorbingAnExpressionChangesNoBit) {
  const ig::array x = upload(sample(ig::float16, {300, 1001}));
  const ig::array row = upload(sample(ig::float32, {1001}, 1));
  const auto formula = [&] { return ig::exp(x * row) - 1000; };
  const ig::array stored = ig::eval(formula());
  for (const ig::axes& axis : {ig::axes{}, ig::axes{0}, ig::axes{1}}) {
    EXPECT_TRUE(matches(ig::sum(formula(), {.axis = axis}), ig::sum(stored, {.axis = axis}))) << axis.list();
    EXPECT_TRUE(matches(ig::var(formula(), {.axis = axis}), ig::var(stored, {.axis = axis}))) << axis.list();
  }
}

TEST_P(ReductionAccuracy, NorDoesAbsorbingAProduct) {
  for (const ig::dims& shape : {ig::dims{3, 7}, ig::dims{40, 137}, ig::dims{5, 3001}}) {
    const ig::dtype type = shape[0] == 40 ? ig::float64 : ig::float32;
    const ig::array x = upload(sample(type, shape));
    const ig::array wider = upload(sample(type, {shape[0], shape[1] + 3}, 1));
    const ig::array part = wider(ig::slice(), ig::slice(shape[1]));
    const ig::array row = part(0);
    for (const ig::array& y : {x, upload(sample(type, shape, 2)), part, row}) {
      const ig::array stored = ig::eval(x * y);
      EXPECT_TRUE(matches(ig::sum(x * y, {.axis = 1}), ig::sum(stored, {.axis = 1}))) << shape[0];
      const double size = ig::sum(ig::abs(stored)).item<double>();
      EXPECT_NEAR(ig::sum(x * y).item<double>(), ig::sum(stored).item<double>(), 1e-6 * size);
    }
  }
}

TEST_P(ReductionAccuracy, NormsOfColumnsOfEveryMagnitude) {
  for (const ig::dtype type : {ig::float32, ig::float64}) {
    const int far = type == ig::float32 ? 100 : 900;
    for (const int exponent : {0, far, -far}) {
      // Only one column of the last 25 rows is out of the ordinary, and one is all zeros.
      const auto entry = [&](std::int64_t i) -> long double {
        if (i % 70 == 3) return i / 70 < 16 ? 0 : std::ldexp(1.0L, exponent);
        return i % 70 == 69 ? 0 : i / 70 < 16 ? 3 : 1;
      };
      const host_array expected = tabulate(type, {70}, [&](std::int64_t column) -> long double {
        return column == 3 ? std::ldexp(5.0L, exponent) : column == 69 ? 0 : 13;
      });
      EXPECT_TRUE(matches(vector_norm(upload(tabulate(type, {41, 70}, entry)), {.axis = 0}), expected));
    }
  }
}

TEST_P(ReductionAccuracy, TheNormOfAColumnIgnoresItsNeighbours) {
  for (const std::int64_t rows : {7, 16, 41}) {
    const ig::slice others(0, ig::none, 2);
    for (const bool is_flipped : {false, true}) {
      const ig::array x = eval(sin(reshape(ig::arange(rows * 64), {rows, 64}).astype(ig::float32)));
      const ig::array view = is_flipped ? flip(x, 0) : x;
      const ig::array before = eval(vector_norm(view, {.axis = 0}));
      for (const double value : {0.0, 1e30, infinity}) {
        x(ig::ellipsis, ig::slice(1, ig::none, 6)) = value;
        const ig::array after = eval(vector_norm(view, {.axis = 0}));
        EXPECT_TRUE(all(after(others) == before(others)).item<bool>()) << rows << " rows beside " << value;
      }
    }
  }
}

TEST_P(ReductionAccuracy, ExtremesAreFoundWhereTheSumIsNan) {
  for (const ig::dtype type : {ig::float32, ig::float64}) {
    const ig::array x = ig::ones({400}, type);
    x(5) = infinity;
    x(5 + 64) = -infinity;
    EXPECT_TRUE(holds(ig::max(x), {infinity}));
    EXPECT_TRUE(holds(ig::min(x), {-infinity}));
    EXPECT_EQ(ig::argmin(x).item<std::int64_t>(), 69);
  }
}

TEST_P(ReductionAccuracy, TheSameBitsEveryTime) {
  const ig::array x = ig::eval(ig::exp(upload(sample(ig::float32, {1000, 1001})) * 3) - 1000);
  for (const ig::axes& axis : {ig::axes{}, ig::axes{0}, ig::axes{1}}) {
    const auto both = [&] {
      return std::pair(ig::sum(x, {.axis = axis}).to_vector<float>(),
                       ig::var(x, {.axis = axis}).to_vector<float>());
    };
    const auto first = both();
    for (int run = 0; run < 20; ++run) ASSERT_TRUE(both() == first);
  }
}

}  // namespace
}  // namespace ingot_test
