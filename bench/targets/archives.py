"""The rows for .npz files. NumPy never waits for the disk, and Ingot does here only in `npz.flushed`."""

from bench.targets.target import Target

FILES = {
    "small": "16 kB, stored",
    "large": "268 MB, stored",
    "small_compressed": "16 kB, compressed",
    "large_compressed": "34 MB, compressed",
    "small_sparse": "a sparse matrix of 6,400 entries",
    "large_sparse": "a sparse matrix of 3,500,000 entries",
}

TARGETS: list[Target] = []

EXTRAS = [
    Target(
        f"npz.{action}.{name}", f"{action.title()} .npz: {work}", "cpu", ("NumPy",), margins={"NumPy": 1.0}
    )
    for action in ("load", "save")
    for name, work in FILES.items()
]
EXTRAS += [
    Target(
        f"npz.flushed.{name}", f"Save .npz: {FILES[name]}; only Ingot waits for the disk", "cpu", ("NumPy",)
    )
    for name in ("small", "large")
]
