"""The peers' side of algorithm.cpp."""

from functools import partial

from bench.peers.libraries import Array, Library, PyTorch
from bench.peers.timing import Line
from bench.peers.workload import Case, apply, measure

SMALL_BATCH = 100
ROW_LENGTH = 128


def count(lib: Library) -> int:
    return 1 << (26 if lib.on_gpu else 24)


def vector(lib: Library) -> Array:
    return lib.uniform((count(lib),))


def integers(lib: Library, size: int, below: int) -> Array:
    coarse, fine = (lib.astype(lib.uniform((size,)) * (1 << 20), "int64") for _ in range(2))
    return ((coarse << 20) + fine) % below


def ordered(lib: Library, x: Array) -> Array:
    return x.sort().values if isinstance(lib, PyTorch) else lib.xp.sort(x)


def running_sum(lib: Library, x: Array, axis: int = 0, batch: int = 1) -> Line:
    return apply(lib, lambda x: x.cumsum(axis), x, batch=batch)


def take(lib: Library, x: Array, entries: int) -> Line:
    indices = integers(lib, entries, len(x))
    if isinstance(lib, PyTorch):
        return measure(lib, partial(x.index_select, 0, indices))
    return measure(lib, partial(x.take, indices, 0))


def put(lib: Library) -> Line:
    """On a GPU, a repeated index keeps any one of its values."""
    target, size = vector(lib), count(lib) // 4
    indices, values = integers(lib, size, count(lib)), lib.uniform((size,))

    def call() -> Array:
        target[indices] = values
        return target

    return measure(lib, call)


def scatter_add(lib: Library, bins: int) -> Line:
    """On a GPU, the order of the additions varies."""
    indices, values, zeros = integers(lib, count(lib), bins), vector(lib), lib.uniform((bins,))

    def call() -> Array:
        totals = lib.xp.zeros_like(zeros)
        if isinstance(lib, PyTorch):
            return totals.index_add_(0, indices, values)
        lib.xp.add.at(totals, indices, values)
        return totals

    return measure(lib, call)


def half_mask(lib: Library) -> Array:
    flags = lib.uniform((count(lib) // 2,)) < 0.5
    return lib.xp.concatenate((flags, ~flags))


def search(lib: Library, length: int) -> Line:
    return apply(
        lib, lib.xp.searchsorted, ordered(lib, lib.uniform((length,))), lib.uniform((count(lib) // 16,))
    )


def merge(lib: Library) -> Line:
    """No peer has a merge."""
    a, b = (ordered(lib, lib.uniform((count(lib) // 2,))) for _ in range(2))
    return measure(lib, lambda: ordered(lib, lib.xp.concatenate((a, b))))


def keys(lib: Library) -> Array:
    return lib.astype(integers(lib, count(lib), 1 << 16), "int32")


def reduce_by_key(lib: Library) -> Line:
    runs, values = ordered(lib, keys(lib)), vector(lib)

    def call() -> Array:
        if isinstance(lib, PyTorch):
            return lib.xp.segment_reduce(
                values, "sum", lengths=runs.unique_consecutive(return_counts=True)[1]
            )
        heads = lib.xp.concatenate((runs[:1] == runs[:1], runs[1:] != runs[:-1]))
        return lib.xp.add.reduceat(values, lib.xp.flatnonzero(heads))

    return measure(lib, call)


def bincount(lib: Library, bins: int) -> Line:
    return measure(lib, partial(lib.xp.bincount, integers(lib, count(lib), bins), minlength=bins))


def histogram(lib: Library) -> Line:
    x = vector(lib)
    if isinstance(lib, PyTorch):
        return measure(lib, lambda: x.histc(256, 0, 1).long())
    return measure(lib, lambda: lib.xp.histogram(x, 256, (0, 1))[0])


CASES: dict[str, Case] = {
    "A5": lambda lib: running_sum(lib, lib.uniform((1 << 27,))),
    "shapes.scan.float64": lambda lib: running_sum(lib, lib.astype(vector(lib), "float64")),
    "shapes.scan.int64": lambda lib: running_sum(lib, integers(lib, count(lib), 100)),
    "shapes.scan.rows": lambda lib: running_sum(lib, vector(lib).reshape(-1, 4096), 1),
    "shapes.scan.short": lambda lib: running_sum(lib, vector(lib).reshape(-1, 8), 1),
    "shapes.scan.columns": lambda lib: running_sum(lib, vector(lib).reshape(-1, 4096), 0),
    "shapes.scan.64k": lambda lib: running_sum(lib, lib.uniform((1 << 16,)), batch=SMALL_BATCH),
    "shapes.take.random": lambda lib: take(lib, vector(lib), count(lib) // 4),
    "shapes.take.table": lambda lib: take(lib, lib.uniform((1024,)), count(lib)),
    "shapes.take.rows": lambda lib: take(lib, vector(lib).reshape(-1, ROW_LENGTH), count(lib) // ROW_LENGTH),
    "shapes.put.ordered": put,
    "shapes.put.unordered": put,
    "shapes.scatter.few": lambda lib: scatter_add(lib, 256),
    "shapes.scatter.many": lambda lib: scatter_add(lib, 1 << 20),
    "shapes.scatter.unordered": lambda lib: scatter_add(lib, 1 << 20),
    "shapes.mask": lambda lib: apply(lib, lambda x, mask: x[mask], vector(lib), half_mask(lib)),
    "shapes.nonzero": lambda lib: apply(lib, lambda mask: lib.xp.where(mask)[0], half_mask(lib)),
    "shapes.search.short": lambda lib: search(lib, 1024),
    "shapes.search.long": lambda lib: search(lib, count(lib) // 16),
    "shapes.merge": merge,
    "shapes.unique": lambda lib: apply(lib, lib.xp.unique, keys(lib)),
    "shapes.by_key": reduce_by_key,
    "shapes.bincount.few": lambda lib: bincount(lib, 256),
    "shapes.bincount.many": lambda lib: bincount(lib, 1 << 20),
    "shapes.histogram": histogram,
}
