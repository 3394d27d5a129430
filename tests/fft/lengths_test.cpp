// Each kind of length goes its own way: see src/fft/run.cpp.
#include "reference.hpp"
#include "support/test.hpp"

namespace ingot_test::fourier {
namespace {

using ig::fft::transform;

/// `count` lines of length n, along the last axis or across it.
void check_lines(transform kind, ig::dtype precision, std::int64_t n, std::int64_t count, int axis = 1) {
  SCOPED_TRACE(testing::Message() << "transform " << static_cast<int>(kind) << " of length " << n);
  const std::int64_t inputs = kind == transform::irfft ? n / 2 + 1 : n;
  const host_array x =
      sample(input_type(kind, precision), axis == 1 ? ig::dims{count, inputs} : ig::dims{inputs, count}, n);
  const ig::fft::nd_options how{.s = {n}, .axes = axis};
  const ig::array given = upload(x);
  EXPECT_TRUE(is_near(transformed(kind, given, how), expected(kind, x, how), 5));
  EXPECT_TRUE(matches(given, x));
}

/// Enough lines for a GPU to use Ingot's own kernel, and no whole number of its blocks.
void check_many(transform kind, ig::dtype precision, std::initializer_list<std::int64_t> lengths,
                int axis = 1) {
  for (const std::int64_t n : lengths)
    check_lines(kind, precision, n, std::max<std::int64_t>(17'000 / n, 8) | 1, axis);
}

/// A direct sum of every bin would take too long.
void check_some_bins(ig::dtype type, std::int64_t n) {
  const host_array x = sample(type, {n}, n);
  const ig::array spectrum = ig::is_complex(type) ? ig::fft::fft(upload(x)) : ig::fft::rfft(upload(x));
  const host_array bins = download(spectrum);
  const long double typical = std::sqrt(10.0L * n);
  for (const std::int64_t k : {0L, 1L, n / 3, n / 2})
    EXPECT_LT(std::abs(bins.values[k] - direct_bin(x.values, k)), 15 * limits_of(type).epsilon * typical)
        << k;
  EXPECT_TRUE(
      is_near(ig::is_complex(type) ? ig::fft::ifft(spectrum) : ig::fft::irfft(spectrum, {.n = n}), x, 8));
}

TEST(FftReference, SplittingGivesTheDirectSums) {
  for (const std::int64_t n : {1, 2, 12, 97, 360}) {
    const numbers x = sample(ig::complex128, {n}).values;
    const numbers bins = dft(x);
    for (std::int64_t k = 0; k < n; ++k) EXPECT_LT(std::abs(bins[k] - direct_bin(x, k)), 1e-16L);
  }
}

DEVICE_SUITE(FftLengths);

TEST_P(FftLengths, EveryShortOne) {
  for (std::int64_t n = 1; n <= 18; ++n) {
    for (const transform kind : every_transform)
      check_lines(kind, n % 3 == 0 ? ig::float32 : ig::float64, n, 3);
  }
}

TEST_P(FftLengths, FewLinesOfMiddlingLength) {
  for (const std::int64_t n : {100, 131, 256, 262, 1155}) {
    for (const transform kind : every_transform)
      check_lines(kind, n % 2 == 0 ? ig::float32 : ig::float64, n, 2);
  }
}

TEST_P(FftLengths, LinesWithMiddlingPrimeFactors) {
  for (const std::int64_t n : {37, 141, 592}) {
    for (const transform kind : every_transform)
      check_lines(kind, n == 141 ? ig::float64 : ig::float32, n, 2100 / n + 1, n == 37 ? 0 : 1);
  }
}

TEST_P(FftLengths, RealLinesOfTwiceSuchALength) {
  for (const std::int64_t n : {74, 188, 262, 1028}) {
    for (const transform kind : {transform::rfft, transform::irfft, transform::dct, transform::idct})
      check_lines(kind, n > 200 ? ig::float64 : ig::float32, n, 4200 / n + 1, n == 188 ? 0 : 1);
  }
}

TEST_P(FftLengths, SuchRealLinesCutAndPadded) {
  for (const transform kind : {transform::rfft, transform::irfft}) {
    for (const std::int64_t given : {1, 2, 77, 131, 261, 300}) {
      const host_array x = sample(input_type(kind, ig::float64), {17, given}, given);
      const ig::fft::nd_options how{.s = {262}, .axes = 1};
      EXPECT_TRUE(is_near(transformed(kind, upload(x), how), expected(kind, x, how), 5)) << given;
    }
  }
}

TEST_P(FftLengths, ShortOnesSideBySide) {
  for (const std::int64_t n : {2, 27, 64, 128}) {
    for (const std::int64_t count : {8, 45}) {
      check_lines(transform::fft, ig::float32, n, count, 0);
      check_lines(transform::ifft, ig::float64, n, count, 0);
    }
  }
}

TEST_P(FftLengths, ManyOfAPowerOfTwo) {
  check_many(transform::ifft, ig::float32, {16, 64, 256, 512, 4096, 8192, 16384});
  check_many(transform::fft, ig::float32, {64, 4096});
}

TEST_P(FftLengths, ManyWithOddFactors) {
  check_many(transform::ifft, ig::float32, {18, 100, 243, 1000, 1001, 1536, 6000});
}

TEST_P(FftLengths, ManyInDoublePrecision) {
  check_many(transform::ifft, ig::float64, {8, 35, 1024, 1430, 8192});
  check_many(transform::irfft, ig::float64, {128, 375});
}

TEST_P(FftLengths, ManyRealOnes) {
  check_many(transform::rfft, ig::float32, {64, 1001});
  check_many(transform::irfft, ig::float32, {32, 45, 1000, 4096});
}

TEST_P(FftLengths, ManyCosines) {
  for (const transform kind : {transform::dct, transform::idct}) {
    check_many(kind, ig::float32, {8, 512, 131});
    check_many(kind, ig::float64, {105});
  }
}

TEST_P(FftLengths, ManyPrimes) {
  for (const transform kind : {transform::fft, transform::ifft, transform::rfft, transform::irfft})
    check_many(kind, ig::float32, {67, 251, 254 + 8});
  check_many(transform::ifft, ig::float64, {131});
}

TEST_P(FftLengths, ManyAcrossMemory) {
  check_many(transform::ifft, ig::float32, {2, 7, 16, 96, 131, 1024, 4096}, 0);
  check_many(transform::ifft, ig::float64, {60}, 0);
}

TEST_P(FftLengths, ManyRealOnesAcrossMemory) {
  for (const transform kind : every_transform) check_many(kind, ig::float32, {120}, 0);
  check_many(transform::rfft, ig::float32, {67}, 0);
  check_many(transform::irfft, ig::float32, {67}, 0);
}

TEST_P(FftLengths, LongOnes) {
  for (const transform kind : {transform::fft, transform::ifft, transform::rfft, transform::irfft}) {
    check_lines(kind, ig::float32, 1 << 17, 1);
    check_lines(kind, ig::float64, 3 * 5 * 7 * 9 * 11 * 5, 2);
    check_lines(kind, ig::float64, 2 * 3 * 5 * 7 * 9 * 25, 2, 0);
  }
}

TEST_P(FftLengths, ManyLongOnes) {
  check_lines(transform::ifft, ig::float32, 1 << 16, 5);
  check_lines(transform::irfft, ig::float32, 120'000, 3);

  check_lines(transform::fft, ig::float32, 512, 520, 0);
}

TEST_P(FftLengths, LongCosines) {
  check_lines(transform::dct, ig::float64, 40'000, 2);
  check_lines(transform::idct, ig::float32, 78'125, 1);
}

TEST_P(FftLengths, LongAwkwardOnes) {
  check_some_bins(ig::complex64, 131'071);
  check_some_bins(ig::float32, 3 * 65'537);
  check_some_bins(ig::complex128, 1009 * 64);
  check_some_bins(ig::float64, 100'003);
}

}  // namespace
}  // namespace ingot_test::fourier
