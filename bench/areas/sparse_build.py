"""The peers' side of sparse_build.cpp, for SciPy and for CuPy, whose sparse modules are alike."""

from importlib import import_module
from typing import Any

from bench.peers.libraries import Array, Library
from bench.peers.timing import Line
from bench.peers.workload import Case, measure

N = 1 << 21
PER_ROW = 8
PART = N // PER_ROW
SIDE = 128


def sparse(lib: Library) -> Any:
    return import_module("cupyx.scipy.sparse" if lib.module == "cupy" else "scipy.sparse")


def with_columns(lib: Library, columns: Array, cols: int) -> Array:
    offsets = lib.xp.arange(N + 1, dtype="int32") * PER_ROW
    values = lib.uniform((N * PER_ROW,)).astype("float64")
    return sparse(lib).csr_matrix((values, columns.ravel().astype("int32"), offsets), shape=(N, cols))


def band(lib: Library) -> Array:
    steps = lib.xp.asarray([0, 1, 64, 65, 4096, 4097, 4160, 4161])
    return with_columns(lib, lib.xp.arange(N)[:, None] // 8 + steps, PART + 4161)


def scattered(lib: Library, long_columns: bool = False) -> Array:
    within = (lib.uniform((N, PER_ROW)) * PART).astype("int32") % PART
    if long_columns:
        within[:, :2] = lib.xp.arange(N)[:, None] % 2
    return with_columns(lib, lib.xp.arange(PER_ROW) * PART + within, N)


def grid(lib: Library) -> Array:
    host = import_module("scipy.sparse")
    line = host.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(SIDE, SIDE))
    return sparse(lib).csr_matrix(host.kronsum(host.kronsum(line, line), line).tocsr())


def copy_of(lib: Library, a: Array) -> Array:
    return sparse(lib).csr_matrix((a.data, a.indices, a.indptr), shape=a.shape, copy=True)


def checked_copy(lib: Library, a: Array) -> Line:
    def call() -> Array:
        result = copy_of(lib, a)
        result.sum_duplicates()
        return result.indptr

    return measure(lib, call)


def transpose(lib: Library, a: Array) -> Line:
    return measure(lib, lambda: copy_of(lib, a).tocsc().indptr)


def triplets(lib: Library, a: Array, shuffled: bool) -> Line:
    entries = a.tocoo()
    order = lib.generator.permutation(a.nnz) if shuffled else slice(None)
    parts = (entries.data[order], (entries.col[order], entries.row[order]))
    return measure(lib, lambda: sparse(lib).coo_matrix(parts, shape=a.shape[::-1]).tocsr().indptr)


def add(lib: Library, a: Array, b: Array) -> Line:
    return measure(lib, lambda: (a + b).indptr)


def symmetry(lib: Library, a: Array) -> Line:
    def call() -> Array:
        other = a.tocsc()
        same_entries = (other.indices == a.indices) & (other.data == a.data)
        return (other.indptr == a.indptr).all() & same_entries.all()

    return measure(lib, call)


CASES: dict[str, Case] = {
    "shapes.build.csr": lambda lib: checked_copy(lib, grid(lib)),
    "shapes.build.transpose.grid": lambda lib: transpose(lib, grid(lib)),
    "shapes.build.transpose.band": lambda lib: transpose(lib, band(lib)),
    "shapes.build.transpose.scattered": lambda lib: transpose(lib, scattered(lib)),
    "shapes.build.transpose.long": lambda lib: transpose(lib, scattered(lib, True)),
    "shapes.build.triplets.columns": lambda lib: triplets(lib, band(lib), False),
    "shapes.build.triplets.shuffled": lambda lib: triplets(lib, scattered(lib), True),
    "shapes.build.triplets.long": lambda lib: triplets(lib, scattered(lib, True), True),
    "shapes.build.add": lambda lib: add(lib, grid(lib), scattered(lib)),
    "shapes.build.symmetry": lambda lib: symmetry(lib, grid(lib)),
}
