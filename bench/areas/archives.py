"""The peer's side of archives.cpp."""

import tempfile
from collections.abc import Callable
from functools import partial
from importlib import import_module

from bench.peers.libraries import Library
from bench.peers.timing import Line, median_seconds
from bench.peers.workload import Case


def timed(action: str, save: Callable[[str], object], load: Callable[[str], object]) -> Line:
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/a.npz"
        save(path)
        return {"value": median_seconds(partial(save if action == "save" else load, path))}


def arrays(action: str, size: int, compressed: bool, lib: Library) -> Line:
    np = lib.xp
    rng = np.random.default_rng(1)
    save = np.savez_compressed if compressed else np.savez
    given = {"values": rng.random(size), "labels": rng.integers(1000, size=size)}
    return timed(action, partial(save, **given), lambda path: dict(np.load(path)))


def matrix(action: str, side: int, _: Library) -> Line:
    sparse = import_module("scipy.sparse")
    line = sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], (side, side))
    a = sparse.kronsum(sparse.kronsum(line, line, "csr"), line, "csr")
    return timed(action, lambda path: sparse.save_npz(path, a), sparse.load_npz)


CASES: dict[str, Case] = {
    f"npz.{action}.{name}": case
    for action in ("load", "save")
    for name, case in {
        "small": partial(arrays, action, 1000, False),
        "large": partial(arrays, action, 1 << 24, False),
        "small_compressed": partial(arrays, action, 1000, True),
        "large_compressed": partial(arrays, action, 1 << 21, True),
        "small_sparse": partial(matrix, action, 10),
        "large_sparse": partial(matrix, action, 80),
    }.items()
}
CASES |= {f"npz.flushed.{name}": CASES[f"npz.save.{name}"] for name in ("small", "large")}
