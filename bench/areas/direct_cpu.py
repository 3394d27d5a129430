"""SciPy's side of direct_cpu.cpp."""

from importlib import import_module

from bench.peers.libraries import Library
from bench.peers.timing import Line
from bench.peers.workload import Case, measure


def splu(lib: Library, side: int, wind: float, batch: int = 1) -> Line:
    sparse = import_module("scipy.sparse")
    factor = import_module("scipy.sparse.linalg").splu
    line = sparse.diags([-1 - wind, 2 + wind, -1], [-1, 0, 1], shape=(side, side))
    a = sparse.kronsum(line, line, format="csc")
    b = lib.xp.arange(side * side) * 0.6180339887498949 % 1
    return measure(lib, lambda: factor(a).solve(b), batch)


CASES: dict[str, Case] = {
    "C3.sparse.cholesky_2d": lambda lib: splu(lib, 300, 0),
    "shapes.direct.cholesky_25": lambda lib: splu(lib, 5, 0, batch=20),
    "shapes.direct.lu_25": lambda lib: splu(lib, 5, 0.5, batch=20),
    "shapes.direct.lu_2500": lambda lib: splu(lib, 50, 0.5),
}
