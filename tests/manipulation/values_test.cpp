#include "support/test.hpp"

namespace ingot_test {
namespace {

DEVICE_SUITE(Manipulation);

ig::array square() { return ig::asarray({{1, 2}, {3, 4}}); }

TEST_P(Manipulation, JoinsAlongNegativeAxes) {
  EXPECT_TRUE(has(ig::concat({square(), square() * 10}, -1), {2, 4}, {1, 2, 10, 20, 3, 4, 30, 40}));
  EXPECT_TRUE(has(ig::stack({square(), square() * 10}, -1), {2, 2, 2}, {1, 10, 2, 20, 3, 30, 4, 40}));
}

TEST_P(Manipulation, JoinsInTheCommonTypeWhateverTheOrder) {
  const ig::array negative = ig::full({1}, -1, ig::int8);
  const ig::array large = ig::full({1}, 200, ig::uint8);
  const ig::array fraction = ig::full({1}, 0.5, ig::float16);
  EXPECT_TRUE(matches(ig::concat({negative, large}), host_array{ig::int16, {2}, {-1, 200}}));
  EXPECT_TRUE(matches(ig::concat({negative, large, fraction}), host_array{ig::float16, {3}, {-1, 200, 0.5}}));
  EXPECT_EQ(ig::stack({fraction, negative, large}).dtype(), ig::float16);
  EXPECT_EQ(ig::concat({negative, ig::zeros({0}, ig::complex64)}).dtype(), ig::complex64);
}

TEST_P(Manipulation, PadModes) {
  const auto padded = [](ig::pad_mode mode) {
    return ig::pad(ig::asarray({1, 2, 3}), {{2, 5}}, {.mode = mode});
  };
  EXPECT_TRUE(holds(padded(ig::pad_mode::constant), {0, 0, 1, 2, 3, 0, 0, 0, 0, 0}));
  EXPECT_TRUE(holds(padded(ig::pad_mode::edge), {1, 1, 1, 2, 3, 3, 3, 3, 3, 3}));
  EXPECT_TRUE(holds(padded(ig::pad_mode::reflect), {3, 2, 1, 2, 3, 2, 1, 2, 3, 2}));
  EXPECT_TRUE(holds(padded(ig::pad_mode::symmetric), {2, 1, 1, 2, 3, 3, 2, 1, 1, 2}));
  EXPECT_TRUE(holds(padded(ig::pad_mode::wrap), {2, 3, 1, 2, 3, 1, 2, 3, 1, 2}));
}

TEST_P(Manipulation, OneWidthPadsEveryAxis) {
  EXPECT_TRUE(has(ig::pad(ig::ones({1, 1}), 1, {.value = 7}), {3, 3}, {7, 7, 7, 7, 1, 7, 7, 7, 7}));
  EXPECT_TRUE(has(ig::pad(ig::ones({1, 1}, ig::boolean), {{0, 1}}), {2, 2}, {1, 0, 0, 0}));
  EXPECT_EQ(ig::pad(ig::ones({0, 2}), {{0, 0}, {3, 1}}, {.mode = ig::pad_mode::wrap}).shape(),
            ig::dims(0, 6));
}

TEST_P(Manipulation, RollTakesOneShiftForAllAxesAndAnyShift) {
  EXPECT_TRUE(holds(ig::roll(square(), 1, {0, -1}), {4, 3, 2, 1}));
  // 2^63 - 1 and -2^63 both leave 1 on division by 3.
  EXPECT_TRUE(holds(ig::roll(ig::asarray({1, 2, 3}), INT64_MIN), {3, 1, 2}));
  EXPECT_TRUE(holds(ig::roll(ig::asarray({1, 2, 3}), {INT64_MAX, INT64_MAX}, {0, 0}), {2, 3, 1}));
  EXPECT_TRUE(has(ig::roll(ig::asarray(5), 3), {}, {5}));
}

TEST_P(Manipulation, TrianglesTakeAnyDiagonalAndClearNaN) {
  EXPECT_TRUE(holds(ig::tril(square(), INT64_MAX), {1, 2, 3, 4}));
  EXPECT_TRUE(holds(ig::tril(square(), INT64_MIN), {0, 0, 0, 0}));
  EXPECT_TRUE(holds(ig::triu(square(), INT64_MAX), {0, 0, 0, 0}));
  EXPECT_TRUE(holds(ig::triu(ig::asarray({{1.0, 2.0}, {quiet_nan, infinity}})), {1, 2, 0, infinity}));
}

TEST_P(Manipulation, DiffDefaultsToTheLastAxis) {
  EXPECT_TRUE(has(ig::diff(square()), {2, 1}, {1, 1}));
  EXPECT_TRUE(has(ig::diff(square(), {.n = INT32_MAX}), {2, 0}, {}));
}

TEST_P(Manipulation, MeshgridSwapsTheFirstTwoAxesByDefault) {
  const auto grids = ig::meshgrid({ig::asarray({1, 2, 3}), ig::asarray({0.5, 1.5})});
  ASSERT_EQ(grids.size(), 2U);
  EXPECT_TRUE(matches(grids[0], host_array{ig::int32, {2, 3}, {1, 2, 3, 1, 2, 3}}));
  EXPECT_TRUE(matches(grids[1], host_array{ig::float64, {2, 3}, {0.5, 0.5, 0.5, 1.5, 1.5, 1.5}}));
  EXPECT_EQ(ig::meshgrid({ig::arange(2), ig::arange(3), ig::arange(4)})[2].shape(), ig::dims(3, 2, 4));
  EXPECT_TRUE(has(ig::meshgrid({ig::arange(2)})[0], {2}, {0, 1}));
  EXPECT_TRUE(ig::meshgrid({}).empty());
}

TEST_P(Manipulation, WorksAtTheHighestRank) {
  ig::dims shape = ig::dims::filled(ig::max_rank, 1);
  shape.back() = 2;
  const ig::array x = ig::reshape(ig::asarray({1, 2}), shape);
  EXPECT_TRUE(holds(ig::tile(x, {2, 1, 2}), {1, 2, 1, 2, 1, 2, 1, 2}));
  EXPECT_TRUE(holds(ig::concat({x, x}), {1, 2, 1, 2}));
  EXPECT_TRUE(holds(ig::roll(x, 1, -1), {2, 1}));
  EXPECT_TRUE(holds(ig::pad(x, 0), {1, 2}));
  EXPECT_TRUE(holds(ig::tril(x), {1, 0}));
  EXPECT_TRUE(holds(ig::diff(x), {1}));
}

TEST_P(Manipulation, ResultsShareNothingWithInputsEvenWhenNothingMoves) {
  const std::function<ig::array(const ig::array&)> calls[] = {
      [](const auto& x) { return ig::concat({x}); },
      [](const auto& x) { return ig::stack({x}); },
      [](const auto& x) { return ig::tile(x, 1); },
      [](const auto& x) { return ig::roll(x, 0); },
      [](const auto& x) { return ig::roll(x, 2, 0); },
      [](const auto& x) { return ig::pad(x, 0); },
      [](const auto& x) { return ig::tril(x, 5); },
      [](const auto& x) { return ig::triu(x, -5); },
      [](const auto& x) { return ig::diff(x, {.n = 0}); },
      [](const auto& x) { return ig::meshgrid({ig::reshape(x, {4})})[0]; },
  };
  for (const auto& call : calls) {
    ig::array x = square();
    ig::array result = call(x);
    x += 10;
    result *= 2;
    EXPECT_TRUE(holds(x, {11, 12, 13, 14}));
    EXPECT_TRUE(holds(result, {2, 4, 6, 8}));
    EXPECT_TRUE(result.is_contiguous());
  }
}

TEST_P(Manipulation, ResultsStayOnTheInputsDevice) {
  const ig::array x = square().to(ig::cpu);
  for (const ig::array& result : {ig::concat({x, x}), ig::tile(x, 2), ig::roll(x, 1), ig::pad(x, 1),
                                  ig::tril(x), ig::diff(x, {.n = 9}), ig::meshgrid({x(0), x(1)})[0]}) {
    EXPECT_EQ(result.device(), ig::cpu);
  }
}

}  // namespace
}  // namespace ingot_test
