#include "reference.hpp"
#include "support/test.hpp"

namespace ingot_test::fourier {
namespace {

namespace fft = ig::fft;
using fft::transform;
using ig::array;

class cache_limit {
 public:
  explicit cache_limit(std::int64_t bytes) { fft::set_plan_cache_limit(bytes); }
  cache_limit(const cache_limit&) = delete;
  cache_limit& operator=(const cache_limit&) = delete;
  ~cache_limit() { fft::set_plan_cache_limit(before_); }

 private:
  static inline const std::int64_t before_ = fft::plan_cache_stats().limit_bytes;
};

std::int64_t misses() { return fft::plan_cache_stats().misses; }

DEVICE_SUITE(FftPlan);

TEST_P(FftPlan, TheCacheKeepsTheLatestWithinItsLimit) {
  ig::clear_caches();
  EXPECT_EQ(fft::plan_cache_stats().bytes, 0);
  const auto transform_of = [](std::int64_t n) { return fft::fft(ig::ones({n}, ig::complex64))(0); };
  transform_of(32);
  const std::int64_t room = fft::plan_cache_stats().bytes * 7 / 2;
  const cache_limit limit(room);
  for (std::int64_t n = 20; n < 30; ++n) {
    EXPECT_TRUE(holds(transform_of(n), numbers(1, n)));
    const std::int64_t before = misses();
    transform_of(32);
    transform_of(n);
    EXPECT_EQ(misses(), before);
    EXPECT_LE(fft::plan_cache_stats().bytes, room);
  }
  EXPECT_EQ(fft::plan_cache_stats().entries, 3);
  const std::int64_t before = misses();
  transform_of(20);
  EXPECT_EQ(misses(), before + 1);
  EXPECT_FAILS(value, "-1", fft::set_plan_cache_limit(-1));
}

TEST_P(FftPlan, NeedsNoCacheAndReportsItsMemory) {
  const cache_limit none(0);
  for (const transform kind : every_transform) {
    const host_array x = sample(input_type(kind, ig::float32), {131, 12});
    const fft::nd_options how{.axes = {0, 1}, .norm = fft::norm::ortho};
    const fft::plan ready(kind, x.shape, x.type, how);
    ig::clear_caches();
    const array given = upload(x);
    const std::int64_t before = misses();
    const work_meter meter;
    const array result = ig::eval(ready(given));
    EXPECT_LE(meter.peak_bytes() - meter.bytes_held(), ready.memory().workspace_bytes);
    EXPECT_GT(ready.memory().table_bytes, 131 * 8);
    const array out = ig::empty_like(result);
    ready(given, out);
    EXPECT_EQ(misses(), before);
    EXPECT_TRUE(is_near(result, expected(kind, x, how)));
    EXPECT_TRUE(matches(out, result));
  }
  EXPECT_EQ(fft::plan_cache_stats().entries, 0);
}

TEST_P(FftPlan, ItsWorkspaceCoversCopiesAndStaysNearTheInput) {
  for (const ig::dims& shape : {ig::dims{20'000, 32}, ig::dims{10'007, 200}}) {
    const array x = ig::eval(ig::ones(shape, ig::complex64));
    const fft::plan ready(transform::fft, shape, ig::complex64, {.axes = 0});
    const work_meter meter;
    const array result = ig::eval(ready(x));
    EXPECT_LE(meter.peak_bytes() - meter.bytes_held(), ready.memory().workspace_bytes) << shape;
    if (!on_gpu()) {
      EXPECT_LE(ready.memory().workspace_bytes, 2 * 8 * x.size()) << shape;
    }
  }
}

TEST_P(FftPlan, TakesOnlyItsOwnShapeAndType) {
  const fft::plan ready(transform::rfft, {4}, ig::float64);
  EXPECT_FAILS(shape, "(5,)", ready(ig::ones({5})));
  EXPECT_FAILS(type, "float32", ready(ig::ones({4}, ig::float32)));
  if (on_gpu()) {
    EXPECT_FAILS(device, "cpu", ready(ig::ones({4}, ig::float64, ig::cpu)));
  }
  EXPECT_FAILS(type, "complex64", fft::plan(transform::rfft, {4}, ig::complex64));
  EXPECT_FAILS(value, "each call", fft::plan(transform::fft, {4}, ig::complex64, {.out = ig::ones({4})}));
}

TEST_P(FftPlan, APlanMayBeDroppedDuringARecording) {
  ig::clear_caches();
  fft::fft(ig::ones({64}, ig::complex64));
  const cache_limit limit(fft::plan_cache_stats().bytes * 5 / 4);
  const array x = ig::eval(ig::ones({128}, ig::complex64));
  auto steps = ig::record([&] { fft::fft(x, {.out = x}); });
  steps.replay();
  EXPECT_TRUE(holds(x, numbers(128, 128)));
}

TEST_P(FftPlan, AReplayKeepsWhatItUses) {
  ig::clear_caches();
  const array x = ig::eval(ig::zeros({64, 300}, ig::float32));
  array y = ig::eval(ig::zeros_like(x));
  const array taps = ig::asarray({1.0F});
  auto steps = ig::record([&] {
    y.assign(ig::signal::convolve(fft::idct(fft::dct(fft::irfft(fft::rfft(x)))), taps,
                                  {.method = ig::signal::method::fft}));
  });
  for (const int seed : {1, 2}) {
    ig::clear_caches();
    const host_array values = sample(ig::float32, x.shape(), seed);
    array(x).assign(upload(values));
    steps.replay();
    EXPECT_TRUE(is_near(y, values, 8));
  }
}

}  // namespace
}  // namespace ingot_test::fourier
