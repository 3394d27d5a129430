#include "algorithm/model.hpp"

namespace ingot_test::algorithm {
namespace {

using ig::slice;
using selection = ig::array::selection;

DEVICE_SUITE(Selections);

template <class Target>
concept can_add_to = requires(Target target, ig::array x) {
  std::forward<Target>(target) += x;
};
static_assert(std::is_assignable_v<selection, ig::array> && std::is_assignable_v<selection, int> &&
              can_add_to<selection>);
static_assert(!std::is_assignable_v<selection&, ig::array> && !std::is_assignable_v<selection&, selection> &&
              !can_add_to<selection&>);

TEST_P(Selections, ReadAsArrays) {
  const ig::array a = upload(counting({2, 3}));
  EXPECT_TRUE(has(a(a > 2), {3}, {3, 4, 5}));
  EXPECT_TRUE(holds(-a(a > 2) * a(a < 3) + 1, {1, -3, -9}));
  EXPECT_TRUE(holds(a(a > 3) && a(a < 2), {0, 1}));
  EXPECT_EQ(ig::sum(a(a % 2 == 1)).item<int>(), 9);
  EXPECT_EQ(a(a > 2)(-1).item<int>(), 5);
  EXPECT_EQ(a(a > 9).shape(), ig::dims{0});
  EXPECT_TRUE(has(a(a(0)(a(0) < 2)), {2, 3}, {0, 1, 2, 3, 4, 5}));
}

TEST_P(Selections, FollowNumPysRulesForAxes) {
  const ig::array a = upload(counting({2, 3, 4}));
  const ig::array i = ig::asarray({1, 0});
  const ig::array ends = ig::asarray({true, false, true});
  EXPECT_TRUE(has(a(i, i, -i), {2}, {19, 0}));
  EXPECT_TRUE(has(a(i(slice(), ig::newaxis), i, 0), {2, 2}, {16, 12, 4, 0}));
  EXPECT_TRUE(has(a(slice(), i, i), {2, 2}, {5, 0, 17, 12}));
  EXPECT_TRUE(has(a(i, slice(), i), {2, 3}, {13, 17, 21, 0, 4, 8}));
  EXPECT_TRUE(has(a(0, slice(), i), {2, 3}, {1, 5, 9, 0, 4, 8}));
  EXPECT_TRUE(has(a(0)(ig::ellipsis, i), {3, 2}, {1, 0, 5, 4, 9, 8}));
  EXPECT_TRUE(has(a(slice(), ends, slice(1)), {2, 2, 1}, {0, 8, 12, 20}));
  EXPECT_TRUE(has(a(i, ends, 3), {2}, {15, 11}));
  EXPECT_TRUE(has(a(a(ig::ellipsis, 0) == 16), {1, 4}, {16, 17, 18, 19}));
  EXPECT_TRUE(has(i(ig::asarray(true)), {1, 2}, {1, 0}));
}

TEST_P(Selections, Write) {
  for (const layout how : writable_layouts) {
    const guarded_array x(counting({2, 3}), how);
    const ig::array& a = x.view();
    const auto expect = [&](const integers& values) {
      EXPECT_TRUE(x.holds(host_of(values, ig::int32, {2, 3}))) << how;
    };
    a(a % 2 == 1) = ig::asarray({7, 8, 9});
    expect({0, 7, 2, 8, 4, 9});
    a(a > 7) += ig::asarray({10, 20});
    expect({0, 7, 2, 18, 4, 29});
    a(a > 9) = a(a < 3);
    expect({0, 7, 2, 0, 4, 2});
    a(ig::asarray({false, true})) *= ig::asarray({1, 2, 3});
    expect({0, 7, 2, 0, 8, 6});
    a(slice(), ig::asarray({true, false, true})) = ig::asarray({5, 6});
    expect({5, 7, 6, 5, 8, 6});
    a(ig::asarray({1, 0, 1}), ig::asarray({-1, 0, 2})) = ig::asarray({1, 2, 3});
    expect({2, 7, 6, 5, 8, 3});
    a(ig::asarray({0, 0})) += 1;  // once, as in NumPy
    expect({3, 8, 7, 5, 8, 3});
    a(slice(), ig::asarray({false, true, false})) = 0;
    expect({3, 0, 7, 5, 0, 3});
  }
}

TEST_P(Selections, ANamedOneKeepsTheValuesOfItsOwnLine) {
  ig::array a = upload(counting({5}));
  ig::array mask = ig::eval(a > 2);
  const auto untouched = a(mask);
  const auto before_mask_changed = a(mask);
  EXPECT_TRUE(holds(untouched, {3, 4}));
  mask.assign(true);
  const auto before_values_changed = a(mask);
  const auto by_index = a(ig::asarray({1}));
  a += 10;
  EXPECT_TRUE(holds(untouched, {3, 4}));
  EXPECT_TRUE(holds(before_mask_changed, {3, 4}));
  EXPECT_TRUE(holds(before_values_changed, {0, 1, 2, 3, 4}));
  EXPECT_TRUE(holds(by_index, {1}));
}

TEST(SelectionOfWrappedMemory, IsNotReadLate) {
  int values[] = {1, 2, 3};
  const ig::array a = ig::wrap(static_cast<void*>(values), ig::int32, {3});
  const auto large = a(a > 1);
  values[2] = 0;
  EXPECT_TRUE(holds(large, {2, 3}));
}

TEST_P(Selections, AMaskedFillIsOneKernelAndNoWait) {
  const ig::array a = upload(counting({1000}, ig::float32));
  const work_meter meter;
  a(a > 2) = -1;
  a(a < 0) += 0.5;
  EXPECT_EQ(meter.launches(), 2);
  EXPECT_EQ(meter.allocations(), 0);
  EXPECT_EQ(meter.bytes_transferred(), 0);
  EXPECT_TRUE(holds(a(slice(5)), {0, 1, 2, -0.5, -0.5}));
}

TEST_P(Selections, RefuseBadArgumentsAndWriteNothing) {
  const guarded_array x(counting({2, 3}), layout::contiguous);
  const ig::array& a = x.view();
  const ig::array i = ig::asarray({0, 1});
  EXPECT_FAILS(index, "(3,)", a(ig::asarray({true, true, true})));
  EXPECT_FAILS(index, "subscripts", a(i, i, i));
  EXPECT_FAILS(index, "index 3", a(i, i + 2));
  EXPECT_FAILS(shape, "(3,)", a(i, ig::asarray({0, 1, 2})));
  EXPECT_FAILS(type, "integers", a(ig::asarray({0.0})));
  EXPECT_FAILS(shape, "(2,)", a(a > 2) = i);
  EXPECT_FAILS(shape, "(2,)", a(i > 0) += i);
  EXPECT_FAILS(type, "float64", a(a > 2) = 0.5);
  EXPECT_FAILS(type, "float64", a(a > 2) /= 2);
  EXPECT_FAILS(value, "broadcast", ig::broadcast_to(a, {2, 2, 3})(i) = 1);
  EXPECT_TRUE(x.unchanged());
}

}  // namespace
}  // namespace ingot_test::algorithm
