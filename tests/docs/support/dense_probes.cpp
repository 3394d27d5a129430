#include <map>

#include "docs/support/probe.hpp"

namespace ingot_test::support {
namespace {

/// One grid for each device, since matrices that meet must share it.
const ig::distributed::grid& two_places() {
  static std::map<int, ig::distributed::grid> grids;
  const ig::device where = ig::default_device();
  return grids.try_emplace(where.index(), std::vector{where, where}).first->second;
}

ig::distributed::matrix spread(const ig::array& x) {
  return ig::distributed::scatter(x, two_places(), {.block = 4});
}

}  // namespace

probes dense_probes() {
  // clang-format off
  return {
    CALL(matmul, m, m), PART(planar_matmul, real, {m, m}, {m, m}), CALL(einsum, "ij,j", m, x),
    INTO(einsum_into, x, out, "ij,j", {m, x}), CALL(tensordot, m, m, 1), CALL(trace, m), CALL(vecdot, x, y),
    CALL(outer, x, y), CALL(kron, x, y), CALL(blas::dot, x, y), CALL(blas::dotc, x, y), CALL(blas::nrm2, x),
    CALL(blas::asum, x), CALL(blas::iamax, x), INTO(blas::axpy, y, true, x, out),
    INTO(blas::scal, x, true, out), INTO(blas::copy, y, x, out), INTO(blas::swap, y, x.copy(), out),
    INTO(blas::rot, y, x.copy(), out, false, true), INTO(blas::ger, m, true, x, y, out),
    INTO(blas::gemv, y, true, m, x, false, out), INTO(blas::symv, y, true, m, x, true, out),
    INTO(blas::hemv, y, true, m, x, true, out), INTO(blas::trmv, x, m, out), INTO(blas::trsv, x, m, out),
    INTO(blas::gemm, m, true, m, m, false, out), INTO(blas::symm, m, true, m, m, true, out),
    INTO(blas::hemm, m, true, m, m, true, out), INTO(blas::syr2k, m, true, m, m, true, out),
    INTO(blas::her2k, m, true, m, m, true, out), INTO(blas::syrk, m, true, m, true, out),
    INTO(blas::herk, m, true, m, true, out), INTO(blas::trmm, m, true, m, out),
    INTO(blas::trsm, m, true, m, out), INTO(blas::geam, m, true, m, true, m, out), CALL(linalg::solve, m, x),
    CALL(linalg::solve_triangular, m, x),
    CALL(linalg::solve_tridiagonal, ig::diagonal(m, {.offset = -1}), ig::diagonal(m),
        ig::diagonal(m, {.offset = 1}), x),
    CALL(linalg::inv, m), CALL(linalg::det, m), CALL(linalg::cholesky, m), CALL(linalg::pinv, m),
    CALL(linalg::svdvals, m), CALL(linalg::eigvalsh, m), CALL(linalg::matrix_norm, m), CALL(linalg::cond, m),
    CALL(linalg::matrix_rank, m), CALL(linalg::vector_norm, m), CALL(linalg::cdist, m, m),
    PART(linalg::lu_factor, solve(x), m),
    PART(linalg::cholesky_factor, solve(x), m), PART(linalg::ldl_factor, solve(x), m),
    PART(linalg::qr_factor, solve(x), m), PART(linalg::slogdet, sign, m), PART(linalg::qr, q, m),
    PART(linalg::lstsq, solution, m, x), PART(linalg::svd, s, m), PART(linalg::eigh, eigenvalues, m),
    PROBE("linalg::eig", ig::sum(ig::linalg::eig(m).eigenvalues)),
    PROBE("linalg::eigvals", ig::sum(ig::linalg::eigvals(m))), CALL(distributed::scatter, m, two_places()),
    CALL(distributed::gather, spread(m)), CALL(distributed::copy, spread(m)),
    CALL(distributed::zeros, {8, 8}, type, two_places()),
    CALL(distributed::from_function, {8, 8}, type, two_places(), std::equal_to<>()),
    PROBE_BODY("distributed::copy_to", const auto out = spread(ig::zeros_like(m));
        ig::distributed::copy_to(out, spread(m)); return as_array(out)),
    CALL(distributed::matmul, spread(m), spread(m)), CALL(distributed::solve, spread(m), spread(m)),
    PART(distributed::lu_factor, solve(spread(m)), spread(m)),
    PART(distributed::cholesky_factor, solve(spread(m)), spread(m)),
    PART(distributed::eigh, eigenvalues, spread(m)), CALL(distributed::eigvalsh, spread(m)),
  };
  // clang-format on
}

}  // namespace ingot_test::support
