#include "support/test.hpp"

namespace ingot_test {
namespace {

DEVICE_SUITE(Transfer);

guarded_array on_cpu(const host_array& values, layout how) {
  const ig::device_scope scope(ig::cpu);
  return {values, how};
}

TEST_P(Transfer, ToCopiesAnyLayoutBothWays) {
  for (const layout how : all_layouts) {
    for (const bool pinned : {false, true}) {
      const host_array values = sample(ig::float32, shape_in(how, {5, 7}));
      const guarded_array there(values, how);
      const ig::array fetched = there.view().to(ig::cpu, {.pinned = pinned});
      EXPECT_EQ(fetched.device(), ig::cpu);
      EXPECT_TRUE(matches(fetched, there.initial())) << how;

      const ig::array sent = on_cpu(values, how).view().to(ig::default_device());
      EXPECT_EQ(sent.device(), ig::default_device());
      EXPECT_TRUE(matches(sent, there.initial())) << how;
    }
  }
}

TEST_P(Transfer, CopyToWritesAnyLayoutBothWays) {
  const host_array values = sample(ig::int16, {5, 7});
  for (const layout from : writable_layouts) {
    for (const layout into : writable_layouts) {
      const guarded_array there(counting({5, 7}, ig::int16), into);
      ig::copy_to(there.view(), on_cpu(values, from).view());
      EXPECT_TRUE(there.holds(values)) << from << " into " << into;

      const guarded_array back = on_cpu(counting({5, 7}, ig::int16), from);
      ig::copy_to(back.view(), there.view());
      EXPECT_TRUE(back.holds(values)) << into << " into " << from;
    }
  }
}

TEST_P(Transfer, CopyToIsAWriteLikeAnyOther) {
  const ig::array target = ig::asarray({1, 2, 3});
  const ig::array reader = target * 10;
  ig::copy_to(target, ig::asarray({4, 5, 6}, {}, ig::cpu) + 1);
  EXPECT_TRUE(holds(reader, {10, 20, 30}));
  ig::copy_to(target, ig::flip(target));
  EXPECT_TRUE(holds(target, {7, 6, 5}));

  EXPECT_FAILS(shape, "(2,)", ig::copy_to(target, ig::asarray({1, 2})));
  EXPECT_FAILS(type, "float64", ig::copy_to(target, ig::ones({3})));
  EXPECT_FAILS(value, "", ig::copy_to(ig::broadcast_to(target(0), {3}), ig::asarray({1, 2, 3}, {}, ig::cpu)));
  EXPECT_TRUE(holds(target, {7, 6, 5}));
}

TEST_P(Transfer, TheCpuWaitsBeforeItUsesPinnedMemory) {
  ig::array pinned = ig::empty_pinned({1000}, ig::int32);
  EXPECT_EQ(pinned.device(), ig::cpu);
  const ig::array there = ig::empty({1000}, ig::int32);
  for (int round = 1; round <= 3; ++round) {
    pinned.assign(round);
    keep_stream_busy();
    ig::copy_to(there, pinned);
    pinned.assign(-1);
    keep_stream_busy();
    ig::copy_to(pinned, there * 2);
    EXPECT_EQ(ig::sum(pinned).item<int>(), 2000 * round);
  }
}

TEST_P(Transfer, APinnedSourceCanBeDroppedAtOnce) {
  for (int round = 1; round <= 3; ++round) {
    keep_stream_busy();
    const ig::array there = ig::empty_pinned({1000}, ig::int32).assign(round).to(ig::default_device());
    ig::empty_pinned({1000}, ig::int32).assign(-1);
    EXPECT_EQ(ig::sum(there).item<int>(), 1000 * round);
  }
}

TEST_P(Transfer, BytesBetweenDevicesAreCounted) {
  const ig::array x = ig::eval(ig::ones({1000}, ig::float32, ig::cpu));
  const work_meter meter;
  x.to(ig::default_device()).to(ig::cpu);
  EXPECT_EQ(meter.bytes_transferred(), on_gpu() ? 8000 : 0);
}

}  // namespace
}  // namespace ingot_test
