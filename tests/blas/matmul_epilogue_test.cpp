#include "blas/product_model.hpp"

namespace ingot_test {
namespace {

using ig::activation;

long double activate(activation function, long double x) {
  if (function == activation::none || std::isnan(x)) return x;
  if (function == activation::relu) return std::max(x, 0.0L);
  if (function == activation::sigmoid) return 1 / (1 + std::exp(-x));

  if (function == activation::gelu) return x * std::erfc(-x / std::sqrt(2.0L)) / 2;
  return x * (1 + std::tanh(std::sqrt(2 / M_PIl) * (x + 0.044715L * x * x * x))) / 2;
}

constexpr activation activations[] = {activation::none, activation::relu, activation::gelu,
                                      activation::gelu_tanh, activation::sigmoid};

/// The third input is the bias.
operation with_epilogue(const ig::matmul_options& options) {
  const auto call = [=](const arrays& x) {
    ig::matmul_options all = options;
    all.bias = x[2];
    return ig::matmul(x[0], x[1], all);
  };
  const auto reference = [=](const host_arrays& x) {
    return map_elements({reference_product(x), x[2]}, x[2].type, [&](const numbers& term) -> number {
      const number linear = term[0] * number(options.scale.number().real()) + term[1];
      if (ig::is_complex(x[2].type)) return linear;
      return std::clamp<long double>(activate(options.activation, linear.real()),
                                     options.min.value_or(-infinity).real(),
                                     options.max.value_or(infinity).real());
    });
  };
  return {"matmul", call, reference, {.epsilons = 4, .floor = 1}, domain::small};
}

DEVICE_SUITE(MatmulEpilogue);

TEST_P(MatmulEpilogue, EveryActivationInEveryFloatType) {
  constexpr layout plain[] = {layout::contiguous};
  for (const activation function : activations) {
    SCOPED_TRACE(int(function));
    const auto floats = types_where(ig::is_floating);
    check_over(with_epilogue({.scale = 0.125, .activation = function}), {{136, 8}, {8, 144}, {144}}, floats,
               plain);
    check_over(with_epilogue({.scale = -0.25, .activation = function, .min = -0.125, .max = 0.75}),
               {{3, 5, 7}, {7, 6}, {6}}, floats, plain);
  }
}

TEST_P(MatmulEpilogue, OnTheTensorCores) {
  for (const activation function : activations) {
    const ig::matmul_options options{.scale = 0.125,
                                     .activation = function,
                                     .max = 2,
                                     .method = {.algorithm = ig::product_algorithm::tensor_cores}};
    check(with_epilogue(options),
          {sample(ig::float32, {150, 9}, 1, domain::small), sample(ig::float32, {9, 140}, 2, domain::small),
           sample(ig::float32, {150, 1}, 3, domain::small)});
  }
}

TEST_P(MatmulEpilogue, TheBiasBroadcasts) {
  for (const ig::dims& bias :
       {ig::dims{}, ig::dims{6}, ig::dims{5, 1}, ig::dims{3, 1, 6}, ig::dims{3, 5, 6}}) {
    check_over(with_epilogue({.scale = 2}), {{3, 5, 7}, {7, 6}, bias},
               {ig::int32, ig::float32, ig::complex128}, writable_layouts);
  }
  check_over(with_epilogue({}), {{5, 7}, {7}, {5}}, {ig::float32}, writable_layouts);
  check_over(with_epilogue({}), {{7}, {2, 7, 5}, {2, 1}}, {ig::float32}, writable_layouts);
  check_over(with_epilogue({}), {{7}, {7}, {}}, {ig::float32}, writable_layouts);
  check_over(with_epilogue({.activation = activation::sigmoid}), {{5, 0}, {0, 4}, {4}}, {ig::float32},
             writable_layouts);
}

TEST_P(MatmulEpilogue, IntegersTakeReluAndBounds) {
  constexpr layout plain[] = {layout::contiguous};
  check_over(with_epilogue({.scale = 3, .activation = activation::relu, .max = 20}), {{5, 7}, {7, 6}, {6}},
             {ig::int16, ig::int64}, plain);
  check_over(with_epilogue({.min = -4}), {{5, 7}, {7, 6}, {6}}, {ig::int32}, plain);
}

TEST_P(MatmulEpilogue, BoundsSaturateAQuantisedProduct) {
  const ig::array a = ig::full({1, 4}, 100, ig::int8);
  EXPECT_TRUE(holds(ig::matmul(a, ig::transpose(a), {.dtype = ig::int8, .min = -128, .max = 127}), {127}));
  EXPECT_TRUE(holds(ig::matmul(a, ig::transpose(a), {.dtype = ig::int16, .max = 32767}), {32767}));
}

TEST_P(MatmulEpilogue, GeluSeesASumPastTheRangeOfFloat16) {
  const ig::array a = ig::full({512, 512}, 20, ig::float16);
  EXPECT_TRUE(ig::all(ig::matmul(a, -a, {.activation = activation::gelu}) == 0).item<bool>());
}

TEST_P(MatmulEpilogue, NanAndInfinitiesPassThrough) {
  for (const ig::dtype type : {ig::float16, ig::float32}) {
    host_array a = tabulate(type, {256, 256}, [](std::int64_t) { return 0; });
    a.values[0] = quiet_nan;
    a.values[256] = infinity;
    a.values[512] = -infinity;
    for (const activation function : activations) {
      SCOPED_TRACE(testing::Message() << type << " " << int(function));
      const ig::array c = ig::matmul(upload(a), ig::ones({256, 256}, type), {.activation = function});
      EXPECT_TRUE(holds(c(ig::slice(4), 0), {quiet_nan, activate(function, infinity),
                                             activate(function, -infinity), activate(function, 0)}));
    }
  }
}

// In float16, 2049 would round to 2048 before the bias was added.
TEST_P(MatmulEpilogue, TheSumIsNotRoundedBeforeTheBias) {
  for (const std::int64_t m : {1, 8, 1000}) {
    for (const std::int64_t n : {1, 7, 8, 1024}) {
      for (const std::int64_t k : {2049, 2056}) {
        const ig::array a = ig::broadcast_to(ig::arange(k) < 2049, {m, k}).astype(ig::float16);
        const ig::array c =
            ig::matmul(a, ig::ones({k, n}, ig::float16), {.bias = ig::full({n}, -2048, ig::float16)});
        EXPECT_TRUE(ig::all(c == 1).item<bool>()) << m << " " << n << " " << k;
      }
    }
  }
}

TEST_P(MatmulEpilogue, ScaleBiasAndReluAreOneLaunchOnAGpu) {
  const ig::array x = upload(sample(ig::float16, {512, 512}));
  const ig::array bias = upload(sample(ig::float16, {512}));
  if (!on_gpu()) GTEST_SKIP() << "large products on the CPU take a second pass";
  const work_meter meter;
  ig::matmul(x, x, {.scale = 0.5, .bias = bias, .activation = activation::relu});
  EXPECT_EQ(meter.launches(), 1);
}

TEST_P(MatmulEpilogue, BadOnesAreRefused) {
  const ig::array x = ig::ones({2, 2});
  EXPECT_FAILS(shape, "bias of shape (3,)", ig::matmul(x, x, {.bias = ig::ones({3})}));
  EXPECT_FAILS(shape, "rank 0", ig::matmul(x, x, {.scale = ig::ones({1})}));
  EXPECT_FAILS(type, "complex", ig::matmul(x, x, {.scale = std::complex(0.0, 1.0)}));
  EXPECT_FAILS(type, "complex128", ig::matmul(x.astype(ig::complex128), x, {.min = 0}));
  const ig::array whole = x.astype(ig::int32);
  EXPECT_FAILS(type, "int32", ig::matmul(whole, whole, {.activation = activation::gelu}));
  EXPECT_FAILS(type, "int32", ig::matmul(whole, whole, {.scale = 0.5}));
}

}  // namespace
}  // namespace ingot_test
