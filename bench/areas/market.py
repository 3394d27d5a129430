"""The peer's side of market.cpp. SciPy's reader and writer use all cores from version 1.12."""

import tempfile
from collections.abc import Callable
from importlib import import_module
from typing import Any

from bench.peers.libraries import Library
from bench.peers.timing import Line, median_seconds
from bench.peers.workload import Case

ORDER = 1_000_000
MANY = 6_200_000


def matrix(lib: Library, entries: int = MANY // 2, field: str = "real", shuffled: bool = False) -> Any:
    np = lib.xp
    rng = np.random.default_rng(1)
    rows = rng.integers(ORDER, size=entries)
    cols = rng.integers(ORDER, size=entries) if shuffled else np.arange(entries) * ORDER // entries
    values = rng.uniform(1, 10, entries)
    if field == "pattern":
        rows, cols = np.maximum(rows, cols), np.minimum(rows, cols)
    if field == "complex":
        values = values + 1j * rng.uniform(1, 10, entries)
    return import_module("scipy.sparse").coo_matrix((values, (rows, cols)), shape=(ORDER, ORDER))


def read(a: Any, use: Callable[[Any], object] = id, **kind: str) -> Line:
    io = import_module("scipy.io")
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/a.mtx"
        io.mmwrite(path, a, **({"symmetry": "general"} | kind))
        return {"value": median_seconds(lambda: use(io.mmread(path)))}


def write(a: Any) -> Line:
    io = import_module("scipy.io")
    with tempfile.TemporaryDirectory() as folder:
        return {"value": median_seconds(lambda: io.mmwrite(f"{folder}/a.mtx", a, symmetry="general"))}


CASES: dict[str, Case] = {
    "C7.read": lambda lib: read(matrix(lib, MANY)),
    "C7.use": lambda lib: read(matrix(lib, MANY), lambda a: a.tocsr() @ lib.xp.ones(ORDER)),
    "shapes.file.shuffled": lambda lib: read(matrix(lib, shuffled=True)),
    "shapes.file.pattern": lambda lib: read(
        matrix(lib, field="pattern"), field="pattern", symmetry="symmetric"
    ),
    "shapes.file.complex": lambda lib: read(matrix(lib, field="complex")),
    "shapes.file.dense": lambda lib: read(lib.xp.random.default_rng(1).uniform(1, 10, (2000, 2000))),
    "shapes.file.write": lambda lib: write(matrix(lib).tocsr()),
}
