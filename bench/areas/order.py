"""The peers' side of order.cpp. Each gets its fastest call, even where that promises less than Ingot's."""

from importlib import import_module

from bench.peers.libraries import Array, Library
from bench.peers.timing import Line
from bench.peers.workload import Case, apply

LARGE = 1 << 27
CPU_COUNT = 1 << 24
TOP = 100


def rows_of(lib: Library, length: int, dtype: str = "float32") -> Array:
    count = 1 << 26 if lib.on_gpu else CPU_COUNT
    length = length or count
    values = lib.uniform((count // length, length))
    if dtype == "float64":  # with all its bits in use
        values = lib.astype(values, dtype) + lib.astype(lib.uniform(values.shape), dtype) * 2.0**-24
    return lib.astype(values * 250, dtype)


def squeezed(x: Array) -> Array:
    """Some libraries have a faster path for a vector than for one row."""
    return x[0] if x.shape[0] == 1 else x


def sort(lib: Library, x: Array) -> Line:
    def call(x: Array) -> Array:
        result = lib.xp.sort(squeezed(x))
        return (result.values if lib.module == "torch" else result).reshape(x.shape)

    return apply(lib, call, x)


def argsort(lib: Library, x: Array) -> Line:
    return apply(lib, lambda x: lib.xp.argsort(squeezed(x)).reshape(x.shape), x)


def top_k(lib: Library, x: Array, k: int = TOP) -> Line:
    def call(x: Array) -> Array:
        if lib.module == "torch":
            return x.topk(k).values
        if lib.module.startswith("jax"):
            return import_module("jax.lax").top_k(x, k)[0]
        return lib.xp.sort(lib.xp.partition(squeezed(x), -k)[..., -k:])[..., ::-1].reshape(-1, k)

    return apply(lib, call, x)


def median(lib: Library, x: Array) -> Line:
    def call(x: Array) -> Array:
        if x.shape[0] == 1:
            return lib.xp.median(x[0]).reshape(1)
        return x.median(1).values if lib.module == "torch" else lib.xp.median(x, axis=1)

    return apply(lib, call, x)


CASES: dict[str, Case] = {
    "A1": lambda lib: sort(lib, lib.uniform((1, LARGE))),
    "A2": lambda lib: sort(lib, lib.uniform((LARGE // 64, 64))),
    "A3": lambda lib: top_k(lib, lib.uniform((1, LARGE))),
    "A4": lambda lib: median(lib, lib.uniform((1, LARGE))),
    "C5.sort": lambda lib: sort(lib, lib.uniform((1, CPU_COUNT))),
    "C5.top": lambda lib: top_k(lib, lib.uniform((1, CPU_COUNT))),
    "C5.median": lambda lib: median(lib, lib.uniform((1, CPU_COUNT))),
    "shapes.sort.float64": lambda lib: sort(lib, rows_of(lib, 0, "float64")),
    "shapes.sort.uint8": lambda lib: sort(lib, rows_of(lib, 0, "uint8")),
    "shapes.sort.9": lambda lib: sort(lib, rows_of(lib, 9)),
    "shapes.sort.1000": lambda lib: sort(lib, rows_of(lib, 1000)),
    "shapes.sort.100k": lambda lib: sort(lib, rows_of(lib, 100_000)),
    "shapes.argsort.all": lambda lib: argsort(lib, rows_of(lib, 0)),
    "shapes.argsort.1000": lambda lib: argsort(lib, rows_of(lib, 1000)),
    "shapes.top.256": lambda lib: top_k(lib, rows_of(lib, 256), 8),
    "shapes.top.50k": lambda lib: top_k(lib, rows_of(lib, 50_000)),
    "shapes.median.100": lambda lib: median(lib, rows_of(lib, 100)),
    "shapes.median.10k": lambda lib: median(lib, rows_of(lib, 10_000)),
}
