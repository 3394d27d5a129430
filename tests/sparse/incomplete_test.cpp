#include "sparse/product_model.hpp"
#include "support/test.hpp"

namespace ingot_test {
namespace {

namespace sp = ig::sparse;

DEVICE_SUITE(SparseIncomplete);

/// What defines the factors: they are triangles of a's pattern, and their product is a on that pattern.
void expect_factors(const sp::incomplete_factorization& factors, const host_matrix& a) {
  const host_matrix l = download(factors.l());
  const host_matrix u = download(factors.u());
  EXPECT_EQ(l.entries.size() + u.entries.size(), a.entries.size() + a.rows);
  for (const auto& [place, value] : u.entries)
    ASSERT_TRUE(place.first <= place.second && a.entries.contains(place));
  auto left = a.entries;
  for (const auto& [place, value] : l.entries) {
    const auto [i, k] = place;
    ASSERT_TRUE(k <= i && a.entries.contains(place));
    for (auto at = u.entries.lower_bound({k, 0}); at != u.entries.end() && at->first.first == k; ++at) {
      if (const auto found = left.find({i, at->first.second}); found != left.end())
        found->second -= value * at->second;
    }
  }
  const long double epsilon = limits_of(a.type).epsilon;
  for (const auto& [place, value] : left) {
    ASSERT_LE(std::abs(value), 32 * epsilon * (1 + std::abs(a.entries.at(place))))
        << place.first << ", " << place.second;
  }
  const host_array x = sample(a.type, {a.rows, 2}, 3, domain::small);
  EXPECT_TRUE(matches(factors.solve(upload(times(l, times(u, x)))), x, {.epsilons = 64, .floor = 4}));
}

host_matrix dominant(ig::dtype type, bool hermitian) {
  return random_matrix(
      type, 600, 600,
      {.per_row = 6, .long_rows = 2, .long_length = 2000, .dominant = true, .hermitian = hermitian});
}

TEST_P(SparseIncomplete, LuMatchesOnThePattern) {
  for (const ig::dtype type : sparse_types) {
    const host_matrix a = dominant(type, false);
    const sp::incomplete_factorization factors = sp::ilu0(upload(a));
    expect_factors(factors, a);
    EXPECT_TRUE(matches(ig::diagonal(sp::to_dense(factors.l())), ig::ones({600}, type)));
  }
}

TEST_P(SparseIncomplete, CholeskyMatchesOnThePatternAndReadsOnlyTheLowerTriangle) {
  for (const ig::dtype type : sparse_types) {
    const host_matrix a = dominant(type, true);
    expect_factors(sp::ic0(upload(a)), a);
    expect_factors(sp::ic0(sp::tril(upload(a))), a);
  }
}

TEST_P(SparseIncomplete, WideIndicesAndNoRows) {
  const host_matrix a = dominant(ig::float64, true);
  expect_factors(sp::ilu0(with_wide_indices(upload(a))), a);
  expect_factors(sp::ilu0(upload(host_matrix{})), {});
  expect_factors(sp::ic0(upload(host_matrix{})), {});
}

TEST_P(SparseIncomplete, ExactWhereThereIsNoFill) {
  constexpr std::int64_t order = 3000;
  const sp::matrix a = sp::poisson({order});
  const ig::array i = ig::arange(1, order + 1, 1, ig::float64);
  for (const auto& factors : {sp::ilu0(a), sp::ic0(a)}) {
    EXPECT_TRUE(matches(factors.solve(ig::ones({order})), i * (order + 1 - i) / 2, {.epsilons = 1e6}));
  }
}

TEST_P(SparseIncomplete, BothAgreeOnALargeGrid) {
  const sp::matrix a = sp::poisson({60, 60, 60});
  const ig::array b = ig::ones({a.rows()});
  const sp::incomplete_factorization lu = sp::ilu0(a);
  const ig::array x = lu.solve(b);
  EXPECT_LT(ig::max(ig::abs(ig::matmul(lu.l(), ig::matmul(lu.u(), x)) - b)).item<double>(), 1e-13);
  EXPECT_LT(ig::max(ig::abs(sp::ic0(a).solve(b) - x)).item<double>(), 1e-13);
}

TEST_P(SparseIncomplete, SolvesReplay) {
  const sp::incomplete_factorization factors = sp::ilu0(sp::poisson({3}));
  ig::array b = ig::asarray({1.0, 0.0, 1.0});
  ig::array x = ig::zeros({3});
  ig::clear_caches();
  auto work = ig::record([&] { x.assign(factors.solve(b)); });
  b *= 2;
  work.replay();
  EXPECT_TRUE(holds(x, {2, 2, 2}, {.epsilons = 4}));
}

TEST_P(SparseIncomplete, ABadPivotNamesItsRow) {
  const auto two_by_two = [](double a, double b, double d) {
    return sp::from_dense(ig::reshape(ig::asarray({a, b, b, d}), {2, 2}));
  };
  EXPECT_FAILS(singular, "row 0", sp::ilu0(two_by_two(0, 1, 0)));
  EXPECT_FAILS(singular, "row 0", sp::ic0(two_by_two(0, 1, 0)));
  EXPECT_FAILS(singular, "row 1", sp::ilu0(two_by_two(1, 1, 1)));
  EXPECT_FAILS(singular, "row 1", sp::ilu0(two_by_two(1, 1, 0)));
  EXPECT_FAILS(singular, "row 1", sp::ilu0(two_by_two(1, quiet_nan, 1)));
  EXPECT_FAILS(singular, "row 1 is missing, not positive", sp::ic0(two_by_two(1, 2, 1)));
  EXPECT_FAILS(singular, "row 0", sp::ilu0(two_by_two(0, 0, 0)));
  EXPECT_FAILS(shape, "(2, 3)", sp::ilu0(upload(host_matrix{.rows = 2, .cols = 3})));
  EXPECT_FAILS(shape, "(3,)", sp::ic0(two_by_two(1, 0, 1)).solve(ig::ones({3})));
  EXPECT_FAILS(value, "nothing", sp::incomplete_factorization().l());
}

}  // namespace
}  // namespace ingot_test
