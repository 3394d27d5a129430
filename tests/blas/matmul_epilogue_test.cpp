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
    for (const ig::dtype type : types_where(ig::is_floating)) {
      check(with_epilogue(options),
            {sample(type, {150, 9}, 1, domain::small), sample(type, {9, 140}, 2, domain::small),
             sample(type, {150, 1}, 3, domain::small)});
    }
  }
}

TEST_P(MatmulEpilogue, ActivationsOf16BitsAreNearlyCorrectlyRoundedOverTheWholeRange) {
  for (const ig::dtype type : {ig::float16, ig::bfloat16}) {
    const ig::array x = ig::eval(ig::reshape(ig::linspace(-96, 32, 1 << 15), {-1, 1}).astype(type));
    const double place = type == ig::float16 ? 0x1p-10 : 0x1p-7;
    const double least = type == ig::float16 ? 0x1p-24 : 0x1p-133;
    for (const activation function : {activation::gelu, activation::gelu_tanh, activation::sigmoid}) {
      const auto in = [&](ig::dtype as, ig::product_algorithm algorithm) {
        return ig::matmul(x.astype(as), ig::ones({1, 4}, as),
                          {.activation = function, .method = {.algorithm = algorithm}})
            .astype(ig::float64);
      };
      const ig::array exact = in(ig::float64, ig::product_algorithm::plain_cores);
      const ig::array wrong = ig::abs(in(type, ig::product_algorithm::tensor_cores) - exact);
      EXPECT_LE(ig::max(wrong / ig::maximum(place * ig::abs(exact), least)).item<double>(), 0.52)
          << type << " " << int(function);
    }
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
      for (const auto algorithm : {ig::product_algorithm::automatic, ig::product_algorithm::tensor_cores}) {
        const ig::array c =
            ig::matmul(upload(a), ig::ones({256, 256}, type),
                       {.activation = function, .min = -1, .method = {.algorithm = algorithm}});
        EXPECT_TRUE(holds(c(ig::slice(4), 0),
                          {quiet_nan, activate(function, infinity),
                           std::max(activate(function, -infinity), -1.0L), activate(function, 0)}));
      }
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

TEST_P(MatmulEpilogue, ScaleBiasAndReluAreOneLaunch) {
  const ig::array x = upload(sample(ig::float16, {512, 512}));
  const ig::array bias = upload(sample(ig::float16, {512}));
  const work_meter meter;
  ig::matmul(x, x, {.scale = 0.5, .bias = bias, .activation = activation::relu});
  EXPECT_EQ(meter.launches(), 1);
}

TEST_P(MatmulEpilogue, LargeOnesAreOneLaunch) {
  const bool hopper = on_gpu() && ig::properties(ig::default_device()).architecture == "sm_90";
  const auto algorithm = hopper ? ig::product_algorithm::automatic : ig::product_algorithm::plain_cores;
  const std::int64_t n = on_gpu() ? 4096 : 300;
  for (const ig::dtype type : {ig::float16, ig::bfloat16, ig::float64}) {
    const ig::array a = ig::eval(ig::ones({n, 320}, type));
    const ig::array b = ig::eval(ig::ones({320, n}, type));
    const ig::array bias = ig::eval(ig::full({n, 1}, -300, type));
    const work_meter meter;
    const ig::array c = ig::matmul(a, b,
                                   {.bias = bias,
                                    .activation = type == ig::float64 ? activation::relu : activation::gelu,
                                    .max = 30,
                                    .method = {.algorithm = algorithm}});
    EXPECT_EQ(meter.launches(), 1) << type;
    EXPECT_TRUE(ig::all(c == 20).item<bool>()) << type;
  }
}

// Sums of small whole numbers are exact, so each result is rounded once.
TEST_P(MatmulEpilogue, LargeOnesAreExactInEveryShapeAndLayout) {
  std::mt19937 engine(4);
  ig::random::generator rng(4);
  const auto wide = [](const ig::array& x) { return x.to(ig::cpu).astype(ig::float64); };
  const auto length = [&](int most) { return static_cast<std::int64_t>(1 + engine() % most); };
  for (int trial = 0; trial < 60; ++trial) {
    const ig::dtype type = std::array{ig::float16, ig::bfloat16, ig::float64}[trial % 3];
    const ig::dtype result = trial % 5 == 0 ? ig::result_type(type, ig::float32) : type;
    // Rows or columns run through memory, and most are padded to be aligned.
    const auto whole = [&](std::int64_t items, std::int64_t rows, std::int64_t columns, ig::dtype as) {
      const bool turned = engine() % 2 == 0;
      if (turned) std::swap(rows, columns);
      const std::int64_t pitch = engine() % 4 == 0 ? columns : (columns + 7) / 8 * 8;
      const ig::array values =
          (ig::floor(rng.uniform({items, rows, pitch}, ig::float32, ig::cpu) * 7) - 3).astype(as);
      const ig::array x = ig::eval(values).to(ig::default_device())(ig::ellipsis, ig::slice(columns));
      return turned ? ig::matrix_transpose(x) : x;
    };
    const auto or_one = [&](std::int64_t count) { return engine() % 3 == 0 ? 1 : count; };
    // Some have more tiles than a GPU has multiprocessors.
    const std::int64_t items = length(trial % 8 == 0 && on_gpu() ? 60 : 3);
    const std::int64_t m = trial % 23 == 0 ? 1 : length(500);
    const std::int64_t n = trial % 29 == 1 ? 1 : length(600);
    const std::int64_t k = trial % 31 == 2 ? 1 : length(400);
    const ig::array a = whole(items, m, k, type);
    const ig::array b = whole(or_one(items), k, n, type);
    const std::int64_t bias_rows = or_one(m);
    const ig::array bias = whole(1, bias_rows, or_one(n), result);
    const ig::product_method method{.algorithm = ig::product_algorithm::tensor_cores};
    const ig::array sums = 2 * ig::matmul(wide(a), wide(b));
    SCOPED_TRACE(testing::Message() << trial << ": " << type << " " << a.shape() << " by " << b.shape());

    const ig::array c =
        ig::matmul(a, b, {.dtype = result, .scale = 2, .bias = bias, .min = -90, .method = method});
    EXPECT_TRUE(ig::all(c.to(ig::cpu) == ig::maximum(sums + wide(bias), -90).astype(result)).item<bool>());

    const ig::array room = whole(items, m + 2, n + 8, result);
    ig::array expected = ig::eval(wide(room).copy());
    const auto inside = [&](const ig::array& x) { return x(ig::slice(), ig::slice(1, -1), ig::slice(n)); };
    inside(expected) = sums - inside(expected);
    ig::blas::gemm(ig::full({}, 2, result), a, b, -1, inside(room), method);
    EXPECT_TRUE(ig::all(room.to(ig::cpu) == expected.astype(result)).item<bool>());
  }
}

TEST_P(MatmulEpilogue, ReachesEveryPartOfALargeResultOnce) {
  for (const ig::dtype type : {ig::float32, ig::float64, ig::complex128}) {
    const ig::array a = upload(sample(type, {1100, 260}, 1, domain::small));
    const ig::array bias = upload(sample(type, {1100, 1100}, 2, domain::small));
    // The first is a Gram matrix, of which one triangle is mirrored.
    for (const ig::array& b : {ig::conj(ig::transpose(a)), ig::eval(ig::transpose(a).copy())})
      EXPECT_TRUE(ig::all(ig::matmul(a, b, {.bias = bias}) == ig::matmul(a, b) + bias).item<bool>()) << type;
  }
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
