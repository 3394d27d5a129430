"""The peers' side of algebra_calls.cpp."""

from typing import Any

from bench.sweep.entry import alike, entry


def swapped(p: Any, v: Any, w: Any) -> None:
    kept = p.copy(v)
    v[...] = w
    w[...] = kept


def rotated(_: Any, v: Any, w: Any) -> None:
    v[...], w[...] = 0.6 * v + 0.8 * w, 0.6 * w - 0.8 * v


def planar(_: Any, a: Any, b: Any) -> Any:
    return a @ a - b @ b, a @ b + b @ a


def sums_of_indices(p: Any, x: Any) -> Any:
    rows, columns = (p.xp.arange(length, **p.like(x)) for length in x.shape)
    return p.copy((columns[:, None] + rows).T)


def tridiagonal(p: Any, beside: Any, diagonal: Any) -> Any:
    return p.sp.linalg.solve_banded((1, 1), p.xp.stack([beside, diagonal, p.xp.roll(beside, -1)]), beside)


def lower_solve(p: Any, a: Any, b: Any) -> Any:
    return p.sp.linalg.solve_triangular(a, b, lower=True, check_finite=False)


def torch_lower_solve(p: Any, a: Any, b: Any) -> Any:
    return p.xp.linalg.solve_triangular(a, b.reshape(len(b), -1), upper=False).view(b.shape)


def torch_ldl(p: Any, a: Any, b: Any) -> Any:
    return p.xp.linalg.ldl_solve(*p.xp.linalg.ldl_factor(a), b[:, None])[:, 0]


PRODUCTS = [
    *alike("matmul", "a b"),
    *alike("trace", "x"),
    *alike("outer", "column row"),
    *alike("kron", "a pair"),
    *alike("blas::dot", "v w"),
    entry("matmul (batch)", "batch", lambda _, a: a @ a),
    entry(
        "einsum",
        "volume",
        lambda p, x: p.xp.einsum("bij,bkj->ik", x, x, optimize=True),
        lambda p, x: p.xp.einsum("bij,bkj->ik", x, x),
    ),
    entry("tensordot", "a b", lambda p, a, b: p.xp.tensordot(a, b, ([0], [1]))),
    entry("vecdot", "x y", "xp.linalg.vecdot"),
    entry("blas::nrm2", "v", "xp.linalg.norm"),
    entry("blas::asum", "v", lambda p, v: p.xp.linalg.norm(v, 1)),
    entry("blas::iamax", "v", lambda _, v: abs(v).argmax()),
    entry(
        "blas::axpy",
        "v w!",
        lambda p, v, w: p.xp.add(w, 0.5 * v, out=w),
        lambda _, v, w: w.add_(v, alpha=0.5),
    ),
    entry("blas::scal", "v!", lambda p, v: p.xp.multiply(v, 0.9, out=v)),
    entry(
        "blas::ger",
        "column row x!",
        lambda p, u, v, a: p.xp.add(a, p.xp.outer(0.5 * u, v), out=a),
        lambda _, u, v, a: a.addr_(u, v, alpha=0.5),
    ),
    entry("blas::gemv", "x row column!", lambda _, a, v, __: a @ v),
    entry("blas::symv", "symmetric u u!", lambda _, a, v, __: a @ v),
    entry("blas::trmv", "lower u!", lambda _, a, v: a @ v),
    entry("blas::trsv", "lower u!", lower_solve, torch_lower_solve),
    entry("blas::gemm", "a b blank!", lambda _, a, b, __: a @ b),
    entry("blas::symm", "symmetric b blank!", lambda _, a, b, __: a @ b),
    entry("blas::syrk", "a blank!", lambda p, a, _: p.xp.tril(a @ a.T)),
    entry("blas::syr2k", "a b blank!", lambda p, a, b, _: p.xp.tril((c := a @ b.T) + c.T)),
    entry("blas::trmm", "lower b!", lambda _, a, b: a @ b),
    entry("blas::trsm", "lower b!", lower_solve, torch_lower_solve),
    entry("blas::geam", "x y y!", lambda _, x, y, __: x + 2 * y, lambda _, x, y, __: x.add(y, alpha=2)),
    entry("blas::swap", "v! w!", swapped),
    entry("blas::rot", "v! w!", rotated),
    entry("planar_matmul", "a b", planar),
]

SOLVERS = [
    *alike("linalg::solve", "general side", "xp.linalg"),
    *alike("linalg::inv linalg::det linalg::cond linalg::matrix_rank", "general", "xp.linalg"),
    *alike("linalg::cholesky linalg::eigvalsh linalg::eigh", "definite", "xp.linalg"),
    *alike("linalg::pinv linalg::qr", "tall", "xp.linalg"),
    *alike("linalg::eig linalg::eigvals", "lesser", "xp.linalg"),
    entry("linalg::solve (batch)", "batch", lambda p, a: p.xp.linalg.solve(a, a)),
    entry("linalg::inv (batch)", "batch", "xp.linalg.inv"),
    entry("linalg::solve_triangular", "lower u", lower_solve, torch_lower_solve),
    entry("linalg::solve_tridiagonal", "unknowns diagonal", tridiagonal, None),
    entry("linalg::slogdet", "a", lambda p, a: p.xp.linalg.slogdet(a)[1]),
    entry("linalg::svdvals", "tall", lambda p, a: p.xp.linalg.svd(a, compute_uv=False), "xp.linalg.svdvals"),
    entry("linalg::svd", "tall", lambda p, a: p.xp.linalg.svd(a, full_matrices=False)[1]),
    entry("linalg::matrix_norm", "x", "xp.linalg.norm"),
    entry("linalg::vector_norm", "v", "xp.linalg.norm"),
    entry(
        "linalg::cdist",
        "points",
        lambda p, a: p.sp.spatial.distance.cdist(a, a),
        lambda p, a: p.xp.cdist(a, a),
    ),
    entry(
        "linalg::lu_factor",
        "general side",
        lambda p, a, b: p.sp.linalg.lu_solve(
            p.sp.linalg.lu_factor(a, check_finite=False), b, check_finite=False
        ),
        lambda p, a, b: p.xp.linalg.lu_solve(*p.xp.linalg.lu_factor(a), b[:, None])[:, 0],
    ),
    entry(
        "linalg::cholesky_factor",
        "definite side",
        lambda p, a, b: p.sp.linalg.cho_solve(
            p.sp.linalg.cho_factor(a, check_finite=False), b, check_finite=False
        ),
        lambda p, a, b: p.xp.cholesky_solve(b[:, None], p.xp.linalg.cholesky(a))[:, 0],
    ),
    entry(
        "linalg::ldl_factor",
        "definite side",
        lambda p, a, b: p.sp.linalg.solve(a, b, assume_a="sym"),
        torch_ldl,
    ),
    entry("linalg::lstsq", "tall tall_side", lambda p, a, b: p.xp.linalg.lstsq(a, b, rcond=None)),
]

#: The peers have no grids, so they make as many copies, into and out of the engines' column-major order.
ON_GRIDS = [
    entry("distributed::gather (of scatter)", "x", lambda p, x: p.copy(p.copy(x.T).T)),
    entry("distributed::copy", "x", lambda p, x: p.copy(p.copy(p.copy(x.T)).T)),
    entry("distributed::zeros", "x", lambda p, x: p.copy(p.xp.zeros(x.T.shape, **p.like(x)).T)),
    entry("distributed::from_function", "x", sums_of_indices),
]

ENTRIES = PRODUCTS + SOLVERS + ON_GRIDS
