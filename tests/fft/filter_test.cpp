#include "reference.hpp"
#include "support/test.hpp"

namespace ingot_test::fourier {
namespace {

namespace signal = ig::signal;
using ig::array;
using ig::fft::transform;

/// With one gain for every line, or one for each.
void check_filter(ig::dtype type, const ig::dims& shape, int axis = 1, bool shared = true) {
  SCOPED_TRACE(testing::Message() << type << shape << " along " << axis);
  const bool real = !ig::is_complex(type);
  const std::int64_t n = shape[axis];
  ig::dims bins = shared ? ig::dims::filled(shape.size(), 1) : shape;
  bins[axis] = real ? n / 2 + 1 : n;
  const host_array x = sample(type, shape, 1);
  const host_array h = sample(ig::result_type(type, ig::complex64), bins, 2);
  const array gain = shared ? ig::reshape(upload(h), {-1}) : upload(h);
  const array given = upload(x);
  const host_array wanted = filtered(x, h, axis, n, real);
  EXPECT_TRUE(is_near(signal::spectral_filter(given, gain, {.axis = axis, .real = real}), wanted, 7));
  signal::spectral_filter(given, gain, {.axis = axis, .real = real, .out = given});
  EXPECT_TRUE(is_near(given, wanted, 7));
}

DEVICE_SUITE(SpectralFilter);

TEST_P(SpectralFilter, SmallOnes) {
  for (const ig::dtype type : {ig::complex64, ig::float64}) {
    for (const std::int64_t n : {1, 2, 7, 24, 131}) {
      check_filter(type, {3, n});
      check_filter(type, {2, n, 3}, 1, false);
    }
  }
}

TEST_P(SpectralFilter, ManyLines) {
  check_filter(ig::complex64, {9, 4096});
  check_filter(ig::complex64, {9, 8192}, 1, false);
  check_filter(ig::complex64, {35, 480});
  check_filter(ig::complex128, {300, 64});
}

TEST_P(SpectralFilter, ManyRealLinesAndLinesAcrossMemory) {
  check_filter(ig::float32, {17, 1024});
  check_filter(ig::float64, {170, 105}, 1, false);
  check_filter(ig::complex64, {3, 128, 45});
  check_filter(ig::float32, {16, 1100}, 0, false);
  check_filter(ig::complex64, {130, 131});
}

TEST_P(SpectralFilter, LongLines) {
  check_filter(ig::complex64, {4, 1 << 16});
  check_filter(ig::complex128, {1, 50'000});
}

TEST_P(SpectralFilter, LongRealLines) {
  check_filter(ig::float32, {3, 120'000});
  check_filter(ig::float64, {4, 78'125});
}

TEST_P(SpectralFilter, PadsCutsPromotesAndBroadcasts) {
  const host_array x = sample(ig::int16, {1, 10}, 0, domain::small);
  for (const std::int64_t n : {6, 16}) {
    const host_array bank = sample(ig::float32, {3, n});
    EXPECT_TRUE(is_near(signal::spectral_filter(upload(x)(0), upload(bank), {.n = n}),
                        filtered(broadcast(x, {3, 10}), bank, 1, n)));
  }
  const array z = upload(sample(ig::complex64, {8}));
  EXPECT_TRUE(is_near(signal::spectral_filter(z, ig::asarray(2.0F)), download(z * 2)));
  EXPECT_TRUE(is_near(signal::spectral_filter(z, ig::ones({8}, ig::boolean)), download(z)));
  const host_array wanted = filtered(download(z), download(z), 0, 8);
  EXPECT_TRUE(is_near(signal::spectral_filter(z, z, {.out = z}), wanted));
  EXPECT_EQ(signal::spectral_filter(ig::ones({0, 8}), z).shape(), ig::dims(0, 8));
  EXPECT_TRUE(holds(signal::spectral_filter(ig::ones({0}), z, {.n = 8}), numbers(8, 0)));
}

TEST_P(SpectralFilter, MakesOnePassAndStoresNoSpectrum) {
  const array x = upload(sample(ig::complex64, {256, 4096}));
  const array h = upload(sample(ig::complex64, {4096}));
  signal::spectral_filter(x, h);
  const work_meter meter;
  const array y = ig::eval(signal::spectral_filter(x, h));
  EXPECT_EQ(meter.launches(), 1);
  EXPECT_LE(meter.peak_bytes(), 8 * y.size() + (on_gpu() ? 0 : ig::properties(ig::cpu).processors * 100'000));
}

TEST_P(SpectralFilter, BadArguments) {
  const array x = ig::ones({2, 8});
  EXPECT_FAILS(shape, "8 bins", signal::spectral_filter(x, ig::ones({5})));
  EXPECT_FAILS(shape, "5 bins", signal::spectral_filter(x, ig::ones({8}), {.real = true}));
  EXPECT_FAILS(shape, "(3, 8)", signal::spectral_filter(x, ig::ones({3, 8})));
  EXPECT_FAILS(type, "complex64",
               signal::spectral_filter(x.astype(ig::complex64), ig::ones({5}), {.real = true}));
  EXPECT_FAILS(type, "out", signal::spectral_filter(x, ig::ones({8}), {.out = x}));
}

/// The frames cut out one by one, then transformed.
host_array short_time(const host_array& x, const host_array& window, std::int64_t hop, std::int64_t n,
                      bool center) {
  const std::int64_t length = x.shape[1];
  const std::int64_t width = window.shape[0];
  const std::int64_t lead = center ? width / 2 : 0;
  host_array frames{x.type, {x.shape[0], (length + 2 * lead - width) / hop + 1, width}, {}};
  for (std::int64_t i = 0; i < element_count(frames.shape); ++i) {
    const std::int64_t t = i / width % frames.shape[1] * hop + i % width - lead;
    const std::int64_t row = i / width / frames.shape[1];
    frames.values.push_back(t < 0 || t >= length ? 0 : x.values[row * length + t] * window.values[i % width]);
  }
  return expected(ig::is_complex(x.type) ? transform::fft : transform::rfft, frames, {.s = {n}, .axes = 2});
}

void check_stft(ig::dtype type, std::int64_t length, std::int64_t width, std::int64_t hop, std::int64_t n,
                bool center) {
  SCOPED_TRACE(testing::Message() << type << " " << length << " " << width << " " << hop << " " << n);
  const host_array x = sample(type, {2, length});
  const array window = signal::hamming(width, {.periodic = true, .dtype = ig::real_type(type)});
  const array z = signal::stft(upload(x), window, {.hop = hop, .n = n, .center = center});
  EXPECT_TRUE(is_near(z, short_time(x, download(window), hop, n, center), 5));
  const array back =
      signal::istft(z, window, {.hop = hop, .n = n, .center = center, .real = !ig::is_complex(type)});
  EXPECT_GT(back.shape(1), length - hop);
  EXPECT_TRUE(is_near(back, download(upload(x)(ig::slice(), ig::slice(back.shape(1)))), 20));
}

DEVICE_SUITE(Stft);

TEST_P(Stft, ShortSignals) {
  for (const ig::dtype type : {ig::float64, ig::complex64}) {
    check_stft(type, 50, 8, 2, 8, true);
    check_stft(type, 50, 7, 3, 12, false);
    check_stft(type, 5, 9, 1, 9, true);
    check_stft(type, 400, 131, 60, 131, true);
  }
}

TEST_P(Stft, LongSignals) {
  check_stft(ig::float32, 9000, 400, 160, 512, true);
  check_stft(ig::complex128, 5000, 64, 16, 64, false);
}

TEST_P(Stft, LongFrames) { check_stft(ig::float64, 70'000, 36'000, 30'000, 40'000, true); }

TEST_P(Stft, EdgesAndErrors) {
  const array window = signal::hann(8, {.periodic = true});
  const array z = signal::stft(ig::ones({21}, ig::float32), window);
  EXPECT_EQ(z.dtype(), ig::complex64);
  EXPECT_EQ(z.shape(), ig::dims(11, 5));
  EXPECT_TRUE(holds(signal::istft(z, window, {.length = 21}), numbers(21, 1), {.epsilons = 8}));
  EXPECT_TRUE(holds(signal::istft(z, window, {.length = 30})(ig::slice(24, 30)), numbers(6, 0)));
  EXPECT_EQ(signal::stft(ig::ones({3}), window, {.center = false}).shape(), ig::dims(0, 5));
  EXPECT_EQ(signal::istft(ig::ones({0, 5}), window).shape(), ig::dims(0));
  EXPECT_FAILS(value, "zero in every frame", signal::istft(z, window, {.center = false}));
  EXPECT_FAILS(value, "skips", signal::istft(z, window, {.hop = 9}));
  EXPECT_FAILS(shape, "(11, 5)", signal::istft(z, window, {.real = false}));
  EXPECT_FAILS(value, "hop", signal::stft(window, window, {.hop = 0}));
  EXPECT_FAILS(value, "window of 8", signal::stft(window, window, {.n = 4}));
  EXPECT_FAILS(shape, "1-D", signal::stft(window, z));
}

DEVICE_SUITE(SignalWindows);

TEST_P(SignalWindows, ClosedForms) {
  const tolerance rounding{.epsilons = 8};
  EXPECT_TRUE(holds(signal::hann(5), {0, 0.5, 1, 0.5, 0}, rounding));
  EXPECT_TRUE(holds(signal::hann(4, {.periodic = true, .dtype = ig::float16}), {0, 0.5, 1, 0.5}));
  EXPECT_TRUE(holds(signal::hamming(5), {0.08, 0.54, 1, 0.54, 0.08}, rounding));
  EXPECT_TRUE(holds(signal::blackman(5), {0, 0.34, 1, 0.34, 0}, rounding));
  for (const long double beta : {0.0L, 8.6L, 30.0L, 700.0L}) {
    const long double end = 1 / std::cyl_bessel_il(0, beta);
    const long double side = std::cyl_bessel_il(0, beta * std::sqrt(0.75L)) * end;
    EXPECT_TRUE(holds(signal::kaiser(5, static_cast<double>(beta)), {end, side, 1, side, end},
                      {.epsilons = 16 + static_cast<double>(beta)}));
  }
  EXPECT_TRUE(holds(signal::kaiser(3, 1e6), {0, 1, 0}));
  EXPECT_TRUE(has(signal::hann(1), {1}, {1}));
  EXPECT_TRUE(has(signal::blackman(0), {0}, {}));
  EXPECT_FAILS(value, "-1", signal::hann(-1));
  EXPECT_FAILS(value, "beta", signal::kaiser(4, quiet_nan));
  EXPECT_FAILS(type, "int8", signal::hamming(4, {.dtype = ig::int8}));
}

TEST_P(SignalWindows, LongOnesAreSymmetricToTheBit) {
  constexpr std::int64_t n = 100'001;
  for (const ig::dtype type : {ig::float32, ig::float64}) {
    const array window = signal::blackman(n, {.dtype = type});
    const array turns = ig::arange(n, ig::float64) * (2.0 / (n - 1));
    const array wanted = 0.42 - 0.5 * ig::cospi(turns) + 0.08 * ig::cospi(2 * turns);
    EXPECT_LT(ig::max(ig::abs(window - wanted)).item<double>(), type == ig::float32 ? 6e-8 : 2e-15);
    EXPECT_TRUE(ig::all(window == ig::flip(window)).item<bool>());
    const array periodic = signal::kaiser(n - 1, 9, {.periodic = true, .dtype = type});
    EXPECT_TRUE(ig::all(periodic == signal::kaiser(n, 9, {.dtype = type})(ig::slice(n - 1))).item<bool>());
  }
}

}  // namespace
}  // namespace ingot_test::fourier
