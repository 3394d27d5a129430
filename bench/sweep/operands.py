"""Writes the operands of one size as files, so that every contender has the same values.

Real and complex ones are given the precision of the row. int32 ones are int64 in a float64 row, while those
stored as int64 are indices, and stay so.
"""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

#: Roughly: an array's elements, the order of a product, and the order of a factorisation.
SIZES = {
    "gpu": {"small": (1 << 10, 24, 12), "middling": (1 << 17, 300, 128), "large": (1 << 24, 3000, 1024)},
    "cpu": {"small": (1 << 8, 12, 8), "middling": (1 << 15, 128, 64), "large": (1 << 21, 1000, 500)},
}


def make(name: str, device: str, size: str, seed: int, scale: int = 1) -> Any:
    """`scale` multiplies the elements, and the work of a product or a factorisation."""
    rng = np.random.default_rng([seed, *SIZES[device][size]])
    elements, n, m = (round(typical * rng.uniform(0.75, 1.25)) for typical in SIZES[device][size])
    elements, n, m = elements * scale, round(n * scale ** (1 / 3)), round(m * scale ** (1 / 3))
    rows = round(elements**0.5 * 2 ** rng.uniform(-1.5, 0))
    columns = elements // rows
    count = rows * columns
    channels = 4 if size == "small" else 32
    height, width = (int(length) for length in rng.integers(6, 10 if size == "small" else 40, 2))
    images = max(count // (4 * channels * height * width), 1)
    order = int(rng.integers(3, 13))
    unknowns = count // 16
    # The shapes are the same for every name, and the values are not.
    rng = np.random.default_rng([seed, *name.encode()])

    def uniform(*shape: int) -> Any:
        return rng.uniform(0.01, 0.99, shape)

    def signed(*shape: int) -> Any:
        return rng.uniform(-1, 1, shape)

    def regular(*shape: int) -> Any:
        """Far from singular, with a determinant near 1."""
        return np.eye(shape[-1]) + signed(*shape) / (2 * shape[-1] ** 0.5)

    def definite(side: int) -> Any:
        half = regular(side, side)
        return half @ half.T

    def keys() -> Any:
        return rng.integers(0, count // 4, count // 4).astype(float)

    def sparse() -> Any:
        """Symmetric and dominant, with about nine entries in a row, near the diagonal."""
        package = import_module("scipy.sparse")
        row = np.repeat(np.arange(unknowns), 4)
        column = (row + rng.integers(1, unknowns**0.5 + 1, len(row))) % unknowns
        links = package.csr_matrix((uniform(len(row)), (row, column)), shape=(unknowns, unknowns))
        links += links.T
        return (package.diags(np.ravel(links.sum(1)) + 1) - links).tocsr()

    makers: dict[str, Callable[[], Any]] = {
        "x": lambda: uniform(rows, columns),
        "y": lambda: uniform(rows, columns),
        "signed": lambda: 4 * signed(rows, columns),
        "above_one": lambda: 1 + 9 * uniform(rows, columns),
        "near_one": lambda: 1 + signed(rows, columns) / count**0.5,
        "thinned": lambda: uniform(rows, columns) * (uniform(rows, columns) < 0.1),
        "z": lambda: signed(rows, columns) + 1j * signed(rows, columns),
        "mask": lambda: uniform(rows, columns) < 0.5,
        "whole": lambda: rng.integers(0, 1 << 20, (rows, columns), np.int32),
        "few": lambda: rng.integers(0, 8, (rows, columns), np.int32),
        "places": lambda: rng.permuted(np.tile(np.arange(columns), (rows, 1)), axis=1),
        "row": lambda: uniform(columns),
        "complex_row": lambda: signed(columns) + 1j * signed(columns),
        "column": lambda: uniform(rows),
        "v": lambda: uniform(count),
        "w": lambda: uniform(count),
        "distinct": lambda: rng.permutation(count // 4).astype(float),
        "sorted": lambda: np.sort(uniform(count)),
        "flags": lambda: uniform(count) < 0.5,
        "keys": keys,
        "other_keys": keys,
        "runs": lambda: np.sort(rng.integers(0, count // 16, count)).astype(float),
        "bins": lambda: rng.integers(0, 1000, count),
        "picks": lambda: rng.integers(0, count, count),
        "shuffle": lambda: rng.permutation(count),
        "taps": lambda: signed(int(rng.integers(20, 40))),
        "window": lambda: uniform(64),
        "frames": lambda: signed(count // 32, 33) + 1j * signed(count // 32, 33),
        "patch": lambda: signed(5, 5),
        "pair": lambda: signed(2, 2),
        "a": lambda: signed(n, n),
        "b": lambda: signed(n, n),
        "symmetric": lambda: definite(n),
        "lower": lambda: np.tril(regular(n, n)),
        "blank": lambda: np.zeros((n, n)),
        "u": lambda: signed(n),
        "points": lambda: signed(n, order),
        "batch": lambda: regular(count // (4 * order**2) + 1, order, order),
        "general": lambda: regular(m, m),
        "definite": lambda: definite(m),
        "lesser": lambda: regular(m // 3 + 2, m // 3 + 2),
        "side": lambda: signed(m),
        "tall": lambda: signed(2 * m, m // 2),
        "tall_side": lambda: signed(2 * m),
        "volume": lambda: signed(max(count // (height * width), 1), height, width),
        "lines": lambda: signed(images, channels, height * width),
        "maps": lambda: signed(images, channels, height, width),
        "cubes": lambda: signed(max(images // 4, 1), channels, 4, height, width),
        "line_filters": lambda: signed(channels, channels, 3),
        "filters": lambda: signed(channels, channels, 3, 3),
        "cube_filters": lambda: signed(channels, channels, 3, 3, 3),
        "per_channel": lambda: uniform(channels),
        "pictures": lambda: uniform(1, 3, rows, max(columns // 3, 3)),
        "sparse": sparse,
        "unknowns": lambda: uniform(unknowns),
        "diagonal": lambda: 2 + uniform(unknowns),
        "sides": lambda: uniform(unknowns, 8),
        "reordering": lambda: rng.permutation(unknowns),
        "anywhere": lambda: rng.integers(0, unknowns, unknowns),
    }
    return makers[name]()


def write(folder: Path, names: Iterable[str], device: str, size: str, seed: int, scale: int = 1) -> None:
    def save(name: str) -> None:
        values = make(name, device, size, seed, scale)
        if name == "sparse":
            import_module("scipy.sparse").save_npz(folder / "sparse.npz", values, compressed=False)
        else:
            np.save(folder / f"{name}.npy", values)

    folder.mkdir()
    with ThreadPoolExecutor() as pool:
        list(pool.map(save, {"sparse", *names}))
