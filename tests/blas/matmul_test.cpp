#include <numeric>

#include "support/test.hpp"

namespace ingot_test {
namespace {

using ig::slice;

const std::vector blas_types = {ig::float32, ig::float64, ig::complex64, ig::complex128};

/// Every product a[..., i, k] * b[..., k, j], summed over k.
host_array reference_product(const host_arrays& inputs) {
  host_array a = inputs[0];
  host_array b = inputs[1];
  const bool row = a.shape.size() == 1;
  const bool column = b.shape.size() == 1;
  if (row) a.shape.insert(0, 1);
  if (column) b.shape.push_back(1);
  a.shape.push_back(1);
  b.shape.insert(b.shape.size() - 2, 1);
  const ig::dtype type = ig::result_type(a.type, b.type);
  const host_array terms = map_elements({a, b}, type, [](const numbers& x) { return x[0] * x[1]; });
  host_array product = map_axes(terms, {terms.shape.size() - 2}, type, [](const numbers& run) {
    return std::accumulate(run.begin(), run.end(), number{});
  });
  if (row) product.shape.erase(product.shape.size() - 2);
  if (column) product.shape.erase(product.shape.size() - 1);
  return product;
}

/// Products of small whole numbers are exact in any order of summation.
operation exact_product() {
  return {
      "matmul", [](const arrays& x) { return ig::matmul(x[0], x[1]); }, reference_product, {}, domain::small};
}

DEVICE_SUITE(Matmul);

TEST_P(Matmul, EveryTypeToRounding) {
  operation product = exact_product();
  product.inputs = domain::ordinary;
  product.within = {.epsilons = 8, .floor = 67 * 4};
  constexpr layout layouts[] = {layout::contiguous, layout::transposed};
  check_over(product, {{33, 67}, {67, 29}}, blas_types, layouts);
}

TEST_P(Matmul, EveryPairOfLayouts) {
  std::vector<layout> layouts(std::begin(writable_layouts), std::end(writable_layouts));
  layouts.push_back(layout::broadcast);
  for (const ig::dtype type : {ig::float32, ig::complex128}) {
    for (const layout left : layouts) {
      for (const layout right : layouts) {
        const guarded_array a(sample(type, {5, 7}, 1, domain::small), left);
        const guarded_array b(sample(type, {7, 3}, 2, domain::small), right);
        EXPECT_TRUE(matches(ig::matmul(a.view(), b.view()), reference_product({a.initial(), b.initial()})))
            << left << " by " << right;
      }
    }
  }
}

TEST_P(Matmul, VectorsAndSingleRowsOrColumns) {
  const std::pair<ig::dims, ig::dims> pairs[] = {{{7}, {7}},       {{5, 7}, {7}},    {{7}, {7, 3}},
                                                 {{1, 7}, {7, 1}}, {{5, 1}, {1, 3}}, {{1, 1}, {1, 1}}};
  for (const auto& [a, b] : pairs)
    check_over(exact_product(), {a, b}, {ig::float64, ig::complex64}, writable_layouts);
}

TEST_P(Matmul, LeadingAxesAreBatchesThatBroadcast) {
  const std::pair<ig::dims, ig::dims> pairs[] = {
      {{6, 2, 3}, {6, 3, 4}}, {{6, 2, 3}, {3, 4}}, {{2, 3}, {6, 3, 4}},         {{2, 1, 4, 3}, {5, 3, 2}},
      {{3}, {6, 3, 4}},       {{6, 2, 3}, {3}},    {{2, 3, 2, 3}, {2, 3, 3, 4}}};
  for (const auto& [a, b] : pairs) check_over(exact_product(), {a, b}, {ig::float32}, writable_layouts);
  // More batches than one axis of a CUDA grid takes.
  check(exact_product(), {sample(ig::float32, {70000, 1, 2}, 1, domain::small),
                          sample(ig::float32, {70000, 2, 2}, 2, domain::small)});
}

TEST_P(Matmul, EmptyOperands) {
  upload(counting({2, 3}, ig::float64));  // Leaves a block in the pool that is not zeros.
  EXPECT_TRUE(has(ig::matmul(ig::ones({2, 0}), ig::ones({0, 3})), {2, 3}, numbers(6)));
  EXPECT_TRUE(has(ig::matmul(ig::ones({0}), ig::ones({0})), {}, {0}));
  EXPECT_TRUE(has(ig::matmul(ig::ones({0, 2}), ig::ones({2, 3})), {0, 3}, {}));
  EXPECT_TRUE(has(ig::matmul(ig::ones({0, 4, 2}), ig::ones({2, 3})), {0, 4, 3}, {}));
}

TEST_P(Matmul, MixedTypesPromote) {
  for (const auto& [a, b] :
       {std::pair{ig::float32, ig::float64}, {ig::int16, ig::float32}, {ig::float64, ig::complex64}}) {
    check(exact_product(), {sample(a, {3, 4}, 1, domain::small), sample(b, {4, 2}, 2, domain::small)});
  }
}

TEST_P(Matmul, StridedOperandsAreNotCopied) {
  const ig::array x = upload(sample(ig::float64, {8, 8}));
  const work_meter meter;
  ig::matmul(ig::transpose(x), x(slice(), slice(2, 7)));
  EXPECT_EQ(meter.launches(), 1);
}

TEST_P(Matmul, PendingOperandsAndResults) {
  const ig::array z = upload({ig::complex64, {1, 2}, {number(1, 2), number(3, -1)}});
  EXPECT_TRUE(holds(ig::matmul(ig::conj(z), ig::transpose(z)), {15}));
  EXPECT_TRUE(holds(ig::sqrt(ig::matmul(ig::ones({9, 9}), ig::ones({9, 9}))), numbers(81, 3)));
}

TEST_P(Matmul, BlocksOfOneMatrix) {
  const ig::array x = ig::reshape(ig::arange(1.0, 10.0), {3, 3});
  EXPECT_TRUE(holds(ig::matmul(x(slice(2), slice(2)), x(slice(2), 2)), {15, 42}));
}

TEST_P(Matmul, ASquareWrittenIntoItself) {
  ig::array x = ig::asarray({{1.0, 2.0}, {3.0, 4.0}});
  x.assign(ig::matmul(x, x));
  EXPECT_TRUE(holds(x, {7, 10, 15, 22}));
}

TEST_P(Matmul, NanInRecycledMemoryDoesNotReachTheResult) {
  const ig::array a = ig::asarray({{2.0}, {4.0}});
  ig::eval(ig::full({2, 2}, quiet_nan));
  EXPECT_TRUE(holds(ig::matmul(a, ig::transpose(a)), {4, 8, 8, 16}));
}

// TF32 would keep 11 bits of each element.
TEST_P(Matmul, Float32TimesTheIdentityKeepsEveryBit) {
  const ig::array x = upload(sample(ig::float32, {512, 512}));
  EXPECT_TRUE(ig::matmul(x, ig::eye(512, ig::float32)).to_vector<float>() == x.to_vector<float>());
}

TEST_P(Matmul, FromSeveralThreadsAndStreams) {
  const ig::array x = ig::eval(ig::ones({64, 64}));
  run_together(4, [&](int thread) {
    const ig::stream_scope scope{ig::stream()};
    for (int i = 0; i < 10; ++i)
      ASSERT_EQ(ig::sum(ig::matmul(x * thread, x)).item<int>(), 64 * 64 * 64 * thread);
  });
}

TEST_P(Matmul, BadOperandsAreRefused) {
  EXPECT_FAILS(shape, "(3,) and (4,)", ig::matmul(ig::ones({3}), ig::ones({4})));
  EXPECT_FAILS(shape, "matmul", ig::matmul(ig::ones({2, 3, 3}), ig::ones({4, 3, 3})));
  EXPECT_FAILS(shape, "matmul", ig::matmul(ig::ones({}), ig::ones({1})));
}

}  // namespace
}  // namespace ingot_test
