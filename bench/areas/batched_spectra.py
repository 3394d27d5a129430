"""The peers' side of batched_spectra.cpp."""

from bench.peers.libraries import Array, Library, Shape
from bench.peers.timing import Line
from bench.peers.workload import Case, measure


def normal_matrices(lib: Library, shape: Shape, dtype: str) -> Array:
    real = lib.normal(shape)
    return lib.astype(real + 1j * lib.normal(shape) if dtype.startswith("complex") else real, dtype)


def eigh(lib: Library, items: int, n: int, dtype: str = "float32") -> Line:
    half = normal_matrices(lib, (items, n, n), dtype)
    a = half + lib.permute(half, (0, 2, 1)).conj()
    # The compiled function returns the vectors too, or a compiler might leave them out.
    solve = lib.compile(lib.xp.linalg.eigh)
    return measure(lib, lambda: solve(a)[0])


def svd(lib: Library, items: int, m: int, n: int, dtype: str = "float32") -> Line:
    a = normal_matrices(lib, (items, m, n), dtype)
    solve = lib.compile(lambda x: lib.xp.linalg.svd(x, full_matrices=False))
    return measure(lib, lambda: solve(a)[1])


CASES: dict[str, Case] = {
    "L3.3": lambda lib: eigh(lib, 16_384, 3),
    "L3.32": lambda lib: eigh(lib, 16_384, 32),
    "L4.3": lambda lib: svd(lib, 16_384, 3, 3),
    "L4.32": lambda lib: svd(lib, 16_384, 32, 32),
    "shapes.small_spectra.eigh.float64": lambda lib: eigh(lib, 16_384, 12, "float64"),
    "shapes.small_spectra.eigh.complex64": lambda lib: eigh(lib, 16_384, 8, "complex64"),
    "shapes.small_spectra.eigh.48": lambda lib: eigh(lib, 1024, 48),
    "shapes.small_spectra.svd.complex128": lambda lib: svd(lib, 4096, 16, 16, "complex128"),
    "shapes.small_spectra.svd.tall": lambda lib: svd(lib, 4096, 30, 3),
    "shapes.small_spectra.svd.64": lambda lib: svd(lib, 64, 64, 64),
}
