"""The peers' side of batched.cpp."""

from functools import partial

from bench.peers.libraries import Library, Shape
from bench.peers.timing import Line
from bench.peers.workload import Case, apply, measure


def product(lib: Library, left: Shape, right: Shape, dtype: str = "float32") -> Line:
    # By default JAX multiplies float32 as TF32.
    matmul = partial(lib.xp.matmul, precision="highest") if lib.module == "jax.numpy" else lib.xp.matmul
    return apply(lib, matmul, lib.astype(lib.uniform(left), dtype), lib.astype(lib.uniform(right), dtype))


def squares(lib: Library, items: int, side: int, dtype: str = "float32") -> Line:
    return product(lib, (items, side, side), (items, side, side), dtype)


def one_by_one(lib: Library) -> Line:
    """No peer takes a list."""
    sides = [(1 + i * 7 % 64, 1 + i * 11 % 61, 1 + i * 13 % 59) for i in range(2000)]
    pairs = [(lib.uniform((m, k)), lib.uniform((k, n))) for m, k, n in sides]
    return measure(lib, lambda: [a @ b for a, b in pairs][-1])


CASES: dict[str, Case] = {
    "B4.8": lambda lib: squares(lib, 200_000, 8),
    "B4.32": lambda lib: squares(lib, 200_000, 32),
    "shapes.batched.3": lambda lib: squares(lib, 2_000_000, 3, "float64"),
    "shapes.batched.17": lambda lib: squares(lib, 100_000, 17),
    "shapes.batched.float16": lambda lib: squares(lib, 200_000, 16, "float16"),
    "shapes.batched.dots": lambda lib: product(lib, (500_000, 1, 64), (500_000, 64, 1)),
    "shapes.batched.points": lambda lib: product(lib, (8_000_000, 3), (3, 3)),
    "shapes.batched.list": one_by_one,
}
