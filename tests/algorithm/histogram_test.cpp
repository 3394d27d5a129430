#include "algorithm/model.hpp"

namespace ingot_test::algorithm {
namespace {

DEVICE_SUITE(Histograms);

/// The counts that the result's own edges call for.
void expect_counts(const ig::array& x, const ig::histogram_result& result) {
  const std::vector<double> edges = result.edges.to_vector<double>();
  integers counts(edges.size() - 1);
  for (const double value : x.to_vector<double>()) {
    if (value >= edges.front() && value <= edges.back())
      ++counts[std::upper_bound(edges.begin(), edges.end() - 1, value) - edges.begin() - 1];
  }
  EXPECT_TRUE(matches(result.counts, host_of(counts, ig::int64, {counts.size()})))
      << x.dtype() << " from " << edges[0];
}

TEST_P(Histograms, BincountOverFewBinsAndMany) {
  for (const auto& [type, bins] : {std::pair(ig::boolean, 2),
                                   {ig::uint8, 256},
                                   {ig::int16, 1},
                                   {ig::int32, 3000},
                                   {ig::uint32, 12'288},
                                   {ig::int64, 500'000}}) {
    integers x = draw_integers(150'001, 0, bins);
    x[5] = bins - 1;
    const integers weights = draw_integers(std::ssize(x), -9, 9, 1);
    integers counts(bins);
    integers sums(bins);
    for (std::size_t i = 0; i < x.size(); ++i) {
      ++counts[x[i]];
      sums[x[i]] += weights[i];
    }
    const ig::array given = ig::asarray(x, type);
    EXPECT_TRUE(matches(ig::bincount(given), host_of(counts, ig::int64, {bins}))) << type;
    EXPECT_TRUE(matches(ig::bincount(given, {.weights = ig::asarray(weights, ig::int8)}),
                        host_of(sums, ig::int64, {bins})))
        << type;
    EXPECT_TRUE(matches(ig::bincount(given, {.weights = ig::asarray(weights, ig::float32)}),
                        host_of(sums, ig::float32, {bins})))
        << type;
  }
  EXPECT_TRUE(holds(ig::bincount(ig::asarray({1}), {.minlength = 3}), {0, 1, 0}));
  EXPECT_TRUE(has(ig::bincount(ig::zeros({0}, ig::int32)), {0}, {}));
}

TEST_P(Histograms, EqualBinsOfEveryRealType) {
  for (const ig::dtype type : types_where([](ig::dtype each) { return !ig::is_complex(each); })) {
    const ig::array x = upload(sample(type, {7, 301}));
    const ig::histogram_result result = ig::histogram(ig::transpose(x), 37);
    expect_counts(x, result);
    EXPECT_EQ(ig::sum(result.counts).item<std::int64_t>(), x.size());
  }
}

TEST_P(Histograms, ValuesOnAndBesideEachEdge) {
  const ig::histogram_range ranges[] = {{0, 1}, {-0.7, 0.1}, {1000, 1000.01}, {-3e38, 3e38}, {0, 1e-40}};
  for (const ig::dtype type : {ig::float32, ig::float64}) {
    for (const ig::histogram_range range : ranges) {
      for (const std::int64_t bins : {1, 10, 999, 20'000}) {
        const ig::array edges = ig::histogram(ig::zeros({0}, type), bins, {.range = range}).edges;
        const auto step = static_cast<double>(limits_of(type).epsilon);
        const ig::array x = ig::concat({edges, edges * (1 - step), edges * (1 + step), edges * (1 - 9 * step),
                                        edges * (1 + 9 * step), upload(special_values(type))});
        expect_counts(x, ig::histogram(x, bins, {.range = range}));
      }
    }
  }
}

TEST_P(Histograms, GivenEdgesWeightsAndDensity) {
  const ig::array x = ig::asarray({0.0F, 0.5F, 1.0F, 3.0F, 4.0F, -1.0F});
  const ig::array edges = ig::asarray({0, 1, 3});
  EXPECT_TRUE(holds(ig::histogram(x, edges).counts, {2, 2}));
  EXPECT_TRUE(holds(ig::histogram(x, edges, {.weights = x}).counts, {0.5, 4}));
  EXPECT_TRUE(holds(ig::histogram(x, edges, {.density = true}).counts, {0.5, 0.25}));
  EXPECT_TRUE(holds(ig::histogram(x, ig::asarray({-infinity, 1.0, 1.0, infinity})).counts, {3, 0, 3}));
  EXPECT_TRUE(holds(ig::histogram(x, 5).edges, {-1, 0, 1, 2, 3, 4}));
  EXPECT_TRUE(holds(ig::histogram(ig::ones({3}), 2).edges, {0.5, 1, 1.5}));
}

TEST_P(Histograms, RefusesBadArguments) {
  const ig::array x = ig::asarray({1, -2});
  EXPECT_FAILS(value, "-2", ig::bincount(x));
  EXPECT_FAILS(size, "too many", ig::bincount(ig::asarray({UINT64_MAX})));
  EXPECT_FAILS(type, "float64", ig::bincount(ig::ones({2})));
  EXPECT_FAILS(shape, "(3,)", ig::bincount(x * x, {.weights = ig::ones({3})}));
  EXPECT_FAILS(value, "0 bins", ig::histogram(x, 0));
  EXPECT_FAILS(value, "finite", ig::histogram(ig::asarray({1.0, quiet_nan})));
  EXPECT_FAILS(value, "finite", ig::histogram(x, 3, {.range = {{2, 1}}}));
  EXPECT_FAILS(value, "decrease", ig::histogram(x, x));
  EXPECT_FAILS(type, "complex", ig::histogram(x.astype(ig::complex64)));
}

}  // namespace
}  // namespace ingot_test::algorithm
