#include "blas/product_model.hpp"

namespace ingot_test {
namespace {

using ig::slice;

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

TEST_P(Matmul, BatchAxesOfEveryPattern) {
  std::mt19937 engine(4);
  const auto below = [&](int n) { return static_cast<std::int64_t>(engine() % n); };
  for (int trial = 0; trial < 150; ++trial) {
    ig::dims a;
    ig::dims b;
    for (std::int64_t axis = below(5); axis > 0; --axis) {
      const std::int64_t length = 1 + below(3);
      a.push_back(below(3) == 0 ? 1 : length);
      b.push_back(below(3) == 0 ? 1 : length);
    }
    a.push_back(1 + below(3));
    a.push_back(1 + below(3));
    b.push_back(a.back());
    b.push_back(1 + below(3));
    SCOPED_TRACE(ig::to_string(a) + " by " + ig::to_string(b));
    check(exact_product(),
          {sample(ig::float64, a, 1, domain::small), sample(ig::float64, b, 2, domain::small)},
          trial % 2 == 0 ? layout::contiguous : layout::transposed);
  }
}

TEST_P(Matmul, ItemsThatShareAnOperandAreOneProduct) {
  const ig::array x = upload(sample(ig::float64, {3, 5, 70, 80}));
  const ig::array w = upload(sample(ig::float64, {80, 90}));
  const work_meter meter;
  ig::matmul(x, w);
  EXPECT_EQ(meter.launches(), 1);
}

TEST_P(Matmul, APendingConjIsAbsorbed) {
  const host_array values = sample(ig::complex128, {90, 80}, 1, domain::small);
  const ig::array z = upload(values);
  const host_array expected = download(ig::matmul(ig::eval(ig::conj(ig::transpose(z))), z));
  for (const ig::array& adjoint : {ig::conj(ig::transpose(z)), ig::transpose(ig::conj(z))}) {
    const work_meter meter;
    const ig::array gram = ig::matmul(adjoint, z);
    EXPECT_EQ(meter.launches(), 1);
    EXPECT_TRUE(ig::is_pending(adjoint));
    EXPECT_TRUE(matches(gram, expected));
  }
}

TEST_P(Matmul, ConjOfEitherOperandInEveryLayout) {
  const auto conjugate = [](const host_array& x) {
    return map_elements({x}, x.type, [](const numbers& z) { return std::conj(z[0]); });
  };
  for (const int which : {1, 2, 3}) {
    const operation product{"matmul",
                            [=](const arrays& x) {
                              return ig::matmul((which & 1) != 0 ? ig::conj(x[0]) : x[0],
                                                (which & 2) != 0 ? ig::conj(x[1]) : x[1]);
                            },
                            [=](const host_arrays& x) {
                              return reference_product({(which & 1) != 0 ? conjugate(x[0]) : x[0],
                                                        (which & 2) != 0 ? conjugate(x[1]) : x[1]});
                            },
                            {},
                            domain::small};
    check_over(product, {{2, 70, 5}, {5, 75}}, {ig::complex64}, writable_layouts);
    check_over(product, {{9}, {9, 4}}, {ig::complex128}, writable_layouts);
  }
}

TEST_P(Matmul, AConjKeepsTheValuesOfItsTime) {
  ig::array z = upload({ig::complex64, {1, 1}, {number(1, 2)}});
  const ig::array earlier = ig::conj(z);
  z *= 10;
  EXPECT_TRUE(holds(ig::matmul(earlier, z), {50}));
}

TEST_P(Matmul, TheResultsTypeMayBeChosen) {
  const ig::array hundreds = ig::full({2, 64}, 100, ig::int8);
  EXPECT_TRUE(matches(ig::matmul(hundreds, ig::transpose(hundreds)), ig::full({2, 2}, 640000, ig::int32)));
  EXPECT_TRUE(matches(ig::matmul(hundreds, ig::transpose(hundreds) + 1, {.dtype = ig::int8}),
                      ig::full({2, 2}, 646400 % 256, ig::int8)));
  const ig::array halves = hundreds.astype(ig::float16);
  EXPECT_TRUE(matches(ig::matmul(halves, ig::transpose(halves), {.dtype = ig::float32}),
                      ig::full({2, 2}, 640000, ig::float32)));
  // The narrowing comes last: in float32 the sum would be 0.
  EXPECT_TRUE(matches(ig::matmul(ig::asarray({1e8 + 1, -1e8}), ig::ones({2}), {.dtype = ig::float32}),
                      ig::ones({}, ig::float32)));
  EXPECT_FAILS(type, "float64", ig::matmul(ig::ones({2}), ig::ones({2}), {.dtype = ig::int32}));
}

TEST_P(Matmul, NothingIsRoundedOnTheWayToAnotherType) {
  constexpr std::int64_t odd = (std::int64_t{1} << 53) + 1;
  const ig::array one = ig::ones({1}, ig::uint64);
  EXPECT_EQ(ig::matmul(one * odd, one, {.dtype = ig::int64}).item<std::int64_t>(), odd);
  const ig::array huge = ig::full({2, 2}, 0x1p100);
  const ig::array narrow = ig::empty({2, 2}, ig::float32);
  ig::einsum_into(narrow, "ij,jk", {huge, huge}, {.alpha = 0x1p-100});
  EXPECT_TRUE(holds(narrow, numbers(4, 0x1p101)));
  const ig::array halves = ig::zeros({1}, ig::float16);
  ig::blas::axpy(0x1p-28, ig::full({1}, 0x1p15, ig::float16), halves);
  EXPECT_TRUE(holds(halves, {0x1p-13}));
}

TEST_P(Matmul, AwkwardBatchesCostNoMoreThanOthers) {
  const ig::array a = ig::eval(ig::ones({5000, 2, 1, 3, 3}));
  const ig::array b = ig::eval(ig::ones({5000, 1, 2, 3, 3}));
  const ig::array shared = ig::broadcast_to(ig::eval(ig::ones({64, 64}, ig::float32)), {1000, 64, 64});
  const ig::array vectors = ig::eval(ig::ones({1000, 64, 1}));
  const work_meter meter;
  EXPECT_EQ(ig::matmul(a, b)(4999, 1, 1, 2, 2).item<int>(), 3);
  EXPECT_EQ(ig::matmul(shared, vectors)(999, 63, 0).item<int>(), 64);
  EXPECT_LT(meter.launches(), 10);
  EXPECT_LT(meter.peak_bytes(), 4 << 20);

  ig::dims deepest = ig::dims::filled(ig::max_rank, 1);
  deepest.back() = 40000;
  EXPECT_TRUE(holds(ig::matmul(ig::ones(deepest), ig::ones({40000, 2})), {40000, 40000}));
}

TEST_P(Matmul, BooleansAreOrOfAnds) {
  EXPECT_TRUE(matches(ig::matmul(ig::ones({2, 256}, ig::boolean), ig::ones({256, 2}, ig::boolean)),
                      ig::ones({2, 2}, ig::boolean)));
  EXPECT_TRUE(matches(ig::matmul(ig::asarray({{true, false}, {false, true}}), ig::asarray({false, true})),
                      ig::asarray({false, true})));
}

TEST_P(Matmul, EveryMethodGivesTheProduct) {
  using enum ig::product_algorithm;
  for (const ig::product_algorithm algorithm : {automatic, plain_cores, tensor_cores}) {
    for (const int split_k : {0, 1, 3, 16, 1000}) {
      operation product = exact_product();
      product.call = [=](const arrays& x) {
        return ig::matmul(x[0], x[1], {.method = {.algorithm = algorithm, .split_k = split_k}});
      };
      for (const ig::dtype type : {ig::int64, ig::float16, ig::float32, ig::float64, ig::complex64}) {
        SCOPED_TRACE(testing::Message() << int(algorithm) << " " << split_k);
        check(product,
              {sample(type, {2, 9, 200}, 1, domain::small), sample(type, {200, 8}, 2, domain::small)});
      }
    }
  }
  EXPECT_FAILS(value, "split_k", ig::matmul(ig::ones({2}), ig::ones({2}), {.method = {.split_k = -1}}));
}

TEST_P(Matmul, SeparateRealAndImaginaryParts) {
  for (const ig::dims& right : {ig::dims{3, 7, 4}, ig::dims{7}}) {
    const host_array a = sample(ig::complex64, {5, 7}, 1, domain::small);
    const host_array b = sample(ig::complex64, right, 2, domain::small);
    const host_array expected = reference_product({a, b});
    for (const ig::dtype type : {ig::float16, ig::float32, ig::float64}) {
      const auto parts = [&](const host_array& z) {
        return ig::planar{ig::real(upload(z)).astype(type), ig::imag(upload(z)).astype(type)};
      };
      const auto [re, im] = ig::planar_matmul(parts(a), parts(b));
      EXPECT_TRUE(matches(re, parts(expected).real));
      EXPECT_TRUE(matches(im, parts(expected).imag));
    }
  }
  const ig::planar uneven{ig::ones({2, 2}), ig::ones({2})};
  EXPECT_FAILS(shape, "imaginary", ig::planar_matmul(uneven, uneven));
}

TEST_P(Matmul, BadOperandsAreRefused) {
  EXPECT_FAILS(shape, "(3,) and (4,)", ig::matmul(ig::ones({3}), ig::ones({4})));
  EXPECT_FAILS(shape, "matmul", ig::matmul(ig::ones({2, 3, 3}), ig::ones({4, 3, 3})));
  EXPECT_FAILS(shape, "matmul", ig::matmul(ig::ones({}), ig::ones({1})));
}

}  // namespace
}  // namespace ingot_test
