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
