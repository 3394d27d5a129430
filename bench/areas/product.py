"""The peers' side of product.cpp."""

from functools import partial
from importlib import import_module

from bench.peers.libraries import Array, Library
from bench.peers.timing import Line
from bench.peers.workload import Case, apply

SHAPE = (8192, 8192)


def normals(lib: Library, dtype: str) -> Array:
    def part() -> Array:
        if lib.module == "jax.numpy":
            jax = import_module("jax")
            return jax.random.normal(jax.random.key(int(lib.generator.integers(1 << 31))), SHAPE, "float32")
        return lib.normal(SHAPE)

    if dtype == "float64":  # with every bit in use, since the card's power, and so its clock, depends on that
        return lib.astype(part(), dtype) + lib.astype(part(), dtype) * 2.0**-29
    return lib.astype(part() + 1j * part() if dtype == "complex64" else part(), dtype)


def product(dtype: str, lib: Library) -> Line:
    if lib.module != "jax.numpy":
        return apply(lib, lib.xp.matmul, normals(lib, dtype), normals(lib, dtype))
    # By default JAX has no float64, and multiplies float32 as TF32.
    with import_module("jax").enable_x64(True):
        exact = partial(lib.xp.matmul, precision="highest")
        return apply(lib, exact, normals(lib, dtype), normals(lib, dtype))


CASES: dict[str, Case] = {
    "B1.full": partial(product, "float32"),
    "B2": partial(product, "complex64"),
    "B3.float64": partial(product, "float64"),
    "B3.float16": partial(product, "float16"),
}
