#include <numeric>

#include "sparse/matrices.hpp"
#include "support/test.hpp"

namespace ingot_test {
namespace {

namespace sp = ig::sparse;

DEVICE_SUITE(SparseArithmetic);

/// Each awkward matrix with int32 indices, and some with int64.
void for_each_matrix(const std::function<void(const host_matrix&, const sp::matrix&)>& check) {
  for (const host_matrix& a : awkward_matrices(ig::float64)) check(a, upload(a));
  const host_matrix narrow = random_matrix(ig::complex64, 30, 2000, {.long_rows = 1, .long_length = 2000});
  check(narrow, with_wide_indices(upload(narrow)));
  const host_matrix single = random_matrix(ig::float32, 33, 21);
  check(single, upload(single).asformat(sp::format::csc));
}

host_matrix kept(host_matrix a, const std::function<bool(std::int64_t, std::int64_t, number)>& keeps) {
  std::erase_if(a.entries, [&](const auto& e) { return !keeps(e.first.first, e.first.second, e.second); });
  return a;
}

host_matrix transposed(const host_matrix& a) {
  host_matrix result{a.type, a.cols, a.rows};
  for (const auto& [at, value] : a.entries) result.entries[{at.second, at.first}] = value;
  return result;
}

host_matrix sum_of(host_matrix a, const host_matrix& b, number sign) {
  a.type = ig::result_type(a.type, b.type);
  for (const auto& [at, value] : b.entries) a.entries[at] += sign * value;
  return a;
}

/// A permutation and its inverse.
std::pair<ig::array, std::vector<std::int64_t>> shuffled(std::int64_t n, ig::dtype type) {
  std::vector<std::int64_t> order(n);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, std::mt19937(3));
  std::vector<std::int64_t> inverse(n);
  for (std::int64_t i = 0; i < n; ++i) inverse[order[i]] = i;
  return {ig::asarray(order, type), inverse};
}

TEST_P(SparseArithmetic, Transpose) {
  for_each_matrix([](const host_matrix& a, const sp::matrix& x) {
    EXPECT_TRUE(matches(sp::transpose(x), transposed(a)));
  });
  for (const std::int64_t cols : {100, 20'000, 70'000}) {
    const host_matrix a = random_matrix(ig::float32, 20'000, cols, {.per_row = 2, .long_rows = 1});
    EXPECT_TRUE(matches(sp::transpose(upload(a)), transposed(a)));
  }
  const host_matrix mirrored = random_matrix(ig::complex128, 300, 300, {.long_rows = 1, .hermitian = true});
  EXPECT_TRUE(matches(sp::transpose(upload(mirrored)), transposed(mirrored)));
}

TEST_P(SparseArithmetic, AddAndSubtract) {
  for_each_matrix([](const host_matrix& a, const sp::matrix& x) {
    const host_matrix b = random_matrix(ig::float32, a.rows, a.cols, {.long_rows = 1, .seed = 7});
    EXPECT_TRUE(matches(x + upload(b), sum_of(a, b, 1)));
    EXPECT_TRUE(matches(upload(b) - x, sum_of(b, a, -1)));
    EXPECT_TRUE(matches(x - upload(a), sum_of(a, a, -1)));
    EXPECT_TRUE(matches(3 * x + -x / 2, sum_of(a, a, 1.5)));
  });
  const host_matrix a = random_matrix(ig::complex128, 9, wide_cols);
  const host_matrix b = random_matrix(ig::complex128, 9, wide_cols, {.seed = 2});
  EXPECT_TRUE(matches(upload(a) + upload(b) + upload(a), sum_of(b, a, 2)));
  EXPECT_FAILS(shape, "(2, 2) and (3, 3)", sp::identity(2) + sp::identity(3));
}

TEST_P(SparseArithmetic, ScaleRowsAndColumns) {
  for_each_matrix([](const host_matrix& a, const sp::matrix& x) {
    host_matrix expected = a;
    for (auto& [at, value] : expected.entries) value *= number(at.first * (at.second + 1));
    const ig::array rows = ig::arange(a.rows, ig::int16);
    const ig::array columns = ig::arange(a.cols, ig::float32) + 1;
    EXPECT_TRUE(matches(sp::scale(x, {rows, columns}), expected));
    EXPECT_TRUE(matches(sp::scale(sp::scale(x, {.rows = rows}), {.columns = columns}), expected));
  });
  EXPECT_FAILS(shape, "(3,)", sp::scale(sp::identity(2), {.columns = ig::ones({3})}));
}

TEST_P(SparseArithmetic, DiagonalsAndTriangles) {
  for_each_matrix([](const host_matrix& a, const sp::matrix& x) {
    for (const std::int64_t k : {0L, -2L, 5L, INT64_MAX, INT64_MIN}) {
      EXPECT_TRUE(matches(sp::tril(x, k), kept(a, [k](auto i, auto j, number) { return j - i <= k; })));
      EXPECT_TRUE(matches(sp::triu(x, k), kept(a, [k](auto i, auto j, number) { return j - i >= k; })));
      const std::int64_t offset = std::clamp(k, -9999L, 9999L);
      EXPECT_TRUE(matches(sp::diagonal(x, k), ig::diagonal(sp::to_dense(x), {.offset = offset})));
    }
  });
}

TEST_P(SparseArithmetic, DropZeros) {
  for_each_matrix([](const host_matrix& a, const sp::matrix& x) {
    for (const double tolerance : {0.0, 0.51, 9.0}) {
      EXPECT_TRUE(matches(sp::drop_zeros(x, tolerance),
                          kept(a, [=](auto, auto, number v) { return std::abs(v) > tolerance; })));
    }
  });
  EXPECT_EQ(sp::drop_zeros(sp::diags(ig::asarray({quiet_nan, 0.5})), 1).nnz(), 1);
  EXPECT_FAILS(value, "-1", sp::drop_zeros(sp::identity(2), -1));
}

TEST_P(SparseArithmetic, Permute) {
  for_each_matrix([](const host_matrix& a, const sp::matrix& x) {
    const auto [rows, new_row] = shuffled(a.rows, ig::int64);
    const auto [columns, new_column] = shuffled(a.cols, ig::uint16);
    host_matrix expected{a.type, a.rows, a.cols};
    for (const auto& [at, value] : a.entries)
      expected.entries[{new_row[at.first], new_column[at.second]}] = value;
    EXPECT_TRUE(matches(sp::permute(x, {rows, columns}), expected));
  });
  EXPECT_FAILS(value, "rows lacks 1", sp::permute(sp::identity(2), {.rows = ig::asarray({0, 0})}));
  EXPECT_FAILS(index, "columns holds 2", sp::permute(sp::identity(2), {.columns = ig::asarray({0, 2})}));
}

TEST_P(SparseArithmetic, SumsAndNorms) {
  for_each_matrix([](const host_matrix& a, const sp::matrix& x) {
    numbers sums[2] = {numbers(a.rows), numbers(a.cols)};
    std::vector<long double> sizes[2] = {std::vector<long double>(a.rows + 1),
                                         std::vector<long double>(a.cols + 1)};
    long double squares = 0;
    long double greatest = 0;
    for (const auto& [at, value] : a.entries) {
      for (const int axis : {0, 1}) {
        sums[axis][axis == 0 ? at.first : at.second] += value;
        sizes[axis][axis == 0 ? at.first : at.second] += std::abs(value);
      }
      squares += std::norm(value);
      greatest = std::max(greatest, std::abs(value));
    }
    EXPECT_TRUE(holds(sp::row_sums(x), sums[0]));
    EXPECT_TRUE(holds(sp::column_sums(x), sums[1]));
    EXPECT_TRUE(holds(sp::norm(x, ig::inf), {std::ranges::max(sizes[0])}, {4}));
    EXPECT_TRUE(holds(sp::norm(x, 1), {std::ranges::max(sizes[1])}, {4}));
    EXPECT_TRUE(holds(sp::norm(x), {std::sqrt(squares)}, {4}));
    EXPECT_TRUE(holds(sp::max_norm(x), {greatest}, {4}));
  });
  EXPECT_TRUE(holds(sp::norm(sp::diags(ig::asarray({3e300, 4e300}))), {5e300}, {4}));
  for (const double ord : {1.0, ig::inf}) {
    EXPECT_TRUE(holds(sp::norm(sp::diags(ig::asarray({1.0, quiet_nan})), ord), {quiet_nan}));
  }
  EXPECT_FAILS(value, "frobenius", sp::norm(sp::identity(2), 2));
}

TEST_P(SparseArithmetic, Symmetry) {
  const auto found = [](const sp::matrix& a) {
    const sp::symmetries is = sp::symmetry(a);
    return std::string(is.pattern ? "P" : "") + (is.symmetric ? "S" : "") + (is.hermitian ? "H" : "") +
           (is.skew ? "K" : "");
  };
  const auto a = upload(random_matrix(ig::complex64, 900, 900, {.long_rows = 1}));
  EXPECT_EQ(found(a), "");
  EXPECT_EQ(found(a + sp::transpose(a)), "PS");
  EXPECT_EQ(found(with_wide_indices(a + sp::adjoint(a))), "PH");
  EXPECT_EQ(found(a - sp::transpose(a)), "PK");
  EXPECT_EQ(found(a + 2 * sp::transpose(a)), "P");
  EXPECT_EQ(found(0 * a), "SHK");
  const auto grid = sp::poisson({40, 50});
  EXPECT_EQ(found(grid), "PSH");
  const ig::array values = grid.values().copy();
  values(-2) = -1.0000000000000002;
  EXPECT_EQ(found(grid.with_values(values)), "P");
  EXPECT_EQ(found(sp::identity(0)), "PSHK");
  EXPECT_EQ(found(upload(host_matrix{ig::float64, 2, 3})), "");
}

}  // namespace
}  // namespace ingot_test
