#include "direct/systems.hpp"

// The public matrices, beside what SciPy found of them.
namespace ingot_test {
namespace {

namespace sparse = ig::sparse;
using ig::array;

DEVICE_SUITE(SparseCollection);

/// Calls test(matrix, a times ones) for each file whose kind passes the filter. False if there are no data.
bool for_matrices(const std::function<bool(const std::string& kind)>& wanted,
                  const std::function<void(const sparse::matrix&, const array&)>& test) {
  const auto facts = test_data("matrices/FACTS.tsv");
  if (!facts) return false;
  std::istringstream lines(read_file(*facts));
  std::string line;
  std::getline(lines, line);
  while (std::getline(lines, line)) {
    std::istringstream fields(line);
    std::array<std::string, 7> field;
    for (std::string& value : field) fields >> value;
    if (!wanted(field[6])) continue;
    SCOPED_TRACE(field[0]);
    const sparse::matrix a = sparse::read((facts->parent_path() / field[0]).string());
    EXPECT_NO_THROW(test(a, sparse::row_sums(a)));
  }
  return true;
}

bool is_regular(const std::string& kind) { return kind != "singular" && kind != "rectangular"; }

void expect_regular_solve(const sparse::solve_options& options) {
  const bool ran = for_matrices(is_regular, [&](const sparse::matrix& a, const array& ones_image) {
    const array b = ig::stack({ones_image, normals({a.rows()}, a.dtype())}, 1);
    const auto [x, report] = sparse::solve(a, b, options);
    EXPECT_LE(errors_of(a, x, b).normwise, 1e-14);
    EXPECT_NE(report.method, sparse::method::qr);
  });
  if (!ran) GTEST_SKIP() << "INGOT_TEST_DATA is not set";
}

TEST_P(SparseCollection, RegularMatrices) { expect_regular_solve({}); }
TEST_P(SparseCollection, RegularMatricesByLu) { expect_regular_solve({.method = sparse::method::lu}); }
TEST_P(SparseCollection, RegularMatricesInMixedPrecision) { expect_regular_solve({.mixed_precision = true}); }

TEST_P(SparseCollection, SingularMatrices) {
  const auto is_singular = [](const std::string& kind) { return kind == "singular"; };
  const bool ran = for_matrices(is_singular, [](const sparse::matrix& a, const array& b) {
    const auto factors = sparse::factor(a);
    const array x = factors.solve(b).x;
    EXPECT_LE(errors_of(a, x, b).normwise, 1e-12);
    EXPECT_LT(ig::max(ig::abs(x)).item<double>(), 1e6);
    EXPECT_FAILS(singular, "singular", factors.solve(normals({a.rows()}, a.dtype())));
  });
  if (!ran) GTEST_SKIP() << "INGOT_TEST_DATA is not set";
}

TEST_P(SparseCollection, RectangularMatrices) {
  const auto is_rectangular = [](const std::string& kind) { return kind == "rectangular"; };
  const bool ran = for_matrices(is_rectangular, [](const sparse::matrix& a, const array& b) {
    const array x = sparse::solve(a, b).x;
    EXPECT_LT(distance(x, a.rows() > a.cols() ? ig::ones({a.cols()})
                                              : ig::linalg::lstsq(sparse::to_dense(a), b).solution),
              1e-10);
  });
  if (!ran) GTEST_SKIP() << "INGOT_TEST_DATA is not set";
}

}  // namespace
}  // namespace ingot_test
