"""The functions that the sweep times, and why it leaves out the others."""

from bench.sweep import algebra_entries, array_entries, signal_entries, sparse_entries

ENTRIES = {
    each.name: each
    for area in (array_entries, algebra_entries, sparse_entries, signal_entries)
    for each in area.ENTRIES
}

LEFT_OUT = {
    "It does no work on the elements": """
        as_strided empty empty_like empty_pinned eval expand_dims squeeze wrap
        sparse::bsr_parts sparse::coo_parts sparse::csc_parts sparse::csr_parts sparse::ell_parts
        sparse::hybrid_parts
    """,
    "It is another name for one that is timed, or a thin layer on it": """
        count_if einsum_into matrix_transpose nearbyint positive reduce transform unique_values
        blas::copy blas::dotc blas::hemm blas::hemv blas::her2k blas::herk linalg::qr_factor
        nn::activate nn::relu nn::sigmoid nn::tanh image::resize_batch
        random::generator::integers_inclusive random::sobol::brownian
        sparse::adjoint sparse::conj sparse::from_coo sparse::gemm sparse::prepare sparse::read_dense
        distributed::copy_to distributed::eigvalsh distributed::scatter distributed::solve
        image::encode_planes image::write image::write_planes
    """,
    "Other rows of scripts/bench time it": """
        asarray load load_npz save save_npz random::sobol::geometric_brownian random::sobol::uniform
        distributed::cholesky_factor distributed::eigh distributed::lu_factor distributed::matmul
        image::encode sparse::amg sparse::analyze sparse::factor sparse::load_npz
        sparse::poisson_solver sparse::read sparse::save_npz sparse::solve sparse::solve_triangular
        sparse::transpose sparse::write
    """,
}
