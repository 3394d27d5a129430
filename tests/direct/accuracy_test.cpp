#include "direct/systems.hpp"

namespace ingot_test {
namespace {

namespace sparse = ig::sparse;
using ig::array;
using sparse::method;
using sparse::pivoting;

DEVICE_SUITE(SparseAccuracy);
DEVICE_SUITE(SparseSingular);

/// Hilbert's matrix, scaled to integers.
array hilbert(int order) {
  const array i = ig::arange(order, ig::float64);
  return 232792560 / (ig::expand_dims(i, 1) + i + 1);
}

TEST_P(SparseAccuracy, ASoundSolveIsNotRefined) {
  const auto report = sparse::solve(sparse::poisson({12, 12, 12}), normals({1728}, ig::float64)).report;
  EXPECT_EQ(report.refinement_steps, 0);
  EXPECT_FALSE(report.scaled);
  EXPECT_TRUE(report.notes.empty());
}

TEST_P(SparseAccuracy, BadlyScaledRowsAndColumns) {
  for (const system_kind kind :
       {system_kind::definite, system_kind::indefinite, system_kind::weak_diagonal}) {
    for (const bool mixed : {false, true}) {
      const array dense = sparse::to_dense(system_of(kind, ig::float64, 60));
      const array cols = ig::exp2(ig::round(60 * normals({60}, ig::float64, 3)));
      const array rows =
          kind == system_kind::weak_diagonal ? ig::exp2(ig::round(60 * normals({60}, ig::float64, 4))) : cols;
      const array b = normals({60}, ig::float64);
      const auto a = sparse::from_dense(ig::expand_dims(rows, 1) * dense * cols);
      const auto [x, report] = sparse::solve(a, rows * b, {.mixed_precision = mixed});
      EXPECT_TRUE(report.scaled);
      EXPECT_LT(distance(x * cols, ig::linalg::solve(dense, b)), 1e-12) << static_cast<int>(kind) << mixed;
    }
  }
}

TEST_P(SparseAccuracy, HugeAndTinyMatrices) {
  const auto a = system_of(system_kind::general, ig::float64, 30);
  const array b = normals({30}, ig::float64);
  const array expected = sparse::solve(a, b).x;
  for (const double size : {1e-300, 1e300}) {
    for (const sparse::solve_options& options :
         {sparse::solve_options{}, {.method = method::qr}, {.mixed_precision = true}})
      EXPECT_LT(distance(sparse::solve(a.with_values(a.values() * size), b * size, options).x, expected),
                1e-13);
  }
  EXPECT_FAILS(singular, "overflows", sparse::solve(a.with_values(a.values() * 1e-300), b * 1e300));
}

TEST_P(SparseAccuracy, MixedPrecisionReachesDouble) {
  for (const ig::dtype type : {ig::float64, ig::complex128}) {
    for (const system_kind kind : {system_kind::definite, system_kind::indefinite, system_kind::general}) {
      const auto a = system_of(kind, type, 200);
      const array b = normals({200, 2}, type) * ig::asarray({1e-200, 1e200});
      const auto [x, report] = sparse::solve(a, b, {.mixed_precision = true});
      EXPECT_EQ(ig::real_type(report.factor_type), ig::float32);
      EXPECT_GE(report.refinement_steps, 1);
      EXPECT_LE(errors_of(a, x, b).componentwise, 2e-15);
    }
  }
}

TEST_P(SparseAccuracy, MixedPrecisionFallsBackWhenTheMatrixIsTooHard) {
  const auto a = sparse::from_dense(hilbert(9));
  const array b = normals({9}, ig::float64);
  const auto [x, report] = sparse::solve(a, b, {.mixed_precision = true});
  EXPECT_EQ(report.factor_type, ig::float64);
  EXPECT_TRUE(has_note(report, "float32"));
  EXPECT_LE(errors_of(a, x, b).normwise, 1e-14);
}

TEST_P(SparseAccuracy, AHugeUnknownDoesNotHideRoughFactors) {
  const array dense = ig::pad(hilbert(9), {{1, 0}, {1, 0}}).copy();
  dense(0, 0) = 1e-30;
  const auto a = sparse::from_dense(dense);
  const array b = ig::where(ig::arange(10) == 0, 1e-15, normals({10}, ig::float64));
  EXPECT_LE(errors_of(a, sparse::solve(a, b, {.mixed_precision = true}).x, b).componentwise, 1e-14);
}

TEST_P(SparseAccuracy, ExtendedResidualsGiveEveryDigit) {
  const auto a = sparse::from_dense(hilbert(10));
  const array b = ig::sum(hilbert(10), {.axis = 1});
  EXPECT_GT(distance(sparse::solve(a, b).x, ig::ones({10})), 1e-8);
  const auto [x, report] =
      sparse::solve(a, b, {.refinement = {.precision = sparse::residual_precision::extended}});
  EXPECT_LT(distance(x, ig::ones({10})), 1e-15);
  EXPECT_GE(report.refinement_steps, 2);
}

TEST_P(SparseAccuracy, ATinyPivotIsRepaired) {
  const auto a = small_matrix(3, {1e-30, 1, 2, 3, 1, 5, 2, 7, 1});
  const array b = ig::asarray({1.0, 2.0, 3.0});
  for (const int steps : {0, 30}) {
    const auto [x, report] = sparse::solve(a, b,
                                           {.ordering = {sparse::ordering::natural},
                                            .pivoting = pivoting::none,
                                            .refinement = {.steps = steps}});
    EXPECT_LE(errors_of(a, x, b).normwise, 1e-14);
    EXPECT_TRUE(report.refinement_steps > 0 || has_note(report, "Gave up"));
    EXPECT_LE(report.refinement_steps, steps);
  }
}

TEST_P(SparseAccuracy, PivotingAgainstTheOptionIsNoted) {
  const auto [x, report] = sparse::solve(small_matrix(2, {0, 1, 1, 0}), ig::asarray({2.0, 3.0}),
                                         {.method = method::lu, .pivoting = pivoting::none});
  EXPECT_LT(distance(x, ig::asarray({3.0, 2.0})), 1e-14);
  EXPECT_TRUE(has_note(report, "Gave up") || report.perturbed_pivots > 0);
}

TEST_P(SparseAccuracy, PivotingOptions) {
  const auto a = system_of(system_kind::indefinite, ig::float64, 70);
  const array b = normals({70}, ig::float64);
  for (const auto& [rule, expected] : {std::pair(pivoting::none, method::ldl),
                                       {pivoting::partial, method::lu},
                                       {pivoting::bunch_kaufman, method::ldl}}) {
    const auto [x, report] = sparse::solve(
        a, b,
        {.pivoting = rule, .pivot_threshold = rule == pivoting::none ? std::nullopt : std::optional(0.3)});
    EXPECT_EQ(report.method, expected);
    EXPECT_LE(errors_of(a, x, b).normwise, 1e-14);
    EXPECT_EQ(report.device != a.device(), has_note(report, "The CPU factors"));
  }
}

TEST_P(SparseAccuracy, AToleranceOutOfReachIsAnError) {
  EXPECT_FAILS(convergence, "backward error",
               sparse::solve(sparse::poisson({9, 9}), normals({81}, ig::float64), {.rtol = 1e-25}));
}

TEST_P(SparseAccuracy, AVeryLongRow) {
  const std::int64_t n = 200'000;
  const array i = ig::arange(n);
  const auto a = sparse::from_triplets({n, n}, ig::concat({i, 0 * i}), ig::concat({i, i}),
                                       ig::concat({ig::ones({n}), ig::full({n}, 0.1)}));
  const array b = ig::where(i == 0, 0.1 * n + 1, ig::ones({n}));
  EXPECT_LE(errors_of(a, sparse::solve(a, b).x, b).normwise, 1e-14);
}

TEST_P(SparseAccuracy, ALargeSolutionIsNotASingularMatrix) {
  const auto doubling = sparse::from_dense(ig::eye(100) - 2.1 * ig::eye(100, 100, -1));
  const array first = ig::eye(100)(0);
  EXPECT_NEAR(sparse::solve(doubling, first).x(-1).item<double>() / std::pow(2.1, 99), 1, 1e-12);
  const auto hard = sparse::from_dense(hilbert(10));
  EXPECT_EQ(sparse::solve(hard, normals({10}, ig::float64)).report.method, method::cholesky);
}

TEST_P(SparseSingular, AConsistentSystemGetsTheSolutionOfLeastNorm) {
  const auto a = small_matrix(3, {1, -1, 0, -1, 2, -1, 0, -1, 1});
  const array b = ig::asarray({1.0, 0.0, -1.0});
  EXPECT_LT(distance(sparse::solve(a, b).x, b), 1e-14);
  EXPECT_LT(distance(sparse::solve(a, b, {.null_space = ig::ones({3})}).x, b), 1e-14);
  EXPECT_FAILS(singular, "no solution", sparse::solve(a, ig::asarray({1.0, 0.0, 0.0})));
  EXPECT_FAILS(value, "null space", sparse::solve(a, b, {.null_space = b}));
  EXPECT_FAILS(shape, "null space", sparse::solve(a, b, {.null_space = ig::ones({2})}));
}

TEST_P(SparseSingular, RoundingDoesNotHideThatThereIsNoSolution) {
  for (const ig::dtype type : {ig::float32, ig::float64}) {
    for (std::int64_t side = 2; side < 24; side += 3) {
      for (const bool random_weights : {false, true}) {
        SCOPED_TRACE(testing::Message() << type << ", side " << side << ", " << random_weights);
        const auto a = floating_grid(side, random_weights).astype(type);
        const array noise = normals({a.rows()}, type);
        const array b = noise - ig::mean(noise);
        for (const method how : {method::automatic, method::lu})
          EXPECT_FAILS(singular, "singular", sparse::solve(a, b + 1, {.method = how}));
        EXPECT_LE(errors_of(a, sparse::solve(a, b).x, b).normwise, backward_limit(type));
        const array x = sparse::solve(a, b, {.null_space = ig::ones({a.rows(), 2})}).x;
        EXPECT_LE(errors_of(a, x, b).normwise, backward_limit(type));
        EXPECT_LT(std::abs(ig::mean(x).item<double>()), 100 * backward_limit(type));
      }
    }
  }
}

TEST_P(SparseSingular, AHermitianSystemIsRefusedWithoutQr) {
  const auto a = floating_grid(20, true);
  const auto factors = sparse::factor(a);
  EXPECT_FAILS(singular, "no solution", factors.solve(ig::ones({400})));
  if (!on_gpu()) {
    EXPECT_NE(factors.report().method, method::qr);
  }
}

TEST_P(SparseSingular, AFactorisationOutlivesASystemWithNoSolution) {
  const auto factors = sparse::factor(small_matrix(3, {1, 2, 0, 0, 0, 0, 3, 0, 1}));
  EXPECT_FAILS(singular, "no solution", factors.solve(ig::ones({3})));
  const auto [x, report] = factors.solve(ig::asarray({8.0, 0.0, 13.0}));
  EXPECT_LT(distance(ig::stack({x(0) + 2 * x(1), 3 * x(0) + x(2)}), ig::asarray({8.0, 13.0})), 1e-14);
  // cuDSS replaces the zero pivot and finishes, so its x need not be the least.
  if (report.device == ig::cpu) {
    EXPECT_LT(distance(x, ig::asarray({4.0, 2.0, 1.0})), 1e-14);
    EXPECT_EQ(report.rank, 2);
  }
  EXPECT_TRUE(holds(factors.det(), {0}));
  EXPECT_EQ(factors.cond(), infinity);
}

TEST_P(SparseSingular, ALargePartOfTheRightSideHidesNoOther) {
  const auto a = small_matrix(4, {1, 0, 0, 0, 0, 1, 2, 3, 0, 4, 5, 6, 0, 7, 8, 9});
  for (const double large : {1e8, 1e12, 1e30}) {
    SCOPED_TRACE(large);
    EXPECT_FAILS(singular, "singular", sparse::solve(a, ig::asarray({large, 1.0, 0.0, 0.0})));
    const array b = ig::asarray({large, 6.0, 15.0, 24.0});
    EXPECT_LE(errors_of(a, sparse::solve(a, b).x, b).componentwise, 1e-14);
  }
  const array grids = sparse::to_dense(sparse::kron(sparse::identity(2), floating_grid(10, true)));
  for (const double penalty : {1e12, 1e20, 1e30}) {
    SCOPED_TRACE(penalty);
    const array b = ig::where(ig::arange(200) == 0, penalty, ig::ones({200}));
    EXPECT_FAILS(singular, "singular", sparse::solve(sparse::from_dense(grids + ig::eye(200) * (b - 1)), b));
  }
}

TEST_P(SparseSingular, TinyPartsOfTheRightSideAreNoSignOfIt) {
  const array i = ig::arange(400, ig::float64);
  const array b = ig::exp(-i) - ig::exp(i - 399);
  for (const auto& a : {sparse::poisson({20, 20}), floating_grid(20, true)})
    EXPECT_LE(errors_of(a, sparse::solve(a, b, {.method = method::lu}).x, b).normwise, 1e-14);
}

TEST_P(SparseSingular, AThinlySpreadResidualIsNoSolution) {
  const auto a = floating_grid(150, false).astype(ig::float32);
  EXPECT_FAILS(singular, "singular", sparse::solve(a, (ig::arange(a.rows()) == 0).astype(ig::float32)));
  const array source = (ig::arange(a.rows()) == 0).astype(ig::float32);
  EXPECT_FAILS(singular, "singular",
               sparse::solve(a, source - 0.9 * ig::flip(source, 0), {.method = method::cholesky}));
  const array balanced = source - ig::flip(source, 0);
  EXPECT_LE(errors_of(a, sparse::solve(a, balanced).x, balanced).normwise, backward_limit(ig::float32));
}

TEST_P(SparseSingular, ARightSideThatOverflowsLeavesTheFactorsAsTheyWere) {
  const auto factors = sparse::factor(sparse::poisson({20, 20}));
  EXPECT_THROW(factors.solve(ig::full({400}, 1e308)), ig::error);
  const auto report = factors.solve(ig::ones({400})).report;
  EXPECT_EQ(report.method, method::cholesky);
  EXPECT_FALSE(has_note(report, "Gave up"));
}

TEST_P(SparseSingular, ADenseRowKeepsQrAway) {
  const std::int64_t n = 30'000;
  const array i = ig::arange(1, n);
  const array one = ig::ones({n - 1});
  const auto star =
      sparse::from_triplets({n, n}, ig::concat({i, 0 * i, i, 0 * i}), ig::concat({i, 0 * i, 0 * i, i}),
                            ig::concat({one, one, -one, -one}));
  EXPECT_FAILS(singular, "row 0 has 30000", sparse::solve(star, ig::ones({n})));
  const auto tall = sparse::from_triplets({n, n - 1}, ig::concat({i, 0 * i}), ig::concat({i, i}) - 1,
                                          ig::concat({one, one}));
  EXPECT_FAILS(size, "30000 x 29999 matrix: row 0", sparse::solve(tall, ig::ones({n})));
  EXPECT_FAILS(size, "column 0", sparse::solve(sparse::adjoint(tall), one));
}

TEST_P(SparseSingular, AnIllConditionedSystemIsCalledSo) {
  const auto a = sparse::poisson({20'000}).astype(ig::float32);
  EXPECT_FAILS(singular, "too ill-conditioned for float32",
               sparse::solve(a, ig::ones({20'000}, ig::float32)));
}

TEST_P(SparseSingular, LeastSquaresOfExtremeSizes) {
  for (const double size : {1e200, 1e-200}) {
    const array x = sparse::solve(small_matrix(1, {size, size}), ig::asarray({size, 3 * size})).x;
    EXPECT_TRUE(holds(x, {2}, {.epsilons = 4}));
  }
}

TEST_P(SparseSingular, LeastSquaresOfAnyShapeAndRank) {
  for (const ig::dtype type : sparse_types) {
    for (const auto& [rows, cols, rank] :
         {std::array{40, 15, 15}, {15, 40, 15}, {40, 15, 9}, {15, 40, 9}, {20, 20, 12}}) {
      SCOPED_TRACE(testing::Message() << type << ", " << rows << " x " << cols << " of rank " << rank);
      const auto factor_of = [&, rank = rank](std::int64_t length) {
        return sparse::to_dense(upload(random_matrix(type, length, rank, {.per_row = 2}))) +
               4 * ig::eye(length, rank, 0, type);
      };
      const array dense = ig::matmul(factor_of(rows), ig::transpose(factor_of(cols)));
      const array b = normals({rows, 2}, type);
      const array expected = ig::linalg::lstsq(dense.astype(ig::complex128), b, {.rcond = 1e-8}).solution;
      for (const auto order : {sparse::ordering::automatic, sparse::ordering::amd}) {
        const auto [x, report] =
            sparse::solve(sparse::from_dense(dense), b,
                          {.method = rows == cols ? method::qr : method::automatic, .ordering = {order}});
        EXPECT_LT(distance(x, expected), 20 * backward_limit(type));
        EXPECT_EQ(report.method, method::qr);
        EXPECT_EQ(report.rank, rank);
        EXPECT_EQ(report.device, ig::cpu);
        EXPECT_EQ(has_note(report, "The CPU factors"), on_gpu());
      }
    }
  }
}

TEST_P(SparseSingular, LeastSquaresErrorsFollowTheConditionAndNotItsSquare) {
  for (const ig::dtype type : {ig::float64, ig::complex128}) {
    const array left = ig::linalg::qr(normals({30, 8}, type, 1)).q;
    const array right = ig::linalg::qr(normals({8, 8}, type, 2)).q;
    for (const double condition : {1e2, 7e2, 1e3, 2e4, 6e4, 1e5, 5e5, 1e7, 1e8, 1e10}) {
      SCOPED_TRACE(testing::Message() << type << " of condition " << condition);
      const array dense = ig::matmul(left * ig::pow(condition, ig::arange(8) / -7.0), right);
      const array x = normals({8}, type);
      const auto [found, report] = sparse::solve(sparse::from_dense(dense), ig::matmul(dense, x));
      EXPECT_LT(distance(found, x), 1e-15 * condition);
      if (condition <= 2e4 || condition >= 5e5) {
        EXPECT_EQ(report.library, condition <= 2e4 ? "CHOLMOD" : "SPQR");
      }
      const array least = ig::conj(ig::matmul(left, x));
      EXPECT_LT(distance(sparse::solve(sparse::from_dense(ig::transpose(dense)), ig::matmul(least, dense)).x,
                         least),
                1e-15 * condition);
    }
  }
}

/// 1 on the diagonal and -2 above it, over a row of zeros. No pivot shows its condition of 2^order.
sparse::matrix doubling_chain(std::int64_t order) {
  return sparse::from_dense(ig::pad(ig::eye(order) - 2 * ig::eye(order, order, 1), {{0, 1}, {0, 0}}));
}

TEST_P(SparseSingular, ADependenceThatNoPivotShowsIsFound) {
  for (const std::int64_t order : {55, 64, 70, 100, 400, 520}) {
    for (const sparse::matrix& a : {doubling_chain(order), sparse::transpose(doubling_chain(order))}) {
      const array b = ig::matmul(a, normals({a.cols()}, ig::float64));
      EXPECT_LT(distance(sparse::solve(a, b).x, ig::linalg::lstsq(sparse::to_dense(a), b).solution), 1e-11)
          << a.shape();
    }
  }
  EXPECT_FAILS(singular, "rank", sparse::solve(doubling_chain(1200), ig::ones({1201})));
}

TEST_P(SparseSingular, ADenseRowWithASlackUnknownFillsNothing) {
  constexpr std::int64_t count = 3000;
  const array measured = 1 + ig::arange(2 * (count - 1)) % (count - 1);
  const array rows = ig::concat({ig::zeros({count}, ig::int64), 1 + ig::arange(measured.size())});
  const auto a = sparse::from_triplets({measured.size() + 1, count}, rows,
                                       ig::concat({ig::arange(count), measured}), ig::ones(rows.shape()));
  const auto [x, report] = sparse::solve(a, ig::matmul(a, ig::ones({count})));
  EXPECT_LT(distance(x, ig::ones({count})), 1e-12);
  EXPECT_LT(report.factor_entries, 10 * count);
}

TEST_P(SparseSingular, AnInconsistentBlockIsFoundWhereverItLies) {
  const array block =
      ig::reshape(ig::asarray({1., 1., 0., 0., 0., 0., 1., 1., 1., 0., 1., 0., 0., 1., 0., 1.}), {4, 4});
  for (const array& places :
       {ig::asarray({1, 8, 5, 6}), ig::asarray({0, 11, 7, 8}), ig::asarray({1, 8, 5, 7})}) {
    const array dense = ig::eval(ig::eye(20));
    dense(ig::expand_dims(places, 1), places) = block;
    const array b = ig::eval(ig::full({20}, 1e18));
    b(places) = ig::asarray({1.0, 0.0, 0.0, 0.0});
    EXPECT_THROW(sparse::solve(sparse::from_dense(dense), b), ig::singular_error);
  }
}

TEST_P(SparseSingular, ASmallColumnStillCounts) {
  const auto a = small_matrix(2, {1, 1e-20, 1, 2e-20, 1, 3e-20});
  EXPECT_TRUE(holds(sparse::solve(a, ig::asarray({2.0, 3.0, 4.0})).x, {1, 1e20}, {.epsilons = 32}));
}

}  // namespace
}  // namespace ingot_test
