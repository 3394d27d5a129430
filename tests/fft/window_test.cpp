// The window of a transform along one axis, and power spectra.
#include "reference.hpp"
#include "support/test.hpp"

namespace ingot_test::fourier {
namespace {

namespace fft = ig::fft;
using fft::transform;
using ig::array;

/// In the order of every_transform.
constexpr decltype(&fft::fft) along_one_axis[] = {fft::fft,   fft::ifft, fft::rfft,
                                                  fft::irfft, fft::dct,  fft::idct};

struct line_case {
  ig::dims shape;
  int axis;
  std::int64_t n;
};

/// Small, padded, cut, enough for a GPU's own kernel both along and across memory, prime, and long.
const line_case line_cases[] = {{{3, 6}, 1, 6},      {{5, 4}, 0, 9},           {{2, 12, 3}, 1, 7},
                                {{300, 60}, 1, 64},  {{16, 40, 30}, 0, 32},    {{500, 40}, 0, 512},
                                {{70, 263}, 1, 263}, {{1, 70'000}, 1, 1 << 17}};

host_array windowed(const host_array& x, host_array window, int axis) {
  while (window.shape.size() < x.shape.size() - axis) window.shape.push_back(1);
  return map_elements({x, window}, x.type, [](const numbers& v) { return v[0] * v[1].real(); });
}

host_array powers_of(const host_array& bins) {
  return map_elements({bins}, ig::real_type(bins.type), [](const numbers& v) { return std::norm(v[0]); });
}

DEVICE_SUITE(FftWindow);

TEST_P(FftWindow, MultipliesTheInputOfEveryTransform) {
  for (const line_case& each : line_cases) {
    const host_array window = sample(ig::float64, {each.shape[each.axis]}, 1);
    for (const transform kind : every_transform) {
      SCOPED_TRACE(testing::Message() << static_cast<int>(kind) << " of " << each.shape);
      const host_array x = sample(input_type(kind, ig::float32), each.shape);
      const array result = along_one_axis[static_cast<int>(kind)](
          upload(x), {.n = each.n, .axis = each.axis, .window = upload(window)});
      EXPECT_TRUE(is_near(
          result, expected(kind, windowed(x, window, each.axis), {.s = {each.n}, .axes = each.axis}), 5));
    }
  }
}

TEST_P(FftWindow, PowerSpectra) {
  for (const line_case& each : line_cases) {
    const host_array window = sample(ig::float32, {each.shape[each.axis]}, 1);
    for (const ig::dtype type : {ig::float32, ig::complex64, ig::complex128}) {
      SCOPED_TRACE(testing::Message() << type << each.shape);
      const host_array x = sample(type, each.shape);
      const transform kind = ig::is_complex(type) ? transform::fft : transform::rfft;
      const fft::nd_options same{.s = {each.n}, .axes = each.axis, .norm = fft::norm::ortho};
      fft::options how{.n = each.n, .axis = each.axis, .norm = fft::norm::ortho};
      EXPECT_TRUE(is_near(fft::power_spectrum(upload(x), how), powers_of(expected(kind, x, same)), 10));

      const host_array wanted = powers_of(expected(kind, windowed(x, window, each.axis), same));
      const guarded_array out(sample(wanted.type, wanted.shape), layout::stepped);
      how.window = upload(window);
      how.out = out.view();
      fft::power_spectrum(upload(x), how);
      EXPECT_TRUE(is_near(out.view(), wanted, 10));
    }
  }
}

TEST_P(FftWindow, PeakPowers) {
  for (const line_case& each : line_cases) {
    const host_array window = sample(ig::float32, {each.shape[each.axis]}, 1);
    for (const ig::dtype type : {ig::float32, ig::complex128}) {
      SCOPED_TRACE(testing::Message() << type << each.shape);
      const host_array x = sample(type, each.shape);
      const host_array powers = powers_of(
          expected(ig::is_complex(type) ? transform::fft : transform::rfft, windowed(x, window, each.axis),
                   {.s = {each.n}, .axes = each.axis, .norm = fft::norm::ortho}));
      const array wanted = ig::max(upload(powers), {.axis = each.axis});
      const array found = fft::peak_power(
          upload(x), {.n = each.n, .axis = each.axis, .norm = fft::norm::ortho, .window = upload(window)});
      ASSERT_EQ(found.shape(), wanted.shape());
      EXPECT_EQ(found.dtype(), ig::real_type(type));
      EXPECT_LT(ig::max(ig::abs(found / wanted - 1)).item<double>(), type == ig::float32 ? 1e-5 : 1e-13);
    }
  }
}

TEST_P(FftWindow, APeakKeepsANanAndMayGoIntoItsInput) {
  const array x = ig::eval(ig::ones({300, 64}, ig::float32));
  x(7, 9) = std::numeric_limits<float>::quiet_NaN();
  const array peaks = x(ig::slice(), 0);
  fft::peak_power(x, {.out = peaks});
  EXPECT_TRUE(ig::isnan(peaks(7)).item<bool>());
  EXPECT_EQ(ig::count_nonzero(peaks == 64 * 64).item<int>(), 299);
  EXPECT_EQ(fft::peak_power(ig::zeros({0, 4})).shape(), ig::dims{0});
  EXPECT_FAILS(shape, "no bins", fft::peak_power(ig::zeros({4, 0})));
  EXPECT_FAILS(shape, "but out has", fft::peak_power(x, {.out = x}));
}

TEST_P(FftWindow, AWindowedPowerSpectrumIsOnePass) {
  const array x = upload(sample(ig::float32, {64, 512}));
  const fft::options how{.window = upload(sample(ig::float32, {512}))};
  fft::power_spectrum(x, how);
  const auto launches = ig::counters().launches;
  ig::eval(fft::power_spectrum(x, how));
  EXPECT_EQ(ig::counters().launches, launches + 1);
}

TEST_P(FftWindow, AWindowInsideTheOutput) {
  const host_array x = sample(ig::float64, {40, 6});
  const host_array window = sample(ig::float64, {6}, 1);
  const array out = ig::eval(ig::zeros({40, 6}));
  out(0) = upload(window);
  fft::power_spectrum(upload(x), {.n = 10, .out = out, .window = out(0)});
  EXPECT_TRUE(
      is_near(out, powers_of(expected(transform::rfft, windowed(x, window, 1), {.s = {10}, .axes = 1})), 10));
}

TEST_P(FftWindow, BadWindows) {
  const array x = ig::ones({3, 4});
  EXPECT_FAILS(shape, "does not fit axis 0", fft::fft(x, {.axis = 0, .window = ig::ones({4})}));
  EXPECT_FAILS(shape, "power_spectrum", fft::power_spectrum(x, {.window = x}));
  EXPECT_FAILS(type, "must be real", fft::dct(x, {.window = ig::ones({4}, ig::complex64)}));
  EXPECT_EQ(fft::power_spectrum(ig::zeros({0, 4}), {.window = ig::ones({4})}).shape(), ig::dims(0, 3));
}

}  // namespace
}  // namespace ingot_test::fourier
