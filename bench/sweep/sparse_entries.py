"""The peers' side of sparse_calls.cpp."""

from importlib import import_module
from typing import Any

from bench.sweep.entry import Entry, entry


def krylov(name: str, nearest: str = "") -> Entry:
    """Each has a relative tolerance of 1e-5 by default. `nearest` stands in if the peers lack it."""
    return entry(
        f"sparse::{name}",
        "sparse unknowns",
        lambda p, a, b: getattr(p.sp.sparse.linalg, nearest or name)(a, b),
        None,
    )


def checked(a: Any) -> Any:
    """Ingot's builders check the order of the entries, which the peers do on request."""
    a.sum_duplicates()
    return a


def rebuilt(kind: str) -> Entry:
    def build(p: Any, a: Any) -> Any:
        return checked(
            getattr(p.sp.sparse, f"{kind}_matrix")((a.data, a.indices, a.indptr), a.shape, copy=True)
        )

    return entry(f"sparse::from_{kind}", "sparse", build, None)


def as_blocks(p: Any, a: Any) -> Any:
    blocks = a.data.repeat(2).reshape(-1, 2, 1)
    shape = (2 * a.shape[0], a.shape[1])
    return checked(p.sp.sparse.bsr_matrix((blocks, a.indices.copy(), a.indptr.copy()), shape)).data.ravel()


def poisson(p: Any, x: Any) -> Any:
    lines = (len(x) // 2, x.shape[1] // 4)
    down, across = (p.sp.sparse.diags([-1, 2, -1], [-1, 0, 1], (n, n), "csr", x.dtype) for n in lines)
    return p.sp.sparse.kronsum(across, down, "csr")


def without_small(_: Any, a: Any) -> Any:
    kept = a.copy()
    kept.data *= abs(a.data) > 0.5
    kept.eliminate_zeros()
    return kept


def richardson(p: Any, a: Any, b: Any) -> Any:
    x, left, diagonal, goal = p.xp.zeros_like(b), b, a.diagonal(), 1e-5 * p.xp.linalg.norm(b)
    while p.xp.linalg.norm(left) > goal:
        x += left / diagonal
        left = b - a @ x
    return x


def ilu0(_: Any, a: Any) -> Any:
    """Only CuPy has it."""
    factors = a.copy()
    import_module("cupyx.cusparse").csrilu02(factors)
    return factors.diagonal()


ENTRIES = [
    entry(
        "sparse::from_triplets",
        "anywhere reordering unknowns",
        lambda p, i, j, v: p.sp.sparse.coo_matrix((v, (i, j)), shape=(len(v), len(v))).tocsr(),
        lambda p, i, j, v: p.xp.sparse_coo_tensor(p.xp.stack([i, j]), v, (len(v), len(v))).to_sparse_csr(),
    ),
    entry("sparse::from_dense", "thinned", "sp.sparse.csr_matrix", lambda _, x: x.to_sparse_csr()),
    entry("sparse::diags", "unknowns", lambda p, v: p.sp.sparse.diags(v, format="csr"), None),
    entry("sparse::identity", "unknowns", lambda p, v: p.sp.sparse.identity(len(v), v.dtype, "csr"), None),
    entry("sparse::diagonal", "sparse", lambda _, a: a.diagonal(), None),
    entry("sparse::tril", "sparse", lambda p, a: p.sp.sparse.tril(a, format="csr"), None),
    entry("sparse::triu", "sparse", lambda p, a: p.sp.sparse.triu(a, format="csr"), None),
    entry("sparse::row_sums", "sparse", lambda p, a: p.xp.asarray(a.sum(1)).ravel(), None),
    entry("sparse::column_sums", "sparse", lambda p, a: p.xp.asarray(a.sum(0)).ravel(), None),
    entry("sparse::norm", "sparse", "sp.sparse.linalg.norm", lambda _, a: a.values().norm()),
    entry("sparse::max_norm", "sparse", lambda _, a: abs(a.data).max(), lambda _, a: a.values().abs().max()),
    entry("sparse::scale", "sparse unknowns", lambda p, a, v: p.sp.sparse.diags(v, format="csr") @ a, None),
    entry("sparse::permute", "sparse reordering", lambda _, a, order: a[order], None),
    entry("sparse::matrix (sum)", "sparse", lambda _, a: a + a),
    entry("matmul (sparse by dense)", "sparse unknowns", lambda _, a, v: a @ v),
    entry("matmul (sparse by columns)", "sparse sides", lambda _, a, b: a @ b),
    entry("matmul (sparse by sparse)", "sparse", lambda _, a: a @ a),
    *map(rebuilt, ("csr", "csc")),
    entry("sparse::from_bsr", "sparse", as_blocks, None),
    entry("sparse::from_ell", "sparse", None),
    entry("sparse::from_hybrid", "sparse", None),
    entry("sparse::poisson", "x", poisson, None),
    entry(
        "sparse::kron",
        "sparse pair",
        lambda p, a, b: p.sp.sparse.kron(a, p.sp.sparse.csr_matrix(b), "csr"),
        None,
    ),
    entry("sparse::to_dense", "u", lambda p, v: p.sp.sparse.diags(v, format="csr").toarray(), None),
    entry("sparse::drop_zeros", "sparse", without_small, None),
    entry("sparse::order", "sparse", lambda p, a: p.sp.sparse.csgraph.reverse_cuthill_mckee(a.copy()), None),
    entry("sparse::symmetry", "sparse", lambda _, a: ((own := a.copy()) != own.T).nnz == 0, None),
    *map(krylov, ("cg", "minres", "bicgstab", "gmres")),
    krylov("fcg", "cg"),
    krylov("fgmres", "gmres"),
    krylov("idr", "bicgstab"),
    entry("sparse::richardson", "sparse unknowns", richardson, None),
    entry("sparse::jacobi", "sparse unknowns", lambda _, a, b: b / a.diagonal(), None),
    entry("sparse::block_jacobi", "sparse unknowns", None),
    entry("sparse::ilu0", "sparse", ilu0, None),
    entry("sparse::ic0", "sparse", None),
]
