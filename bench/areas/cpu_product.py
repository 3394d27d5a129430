"""The peers' side of cpu_product.cpp."""

import operator

from bench.peers.libraries import Array, Library
from bench.peers.timing import Line
from bench.peers.workload import Case, apply


def product(items: int, m: int, k: int, n: int, dtype: str = "float32", batch: int = 1) -> Case:
    def operand(lib: Library, rows: int, columns: int) -> Array:
        values = lib.uniform((items, rows, columns) if items > 1 else (rows, columns))
        return lib.astype(values * 100 if dtype == "int32" else values, dtype)

    return lambda lib: apply(lib, operator.matmul, operand(lib, m, k), operand(lib, k, n), batch=batch)


def gram(lib: Library) -> Line:
    return apply(lib, lambda x: x.T @ x, lib.uniform((4096, 1024)))


CASES: dict[str, Case] = {
    "C3.product.batch8": product(200_000, 8, 8, 8),
    "C3.product.batch32": product(20_000, 32, 32, 32),
    "C3.product.single4": product(1, 4, 4, 4, batch=500),
    "C3.product.single16": product(1, 16, 16, 16, batch=500),
    "shapes.product.odd_batch": product(100_000, 7, 5, 9),
    "shapes.product.vector_batch": product(100_000, 16, 16, 1),
    "shapes.product.middling_batch": product(64, 200, 200, 200),
    "shapes.product.long_inner": product(1, 8, 1_000_000, 8, "float64"),
    "shapes.product.gram": gram,
    "shapes.product.float16": product(1, 256, 256, 256, "float16"),
    "shapes.product.int32": product(1, 512, 512, 512, "int32"),
}
