#include <random>

#include "reference.hpp"
#include "support/test.hpp"

namespace ingot_test::fourier {
namespace {

namespace fft = ig::fft;
using fft::transform;
using ig::array;
using ig::slice;

constexpr tolerance rounding{.epsilons = 4, .floor = 4};

DEVICE_SUITE(Fft);

TEST_P(Fft, AnInverseRealTransformLeavesItsInput) {
  const array spectrum = ig::eval(ig::asarray({{10.0, -2.0}, {-4.0, 0.0}}).astype(ig::complex128));
  for (int round = 0; round < 2; ++round) EXPECT_TRUE(has(fft::irfft2(spectrum), {2, 2}, {1, 2, 3, 4}));
  EXPECT_TRUE(holds(spectrum, {10, -2, -4, 0}));
}

TEST_P(Fft, AMisalignedRow) {
  for (const ig::dtype type : {ig::float32, ig::float64}) {
    const array rows = ig::eval(ig::ones({2, 5}, type));
    EXPECT_TRUE(holds(fft::rfft(rows(1)), {5, 0, 0}, rounding));
    fft::irfft(ig::asarray({10, 0, 0}, type), {.n = 5, .out = rows(1)});
    EXPECT_TRUE(holds(rows, {1, 1, 1, 1, 1, 2, 2, 2, 2, 2}, rounding));
  }
}

TEST_P(Fft, RealRowsAnOddDistanceApart) {
  const array x = upload(sample(ig::float32, {3, 65}))(slice(), slice(64));
  const host_array before = download(x);
  const array bins = fft::rfft(x);
  EXPECT_TRUE(is_near(bins, expected(transform::rfft, before, {.axes = 1})));
  EXPECT_TRUE(is_near(fft::irfft(bins * 2, {.out = x}) / 2, before));
}

TEST_P(Fft, ARealSignalsEndBinsAreReal) {
  const array bins = fft::rfft(upload(sample(ig::float32, {70, 262})));
  EXPECT_FALSE(ig::any(ig::imag(bins(slice(), slice(0, 132, 131))) != 0).item<bool>());
}

TEST_P(Fft, CosinesKeepTheTwoPartsApart) {
  const array y = fft::dct(ig::asarray({std::complex(1.0, 0.0), std::complex(2.0, quiet_nan)}));
  EXPECT_TRUE(holds(ig::real(y(0)), {6}, rounding));
}

TEST_P(Fft, TheMostAxes) {
  ig::dims shape = ig::dims::filled(24, 1);
  shape.back() = 131 * 512;
  const array x = ig::ones(shape);
  EXPECT_TRUE(is_near(fft::idct(fft::dct(x)), download(x), 8));
  const ig::signal::convolve_options how{ig::signal::mode::valid, ig::signal::method::fft};
  EXPECT_NEAR(ig::signal::convolve(x, x, how).item<double>(), 131 * 512, 1e-8);
  EXPECT_FAILS(shape, "24 axes", fft::fft(ig::expand_dims(x)));
}

TEST_P(Fft, ThreadsAndStreamsShareAPlan) {
  ig::clear_caches();
  const array impulse = ig::asarray({1.0, 0.0, 0.0, 0.0});
  const host_array x = sample(ig::complex64, {2, 40'009});
  const array shared = upload(x);
  run_together(4, [&](int thread) {
    const ig::stream own;
    const ig::stream_scope scope(own);
    for (int round = 0; round < 5; ++round) {
      EXPECT_TRUE(holds(fft::fft(impulse), {1, 1, 1, 1}));
      const array back = fft::ifft(fft::fft(shared * (1 << thread))) / (1 << thread);
      if (thread == 0) ig::clear_caches();
      EXPECT_TRUE(is_near(back, x, 8));
    }
  });
}

TEST_P(Fft, SpectraThatAreNotHermitian) {
  for (const std::int64_t n : {6, 7, 64, 131, 262, 1 << 17}) {
    for (const std::int64_t count : {1L, std::max(20'000 / n, 2L)}) {
      host_array z = sample(ig::complex64, {count, n / 2 + 1});
      const host_array wanted = expected(transform::irfft, z, {.s = {n}, .axes = 1});
      z.values[0].imag(quiet_nan);
      if (n % 2 == 0) z.values.back().imag(0x1p100);
      EXPECT_TRUE(is_near(fft::irfft(upload(z), {.n = n}), wanted)) << n;
    }
  }
}

TEST_P(Fft, RandomAxesLengthsAndNorms) {
  std::mt19937 random(8);
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  for (int trial = 0; trial < 72; ++trial) {
    const transform kind = every_transform[trial % 6];
    ig::dims shape;
    ig::dims axes;
    fft::nd_options how{.norm = static_cast<fft::norm>(below(3))};
    for (int axis = 0, rank = 1 + below(4); axis < rank; ++axis) {
      shape.push_back(2 + below(6));
      if (below(2) == 0 || (axes.empty() && axis + 1 == rank)) axes.insert(below(axes.size() + 1), axis);
    }
    for (int i = 0, count = below(2) * axes.size(); i < count; ++i) how.s.push_back(1 + below(9));
    how.axes = axes;
    SCOPED_TRACE(testing::Message() << trial << ": " << shape << " over " << axes << " to " << how.s);
    const guarded_array x(sample(input_type(kind, ig::float64), shape, trial), all_layouts[below(6)]);
    const host_array wanted = expected(kind, x.initial(), how);
    const guarded_array out(sample(wanted.type, wanted.shape), writable_layouts[below(5)]);
    EXPECT_TRUE(is_near(transformed(kind, x.view(), how), wanted));
    how.out = out.view();
    transformed(kind, x.view(), how);
    EXPECT_TRUE(out.holds(wanted, {.epsilons = 200, .floor = 100}));
    EXPECT_TRUE(x.unchanged());
  }
}

TEST_P(Fft, LargeArraysInEveryLayout) {
  const fft::nd_options how{.s = {128}, .axes = 2};
  for (const layout given :
       {layout::transposed, layout::reversed, layout::offset, layout::stepped, layout::broadcast}) {
    SCOPED_TRACE(given);
    const guarded_array x(sample(ig::complex64, {3, 50, 100}), given);
    const host_array wanted = expected(transform::ifft, x.initial(), how);
    const guarded_array out(wanted, given == layout::broadcast ? layout::transposed : given);
    array(out.view()).assign(0);
    fft::ifft(x.view(), {.n = 128, .out = out.view()});
    EXPECT_TRUE(out.holds(wanted, {.epsilons = 8, .floor = 1}));
    EXPECT_TRUE(x.unchanged());
  }
}

TEST_P(Fft, LargeVolumes) {
  const fft::nd_options how{.axes = {0, 1, 2}};
  for (const transform kind : {transform::fft, transform::ifft, transform::rfft, transform::irfft}) {
    const host_array x = sample(input_type(kind, ig::float32), {32, 32, kind == transform::irfft ? 17 : 32});
    EXPECT_TRUE(is_near(transformed(kind, upload(x), {}), expected(kind, x, how)));
  }
}

TEST_P(Fft, ABatchOfManyAxesThatDoNotJoin) {
  const guarded_array x(sample(ig::complex128, {2, 3, 2, 3, 2, 3, 5}), layout::transposed);
  EXPECT_TRUE(is_near(fft::ifft(x.view()), expected(transform::ifft, x.initial(), {.axes = 6})));
}

TEST_P(Fft, RealInputsOfSeveralAxes) {
  const std::pair<ig::dims, fft::nd_options> cases[] = {{{1024, 1025}, {}},
                                                        {{81, 128, 102}, {.norm = fft::norm::ortho}},
                                                        {{600, 3, 700}, {.s = {640, 550}, .axes = {2, 0}}},
                                                        {{1, 1 << 19, 2}, {}},
                                                        {{70, 80, 1}, {}}};
  for (const auto& [shape, how] : cases) {
    const host_array x = sample(ig::float32, shape);
    const ig::array whole = ig::eval(upload(x).astype(ig::complex128));
    for (const transform kind : {transform::fft, transform::ifft}) {
      const array found = transformed(kind, upload(x), how);
      const array wanted = transformed(kind, whole, how);
      ASSERT_EQ(found.shape(), wanted.shape());
      EXPECT_EQ(found.dtype(), ig::complex64);
      EXPECT_LT((ig::max(ig::abs(found - wanted)) / ig::max(ig::abs(wanted))).item<double>(), 2e-6) << shape;
    }
  }
  EXPECT_GT(ig::angle(fft::ifft2(-ig::ones({1024, 1024}))(0, 0)).item<double>(), 3);
  const std::int64_t launches = ig::counters().launches;
  ig::eval(fft::fftn(ig::ones({4, 4, 4, 4, 4, 4, 4, 4, 4, 4})));
  EXPECT_LT(ig::counters().launches - launches, 50);

  const host_array x = sample(ig::float64, {17, 18, 19});
  const guarded_array out(sample(ig::complex128, x.shape), layout::stepped);
  fft::ifftn(upload(x), {.out = out.view()});
  EXPECT_TRUE(is_near(out.view(), expected(transform::ifft, x, {.axes = {0, 1, 2}})));
}

TEST_P(Fft, ManyLongOrAwkwardLinesAcrossMemory) {
  for (const ig::dims& shape : {ig::dims{1, 20'000, 15}, ig::dims{70, 259, 31}, ig::dims{5, 1009, 130}}) {
    const array x = upload(sample(ig::complex128, shape));
    // A wave in place of each line makes its transform a single bin.
    const array turns =
        ig::reshape(ig::arange(shape[1], ig::float64) * (6.0 / static_cast<double>(shape[1])), {-1, 1});
    const array heights = x(slice(), slice(1));
    const array waves = heights * ig::make_complex(ig::cospi(turns), ig::sinpi(turns));
    const array wanted = heights * (ig::reshape(ig::arange(shape[1]), {-1, 1}) == 3);
    const auto distance = [](const array& a, const array& b) {
      return ig::max(ig::abs(a - b)).item<double>();
    };
    EXPECT_LT(distance(fft::fft(waves, {.axis = 1, .norm = fft::norm::forward}), wanted), 1e-13) << shape;
    EXPECT_LT(distance(fft::ifft(fft::fft(x, {.axis = 1}), {.axis = 1}), x), 1e-13) << shape;
    const array reals = ig::real(x);
    EXPECT_LT(distance(fft::irfft(fft::rfft(reals, {.axis = 1}), {.n = shape[1], .axis = 1}), reals), 1e-13)
        << shape;
  }
}

TEST_P(Fft, InPlace) {
  for (const ig::dims& shape : {ig::dims{4, 6}, ig::dims{131, 3}, ig::dims{128, 256}, ig::dims{1, 1 << 17}}) {
    for (const transform kind : {transform::fft, transform::ifft, transform::dct}) {
      const host_array x = sample(input_type(kind, ig::float32), shape);
      const array z = upload(x);
      const array earlier = z * 2;
      transformed(kind, z, {.out = z});
      EXPECT_TRUE(is_near(z, expected(kind, x, {.axes = {0, 1}}))) << shape;
      EXPECT_TRUE(is_near(earlier / 2, x, 0));
    }
  }
}

TEST_P(Fft, AnOutputThatOverlapsTheInput) {
  const array z = upload(sample(ig::complex128, {65, 300}));
  const host_array wanted = expected(transform::fft, download(z(slice(64))), {.axes = 1});
  fft::fft(z(slice(64)), {.out = z(slice(1, 65))});
  EXPECT_TRUE(is_near(z(slice(1, 65)), wanted));
}

TEST_P(Fft, EachFormTakesItsOwnAxes) {
  const host_array x = sample(ig::float64, {3, 4, 6});
  const array given = upload(x);
  const auto over = [&](transform kind, const ig::dims& axes) { return expected(kind, x, {.axes = axes}); };
  EXPECT_TRUE(is_near(fft::fft(given, {.axis = -2}), over(transform::fft, {1})));
  EXPECT_TRUE(is_near(fft::dct(given), over(transform::dct, {2})));
  EXPECT_TRUE(is_near(fft::idct(given, {.axis = 0}), over(transform::idct, {0})));
  EXPECT_TRUE(is_near(fft::fft2(given), over(transform::fft, {1, 2})));
  EXPECT_TRUE(is_near(fft::ifft2(given), over(transform::ifft, {1, 2})));
  EXPECT_TRUE(is_near(fft::rfft2(given), over(transform::rfft, {1, 2})));
  EXPECT_TRUE(is_near(fft::irfft2(given), over(transform::irfft, {1, 2})));
  EXPECT_TRUE(is_near(fft::fftn(given, {.s = {-1, 6}}), over(transform::fft, {1, 2})));
  EXPECT_TRUE(is_near(fft::rfftn(given), over(transform::rfft, {0, 1, 2})));
}

TEST_P(Fft, EveryType) {
  for (const ig::dtype type : ig::all_dtypes) {
    const host_array x = sample(type, {2, 6}, 0, domain::small);
    EXPECT_TRUE(is_near(fft::fft(upload(x)), expected(transform::fft, x, {.axes = 1})));
    EXPECT_TRUE(is_near(fft::dct(upload(x)), expected(transform::dct, x, {.axes = 1})));
  }
}

TEST_P(Fft, ALineThatIsNotFiniteSpoilsNoOther) {
  const host_array x = sample(ig::float32, {300, 64});
  const array given = upload(x);
  given(7, 3) = quiet_nan;
  const array back = fft::irfft(fft::rfft(given));
  EXPECT_EQ(ig::sum(ig::isnan(back)).item<int>(), 64);
  back(7) = upload(x)(7);
  EXPECT_TRUE(is_near(back, x));
}

TEST_P(Fft, EmptyArrays) {
  EXPECT_EQ(fft::fft(ig::zeros({0, 4})).shape(), ig::dims(0, 4));
  EXPECT_EQ(fft::rfft(ig::zeros({0, 4})).shape(), ig::dims(0, 3));
  for (const transform kind : every_transform) {
    EXPECT_EQ(transformed(kind, ig::zeros({3, 0}), {}).shape(), ig::dims(3, 0));
    EXPECT_TRUE(holds(transformed(kind, ig::zeros({0}), {.s = {2}}), {0, 0}));
  }
  EXPECT_TRUE(has(fft::fftn(ig::asarray(2.0)), {}, {2}));
}

TEST_P(Fft, BadArgumentsLeaveTheOutput) {
  const array x = ig::ones({2, 4});
  const array out = ig::eval(ig::full({2, 4}, 7, ig::complex128));
  EXPECT_FAILS(value, "at least 1", fft::fft(x, {.n = 0, .out = out}));
  EXPECT_FAILS(value, "not -1", fft::fft(x, {.n = -1}));
  EXPECT_FAILS(size, "2^40", fft::fft(x, {.n = 1L << 50}));
  EXPECT_FAILS(index, "axis", fft::fft(x, {.axis = 2, .out = out}));
  EXPECT_FAILS(index, "axis", fft::fft(ig::asarray(1.0)));
  EXPECT_FAILS(shape, "2 axes", fft::fft2(x(0)));
  EXPECT_FAILS(value, "do not match", fft::fftn(x, {.s = {2}, .axes = {0, 1}}));
  EXPECT_THROW(fft::fftn(x, {.axes = {0, -2}}), ig::error);
  EXPECT_FAILS(type, "complex128", fft::rfft(out));
  EXPECT_FAILS(value, "one bin", fft::irfft(ig::ones({1})));
  EXPECT_FAILS(shape, "(2, 3)", fft::rfft(x, {.out = out}));
  EXPECT_FAILS(type, "complex64", fft::fft(x.astype(ig::float32), {.out = out}));
  EXPECT_THROW(fft::fft(x, {.out = ig::broadcast_to(out(0), {2, 4})}), ig::value_error);
  if (on_gpu()) {
    EXPECT_FAILS(device, "cpu", fft::fft(x.to(ig::cpu), {.out = out}));
  }
  EXPECT_TRUE(holds(out, numbers(8, 7)));
}

TEST_P(Fft, TheInversesScaleCostsNoPass) {
  for (const ig::dims& shape : {ig::dims{1, 100}, ig::dims{64, 256}}) {
    const array z = upload(sample(ig::complex64, shape));
    ig::eval(fft::ifft(z));
    const work_meter meter;
    ig::eval(ig::abs(fft::ifft(z)));
    EXPECT_EQ(meter.launches(), 2);
  }
}

TEST_P(Fft, ShiftsAndFrequencies) {
  EXPECT_TRUE(holds(fft::fftfreq(5, {.d = 0.1}), {0, 2, 4, -4, -2}));
  EXPECT_TRUE(holds(fft::fftshift(fft::fftfreq(4, {.dtype = ig::float32})), {-0.5, -0.25, 0, 0.25}));
  EXPECT_TRUE(holds(fft::rfftfreq(4), {0, 0.25, 0.5}));
  const array x = upload(counting({2, 3}));
  EXPECT_TRUE(holds(fft::fftshift(x), {5, 3, 4, 2, 0, 1}));
  EXPECT_TRUE(holds(fft::ifftshift(x, -1), {1, 2, 0, 4, 5, 3}));
  EXPECT_FAILS(value, "at least 1", fft::fftfreq(0));
  EXPECT_FAILS(value, "spacing", fft::rfftfreq(4, {.d = 0}));
  EXPECT_FAILS(type, "int32", fft::fftfreq(4, {.dtype = ig::int32}));
}

TEST(FftOnHost, NextFastLength) {
  const auto is_fast = [](std::int64_t n) {
    for (const int prime : {2, 3, 5, 7}) {
      while (n % prime == 0) n /= prime;
    }
    return n == 1;
  };
  for (std::int64_t target = 1, wanted = 1; target < 3000; ++target) {
    while (wanted < target || !is_fast(wanted)) ++wanted;
    ASSERT_EQ(fft::next_fast_len(target), wanted);
  }
  EXPECT_EQ(fft::next_fast_len(0), 0);
  EXPECT_EQ(fft::next_fast_len((1L << 59) - 1), 1L << 59);
  EXPECT_FAILS(value, "-1", fft::next_fast_len(-1));
}

}  // namespace
}  // namespace ingot_test::fourier
