#include "docs/support/probe.hpp"
#include "ingot/npz.hpp"

namespace ingot_test::support {
namespace {

using ig::sparse::format;
using ig::sparse::from_dense;

/// One entry in each of 8 rows.
ig::array offsets() { return ig::arange(9); }

ig::sparse::amg levels_in_own_precision(const ig::sparse::matrix& a) {
  return ig::sparse::amg(a, {.single_precision = ig::real_type(a.dtype()) == ig::float32});
}

ig::sparse::matrix archived_and_loaded(const ig::sparse::matrix& a) {
  const scratch_directory folder;
  ig::sparse::save_npz(folder.path() / "a.npz", a, {.wait_for_disk = false});
  return ig::sparse::load_npz(folder.path() / "a.npz");
}

ig::array written_and_read(const auto& values, auto read) {
  const scratch_directory folder;
  ig::sparse::write(folder.path() / "a.mtx", values);
  return as_array(read(folder.path() / "a.mtx", {}));
}

}  // namespace

probes sparse_probes() {
  // clang-format off
  return {
    CALL(sparse::from_triplets, {8, 8}, indices, indices, x),
    CALL(sparse::from_coo, {8, 8}, indices, indices, x),
    CALL(sparse::from_csr, {8, 8}, offsets(), indices, x),
    CALL(sparse::from_csc, {8, 8}, offsets(), indices, x),
    CALL(sparse::from_ell, {8, 8}, indices(ig::ellipsis, ig::newaxis), x(ig::ellipsis, ig::newaxis)),
    CALL(sparse::from_bsr, {8, 8}, offsets(), indices, ig::reshape(x, {8, 1, 1})),
    CALL(sparse::from_hybrid, {8, 8},
        {{indices(ig::ellipsis, ig::newaxis), x(ig::ellipsis, ig::newaxis)}, {indices, indices, x}}),
    CALL(sparse::from_dense, m), CALL(sparse::diags, x), CALL(sparse::identity, 8, type),
    CALL(sparse::poisson, {8}, type), CALL(sparse::to_dense, from_dense(m)),
    CALL(sparse::transpose, from_dense(m)), CALL(sparse::conj, from_dense(m)),
    CALL(sparse::adjoint, from_dense(m)), CALL(sparse::diagonal, from_dense(m)),
    CALL(sparse::tril, from_dense(m)), CALL(sparse::triu, from_dense(m)),
    CALL(sparse::drop_zeros, from_dense(m)), CALL(sparse::row_sums, from_dense(m)),
    CALL(sparse::column_sums, from_dense(m)), CALL(sparse::norm, from_dense(m)),
    CALL(sparse::max_norm, from_dense(m)), CALL(sparse::order, from_dense(m)),
    PART(sparse::csr_parts, values, from_dense(m).asformat(format::csr)),
    PART(sparse::csc_parts, values, from_dense(m).asformat(format::csc)),
    PART(sparse::coo_parts, values, from_dense(m).asformat(format::coo)),
    PART(sparse::ell_parts, values, from_dense(m).asformat(format::ell)),
    PART(sparse::hybrid_parts, ell.values, from_dense(m).asformat(format::hybrid)),
    PART(sparse::bsr_parts, values, from_dense(m).asformat(format::bsr, {.block = {2, 2}})),
    CALL(sparse::scale, from_dense(m), {.rows = x}), CALL(sparse::permute, from_dense(m), {.rows = indices}),
    CALL(sparse::kron, from_dense(m), from_dense(m)),
    PROBE("sparse::symmetry", ig::asarray(symmetry(from_dense(m)).symmetric)),
    PROBE("matmul (sparse by dense)", ig::matmul(from_dense(m), x)),
    PROBE("matmul (sparse by sparse)", ig::matmul(from_dense(m), from_dense(m))),
    INTO(sparse::gemm, y, 1, from_dense(m), x, 1, out),
    PROBE_BODY("sparse::prepare", const auto a = from_dense(m); prepare(a); return ig::matmul(a, x)),
    CALL(sparse::solve_triangular, from_dense(m), x), PART(sparse::ilu0, solve(x), from_dense(m)),
    PART(sparse::ic0, solve(x), from_dense(m)), PROBE("sparse::jacobi", jacobi(from_dense(m))(x)),
    PROBE("sparse::block_jacobi", block_jacobi(from_dense(m), 2)(x)),
    PROBE("sparse::poisson_solver", ig::sparse::poisson_solver({8, 8}).solve(m).x),
    PROBE("sparse::amg", levels_in_own_precision(from_dense(m))(x)),
    PART(sparse::solve, x, from_dense(m), x), PART(sparse::factor, solve(x).x, from_dense(m)),
    PART(sparse::analyze, factor(from_dense(m)).solve(x).x, from_dense(m)),
    PART(sparse::cg, x, from_dense(m), x), PART(sparse::fcg, x, from_dense(m), x),
    PART(sparse::minres, x, from_dense(m), x), PART(sparse::bicgstab, x, from_dense(m), x),
    PART(sparse::gmres, x, from_dense(m), x), PART(sparse::fgmres, x, from_dense(m), x),
    PART(sparse::idr, x, from_dense(m), x),
    PART(sparse::richardson, x, from_dense(m), x, {.preconditioner = jacobi(from_dense(m))}),
    PROBE("sparse::write", written_and_read(from_dense(m), ig::sparse::read)),
    PROBE("sparse::read", written_and_read(from_dense(m), ig::sparse::read)),
    PROBE("sparse::read_dense", written_and_read(m, ig::sparse::read_dense)),
    PROBE("sparse::save_npz", archived_and_loaded(from_dense(m))),
    PROBE("sparse::load_npz", archived_and_loaded(from_dense(m))),
  };
  // clang-format on
}

}  // namespace ingot_test::support
