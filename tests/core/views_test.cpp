#include "support/test.hpp"

namespace ingot_test {
namespace {

using ig::slice;

/// A view of a 2 x 3 x 4 array, and the place in it of each element.
struct view_case {
  const char* name;
  ig::array (*take)(const ig::array&);
  ig::dims shape;
  ig::dims strides;
  std::int64_t first = 0;
  bool writable = true;
};

#define VIEW(...) #__VA_ARGS__, [](const ig::array& x) -> ig::array { return __VA_ARGS__; }

std::vector<view_case> view_cases() {
  return {
      {VIEW(ig::reshape(x, {4, -1})), {4, 6}, {6, 1}},
      {VIEW(ig::reshape(ig::flip(x), {-1})), {24}, {-1}, 23},
      {VIEW(ig::reshape(x(ig::ellipsis, slice(2)), {6, 1, 2})), {6, 1, 2}, {4, 0, 1}},
      {VIEW(ig::reshape(ig::transpose(x), {2, 2, 3, 2})), {2, 2, 3, 2}, {2, 1, 4, 12}},
      {VIEW(ig::transpose(x)), {4, 3, 2}, {1, 4, 12}},
      {VIEW(ig::matrix_transpose(x)), {2, 4, 3}, {12, 1, 4}},
      {VIEW(ig::permute_dims(x, {1, -1, 0})), {3, 4, 2}, {4, 1, 12}},
      {VIEW(ig::moveaxis(x, -1, 0)), {4, 2, 3}, {1, 12, 4}},
      {VIEW(ig::moveaxis(x, 0, 1)), {3, 2, 4}, {4, 12, 1}},
      {VIEW(ig::flip(x)), {2, 3, 4}, {-12, -4, -1}, 23},
      {VIEW(ig::flip(x, {0, -1})), {2, 3, 4}, {-12, 4, -1}, 15},
      {VIEW(ig::squeeze(x(slice(1, 2), slice(), slice(1)))), {3}, {4}, 12},
      {VIEW(ig::squeeze(x(slice(1), slice(), slice(1)), -1)), {1, 3}, {0, 4}},
      {VIEW(ig::expand_dims(x, -1)), {2, 3, 4, 1}, {12, 4, 1, 0}},
      {VIEW(ig::expand_dims(x, 1)), {2, 1, 3, 4}, {12, 0, 4, 1}},
      {VIEW(ig::diagonal(x)), {2, 3}, {12, 5}},
      {VIEW(ig::diagonal(x, {.offset = 2})), {2, 2}, {12, 5}, 2},
      {VIEW(ig::diagonal(x, {.offset = -1, .axis1 = 2, .axis2 = 0})), {3, 2}, {4, 13}, 1},
      {VIEW(ig::diagonal(x, {.offset = 9})), {2, 0}, {0, 0}},
      {VIEW(x(1, slice({}, {}, -2), slice(1, 3))), {2, 2}, {-8, 1}, 21},
      {VIEW(ig::as_strided(x(1), {2, 3}, {-7, 2}, 1)), {2, 3}, {-7, 2}, 13},
      {VIEW(ig::broadcast_to(x(1, 1), {1, 4})), {1, 4}, {0, 1}, 16},
      {VIEW(ig::broadcast_to(x(0, slice(), slice(1)), {2, 3, 5})), {2, 3, 5}, {0, 4, 0}, 0, false},
      {VIEW(ig::sliding_window_view(x, {3}, -1)), {2, 3, 2, 3}, {12, 4, 1, 1}, 0, false},
      {VIEW(ig::sliding_window_view(x(1), {2, 2})), {2, 3, 2, 2}, {4, 1, 4, 1}, 12, false},
      {VIEW(ig::as_strided(x, {3, 3}, {2, 1})), {3, 3}, {2, 1}, 0, false},
  };
}

host_array seen_through(const view_case& view, const host_array& base) {
  host_array values{base.type, view.shape, {}};
  for (const auto at : positions(view.shape, view.strides, view.first))
    values.values.push_back(base.values[at]);
  return values;
}

DEVICE_SUITE(Views);

TEST_P(Views, ReadTheRightElementsAndCopyNothing) {
  const host_array base = counting({2, 3, 4});
  const ig::array x = upload(base);
  for (const view_case& view : view_cases()) {
    const work_meter meter;
    const ig::array taken = view.take(x);
    EXPECT_EQ(meter.launches() + meter.allocations(), 0) << view.name;
    EXPECT_TRUE(matches(taken, seen_through(view, base))) << view.name;
  }
}

TEST_P(Views, OfPendingArraysReadTheRightElements) {
  const ig::array column = ig::asarray({{0}, {4}, {8}});
  const ig::array plane = ig::reshape(ig::asarray({0, 1, 2, 3, 12, 13, 14, 15}), {2, 1, 4});
  for (const view_case& view : view_cases()) {
    const host_array expected = seen_through(view, counting({2, 3, 4}));
    EXPECT_TRUE(matches(view.take(plane + column) * 1, expected)) << view.name;
    EXPECT_TRUE(matches(view.take(ig::reshape(ig::arange(24, ig::int32), {2, 3, 4})), expected)) << view.name;
  }
}

TEST_P(Views, WriteThroughUnlessTheyRepeatElements) {
  for (const bool pending : {false, true}) {
    for (const view_case& view : view_cases()) {
      SCOPED_TRACE(view.name);
      host_array expected = counting({2, 3, 4});
      const ig::array x = pending ? upload(expected) * 1 : upload(expected);
      if (view.writable) {
        view.take(x) += 100;
        for (const auto at : positions(view.shape, view.strides, view.first)) expected.values[at] += 100;
      } else {
        EXPECT_FAILS(value, "", view.take(x) += 100);
        EXPECT_FAILS(value, "", view.take(x).assign(0));
      }
      EXPECT_TRUE(matches(x, expected));
    }
  }
}

TEST_P(Views, OfAPendingArraySeeLaterWritesToIt) {
  for (const view_case& view : view_cases()) {
    ig::array x = upload(sample(ig::int32, {2, 3, 4})) + 1;
    const ig::array taken = view.take(x);
    x.assign(upload(counting({2, 3, 4})));
    EXPECT_TRUE(matches(taken, seen_through(view, counting({2, 3, 4})))) << view.name;
  }
}

TEST_P(Views, ReshapeCopiesWhereNoStridesFit) {
  for (const bool pending : {false, true}) {
    const ig::array x = pending ? upload(counting({2, 3})) * 1 : upload(counting({2, 3}));
    ig::array flat = ig::reshape(ig::transpose(x), {6});
    flat += 10;
    EXPECT_TRUE(holds(flat, {10, 13, 11, 14, 12, 15}));
    EXPECT_TRUE(matches(x, counting({2, 3})));
  }
}

TEST_P(Views, ReshapeOfAPendingBroadcast) {
  const ig::array x = ig::asarray({{0}, {3}}) + ig::asarray({0, 1, 2});
  EXPECT_TRUE(has(ig::reshape(x, {3, 2}) + ig::asarray({0, 10}), {3, 2}, {0, 11, 2, 13, 4, 15}));
}

TEST_P(Views, OfEmptyArraysAndScalars) {
  const ig::array none = ig::zeros({0, 3});
  EXPECT_TRUE(has(ig::reshape(none, {3, -1}), {3, 0}, {}));
  EXPECT_TRUE(has(ig::flip(ig::transpose(none)), {3, 0}, {}));
  EXPECT_TRUE(has(ig::diagonal(none), {0}, {}));
  EXPECT_TRUE(has(ig::broadcast_to(ig::ones({1}), {0}), {0}, {}));
  const ig::array one = ig::asarray(7);
  EXPECT_TRUE(has(ig::flip(ig::transpose(ig::squeeze(one))), {}, {7}));
  EXPECT_TRUE(has(ig::reshape(ig::reshape(one, {1, -1}), {}), {}, {7}));
}

TEST_P(Views, BadShapesAreRefused) {
  const ig::array x = upload(counting({2, 3}));
  EXPECT_FAILS(shape, "(2, 3)", ig::reshape(x, {4}));
  EXPECT_FAILS(shape, "reshape", ig::reshape(x, {4, -1}));
  EXPECT_FAILS(shape, "reshape", ig::reshape(x, {-1, -1}));
  EXPECT_FAILS(shape, "reshape", ig::reshape(x, {-2, -3}));
  EXPECT_FAILS(shape, "reshape", ig::reshape(ig::zeros({0}), {0, -1}));
  EXPECT_FAILS(shape, "(2, 4)", ig::broadcast_to(x, {2, 4}));
  EXPECT_FAILS(shape, "broadcast_to", ig::broadcast_to(x, {3}));
  EXPECT_FAILS(shape, "squeeze", ig::squeeze(x, 0));
  EXPECT_FAILS(shape, "sliding_window_view", ig::sliding_window_view(x, {4}, 1));
  EXPECT_THROW(ig::sliding_window_view(x, {2}), ig::error);
  EXPECT_THROW(ig::matrix_transpose(x(0)), ig::error);
  EXPECT_THROW(ig::diagonal(x(0)), ig::error);
}

TEST_P(Views, BadAxesAreRefused) {
  const ig::array x = upload(counting({2, 3}));
  EXPECT_FAILS(index, "flip", ig::flip(x, 2));
  EXPECT_FAILS(index, "moveaxis", ig::moveaxis(x, 0, -3));
  EXPECT_FAILS(index, "expand_dims", ig::expand_dims(x, 3));
  EXPECT_FAILS(index, "permute_dims", ig::permute_dims(x, {0, 2}));
  EXPECT_FAILS(index, "diagonal", ig::diagonal(x, {.axis1 = 2}));
  EXPECT_THROW(ig::permute_dims(x, {0, 0}), ig::error);
  EXPECT_THROW(ig::permute_dims(x, {0}), ig::error);
  EXPECT_THROW(ig::flip(x, {1, -1}), ig::error);
  EXPECT_THROW(ig::diagonal(x, {.axis1 = 1}), ig::error);
}

TEST_P(Views, AsStridedStaysInsideItsMemory) {
  const ig::array x = upload(counting({6}));
  EXPECT_TRUE(holds(ig::as_strided(x(slice(4, {})), {2}, {5}, -4), {0, 5}));
  EXPECT_FAILS(index, "as_strided", ig::as_strided(x, {7}, {1}));
  EXPECT_FAILS(index, "as_strided", ig::as_strided(x, {2}, {-1}));
  EXPECT_FAILS(index, "as_strided", ig::as_strided(x, {}, {}, 6));
  EXPECT_FAILS(index, "as_strided", ig::as_strided(x * 1, {2, 3}, {3, 1}, 1));
  // Each of these wraps round to a place inside the memory.
  EXPECT_FAILS(index, "as_strided", ig::as_strided(x, {5}, {std::int64_t{1} << 62}));
  EXPECT_FAILS(index, "as_strided", ig::as_strided(x, {1}, {1}, std::int64_t{1} << 62));
  EXPECT_THROW(ig::as_strided(x, {2, 2}, {1}), ig::error);
}

TEST(BroadcastShapes, FollowNumPy) {
  EXPECT_EQ(ig::broadcast_shapes({8, 1, 6, 1}, {7, 1, 5}), ig::dims(8, 7, 6, 5));
  EXPECT_EQ(ig::broadcast_shapes({}, {2}), ig::dims(2));
  EXPECT_EQ(ig::broadcast_shapes({1, 3}, {0, 1}), ig::dims(0, 3));
  EXPECT_FAILS(shape, "(2, 3)", ig::broadcast_shapes({2, 3}, {2}));
  EXPECT_FAILS(shape, "(0,)", ig::broadcast_shapes({0}, {2}));
}

}  // namespace
}  // namespace ingot_test
