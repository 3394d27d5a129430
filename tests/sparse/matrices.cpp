#include "sparse/matrices.hpp"

#include "sparse/csr.hpp"
#include "support/test.hpp"

namespace ingot_test {

namespace internal = ingot::detail::sparse;

namespace {

host_array values_of(const host_matrix& a) {
  host_array result{a.type, {a.entries.size()}, {}};
  for (const auto& entry : a.entries) result.values.push_back(round_to(a.type, entry.second));
  return result;
}

void make_dominant(host_matrix& a) {
  std::map<std::int64_t, long double> weight;
  for (const auto& [at, value] : a.entries) {
    for (const std::int64_t line : {at.first, at.second}) weight[line] += std::ceil(std::abs(value));
  }
  for (std::int64_t i = 0; i < std::min(a.rows, a.cols); ++i) a.entries[{i, i}] = weight[i] + 1;
}

}  // namespace

host_matrix random_matrix(ig::dtype type, std::int64_t rows, std::int64_t cols,
                          const random_matrix_options& options) {
  host_matrix a{type, rows, cols};
  if (rows == 0 || cols == 0) return a;
  std::mt19937_64 engine(options.seed);
  const auto below = [&](std::int64_t n) { return static_cast<std::int64_t>(engine() % n); };
  const auto part = [&] { return static_cast<long double>(below(33) - 16) / 16; };
  const auto fill = [&](std::int64_t row, std::int64_t count) {
    while (count-- > 0) {
      const std::int64_t column = below(cols);
      const number value{part(), ig::is_complex(type) ? part() : 0};
      a.entries[{row, column}] = value;
      if (options.hermitian) a.entries[{column, row}] = row == column ? value.real() : std::conj(value);
    }
  };
  for (std::int64_t row = 0; row < rows; ++row) fill(row, below(2 * options.per_row + 1));
  for (std::int64_t k = 0; k < options.long_rows; ++k) fill(below(rows), options.long_length);
  if (options.dominant) make_dominant(a);
  return a;
}

std::vector<host_matrix> awkward_matrices(ig::dtype type) {
  return {{type, 0, 0},
          {type, 0, 3},
          {type, 4, 0},
          {type, 5, 7},
          {type, 1, 1, {{{0, 0}, 2}}},
          random_matrix(type, 1, 90, {.long_rows = 1, .long_length = 40}),
          random_matrix(type, 70, 1),
          random_matrix(type, 37, 53),
          random_matrix(type, 60, 60, {.per_row = 1}),
          random_matrix(type, 40, 3000, {.per_row = 2, .long_rows = 2, .long_length = 1500})};
}

ig::sparse::matrix upload(const host_matrix& a) {
  std::vector<std::int64_t> offsets(a.rows + 1);
  std::vector<std::int64_t> columns;
  for (const auto& entry : a.entries) {
    ++offsets[entry.first.first + 1];
    columns.push_back(entry.first.second);
  }
  for (std::int64_t row = 0; row < a.rows; ++row) offsets[row + 1] += offsets[row];
  const auto places = internal::make_pattern(a.rows, a.cols, ig::asarray(offsets), ig::asarray(columns));
  return internal::matrix_of({places, upload(values_of(a))});
}

host_matrix download(const ig::sparse::matrix& a) {
  const internal::csr rows = internal::csr_of(a);
  const auto offsets = rows.offsets().to_vector<std::int64_t>();
  const auto columns = rows.columns().to_vector<std::int64_t>();
  const numbers values = download(rows.values).values;
  host_matrix result{a.dtype(), a.rows(), a.cols()};
  bool in_order = std::ssize(offsets) == a.rows() + 1 && offsets[0] == 0 && std::ranges::is_sorted(offsets) &&
                  offsets.back() == std::ssize(columns) && values.size() == columns.size();
  for (std::int64_t row = 0; in_order && row < a.rows(); ++row) {
    for (std::int64_t k = offsets[row]; k < offsets[row + 1]; ++k) {
      in_order &= columns[k] > (k == offsets[row] ? -1 : columns[k - 1]) && columns[k] < a.cols();
      result.entries.emplace_hint(result.entries.end(), std::pair(row, columns[k]), values[k]);
    }
  }
  EXPECT_TRUE(in_order) << "the CSR arrays are not in order";
  return result;
}

ig::sparse::matrix with_wide_indices(const ig::sparse::matrix& a) {
  const internal::csr rows = internal::csr_of(a);
  // NOLINTNEXTLINE(modernize-make-shared): an aggregate that cannot be moved.
  const std::shared_ptr<const internal::pattern> places(
      new internal::pattern{a.rows(), a.cols(), ig::eval(rows.offsets().astype(ig::int64)),
                            ig::eval(rows.columns().astype(ig::int64))});
  return internal::matrix_of({places, rows.values});
}

host_array dense_of(const host_matrix& a) {
  host_array result{a.type, {a.rows, a.cols}, numbers(a.rows * a.cols)};
  for (const auto& [at, value] : a.entries) result.values[at.first * a.cols + at.second] = value;
  return result;
}

testing::AssertionResult matches(const ig::sparse::matrix& actual, const host_matrix& expected,
                                 tolerance within) {
  const ig::dims shape{expected.rows, expected.cols};
  if (actual.shape() != shape) return testing::AssertionFailure() << actual.shape() << " is not " << shape;
  const host_matrix found = download(actual);
  for (const auto& [a, b, verb] : {std::tuple(&found, &expected, "is"), {&expected, &found, "is not"}}) {
    for (const auto& entry : a->entries) {
      if (b->entries.contains(entry.first)) continue;
      return testing::AssertionFailure() << testing::PrintToString(entry.first) << ' ' << verb << " stored";
    }
  }
  return matches(values_of(found), values_of(expected), within);
}

}  // namespace ingot_test
