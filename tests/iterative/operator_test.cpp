#include "iterative/systems.hpp"

namespace ingot_test::krylov {
namespace {

DEVICE_SUITE(LinearOperator);

TEST_P(LinearOperator, MatricesArraysAndFunctionsAgree) {
  const ig::array dense = noise({5, 7});
  const ig::array x = noise({7, 3});
  const ig::array expected = ig::matmul(dense.to(ig::cpu), x.to(ig::cpu));
  const sp::linear_operator function({5, 7}, [&](const ig::array& v) { return ig::matmul(dense, v); });
  for (const sp::linear_operator& a : {function, sp::linear_operator(dense), {sp::from_dense(dense)}}) {
    EXPECT_EQ(a.shape(), ig::dims({5, 7}));
    EXPECT_EQ(a.dtype(), ig::float64);
    EXPECT_EQ(a.device(), ig::default_device());
    EXPECT_LT(distance(a(x), expected), 1e-15);
    EXPECT_LT(distance(a(x(ig::slice(), 1)), expected(ig::slice(), 1)), 1e-15);
    EXPECT_EQ(a(ig::zeros({7, 0})).shape(), ig::dims({5, 0}));
    EXPECT_FAILS(shape, "(5, 7)", a(ig::ones({5})));
  }
}

TEST_P(LinearOperator, AFunctionSeesOnlyItsOwnTypeAndRange) {
  const sp::linear_operator twice({4, 4},
                                  [](const ig::array& v) {
                                    EXPECT_EQ(v.dtype(), ig::float32);
                                    return 2 * v;
                                  },
                                  {.dtype = ig::float32});
  const ig::array x = noise({4}, ig::complex128);
  for (const double scale : {1e300, 1.0, 1e-300}) EXPECT_LT(distance(twice(x * scale) / scale, 2 * x), 1e-7);
  EXPECT_TRUE(holds(twice(ig::zeros({4})), {0, 0, 0, 0}));
}

TEST_P(LinearOperator, AFunctionMayReturnItsArgumentOrReuseABuffer) {
  const auto a = sp::poisson({6, 6});
  const ig::array b = noise({36});
  const ig::array buffer = ig::empty({36});
  const sp::linear_operator product(a.shape(), [&](const ig::array& x) {
    sp::gemm(1, a, x, 0, buffer);
    return buffer;
  });
  const sp::linear_operator same(a.shape(), [](const ig::array& x) { return x; });
  for (const auto& [name, solve] : krylov_methods()) {
    const auto [x, report] = solve(product, b, {.preconditioner = same});
    EXPECT_LT(true_residual(a, x, b), 1e-8) << name;
    EXPECT_NEAR(report.iterations, solve(sp::to_dense(a), b, {}).report.iterations, 1) << name;
  }
}

TEST_P(LinearOperator, FactorsStandForTheInverse) {
  // A tridiagonal matrix has no fill, so its incomplete factors are exact.
  const auto a = sp::poisson({30});
  const ig::array x = noise({30});
  const ig::array b = ig::matmul(a, x);
  for (const auto& inverse :
       std::vector<sp::linear_operator>{sp::ilu0(a), sp::ic0(a), sp::block_jacobi(a, 32)}) {
    EXPECT_LT(distance(inverse(b), x), 1e-13);
    EXPECT_EQ(sp::cg(a, b, {.preconditioner = inverse}).report.iterations, 1);
  }
}

TEST(LinearOperatorOnTheHost, ADirectFactorizationPreconditionsANearbyMatrix) {
  const ig::device_scope on_cpu(ig::cpu);
  const auto a = sp::poisson({12, 12});
  const auto nearby = a + sp::identity(144) * 1e-3;
  const auto [x, report] = sp::cg(nearby, noise({144}), {.preconditioner = sp::factor(a)});
  EXPECT_LE(report.iterations, 4);
  EXPECT_LT(true_residual(nearby, x, noise({144})), 1e-8);
}

TEST_P(LinearOperator, JacobiInvertsTheDiagonalAndItsBlocks) {
  const ig::array dense = noise({8, 8}) + 4 * ig::eye(8);
  const auto a = sp::from_dense(dense);
  const ig::array x = noise({8});
  for (const int size : {1, 2, 3}) {
    const ig::array block = ig::floor_divide(ig::arange(8, ig::int64, ig::cpu), size);
    const ig::array kept = ig::where(ig::expand_dims(block, 1) == block, dense.to(ig::cpu), 0);
    const sp::linear_operator inverse = size == 1 ? sp::jacobi(a) : sp::block_jacobi(a, size);
    EXPECT_LT(distance(ig::matmul(kept, inverse(x).to(ig::cpu)), x), 1e-15) << size;
  }
  EXPECT_EQ(sp::jacobi(sp::identity(0)).rows(), 0);
  EXPECT_EQ(sp::block_jacobi(sp::identity(0), 2).rows(), 0);
}

TEST_P(LinearOperator, AZeroDiagonalIsAnErrorThatNamesTheRow) {
  const auto exchange = sp::from_dense(ig::asarray({{0.0, 1.0}, {1.0, 0.0}}));
  const ig::array b = ig::asarray({2.0, 3.0});
  EXPECT_FAILS(singular, "row 0", sp::jacobi(exchange));
  EXPECT_FAILS(singular, "row 0", sp::gmres(exchange, b, {.preconditioner = sp::ilu0(exchange)}));
  EXPECT_TRUE(holds(sp::block_jacobi(exchange, 2)(b), {3, 2}));
  EXPECT_TRUE(holds(sp::gmres(exchange, b).x, {3, 2}, {8}));
  const auto gap = sp::diags(ig::asarray({1.0, 1.0, 1.0, 0.0, 1.0}));
  EXPECT_FAILS(singular, "row 3 is zero", sp::jacobi(gap));
  EXPECT_FAILS(singular, "row 2 to row 3", sp::block_jacobi(gap, 2));
}

TEST_P(LinearOperator, RefusesBadArguments) {
  const auto same = [](const ig::array& x) { return x; };
  EXPECT_FAILS(value, "no operator", sp::linear_operator().rows());
  EXPECT_FAILS(shape, "(3,)", sp::linear_operator(ig::ones({3})));
  EXPECT_FAILS(value, "empty", sp::linear_operator({2, 2}, nullptr));
  EXPECT_FAILS(type, "int32", sp::linear_operator({2, 2}, same, {.dtype = ig::int32}));
  EXPECT_FAILS(shape, "returned shape (3,)", sp::linear_operator({2, 3}, same)(ig::ones({3})));
  EXPECT_FAILS(shape, "not square", sp::jacobi(sp::from_dense(ig::ones({2, 3}))));
  EXPECT_FAILS(value, "block size", sp::block_jacobi(sp::identity(4), 0));
}

}  // namespace
}  // namespace ingot_test::krylov
