#include "support/test.hpp"

namespace ingot_test {
namespace {

DEVICE_SUITE(Wrap);

void count_release(void* count) { ++*static_cast<int*>(count); }

TEST(WrapHost, SharesTheCallersMemory) {
  int values[] = {1, 2, 3, 4, 5, 6};
  ig::array x = ig::wrap(values, {2, 3});
  EXPECT_EQ(x.data<int>(), values);
  x(1) += 10;
  EXPECT_EQ(values[5], 16);
  values[0] = 7;
  EXPECT_TRUE(matches(x, {ig::int32, {2, 3}, {7, 2, 3, 14, 15, 16}}));
}

TEST(WrapHost, ConstMemoryIsReadOnly) {
  const double values[] = {1, 2};
  ig::array x = ig::wrap(values, {2});
  EXPECT_FAILS(value, "", x += 1);
  EXPECT_FAILS(value, "", x(0) = 1);
  EXPECT_FAILS(value, "", x.data<double>());
  EXPECT_EQ(x.data<const double>(), values);
  EXPECT_TRUE(holds(x.copy() += 1, {2, 3}));
}

TEST(WrapHost, BadArgumentsAreRefusedAndNothingIsReleased) {
  double values[4] = {};
  int released = 0;
  const auto with = [&](const ig::dims& strides) {
    return ig::wrap_options{.strides = strides, .release = count_release, .owner = &released};
  };
  EXPECT_THROW(ig::wrap(values, {2, 2}, with({1})), ig::error);
  EXPECT_THROW(ig::wrap(values, {4}, with({INT64_MAX})), ig::error);
  EXPECT_FAILS(shape, "wrap", ig::wrap(values, {-1}, with({1})));
  EXPECT_FAILS(value, "wrap", ig::wrap(static_cast<double*>(nullptr), {2}, with({1})));
  EXPECT_FAILS(value, "wrap", ig::wrap(reinterpret_cast<char*>(values) + 1, ig::float64, {2}, with({1})));
  EXPECT_EQ(released, 0);
  EXPECT_EQ(ig::wrap(static_cast<double*>(nullptr), {0}).size(), 0);
}

TEST_P(Wrap, TakesAnExportedPointerWithItsStrides) {
  for (const layout how : writable_layouts) {
    const guarded_array x(counting({5, 7}), how);
    ig::array alias = ig::wrap(x.view().data<int>(), {5, 7},
                               {.strides = x.view().strides(), .device = ig::default_device()});
    EXPECT_TRUE(matches(alias, x.initial())) << how;
    alias.assign(upload(sample(ig::int32, {5, 7})));
    EXPECT_TRUE(x.holds(sample(ig::int32, {5, 7}))) << how;
  }
}

TEST_P(Wrap, ReleasesOnceAfterTheLastView) {
  const ig::array owner = ig::asarray({1, 2, 3});
  int released = 0;
  ig::array view = ig::flip(ig::wrap(
      owner.data<int>(), {3}, {.device = owner.device(), .release = count_release, .owner = &released}));
  const ig::array result = view + 1;
  EXPECT_EQ(released, 0);
  view = ig::array();
  ig::synchronize();
  EXPECT_EQ(released, 1);
  EXPECT_TRUE(holds(result, {4, 3, 2}));
}

TEST_P(Wrap, ExportChecksTheTypeAndPointsAtTheFirstElement) {
  const ig::array x = ig::arange(6, ig::float32);
  EXPECT_FAILS(type, "float32", x.data<double>());
  EXPECT_EQ(ig::flip(x).data<const float>(), x.data<const float>() + 5);
  EXPECT_EQ(x.data<void>(), x.data<float>());
}

}  // namespace
}  // namespace ingot_test
