#include "algorithm/model.hpp"

// The repeatable sum of floats behind scatter_add and weighted counts.
namespace ingot_test::algorithm {
namespace {

DEVICE_SUITE(RepeatableSums);

ig::array sums_of(const ig::array& indices, const ig::array& values, std::int64_t bins) {
  const ig::array totals = ig::zeros({bins}, values.dtype(), values.device());
  ig::scatter_add(totals, indices, values);
  return totals;
}

TEST_P(RepeatableSums, AreAccurateAtEachBinsOwnScale) {
  constexpr std::int64_t count = 100'000;
  for (const ig::dtype type : {ig::float32, ig::float64}) {
    for (const std::int64_t bins : {7, 20'000}) {
      const integers indices = draw_integers(count, 0, bins);
      const host_array sizes = sample(type, {count}, 1, domain::positive);
      const int span = type == ig::float32 ? 35 : 330;
      const host_array values = tabulate(type, {count}, [&](std::int64_t i) {
        return std::ldexp(sizes.values[i].real(), static_cast<int>(indices[i] % 7 - 3) * span);
      });
      host_array exact{type, {bins}, numbers(bins)};
      for (std::int64_t i = 0; i < count; ++i) exact.values[indices[i]] += values.values[i];
      EXPECT_TRUE(matches(sums_of(ig::asarray(indices), upload(values), bins), exact, {.epsilons = 1.5}));
    }
  }
}

TEST_P(RepeatableSums, RepeatAndAgreeWithTheCpu) {
  for (const ig::dtype type : {ig::float32, ig::float64}) {
    const ig::array indices = ig::asarray(draw_integers(200'000, 0, 300));
    const ig::array values = upload(sample(type, {200'000}));
    const host_array first = download(sums_of(indices, values, 300));
    EXPECT_TRUE(matches(sums_of(indices, values, 300), first));
    EXPECT_TRUE(matches(sums_of(ig::flip(indices), ig::flip(values), 300), first,
                        {.epsilons = values.device().is_gpu() ? 0.0 : 1.0}));
    EXPECT_TRUE(matches(sums_of(indices.to(ig::cpu), values.to(ig::cpu), 300), first, {.epsilons = 1}));
  }
}

TEST_P(RepeatableSums, CountPastWhereFloatsStall) {
  for (const ig::dtype type : {ig::float32, ig::float64}) {
    const double stall = type == ig::float32 ? 0x1p24 : 0x1p53;
    const ig::array values = ig::ones({1001}, type);
    values(0) = stall;
    EXPECT_TRUE(holds(sums_of(ig::zeros({1001}, ig::int32), values, 1), {stall + 1000}));
  }
}

TEST_P(RepeatableSums, DoNotOverflowOnTheWay) {
  for (const ig::dtype type : {ig::float32, ig::float64}) {
    const double huge = type == ig::float32 ? 0x1p127 : 0x1p1023;
    const ig::array values = ig::asarray({huge, huge, -huge, huge, huge, -infinity, 1.0, 2.0, 3.0}, type);
    EXPECT_TRUE(holds(sums_of(ig::floor_divide(ig::arange(9), 3), values, 3), {huge, -infinity, 6}));
    const ig::array far_apart = ig::zeros({1 << 18}, type);
    far_apart(ig::slice(2)) = huge;
    far_apart(ig::slice(-2, ig::none)) = -huge;
    EXPECT_TRUE(holds(sums_of(ig::zeros(far_apart.shape(), ig::int32), far_apart, 1), {0}));
  }
}

TEST_P(RepeatableSums, OfRowsAreExactOnWholeNumbers) {
  // Lines, entries, bins and the width of a row: in several parts, bands and lines.
  for (const auto [lines, entries, bins, width] :
       std::vector<std::array<std::int64_t, 4>>{{1, 3001, 5, 131},
                                                {3, 2000, 7, 70},
                                                {70, 900, 800, 1},
                                                {2, 70'001, 9, 1},
                                                {1, 500, 400, 67},
                                                {1, 150'001, 140'000, 1},
                                                {1, 9001, 50'000, 3},
                                                {2, 300, 9, 40}}) {
    const ig::array indices = ig::asarray(draw_integers(entries, 0, bins));
    const ig::array values =
        ig::reshape(ig::asarray(draw_integers(lines * entries * width, -99, 99)), {lines, entries, width});
    const ig::array exact = ig::ones({lines, bins, width}, ig::int64);
    ig::scatter_add(exact, indices, values, {.axis = 1});
    for (const ig::dtype type : {ig::float32, ig::float64, ig::complex64}) {
      const ig::array totals = ig::ones(exact.shape(), type);
      ig::scatter_add(totals, indices, values.astype(type), {.axis = 1});
      EXPECT_TRUE(ig::all(totals == exact).item<bool>()) << entries << ' ' << type;
    }
  }
}

TEST_P(RepeatableSums, LeaveOtherElementsAsTheyAre) {
  for (const ig::dtype type : {ig::float32, ig::float64}) {
    const ig::array totals = ig::asarray({-0.0, 1.0, infinity}, type);
    ig::scatter_add(totals, ig::asarray({1}), 2);
    EXPECT_TRUE(holds(1 / totals(0), {-infinity}) && holds(totals, {-0.0, 3, infinity}));
  }
}

TEST_P(RepeatableSums, KeepSpecialValuesInTheirBins) {
  for (const ig::dtype type : {ig::float32, ig::float64}) {
    const auto tiny = static_cast<double>(limits_of(type).tiniest);
    const auto huge = static_cast<double>(limits_of(type).highest);
    const ig::array values = ig::asarray({infinity, 1.0, -infinity, -infinity, infinity, -infinity, quiet_nan,
                                          1.0, tiny, tiny, huge, huge, huge, -huge, 0.0, 0.0},
                                         type);
    EXPECT_TRUE(holds(sums_of(ig::arange(16) >> 1, values, 9),
                      {infinity, -infinity, quiet_nan, quiet_nan, 2 * tiny, infinity, 0, 0, 0}));
  }
}

}  // namespace
}  // namespace ingot_test::algorithm
