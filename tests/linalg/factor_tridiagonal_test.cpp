#include "linalg/factor_checks.hpp"

namespace ingot_test {
namespace {

namespace linalg = ig::linalg;
using ig::ellipsis;
using ig::slice;

/// Random systems, which are far from dominant: with a weight of 0, not one pivot is on the diagonal.
void expect_solves_random(ig::dtype type, std::int64_t items, std::int64_t n, std::int64_t columns,
                          double diagonal_weight = 1, double scale = 1) {
  SCOPED_TRACE(testing::Message() << items << " of order " << n);
  const auto draw = [&](const ig::dims& shape, std::uint64_t seed, double size) {
    return placed(gaussian(type, shape, seed) * size, type);
  };
  const ig::array lower = draw({items, n - 1}, 1, scale);
  const ig::array diagonal = draw({items, n}, 2, scale * diagonal_weight);
  // Sides of equal size keep the solution of a long system in range.
  const ig::array upper = placed(-exact(lower), type);
  const ig::array b = draw({items, n, columns}, 4, scale);
  const ig::array x = exact(linalg::solve_tridiagonal(lower, diagonal, upper, b));

  const auto column = [](const ig::array& line) { return ig::expand_dims(exact(line), -1); };
  const ig::array residual = exact(b) - column(diagonal) * x;
  residual(slice(), slice(1, n)) -= column(lower) * x(slice(), slice(n - 1));
  residual(slice(), slice(n - 1)) -= column(upper) * x(slice(), slice(1, n));
  const auto largest = [](const ig::array& y) { return ig::max(ig::abs(y), {.axis = 1}); };
  EXPECT_TRUE(
      acceptable(largest(residual) / (largest(x) * 3 * scale + largest(exact(b))) / epsilon_of(type)));
}

void expect_all_sizes(ig::dtype type) {
  for (std::int64_t n = 1; n <= 70; ++n) expect_solves_random(type, 3, n, 1 + n % 2);
  for (const std::int64_t n : {127, 128, 129, 130, 513, 4097, 100'000})
    expect_solves_random(type, 2, n, 1 + n % 3);
}

DEVICE_SUITE(Tridiagonal);

FOR_SOLVER_TYPES(Tridiagonal, Random, expect_all_sizes)

TEST_P(Tridiagonal, ZeroDiagonalsAndExtremeScales) {
  for (const std::int64_t n : {2, 40, 300}) {
    expect_solves_random(ig::float64, 2, n, 1, 0);
    for (const double scale : {1e-290, 1e290}) expect_solves_random(ig::float64, 2, n, 1, 1, scale);
  }
  for (const std::int64_t items : {8191, 8192}) expect_solves_random(ig::float64, items, 128, 1);
}

TEST_P(Tridiagonal, BroadcastsAndTakesAnyStrides) {
  for (const std::int64_t n : {5, 200}) {
    // The second difference of i (n + 1 - i) is -2.
    const ig::array i = ig::arange(1, n + 1, 1, ig::float64);
    const ig::array beside = ig::broadcast_to(ig::asarray(-1), {n - 1});
    const ig::array diagonal = ig::flip(ig::full({3, 1, 2 * n}, 2.0))(ellipsis, slice({}, {}, 2));
    const ig::array x =
        linalg::solve_tridiagonal(beside, diagonal, ig::tile(beside, {2, 1}), ig::full({n}, 2));
    EXPECT_TRUE(matches(x, ig::broadcast_to(i * (n + 1 - i), {3, 2, n}), {1e5}));
  }
}

TEST_P(Tridiagonal, NamesTheZeroPivot) {
  for (const std::int64_t n : {3, 1000}) {
    const ig::array beside = ig::full({n - 1}, -1.0);
    const ig::array diagonal = ig::full({3, n}, 2.0);
    diagonal(1, 0) = 1;
    diagonal(1, -1) = 1;
    diagonal(2, 1) = quiet_nan;
    EXPECT_FAILS(singular, "item 1 is singular: pivot " + std::to_string(n),
                 linalg::solve_tridiagonal(beside, diagonal, beside, ig::ones({n})));
    ig::array codes;
    const ig::array x =
        linalg::solve_tridiagonal(beside, diagonal, beside, ig::ones({n, 2}), {.status = &codes});
    EXPECT_TRUE(has(codes, {3}, {0, static_cast<double>(n), 0}));
    EXPECT_TRUE(holds(x(2, 1), {quiet_nan, quiet_nan}));
  }
}

TEST_P(Tridiagonal, ChecksShapes) {
  const ig::array none = ig::zeros({0});
  EXPECT_EQ(linalg::solve_tridiagonal(none, none, none, ig::zeros({0, 4})).shape(), (ig::dims{0, 4}));
  const ig::array three = ig::ones({3});
  const ig::array two = ig::ones({2});
  EXPECT_FAILS(shape, "needs 2 entries on each side", linalg::solve_tridiagonal(three, three, two, three));
  EXPECT_FAILS(shape, "does not fit", linalg::solve_tridiagonal(two, three, two, two));
}

}  // namespace
}  // namespace ingot_test
