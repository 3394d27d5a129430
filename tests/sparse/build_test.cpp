#include "sparse/matrices.hpp"
#include "support/test.hpp"

namespace ingot_test {
namespace {

namespace sp = ig::sparse;

DEVICE_SUITE(SparseBuild);

TEST_P(SparseBuild, UnsortedRowWithARepeat) {
  const auto a = sp::from_csr({1, 3}, ig::asarray({0, 3}), ig::asarray({2, 0, 2}), ig::asarray({1, 5, 3}));
  EXPECT_TRUE(has(sp::to_dense(a), {1, 3}, {5, 0, 4}));
}

TEST_P(SparseBuild, DenseAndBack) {
  for (const ig::dtype type : sparse_types) {
    for (const host_matrix& a : awkward_matrices(type)) {
      EXPECT_TRUE(matches(upload(a), a));
      EXPECT_TRUE(matches(sp::to_dense(sp::from_dense(upload(dense_of(a)))), dense_of(a)));
      EXPECT_TRUE(matches(sp::to_dense(sp::adjoint(with_wide_indices(upload(a)))),
                          ig::conj(ig::transpose(upload(dense_of(a))))));
    }
  }
}

struct triplets {
  std::vector<std::int64_t> rows;
  std::vector<std::int64_t> columns;
  host_array values;
};

/// a's entries, every third split in two, shuffled and then sorted by `before`.
template <class Before>
triplets split_triplets(const host_matrix& a, Before before) {
  using entry = std::pair<std::pair<std::int64_t, std::int64_t>, number>;
  std::vector<entry> all;
  for (const auto& [at, value] : a.entries) {
    const bool split = all.size() % 3 == 0;
    all.emplace_back(at, value - number(split));
    if (split) all.emplace_back(at, 1);
  }
  std::ranges::shuffle(all, std::mt19937(1));
  std::ranges::stable_sort(all, before, &entry::first);
  triplets result{{}, {}, {a.type, {all.size()}, {}}};
  for (const auto& [at, value] : all) {
    result.rows.push_back(at.first);
    result.columns.push_back(at.second);
    result.values.values.push_back(value);
  }
  return result;
}

void expect_assembles(const host_matrix& a) {
  using place = std::pair<std::int64_t, std::int64_t>;
  using order = bool (*)(const place&, const place&);
  const order orders[] = {[](const place& x, const place& y) { return x.first < y.first; },
                          [](const place& x, const place& y) { return x < y; },
                          [](const place& x, const place& y) { return x.second < y.second; },
                          [](const place&, const place&) { return false; }};
  for (const order before : orders) {
    const triplets t = split_triplets(a, before);
    const ig::array rows = ig::asarray(t.rows);
    const ig::array columns = ig::asarray(t.columns);
    EXPECT_TRUE(matches(sp::from_triplets({a.rows, a.cols}, rows, columns, upload(t.values)), a));
    if (!std::ranges::is_sorted(t.rows)) continue;
    const ig::array offsets = ig::searchsorted(rows, ig::arange(a.rows + 1));
    EXPECT_TRUE(matches(sp::from_csr({a.rows, a.cols}, offsets, columns, upload(t.values)), a));
  }
}

TEST_P(SparseBuild, TripletsAndRowsInAnyOrder) {
  for (const ig::dtype type : {ig::float32, ig::complex128}) {
    for (const host_matrix& a : awkward_matrices(type)) expect_assembles(a);
  }
  expect_assembles(random_matrix(ig::float64, 30, wide_cols, {.long_rows = 2}));
}

TEST_P(SparseBuild, ManyShuffledTriplets) {
  for (const std::int64_t rows : {200, 40'000, 3'000'000}) {
    const std::int64_t count = 100'000;
    ig::random::generator rng(rows);
    const ig::array order = rng.permutation(count);
    const ig::array row = ig::sort((rng.uniform({count}) * rows).astype(ig::int32));
    const ig::array place = ig::arange(count);
    const auto a = sp::from_triplets({rows, count}, row(order), order, order + 1);
    const auto [found_rows, columns, values] = sp::coo_parts(a.asformat(sp::format::coo));
    EXPECT_TRUE(ig::all(found_rows == row && columns == place && values == place + 1));
  }
}

TEST_P(SparseBuild, RepeatsAddInTheCallersOrder) {
  const ig::array rows = ig::asarray({1, 0, 1, 1, 0, 0});
  const auto a = sp::from_triplets({2, 1}, rows, rows * 0, ig::asarray({1e17, 1e17, 1.0, -1e17, -1e17, 1.0}));
  EXPECT_TRUE(holds(a.values(), {1, 0}));
  const ig::array same = ig::zeros({70'001}, ig::int8);
  EXPECT_TRUE(holds(sp::from_triplets({1, 1}, same, same, same + 1).values(), {70'001}));
}

TEST_P(SparseBuild, AColumnPast2To31IsKept) {
  const std::int64_t column = (std::int64_t{1} << 31) + 3;
  const auto a =
      sp::from_triplets({1, 1L << 40}, ig::asarray({0}), ig::asarray({column}), ig::asarray({2.0}));
  EXPECT_EQ(sp::csr_parts(a).indices.item<std::int64_t>(), column);
  EXPECT_TRUE(holds(sp::norm(a, 1), {2}));
  EXPECT_TRUE(holds(sp::norm(sp::transpose(a), ig::inf), {2}));
  EXPECT_EQ(sp::csr_parts(sp::identity(3)).indices.dtype(), ig::int32);
}

TEST_P(SparseBuild, TheCallersArraysAreCopied) {
  ig::array offsets = ig::asarray({0, 1, 2});
  ig::array indices = ig::asarray({0, 1});
  ig::array values = ig::asarray({3.0, 4.0});
  const sp::matrix all[] = {sp::from_csr({2, 2}, offsets, indices, values),
                            sp::diags(values),
                            sp::from_triplets({2, 2}, indices, indices, values),
                            sp::from_coo({2, 2}, indices, indices, values),
                            sp::identity(2).with_values(values),
                            sp::from_bsr({2, 2}, offsets, indices, ig::reshape(values, {2, 1, 1}))};
  for (ig::array* x : {&offsets, &indices, &values}) x->assign(0);
  for (const sp::matrix& a : all) {
    EXPECT_TRUE(holds(sp::to_dense(a), {3, 0, 0, 4}));
    EXPECT_FAILS(value, "read-only", a.values().assign(1));
  }
}

TEST_P(SparseBuild, BadArraysAreNamed) {
  const auto csr = [](std::initializer_list<std::int64_t> offsets,
                      std::initializer_list<std::int64_t> columns) {
    return sp::from_csr({3, 4}, ig::asarray(offsets), ig::asarray(columns), ig::ones({columns.size()}));
  };
  EXPECT_FAILS(value, "row 0 starts at 1", csr({1, 1, 2, 2}, {0, 1}));
  EXPECT_FAILS(value, "row 1 starts at 9 but ends at 1", csr({0, 9, 1, 2}, {0, 1}));
  EXPECT_FAILS(value, "ends at 3, but there are 2", csr({0, 1, 2, 3}, {0, 1}));
  EXPECT_FAILS(index, "row 2 has index 4", csr({0, 1, 1, 2}, {0, 4}));
  EXPECT_FAILS(index, "row 0 has index -1", csr({0, 1, 1, 2}, {-1, 0}));
  EXPECT_FAILS(index, "row 0 has index 4294967296", csr({0, 1, 1, 2}, {1L << 32, 0}));
  EXPECT_FAILS(shape, "offsets", csr({0, 1, 2}, {0, 1}));
  const ig::array two = ig::asarray({0, 2});
  EXPECT_FAILS(index, "column 0 has index 2", sp::from_csc({2, 1}, two, two, two));
  EXPECT_FAILS(index, "entry 1, at (2, 2)", sp::from_triplets({3, 2}, two, two, two));
  EXPECT_FAILS(index, "entry 0, at (-1, 0)", sp::from_triplets({3, 3}, two - 1, two, two));
  EXPECT_FAILS(type, "float64", sp::from_triplets({3, 3}, two * 1.0, two, two));
  EXPECT_FAILS(shape, "(3,)", sp::from_triplets({3, 3}, two, two, ig::ones({3})));
  EXPECT_FAILS(shape, "(-1, 3)", sp::from_triplets({-1, 3}, two, two, two));
  EXPECT_FAILS(size, "2^56", sp::from_triplets({INT64_MAX, 3}, two, two, two));
  EXPECT_FAILS(shape, "(2,)", sp::from_dense(two));
  EXPECT_FAILS(shape, "extents", sp::poisson({2, 2, 2, 2}));
  EXPECT_FAILS(type, "int32", sp::identity(2, ig::int32));
  EXPECT_FAILS(shape, "(3,)", sp::identity(2).with_values(ig::ones({3})));
  EXPECT_FAILS(value, "no matrix", sp::matrix().rows());
}

TEST_P(SparseBuild, Diagonals) {
  const auto a = sp::diags({3, 4}, {ig::asarray({1, 2}), ig::asarray(7), ig::asarray({3, 4}), ig::asarray(9)},
                           {2, 0, -1, 4});
  EXPECT_TRUE(has(sp::to_dense(a), {3, 4}, {7, 0, 1, 0, 3, 7, 0, 2, 0, 4, 7, 0}));
  EXPECT_TRUE(matches(sp::to_dense(sp::identity(5, ig::complex64)), ig::eye(5, ig::complex64)));
  EXPECT_FAILS(shape, "diagonal 1 has length 2", sp::diags({3, 3}, {ig::ones({3})}, {1}));
  EXPECT_FAILS(index, "no diagonal 4", sp::diags({3, 3}, {ig::ones({1})}, {4}));
}

TEST_P(SparseBuild, KroneckerProduct) {
  for (const std::int64_t cols : {0, 9, 1 << 29}) {
    const host_matrix a = random_matrix(ig::float64, 6, cols, {.per_row = 2});
    const host_matrix b = random_matrix(ig::complex64, 7, 11, {.per_row = 2, .seed = 2});
    host_matrix expected{ig::complex128, 42, cols * 11};
    for (const auto& [i, x] : a.entries) {
      for (const auto& [j, y] : b.entries)
        expected.entries[{i.first * 7 + j.first, i.second * 11 + j.second}] = x * y;
    }
    EXPECT_TRUE(matches(sp::kron(upload(a), upload(b)), expected));
  }
  const auto wide = upload(host_matrix{ig::float64, 1, 1L << 40});
  EXPECT_FAILS(size, "too large", sp::kron(wide, wide));
}

TEST_P(SparseBuild, PoissonLinksNeighbours) {
  for (const ig::dims& grid : {ig::dims{5}, {1}, {0, 2}, {3, 4}, {4, 1}, {3, 4, 5}, {2, 1, 3}}) {
    const std::int64_t n = element_count(grid);
    const ig::dims strides = row_major_strides(grid);
    for (const ig::dtype type : sparse_types) {
      host_matrix expected{type, n, n};
      for (std::int64_t i = 0; i < n; ++i) {
        expected.entries[{i, i}] = 2 * grid.size();
        for (int axis = 0; axis < grid.size(); ++axis) {
          if (i / strides[axis] % grid[axis] == 0) continue;
          expected.entries[{i, i - strides[axis]}] = expected.entries[{i - strides[axis], i}] = -1;
        }
      }
      EXPECT_TRUE(matches(sp::poisson(grid, type), expected)) << grid;
    }
  }
}

}  // namespace
}  // namespace ingot_test
