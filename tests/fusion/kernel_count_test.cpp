#include "fusion/elementwise_table.hpp"
#include "support/test.hpp"

namespace ingot_test {
namespace {

DEVICE_SUITE(Fusion);

constexpr std::int64_t length = 1 << 18;
constexpr std::int64_t bytes = length * 4;

ig::array stored(float value) { return ig::eval(ig::full({length}, value, ig::float32)); }

testing::AssertionResult all_equal(const ig::array& x, float value) {
  if (x.to_vector<float>() == std::vector(x.size(), value)) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "not every element is " << value;
}

/// Turns fusion off until the end of the scope.
struct fusion_off {
  fusion_off() { ig::set_fusion(false); }
  fusion_off(const fusion_off&) = delete;
  fusion_off& operator=(const fusion_off&) = delete;
  ~fusion_off() { ig::set_fusion(true); }
};

TEST_P(Fusion, AnExpressionIsOneKernelAndOneAllocation) {
  const ig::array a = stored(3);
  const ig::array b = stored(4);
  const ig::profiler_range range("one expression");
  const work_meter meter;
  const ig::array c = ig::where(a < b, ig::sqrt(a * a + b * b), 0) + ig::ones({length}, ig::int8);
  EXPECT_TRUE(ig::is_pending(c));
  EXPECT_EQ(meter.launches() + meter.allocations(), 0);

  ig::eval(c);
  ig::eval(c);
  EXPECT_FALSE(ig::is_pending(c));
  EXPECT_EQ(meter.launches(), 1);
  EXPECT_EQ(meter.allocations(), 1);
  EXPECT_EQ(meter.bytes_read(), 2 * bytes);
  EXPECT_EQ(meter.bytes_written(), bytes);
  EXPECT_TRUE(all_equal(c, 6));
}

TEST_P(Fusion, AnUnusedExpressionNeverRuns) {
  ig::array a = stored(1);
  const work_meter meter;
  static_cast<void>(ig::exp(a) + 1);
  a += 1;
  EXPECT_EQ(meter.launches(), 1);
}

TEST_P(Fusion, AnUpdateAtTheSameIndexNeedsNoTemporary) {
  const ig::array x = stored(2);
  ig::array y = stored(3);
  const work_meter meter;
  y += x * y;
  y(ig::slice({}, {}, -2)) *= ig::flip(y)(ig::slice({}, {}, 2)) - 8;
  y.assign(ig::sqrt(y) + y);
  EXPECT_EQ(meter.launches(), 3);
  EXPECT_EQ(meter.allocations(), 0);
  EXPECT_TRUE(all_equal(y, 12));
}

TEST_P(Fusion, AReductionAbsorbsItsExpression) {
  const ig::array a = stored(2);
  const work_meter meter;
  const ig::array total = ig::sum(a * a + ig::arange(length, ig::float32) * 0);
  EXPECT_EQ(meter.launches(), 1);
  EXPECT_LT(meter.peak_bytes(), bytes / 4);
  EXPECT_EQ(total.item<float>(), 4 * length);
}

TEST_P(Fusion, SeveralResultsShareAKernel) {
  const ig::array a = stored(2);
  const ig::array shared = a * a;
  const ig::array sum = shared + 1;
  const ig::array sign = shared > 0;
  const work_meter meter;
  ig::eval(sum, sign, shared, sum, a);
  EXPECT_EQ(meter.launches(), 1);
  EXPECT_EQ(meter.allocations(), 3);
  EXPECT_TRUE(all_equal(shared, 4) && all_equal(sum, 5) && all_equal(sign, 1));
}

TEST_P(Fusion, ResultsOfOtherShapesGetTheirOwnKernel) {
  const ig::array row = ig::asarray({1, 2}) + 1;
  const ig::array matrix = row * ig::asarray({{1}, {10}});
  const work_meter meter;
  ig::eval(matrix, row);
  EXPECT_EQ(meter.launches(), 2);
  EXPECT_TRUE(holds(row, {2, 3}));
  EXPECT_TRUE(holds(matrix, {2, 3, 20, 30}));
}

TEST_P(Fusion, EvalTakesAnyNumberOfResults) {
  const ig::array x = ig::asarray({1, 2});
  arrays results;
  for (int i = 0; i < 200; ++i) results.push_back(x + i);
  ig::eval(results);
  for (int i = 0; i < 200; ++i) {
    ASSERT_FALSE(ig::is_pending(results[i]));
    ASSERT_TRUE(holds(results[i], {i + 1.0, i + 2.0}));
  }
}

TEST_P(Fusion, AnExpressionUsedAgainAndAgainIsStored) {
  const ig::array shared = ig::sqrt(stored(4));
  for (int use = 0; use < 3; ++use) EXPECT_TRUE(all_equal(shared + 1, 3));
  EXPECT_FALSE(ig::is_pending(shared));
}

TEST_P(Fusion, SwitchedOffEachOperationRunsAtOnce) {
  const ig::array a = stored(2);
  const fusion_off off;
  EXPECT_FALSE(ig::fusion_enabled());
  const work_meter meter;
  const ig::array result = a * a + a - 1;
  EXPECT_FALSE(ig::is_pending(result));
  EXPECT_EQ(meter.launches(), 3);
  EXPECT_TRUE(all_equal(result, 5));
}

// A fused multiply-add, or a float16 kept in float32 between operations, changes the last bits.
TEST_P(Fusion, EachOperationRoundsToItsOwnType) {
  for (const ig::dtype type : {ig::float16, ig::bfloat16, ig::float32, ig::float64, ig::int8, ig::uint16}) {
    const auto step = [](const char* name, const host_array& a, const host_array& b) {
      const host_array exact = rule_named(name).reference({a, b});
      return converted(exact, exact.type);
    };
    const operation chain = {"(a * b + c) / a", [](const arrays& x) { return (x[0] * x[1] + x[2]) / x[0]; },
                             [&](const host_arrays& x) {
                               return step("divide", step("add", step("multiply", x[0], x[1]), x[2]), x[0]);
                             }};
    check(chain, {sample(type, {1001}, 1), sample(type, {1001}, 2), sample(type, {1001}, 3)});
  }
}

TEST_P(Fusion, TheBitsAreTheSameWithFusionOff) {
  for (const ig::dtype type : {ig::float16, ig::float32, ig::float64, ig::complex64}) {
    const ig::array x = upload(sample(type, {1001}, 0, domain::positive));
    const auto formula = [&] { return ig::tanh(ig::log(x) * x + 0.1) - ig::exp(-x) / ig::sqrt(x); };
    const ig::array fused = ig::eval(formula());
    const fusion_off off;
    EXPECT_TRUE(matches(formula(), fused));
  }
}

TEST_P(Fusion, OneExpressionOnOneTypeThenAnother) {
  const auto formula = [](const ig::array& x) { return x * x - 5; };
  EXPECT_TRUE(matches(formula(ig::asarray({2, 300}, ig::uint16)), {ig::uint16, {2}, {65535, 24459}}));
  EXPECT_TRUE(matches(formula(ig::asarray({2, 300}, ig::int32)), {ig::int32, {2}, {-1, 89995}}));
}

TEST_P(Fusion, ExpressionsThatDifferOnlyInTheirWiringAreToldApart) {
  const ig::array a = ig::asarray({7});
  const ig::array b = ig::asarray({2});
  EXPECT_TRUE(holds((a - b) * a, {35}));
  EXPECT_TRUE(holds((a - b) * b, {10}));
  EXPECT_TRUE(holds((a - a) * b, {0}));
}

TEST_P(Fusion, ATimeSteppingLoopSettlesOnAFewKernels) {
  ig::array x = upload(sample(ig::float64, {1}, 0, domain::positive));
  auto model = x.item<double>();
  const auto advance = [&](int steps) {
    for (int step = 0; step < steps; ++step) {
      const double dt = 1e-3 / (1 + step % 17);
      x = x + dt * (x * (1 - x));
      model = model + dt * (model * (1 - model));
    }
  };
  const work_meter whole;
  advance(500);
  const work_meter settled;
  advance(2000);
  EXPECT_EQ(settled.new_kernels(), 0);
  EXPECT_LE(whole.new_kernels(), 4);
  EXPECT_GT(settled.launches(), 0);
  EXPECT_LT(settled.launches(), 500);
  EXPECT_DOUBLE_EQ(x.item<double>(), model);
}

TEST_P(Fusion, ALongChainSplitsItselfAndHoldsLittleMemory) {
  ig::array x = ig::asarray({0, 1});
  const work_meter meter;
  for (int i = 0; i < 100000; ++i) x = x + 1;
  EXPECT_LT(meter.peak_bytes(), 1 << 16);
  EXPECT_TRUE(holds(x, {100000, 100001}));
}

TEST_P(Fusion, ManyInputsSplitToo) {
  ig::array total = ig::asarray({0, 0});
  for (int i = 1; i <= 300; ++i) total = total + ig::asarray({i, 1});
  EXPECT_TRUE(holds(total, {45150, 300}));
}

TEST_P(Fusion, SharedSubexpressionsAreNotExpanded) {
  ig::array x = ig::asarray({1.0});
  for (int i = 0; i < 200; ++i) x = x + x;
  EXPECT_TRUE(holds(x, {0x1p200}));
}

TEST_P(Fusion, ASmallPartOfAPendingArrayDoesNotStoreTheWhole) {
  const ig::array x = ig::eval(ig::ones({20, 1000}));
  const ig::array whole = 3 * x;
  const ig::array last = whole(-1);
  const work_meter meter;
  EXPECT_EQ(ig::sum(last).item<double>(), 3000);
  EXPECT_EQ(meter.launches(), 1);
  EXPECT_TRUE(ig::is_pending(whole));
}

TEST_P(Fusion, AStencilLoopOverViewsOfPendingArrays) {
  constexpr int steps = 12;
  ig::array x = upload(counting({steps + 2}, ig::float64));
  for (int step = 0; step < steps; ++step) x = (x(ig::slice(1, {})) + x(ig::slice(-1))) / 2;
  EXPECT_TRUE(holds(x, {steps / 2.0, steps / 2.0 + 1}));
}

TEST_P(Fusion, ALongChainOfBlockedExpressionsNeedsLittleStack) {
  ig::array x = ig::eval(ig::asarray({1.0, 3.0}));
  arrays history;
  for (int step = 0; step < 90; ++step) {
    history.push_back(x);
    x = ig::flip(x) + 1;
  }
  EXPECT_TRUE(holds(x, {91, 93}));
}

TEST_P(Fusion, CopyingASmallPartLetsGoOfTheRest) {
  const work_meter meter;
  const ig::array corner = ig::eval(ig::ones({100, 100}))(0, 0).copy();
  EXPECT_LT(meter.bytes_held(), 1000);
  EXPECT_TRUE(holds(corner, {1}));
}

TEST_P(Fusion, ACostlyOperandIsNotRepeatedAlongABroadcast) {
  const ig::array row = ig::eval(ig::linspace(1, 2, 1024));
  const ig::array matrix = ig::eval(ig::ones({1024, 1024}));
  const work_meter meter;
  ig::eval(matrix * (row + 1));
  EXPECT_EQ(meter.launches(), 1);
  ig::eval(matrix * ig::exp(ig::erf(ig::log(row)) + ig::tanh(row)));
  EXPECT_EQ(meter.launches(), 3);
}

TEST_P(Fusion, ReducingAPendingArrayAgainGivesTheSameBits) {
  const ig::array a = upload(sample(ig::float32, {301, 203}));
  const ig::array crossed = ig::transpose(a) * 3 + 1;
  const ig::array in_step = ig::exp(a) * 3;
  for (const ig::array& pending : {crossed, in_step}) {
    const ig::array first = ig::sum(pending * 2);
    for (int again = 0; again < 4; ++again) EXPECT_TRUE(matches(ig::sum(pending * 2), first));
  }
  EXPECT_FALSE(ig::is_pending(in_step));
}

TEST_P(Fusion, AWriteInsideFuseSettlesAWrapOfTheSameMemory) {
  ig::array x = ig::eval(ig::ones({4}));
  const ig::array alias = ig::wrap(x.data<const double>(), {4}, {.device = x.device()});
  ig::array doubled;
  ig::fuse([&] {
    doubled = alias * 2;
    x += 10;
  });
  EXPECT_TRUE(holds(doubled, {2, 2, 2, 2}));
}

TEST_P(Fusion, AWriteToAComplexPartIsRefusedRatherThanLost) {
  const ig::array z = ig::ones({2}, ig::complex64);
  EXPECT_FAILS(value, "read-only", ig::real(z)(0) = 5);
  EXPECT_FAILS(value, "read-only", ig::imag(z) += 1);
}

TEST_P(Fusion, ADeviationKeepsItsRangeAtAnyLength) {
  for (const float size : {1e20F, 1e-25F}) {
    for (const int count : {4, 64, 1000, 100'000}) {
      const ig::array x = ig::eval((ig::arange(count) % 2 * 2 - 1).astype(ig::float32) * size);
      EXPECT_TRUE(holds(ig::std(x), {size}, {.epsilons = 2})) << count;
    }
  }
}

TEST_P(Fusion, MatmulStoresNoBroadcastOperand) {
  const ig::array a = ig::eval(ig::ones({4, 1, 64, 64}));
  const ig::array b = ig::eval(ig::ones({8, 64, 1}));
  const work_meter meter;
  const ig::array product = ig::matmul(a, b);
  EXPECT_EQ(meter.allocations(), 1);
  EXPECT_TRUE(ig::all(product == 64).item<bool>());
}

DEVICE_SUITE(LargeInputs);

TEST_P(LargeInputs, ASumOverDroppedInputsHoldsOnlyAFewOfThem) {
  constexpr std::int64_t count = 1 << 24;
  const work_meter meter;
  ig::array total = ig::zeros({count});
  for (int i = 0; i < 20; ++i) {
    const ig::array part = ig::eval(ig::full({count}, 1.0 * i));
    total = total + part;
  }
  EXPECT_TRUE(holds(ig::min(total), {190}));
  EXPECT_LE(meter.peak_bytes(), 8 * 8 * count);
}

GPU_SUITE(KernelReuse);

TEST_P(KernelReuse, ScalarsAndSizesAreArguments) {
  const auto run = [](int size, double scale) {
    return ig::sum(ig::eval(upload(counting({size})) * scale)).item<double>();
  };
  run(1000, 0.5);
  const work_meter meter;
  for (const int size : {1008, 1016, 1024}) EXPECT_EQ(run(size, size), size * (size - 1.0) / 2 * size);
  EXPECT_EQ(meter.new_kernels(), 0);
}

}  // namespace
}  // namespace ingot_test
