#include "bench/harness/workload.hpp"

// Building and converting sparse matrices of about 2^24 entries. Each call starts from arrays, since a matrix
// keeps what was worked out from it, and returns offsets.
namespace bench {
namespace {

namespace sp = ig::sparse;

constexpr std::int64_t n = 1 << 21;
constexpr std::int64_t per_row = 8;
constexpr std::int64_t part = n / per_row;

ig::array slots() { return ig::arange(per_row, ig::int32); }
ig::array row_numbers() { return ig::reshape(ig::arange(n, ig::int32), {n, 1}); }

sp::matrix with_columns(const ig::array& columns, std::int64_t cols) {
  return sp::from_csr({n, cols}, ig::arange(n + 1) * per_row, ig::reshape(columns, {-1}),
                      uniform({n * per_row}, ig::float64));
}

/// Like an interpolation from a coarser grid.
sp::matrix band() {
  return with_columns(
      ig::floor_divide(row_numbers(), 8) + ig::asarray({0, 1, 64, 65, 4096, 4097, 4160, 4161}), part + 4161);
}

/// With `long_columns`, four columns hold a quarter of the entries.
sp::matrix scattered(bool long_columns = false) {
  const ig::array random = (uniform({n, per_row}) * part).astype(ig::int32);
  return with_columns(slots() * part + ig::where(slots() < (long_columns ? 2 : 0), row_numbers() % 2, random),
                      n);
}

sp::matrix grid() { return sp::poisson({128, 128, 128}); }

void expect_same_product(const sp::matrix& found,
                         const std::function<ig::array(const ig::array&)>& expected) {
  const ig::array x = uniform({found.cols()}, ig::float64);
  const ig::array wanted = expected(x);
  expect_near((ig::max(ig::abs(ig::matmul(found, x) - wanted)) / ig::max(ig::abs(wanted))).item<double>(), 0,
              1e-12);
}

/// Times build(), and checks that it gives a matrix that acts as these triplets do.
figure time_build(const std::function<sp::matrix()>& build, const sp::coo_arrays& entries) {
  const auto product = [=](const ig::array& x) {
    const ig::array y = ig::zeros({build().rows()});
    ig::scatter_add(y, entries.rows, entries.values * ig::take(x, entries.columns));
    return y;
  };
  return measure({.reads = {entries.columns, entries.values},
                  .call = [=] { return sp::csr_parts(build()).offsets; },
                  .check = [=](const ig::array&) { expect_same_product(build(), product); }});
}

sp::coo_arrays entries_of(const sp::matrix& a) { return sp::coo_parts(a.asformat(sp::format::coo)); }

sp::matrix copy_of(const sp::matrix& a) {
  const auto [offsets, columns, values] = sp::csr_parts(a);
  return sp::from_csr(a.shape(), offsets, columns, values);
}

figure time_copy(const sp::matrix& a) {
  return time_build([=] { return copy_of(a); }, entries_of(a));
}

figure time_transpose(const sp::matrix& a) {
  const auto [rows, columns, values] = entries_of(a);
  return time_build([=] { return sp::transpose(copy_of(a)).asformat(sp::format::csr); },
                    {columns, rows, values});
}

/// From the entries of a's transpose, which are sorted by column unless they are shuffled.
figure time_triplets(const sp::matrix& a, bool shuffled) {
  const auto [rows, columns, values] = entries_of(a);
  const ig::array order = shuffled ? draws().permutation(a.nnz()) : ig::arange(a.nnz());
  const sp::coo_arrays t{columns(order), rows(order), values(order)};
  return time_build([=] { return sp::from_triplets({a.cols(), a.rows()}, t.rows, t.columns, t.values); }, t);
}

figure time_add(const sp::matrix& a, const sp::matrix& b) {
  const sp::coo_arrays x = entries_of(a);
  const sp::coo_arrays y = entries_of(b);
  return time_build([=] { return a + b; }, {ig::concat({x.rows, y.rows}), ig::concat({x.columns, y.columns}),
                                            ig::concat({x.values, y.values})});
}

figure time_symmetry(const sp::matrix& a) {
  return measure({.reads = {a.values()},
                  .call = [=] { return ig::asarray(sp::symmetry(a.with_values(a.values())).symmetric); },
                  .check = [](const ig::array& found) { expect_near(found.item<double>(), 1, 0); }});
}

const cases sparse_build{
    {"shapes.build.csr", [] { return time_copy(grid()); }},
    {"shapes.build.transpose.grid", [] { return time_transpose(grid()); }},
    {"shapes.build.transpose.band", [] { return time_transpose(band()); }},
    {"shapes.build.transpose.scattered", [] { return time_transpose(scattered()); }},
    {"shapes.build.transpose.long", [] { return time_transpose(scattered(true)); }},
    {"shapes.build.triplets.columns", [] { return time_triplets(band(), false); }},
    {"shapes.build.triplets.shuffled", [] { return time_triplets(scattered(), true); }},
    {"shapes.build.triplets.long", [] { return time_triplets(scattered(true), true); }},
    {"shapes.build.add", [] { return time_add(grid(), scattered()); }},
    {"shapes.build.symmetry", [] { return time_symmetry(grid()); }},
};

}  // namespace
}  // namespace bench
