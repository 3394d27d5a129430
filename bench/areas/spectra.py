"""The peers' side of spectra.cpp."""

from bench.peers.libraries import Array, Library, Shape
from bench.peers.timing import Line
from bench.peers.workload import Case, apply


def large(lib: Library) -> Shape:
    return (4096, 4096) if lib.on_gpu else (1024, 1024)


def matrices(lib: Library, shape: Shape, dtype: str = "float64") -> Array:
    return lib.astype(lib.uniform(shape), dtype)


def svd(lib: Library, shape: Shape, dtype: str = "float64") -> Line:
    return apply(lib, lambda a: lib.xp.linalg.svd(a, full_matrices=False)[1], matrices(lib, shape, dtype))


def svdvals(lib: Library) -> Line:
    def call(a: Array) -> Array:
        return lib.xp.linalg.svd(a, compute_uv=False) if lib.module != "torch" else lib.xp.linalg.svdvals(a)

    return apply(lib, call, matrices(lib, (1024, 1024)))


def eigh(lib: Library, shape: Shape, dtype: str = "float64") -> Line:
    """Every peer reads only the lower triangle."""
    return apply(lib, lambda a: lib.xp.linalg.eigh(a)[0], matrices(lib, shape, dtype))


CASES: dict[str, Case] = {
    "L6": lambda lib: svd(lib, large(lib)),
    "L8.eigh": lambda lib: eigh(lib, large(lib)),
    "shapes.spectra.svd.float32": lambda lib: svd(lib, (1024, 1024), "float32"),
    "shapes.spectra.svd.tall": lambda lib: svd(lib, (1 << 18, 64)),
    "shapes.spectra.svd.batch": lambda lib: svd(lib, (16, 256, 256)),
    "shapes.spectra.svdvals": svdvals,
    "shapes.spectra.eigh.batch": lambda lib: eigh(lib, (64, 200, 200), "float32"),
    "shapes.spectra.eig": lambda lib: apply(
        lib, lambda a: lib.xp.linalg.eig(a)[0], matrices(lib, (512, 512))
    ),
}
