"""The peers' side of sparse_product.cpp, with the matrices of harness/row_patterns.hpp."""

from collections.abc import Callable
from importlib import import_module
from itertools import product as tuples
from typing import Any

from bench.peers.libraries import Array, CuPy, Library
from bench.peers.timing import Line
from bench.peers.workload import Case, measure

Matrix = Any
Maker = Callable[[Library], Matrix]


def side(lib: Library, length: int) -> int:
    return length if lib.on_gpu else length // 2


def power(lib: Library, bits: int) -> int:
    return 1 << (bits if lib.on_gpu else bits - 3)


def square(lib: Library, order: int, rows: Array, columns: Array) -> Matrix:
    sparse = import_module("cupyx.scipy.sparse" if lib.module == "cupy" else "scipy.sparse")
    entries = (lib.uniform((len(rows),)).astype("float64"), (rows.astype("int32"), columns.astype("int32")))
    return sparse.coo_matrix(entries, shape=(order, order)).tocsr()


def stencil(lib: Library, length: int, points: int, block: int = 1, renumbered: bool = False) -> Matrix:
    order = length**3 * block
    row = lib.xp.arange(order)
    place = [row // (block * length**axis) % length for axis in range(3)]
    rows, columns = [], []
    for move in tuples((-1, 0, 1), repeat=3):
        if points == 7 and sum(map(abs, move)) > 1:
            continue
        x, y, z = ((at + step >= 0) & (at + step < length) for at, step in zip(place, move, strict=True))
        inside = row[x & y & z]
        first = (inside // block + move[0] + length * (move[1] + length * move[2])) * block
        rows += [inside] * block
        columns += [first + i for i in range(block)]
    label = lib.xp.argsort(lib.uniform((order,))) if renumbered else row
    return square(lib, order, label[lib.xp.concatenate(rows)], label[lib.xp.concatenate(columns)])


def scattered(lib: Library, order: int, entries: int, skew: int = 1) -> Matrix:
    rows, columns = (lib.uniform((2, entries)).astype("float64") ** skew * order).clip(0, order - 1)
    return square(lib, order, rows, columns)


def arrow(lib: Library, order: int) -> Matrix:
    each, last = lib.xp.arange(order), lib.xp.full(order, order - 1)
    return square(lib, order, lib.xp.concatenate([each, each, last]), lib.xp.concatenate([each, last, each]))


def cube(length: int, points: int = 7, block: int = 1, renumbered: bool = False) -> Maker:
    return lambda lib: stencil(lib, side(lib, length), points, block, renumbered)


def graph(bits: int) -> Maker:
    return lambda lib: scattered(lib, power(lib, bits), 8 * power(lib, bits), 3)


def product(make: Maker, dtype: str = "float64", width: int = 0, batch: int = 1) -> Case:
    def case(lib: Library) -> Line:
        maker = CuPy(on_gpu=True) if lib.module == "torch" else lib
        a = make(maker).astype(dtype)
        x = maker.uniform((a.shape[1], width) if width else (a.shape[1],)).astype(dtype)
        if maker is not lib:
            maker.wait(x)
            *parts, x = (lib.xp.from_dlpack(part) for part in (a.indptr, a.indices, a.data, x))
            a = lib.xp.sparse_csr_tensor(*parts, size=a.shape)
        return measure(lib, lambda: a @ x, batch)

    return case


CASES: dict[str, Case] = {
    "S1": product(cube(200)),
    "shapes.spmv.first": product(cube(200)),
    "shapes.spmv.float32": product(cube(200), "float32"),
    "shapes.spmv.complex128": product(cube(200), "complex128"),
    "shapes.spmv.box": product(cube(128, 27)),
    "shapes.spmv.blocks": product(cube(64, 27, 3)),
    "shapes.spmv.renumbered": product(cube(200, renumbered=True)),
    "shapes.spmv.power_law": product(graph(22)),
    "shapes.spmv.arrow": product(lambda lib: arrow(lib, power(lib, 23))),
    "shapes.spmv.short_rows": product(lambda lib: scattered(lib, power(lib, 23), power(lib, 24))),
    "shapes.spmv.long_rows": product(lambda lib: scattered(lib, side(lib, 16384), power(lib, 25))),
    "shapes.spmv.small": product(lambda lib: stencil(lib, 10, 7), batch=100),
    "shapes.spmm.2": product(cube(128), width=2),
    "shapes.spmm.8": product(cube(128), width=8),
    "shapes.spmm.32": product(cube(128), width=32),
    "shapes.spmm.graph16": product(graph(20), "float32", 16),
    "shapes.spmm.graph128": product(graph(20), "float32", 128),
}
