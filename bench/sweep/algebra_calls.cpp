#include "bench/sweep/calls.hpp"

namespace bench::sweep {
namespace {

namespace dist = ig::distributed;

dist::grid twice() { return dist::grid({ig::default_device(), ig::default_device()}); }

// clang-format off
const calls products{
  BINARY(matmul), NAMED("matmul (batch)", ig::matmul(x[0], x[0])), CALL(einsum, "bij,bkj->ik", x[0], x[0]),
  CALL(tensordot, x[0], x[1], {0}, {1}), UNARY(trace), BINARY(vecdot), BINARY(outer), BINARY(kron),
  BINARY(blas::dot), UNARY(blas::nrm2), UNARY(blas::asum), UNARY(blas::iamax),
  INTO(blas::axpy, 0.5, x[0], x[1]), INTO(blas::scal, 0.9, x[0]), INTO(blas::ger, 0.5, x[0], x[1], x[2]),
  INTO(blas::gemv, 1, x[0], x[1], 0, x[2]), INTO(blas::symv, 1, x[0], x[1], 0, x[2]),
  INTO(blas::trmv, x[0], x[1]), INTO(blas::trsv, x[0], x[1]), INTO(blas::gemm, 1, x[0], x[1], 0, x[2]),
  INTO(blas::symm, 1, x[0], x[1], 0, x[2]), INTO(blas::syrk, 1, x[0], 0, x[1]),
  INTO(blas::syr2k, 1, x[0], x[1], 0, x[2]), INTO(blas::trmm, 1, x[0], x[1]), INTO(blas::trsm, 1, x[0], x[1]),
  INTO(blas::geam, 1, x[0], 2, x[1], x[2]), INTO(blas::swap, x[0], x[1]), INTO(blas::rot, x[0], x[1], 0.6, 0.8),
  PART(planar_matmul, real, {x[0], x[1]}, {x[0], x[1]}),
};

const calls solvers{
  BINARY(linalg::solve), NAMED("linalg::solve (batch)", ig::linalg::solve(x[0], x[0])),
  BINARY(linalg::solve_triangular),
  CALL(linalg::solve_tridiagonal, x[0](ig::slice(1, ig::none)), x[1], x[0](ig::slice(1, ig::none)), x[0]),
  UNARY(linalg::inv), NAMED("linalg::inv (batch)", ig::linalg::inv(x[0])), UNARY(linalg::det),
  PART(linalg::slogdet, logabsdet, x[0]), UNARY(linalg::cholesky), UNARY(linalg::pinv),
  UNARY(linalg::svdvals), UNARY(linalg::eigvalsh), UNARY(linalg::eigvals), UNARY(linalg::matrix_norm),
  UNARY(linalg::cond), UNARY(linalg::matrix_rank), UNARY(linalg::vector_norm), CALL(linalg::cdist, x[0], x[0]),
  PART(linalg::lu_factor, solve(x[1]), x[0]), PART(linalg::cholesky_factor, solve(x[1]), x[0]),
  PART(linalg::ldl_factor, solve(x[1]), x[0]), PART(linalg::qr, q, x[0]),
  PART(linalg::lstsq, solution, x[0], x[1]), PART(linalg::svd, s, x[0], {.full_matrices = false}),
  PART(linalg::eigh, eigenvalues, x[0]), PART(linalg::eig, eigenvalues, x[0]),
};

const calls on_grids{
  NAMED("distributed::gather (of scatter)", dist::gather(dist::scatter(x[0], twice()))),
  NAMED("distributed::copy", dist::gather(dist::copy(dist::scatter(x[0], twice()), {.block = 48}))),
  NAMED("distributed::zeros", dist::gather(dist::zeros(x[0].shape(), type, twice()))),
  NAMED("distributed::from_function", dist::gather(dist::from_function(x[0].shape(), type, twice(), std::plus()))),
};
// clang-format on

}  // namespace
}  // namespace bench::sweep
