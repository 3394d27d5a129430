#include "product_truth.hpp"

// Shapes that reach each of the GPU's own product kernels, and the edges of their tiles.
namespace ingot_test {
namespace {

using ig::slice;

constexpr ig::product_method plain_cores{.algorithm = ig::product_algorithm::plain_cores};
constexpr ig::product_method tensor_cores{.algorithm = ig::product_algorithm::tensor_cores};

const std::vector number_types = types_where([](ig::dtype type) { return type != ig::boolean; });

struct sizes {
  std::int64_t items;
  std::int64_t m;
  std::int64_t n;
  std::int64_t k;
};

ig::array exact(ig::dtype type, const ig::dims& shape, std::uint64_t seed = 1) {
  return upload(exact_sample(type, shape, seed));
}

void expect_product(const ig::array& a, const ig::array& b, const ig::product_method& method = {}) {
  EXPECT_TRUE(holds_exactly(ig::matmul(a, b, {.method = method}), wide_product(a, b)))
      << a.dtype() << a.shape() << a.strides() << " by " << b.shape() << b.strides();
}

void expect_product(ig::dtype type, sizes at, const ig::product_method& method = {}) {
  expect_product(exact(type, {at.items, at.m, at.k}, 1), exact(type, {at.items, at.k, at.n}, 2), method);
}

/// c = 2 a b - c, where nothing round c may change.
void expect_update(ig::dtype type, sizes at, layout of_a, layout of_b, layout of_c) {
  const guarded_array a(exact_sample(type, {at.items, at.m, at.k}, 1), of_a);
  const guarded_array b(exact_sample(type, {at.items, at.k, at.n}, 2), of_b);
  const guarded_array c(exact_sample(type, {at.items, at.m, at.n}, 3), of_c);
  const ig::array expected =
      ig::eval((2 * wide_product(a.view(), b.view()) - c.view().to(ig::cpu)).astype(type));
  ig::blas::gemm(2, a.view(), b.view(), -1, c.view());
  EXPECT_TRUE(c.holds(download(expected))) << type << ", " << of_a << " by " << of_b << " into " << of_c;
}

/// Enough items for a kernel of their own, and a last block that is not full.
sizes long_batch(ig::dtype type, std::int64_t m, std::int64_t n, std::int64_t k) {
  return {(9 << 19) / (ig::itemsize(type) * (m * k + k * n + m * n)) | 1, m, n, k};
}

DEVICE_SUITE(ProductKernels);

TEST_P(ProductKernels, EveryTypeAcrossTheEdgesOfTiles) {
  for (const ig::dtype type : number_types) expect_product(type, {2, 33, 47, 70});
}

TEST_P(ProductKernels, EveryTileSize) {
  for (const ig::dtype type : {ig::int8, ig::uint16, ig::int64}) {
    for (const sizes at : {sizes{1, 1, 1, 1}, {1, 700, 770, 67}, {4, 1021, 1019, 9}})
      expect_product(type, at, plain_cores);
  }
}

TEST_P(ProductKernels, TilesTakeEveryLayout) {
  for (const ig::dtype type : {ig::int32, ig::complex64}) {
    for (int i = 0; i < 5; ++i) {
      for (int j = 0; j < 5; ++j) {
        expect_update(type, {3, 35, 18, 37}, writable_layouts[i], writable_layouts[j],
                      writable_layouts[(i + j) % 5]);
      }
    }
  }
}

TEST_P(ProductKernels, ALongInnerAxisIsExactInPartsOrWhole) {
  for (const int split_k : {0, 1}) {
    expect_product(ig::int32, {1, 5, 3, 20011}, {.split_k = split_k});
    expect_product(ig::int8, {1, 3, 5, 20011}, {.split_k = split_k});
    expect_product(ig::float32, {1, 7, 6, 700'001}, {.split_k = split_k});
    expect_product(ig::int64, {1, 2, 2053, 2055}, {.split_k = split_k});
  }
}

TEST_P(ProductKernels, IntegersAreExactOnTensorCores) {
  for (const ig::dtype type : types_where(ig::is_integer))
    expect_product(type, {2, 37, 21, 45}, tensor_cores);
  expect_product(exact(ig::int8, {48, 64}), ig::transpose(exact(ig::int8, {32, 64}, 2)), tensor_cores);
  expect_product(exact(ig::int16, {3, 1, 1, 20}), exact(ig::int16, {2, 20, 5}, 2), tensor_cores);
}

TEST_P(ProductKernels, Int8SumsWrapAndDoNotSaturate) {
  const ig::array lowest = ig::eval(ig::full({16, 1 << 17}, -128, ig::int8));
  for (const int split_k : {0, 1}) {
    const ig::array square = ig::matmul(
        lowest, ig::transpose(lowest), {.method = {.algorithm = tensor_cores.algorithm, .split_k = split_k}});
    EXPECT_TRUE(holds(square, numbers(256, -0x1p31)));
  }
}

TEST_P(ProductKernels, IntegerEpiloguesOnEitherUnits) {
  const ig::array a = exact(ig::int8, {48, 64});
  const ig::array b = ig::transpose(exact(ig::int8, {32, 64}, 2));
  const ig::array bias = upload(counting({32}));
  const ig::array expected = ig::minimum(ig::maximum(3 * wide_product(a, b) + bias.to(ig::cpu), 0), 9000);
  for (const ig::product_method& method : {plain_cores, tensor_cores}) {
    const ig::matmul_options options{
        .scale = 3, .bias = bias, .activation = ig::activation::relu, .max = 9000, .method = method};
    EXPECT_TRUE(holds_exactly(ig::matmul(a, b, options), expected));
  }
}

TEST_P(ProductKernels, LongBatchesOfEveryType) {
  for (const ig::dtype type : {ig::int8, ig::uint64, ig::bfloat16, ig::float64, ig::complex128})
    expect_product(type, long_batch(type, 6, 8, 16));
}

TEST_P(ProductKernels, LongBatchesOfRandomSizes) {
  std::mt19937 random(4);
  const auto side = [&] { return 1 + static_cast<std::int64_t>(random() % 36); };
  for (int i = 0; i < 10; ++i) {
    const std::array lengths{side(), side(), side()};
    const ig::dtype type = i % 2 == 0 ? ig::float32 : ig::complex64;
    expect_product(type, long_batch(type, lengths[0], lengths[1], lengths[2]));
  }
}

TEST_P(ProductKernels, LongBatchesOfSquaresVectorsAndDots) {
  for (const auto& [m, n, k] : {std::array{8, 8, 8},
                                {32, 32, 32},
                                {3, 3, 3},
                                {12, 1, 12},
                                {1, 7, 4},
                                {1, 1, 64},
                                {5, 6, 1},
                                {3, 5, 301},
                                {200, 2, 3}}) {
    expect_product(ig::float32, long_batch(ig::float32, m, n, k));
  }
}

TEST_P(ProductKernels, LongBatchesTakeEveryLayout) {
  const sizes at = long_batch(ig::float32, 4, 12, 8);
  for (int i = 0; i < 5; ++i)
    expect_update(ig::float32, at, writable_layouts[i], writable_layouts[(i + 1) % 5],
                  writable_layouts[(i + 3) % 5]);
}

TEST_P(ProductKernels, LongBatchesTransposedConjugatedOrShared) {
  const std::int64_t items = long_batch(ig::complex64, 6, 6, 6).items;
  const ig::array x = exact(ig::complex64, {items, 6, 6});
  const ig::array y = exact(ig::complex64, {items, 6, 6}, 2);
  const auto adjoint = [](const ig::array& z) { return ig::conj(ig::matrix_transpose(z)); };
  EXPECT_TRUE(holds_exactly(ig::matmul(adjoint(x), y), wide_product(adjoint(x), y)));
  EXPECT_TRUE(holds_exactly(ig::matmul(x, adjoint(y)), wide_product(x, adjoint(y))));
  expect_product(x(0), y);
  expect_product(x, y(0));
  expect_product(ig::expand_dims(x, 1), y(slice(3)));
}

TEST_P(ProductKernels, ALongMatrixByASmallOne) {
  const ig::array tall = exact(ig::float32, {100'003, 5});
  const ig::array small = exact(ig::float32, {5, 7}, 2);
  const ig::array bias = exact(ig::float32, {100'003, 1}, 3);
  EXPECT_TRUE(
      holds_exactly(ig::matmul(tall, small, {.bias = bias}), wide_product(tall, small) + bias.to(ig::cpu)));
  expect_product(ig::transpose(small), ig::transpose(tall));
  expect_product(ig::float64, {3, 4, 20'011, 6});
}

TEST_P(ProductKernels, AnEpilogueAfterAShortSumTakesNoPassOfItsOwn) {
  for (const sizes at : {long_batch(ig::float32, 8, 8, 8), {1, 2040, 2041, 8}}) {
    const ig::array a = exact(ig::float32, {at.items, at.m, at.k});
    const ig::array b = exact(ig::float32, {at.items, at.k, at.n}, 2);
    const ig::array bias = exact(ig::float32, {at.items, at.m, 1}, 3);
    const work_meter meter;
    const ig::array found =
        ig::matmul(a, b, {.scale = 0.25, .bias = bias, .activation = ig::activation::sigmoid, .min = 0.125});
    EXPECT_TRUE(!on_gpu() || meter.launches() == 1);
    const ig::array expected = ig::maximum(ig::sigmoid(wide_product(a, b) / 4 + bias.to(ig::cpu)), 0.125);
    EXPECT_LT(ig::max(ig::abs(found.to(ig::cpu) - expected)).item<double>(), 3e-7);
  }
}

TEST_P(ProductKernels, AnInfinityStaysInItsOwnRowAndItem) {
  for (const sizes at : {sizes{2, 7, 7, 7}, long_batch(ig::float32, 7, 7, 7)}) {
    const ig::array a = ig::eval(ig::ones({at.items, 7, 7}, ig::float32));
    const ig::array b = ig::eval(a.copy());
    a(1, 0, 0) = infinity;
    const ig::array c = ig::matmul(a, b);
    EXPECT_TRUE(holds(c(1, 0), numbers(7, infinity)));
    EXPECT_EQ(ig::count_nonzero(c != 7).item<int>(), 7);
  }
}

}  // namespace
}  // namespace ingot_test
