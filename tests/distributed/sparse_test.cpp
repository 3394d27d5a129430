#include <ingot/mpi.hpp>

#include "grids.hpp"

namespace ingot_test::distributed {
namespace {

namespace sparse = ig::sparse;
using ig::array;
using ig::slice;
using sparse::stop_reason;

/// Uneven shares, and with three ranks or more none for the second.
dist::sparse_matrix shared_out(const sparse::matrix& whole, const dist::grid& over = dist::mpi_grid()) {
  const std::int64_t count = std::int64_t{over.rows()} * over.columns();
  const auto start = [&](std::int64_t rank) {
    if (rank == 2 && count > 2) rank = 1;
    return whole.rows() * rank * rank / (count * count);
  };
  const std::int64_t first = start(over.rank());
  const std::int64_t rows = start(over.rank() + 1) - first;
  const auto picker = sparse::from_triplets({rows, whole.rows()}, ig::arange(rows), first + ig::arange(rows),
                                            ig::ones({rows}, whole.dtype()));
  return {ig::matmul(picker, whole), over};
}

/// The true relative residual, from the whole matrix and every rank's part of x.
double residual_of(const sparse::matrix& whole, const dist::sparse_matrix& a, const array& part,
                   const array& b) {
  const array all = ig::eval(ig::zeros({whole.rows()}, ig::float64, ig::cpu));
  all(a.own_rows()) = part.to(ig::cpu);
  MPI_Allreduce(MPI_IN_PLACE, all.data<double>(), static_cast<int>(all.size()), MPI_DOUBLE, MPI_SUM,
                MPI_COMM_WORLD);
  return (ig::linalg::vector_norm(ig::matmul(whole, all.to(b.device())) - b) / ig::linalg::vector_norm(b))
      .item<double>();
}

sparse::matrix windy(std::int64_t side) {
  const std::int64_t n = side * side;
  return sparse::poisson({side, side}) +
         sparse::diags({n, n}, {ig::asarray(-3.0), ig::asarray(3.0)}, {-1, 0});
}

DEVICE_SUITE(RankSparse);

TEST_P(RankSparse, Products) {
  for (const ig::dtype type : {ig::float64, ig::float32}) {
    const sparse::matrix whole = windy(9).astype(type);
    const auto a = shared_out(whole);
    const array x = upload(sample(type, {81, 2}, 0, domain::small))(slice(), 1);
    const array y = dist::matmul(a, x(a.own_rows()));
    EXPECT_EQ(a.shape(), whole.shape());
    EXPECT_EQ(y.device(), x.device());
    EXPECT_TRUE(matches(y, ig::matmul(sparse::to_dense(whole), x)(a.own_rows())));
  }
}

TEST_P(RankSparse, BothMethodsReachTheTrueResidual) {
  for (const bool is_symmetric : {true, false}) {
    const sparse::matrix whole = is_symmetric ? sparse::poisson({16, 16, 16}) : windy(60);
    const auto a = shared_out(whole);
    const auto method = is_symmetric ? dist::cg : dist::gmres;
    const array b = upload(sample(ig::float64, {whole.rows()}));
    const dist::krylov_solution found = method(a, b(a.own_rows()), {}, {});
    const double truth = residual_of(whole, a, found.x, b);
    EXPECT_LE(truth, 1e-8);
    EXPECT_NEAR(found.report.relative_residual, truth, 1e-12);
    EXPECT_TRUE(found.report.converged() && found.report.iterations > 2 && found.report.iterations < 30)
        << found.report.iterations;
    EXPECT_EQ(found.x.device(), b.device());
    EXPECT_EQ(found.report.notes.size(), a.device() == b.device() ? 0U : 1U);

    const dist::krylov_report again = method(a, b(a.own_rows()), {.x0 = found.x}, {}).report;
    EXPECT_EQ(again.iterations, 0);
    EXPECT_EQ(again.setup_seconds, found.report.setup_seconds);
    ig::sparse::krylov_options guessed_on_one;
    if (a.own_rows().start == 0) guessed_on_one.x0 = found.x;
    EXPECT_LE(residual_of(whole, a, method(a, b(a.own_rows()), guessed_on_one, {}).x, b), 1e-8);
    EXPECT_LT(method(a, b(a.own_rows()), {.rtol = 0, .atol = 1}, {}).report.iterations,
              found.report.iterations);
    EXPECT_GT(method(a, b(a.own_rows()), {}, {.aggressive_levels = 2}).report.iterations,
              found.report.iterations);
  }
}

TEST_P(RankSparse, SeveralSidesOfAnyScale) {
  const sparse::matrix whole = sparse::poisson({20, 20});
  const auto a = shared_out(whole);
  const array b = upload(sample(ig::float64, {400}));
  const array scales = ig::asarray({1e-250, 0.0, 1e250});
  const dist::krylov_solution found = dist::cg(a, ig::expand_dims(b(a.own_rows()), 1) * scales);
  EXPECT_EQ(found.report.columns.size(), 3U);
  EXPECT_FALSE(ig::any(found.x(slice(), 1) != 0).item<bool>());
  for (const int k : {0, 2}) EXPECT_LE(residual_of(whole, a, found.x(slice(), k) / scales(k), b), 1e-8);
}

TEST_P(RankSparse, SinglePrecisionReportsOnWhatItReturns) {
  const sparse::matrix whole = sparse::poisson({20, 20});
  const auto a = shared_out(whole.astype(ig::float32));
  const array b = ig::ones({400}, ig::float32)(a.own_rows());
  EXPECT_EQ(dist::cg(a, b).x.dtype(), ig::float32);
  const dist::krylov_solution best = dist::cg(a, b, {.rtol = 1e-12, .throw_on_failure = false});
  EXPECT_EQ(best.report.reason, stop_reason::stagnation);
  EXPECT_NEAR(best.report.relative_residual, residual_of(whole, a, best.x, ig::ones({400})), 1e-12);
}

TEST_P(RankSparse, AFailureCarriesTheBestIterate) {
  const sparse::matrix whole = sparse::poisson({100});
  const auto a = shared_out(whole);
  const array b = upload(sample(ig::float64, {100}));
  try {
    dist::cg(a, b(a.own_rows()), {.rtol = 1e-12, .max_iterations = 1});
    ADD_FAILURE() << "one step converged";
  } catch (const sparse::krylov_error& failure) {
    EXPECT_EQ(failure.report().reason, stop_reason::iteration_limit);
    EXPECT_NEAR(failure.report().relative_residual, residual_of(whole, a, failure.x(), b), 1e-12);
  }
  const auto floating = shared_out(
      whole - sparse::from_triplets({100, 100}, ig::asarray({0, 99}), ig::asarray({0, 99}), ig::ones({2})));
  for (const auto method : {dist::cg, dist::gmres})
    EXPECT_FAILS(convergence, "did not converge", method(floating, ig::ones({100})(a.own_rows()), {}, {}));
}

TEST_P(RankSparse, ASingularSystemThatHasASolution) {
  for (const std::int64_t n : {30, 200, 1000}) {
    const sparse::matrix ring =
        sparse::poisson({n}) - sparse::diags({n, n}, {ig::ones({1}), ig::ones({1})}, {1 - n, n - 1});
    const auto a = shared_out(ring);
    const array b = ig::matmul(ring, upload(sample(ig::float64, {n})));
    const dist::krylov_solution found = dist::cg(a, b(a.own_rows()));
    EXPECT_LE(residual_of(ring, a, found.x, b), 1e-8);
    EXPECT_LT(found.report.iterations, 20);
  }
}

TEST_P(RankSparse, TinySystems) {
  for (const std::int64_t n : {0, 1, 2}) {
    const auto a = shared_out(2 * sparse::identity(n));
    const array b = ig::ones({n})(a.own_rows());
    EXPECT_TRUE(matches(dist::gmres(a, b).x, b / 2, {.epsilons = 4}));
    EXPECT_TRUE(matches(dist::matmul(a, b), b * 2));
  }
}

TEST_P(RankSparse, OneRanksMistakeIsEveryRanksError) {
  const dist::grid over = dist::mpi_grid();
  const bool is_odd = over.rank() == over.rows() * over.columns() - 1;
  const sparse::matrix whole = sparse::poisson({30});
  const auto a = shared_out(whole, over);
  const array b = ig::ones({30})(a.own_rows());
  EXPECT_FAILS(shape, "(99,)", dist::matmul(a, is_odd ? ig::ones({99}) : b));
  EXPECT_FAILS(shape, "(99,)", dist::cg(a, is_odd ? ig::ones({99}) : b));
  EXPECT_FAILS(value, "NaN", dist::cg(a, is_odd ? b * quiet_nan : b));
  EXPECT_FAILS(value, "rtol", dist::cg(a, b, {.rtol = is_odd ? -1 : 1e-3}));
  EXPECT_FAILS(value, "restart", dist::cg(a, b, {.restart = 5}));
  EXPECT_FAILS(value, "preconditioner", dist::gmres(a, b, {.preconditioner = sparse::jacobi(whole)}));
  EXPECT_FAILS(type, "complex128", dist::cg(a, is_odd ? b.astype(ig::complex128) : b));
  EXPECT_FAILS(shape, "whole points", dist::cg(a, b, {}, {.unknowns_per_point = 31}));
  EXPECT_FAILS(type, "complex64", shared_out(is_odd ? whole.astype(ig::complex64) : whole));
  EXPECT_FAILS(shape, "square", dist::sparse_matrix(sparse::from_dense(ig::ones({1, 99})), over));
  EXPECT_FAILS(device, "mpi_grid", dist::sparse_matrix(whole, {ig::cpu}));
  const auto swap = shared_out(sparse::from_dense(ig::asarray({{0.0, 1.0}, {1.0, 0.0}})));
  EXPECT_FAILS(singular, "row 0", dist::gmres(swap, ig::ones({2})(swap.own_rows())));
  if (over.rows() * over.columns() > 1) {
    const auto other = shared_out(whole, over);
    EXPECT_FAILS(shape, "ranks differ", dist::matmul(is_odd ? other : a, b));
    EXPECT_FAILS(shape, "ranks differ", dist::cg(is_odd ? other : a, b));
    EXPECT_FAILS(shape, "ranks differ", dist::cg(a, b, {.rtol = is_odd ? 1e-4 : 1e-3}));
    EXPECT_FAILS(shape, "ranks differ", dist::sparse_matrix(sparse::identity(is_odd ? 3 : 2), over));
  }
  EXPECT_TRUE(dist::cg(a, b).report.converged());
}

}  // namespace
}  // namespace ingot_test::distributed
