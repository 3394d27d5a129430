"""The peers' side of shapes.cpp."""

from functools import partial

from bench.peers.libraries import Array, Library, Shape
from bench.peers.timing import Line
from bench.peers.workload import Case, addition, apply, measure, permuted_copy

SMALL_BATCH = 100
TRANSFER_COUNT = 1 << 24


def side(lib: Library) -> int:
    return 8192 if lib.on_gpu else 4096


def count(lib: Library) -> int:
    return side(lib) ** 2


def shaped(lib: Library, *shape: int) -> Array:
    """Random values, well past the device's caches, in a shape of which one length is -1."""
    return lib.uniform((count(lib),)).reshape(shape)


def vector(lib: Library) -> Array:
    return shaped(lib, -1)


def square(lib: Library) -> Array:
    return shaped(lib, -1, side(lib))


def box(lib: Library) -> Array:
    return shaped(lib, -1, 256, 256)


def add(lib: Library, shape: Shape, batch: int = 1) -> Line:
    return addition(lib, lib.uniform(shape), lib.uniform(shape), batch)


def add_as(lib: Library, dtype: str) -> Line:
    return addition(lib, lib.astype(vector(lib) * 60, dtype), lib.astype(vector(lib) * 60, dtype))


def laplacian(u: Array) -> Array:
    low, mid, high = slice(0, -2), slice(1, -1), slice(2, None)
    across = u[low, mid, mid] + u[high, mid, mid] + u[mid, low, mid] + u[mid, high, mid]
    return across + u[mid, mid, low] + u[mid, mid, high] - 6 * u[mid, mid, mid]


def summation(lib: Library, x: Array, axis: int) -> Line:
    return measure(lib, partial(x.sum, axis))


def needle(lib: Library) -> Array:
    flags = vector(lib) < 0
    flags[-1] = True
    return flags


def transfer(lib: Library, upload: bool, pinned: bool) -> Line:
    on_device = lib.uniform((TRANSFER_COUNT,))
    on_host = lib.host_copy(on_device, pinned)
    target, source = (on_device, on_host) if upload else (on_host, on_device)
    return measure(lib, partial(lib.transfer, target, source))


def item(x: Array) -> Array:
    x.item()
    return x


CASES: dict[str, Case] = {
    "shapes.add.float32": lambda lib: add(lib, (count(lib),)),
    "shapes.add.float64": lambda lib: add_as(lib, "float64"),
    "shapes.add.float16": lambda lib: add_as(lib, "float16"),
    "shapes.add.int8": lambda lib: add_as(lib, "int8"),
    "shapes.add.odd": lambda lib: add(lib, (side(lib) - 1, side(lib) + 3)),
    "shapes.add.unaligned": lambda lib: addition(lib, vector(lib)[1:-2], vector(lib)[3:]),
    "shapes.add.inner": lambda lib: addition(lib, square(lib)[:, 1:-1], square(lib)[:, 2:]),
    "shapes.add.row": lambda lib: addition(lib, square(lib), lib.uniform((1, side(lib)))),
    "shapes.add.column": lambda lib: addition(lib, square(lib), lib.uniform((side(lib), 1))),
    "shapes.add.transposed": lambda lib: addition(lib, square(lib), square(lib).T),
    "shapes.add.64k": lambda lib: add(lib, (1 << 16,), SMALL_BATCH),
    "shapes.add.1m": lambda lib: add(lib, (1 << 20,), SMALL_BATCH),
    "shapes.cast": lambda lib: apply(lib, lambda x: lib.astype(x, "float16"), vector(lib)),
    "shapes.axpy": lambda lib: apply(lib, lib.axpy, 0.5, vector(lib), vector(lib)),
    "shapes.stencil": lambda lib: apply(lib, laplacian, box(lib)),
    "shapes.copy.reversed": lambda lib: apply(
        lib, lambda x: lib.contiguous(lib.xp.flip(x, (0,))), vector(lib)
    ),
    "shapes.copy.square": lambda lib: permuted_copy(lib, square(lib), (1, 0)),
    "shapes.copy.tall": lambda lib: permuted_copy(lib, shaped(lib, -1, 8), (1, 0)),
    "shapes.copy.wide": lambda lib: permuted_copy(lib, shaped(lib, 8, -1), (1, 0)),
    "shapes.copy.102": lambda lib: permuted_copy(lib, box(lib), (1, 0, 2)),
    "shapes.copy.210": lambda lib: permuted_copy(lib, box(lib), (2, 1, 0)),
    "shapes.copy.channels": lambda lib: permuted_copy(
        lib, lib.uniform((count(lib) >> 18, 224, 224, 3)), (0, 3, 1, 2)
    ),
    "shapes.sum.square0": lambda lib: summation(lib, square(lib), 0),
    "shapes.sum.square1": lambda lib: summation(lib, square(lib), 1),
    "shapes.sum.tall0": lambda lib: summation(lib, shaped(lib, -1, 8), 0),
    "shapes.sum.tall1": lambda lib: summation(lib, shaped(lib, -1, 8), 1),
    "shapes.sum.wide0": lambda lib: summation(lib, shaped(lib, 8, -1), 0),
    "shapes.sum.wide1": lambda lib: summation(lib, shaped(lib, 8, -1), 1),
    "shapes.sum.middle": lambda lib: summation(lib, box(lib), 1),
    "shapes.sum.64k": lambda lib: measure(lib, lib.uniform((1 << 16,)).sum, SMALL_BATCH),
    "shapes.sum.1m": lambda lib: measure(lib, lib.uniform((1 << 20,)).sum, SMALL_BATCH),
    "shapes.max": lambda lib: measure(lib, vector(lib).max),
    "shapes.argmax.all": lambda lib: measure(lib, vector(lib).argmax),
    "shapes.argmax.rows": lambda lib: measure(lib, partial(square(lib).argmax, 1)),
    "shapes.var": lambda lib: apply(lib, lib.variance, vector(lib)),
    "shapes.norm": lambda lib: apply(lib, lib.xp.linalg.norm, vector(lib)),
    "shapes.any": lambda lib: measure(lib, needle(lib).any),
    "shapes.count": lambda lib: apply(lib, lib.xp.count_nonzero, vector(lib) < 0.5),
    "shapes.upload.pageable": lambda lib: transfer(lib, upload=True, pinned=False),
    "shapes.upload.pinned": lambda lib: transfer(lib, upload=True, pinned=True),
    "shapes.download.pageable": lambda lib: transfer(lib, upload=False, pinned=False),
    "shapes.download.pinned": lambda lib: transfer(lib, upload=False, pinned=True),
    "shapes.item": lambda lib: apply(lib, item, lib.uniform((1,)), batch=SMALL_BATCH),
}
