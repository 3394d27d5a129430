#include "model.hpp"

namespace ingot_test::order {
namespace {

DEVICE_SUITE(Quantile);
DEVICE_SUITE(LargeQuantile);

using method = ig::quantile_method;

/// The linear quantiles of a run of values, by the definition.
numbers exact_quantiles(const numbers& run, const std::vector<double>& levels) {
  if (std::ranges::any_of(run, is_nan)) return numbers(levels.size(), quiet_nan);
  std::vector<long double> sorted;
  for (const number value : run) sorted.push_back(value.real());
  std::sort(sorted.data(), sorted.data() + sorted.size());
  numbers found;
  for (const double q : levels) {
    const double place = q * static_cast<double>(sorted.size() - 1);
    const long double low = sorted[static_cast<std::size_t>(place)];
    const long double high = sorted[static_cast<std::size_t>(std::ceil(place))];
    found.emplace_back(low + (high - low) * (place - std::floor(place)));
  }
  return found;
}

void check_rows(pattern kind, ig::dtype type, std::int64_t rows, std::int64_t length) {
  const std::vector<double> levels = {0, 1e-4, 0.25, 0.5, 0.777, 0.9999, 1};
  const ig::array x = patterned(kind, type, {rows, length});
  const numbers values = download(x).values;
  host_array expected{ig::is_floating(type) ? type : ig::float64, {rows, levels.size()}, {}};
  for (auto row = values.begin(); row != values.end(); row += length) {
    for (const number each : exact_quantiles({row, row + length}, levels)) expected.values.push_back(each);
  }
  EXPECT_TRUE(
      matches(ig::transpose(ig::quantile(x, levels, {.axis = 1})), expected, {.epsilons = 2, .floor = 1}))
      << label(x, kind);
}

TEST_P(Quantile, MethodsAreNumPys) {
  const ig::array x = ig::asarray({40, 10, 30, 20, 80});
  const std::vector<double> levels = {0.125, 0.375, 0.5, 0.9375};
  const auto by = [&](method how) { return ig::quantile(x, levels, {.method = how}); };
  EXPECT_TRUE(has(by(method::linear), {4}, {15, 25, 30, 70}));
  EXPECT_TRUE(holds(by(method::lower), {10, 20, 30, 40}));
  EXPECT_TRUE(holds(by(method::higher), {20, 30, 30, 80}));
  EXPECT_TRUE(holds(by(method::nearest), {10, 30, 30, 80}));
  EXPECT_TRUE(holds(by(method::midpoint), {15, 25, 30, 60}));
  EXPECT_EQ(by(method::linear).dtype(), ig::float64);
  EXPECT_EQ(by(method::nearest).dtype(), ig::int32);
  EXPECT_TRUE(has(ig::quantile(x, {0.5}), {1}, {30}));
  EXPECT_TRUE(has(ig::quantile(x, 1), {}, {80}));
}

TEST_P(Quantile, MedianOverAnyAxesInAnyLayout) {
  for (const ig::dims& axes : {ig::dims{1}, ig::dims{0, 2}, ig::dims{0, 1, 2}}) {
    const operation median = {.name = "median",
                              .call = [&](const arrays& x) { return ig::median(x[0], {.axis = axes}); },
                              .reference =
                                  [&](const host_arrays& x) {
                                    return map_axes(x[0], axes, ig::float32, [](const numbers& run) {
                                      return exact_quantiles(run, {0.5})[0];
                                    });
                                  }};
    check_over(median, {{3, 6, 5}}, {ig::float32}, writable_layouts);
  }
  const ig::array x = ig::ones({2, 3, 4});
  EXPECT_EQ(ig::median(x, {.axis = -2, .keepdims = true}).shape(), ig::dims(2, 1, 4));
  EXPECT_EQ(ig::quantile(x, {0.1, 0.2}, {.keepdims = true}).shape(), ig::dims(2, 1, 1, 1));
  EXPECT_TRUE(has(ig::median(ig::asarray(3)), {}, {3}));
}

TEST_P(Quantile, EveryType) {
  for (const ig::dtype type : ordered_types()) {
    check_rows(pattern::spread, type, 2, 1502);
    check_rows(pattern::spread, type, 2, 17002);
  }
}

TEST_P(Quantile, EveryPatternInALongRow) {
  for (const pattern kind : all_patterns) check_rows(kind, ig::float32, 1, 150000);
}

TEST_P(Quantile, EveryPatternInSeveralRows) {
  for (const pattern kind : all_patterns) {
    check_rows(kind, ig::float64, 3, 20002);
    check_rows(kind, ig::int16, 3, 20002);
    check_rows(kind, ig::float32, 40, 30);
  }
}

TEST_P(Quantile, EveryPatternInMiddlingRows) {
  for (const pattern kind : all_patterns) {
    for (const std::int64_t length : {65, 1024, 1025, 16384}) check_rows(kind, ig::float32, 5, length);
    check_rows(kind, ig::uint8, 5, 512);
    check_rows(kind, ig::float64, 2, 16383);
  }
}

TEST_P(Quantile, PicksExactElementsOfWideIntegers) {
  for (const pattern kind : {pattern::any_bits, pattern::tied}) {
    const ig::array x = patterned(kind, ig::int64, {40001});
    const positions_list order = stable_order(x, false, x.size());
    EXPECT_TRUE(gathered(ig::quantile(x, {0, 0.25, 0.5, 1}, {.method = method::nearest}), x,
                         {order[0], order[10000], order[20000], order[40000]}));
  }
}

TEST_P(Quantile, ManyLevelsAtOnce) {
  const std::vector<double> levels = ig::linspace(0, 1, 17).to_vector<double>();
  EXPECT_TRUE(matches(ig::quantile(ig::flip(ig::arange(16001)), levels), 1000.0 * ig::arange(17)));
}

TEST_P(Quantile, OneNanOfEitherSignSpoilsOnlyItsRow) {
  for (const std::int64_t length : {5, 3001, 30001}) {
    for (const ig::dtype type : types_where(ig::is_floating)) {
      const ig::array x = ig::ones({3, length}, type);
      x(0, 1) = quiet_nan;
      x(2, -1) = -quiet_nan;
      EXPECT_TRUE(holds(ig::median(x, {.axis = 1}), {quiet_nan, 1, quiet_nan}));
      EXPECT_TRUE(holds(ig::quantile(x, 0, {.axis = 1, .method = method::lower}), {quiet_nan, 1, quiet_nan}));
    }
  }
}

TEST_P(Quantile, ExtremeValuesNeitherOverflowNorVanish) {
  const double most = std::numeric_limits<double>::max();
  const double least = std::numeric_limits<double>::denorm_min();
  const ig::array x =
      ig::asarray({{most, most}, {-most, most}, {least, least}, {1.0, infinity}, {-infinity, -infinity}});
  EXPECT_TRUE(holds(ig::median(x, {.axis = 1}), {most, 0, least, infinity, -infinity}));
  EXPECT_TRUE(holds(ig::median(ig::asarray({1.0, 2.0, infinity})), {2}));
}

TEST_P(Quantile, EmptyArraysAndBadArguments) {
  const ig::array none = ig::ones({2, 0}, ig::int32);
  EXPECT_TRUE(has(ig::median(none, {.axis = 1}), {2}, {quiet_nan, quiet_nan}));
  EXPECT_TRUE(has(ig::median(none, {.axis = 0}), {0}, {}));
  EXPECT_FAILS(shape, "(2, 0)", ig::quantile(none, 0.5, {.method = method::lower}));
  const ig::array x = ig::ones({3});
  EXPECT_TRUE(has(ig::quantile(x, std::vector<double>()), {0}, {}));
  EXPECT_FAILS(value, "1.5", ig::quantile(x, {0.5, 1.5}));
  EXPECT_FAILS(value, "nan", ig::quantile(x, quiet_nan));
  EXPECT_FAILS(index, "axis 1", ig::median(x, {.axis = 1}));
  EXPECT_FAILS(type, "complex64", ig::median(x.astype(ig::complex64)));
}

TEST_P(LargeQuantile, PermutationsOfKnownValues) {
  for (const std::int64_t length : {1 << 12, 1 << 24}) {
    const ig::array place = ig::reshape(ig::arange(1 << 24), {-1, length});
    const ig::array x = (place * 7654321 % length).astype(ig::float32) - length / 2;
    EXPECT_TRUE(ig::all(ig::median(x, {.axis = 1}) == -0.5).item<bool>());
    const auto [values, indices] = ig::top_k(x, 100);
    EXPECT_TRUE(ig::all(values == length / 2 - 1 - ig::arange(100)).item<bool>());
    EXPECT_TRUE(ig::all(indices * 7654321 % length - length / 2 == values).item<bool>());
  }
}

}  // namespace
}  // namespace ingot_test::order
