#include <random>

#include "parallel/step.hpp"
#include "sparse/matrices.hpp"
#include "sparse/spgemm/kernels.hpp"
#include "support/test.hpp"

namespace ingot_test {
namespace {

namespace sparse = ig::sparse;

host_matrix product_of(const host_matrix& a, const host_matrix& b) {
  host_matrix c{ig::result_type(a.type, b.type), a.rows, b.cols};
  for (const auto& [place, left] : a.entries) {
    const auto [i, k] = place;
    for (auto at = b.entries.lower_bound({k, 0}); at != b.entries.end() && at->first.first == k; ++at)
      c.entries[{i, at->first.second}] += left * at->second;
  }
  return c;
}

host_matrix sum_of(number alpha, const host_matrix& a, number beta, const host_matrix& b) {
  host_matrix sum{ig::result_type(a.type, b.type), a.rows, a.cols};
  for (const auto& [place, value] : a.entries) sum.entries[place] += alpha * value;
  for (const auto& [place, value] : b.entries) sum.entries[place] += beta * value;
  return sum;
}

/// Other values on the same pattern.
host_matrix changed(host_matrix a) {
  for (auto& [place, value] : a.entries) value = 0.25L - value;
  return a;
}

/// Row i has about length(i) entries, in the columns that column(i, random) gives.
host_matrix drawn(ig::dtype type, std::int64_t rows, std::int64_t cols,
                  const std::function<std::int64_t(std::int64_t)>& length,
                  const std::function<std::uint64_t(std::int64_t, std::uint64_t)>& column) {
  std::mt19937_64 random(rows + cols);
  const auto part = [&] { return (static_cast<long double>(random() % 17) - 8) / 8; };
  host_matrix a{type, rows, cols};
  for (std::int64_t i = 0; i < rows; ++i) {
    for (std::int64_t left = length(i); left > 0; --left)
      a.entries[{i, column(i, random()) % cols}] = {part(), ig::is_complex(type) ? part() : 0};
  }
  return a;
}

std::uint64_t anywhere(std::int64_t /*row*/, std::uint64_t random) { return random; }

/// The sums are exact, so the product and its plan must both match exactly.
void check_product(const host_matrix& a, const host_matrix& b, bool wide = false) {
  const sparse::matrix left = wide ? with_wide_indices(upload(a)) : upload(a);
  const sparse::matrix right = upload(b);
  EXPECT_TRUE(matches(ig::matmul(left, right), product_of(a, b)));
  const sparse::product_plan plan(left, right);
  EXPECT_TRUE(matches(plan.matmul(upload(changed(a)), right), product_of(changed(a), b)));
}

void in_several_types(const std::function<void(ig::dtype, bool wide)>& check) {
  check(ig::float64, false);
  check(ig::float32, false);
  check(ig::complex128, true);
}

DEVICE_SUITE(SparseMatmul);

TEST_P(SparseMatmul, TakesAwkwardMatrices) {
  for (const host_matrix& a : awkward_matrices(ig::float64)) {
    SCOPED_TRACE(ig::to_string(ig::dims{a.rows, a.cols}));
    if (a.cols < wide_cols) check_product(a, random_matrix(a.type, a.cols, 37));
    check_product(random_matrix(a.type, 9, a.rows), a);
  }
}

TEST_P(SparseMatmul, TakesRowsOfEverySize) {
  in_several_types([](ig::dtype type, bool wide) {
    const auto growing = [](std::int64_t i) { return i % 3 == 0 ? i % 7 : i; };
    check_product(drawn(type, 150, 400, growing, anywhere), random_matrix(type, 400, 3000, {.per_row = 5}),
                  wide);
  });
}

TEST_P(SparseMatmul, TakesRowsThatJustFillATable) {
  host_matrix a{ig::float64, 1030, 1030};
  for (const std::int64_t size : {16, 32, 64, 128, 256, 512, 768, 1024}) {
    for (std::int64_t row = size - 1; row <= size + 1; ++row) {
      for (std::int64_t k = 0; k < row; ++k) a.entries[{row, k}] = 1;
    }
  }
  const auto backwards = [](std::int64_t i, std::uint64_t) { return (1030 - i) * 64; };
  check_product(a, drawn(
                       a.type, 1030, 70000, [](std::int64_t) { return 1; }, backwards));
}

TEST_P(SparseMatmul, AddsManyProductsOnEachEntry) {
  for (const ig::dtype type : sparse_types) {
    check_product(random_matrix(type, 20, 500, {.per_row = 100}),
                  random_matrix(type, 500, 40, {.per_row = 12}));
  }
}

// Enough rows for a GPU to give each to a thread or to a few lanes.
TEST_P(SparseMatmul, TakesManyShortRows) {
  in_several_types([](ig::dtype type, bool wide) {
    const std::int64_t rows = 300'001;
    const auto some = [](std::int64_t i) { return i % 20'000 > 300 ? 0 : i % 61 == 0 ? i % 150 : i % 11; };
    const auto banded = [](std::int64_t i, std::uint64_t random) {
      return i % 40'000 < 20'000 ? i + random % 12 : random;
    };
    const auto short_rows = [](std::int64_t i) { return i % 100 == 0 ? 50 : i % 6; };
    const auto nearby = [](std::int64_t i, std::uint64_t random) { return i + random % 80; };
    check_product(drawn(type, rows, 2000, some, banded), drawn(type, 2000, 2000, short_rows, nearby), wide);
  });
}

TEST_P(SparseMatmul, TakesLongRowsOverManyColumns) {
  in_several_types([](ig::dtype type, bool wide) {
    const auto terms = [](std::int64_t i) { return 3 + 80 * i; };
    const auto lengths = [](std::int64_t i) { return i % 50 == 0 ? 900 : 12; };
    const auto clustered = [](std::int64_t, std::uint64_t random) {
      return random % 3 == 0 ? random % 2000 : random;
    };
    check_product(drawn(type, 6, 600, terms, anywhere), drawn(type, 600, 900'000, lengths, clustered), wide);
  });
}

TEST_P(SparseMatmul, TakesRowsWithVeryManyTerms) {
  in_several_types([](ig::dtype type, bool wide) {
    const auto terms = [](std::int64_t i) { return i % 2 == 0 ? 30'000 : 5; };
    check_product(drawn(type, 3, 40'000, terms, anywhere), random_matrix(type, 40'000, 700, {.per_row = 1}),
                  wide);
  });
}

TEST_P(SparseMatmul, TakesLongRowsThatMeetNothing) {
  const host_matrix b{ig::float64, 5000, 4, {{{4999, 2}, 3}}};
  const auto early = [](std::int64_t, std::uint64_t random) { return random % 4999; };
  check_product(drawn(
                    b.type, 2, 5000, [](std::int64_t) { return 9000; }, early),
                b);
}

TEST_P(SparseMatmul, TakesMemoryByEntriesAndNotByColumns) {
  for (const std::int64_t cols : {std::int64_t{INT32_MAX} - 1, wide_cols, std::int64_t{1} << 56}) {
    host_matrix b = drawn(
        ig::float64, 50, cols, [](std::int64_t) { return 40; }, anywhere);
    for (std::int64_t k = 0; k < b.rows; ++k) b.entries[{k, cols - 1}] = 1;
    const work_meter meter;
    check_product(drawn(
                      b.type, 30, 50, [](std::int64_t i) { return 2 * i; }, anywhere),
                  b);
    EXPECT_LT(meter.peak_bytes(), 16 << 20);
  }
}

TEST_P(SparseMatmul, KeepsSumsThatCancel) {
  const host_matrix a{ig::float64, 1, 2, {{{0, 0}, 1}, {{0, 1}, -1}}};
  const host_matrix b{ig::float64, 2, 2, {{{0, 1}, 3}, {{1, 1}, 3}}};
  EXPECT_TRUE(matches(ig::matmul(upload(a), upload(b)), {ig::float64, 1, 2, {{{0, 1}, 0}}}));
}

TEST_P(SparseMatmul, PromotesTypes) {
  check_product(random_matrix(ig::complex64, 20, 30), random_matrix(ig::float64, 30, 10));
}

TEST_P(SparseMatmul, AddsInTheOrderOfTheCpu) {
  ig::random::generator draws(3);
  const sparse::matrix graph = upload(random_matrix(ig::float32, 900, 900, {.per_row = 9, .long_rows = 4}));
  for (const sparse::matrix& places : {graph, sparse::poisson({45, 45, 45}, ig::float32)}) {
    const sparse::matrix a = places.with_values(draws.normal({places.nnz()}, ig::float32));
    const ig::array expected = ig::matmul(a.to(ig::cpu), a.to(ig::cpu)).values();
    EXPECT_TRUE(ig::all(ig::matmul(a, a).values().to(ig::cpu) == expected));
    EXPECT_TRUE(ig::all(sparse::product_plan(a, a).matmul(a, a).values().to(ig::cpu) == expected));
  }
}

TEST_P(SparseMatmul, AddsAScaledMatrix) {
  const host_matrix a = random_matrix(ig::float32, 40, 30);
  const host_matrix b = random_matrix(ig::float32, 30, 50);
  for (const host_matrix& c : {random_matrix(ig::float32, 40, 50), random_matrix(ig::complex128, 40, 50),
                               host_matrix{ig::float32, 40, 50}}) {
    EXPECT_TRUE(matches(sparse::gemm(2, upload(a), upload(b), -0.5, upload(c)),
                        sum_of(2, product_of(a, b), -0.5, c)));
    const sparse::product_plan plan(upload(a), upload(b), upload(c));
    EXPECT_TRUE(matches(plan.gemm(3, upload(a), upload(changed(b)), 4, upload(changed(c))),
                        sum_of(3, product_of(a, changed(b)), 4, changed(c))));
    EXPECT_TRUE(matches(plan.matmul(upload(a), upload(b)), product_of(a, b)));
  }
}

TEST_P(SparseMatmul, DoesNotReadATermWhoseFactorIsZero) {
  const sparse::matrix a = sparse::poisson({3});
  const sparse::matrix unknown = a.with_values(a.values() * std::nan(""));
  EXPECT_TRUE(holds(sparse::gemm(1, a, a, 0, unknown).values(), {5, -4, 1, -4, 6, -4, 1, -4, 5}));
  EXPECT_TRUE(holds(sparse::gemm(0, unknown, a, 1, a).values(), {2, -1, 0, -1, 2, -1, 0, -1, 2}));
}

TEST_P(SparseMatmul, RefusesOperandsThatDoNotFit) {
  const sparse::matrix a = upload(random_matrix(ig::float64, 2, 3));
  const sparse::matrix square = sparse::poisson({3});
  EXPECT_FAILS(shape, "matmul: shapes (2, 3) and (2, 3) do not align", ig::matmul(a, a));
  EXPECT_FAILS(shape, "(3, 3)", sparse::gemm(1, a, square, 1, square));
  EXPECT_FAILS(shape, "do not align", sparse::product_plan(a, a));
  if (on_gpu()) {
    EXPECT_FAILS(device, "to()", ig::matmul(a, square.to(ig::cpu)));
    EXPECT_FAILS(device, "to()", sparse::product_plan(a, square).matmul(a.to(ig::cpu), square.to(ig::cpu)));
  }
}

TEST_P(SparseMatmul, PlanRefusesOtherPatterns) {
  const auto with = [](std::int64_t row, std::int64_t column) {
    return upload(host_matrix{ig::float64, 2, 2, {{{row, column}, 1}}});
  };
  const sparse::matrix a = with(0, 0);
  const sparse::product_plan plan(a, a, a);
  EXPECT_FAILS(value, "pattern of a", plan.matmul(with(0, 1), a));
  EXPECT_FAILS(value, "pattern of b", plan.matmul(a, with(1, 0)));
  EXPECT_FAILS(value, "pattern of c", plan.gemm(1, a, a, 1, sparse::poisson({2})));
  EXPECT_FAILS(value, "without c", sparse::product_plan(a, a).gemm(1, a, a, 1, a));
}

TEST_P(SparseMatmul, PlanCanBeRecorded) {
  const sparse::matrix a = sparse::poisson({3});
  const sparse::product_plan plan(a, a);
  ig::array values = ig::eval(a.values().copy());
  ig::array result = ig::eval(ig::zeros({9}, ig::float64));
  ig::recording work = ig::record([&] { result.assign(plan.matmul(a.with_values(values), a).values()); });
  values *= 2;
  work.replay();
  EXPECT_TRUE(holds(result, {10, -8, 2, -8, 12, -8, 2, -8, 10}));
  EXPECT_FAILS(value, "product_plan", ig::record([&] { ig::matmul(a, a); }));
}

GPU_SUITE(LargeSparseMatmul);

TEST_P(LargeSparseMatmul, WidensTheIndicesOfAHugeResult) {
  if (ig::properties(ig::default_device()).memory_bytes < (std::int64_t{48} << 30))
    GTEST_SKIP() << "needs 48 GiB";
  const std::int64_t side = 46'400;
  const ig::array weights = ig::arange(side, ig::float32) + 1;
  const sparse::matrix c = ig::matmul(sparse::from_dense(ig::reshape(weights, {side, 1})),
                                      sparse::from_dense(ig::ones({1, side}, ig::float32)));
  ASSERT_EQ(c.nnz(), side * side);
  EXPECT_TRUE(ig::all(ig::reshape(c.values(), {side, side}) == ig::reshape(weights, {side, 1})));
}

TEST(SparseMatmulSource, Compiles) {
  namespace detail = ig::detail;
  using detail::sparse::spgemm::gpu_kernel;
  if (detail::try_load_module(detail::module_id::fusion_cuda) == nullptr)
    GTEST_SKIP() << "the fusion-cuda module is not built";
  auto& backend = detail::load<detail::fusion_backend>(detail::module_id::fusion_cuda);
  for (int which = 0; which <= static_cast<int>(gpu_kernel::fill_pieces); ++which) {
    const auto compiles = [&](ig::dtype index, ig::dtype type, int architecture) {
      const std::string text = source_of(static_cast<gpu_kernel>(which), index, type);
      return backend.compile({"", text}, architecture).starts_with("\177ELF");
    };
    EXPECT_TRUE(compiles(ig::int32, ig::float32, 90));
    EXPECT_TRUE(compiles(ig::int64, ig::complex128, 75));
  }
}

}  // namespace
}  // namespace ingot_test
