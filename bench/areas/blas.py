"""The peers' side of blas.cpp. Where a peer lacks the routine, it does the plain product that users write."""

import operator
from importlib import import_module

from bench.peers.libraries import Array, Library
from bench.peers.timing import Line
from bench.peers.workload import Case, apply


def large(lib: Library) -> int:
    return 8192 if lib.on_gpu else 2048


def many(lib: Library) -> int:
    return 100_000 if lib.on_gpu else 20_000


def length(lib: Library) -> int:
    return 1 << 26 if lib.on_gpu else 1 << 24


def rotate(lib: Library) -> Line:
    def call(rows: Array) -> Array:
        if lib.module == "numpy":
            blas = import_module("scipy.linalg.blas")
            blas.srot(rows[0], rows[1], 0.6, 0.8, overwrite_x=True, overwrite_y=True)
            return rows
        return lib.xp.stack((0.6 * rows[0] + 0.8 * rows[1], 0.6 * rows[1] - 0.8 * rows[0]))

    return apply(lib, call, lib.uniform((2, length(lib))))


def product(lib: Library, items: int, order: int, columns: int) -> Line:
    return apply(
        lib, operator.matmul, lib.uniform((items, order, order)), lib.uniform((items, order, columns))
    )


def gram(lib: Library, items: int, order: int, depth: int, dtype: str = "float32") -> Line:
    return apply(lib, lambda a: a @ a.swapaxes(1, 2), lib.astype(lib.uniform((items, order, depth)), dtype))


def solve(lib: Library, items: int, order: int, columns: int, dtype: str = "float32") -> Line:
    def call(a: Array, b: Array) -> Array:
        if lib.module == "torch":
            return lib.xp.linalg.solve_triangular(a, b, upper=False)
        linalg = import_module("cupyx.scipy.linalg" if lib.module == "cupy" else "scipy.linalg")
        if items == 1:
            return linalg.solve_triangular(a[0], b[0], lower=True, check_finite=False)[None]
        return linalg.solve_triangular(a, b, lower=True, check_finite=False)

    a = lib.uniform((items, order, order)) / (16 * order)
    a.reshape(items, -1)[:, :: order + 1] += 1
    return apply(lib, call, lib.astype(a, dtype), lib.astype(lib.uniform((items, order, columns)), dtype))


CASES: dict[str, Case] = {
    "shapes.blas.dot": lambda lib: apply(
        lib, lib.xp.dot, lib.uniform((length(lib),)), lib.uniform((length(lib),))
    ),
    "shapes.blas.rot": rotate,
    "shapes.blas.symv": lambda lib: product(lib, 1, 8192, 1),
    "shapes.blas.trsv": lambda lib: solve(lib, 1, 8192, 1),
    "shapes.blas.trsv_batch": lambda lib: solve(lib, many(lib), 32, 1),
    "shapes.blas.symm": lambda lib: product(lib, 1, large(lib), large(lib)),
    "shapes.blas.syrk": lambda lib: gram(lib, 1, large(lib), large(lib)),
    "shapes.blas.syrk_deep": lambda lib: gram(lib, 1, 64, 1 << 20, "float64"),
    "shapes.blas.syrk_batch": lambda lib: gram(lib, many(lib), 32, 32),
    "shapes.blas.trmm": lambda lib: product(lib, 1, large(lib), large(lib)),
    "shapes.blas.trsm": lambda lib: solve(lib, 1, large(lib), large(lib)),
    "shapes.blas.trsm_float64": lambda lib: solve(lib, 1, large(lib), large(lib), "float64"),
    "shapes.blas.trsm_batch8": lambda lib: solve(lib, 10 * many(lib), 8, 8),
    "shapes.blas.trsm_batch32": lambda lib: solve(lib, many(lib), 32, 32),
    "shapes.blas.trsm_batch200": lambda lib: solve(lib, many(lib) // 100, 200, 200),
}
