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


def with_epilogue(dtype: str, depth: int, gelu: bool, lib: Library) -> Line:
    def call(a: Array, b: Array, bias: Array) -> Array:
        x = a @ b + bias
        if not gelu:
            return lib.xp.clip(x, -1, 1)
        return lib.xp.nn.functional.gelu(x) if lib.module == "torch" else x * (1 + lib.erf(x * 0.5**0.5)) / 2

    n = 8192 if lib.on_gpu else 2048
    operands = (lib.normal((n, depth)) / depth**0.5, lib.normal((depth, n)), lib.normal((1, n)))
    return apply(lib, call, *(lib.astype(x, dtype) for x in operands))


CASES: dict[str, Case] = {
    "B1.full": partial(product, "float32"),
    "B2": partial(product, "complex64"),
    "B3.float64": partial(product, "float64"),
    "B3.float16": partial(product, "float16"),
    **{f"shapes.epilogue.float16.{k}": partial(with_epilogue, "float16", k, True) for k in (128, 1024, 8192)},
    "shapes.epilogue.float16.clip": partial(with_epilogue, "float16", 1024, False),
    "shapes.epilogue.float64.128": partial(with_epilogue, "float64", 128, True),
    "shapes.epilogue.float64.clip": partial(with_epilogue, "float64", 512, False),
}
