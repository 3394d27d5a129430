#include "sparse/product_model.hpp"
#include "support/test.hpp"

namespace ingot_test {
namespace {

namespace sp = ig::sparse;

DEVICE_SUITE(SparseProduct);

host_array whole_numbers(ig::dtype type, const ig::dims& shape, std::uint64_t seed = 0) {
  return sample(type, shape, seed, domain::small);
}

TEST_P(SparseProduct, AwkwardMatricesTimesVectors) {
  for (const ig::dtype type : sparse_types) {
    for (const host_matrix& model : awkward_matrices(type)) {
      if (model.cols > 1 << 20) continue;
      SCOPED_TRACE(testing::Message() << ig::to_string(type) << ' ' << model.rows << " x " << model.cols);
      const host_array x = whole_numbers(type, {model.cols});
      const sp::matrix a = upload(model);
      EXPECT_TRUE(matches(ig::matmul(a, upload(x)), times(model, x)));
      sp::prepare(a);
      EXPECT_TRUE(matches(ig::matmul(a, upload(x)), times(model, x)));
    }
  }
}

TEST_P(SparseProduct, RowsOfEveryLengthAroundTheCuts) {
  host_matrix model{.rows = 4000, .cols = 9000};
  std::int64_t row = 0;
  for (const int length : {1792, 1791, 255, 256, 257, 0, 9000, 3583, 3584, 300, 300, 1, 2048, 1535, 1536}) {
    for (int j = 0; j < length; ++j) model.entries[{row, j}] = (row + j) % 5 - 2;
    row += length == 0 ? 3900 : 1;
  }
  for (int j = 0; j < 5000; ++j) model.entries[{3999, j}] = 1;
  const sp::matrix a = upload(model);
  for (const ig::dims& shape : {ig::dims{9000}, ig::dims{9000, 3}, ig::dims{9000, 40}}) {
    const host_array x = whole_numbers(ig::float64, shape);
    const host_array expected = times(model, x);
    EXPECT_TRUE(matches(ig::matmul(a, upload(x)), expected));
    EXPECT_TRUE(matches(ig::matmul(with_wide_indices(a), upload(x)), expected));
  }
}

TEST_P(SparseProduct, ManyColumns) {
  for (const ig::dtype type : sparse_types) {
    for (const std::int64_t per_row : {3, 70}) {
      const host_matrix model =
          random_matrix(type, 90, 700, {.per_row = per_row, .long_rows = 3, .long_length = 600});
      const sp::matrix a = upload(model);
      for (const std::int64_t width : {0, 1, 2, 7, 12, 63, 132}) {
        const host_array x = whole_numbers(type, {700, width});
        EXPECT_TRUE(matches(ig::matmul(a, upload(x)), times(model, x))) << per_row << ' ' << width;
      }
    }
  }
}

TEST_P(SparseProduct, TypesPromote) {
  for (const ig::dtype type : sparse_types) {
    const host_matrix model = random_matrix(type, 30, 20);
    for (const ig::dtype other : {ig::int8, ig::int64, ig::float32, ig::complex64, ig::complex128}) {
      for (const ig::dims& shape : {ig::dims{20}, ig::dims{20, 3}}) {
        const host_array x = whole_numbers(other, shape);
        EXPECT_TRUE(matches(ig::matmul(upload(model), upload(x)), times(model, x)));
      }
    }
  }
}

TEST_P(SparseProduct, AlphaAndBetaInAnyLayout) {
  const host_matrix model = random_matrix(ig::float64, 50, 400, {.long_rows = 7, .long_length = 390});
  const sp::matrix a = upload(model);
  for (const ig::dims& shape : {ig::dims{400}, ig::dims{400, 1}, ig::dims{400, 4}}) {
    const host_array x = whole_numbers(ig::float64, shape);
    const host_array product = times(model, x);
    const host_array old = whole_numbers(ig::float64, product.shape, 5);
    const host_array expected = tabulate(ig::float64, old.shape, [&](std::int64_t i) {
      return 2.0L * product.values[i] - 0.5L * old.values[i];
    });
    for (const layout how : writable_layouts) {
      const guarded_array from(x, how);
      const guarded_array to(old, how);
      sp::gemm(2, a, from.view(), -0.5, to.view());
      EXPECT_TRUE(to.holds(expected)) << how;
      const guarded_array again(old, how);
      sp::gemm(ig::full({}, 2), a, from.view(), ig::full({}, -0.5), again.view());
      EXPECT_TRUE(again.holds(expected)) << how;
      EXPECT_TRUE(from.unchanged());
    }
  }
}

TEST_P(SparseProduct, ZeroFactorsHideWhatTheyMultiply) {
  const sp::matrix a = sp::from_dense(ig::full({1, 1}, 2.0));
  for (const ig::operand& zero : {ig::operand(0), ig::operand(ig::zeros({}))}) {
    const ig::array y = ig::full({1}, quiet_nan);
    sp::gemm(1, a, ig::full({1}, 3.0), zero, y);
    EXPECT_TRUE(holds(y, {6}));
    sp::gemm(zero, a, ig::full({1}, quiet_nan), 2, y);
    EXPECT_TRUE(holds(y, {12}));
  }
}

TEST_P(SparseProduct, OperandsMayOverlap) {
  const host_matrix model = random_matrix(ig::float64, 3000, 3000);
  const host_array x = whole_numbers(ig::float64, {3000});
  const ig::array y = upload(x);
  const ig::array earlier = y + 0;
  sp::gemm(1, upload(model), y, 0, y);
  EXPECT_TRUE(matches(y, times(model, x)));
  EXPECT_TRUE(matches(earlier, x));

  const ig::array z = ig::full({3}, 2.0);
  sp::gemm(z(0), sp::poisson({3}), z, z(2), z);
  EXPECT_TRUE(holds(z, {8, 4, 8}));
}

TEST_P(SparseProduct, TheResultMayBeNarrowerOrWider) {
  for (const ig::dtype type : {ig::float32, ig::complex128}) {
    const ig::array y = ig::ones({3}, type);
    sp::gemm(3, sp::poisson({3}), ig::ones({3}), 1, y);
    EXPECT_TRUE(holds(y, {4, 1, 4}));
  }
}

TEST_P(SparseProduct, DenseTimesSparseAndBatches) {
  const host_matrix model = random_matrix(ig::complex128, 6, 9);
  const sp::matrix a = upload(model);
  const ig::array dense = upload(dense_of(model));
  for (const ig::dims& shape : {ig::dims{6}, ig::dims{4, 6}, ig::dims{2, 3, 6}, ig::dims{0, 3, 6}}) {
    const ig::array x = upload(whole_numbers(ig::complex128, shape));
    EXPECT_TRUE(matches(ig::matmul(x, a), ig::matmul(x, dense)));
  }
  const ig::array batch = upload(whole_numbers(ig::float64, {2, 3, 9, 4}));
  EXPECT_TRUE(matches(ig::matmul(a, batch), ig::matmul(dense, batch)));

  const ig::array x = upload(whole_numbers(ig::complex128, {4, 6}));
  const ig::array y = ig::ones({4, 9}, ig::complex128);
  sp::gemm(std::complex(0.0, 1.0), x, a, 2, y);
  EXPECT_TRUE(matches(y, std::complex(0.0, 1.0) * ig::matmul(x, dense) + 2));
}

TEST_P(SparseProduct, BadArgumentsLeaveTheResultAlone) {
  const sp::matrix a = sp::poisson({3});
  const ig::array x = ig::ones({3});
  const ig::array y = ig::full({3}, 7.0);
  EXPECT_FAILS(shape, "(3, 3) and (4,)", ig::matmul(a, ig::ones({4})));
  EXPECT_FAILS(shape, "(3, 2) and (3, 3)", ig::matmul(ig::ones({3, 2}), a));
  EXPECT_FAILS(shape, "do not align", ig::matmul(a, ig::ones({})));
  EXPECT_FAILS(shape, "y has shape (3,)", sp::gemm(1, a, ig::ones({3, 2}), 0, y));
  EXPECT_FAILS(shape, "alpha", sp::gemm(x, a, x, 0, y));
  EXPECT_FAILS(type, "beta", sp::gemm(1, a, x, std::complex(0.0, 1.0), y));
  EXPECT_FAILS(type, "complex128", sp::gemm(1, a, x.astype(ig::complex128), 0, y));
  EXPECT_FAILS(value, "gemm", sp::gemm(1, a, x, 0, ig::broadcast_to(y(0), {3})));
  if (on_gpu()) {
    EXPECT_FAILS(device, "cpu", sp::gemm(1, a, x.to(ig::cpu), 0, y));
  }
  EXPECT_TRUE(holds(y, {7, 7, 7}));
}

TEST_P(SparseProduct, ThreadsShareAMatrix) {
  const sp::matrix a = sp::poisson({100, 100});
  const ig::array x = ig::eval(ig::ones({a.cols()}));
  run_together(3, [&](int thread) {
    for (int i = 0; i < 20; ++i) {
      EXPECT_EQ(ig::sum(ig::matmul(a, x)).item<double>(), 400);
      if (thread == 0 && i == 10) ig::clear_caches();
    }
  });
}

TEST_P(SparseProduct, ReplaysWithOrWithoutPreparation) {
  for (const bool prepared : {false, true}) {
    const sp::matrix a = sp::poisson({100, 100});
    if (prepared) sp::prepare(a);
    ig::array x = ig::eval(ig::ones({a.cols()}));
    const ig::array y = ig::eval(ig::zeros({a.rows()}));
    auto work = ig::record([&] {
      for (int i = 0; i < 5; ++i) sp::gemm(1, a, x, 1, y);
    });
    x *= 2;
    ig::clear_caches();
    work.replay();
    EXPECT_EQ(ig::sum(y).item<double>(), 15 * 400);
  }
}

}  // namespace
}  // namespace ingot_test
