#include "support/test.hpp"

namespace ingot_test {
namespace {

using ig::slice;

DEVICE_SUITE(Indexing);

/// Python's rule, a step at a time.
numbers python_slice(std::int64_t length, const slice& part) {
  const bool forward = part.step > 0;
  const std::int64_t low = forward ? 0 : -1;
  const std::int64_t high = forward ? length : length - 1;
  const auto place = [&](slice::bound bound, std::int64_t open) {
    return bound ? std::clamp(*bound < 0 ? *bound + length : *bound, low, high) : open;
  };
  const std::int64_t stop = place(part.stop, forward ? high : low);
  numbers taken;
  for (auto i = place(part.start, forward ? low : high); forward ? i < stop : i > stop; i += part.step) {
    taken.emplace_back(i);
  }
  return taken;
}

TEST_P(Indexing, EverySliceOfAVectorIsPythons) {
  std::vector<slice::bound> bounds = {ig::none, INT64_MIN, INT64_MAX};
  for (int bound = -6; bound <= 6; ++bound) bounds.emplace_back(bound);
  const ig::array x = upload(counting({5}));
  for (const slice::bound start : bounds) {
    for (const slice::bound stop : bounds) {
      for (const int step : {-7, -2, -1, 1, 2, 3}) {
        const slice part(start, stop, step);
        ASSERT_TRUE(holds(x(part), python_slice(5, part)))
            << testing::PrintToString(start) << ':' << testing::PrintToString(stop) << ':' << step;
      }
    }
  }
}

TEST_P(Indexing, ExtremeStepsTakeOneElement) {
  const ig::array x = upload(counting({3, 2}));
  EXPECT_TRUE(has(x(slice({}, {}, INT64_MAX)), {1, 2}, {0, 1}));
  EXPECT_TRUE(has(x(slice({}, {}, INT64_MIN)), {1, 2}, {4, 5}));
}

TEST_P(Indexing, IntegersSlicesNewAxesAndEllipsis) {
  const ig::array x = upload(counting({2, 3, 4}));
  EXPECT_TRUE(has(x(1, -1, 2), {}, {22}));
  EXPECT_TRUE(has(x(-1, std::size_t{0}), {4}, {12, 13, 14, 15}));
  EXPECT_TRUE(has(x(0, slice(2), slice({}, {}, -3)), {2, 2}, {3, 0, 7, 4}));
  EXPECT_TRUE(has(x(ig::ellipsis, 1), {2, 3}, {1, 5, 9, 13, 17, 21}));
  EXPECT_TRUE(has(x(1, ig::ellipsis, 0, 0), {}, {12}));
  EXPECT_TRUE(has(x(ig::newaxis, slice(), 0, ig::newaxis, 3), {1, 2, 1}, {3, 15}));
  EXPECT_TRUE(has(x(1)(slice(1, {}))(-1)(slice(1, 3)), {2}, {21, 22}));
  EXPECT_TRUE(has(x(slice(), slice(2, 1)), {2, 0, 4}, {}));
  EXPECT_TRUE(matches(x(), x));
  EXPECT_TRUE(has(ig::asarray(5)(ig::newaxis), {1}, {5}));

  const std::vector<ig::subscript> chosen = {1, slice(0, 3, 2), -1};
  EXPECT_TRUE(has(x.at(chosen), {2}, {15, 23}));
}

TEST_P(Indexing, GivesViewsWithSignedStrides) {
  const ig::array x = upload(counting({4, 6}));
  const work_meter meter;
  const ig::array view = x(slice({}, {}, -1), slice(1, {}, 2));
  EXPECT_EQ(view.strides(), ig::dims(-6, 2));
  EXPECT_FALSE(view.is_contiguous());
  EXPECT_TRUE(x(slice(1, 3)).is_contiguous());
  EXPECT_TRUE(x(slice(1, 2), slice(0, 3)).is_contiguous());
  EXPECT_EQ(meter.launches() + meter.allocations(), 0);
}

TEST_P(Indexing, AssignmentWritesThrough) {
  const ig::array x = upload(counting({3, 3}));
  x(0) = 9;
  x(slice(1, {}), 0) = ig::asarray({-1, -2});
  x(2, slice(1, {})) = x(1, slice(1, {}));
  x(1, 1) *= 10;
  const auto named = x(0);
  x(slice(), 2) = named;
  EXPECT_TRUE(holds(x, {9, 9, 9, -1, 40, 9, -2, 4, 9}));
}

TEST_P(Indexing, BadSubscriptsAreRefused) {
  const ig::array x = upload(counting({2, 3}));
  EXPECT_FAILS(index, "2", x(2));
  EXPECT_FAILS(index, "-4", x(0, -4));
  EXPECT_FAILS(index, "", x(INT64_MIN));
  EXPECT_FAILS(index, "", x(static_cast<std::size_t>(-1)));
  EXPECT_FAILS(index, "", x(0, 0, 0));
  EXPECT_FAILS(index, "", x(ig::ellipsis, ig::ellipsis));
  EXPECT_FAILS(index, "", ig::ones({0})(0));
  EXPECT_FAILS(index, "", x(5) = 1);
  EXPECT_FAILS(index, "2", x.shape(2));
  EXPECT_FAILS(value, "step", x(slice(0, 2, 0)));
  EXPECT_TRUE(matches(x, counting({2, 3})));
}

}  // namespace
}  // namespace ingot_test
