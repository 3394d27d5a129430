"""The peers' side of krylov.cpp: SciPy and CuPy, whose MINRES stops by another rule and so is left out."""

from collections.abc import Callable
from importlib import import_module
from inspect import signature
from typing import Any

from bench.areas.sparse_matmul import Matrix, scaled
from bench.peers.libraries import Array, Library
from bench.peers.timing import Line
from bench.peers.workload import Case, expect_near, measure


def sparse_module(lib: Library, part: str = "") -> Any:
    return import_module(("cupyx.scipy.sparse" if lib.module == "cupy" else "scipy.sparse") + part)


def cube(lib: Library, side: int, wind: float = 0) -> Matrix:
    """The seven-point Laplacian, with upwind convection along the diagonal."""
    point = lib.xp.arange(side**3, dtype="int32")
    rows, columns, values = [point], [point], [lib.xp.full(len(point), 6.0 + 3 * wind)]
    for stride in (1, side, side * side):
        later = point[point // stride % side > 0]
        rows += [later, later - stride]
        columns += [later - stride, later]
        values += [lib.xp.full(len(later), -1.0 - wind), lib.xp.full(len(later), -1.0)]
    places = (lib.xp.concatenate(rows).astype("int32"), lib.xp.concatenate(columns).astype("int32"))
    return (
        sparse_module(lib).coo_matrix((lib.xp.concatenate(values), places), shape=(side**3, side**3)).tocsr()
    )


def time_solve(lib: Library, method: str, a: Matrix, rtol: float = 1e-8, **options: Any) -> Line:
    solve: Callable[..., tuple[Array, int]] = getattr(sparse_module(lib, ".linalg"), method)
    options["rtol" if "rtol" in signature(solve).parameters else "tol"] = rtol
    b = lib.uniform((a.shape[0],)).astype(a.dtype)

    def check(x: Array) -> None:
        # They do not confirm their recurrence, which may have drifted a little.
        expect_near(float(lib.xp.linalg.norm(b - a @ x) / lib.xp.linalg.norm(b)), 0, 2 * rtol)

    return measure(lib, lambda: solve(a, b, atol=0.0, **options)[0], check=check)


def jacobi(lib: Library) -> Line:
    a = cube(lib, scaled(lib, 128))
    inverse = 1 / a.diagonal()
    m = sparse_module(lib, ".linalg").LinearOperator(a.shape, matvec=lambda x: inverse * x, dtype=a.dtype)
    return time_solve(lib, "cg", a, M=m)


CASES: dict[str, Case] = {
    "S3": lambda lib: time_solve(lib, "cg", cube(lib, scaled(lib, 200))),
    "shapes.krylov.small": lambda lib: time_solve(lib, "cg", cube(lib, 16)),
    "shapes.krylov.float32": lambda lib: time_solve(
        lib, "cg", cube(lib, scaled(lib, 128)).astype("float32"), 1e-2
    ),
    "shapes.krylov.complex128": lambda lib: time_solve(
        lib, "cg", cube(lib, scaled(lib, 128)).astype("complex128")
    ),
    "shapes.krylov.jacobi": jacobi,
    "shapes.krylov.gmres": lambda lib: time_solve(lib, "gmres", cube(lib, scaled(lib, 100), 0.5), restart=30),
    "shapes.krylov.bicgstab": lambda lib: time_solve(lib, "bicgstab", cube(lib, scaled(lib, 100), 0.5)),
}
