#include "support/test.hpp"

namespace ingot_test {
namespace {

constexpr std::int64_t mebibyte = 1 << 20;

ig::array block(std::int64_t bytes) { return ig::eval(ig::ones({bytes}, ig::uint8)); }

DEVICE_SUITE(Pool);

TEST_P(Pool, StatisticsFollowLiveArrays) {
  const work_meter meter;
  ig::array first = block(mebibyte);
  ig::array view = block(2 * mebibyte)(ig::slice(10));
  ig::eval(view);
  EXPECT_EQ(meter.allocations(), 2);
  EXPECT_GE(meter.bytes_held(), 3 * mebibyte);
  EXPECT_LE(meter.bytes_held(), 6 * mebibyte);
  const std::int64_t most = meter.bytes_held();

  first = view = ig::array();
  EXPECT_EQ(meter.bytes_held(), 0);
  EXPECT_EQ(meter.peak_bytes(), most);
  ig::reset_peak_memory();
  EXPECT_EQ(meter.peak_bytes(), 0);
}

TEST_P(Pool, FreedBlocksAreReused) {
  block(mebibyte);
  const ig::memory_statistics before = ig::memory_stats();
  for (int i = 0; i < 20; ++i) block(mebibyte);
  EXPECT_EQ(ig::memory_stats().allocations, before.allocations + 20);
  EXPECT_EQ(ig::memory_stats().system_allocations, before.system_allocations);
}

TEST_P(Pool, TrimReturnsTheCacheAndKeepsLiveArrays) {
  const ig::array kept = upload(counting({100}));
  block(mebibyte);
  EXPECT_GE(ig::memory_stats().bytes_cached, mebibyte);
  ig::trim_memory();
  EXPECT_EQ(ig::memory_stats().bytes_cached, 0);

  const std::int64_t before = ig::memory_stats().system_allocations;
  block(mebibyte);
  EXPECT_EQ(ig::memory_stats().system_allocations, before + 1);
  EXPECT_TRUE(matches(kept, counting({100})));
}

TEST_P(Pool, WorkGoesOnAfterClearingEveryCache) {
  const ig::array x = ig::asarray({1, 2, 3});
  keep_stream_busy();
  const ig::array queued = ig::eval(x + 1);
  block(mebibyte);
  ig::clear_caches();
  EXPECT_EQ(ig::memory_stats().bytes_cached, 0);
  EXPECT_TRUE(holds(queued + 1, {3, 4, 5}));
}

TEST_P(Pool, APendingArrayFreesItsInputsOnceEvaluated) {
  const work_meter meter;
  const ig::array result = block(4 * mebibyte)(ig::slice(3)) + 1;
  ig::eval(result);
  EXPECT_LT(meter.bytes_held(), mebibyte);
}

DEVICE_SUITE(LargeArrays);

TEST_P(LargeArrays, OutOfMemoryFreesTheCacheThenThrows) {
  const ig::array kept = ig::asarray({1, 2, 3});
  const ig::array too_big = ig::ones({std::int64_t{1} << 50}, ig::uint8);
  block(mebibyte);
  const work_meter meter;
  EXPECT_FAILS(memory, "", ig::eval(too_big));
  EXPECT_EQ(ig::memory_stats().bytes_cached, 0);
  EXPECT_EQ(meter.bytes_held(), 0);
  EXPECT_FAILS(memory, "", ig::eval(too_big));
  EXPECT_TRUE(holds(kept + 1, {2, 3, 4}));
}

TEST_P(LargeArrays, IndicesPassTwoToThe31) {
  constexpr std::int64_t length = (std::int64_t{1} << 31) + 9;
  {
    const ig::array x = ig::zeros({length}, ig::uint8);
    x(-1) = 1;
    EXPECT_EQ(ig::argmax(x).item<std::int64_t>(), 2147483656);
    EXPECT_TRUE(holds(x(ig::slice({}, {}, 1 - length)) + 1, {2, 1}));
  }
  ig::trim_memory();
}

TEST_P(LargeArrays, CountsPassTwoToThe32) {
  constexpr std::int64_t length = (std::int64_t{1} << 32) + 3;
  EXPECT_EQ(ig::count_nonzero(ig::broadcast_to(ig::asarray(true), {length})).item<std::int64_t>(), length);
}

}  // namespace
}  // namespace ingot_test
