"""Times a call on a peer, as harness/workload.cpp does on Ingot."""

import operator
from collections.abc import Callable
from functools import partial

from bench.peers.libraries import Array, Call, Library, Shape
from bench.peers.timing import Line, median_seconds

Case = Callable[[Library], Line]


def signature(result: Array) -> str:
    if isinstance(result, int):  # NumPy's count_nonzero
        return "int64()"
    dtype = str(result.dtype).removeprefix("torch.")
    return f"{'boolean' if dtype == 'bool' else dtype}{tuple(result.shape)}"


def measure(lib: Library, call: Call, batch: int = 1, check: Callable[[Array], None] | None = None) -> Line:
    """The median time of a call, waiting for the device once in `batch` calls."""

    def sample() -> Array:
        for _ in range(batch - 1):
            call()
        result = call()
        lib.wait(result)
        return result

    seconds = median_seconds(sample)
    result = sample()
    if check is not None:
        check(result)
    return {"value": seconds / batch, "result": signature(result)}


def apply(lib: Library, function: Callable[..., Array], *inputs: Array, batch: int = 1) -> Line:
    """Times a function of arrays, compiled if the library compiles."""
    return measure(lib, partial(lib.compile(function), *inputs), batch)


def addition(lib: Library, a: Array, b: Array, batch: int = 1) -> Line:
    return apply(lib, operator.add, a, b, batch=batch)


def permuted_copy(lib: Library, x: Array, order: Shape) -> Line:
    return apply(lib, lambda x: lib.contiguous(lib.permute(x, order)), x)


def expect_near(actual: float, expected: float, tolerance: float) -> None:
    if not abs(actual - expected) <= tolerance * max(1.0, abs(expected)):
        raise ValueError(f"wrong answer: {actual} where {expected} is expected")
