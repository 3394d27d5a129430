"""The peers' side of factor.cpp."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from importlib import import_module

from bench.peers.libraries import Array, Library
from bench.peers.timing import Line
from bench.peers.workload import Case, apply


def normals(lib: Library, dtype: str, *shape: int) -> Array:
    return lib.astype(lib.normal(shape), dtype)


def solve(lib: Library, items: int, order: int, columns: int, dtype: str) -> Line:
    a = normals(lib, dtype, items, order, order)
    return apply(lib, lib.xp.linalg.solve, a, normals(lib, dtype, items, order, columns))


def cholesky(lib: Library, items: int, order: int, dtype: str) -> Line:
    g = normals(lib, dtype, items, order, order)
    shift = lib.xp.diag(lib.xp.ones_like(g[0, 0]) * order)
    return apply(lib, lib.xp.linalg.cholesky, g + g.swapaxes(1, 2) + shift)


def with_float64(case: Callable[[Library], Line], lib: Library) -> Line:
    """By default JAX has none."""
    with import_module("jax").enable_x64(True) if lib.module == "jax.numpy" else nullcontext():
        return case(lib)


CASES: dict[str, Case] = {
    "L7.float64": partial(with_float64, lambda lib: solve(lib, 1, 16384, 1, "float64")),
    "L7.float32": lambda lib: solve(lib, 1, 16384, 1, "float32"),
    "L8.cholesky": partial(with_float64, lambda lib: cholesky(lib, 1, 16384, "float64")),
    "shapes.factor.cholesky_float32": lambda lib: cholesky(lib, 1, 16384 if lib.on_gpu else 4096, "float32"),
    "shapes.factor.cholesky_batch": lambda lib: cholesky(lib, 1024, 128, "float32"),
    "shapes.factor.solve_batch": lambda lib: solve(lib, 1024, 128, 1, "float32"),
    "shapes.factor.solve_square": lambda lib: solve(lib, 1, 2048, 2048, "float64"),
    "shapes.factor.inverse": lambda lib: apply(
        lib, lib.xp.linalg.inv, normals(lib, "float64", 1, 2048, 2048)
    ),
}
