"""The peers' side of sparse_matmul.cpp: SciPy, whose rows come out unsorted, and CuPy."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from bench.peers.libraries import Array, Library
from bench.peers.timing import Line
from bench.peers.workload import Case, measure

Matrix = Any
Factors = tuple[Matrix, Matrix]


def scaled(lib: Library, side: int) -> int:
    return side if lib.on_gpu else side // 2


def pattern(lib: Library, shape: tuple[int, int], rows: Array, columns: Array) -> Matrix:
    sparse = import_module("cupyx.scipy.sparse" if lib.module == "cupy" else "scipy.sparse")
    indices = (rows.astype("int32"), columns.astype("int32"))
    return sparse.coo_matrix((lib.xp.ones(len(rows)), indices), shape=shape).tocsr()


def with_random_values(lib: Library, a: Matrix, dtype: str = "float64") -> Matrix:
    a = a.astype(dtype)
    a.sum_duplicates()
    a.data[:] = lib.uniform((a.nnz,))
    return a


def selection(lib: Library, columns: Array, cols: int) -> Matrix:
    return pattern(lib, (len(columns), cols), lib.xp.arange(len(columns)), columns)


def cube(lib: Library, side: int, reach: int = 1) -> Matrix:
    """Each point meets those that differ by one along at most `reach` axes."""
    point = lib.xp.arange(side**3)
    strides = (side * side, side, 1)
    moves = [(k // 9 - 1, k // 3 % 3 - 1, k % 3 - 1) for k in range(27)]
    columns = [
        sum(
            (point // stride % side + step).clip(0, side - 1) * stride
            for stride, step in zip(strides, move, strict=True)
        )
        for move in moves
        if sum(map(abs, move)) <= reach
    ]
    return pattern(lib, (side**3, side**3), lib.xp.tile(point, len(columns)), lib.xp.concatenate(columns))


def renumbered(lib: Library, a: Matrix) -> Matrix:
    shuffle = selection(lib, lib.xp.argsort(lib.uniform((a.shape[0],))), a.shape[0])
    return shuffle @ a @ shuffle.T.tocsr()


def power_law(lib: Library, order: int) -> Matrix:
    rows, columns = (lib.uniform((2, 8 * order)).astype("float64") ** 2 * order).clip(0, order - 1)
    return pattern(lib, (order, order), rows, columns)


def multigrid(lib: Library, level: int, restriction: bool, dtype: str) -> Factors:
    side = scaled(lib, 200)
    a = cube(lib, side)
    for number in range(level + 1):
        width = 3 if number else 2
        coarse = -(-side // width)
        point = lib.xp.arange(side**3)
        boxes = sum(point // side**axis % side // width * coarse**axis for axis in range(3))
        a = with_random_values(lib, a, dtype)
        p = with_random_values(lib, a @ selection(lib, boxes, coarse**3).astype(dtype), dtype)
        if number == level and not restriction:
            return a, p
        r, ap = p.T.tocsr(), with_random_values(lib, a @ p, dtype)
        a, side = r @ ap, coarse
    return r, ap


def time_product(lib: Library, a: Matrix, b: Matrix) -> Line:
    return measure(lib, lambda: a @ b)


def squared(make: Callable[[Library], Matrix]) -> Case:
    def case(lib: Library) -> Line:
        a = with_random_values(lib, make(lib))
        return time_product(lib, a, a.copy())

    return case


def level(number: int, restriction: bool, dtype: str = "float64") -> Case:
    return lambda lib: time_product(lib, *multigrid(lib, number, restriction, dtype))


CASES: dict[str, Case] = {
    "S2": squared(lambda lib: cube(lib, scaled(lib, 200))),
    "shapes.spgemm.planned": squared(lambda lib: cube(lib, scaled(lib, 200))),
    "shapes.spgemm.box": squared(lambda lib: cube(lib, scaled(lib, 100), reach=3)),
    "shapes.spgemm.renumbered": squared(lambda lib: renumbered(lib, cube(lib, scaled(lib, 128)))),
    "shapes.spgemm.power_law": squared(lambda lib: power_law(lib, 1 << 19 if lib.on_gpu else 1 << 16)),
    "shapes.spgemm.small": squared(lambda lib: cube(lib, 5)),
    "shapes.spgemm.ap0": level(0, False),
    "shapes.spgemm.rap0": level(0, True),
    "shapes.spgemm.ap0.float32": level(0, False, "float32"),
    "shapes.spgemm.rap0.float32": level(0, True, "float32"),
    "shapes.spgemm.ap1": level(1, False),
    "shapes.spgemm.rap1": level(1, True),
    "shapes.spgemm.ap3": level(3, False),
    "shapes.spgemm.rap3": level(3, True),
}
