"""The peers' side of small_solvers.cpp."""

from bench.peers.libraries import Array, Library, Shape
from bench.peers.timing import Line
from bench.peers.workload import Case, apply


def normal(lib: Library, shape: Shape, dtype: str) -> Array:
    real = lib.astype(lib.normal(shape), dtype)
    return real + 1j * lib.astype(lib.normal(shape), dtype) if dtype.startswith("complex") else real


def solve(lib: Library, items: int, order: int, dtype: str, columns: int = 1) -> Line:
    a = normal(lib, (items, order, order), dtype)
    return apply(lib, lib.xp.linalg.solve, a, normal(lib, (items, order, columns), dtype))


def solve_one(lib: Library, order: int) -> Line:
    a = normal(lib, (order, order), "float64")
    return apply(lib, lib.xp.linalg.solve, a, normal(lib, (order,), "float64"), batch=100)


def inverse(lib: Library, items: int, order: int, dtype: str) -> Line:
    return apply(lib, lib.xp.linalg.inv, normal(lib, (items, order, order), dtype))


def cholesky(lib: Library, items: int, order: int, dtype: str) -> Line:
    root = normal(lib, (items, order, order), dtype)
    identity = lib.xp.diag(lib.xp.ones_like(root[0, 0]))
    return apply(lib, lib.xp.linalg.cholesky, root @ lib.permute(root, (0, 2, 1)) + identity)


CASES: dict[str, Case] = {
    "L1.8": lambda lib: solve(lib, 100_000, 8, "float32"),
    "L1.32": lambda lib: solve(lib, 100_000, 32, "float32"),
    "L2.cholesky": lambda lib: cholesky(lib, 100_000, 32, "float32"),
    "L2.inverse": lambda lib: inverse(lib, 100_000, 32, "float32"),
    "C4.3": lambda lib: solve(lib, 100_000, 3, "float64"),
    "C4.5": lambda lib: solve(lib, 100_000, 5, "float64"),
    "C4.8": lambda lib: solve(lib, 100_000, 8, "float64"),
    "shapes.solve.3": lambda lib: solve(lib, 1_000_000, 3, "float32"),
    "shapes.solve.16": lambda lib: solve(lib, 100_000, 16, "float32"),
    "shapes.solve.17": lambda lib: solve(lib, 100_000, 17, "float32"),
    "shapes.solve.64": lambda lib: solve(lib, 20_000, 64, "float32"),
    "shapes.solve.float64": lambda lib: solve(lib, 20_000, 32, "float64"),
    "shapes.solve.complex64": lambda lib: solve(lib, 100_000, 12, "complex64"),
    "shapes.solve.columns": lambda lib: solve(lib, 100_000, 6, "float64", 6),
    "shapes.solve.single": lambda lib: solve_one(lib, 4),
    "shapes.solve.inverse4": lambda lib: inverse(lib, 1_000_000, 4, "float32"),
    "shapes.solve.cholesky6": lambda lib: cholesky(lib, 1_000_000, 6, "float64"),
    "shapes.solve.det3": lambda lib: apply(lib, lib.xp.linalg.det, normal(lib, (1_000_000, 3, 3), "float64")),
}
