"""The peers' side of random.cpp. The libraries share few names here, so each has a table."""

from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from typing import Any

from bench.peers.libraries import Array, Library
from bench.peers.timing import Line
from bench.peers.workload import Case, measure

#: From a number of draws to the draws.
Samplers = dict[str, Callable[[int], Array]]

WIDE = 10**12


@cache
def scipy_sobol(dimensions: int) -> Callable[[int], Array]:
    points = import_module("scipy.stats.qmc").Sobol(dimensions)
    return lambda n: points.reset().random(n // dimensions)


def shared_samplers(rng: Any) -> Samplers:
    """Those that NumPy and CuPy spell alike."""
    return {
        "normal64": rng.standard_normal,
        "exponential": partial(rng.standard_exponential, dtype="float32"),
        "poisson4": partial(rng.poisson, 4),
        "poisson100": partial(rng.poisson, 100),
    }


def numpy_samplers(lib: Library) -> Samplers:
    rng = lib.generator
    return shared_samplers(rng) | {
        "int32": partial(rng.integers, 0, 1000, dtype="int32"),
        "int64": partial(rng.integers, 0, WIDE),
        "bernoulli": lambda n: rng.random(n) < 0.3,
        "permutation": lambda n: rng.permutation(n // 4),
        "sobol2": lambda n: scipy_sobol(2)(n),
        "sobol128": lambda n: scipy_sobol(128)(n),
    }


def cupy_samplers(lib: Library) -> Samplers:
    rng = lib.generator
    return shared_samplers(rng) | {
        "int32": partial(rng.randint, 0, 1000, dtype="int32"),
        "int64": partial(rng.randint, 0, WIDE, dtype="int64"),
        "bernoulli": lambda n: rng.random_sample(n) < 0.3,
        "permutation": lambda n: rng.permutation(n // 4).astype("int64", copy=False),
    }


def torch_samplers(lib: Library) -> Samplers:
    torch = lib.xp

    def blank(n: int, dtype: str) -> Array:
        return torch.empty(n, dtype=getattr(torch, dtype), device="cuda" if lib.on_gpu else "cpu")

    def poisson(mean: float, n: int) -> Array:
        return torch.poisson(blank(n, "float32").fill_(mean)).long()

    return {
        "normal64": lambda n: blank(n, "float64").normal_(),
        "exponential": lambda n: blank(n, "float32").exponential_(),
        "int32": lambda n: blank(n, "int32").random_(0, 1000),
        "int64": lambda n: blank(n, "int64").random_(0, WIDE),
        "bernoulli": lambda n: blank(n, "bool").bernoulli_(0.3),
        "poisson4": partial(poisson, 4),
        "poisson100": partial(poisson, 100),
        "permutation": lambda n: torch.randperm(n // 4, out=blank(n // 4, "int64")),
    }


SAMPLERS = {"numpy": numpy_samplers, "cupy": cupy_samplers, "torch": torch_samplers}


def count(lib: Library) -> int:
    return 1 << 26 if lib.on_gpu else 1 << 24


def stored(name: str, lib: Library) -> Line:
    sampler = SAMPLERS[lib.module](lib).get(name)
    if sampler is None:
        return {"missing": f"{lib.module} has no such sampler on this device"}
    return measure(lib, partial(sampler, count(lib)))


def normals(lib: Library) -> Line:
    return measure(lib, partial(lib.normal, (count(lib),)))


NAMES = "normal64 exponential int32 int64 bernoulli poisson4 poisson100 permutation sobol2 sobol128"

CASES: dict[str, Case] = {
    "A6": lambda lib: measure(lib, partial(lib.normal, (1 << 27,))),
    "shapes.draw.uniform": lambda lib: measure(lib, partial(lib.uniform, (count(lib),))),
    "shapes.draw.normal": normals,
    "shapes.draw.xorwow": normals,
    **{f"shapes.draw.{name}": partial(stored, name) for name in NAMES.split()},
}
