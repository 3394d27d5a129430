#include "model.hpp"

namespace ingot_test::order {
namespace {

DEVICE_SUITE(Sort);
DEVICE_SUITE(LargeSort);

void check_sorts(pattern kind, ig::dtype type, const ig::dims& shape, bool descending = false) {
  const ig::array x = patterned(kind, type, shape);
  SCOPED_TRACE(label(x, kind) + (descending ? ", descending" : ""));
  const positions_list order = stable_order(x, descending, shape.back());
  EXPECT_TRUE(gathered(ig::sort(x, {.descending = descending}), x, order));
  EXPECT_TRUE(lists(ig::argsort(x, {.descending = descending}), order));
}

void check_by_key(ig::dtype key_type, ig::dtype value_type, const ig::dims& shape) {
  const ig::array values = patterned(pattern::any_bits, value_type, shape);
  for (const pattern kind : {pattern::tied, pattern::spread}) {
    const ig::array keys = patterned(kind, key_type, shape);
    SCOPED_TRACE(label(keys, kind) + " with " + to_string(value_type));
    const bool descending = kind == pattern::tied;
    const positions_list order = stable_order(keys, descending, shape.back());
    const auto [sorted, moved] = ig::sort_by_key(keys, values, {.descending = descending});
    EXPECT_TRUE(gathered(sorted, keys, order));
    EXPECT_TRUE(gathered(moved, values, order));
  }
}

TEST_P(Sort, NanOfEitherSignComesLast) {
  for (const double nan : {quiet_nan, -quiet_nan}) {
    const ig::array x = ig::asarray({4.0, nan, 1.0, 2.0});
    EXPECT_TRUE(holds(ig::sort(x), {1, 2, 4, quiet_nan}));
    EXPECT_TRUE(holds(ig::argsort(x), {2, 3, 0, 1}));
    EXPECT_TRUE(holds(ig::sort(x, {.descending = true}), {4, 2, 1, quiet_nan}));
  }
}

TEST_P(Sort, ZerosKeepTheirOrderAndInfinitiesPrecedeNan) {
  for (const ig::dtype type : types_where(ig::is_floating)) {
    const ig::array x = ig::asarray({0.0, quiet_nan, -0.0, infinity, -infinity, 0.0}, type);
    EXPECT_TRUE(holds(ig::sort(x), {-infinity, 0.0, -0.0, 0.0, infinity, quiet_nan}, {.signed_zeros = true}));
    EXPECT_TRUE(holds(ig::argsort(x, {.descending = true}), {3, 0, 2, 5, 4, 1}));
  }
}

void check_every_type(const ig::dims& shape) {
  for (const ig::dtype type : ordered_types()) {
    for (const bool descending : {false, true}) {
      check_sorts(pattern::any_bits, type, shape, descending);
      check_sorts(pattern::tied, type, shape, descending);
    }
  }
}

TEST_P(Sort, EveryTypeInShortRows) { check_every_type({67, 13}); }
TEST_P(Sort, EveryTypeInMiddlingRows) { check_every_type({3, 1500}); }
TEST_P(Sort, EveryTypeInALongRow) { check_every_type({33001}); }

/// Lengths at and beside each power of two from `first` to `last`.
void check_lengths(ig::dtype type, std::int64_t first, std::int64_t last) {
  for (std::int64_t power = first; power <= last; power *= 2) {
    for (const std::int64_t length : {power - 1, power, power + 1}) {
      check_sorts(pattern::any_bits, type, {3 + 9000 / power, length});
    }
    check_sorts(pattern::tied, type, {3 + 9000 / power, power}, true);
  }
}

TEST_P(Sort, ShortLengthsOfFloat32) { check_lengths(ig::float32, 2, 256); }
TEST_P(Sort, ShortLengthsOfFloat64) { check_lengths(ig::float64, 2, 256); }
TEST_P(Sort, MiddlingLengthsOfFloat32) { check_lengths(ig::float32, 512, 16384); }
TEST_P(Sort, MiddlingLengthsOfFloat64) { check_lengths(ig::float64, 512, 8192); }
TEST_P(Sort, MiddlingLengthsOfInt16) { check_lengths(ig::int16, 8192, 16384); }

TEST_P(Sort, EveryPatternInLongRows) {
  for (const pattern kind : all_patterns) {
    check_sorts(kind, ig::float32, {150001});
    check_sorts(kind, ig::int64, {3, 40000}, true);
  }
  // A whole number of the GPU's tiles.
  check_sorts(pattern::any_bits, ig::float32, {17, 18432});
}

TEST_P(Sort, NarrowTypesInRowsLongerThanTheirRange) {
  for (const pattern kind : {pattern::any_bits, pattern::spread, pattern::constant}) {
    check_sorts(kind, ig::float16, {530000}, true);
    check_sorts(kind, ig::int8, {3, 40000});
  }
  check_by_key(ig::int16, ig::float64, {2, 140000});
}

TEST_P(Sort, ByKeyMovesValuesOfEveryWidth) {
  for (const ig::dims& shape : {ig::dims{19, 50}, ig::dims{2, 20011}, ig::dims{40000}}) {
    for (const ig::dtype type : {ig::boolean, ig::float16, ig::float32, ig::complex64, ig::complex128}) {
      check_by_key(ig::float32, type, shape);
    }
    check_by_key(ig::uint8, ig::float32, shape);
    check_by_key(ig::bfloat16, ig::int8, shape);
    check_by_key(ig::float64, ig::complex128, shape);
  }
}

TEST_P(Sort, ByKeyBroadcastsTheValues) {
  const auto [keys, values] = ig::sort_by_key(ig::asarray({{3, 1}, {2, 5}}), ig::asarray({10.0, 20.0}));
  EXPECT_TRUE(has(keys, {2, 2}, {1, 3, 2, 5}));
  EXPECT_TRUE(has(values, {2, 2}, {20, 10, 10, 20}));
}

TEST_P(Sort, AnyAxisInAnyLayout) {
  for (const layout how : writable_layouts) {
    const guarded_array input(sample(ig::int32, {5, 7, 6}, 1, domain::small), how);
    for (const int axis : {0, 1, -1}) {
      const ig::array rows = ig::moveaxis(input.view(), axis, -1);
      const positions_list order = stable_order(rows, false, rows.shape(-1));
      const auto [keys, values] = ig::sort_by_key(input.view(), input.view(), {.axis = axis});
      for (const ig::array& sorted : {ig::sort(input.view(), {.axis = axis}), keys, values}) {
        EXPECT_TRUE(sorted.is_contiguous());
        EXPECT_TRUE(gathered(ig::moveaxis(sorted, axis, -1), rows, order)) << how << axis;
      }
      EXPECT_TRUE(lists(ig::moveaxis(ig::argsort(input.view(), {.axis = axis}), axis, -1), order));
    }
    EXPECT_TRUE(input.unchanged());
  }
}

TEST_P(Sort, ColumnsKeepTheirBits) {
  for (const ig::dtype type : types_where(ig::is_floating)) {
    const ig::array rows = patterned(pattern::tied, type, {9, 40});
    const ig::array sorted = ig::sort(ig::transpose(rows).copy(), {.axis = 0});
    EXPECT_TRUE(gathered(ig::transpose(sorted), rows, stable_order(rows, false, 40))) << type;
  }
}

TEST_P(Sort, TakesPendingAndEmptyArrays) {
  EXPECT_TRUE(holds(ig::sort(1 - ig::arange(3)), {-1, 0, 1}));
  for (const ig::dims& shape : {ig::dims{0}, ig::dims{0, 3}, ig::dims{3, 0}}) {
    const ig::array x = ig::zeros(shape);
    EXPECT_TRUE(has(ig::sort(x), shape, {}));
    EXPECT_TRUE(has(ig::argsort(x, {.axis = 0}), shape, {}));
    EXPECT_TRUE(has(ig::sort_by_key(x, x).values, shape, {}));
  }
}

TEST_P(Sort, RefusesBadArguments) {
  const ig::array x = ig::ones({2, 3});
  EXPECT_FAILS(type, "complex64", ig::sort(x.astype(ig::complex64)));
  EXPECT_FAILS(index, "axis 2", ig::argsort(x, {.axis = 2}));
  EXPECT_FAILS(index, "axis -1", ig::sort(ig::asarray(1.0)));
  EXPECT_FAILS(shape, "(2,)", ig::sort_by_key(x, ig::ones({2})));
  if (on_gpu()) {
    EXPECT_FAILS(device, "cpu", ig::sort_by_key(x, x.to(ig::cpu)));
  }
}

TEST_P(LargeSort, InvertsAPermutationOfMillions) {
  const std::int64_t count = 1 << 24;
  const ig::array place = ig::arange(count);
  const ig::array shuffled = (place * 7654321 % count).astype(ig::float32);
  EXPECT_TRUE(ig::all(ig::sort(shuffled) == place).item<bool>());
  EXPECT_TRUE(ig::all(ig::argsort(shuffled) * 7654321 % count == place).item<bool>());
}

TEST_P(LargeSort, CountsPast32Bits) {
  if (!on_gpu()) GTEST_SKIP() << "the CPU would need 40 GB";
  const std::int64_t count = (std::int64_t{1} << 32) + 9;
  ig::array x = ig::ones({count}, ig::uint8);
  x(0) = 2;
  x(-1) = 0;
  const ig::array sorted = ig::sort(x);
  EXPECT_TRUE(holds(sorted(ig::slice(2)), {0, 1}));
  EXPECT_TRUE(holds(sorted(ig::slice(-2, {})), {1, 2}));
  EXPECT_EQ(ig::count_nonzero(sorted == 1).item<std::int64_t>(), count - 2);
}

}  // namespace
}  // namespace ingot_test::order
