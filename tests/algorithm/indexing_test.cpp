#include "algorithm/model.hpp"

namespace ingot_test::algorithm {
namespace {

using ig::index_mode;
using ig::slice;

DEVICE_SUITE(IndexArrays);

constexpr ig::dtype one_of_each_width[] = {ig::boolean, ig::float16, ig::int32, ig::complex64,
                                           ig::complex128};

/// Reads, writes and adds through random indices with repeats, by both ways of indexing.
void check_indexing(ig::dtype type, const ig::dims& shape, int axis, std::int64_t entries, layout how,
                    ig::dtype index_type = ig::int64) {
  ig::dims selected = shape;
  selected[axis] = entries;
  for (const bool along : {false, true}) {
    SCOPED_TRACE(testing::Message() << type << shape << " axis " << axis << ", " << entries << " entries, "
                                    << how << ", along " << along);
    const ig::dims index_shape = along ? selected : ig::dims{entries};
    const integers numbers = draw_integers(element_count(index_shape), -shape[axis], shape[axis]);
    const integers places = (along ? taken_along : taken)(shape, axis, numbers);
    const guarded_array indices(host_of(numbers, index_type, index_shape), how);
    const guarded_array values(sample(type, selected, 1, domain::small), how);
    const guarded_array x(sample(type, shape, 2, domain::small), how);
    host_array expected = x.initial();

    EXPECT_TRUE(matches((along ? ig::take_along_axis : ig::take)(x.view(), indices.view(), {.axis = axis}),
                        picked(expected, places, selected)));

    (along ? ig::put_along_axis : ig::put)(x.view(), indices.view(), values.view(), {.axis = axis});
    for (std::size_t i = 0; i < places.size(); ++i) expected.values[places[i]] = values.initial().values[i];
    EXPECT_TRUE(x.holds(expected));

    for (const bool deterministic : {true, false}) {
      (along ? ig::scatter_add_along_axis : ig::scatter_add)(x.view(), indices.view(), values.view(),
                                                             {.axis = axis, .deterministic = deterministic});
      for (std::size_t i = 0; i < places.size(); ++i) {
        number& total = expected.values[places[i]];
        total = joined(type == ig::boolean ? ig::combine::max : ig::combine::sum, type, total,
                       values.initial().values[i]);
      }
      EXPECT_TRUE(x.holds(expected));
    }
    EXPECT_TRUE(indices.unchanged() && values.unchanged());
  }
}

TEST_P(IndexArrays, EveryType) {
  for (const ig::dtype type : ig::all_dtypes) check_indexing(type, {3, 9, 4}, 1, 13, layout::contiguous);
}

TEST_P(IndexArrays, AFewWritesNeedNoTableOfALongAxis) {
  constexpr std::int64_t length = 1 << 24;
  const ig::array x = ig::zeros({length}, ig::int8);
  const ig::array indices = ig::asarray(integers{5, -1, 5, length - 1, 0});
  const ig::array values = ig::asarray({1, 2, 4, 8, 16});
  const auto named = [&] { return ig::take(x, ig::asarray({0, 5, -1})); };
  ig::eval(x);
  ig::reset_peak_memory();
  const std::int64_t before = ig::memory_stats().bytes_in_use;
  ig::put(x, indices, values);
  EXPECT_TRUE(holds(named(), {16, 4, 8}));
  ig::scatter_add(x, indices, values);
  EXPECT_TRUE(holds(named(), {32, 9, 18}));
  ig::scatter_add(x, indices, values, {.mode = index_mode::clip});
  EXPECT_TRUE(holds(named(), {50, 14, 26}));
  EXPECT_LT(ig::memory_stats().peak_bytes_in_use - before, length);
  EXPECT_TRUE(holds(ig::count_nonzero(x), {3}));
}

TEST_P(IndexArrays, CoordinatesDoNotCopyAStridedView) {
  const ig::array whole = ig::reshape(ig::arange(1'000'000), {1000, 1000});
  // Element (i, j) is 1000 * (999 - j) + 1 + i.
  const ig::array view = ig::transpose(ig::flip(whole, 0)(slice(), slice(1, -1)));
  const ig::array i = ig::asarray({0, -1, 0});
  const ig::array j = ig::asarray({-1, 0, 999});
  ig::eval(whole);
  ig::reset_peak_memory();
  const std::int64_t before = ig::memory_stats().bytes_in_use;
  EXPECT_TRUE(holds(view(i, j), {1, 999'998, 1}));
  view(i, j) += ig::asarray({10, 20, 30});
  EXPECT_LT(ig::memory_stats().peak_bytes_in_use - before, whole.size());
  EXPECT_TRUE(holds(whole(ig::asarray({0, 0, 999}), ig::asarray({0, 1, 998})), {0, 31, 1'000'018}));
  EXPECT_FAILS(index, "998", view(i + 998, j) = 0);
  const ig::array repeated = ig::broadcast_to(whole(1), {2, 1000});
  EXPECT_TRUE(holds(repeated(i, j), {1999, 1000, 1999}));
  EXPECT_THROW(repeated(i, j) = 0, ig::error);
}

TEST_P(IndexArrays, EveryWidthOfVector) {
  for (const ig::dtype type : one_of_each_width)
    check_indexing(type, {100}, 0, 333, layout::offset, ig::int32);
}

TEST_P(IndexArrays, WholeRowsOfASubMatrix) {
  const ig::array x = upload(counting({2, 3, 8}))(slice(), slice(), slice(1, 7));
  EXPECT_TRUE(has(ig::take(x, ig::asarray({-1}), {.axis = 1}), {2, 1, 6},
                  {17, 18, 19, 20, 21, 22, 41, 42, 43, 44, 45, 46}));
  EXPECT_FAILS(index, "index 3", ig::take(x, ig::asarray({0, 3}), {.axis = 1}));
}

TEST_P(IndexArrays, EveryLayoutAndAxis) {
  for (const layout how : writable_layouts) {
    for (const int axis : {0, 1, 2}) check_indexing(ig::float32, {4, 5, 6}, axis, 7, how);
  }
}

TEST_P(IndexArrays, FewEntriesOfALongAxisAndManyOfAShortOne) {
  for (const ig::dtype type : {ig::float32, ig::int16, ig::complex128}) {
    check_indexing(type, {2, 400, 3}, 1, 60, layout::stepped);
    check_indexing(type, {5}, 0, 70'000, layout::contiguous);
  }
  check_indexing(ig::float64, {30'000}, 0, 70'000, layout::contiguous);
  check_indexing(ig::int64, {50, 64}, 0, 80, layout::contiguous);
  check_indexing(ig::int64, {50, 64}, 0, 45, layout::contiguous);
  check_indexing(ig::int64, {50'000}, 0, 45'000, layout::contiguous);
}

TEST_P(IndexArrays, EveryIndexType) {
  for (const ig::dtype type : types_where(ig::is_integer)) {
    EXPECT_TRUE(holds(ig::take(ig::arange(200), ig::asarray({127, 0}, type)), {127, 0}));
  }
}

TEST_P(IndexArrays, ShapesOfResults) {
  const ig::array x = upload(counting({2, 3}));
  EXPECT_TRUE(has(ig::take(x, ig::asarray({{5, 0}, {1, -2}})), {2, 2}, {5, 0, 1, 4}));
  EXPECT_TRUE(has(ig::take(x, ig::asarray(1), {.axis = -1}), {2}, {1, 4}));
  EXPECT_TRUE(has(ig::take(x, ig::zeros({0, 4}, ig::int32), {.axis = 0}), {0, 4, 3}, {}));
  EXPECT_TRUE(has(ig::take_along_axis(x, ig::reshape(ig::asarray({2, 0}), {1, 2})), {2, 2}, {2, 0, 5, 3}));
  EXPECT_TRUE(
      has(ig::take_along_axis(x(slice(1)), ig::reshape(ig::asarray({2, 1}), {2, 1})), {2, 1}, {2, 1}));
}

TEST_P(IndexArrays, WrapAndClip) {
  const ig::array x = ig::asarray({10, 11, 12});
  const ig::array indices = ig::asarray<std::int64_t>({-4, -1, 3, 7, INT64_MIN, INT64_MAX});
  EXPECT_TRUE(holds(ig::take(x, indices, {.mode = index_mode::wrap}), {12, 12, 10, 11, 11, 11}));
  EXPECT_TRUE(holds(ig::take(x, indices, {.mode = index_mode::clip}), {10, 10, 12, 12, 10, 12}));
  EXPECT_TRUE(holds(ig::take(x, ig::asarray({UINT64_MAX}), {.mode = index_mode::wrap}), {10}));
  ig::scatter_add(x, indices, 100, {.mode = index_mode::wrap});
  EXPECT_TRUE(holds(x, {110, 311, 212}));
}

TEST_P(IndexArrays, AnIndexOutOfRangeWritesNothing) {
  const guarded_array x(counting({4}, ig::float32), layout::contiguous);
  for (const ig::array& indices :
       {ig::asarray({0, 4}), ig::asarray({0, -5}), ig::asarray<std::int64_t>({0, INT64_MIN}),
        ig::asarray<std::uint64_t>({0, UINT64_MAX}), ig::asarray<std::uint32_t>({0, UINT32_MAX})}) {
    EXPECT_FAILS(index, "number 1", ig::take(x.view(), indices));
    EXPECT_FAILS(index, "length 4", ig::take_along_axis(x.view(), indices));
    EXPECT_FAILS(index, "put", ig::put(x.view(), indices, 9));
    EXPECT_FAILS(index, "scatter_add", ig::scatter_add(x.view(), indices, 9));
    EXPECT_FAILS(index, "out of range", x.view()(indices) = 9);
    EXPECT_FAILS(index, "out of range", ig::take(ig::zeros({4, 0}), indices, {.axis = 0}));
  }
  EXPECT_FAILS(index, "empty", ig::take(ig::zeros({0}), ig::asarray({0}), {.mode = index_mode::clip}));
  EXPECT_TRUE(x.unchanged());
}

TEST_P(IndexArrays, ShortAndLongWritesAgree) {
  for (const std::int64_t length : {2048, 2049, 70'001}) {
    check_indexing(ig::float64, {length}, 0, length, layout::contiguous);
    check_indexing(ig::float32, {3, length / 6, 2}, 1, length / 5, layout::contiguous, ig::int32);
  }
}

TEST_P(IndexArrays, OneBadIndexAmongManyWritesNothingAndSpoilsNoLaterCall) {
  for (const std::int64_t length : {3000, 300'000, 1'100'000}) {
    const ig::array x = ig::eval(ig::ones({length}, ig::float32));
    const ig::array values = ig::arange(length, ig::float32);
    for (const std::int64_t place : {std::int64_t{0}, length / 2, length - 1}) {
      ig::array indices = ig::arange(length);
      indices(place) = length;
      for (const bool deterministic : {true, false}) {
        EXPECT_FAILS(index, "out of range", ig::put(x, indices, values, {.deterministic = deterministic}));
        EXPECT_FAILS(index, "out of range",
                     ig::scatter_add(x, indices, values, {.deterministic = deterministic}));
        EXPECT_EQ(ig::count_nonzero(x == 1).item<std::int64_t>(), length);
      }
    }
    ig::scatter_add(x, ig::arange(length), values);
    EXPECT_EQ(ig::count_nonzero(x == values + 1).item<std::int64_t>(), length);
  }
}

TEST_P(IndexArrays, RefusesBadArguments) {
  const ig::array x = ig::zeros({2, 3}, ig::int32);
  const ig::array indices = ig::asarray({0, 1});
  EXPECT_FAILS(type, "integers", ig::take(x, ig::asarray({0.0})));
  EXPECT_FAILS(type, "integers", ig::take(x, ig::asarray({true})));
  EXPECT_FAILS(shape, "rank", ig::take_along_axis(x, indices));
  EXPECT_FAILS(shape, "(3,)", ig::put(x, indices, x(0)));
  EXPECT_FAILS(type, "float64", ig::put(x, indices, 0.5));
  EXPECT_FAILS(value, "broadcast", ig::put(ig::broadcast_to(x, {2, 2, 3}), indices, 1));
}

TEST_P(IndexArrays, TheTargetMayBeItsOwnIndicesAndValues) {
  const integers before = draw_integers(50'000, 0, 50'000);
  integers expected = before;
  for (std::size_t i = 0; i < before.size(); ++i) expected[before[i]] = before[before.size() - 1 - i];
  const ig::array x = ig::asarray(before);
  const ig::array pending = x + 0;
  ig::put(x, x, ig::flip(x));
  EXPECT_TRUE(integers_of(x) == expected);
  EXPECT_TRUE(integers_of(pending) == before);
}

TEST_P(IndexArrays, UncheckedModesAndScansCanBeReplayed) {
  ig::array indices = ig::asarray({2, 2, 0});
  ig::array result = ig::eval(ig::zeros({3}));
  ig::recording steps = ig::record([&] {
    const ig::array bins = ig::zeros({3});
    ig::scatter_add(bins, indices, 1.5, {.mode = index_mode::clip});
    result.assign(ig::take(ig::cumulative_sum(bins), indices, {.mode = index_mode::wrap}));
  });
  EXPECT_TRUE(holds(result, {4.5, 4.5, 1.5}));
  indices.assign(ig::asarray({0, 1, 0}));
  steps.replay();
  EXPECT_TRUE(holds(result, {3, 4.5, 3}));
  EXPECT_FAILS(value, "wrap or clip", ig::record([&] { ig::take(result, indices); }));
}

TEST_P(IndexArrays, LongerSumsCanBeReplayed) {
  const ig::array totals = ig::eval(ig::zeros({50'000}));
  const ig::array indices = ig::eval(ig::arange(100'000));
  ig::recording steps =
      ig::record([&] { ig::scatter_add(totals, indices, 1.5, {.mode = index_mode::wrap}); });
  steps.replay();
  steps.replay();
  EXPECT_TRUE(ig::all(totals == 9).item<bool>());
}

}  // namespace
}  // namespace ingot_test::algorithm
