#include "blas/product_model.hpp"

namespace ingot_test {
namespace {

using ig::slice;
using ig::blas::gemm;

DEVICE_SUITE(Gemm);

TEST_P(Gemm, EveryLayoutOfTheOutputWithHostAndDeviceScalars) {
  for (const ig::dtype type :
       {ig::int32, ig::float16, ig::float32, ig::float64, ig::complex64, ig::complex128}) {
    const host_array a = sample(type, {2, 70, 4}, 1, domain::small);
    const host_array b = sample(type, {4, 66}, 2, domain::small);
    const host_array product = reference_product({a, b});
    int stored = 0;
    for (const layout how : writable_layouts) {
      const guarded_array c(sample(type, product.shape, 3, domain::small), how);
      const auto coefficient = [&](int value, int bit) {
        return (stored & bit) != 0 ? ig::operand(ig::asarray(value)) : ig::operand(value);
      };
      gemm(coefficient(2, 1), upload(a), upload(b), coefficient(-3, 2), c.view());
      EXPECT_TRUE(c.holds(map_elements({product, c.initial()}, type,
                                       [](const numbers& x) { return 2.0L * x[0] - 3.0L * x[1]; })))
          << type << " " << how;
      ++stored;
    }
  }
}

TEST_P(Gemm, ComplexScalars) {
  const std::complex i(0.0, 1.0);
  const ig::array c = ig::ones({1, 1}, ig::complex64);
  gemm(i, ig::full({1, 1}, 2, ig::complex64), ig::full({1, 1}, 3, ig::float32), ig::asarray(5.0 * i), c);
  EXPECT_TRUE(holds(c, {number(0, 11)}));
}

TEST_P(Gemm, DeviceScalarsNeedNoWait) {
  const ig::array x = ig::eval(ig::ones({200, 200}));
  const ig::array c = ig::eval(ig::ones({200, 200}));
  const work_meter meter;
  gemm(ig::mean(x) * 2, x, x, 1, c);
  EXPECT_EQ(meter.bytes_transferred(), 0);
  EXPECT_TRUE(holds(c(7, 9), {401}));
}

TEST_P(Gemm, BetaZeroIgnoresWhatTheOutputHeld) {
  const ig::array one = ig::full({1, 1}, quiet_nan);
  gemm(1, ig::full({1, 1}, 2.0), ig::full({1, 1}, 3.0), 0, one);
  EXPECT_TRUE(holds(one, {6}));
  for (const ig::dtype type : blas_types) {
    for (const std::int64_t n : {3, 200, 1100}) {
      for (const ig::operand& zero : {ig::operand(0), ig::operand(ig::zeros({}))}) {
        const ig::array c = ig::eval(ig::full({n, n}, quiet_nan, type));
        gemm(1, ig::ones({n, 300}, type), ig::ones({300, n}, type), zero, c);
        EXPECT_TRUE(ig::all(c == 300).item<bool>()) << type << " " << n;
      }
    }
  }
}

TEST_P(Gemm, AlphaZeroIgnoresTheOperands) {
  for (const ig::dtype type : blas_types) {
    for (const std::int64_t n : {3, 200}) {
      for (const ig::operand& zero : {ig::operand(0), ig::operand(ig::zeros({}))}) {
        const ig::array c = ig::ones({n, n}, type);
        gemm(zero, ig::full({n, n}, quiet_nan, type), ig::ones({n, n}, type), 2, c);
        EXPECT_TRUE(ig::all(c == 2).item<bool>()) << type << " " << n;
      }
    }
  }
}

TEST_P(Gemm, AnEmptyInnerAxisLeavesBetaTimesTheOutput) {
  const ig::array c = ig::ones({2, 3});
  gemm(infinity, ig::ones({2, 0}), ig::ones({0, 3}), 4, c);
  EXPECT_TRUE(holds(c, numbers(6, 4)));
}

TEST_P(Gemm, ASquareIntoItself) {
  const ig::array x = ig::asarray({{1.0, 2.0}, {3.0, 4.0}});
  gemm(1, x, x, 0, x);
  EXPECT_TRUE(holds(x, {7, 10, 15, 22}));

  // Element (i, j) is i - j, so that of the square is (i + j) s1 - s2 - n i j, from the sums of l and l^2.
  constexpr std::int64_t n = 1000;
  const ig::array i = ig::reshape(ig::arange(n, ig::float64), {n, 1});
  const ig::array j = ig::transpose(i);
  const ig::array large = i - j;
  gemm(1, large, large, 0, large);
  EXPECT_TRUE(ig::all(large == (i + j) * 499500 - 332833500 - n * i * j).item<bool>());
}

TEST_P(Gemm, AScalarOrAConjMayComeFromTheOutput) {
  const ig::array c = ig::full({40, 40}, 2.0);
  gemm(c(0, 0), ig::ones({40, 3}), ig::ones({3, 40}), c(1, 1), c);
  EXPECT_TRUE(holds(c, numbers(1600, 10)));
  const ig::array z = ig::eval(ig::full({2, 2}, std::complex(1.0, 1.0)));
  gemm(1, ig::conj(ig::transpose(z)), z, 0, z);
  EXPECT_TRUE(holds(z, numbers(4, 4)));
}

TEST_P(Gemm, BlocksOfOneMatrixNeedNoCopy) {
  const ig::array x = ig::eval(ig::ones({200, 200}));
  const work_meter meter;
  gemm(-1, x(slice(80, 200), slice(80)), x(slice(80), slice(80, 200)), 1, x(slice(80, 200), slice(80, 200)));
  EXPECT_EQ(meter.launches(), 1);
  EXPECT_TRUE(holds(ig::sum(x), {200 * 200 - 120 * 120 * 80}));
}

TEST_P(Gemm, PendingReadersOfTheOutputKeepTheOldValues) {
  const ig::array c = ig::eval(ig::ones({2, 2}));
  const ig::array before = c + 1;
  gemm(1, ig::ones({2, 5}), ig::ones({5, 2}), 0, c);
  EXPECT_TRUE(holds(before, numbers(4, 2)));
}

TEST_P(Gemm, OperandsBroadcastOverTheOutputsBatch) {
  for (const std::int64_t n : {1, 3}) {
    const ig::array c = ig::zeros({4, 2, n, n});
    gemm(1, ig::ones({n, 5}), ig::ones({2, 5, n}), 1, c);
    EXPECT_TRUE(holds(c, numbers(8 * n * n, 5)));
  }
}

TEST_P(Gemm, CanBeReplayed) {
  for (const std::int64_t n : {8, 200, 1100}) {
    ig::array a = ig::eval(ig::ones({n, n}, ig::float32));
    const ig::array b = ig::eval(ig::ones({n, n}, ig::float32));
    const ig::array c = ig::eval(ig::zeros({n, n}, ig::float32));
    auto step = ig::record([&] { gemm(1, a, b, 1, c); });
    ig::array(c).assign(0);
    step.replay();
    a *= 2;
    step.replay();
    EXPECT_TRUE(ig::all(c == 3 * n).item<bool>()) << n;
  }
}

TEST_P(Gemm, BadArgumentsLeaveTheOutputAlone) {
  const ig::array x = ig::ones({2, 2});
  const ig::array c = ig::full({2, 2}, 7.0);
  EXPECT_FAILS(shape, "gemm", gemm(1, x, ig::ones({2, 3}), 0, c));
  EXPECT_FAILS(shape, "gemm", gemm(1, ig::ones({1, 2}), x, 0, c));
  EXPECT_FAILS(shape, "gemm", gemm(1, ig::ones({3, 2, 2}), x, 0, c));
  EXPECT_FAILS(shape, "gemm", gemm(1, x, ig::ones({2}), 0, c));
  EXPECT_FAILS(type, "complex64", gemm(1, x.astype(ig::float32), x.astype(ig::complex64), 0, c));
  EXPECT_FAILS(shape, "beta", gemm(1, x, x, x, c));
  EXPECT_FAILS(value, "broadcast", gemm(1, x, x, 0, ig::broadcast_to(c(0), {2, 2})));
  EXPECT_TRUE(holds(c, numbers(4, 7)));
}

}  // namespace
}  // namespace ingot_test
