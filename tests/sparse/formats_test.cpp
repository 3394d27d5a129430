#include "sparse/matrices.hpp"
#include "support/test.hpp"

namespace ingot_test {
namespace {

namespace sp = ig::sparse;
using enum sp::format;

DEVICE_SUITE(SparseFormats);

sp::matrix example() {
  return sp::from_dense(ig::asarray({{1, 0, 2, 3}, {0, 0, 0, 0}, {0, 4, 0, 0}, {5, 6, 0, 0}}));
}

sp::matrix rebuilt(const sp::matrix& a) {
  const auto from = [&](auto build, const auto& parts) {
    const auto& [first, second, values] = parts;
    return build(a.shape(), first, second, values);
  };
  switch (a.format()) {
    case csr: return from(sp::from_csr, sp::csr_parts(a));
    case csc: return from(sp::from_csc, sp::csc_parts(a));
    case coo: return from(sp::from_coo, sp::coo_parts(a));
    case bsr: return from(sp::from_bsr, sp::bsr_parts(a));
    case ell: return sp::from_ell(a.shape(), sp::ell_parts(a).columns, sp::ell_parts(a).values);
    default: return sp::from_hybrid(a.shape(), sp::hybrid_parts(a));
  }
}

sp::matrix in_format(const sp::matrix& a, sp::format kind) {
  return a.asformat(kind, {.block = kind == bsr ? ig::dims{1, 1} : ig::dims{}});
}

TEST_P(SparseFormats, EachHoldsItsOwnArrays) {
  const auto columns = sp::csc_parts(example().asformat(csc));
  EXPECT_TRUE(holds(columns.offsets, {0, 2, 4, 5, 6}));
  EXPECT_TRUE(holds(columns.indices, {0, 3, 2, 3, 0, 0}));
  EXPECT_TRUE(holds(columns.values, {1, 5, 4, 6, 2, 3}));
  EXPECT_TRUE(holds(sp::coo_parts(example().asformat(coo)).rows, {0, 0, 0, 2, 3, 3}));

  const auto slots = sp::ell_parts(example().asformat(ell));
  EXPECT_TRUE(has(slots.columns, {4, 3}, {0, 2, 3, -1, -1, -1, 1, -1, -1, 0, 1, -1}));
  EXPECT_TRUE(has(slots.values, {4, 3}, {1, 2, 3, 0, 0, 0, 4, 0, 0, 5, 6, 0}));
  EXPECT_EQ(slots.values.strides(), ig::dims(1, 4));
  EXPECT_FAILS(value, "read-only", ig::array(slots.columns).assign(0));

  const auto both = sp::hybrid_parts(example().asformat(hybrid, {.width = 1}));
  EXPECT_TRUE(has(both.ell.values, {4, 1}, {1, 0, 4, 5}));
  EXPECT_TRUE(holds(both.coo.rows, {0, 0, 3}));
  EXPECT_TRUE(holds(both.coo.columns, {2, 3, 1}));

  const auto blocks = sp::bsr_parts(example().asformat(bsr, {.block = {2, 2}}));
  EXPECT_TRUE(holds(blocks.offsets, {0, 2, 3}));
  EXPECT_TRUE(holds(blocks.indices, {0, 1, 0}));
  EXPECT_TRUE(has(blocks.values, {3, 2, 2}, {1, 0, 0, 0, 2, 3, 0, 0, 0, 4, 5, 6}));
}

TEST_P(SparseFormats, ThereAndBack) {
  std::vector<host_matrix> all = awkward_matrices(ig::complex64);
  all.push_back(random_matrix(ig::float32, 20, wide_cols));
  for (const host_matrix& a : all) {
    sp::matrix converted = upload(a);
    for (const sp::format kind : {coo, ell, csc, bsr, hybrid, csr}) {
      if (kind == csc && a.cols == wide_cols) continue;
      converted = in_format(converted, kind);
      for (const sp::matrix& each :
           {converted, rebuilt(converted), converted.to(ig::cpu).to(converted.device())}) {
        EXPECT_EQ(each.format(), kind);
        EXPECT_EQ(each.nnz(), std::ssize(a.entries));
        EXPECT_TRUE(matches(each, a)) << to_string(kind) << ' ' << each.shape();
      }
    }
  }
}

TEST_P(SparseFormats, NewValuesKeepTheFormat) {
  const host_matrix a = random_matrix(ig::complex64, 12, 18);
  const ig::array dense = upload(dense_of(a));
  for (const sp::format kind : {csr, csc, coo, ell, hybrid, bsr}) {
    const sp::matrix first =
        kind == bsr ? upload(a).asformat(bsr, {.block = {2, 3}}) : in_format(upload(a), kind);
    EXPECT_TRUE(matches(sp::to_dense(first), dense));
    const sp::matrix second = ig::conj(first.with_values(first.values() * 2)).astype(ig::complex128);
    EXPECT_EQ(second.format(), kind);
    EXPECT_TRUE(matches(sp::to_dense(second), ig::conj(dense * 2).astype(ig::complex128)));
    EXPECT_TRUE(matches(sp::to_dense(ig::transpose(first)), ig::transpose(dense)));
  }
}

TEST_P(SparseFormats, BuildersTakeAnyOrder) {
  const auto slots = sp::from_ell({2, 3}, ig::asarray({{-1, 2, 0, 2}, {1, -1, -1, -1}}),
                                  ig::asarray({{9, 1, 5, 3}, {7, 9, 9, 9}}));
  EXPECT_TRUE(holds(sp::to_dense(slots), {5, 0, 4, 0, 7, 0}));
  const auto blocks = sp::from_bsr({2, 4}, ig::asarray({0, 3}), ig::asarray({1, 0, 1}),
                                   ig::reshape(ig::arange(12), {3, 2, 2}));
  EXPECT_TRUE(holds(sp::to_dense(blocks), {4, 5, 8, 10, 6, 7, 12, 14}));
  EXPECT_FAILS(index, "row 1 has index -2", sp::from_ell({2, 3}, ig::asarray({{0}, {-2}}), ig::ones({2, 1})));
  EXPECT_FAILS(index, "block row 0 has index 2",
               sp::from_bsr({2, 4}, ig::asarray({0, 1}), ig::asarray({2}), ig::ones({1, 2, 2})));
}

TEST_P(SparseFormats, AbsurdPaddingIsRefused) {
  const ig::array all = ig::arange(100'000);
  const auto one_row = sp::from_triplets({100'000, 100'000}, all * 0, all, all);
  EXPECT_FAILS(size, "hybrid", one_row.asformat(ell));
  EXPECT_FAILS(size, "pad", one_row.asformat(hybrid, {.width = INT64_MAX}));
  EXPECT_FAILS(size, "pad", one_row.asformat(bsr, {.block = {1000, 1000}}));
  EXPECT_EQ(one_row.asformat(hybrid).values().size(), 100'000);
  EXPECT_FAILS(value, "3 needed", example().asformat(ell, {.width = 2}));
  EXPECT_FAILS(value, "no width", example().asformat(coo, {.width = 2}));
  EXPECT_FAILS(shape, "(3, 2)", example().asformat(bsr, {.block = {3, 2}}));
  EXPECT_FAILS(shape, "()", example().asformat(bsr));
  EXPECT_FAILS(value, "csr format", sp::coo_parts(example()));
}

TEST_P(SparseFormats, Printing) {
  const auto a =
      sp::from_triplets({11, 2}, ig::asarray({10, 0}), ig::asarray({0, 1}), ig::asarray({-2.5, 10.0}));
  const std::string where = to_string(a.device());
  EXPECT_EQ(to_string(a),
            "11 x 2 float64 matrix with 2 entries, csr on " + where + "\n  (0, 1)   10.\n  (10, 0)  -2.5");
  EXPECT_EQ(to_string(sp::transpose(a)),
            "2 x 11 float64 matrix with 2 entries, csc on " + where + "\n  (1, 0)   10.\n  (0, 10)  -2.5");
  std::ostringstream choices;
  choices << sp::format::csc << ' ' << sp::method::lu << ' ' << sp::stop_reason::converged << ' ' << ig::int8;
  EXPECT_EQ(choices.str(), "csc lu converged int8");
  const std::string text = to_string(sp::identity(1000));
  EXPECT_EQ(std::ranges::count(text, '\n'), 21);
  EXPECT_NE(text.find("(9, 9)      1.\n  ...\n  (990, 990)  1."), std::string::npos) << text;
}

}  // namespace
}  // namespace ingot_test
