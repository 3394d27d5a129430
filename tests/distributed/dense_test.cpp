#include "grids.hpp"

namespace ingot_test::distributed {
namespace {

using ig::array;
using ig::slice;

struct problem_size {
  std::int64_t order;
  ig::dims block;
};

/// Orders that the block does not divide, that leave places with nothing, and blocks that solvers refuse.
const problem_size sizes[] = {{1, {4}}, {3, {2}}, {5, {64}}, {12, {1}}, {37, {5, 8}}, {96, {16}}};

array adjoint(const array& x) { return ig::transpose(ig::conj(x)); }

/// a x is b, to a few roundings of the terms. It is worked out on the host, in double precision.
testing::AssertionResult multiplies_to(const array& a, const array& x, const array& b) {
  const auto largest = [](const array& y) { return y.size() == 0 ? 0 : ig::max(ig::abs(y)).item<double>(); };
  const array product = ig::matmul(a.astype(ig::complex128), x.astype(ig::complex128));
  if (product.shape() != b.shape()) return testing::AssertionFailure() << "the shape is " << x.shape();
  const double rounding =
      static_cast<double>(limits_of(x.dtype()).epsilon * a.shape(1)) * largest(a) * largest(x);
  const double error = largest(product - b);
  return error <= 10 * rounding ? testing::AssertionSuccess()
                                : testing::AssertionFailure() << error << " for " << rounding;
}

array hermitian(ig::dtype type, std::int64_t n, double shift) {
  const array half = random_array(type, {n, n}, n);
  return half + adjoint(half) + shift * ig::eye(n, type, ig::cpu);
}

/// With NaN in the triangle that must not be read.
dist::matrix lower_half(const array& a, const dist::grid& over, const ig::dims& block) {
  return dist::scatter(ig::tril(a) + ig::triu(ig::full_like(a, quiet_nan), 1), over, {block});
}

/// Every type on every grid, and every size with several of each.
void for_each_problem(const std::function<void(const dist::grid&, ig::dtype, const problem_size&)>& check) {
  int turn = 0;
  for (const dist::grid& over : grids()) {
    ++turn;
    for (int i = 0; i < 12; ++i) {
      const problem_size& size = sizes[i / 2];
      const ig::dtype type = solver_types[(i / 2 + 2 * i + turn) % 4];
      SCOPED_TRACE(testing::Message() << label(over) << ": " << type << " of order " << size.order);
      check(over, type, size);
    }
  }
}

DEVICE_SUITE(DistributedDense);

TEST_P(DistributedDense, LuSolvesWithTheMatrixAndItsTransposes) {
  for_each_problem([](const dist::grid& over, ig::dtype type, const problem_size& size) {
    const array a = random_array(type, {size.order, size.order}, 1);
    const array b = random_array(type, {size.order, 7}, 2);
    const auto wide = dist::scatter(a, over, {size.block});
    const auto sides = dist::scatter(b, over, {.block = {3, 2}});
    const auto factors = dist::lu_factor(wide);
    const auto x = factors.solve(sides);
    EXPECT_EQ(x.block(), sides.block());
    EXPECT_TRUE(multiplies_to(a, on_host(x), b));
    EXPECT_TRUE(multiplies_to(ig::transpose(a), on_host(factors.solve(sides, {.transposed = true})), b));
    EXPECT_TRUE(multiplies_to(adjoint(a), on_host(factors.solve(sides, {.adjoint = true})), b));
    EXPECT_TRUE(matches(dist::gather(wide), a));
    EXPECT_TRUE(matches(dist::gather(sides), b));
  });
}

TEST_P(DistributedDense, CholeskySolvesAndInverts) {
  for_each_problem([](const dist::grid& over, ig::dtype type, const problem_size& size) {
    const std::int64_t n = size.order;
    const array a = hermitian(type, n, 12.0 * static_cast<double>(n));
    const array b = random_array(ig::float32, {n}, 2);
    const auto factors = dist::cholesky_factor(lower_half(a, over, size.block), {.overwrite = true});
    const array l = on_host(factors.l());
    EXPECT_TRUE(matches(l, ig::tril(l)));
    EXPECT_TRUE(multiplies_to(l, adjoint(l), a));
    EXPECT_TRUE(multiplies_to(a, on_host(factors.inverse()), ig::eye(n, type, ig::cpu)));
    EXPECT_TRUE(multiplies_to(a, on_host(factors.solve(dist::scatter(b, over))), b));
  });
}

TEST_P(DistributedDense, Eigenvalues) {
  for_each_problem([](const dist::grid& over, ig::dtype type, const problem_size& size) {
    const array a = hermitian(type, size.order, 0);
    const auto wide = lower_half(a, over, size.block);
    const array alone = dist::eigvalsh(wide).to(ig::cpu);
    const dist::eig_result found = dist::eigh(wide);
    const array values = found.eigenvalues.to(ig::cpu);
    const array vectors = on_host(found.eigenvectors);
    EXPECT_TRUE(multiplies_to(a, vectors, vectors * values));
    EXPECT_TRUE(multiplies_to(adjoint(vectors), vectors, ig::eye(size.order, type, ig::cpu)));
    EXPECT_TRUE(ig::all(ig::diff(values) >= 0).item<bool>());
    EXPECT_TRUE(matches(alone, values, {.epsilons = 50, .floor = 100}));
  });
}

TEST_P(DistributedDense, ProductsOfSubMatrices) {
  for_each_problem([](const dist::grid& over, ig::dtype type, const problem_size& size) {
    const std::int64_t n = size.order;
    const array a = random_array(type, {n + 6, n + 3}, 1);
    const array b = random_array(n % 2 == 0 ? type : ig::float32, {n + 3, 9}, 2);
    const auto left = dist::scatter(a, over, {size.block});
    const auto right = dist::scatter(b, over, {.block = {3, 2}});
    EXPECT_TRUE(multiplies_to(a, b, on_host(dist::matmul(left, right))));
    const slice inner(2, n + 2);
    for (const slice& columns : {slice(5), slice(3, 9)}) {
      const auto product = dist::matmul(left(slice(3, n + 5), inner), right(inner, columns));
      EXPECT_TRUE(multiplies_to(a(slice(3, n + 5), inner), b(inner, columns), on_host(product)));
    }
  });
}

TEST_P(DistributedDense, ANanIsFoundAnywhereInALargeLowerTriangleAndNowhereAbove) {
  constexpr int n = 1100;
  const dist::grid over = grids().back();
  const auto with_nan = [&](int row, int column) {
    return dist::from_function({n, n}, ig::float32, over, [&](const array& i, const array& j) {
      return ig::where(i == row && j == column, std::nan(""), i == j);
    });
  };
  for (const std::pair<int, int>& at :
       {std::pair(n - 1, 0), {511, 511}, {512, 512}, {1024, 1023}, {n - 1, n - 1}})
    EXPECT_FAILS(value, "NaN", dist::cholesky_factor(with_nan(at.first, at.second)));
  EXPECT_NO_THROW(dist::cholesky_factor(with_nan(0, n - 1)));
}

TEST_P(DistributedDense, ASideMayBeVeryLong) {
  const dist::grid over = grids().back();
  const auto spread = [&](const array& x) { return dist::scatter(x, over, {.block = 30'000}); };
  const auto expect_close = [](const dist::matrix& found, const array& expected) {
    EXPECT_LT(
        (ig::max(ig::abs(on_host(found) - expected.to(ig::cpu))) / ig::max(ig::abs(expected)).to(ig::cpu))
            .item<double>(),
        1e-11);
  };
  const array square = ig::asarray({{2.0, 1.0}, {1.0, 3.0}});
  const array tall = ig::eval(ig::random::generator(1).normal({(1 << 20) + 77, 2}));
  const array wide = ig::transpose(tall);
  expect_close(dist::matmul(spread(tall), spread(square)), ig::matmul(tall, square));
  expect_close(dist::matmul(spread(square), spread(wide)), ig::matmul(square, wide));
  expect_close(dist::matmul(spread(wide), spread(tall)), ig::matmul(wide, tall));
  if (over.engine() != "ScaLAPACK") return;
  expect_close(dist::solve(spread(square), spread(wide)), ig::linalg::solve(square, wide));
}

TEST_P(DistributedDense, SolveTakesSubMatricesAndPromotes) {
  for (const dist::grid& over : grids()) {
    const array a = random_array(ig::float32, {20, 20});
    const array b = random_array(ig::complex128, {13});
    const auto wide = dist::scatter(a, over, {.block = 4});
    const auto x = dist::solve(wide(slice(3, 16), slice(6, 19)), dist::scatter(b, over), {.overwrite = true});
    EXPECT_EQ(x.dtype(), ig::complex128);
    EXPECT_TRUE(multiplies_to(a(slice(3, 16), slice(6, 19)), on_host(x), b));
    EXPECT_TRUE(multiplies_to(a, on_host(dist::solve(wide, wide, {.overwrite = true})), a));
  }
}

TEST_P(DistributedDense, LargeBlocksAndManyRightSides) {
  const dist::grid over = grids().back();
  const array a = hermitian(ig::float64, 600, 7200);
  const array b = random_array(ig::float64, {600, 530});
  for (const ig::dims& block : {ig::dims(), ig::dims(2000)}) {
    const auto wide = dist::scatter(a, over, {block});
    EXPECT_TRUE(multiplies_to(a, on_host(dist::solve(wide, dist::scatter(b, over))), b));
    EXPECT_TRUE(multiplies_to(a, on_host(dist::cholesky_factor(wide).solve(dist::scatter(b, over))), b));
    EXPECT_TRUE(matches(dist::eigh(wide).eigenvalues, ig::linalg::eigvalsh(a), {.epsilons = 200}));
  }
}

TEST_P(DistributedDense, RepeatedAndExtremeEigenvalues) {
  for (const dist::grid& over : grids()) {
    for (const double size : {0.0, 1.0, 1e-200, 1e200}) {
      const array a = ig::full({9, 9}, size, ig::float64, ig::cpu);
      const auto wide = dist::scatter(a, over, {.block = 2});
      numbers wanted(9, 0);
      wanted.back() = 9 * size;
      EXPECT_TRUE(holds(dist::eigh(wide).eigenvalues, wanted, {.epsilons = 50, .floor = size}))
          << label(over);
      EXPECT_TRUE(holds(dist::eigvalsh(wide), wanted, {.epsilons = 50, .floor = size})) << label(over);
    }
  }
}

TEST_P(DistributedDense, AFactorThatOverflowsIsNotDefinite) {
  for (const dist::grid& over : grids()) {
    const array indefinite = ig::eval(ig::eye(9));
    indefinite(0, 0) = 1e-300;
    indefinite(5, 0) = 1e300;
    EXPECT_FAILS(singular, "not positive definite",
                 dist::cholesky_factor(dist::scatter(indefinite, over, {.block = 2})));
  }
}

TEST_P(DistributedDense, ValuesOutOfRangeAreFoundInAnyBlock) {
  for (const dist::grid& over : grids()) {
    for (std::int64_t i = 0; i < 11 && over.engine() != "LAPACK"; ++i) {
      const array a = ig::eval(ig::eye(11, ig::complex128));
      a(i, i) = std::complex(1e308, 1e308);
      EXPECT_FAILS(value, "range", dist::lu_factor(dist::scatter(a, over, {.block = 2})));
    }
    for (const std::int64_t i : {0, 5, 10}) {
      const array b = ig::eval(ig::zeros({11, 3}));
      b(i, 2) = std::numeric_limits<double>::infinity();
      EXPECT_FAILS(value, "right side",
                   dist::cholesky_factor(dist::scatter(ig::eye(11), over, {.block = 2}))
                       .solve(dist::scatter(b, over)));
    }
  }
}

TEST_P(DistributedDense, NearTheEndsOfTheRangeASolveIsRightOrRefused) {
  const std::complex<double> huge(1e308, 1e308);
  const struct {
    array a;
    array b;
    numbers x;
  } systems[] = {
      {ig::asarray({{1e308, 1e308}, {-1e308, 1e308}}), ig::asarray({1e308, -1e308}), {1, 0}},
      {ig::eye(2) * huge, ig::ones({2}) * huge, {1, 1}},
      {ig::asarray({{1.0, 0.0}, {0.0, 1e-310}}), ig::asarray({1.0, 1e-310}), {1, 1}},
      {ig::asarray({{1.0, 0.0}, {-1.0, 4.0}}), ig::asarray({1e308, 1e308}), {1e308, 5e307}},
  };
  for (const dist::grid& over : grids()) {
    const auto solve = [&](const array& a, const array& b) {
      return dist::gather(dist::solve(dist::scatter(a, over, {.block = 1}), dist::scatter(b, over)));
    };
    for (const auto& each : systems) {
      const auto found = ig::attempt([&] { return solve(each.a, each.b); });
      if (found || over.engine() == "LAPACK") {
        EXPECT_TRUE(holds(found.value(), each.x, {.epsilons = 4, .floor = 1})) << each.a;
      } else {
        EXPECT_FAILS(value, "range", found.value());
      }
    }
    EXPECT_FAILS(value, "range", solve(ig::eye(2) * 1e-300, ig::full({2}, 1e300)));
    EXPECT_FAILS(singular, "pivot 1", solve(ig::zeros({1, 1}), ig::ones({1})));
    EXPECT_FAILS(value, "range", dist::cholesky_factor(dist::scatter(ig::eye(2) * 1e-309, over)).inverse());
    EXPECT_FAILS(value, "right side", solve(ig::eye(2), ig::asarray({1.0, std::nan("")})));
  }
}

TEST_P(DistributedDense, ABlockMayDwarfTheMatrix) {
  const auto a = dist::scatter(2 * ig::eye(3), grids().back(), {.block = 99'999'999});
  const work_meter meter;
  EXPECT_TRUE(holds(dist::eigh(a).eigenvalues, {2, 2, 2}));
  EXPECT_TRUE(matches(dist::gather(dist::solve(a, a)), ig::eye(3)));
  const auto square = dist::matmul(a, a);
  EXPECT_TRUE(matches(dist::gather(square), 4 * ig::eye(3)));
  EXPECT_EQ(square.block(), a.block());
  EXPECT_LT(meter.peak_bytes(), 100 << 20);
}

TEST_P(DistributedDense, EmptyMatrices) {
  const dist::grid over = grids().back();
  const auto zeros = [&](const ig::dims& shape) { return dist::zeros(shape, ig::float64, over); };
  EXPECT_TRUE(has(dist::gather(dist::matmul(zeros({2, 0}), zeros({0, 3}))), {2, 3}, numbers(6, 0)));
  EXPECT_EQ(dist::solve(zeros({0, 0}), zeros({0, 4})).shape(), ig::dims(0, 4));
  EXPECT_EQ(dist::solve(dist::scatter(ig::eye(3), over), zeros({3, 0})).shape(), ig::dims(3, 0));
  EXPECT_EQ(dist::cholesky_factor(zeros({0, 0})).inverse().shape(), ig::dims(0, 0));
  EXPECT_EQ(dist::eigh(zeros({0, 0})).eigenvalues.size(), 0);
}

TEST_P(DistributedDense, FailuresNameTheirCauseAndLeaveTheGridUsable) {
  for (const dist::grid& over : grids()) {
    const auto with = [&](std::int64_t i, double value) {
      const array a = ig::eval(ig::eye(9));
      a(i, i) = value;
      return dist::scatter(a, over, {.block = 2});
    };
    const auto b = dist::scatter(ig::ones({9}), over);
    EXPECT_FAILS(
        singular, "order 2",
        dist::cholesky_factor(dist::scatter(ig::asarray({{1.0, 2.0}, {2.0, 1.0}}), over, {.block = 1})));
    for (const std::int64_t i : {0, 3, 8}) {
      const auto factors = dist::lu_factor(with(i, 0));
      EXPECT_FAILS(singular, "pivot " + std::to_string(i + 1), factors.solve(b));
      EXPECT_FAILS(singular, "order " + std::to_string(i + 1), dist::cholesky_factor(with(i, -1)));
      EXPECT_FAILS(value, "NaN", dist::solve(with(i, quiet_nan), b));
      EXPECT_FAILS(value, "NaN", dist::eigh(with(i, infinity)));
    }
    const auto a = with(0, 2);
    EXPECT_FAILS(shape, "square", dist::lu_factor(a(slice(3))));
    EXPECT_FAILS(shape, "(4,)", dist::solve(a, b(slice(4)), {.overwrite = true}));
    EXPECT_FAILS(shape, "align", dist::matmul(a, a(slice(3))));
    EXPECT_FAILS(type, "complex64", dist::lu_factor(a).solve(dist::zeros({9}, ig::complex64, over)));
    EXPECT_TRUE(holds(dist::gather(dist::solve(a, b))(slice(2)), {0.5, 1}));
  }
}

}  // namespace
}  // namespace ingot_test::distributed
