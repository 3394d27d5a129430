#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "ingot/sparse/matrix.hpp"
#include "support/compare.hpp"

namespace ingot_test {

inline constexpr ig::dtype sparse_types[] = {ig::float32, ig::float64, ig::complex64, ig::complex128};

/// A matrix with so many columns has int64 indices.
inline constexpr std::int64_t wide_cols = (std::int64_t{1} << 31) + 5;

/// The reference model of a sparse matrix.
struct host_matrix {
  ig::dtype type = ig::float64;
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  /// By row and column.
  std::map<std::pair<std::int64_t, std::int64_t>, number> entries{};
};

struct random_matrix_options {
  /// Each row has from none to twice this many entries.
  std::int64_t per_row = 4;
  /// So many rows get `long_length` more.
  std::int64_t long_rows = 0;
  std::int64_t long_length = 1000;
  /// Give each row a diagonal entry that outweighs the rest of its row and of its column.
  bool dominant = false;
  /// With `dominant`, this makes it positive definite.
  bool hermitian = false;
  std::uint64_t seed = 1;
};

/// The parts of the values are multiples of 1/16 in [-1, 1], so short sums and products are exact.
host_matrix random_matrix(ig::dtype type, std::int64_t rows, std::int64_t cols,
                          const random_matrix_options& options = {});
/// Matrices that every operation must take: empty ones, single rows and columns, and some very long rows.
std::vector<host_matrix> awkward_matrices(ig::dtype type);

/// A CSR matrix on the default device.
ig::sparse::matrix upload(const host_matrix& a);
/// It fails the test if the matrix's CSR form is not in order.
host_matrix download(const ig::sparse::matrix& a);
/// The same matrix with int64 indices, whatever its size. Matrices made from it may go back to int32.
ig::sparse::matrix with_wide_indices(const ig::sparse::matrix& a);

host_array dense_of(const host_matrix& a);

/// The same type, shape, stored positions and values.
testing::AssertionResult matches(const ig::sparse::matrix& actual, const host_matrix& expected,
                                 tolerance within = {});

}  // namespace ingot_test
