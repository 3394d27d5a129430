#include <numeric>

#include "algorithm/model.hpp"

namespace ingot_test::algorithm {
namespace {

DEVICE_SUITE(Filters);

void check_filters(ig::dtype type, const ig::dims& shape, int percent, layout how) {
  SCOPED_TRACE(testing::Message() << type << shape << " " << percent << "% " << how);
  const std::int64_t size = element_count(shape);
  const integers draws = draw_integers(size, 0, 100);
  const guarded_array mask(
      tabulate(ig::boolean, shape, [&](std::int64_t i) { return draws[i] < percent ? 1 : 0; }), how);
  const guarded_array x(sample(type, shape), how);
  integers order(size);
  std::iota(order.begin(), order.end(), 0);
  const auto rest = std::stable_partition(
      order.begin(), order.end(), [&](std::int64_t i) { return mask.initial().values[i] != number(0); });
  const integers passing(order.begin(), rest);

  EXPECT_TRUE(matches(ig::copy_if(x.view(), mask.view()), picked(x.initial(), passing, {passing.size()})));
  EXPECT_TRUE(integers_of(ig::flatnonzero(mask.view())) == passing);
  const auto [values, count] = ig::stable_partition(x.view(), mask.view());
  EXPECT_TRUE(matches(values, picked(x.initial(), order, {size})));
  EXPECT_EQ(count.item<std::size_t>(), passing.size());
  EXPECT_EQ(ig::count_if(x.view(), mask.view()).item<std::size_t>(), passing.size());
  EXPECT_EQ(ig::find_if(x.view(), mask.view()).item<std::int64_t>(), passing.empty() ? size : passing[0]);
}

TEST_P(Filters, EveryWidthAndLayout) {
  for (const ig::dtype type : {ig::int8, ig::bfloat16, ig::float64, ig::complex128})
    check_filters(type, {777}, 40, layout::offset);
  for (const layout how : all_layouts) check_filters(ig::float32, shape_in(how, {13, 41}), 50, how);
}

TEST_P(Filters, EveryDensityAcrossBorders) {
  for (const std::int64_t size : {1, 31, 32, 33, 255, 256, 257, 100'003}) {
    for (const int percent : {0, 1, 50, 100}) check_filters(ig::int32, {size}, percent, layout::contiguous);
  }
}

TEST_P(Filters, TakeLambdasAndBroadcastMasks) {
  const ig::array x = ig::asarray({{3, -1, 4}, {-1, 5, 9}});
  const auto negative = [](auto v) { return v < 0; };
  EXPECT_TRUE(holds(ig::copy_if(x, negative), {-1, -1}));
  EXPECT_TRUE(holds(ig::copy_if(x, ig::asarray({true, false, true})), {3, 4, -1, 9}));
  EXPECT_TRUE(holds(ig::stable_partition(x, negative).values, {-1, -1, 3, 4, 5, 9}));
  EXPECT_TRUE(has(ig::find_if(x, negative), {}, {1}));
  EXPECT_TRUE(has(ig::count_if(x, negative), {}, {2}));
  EXPECT_TRUE(holds(ig::find(x, 5), {4}));
  EXPECT_TRUE(holds(ig::find(x, 7), {6}));
  EXPECT_TRUE(holds(ig::count(x, -1), {2}));
  EXPECT_TRUE(holds(ig::sum(ig::transform(x, [](auto v) { return v * v; })), {133}));
  EXPECT_FAILS(type, "boolean", ig::copy_if(x, x));
  EXPECT_FAILS(shape, "(2,)", ig::copy_if(x, ig::asarray({true, false})));
}

TEST_P(Filters, FindGivesTheFirstOfManyInAnyLayout) {
  const ig::array x = ig::eval(ig::reshape(ig::arange(300 * 701), {300, 701}));
  for (const std::int64_t least : {0, 1023, 8192, 150'001, 300 * 701 - 1, 300 * 701}) {
    EXPECT_EQ(ig::find_if(x, x >= least).item<std::int64_t>(), least);
    const ig::array turned = ig::transpose(ig::transpose(x).copy());
    EXPECT_EQ(ig::find_if(turned, turned >= least).item<std::int64_t>(), least);
    const ig::array backwards = ig::flip(ig::eval(ig::flip(x).copy()));
    EXPECT_EQ(ig::find_if(backwards, backwards >= least).item<std::int64_t>(), least);
  }
}

TEST_P(Filters, NonzeroGivesCoordinates) {
  const arrays at = ig::nonzero(ig::reshape(ig::asarray({0.0, quiet_nan, -0.0, 0.0, 0.5, 2.0}), {2, 1, 3}));
  ASSERT_EQ(at.size(), 3U);
  EXPECT_TRUE(holds(at[0], {0, 1, 1}));
  EXPECT_TRUE(holds(at[1], {0, 0, 0}));
  EXPECT_TRUE(holds(at[2], {1, 1, 2}));
  EXPECT_TRUE(has(ig::nonzero(ig::zeros({2, 0}))[1], {0}, {}));
  EXPECT_FAILS(shape, "rank 0", ig::nonzero(ig::asarray(1)));
}

GPU_SUITE(HugeIndexing);

TEST_P(HugeIndexing, PositionsPassTwoToThe31) {
  constexpr std::int64_t size = (std::int64_t{1} << 31) + 9;
  const ig::array x = ig::zeros({size}, ig::uint8);
  ig::put(x, ig::asarray({size - 2}), 3);
  EXPECT_EQ(integers_of(ig::flatnonzero(x)), integers{size - 2});
  EXPECT_EQ(ig::find(x, 3).item<std::int64_t>(), size - 2);
  EXPECT_TRUE(holds(ig::take(ig::cumulative_max(x), ig::asarray({size - 3, size - 1})), {0, 3}));
  EXPECT_TRUE(holds(ig::bincount(x), {size - 1, 0, 0, 1}));
}

}  // namespace
}  // namespace ingot_test::algorithm
