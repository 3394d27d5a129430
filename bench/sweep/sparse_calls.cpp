#include "bench/sweep/calls.hpp"

namespace bench::sweep {
namespace {

using ig::sparse::format;
using ig::sparse::matrix;

ig::sparse::krylov_options tolerance() { return {.rtol = 1e-5}; }

/// A copy, which remembers nothing of earlier calls.
matrix fresh(const matrix& a) {
  const auto [offsets, columns, values] = ig::sparse::csr_parts(a);
  return ig::sparse::from_csr(a.shape(), offsets, columns, values);
}

matrix as_columns(const matrix& a) {
  const auto [offsets, columns, values] = ig::sparse::csr_parts(a);
  return ig::sparse::from_csc(a.shape(), offsets, columns, values);
}

matrix as_blocks(const matrix& a) {
  const auto [offsets, columns, values] = ig::sparse::csr_parts(a);
  return ig::sparse::from_bsr({2 * a.rows(), a.cols()}, offsets, columns,
                              ig::broadcast_to(ig::reshape(values, {-1, 1, 1}), {a.nnz(), 2, 1}));
}

matrix through_ell(const matrix& a) {
  const auto [columns, values] = ig::sparse::ell_parts(a.asformat(format::ell));
  return ig::sparse::from_ell(a.shape(), columns, values).asformat(format::csr);
}

matrix through_hybrid(const matrix& a) {
  return ig::sparse::from_hybrid(a.shape(), ig::sparse::hybrid_parts(a.asformat(format::hybrid)))
      .asformat(format::csr);
}

// clang-format off
const calls building{
  CALL(sparse::from_triplets, {x[0].size(), x[0].size()}, x[0], x[1], x[2]), UNARY(sparse::from_dense),
  UNARY(sparse::diags), CALL(sparse::identity, x[0].size(), type),
  CALL(sparse::poisson, {x[0].shape(0) / 2, x[0].shape(1) / 4}, type),
  CALL(sparse::kron, sparse, ig::sparse::from_dense(x[0])), CALL(sparse::to_dense, ig::sparse::diags(x[0])),
  NAMED("sparse::from_csr", fresh(sparse)), NAMED("sparse::from_csc", as_columns(sparse)),
  NAMED("sparse::from_bsr", as_blocks(sparse)), NAMED("sparse::from_ell", through_ell(sparse)),
  NAMED("sparse::from_hybrid", through_hybrid(sparse)),
};

const calls arithmetic{
  CALL(sparse::diagonal, sparse), CALL(sparse::tril, sparse), CALL(sparse::triu, sparse),
  CALL(sparse::drop_zeros, sparse, 0.5), CALL(sparse::row_sums, sparse), CALL(sparse::column_sums, sparse),
  CALL(sparse::norm, sparse), CALL(sparse::max_norm, sparse), CALL(sparse::scale, sparse, {.rows = x[0]}),
  CALL(sparse::permute, sparse, {.rows = x[0]}), CALL(sparse::order, fresh(sparse), {.method = ig::sparse::ordering::rcm}),
  NAMED("sparse::symmetry", ig::asarray(ig::sparse::symmetry(fresh(sparse)).symmetric, ig::boolean, ig::cpu)),
  NAMED("sparse::matrix (sum)", sparse + sparse), NAMED("matmul (sparse by dense)", ig::matmul(sparse, x[0])),
  NAMED("matmul (sparse by columns)", ig::matmul(sparse, x[0])),
  NAMED("matmul (sparse by sparse)", ig::matmul(sparse, sparse)),
};

#define KRYLOV(method) PART(sparse::method, x, sparse, x[0], tolerance())
const calls solving{
  KRYLOV(cg), KRYLOV(minres), KRYLOV(bicgstab), KRYLOV(gmres), KRYLOV(fcg), KRYLOV(fgmres), KRYLOV(idr),
  PART(sparse::richardson, x, sparse, x[0], {.preconditioner = ig::sparse::jacobi(sparse), .rtol = 1e-5}),
  NAMED("sparse::jacobi", ig::sparse::jacobi(sparse)(x[0])),
  NAMED("sparse::block_jacobi", ig::sparse::block_jacobi(sparse, 4)(x[0])),
  NAMED("sparse::ilu0", ig::sparse::diagonal(ig::sparse::ilu0(fresh(sparse)).u())),
  NAMED("sparse::ic0", ig::sparse::diagonal(ig::sparse::ic0(fresh(sparse)).l())),
};
// clang-format on

}  // namespace
}  // namespace bench::sweep
