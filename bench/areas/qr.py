"""The peers' side of qr.cpp."""

from bench.peers.libraries import Array, Library, Shape
from bench.peers.timing import Line
from bench.peers.workload import Case, apply


def matrices(lib: Library, shape: Shape, dtype: str = "float64") -> Array:
    return lib.astype(lib.normal((shape[0] if lib.on_gpu else shape[0] // 8, *shape[1:])), dtype)


def correlated(lib: Library, spread: float) -> Array:
    a = matrices(lib, (1 << 20, 64))
    return a * spread + a[:, :1]


def square(lib: Library, order: int) -> Array:
    return lib.astype(lib.uniform((order, order)), "float64")


def qr(lib: Library, a: Array) -> Line:
    return apply(lib, lambda a: lib.xp.linalg.qr(a)[0], a)


def lstsq(lib: Library, a: Array) -> Line:
    b = lib.astype(lib.uniform((a.shape[0], 1)), "float64")
    return apply(lib, lambda a, b: lib.xp.linalg.lstsq(a, b, rcond=None)[0], a, b)


CASES: dict[str, Case] = {
    "L5.qr": lambda lib: qr(lib, matrices(lib, (1 << 20, 64))),
    "L5.lstsq": lambda lib: lstsq(lib, matrices(lib, (1 << 20, 64))),
    "shapes.qr.condition_1e6": lambda lib: qr(lib, correlated(lib, 64e-6)),
    "shapes.qr.condition_1e12": lambda lib: qr(lib, correlated(lib, 64e-12)),
    "shapes.qr.lstsq_condition_1e6": lambda lib: lstsq(lib, correlated(lib, 64e-6)),
    "shapes.qr.width8": lambda lib: qr(lib, matrices(lib, (1 << 23, 8))),
    "shapes.qr.width512": lambda lib: qr(lib, matrices(lib, (1 << 17, 512))),
    "shapes.qr.float32": lambda lib: qr(lib, matrices(lib, (1 << 20, 64), "float32")),
    "shapes.qr.complex128": lambda lib: qr(lib, matrices(lib, (1 << 19, 64), "complex128")),
    "shapes.qr.square": lambda lib: qr(lib, square(lib, 2048)),
    "shapes.qr.batch32": lambda lib: qr(lib, matrices(lib, (8192, 32, 32), "float32")),
    "shapes.qr.batch256": lambda lib: qr(lib, matrices(lib, (256, 256, 256), "float32")),
}
