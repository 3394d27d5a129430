#include "statistics.hpp"

// scipy_test.py compares the points with SciPy's.
namespace ingot_test {
namespace {

using ig::random::sobol;
using ig::random::sobol_options;

constexpr sobol_options variants[] = {
    {}, {.bits = 64}, {.scramble = true, .seed = 3}, {.bits = 64, .scramble = true, .seed = 4}};

DEVICE_SUITE(Sobol);

TEST_P(Sobol, StartsAsJoeAndKuoList) {
  EXPECT_TRUE(has(sobol(3).uniform(8) * 8, {8, 3},
                  {0, 0, 0, 4, 4, 4, 6, 2, 2, 2, 6, 6, 3, 3, 5, 7, 7, 1, 5, 1, 7, 1, 5, 3}));
}

TEST_P(Sobol, ALongRunIsItsShortOnesJoined) {
  for (sobol_options options : variants) {
    options.offset = (std::uint64_t{1} << (options.bits - 1)) - 777;
    for (const auto& [dimensions, count] : {std::pair{1, 70001}, {5, 3000}, {600, 700}}) {
      const ig::array whole = sobol(dimensions, options).bits(count);
      ASSERT_EQ(whole.shape(), ig::dims({count, dimensions}));
      sobol pieces(dimensions, options);
      std::vector<std::uint64_t> joined;
      for (int done = 0; done < count; done += 13) {
        const auto piece = pieces.bits(std::min(13, count - done), ig::cpu).to_vector<std::uint64_t>();
        joined.insert(joined.end(), piece.begin(), piece.end());
      }
      EXPECT_TRUE(whole.to_vector<std::uint64_t>() == joined) << dimensions << " in " << options.bits;
    }
  }
}

TEST_P(Sobol, EachBoxOfTheFirstTwoDimensionsHoldsOnePoint) {
  constexpr int digits = 10;
  for (const sobol_options& options : variants) {
    const std::vector<double> x = sobol(2, options).uniform(1 << digits).to_vector<double>();
    for (int across = 0; across <= digits; ++across) {
      std::vector<bool> held(1 << digits);
      for (std::size_t i = 0; i < x.size(); i += 2) {
        const auto column = static_cast<int>(std::ldexp(x[i], across));
        held[column << (digits - across) | static_cast<int>(std::ldexp(x[i + 1], digits - across))] = true;
      }
      EXPECT_EQ(std::ranges::count(held, true), 1 << digits);
    }
  }
}

TEST_P(Sobol, EveryDimensionIsStratifiedWhenScrambled) {
  const ig::array x = sobol(sobol::max_dimensions, {.scramble = true}).uniform(32, ig::float32);
  EXPECT_TRUE(ig::all(ig::sum(std::int64_t{1} << (x * 32).astype(ig::int64), {.axis = 0}) == 0xFFFFFFFF));
}

TEST_P(Sobol, AScrambledPointIsUniformOverDimensionsAndSeeds) {
  const auto points = [](std::uint64_t seed) {
    return sobol(3000, {.bits = 64, .scramble = true, .seed = seed}).bits(2);
  };
  const auto fraction = [](double word) { return word * 0x1p-64; };
  const ig::array x = points(1);
  EXPECT_TRUE(follows(x(0), fraction));
  EXPECT_TRUE(follows(x(0) ^ points(2)(0), fraction));
  // A shift alone would leave the first two points differing in their first digit only.
  EXPECT_TRUE(follows((x(0) ^ x(1)) << 1, fraction));
}

TEST_P(Sobol, IntegratesFarBetterThanRandomPoints) {
  // Random points would be off by about 2e-3.
  const ig::array z = sobol(4, {.scramble = true, .seed = 5}).normal(1 << 16);
  EXPECT_NEAR(ig::mean(ig::exp(0.25 * ig::sum(z, {.axis = 1}))).item<double>(), std::exp(0.125), 1e-4);
}

TEST_P(Sobol, NormalsAreTheQuantilesOfThePoints) {
  for (const sobol_options& options : variants) {
    const std::vector<double> points = sobol(3, options).uniform(2000).to_vector<double>();
    for (const ig::dtype type : {ig::float16, ig::float32, ig::float64}) {
      const ig::array normals = sobol(3, options).normal(2000, type);
      EXPECT_EQ(normals.dtype(), type);
      const std::vector<double> z = normals.to_vector<double>();
      double worst = 0;
      for (std::size_t i = 0; i < z.size(); ++i) {
        worst = std::max(worst, std::isfinite(z[i]) ? std::abs(normal_cdf(z[i]) - points[i]) : 1);
      }
      EXPECT_LT(worst, limits_of(type).epsilon + 0x1p-32) << type;
    }
  }
}

TEST_P(Sobol, NoPointRoundsUpToOne) {
  // In Gray-code order, this point's first coordinate is all ones.
  constexpr sobol_options options{.offset = 0xAAAAAAAA};
  EXPECT_EQ(sobol(1, options).bits(1).item<std::uint32_t>(), 0xFFFFFFFF);
  for (const ig::dtype type : types_where(ig::is_floating)) {
    EXPECT_LT(sobol(1, options).uniform(1, type).item<double>(), 1);
    EXPECT_EQ(sobol(1, options).normal(1, type).item<double>(), -sobol(1).normal(1, type).item<double>());
  }
}

TEST_P(Sobol, ManyPointsAreOneKernelAndLittleElse) {
  sobol points(16);
  const work_meter meter;
  const ig::array x = ig::eval(points.uniform(1 << 18, ig::float32));
  EXPECT_LT(meter.peak_bytes(), x.size() * 4 + (1 << 21));
  EXPECT_LT(meter.bytes_written(), x.size() * 4 + (1 << 18));
  EXPECT_TRUE(x.is_contiguous());
}

TEST_P(Sobol, RefusesBadArgumentsAndTheEndOfTheSequence) {
  EXPECT_FAILS(value, "3667", sobol(3668));
  EXPECT_FAILS(value, "0 dimensions", sobol(0));
  EXPECT_FAILS(value, "30 bits", sobol(2, {.bits = 30}));
  sobol points(2, {.offset = (std::uint64_t{1} << 32) - 5000});
  EXPECT_FAILS(type, "int32", points.uniform(1, ig::int32));
  EXPECT_FAILS(value, "recorded", ig::record([&] { points.uniform(1); }));
  EXPECT_FAILS(shape, "-1", points.uniform(-1));
  EXPECT_FAILS(value, "past the end", points.uniform(5001));
  EXPECT_EQ(points.uniform(0).shape(), ig::dims({0, 2}));
  EXPECT_EQ(points.bits(5000)(-1, 0).item<int>(), 1);
  EXPECT_EQ(points.offset(), std::uint64_t{1} << 32);
}

}  // namespace
}  // namespace ingot_test
