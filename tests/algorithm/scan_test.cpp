#include "algorithm/model.hpp"

namespace ingot_test::algorithm {
namespace {

using ig::combine;
using ig::slice;

DEVICE_SUITE(Scans);

constexpr ig::array (*scans[])(const ig::array&, const ig::scan_options&) = {
    ig::cumulative_sum, ig::cumulative_prod, ig::cumulative_min, ig::cumulative_max};

ig::dtype default_type(combine how, ig::dtype type) {
  if (how >= combine::min || is_inexact(type)) return type;
  return ig::is_unsigned_integer(type) ? ig::uint64 : ig::int64;
}

number identity(combine how, ig::dtype type) {
  if (how <= combine::prod) return how == combine::prod ? 1 : 0;
  if (is_inexact(type)) return how == combine::min ? infinity : -infinity;
  return how == combine::min ? limits_of(type).highest : limits_of(type).lowest;
}

void check_scan(combine how, const host_array& x, const ig::scan_options& options,
                layout place = layout::contiguous) {
  const ig::dtype type = options.dtype.value_or(default_type(how, x.type));
  const number initial = options.initial ? number(options.initial->real()) : identity(how, type);
  SCOPED_TRACE(testing::Message() << "scan " << static_cast<int>(how) << ", axis " << *options.axis
                                  << ", exclusive " << options.exclusive);
  check({"scan",
         [&](const arrays& in) { return scans[static_cast<int>(how)](in[0], options); },
         [&](const host_arrays& in) {
           return scanned(in[0], how, *options.axis, type, initial, options.exclusive,
                          options.include_initial);
         },
         {.epsilons = how == combine::prod ? 8.0 : 0.0}},
        {x}, place);
}

TEST_P(Scans, SumsAndProductsOfEveryType) {
  for (const ig::dtype type : ig::all_dtypes) {
    const host_array x = sample(type, {5, 7}, 1, domain::small);
    for (const int axis : {0, 1}) {
      check_scan(combine::sum, x, {.axis = axis});
      check_scan(combine::prod, x, {.axis = axis, .exclusive = true});
    }
  }
}

TEST_P(Scans, ProductsLeaveTheRangeOnlyWhereTheirValuesDo) {
  for (const ig::dtype type : {ig::float32, ig::float64}) {
    const int step = type == ig::float32 ? 100 : 1000;
    const double up = std::ldexp(1.0, step);
    // Far down, then up twice and down twice over and over, so that many stretches overflow or vanish.
    const ig::array x = ig::tile(ig::asarray({1 / up, up, up, 1 / up}, type), {50'000});
    const ig::array expected = ig::tile(ig::asarray({1 / up, 1.0, up, 1.0}, type), {50'000});
    EXPECT_TRUE(ig::all(ig::cumulative_prod(x) == expected).item<bool>());
    EXPECT_TRUE(holds(ig::prod(x), {1}));

    const ig::array beyond = ig::asarray({up, -up, 1 / up, 0.0, infinity}, type);
    EXPECT_TRUE(holds(ig::cumulative_prod(beyond), {up, -infinity, -up, 0, quiet_nan}));
    EXPECT_TRUE(holds(ig::cumulative_prod(beyond, {.exclusive = true, .initial = 2}),
                      {2, 2 * up, -infinity, -2 * up, 0}));

    ig::array growth = ig::full({200'000}, 1.01, type);
    EXPECT_TRUE(holds(ig::prod(growth), {infinity}));
    growth(0) = 0;
    EXPECT_FALSE(ig::any(ig::cumulative_prod(growth)).item<bool>());
    EXPECT_TRUE(holds(ig::prod(growth), {0}));
  }
  const float tiny = std::numeric_limits<float>::denorm_min();
  EXPECT_TRUE(holds(ig::prod(ig::asarray({tiny, 0x1p100F, tiny, 0x1p100F, 0x1p99F})), {2}));
}

TEST_P(Scans, ExtremesOfEveryOrderedType) {
  for (const ig::dtype type : types_where([](ig::dtype each) { return !ig::is_complex(each); })) {
    for (const int axis : {0, 1}) {
      check_scan(combine::min, sample(type, {9, 37}), {.axis = axis, .include_initial = true});
      check_scan(combine::max, sample(type, {9, 37}), {.axis = axis, .exclusive = true});
    }
  }
}

TEST_P(Scans, EveryLayoutAndAxis) {
  for (const layout how : all_layouts) {
    if (how == layout::scalar) continue;
    const host_array x = sample(ig::float32, shape_in(how, {3, 5, 7}), 2, domain::small);
    for (const int axis : {0, 1, 2})
      check_scan(combine::sum, x, {.axis = axis, .include_initial = axis != 1, .initial = 4}, how);
    check_scan(combine::sum, sample(ig::float32, shape_in(how, {20'001}), 3, domain::small), {.axis = 0},
               how);
  }
}

TEST_P(Scans, ShapesAcrossTileAndChunkBorders) {
  const std::vector<ig::dims> shapes = {{1, 1},      {1, 8191}, {1, 8192}, {1, 8193},   {3, 4096},
                                        {2, 70'001}, {5000, 2}, {3001, 3}, {24'000, 5}, {300, 1025}};
  for (const ig::dims& shape : shapes) {
    const host_array x = sample(ig::int32, shape, 4);
    for (const int axis : {0, 1})
      check_scan(combine::sum, x,
                 {.axis = axis, .dtype = ig::int32, .include_initial = shape[0] % 2 == 1, .initial = -7});
  }
}

TEST_P(Scans, IntegersWrapInTheTypeAskedFor) {
  for (const ig::dtype type : {ig::int8, ig::uint16, ig::uint32, ig::uint64}) {
    check_scan(
        combine::sum, sample(ig::int64, {70'000}),
        {.axis = 0,
         .dtype = type,
         .initial = static_cast<std::uint64_t>(limits_of(type).highest) >> (type == ig::uint64 ? 12 : 0)});
  }
}

TEST_P(Scans, LongVectorsReachEveryLevelOfTheLookBack) {
  // On a GPU, more than 32^3 tiles.
  const std::int64_t count = on_gpu() ? 140'000'001 : 1'000'001;
  const ig::array n = ig::arange(count);
  const ig::array triangular = n * (n + 1) >> 1;
  EXPECT_TRUE(ig::all(ig::cumulative_sum(n) == triangular).item<bool>());
  const ig::array rows = ig::cumulative_sum(ig::ones({3, count / 3}, ig::int64), {.axis = 1});
  EXPECT_TRUE(ig::all(rows == n(slice(count / 3)) + 1).item<bool>());
}

TEST_P(Scans, FloatSumsRepeatBitForBit) {
  const ig::array x =
      upload(sample(ig::float32, {1'000'000})) * ig::exp(4 * upload(sample(ig::float32, {1'000'000}, 1)));
  const std::vector<float> first = ig::cumulative_sum(x).to_vector<float>();
  for (int again = 1; again < 20; ++again) EXPECT_TRUE(ig::cumulative_sum(x).to_vector<float>() == first);
}

TEST_P(Scans, FloatSumsDoNotDrift) {
  for (const ig::dtype type : {ig::float32, ig::float64}) {
    for (const ig::dims& shape : {ig::dims{3'000'000, 1}, ig::dims{300'000, 3}}) {
      const ig::array tenths = ig::full(shape, 0.1, type);
      const ig::array exact = ig::reshape(ig::arange(shape[0], type) + 1, {-1, 1}) * tenths;
      const ig::array error = ig::abs(ig::cumulative_sum(tenths, {.axis = 0}) - exact) / exact;
      EXPECT_LT(ig::max(error).item<double>(), 4 * limits_of(type).epsilon) << type << shape;
    }
  }
}

TEST_P(Scans, NanStaysFromItsPlaceOn) {
  for (int place = 0; place < 3; ++place) {
    std::vector<double> values = {2, 5, 7};
    values[place] = quiet_nan;
    numbers expected(values.begin(), values.end());
    std::fill(expected.begin() + place, expected.end(), quiet_nan);
    EXPECT_TRUE(holds(ig::cumulative_max(ig::asarray(values)), expected));
  }
  const ig::array x = ig::where(ig::arange(200'000) == 77'777, quiet_nan, ig::ones({200'000}, ig::float32));
  for (const auto scan : scans) {
    EXPECT_EQ(ig::count_nonzero(scan(x, {}) > 0).item<int>(), 77'777);
    const ig::array columns = scan(ig::reshape(x, {-1, 2}), {.axis = 0});
    EXPECT_TRUE(holds(ig::count_nonzero(columns > 0, {.axis = 0}), {100'000, 38'888}));
  }
}

TEST_P(Scans, AnInfinityStaysInItsOwnRow) {
  const ig::array x = ig::asarray({{1.0, infinity, 1.0}, {1.0, 2.0, 3.0}});
  EXPECT_TRUE(holds(ig::cumulative_sum(x, {.axis = 1, .exclusive = true}), {0, 1, infinity, 0, 1, 3}));
}

TEST_P(Scans, RefusesBadArguments) {
  const ig::array x = ig::ones({2, 3}, ig::int8);
  EXPECT_FAILS(shape, "needs an axis", ig::cumulative_sum(x));
  EXPECT_FAILS(index, "cumulative_max", ig::cumulative_max(x, {.axis = 2}));
  EXPECT_FAILS(type, "boolean", ig::cumulative_sum(x(0), {.dtype = ig::boolean}));
  EXPECT_FAILS(type, "complex64", ig::cumulative_min(x(0).astype(ig::complex64)));
  EXPECT_FAILS(type, "float64", ig::cumulative_sum(x(0), {.initial = 0.5}));
  EXPECT_FAILS(value, "300", ig::cumulative_max(x(0), {.initial = 300}));
  EXPECT_FAILS(value, "both", ig::cumulative_sum(x(0), {.exclusive = true, .include_initial = true}));
}

TEST_P(Scans, ReduceStartsFromTheInitialValue) {
  const ig::array x = ig::asarray({{1, 5}, {3, 2}});
  EXPECT_TRUE(has(ig::reduce(x, combine::sum, 10), {}, {21}));
  EXPECT_TRUE(has(ig::reduce(x, combine::prod, 2, {.axis = 0}), {2}, {6, 20}));
  EXPECT_TRUE(has(ig::reduce(x, combine::max, 4, {.axis = 1, .keepdims = true}), {2, 1}, {5, 4}));
  EXPECT_TRUE(has(ig::reduce(x, combine::min, ig::asarray({0, 9}), {.axis = 0}), {2}, {0, 2}));
  EXPECT_TRUE(has(ig::reduce(x(slice(0)), combine::min, 8, {.axis = 0}), {2}, {8, 8}));
  EXPECT_FAILS(type, "reduce", ig::reduce(x, combine::sum, 0.5));
}

TEST_P(Scans, ReduceByKeyTotalsEachRun) {
  for (const std::int64_t odds : {1, 3, 500, 100'000}) {
    const std::int64_t count = 50'003;
    integers keys = draw_integers(count, 0, odds);
    for (std::int64_t i = 0, key = 0; i < count; ++i) keys[i] = key = (key + (keys[i] == 0)) % 3;
    for (const auto& [how, type] : {std::pair(combine::sum, ig::float32),
                                    {combine::sum, ig::int16},
                                    {combine::prod, ig::uint8},
                                    {combine::min, ig::float64},
                                    {combine::max, ig::int32}}) {
      const host_array values =
          sample(type, {count}, 5, how == combine::sum ? domain::small : domain::ordinary);
      integers run_keys;
      host_array totals{default_type(how, type), {0}, {}};
      for (std::int64_t i = 0; i < count; ++i) {
        if (i == 0 || keys[i] != keys[i - 1]) {
          run_keys.push_back(keys[i]);
          totals.values.push_back(identity(how, totals.type));
          ++totals.shape[0];
        }
        totals.values.back() = joined(how, totals.type, totals.values.back(), values.values[i]);
      }
      const auto result = ig::reduce_by_key(ig::asarray(keys), upload(values), how);
      EXPECT_TRUE(integers_of(result.keys) == run_keys);
      EXPECT_TRUE(matches(result.values, totals)) << odds << " " << type;
    }
  }
  EXPECT_TRUE(has(ig::reduce_by_key(ig::zeros({0}), ig::zeros({0})).values, {0}, {}));
  EXPECT_FAILS(shape, "(3,)", ig::reduce_by_key(ig::zeros({2}), ig::zeros({3})));
}

TEST(RunningProducts, OnTheCpuAZeroStaysZero) {
  for (const ig::dims& shape : {ig::dims{200'000}, ig::dims{2000, 300}}) {
    const ig::array x = ig::full(shape, 2, ig::float32, ig::cpu);
    x(0) = 0;
    EXPECT_TRUE(holds(ig::count_nonzero(ig::cumulative_prod(x, {.axis = 0})), {0}));
  }
}

}  // namespace
}  // namespace ingot_test::algorithm
