"""The peers' side of math.cpp."""

import operator
from importlib import import_module
from typing import Any

from bench.areas.shapes import vector
from bench.peers.libraries import Library
from bench.peers.workload import Case, apply

SPECIAL_FUNCTIONS = {
    "numpy": "scipy.special",
    "cupy": "cupyx.scipy.special",
    "torch": "torch.special",
    "jax.numpy": "jax.scipy.special",
}


def special(lib: Library) -> Any:
    return import_module(SPECIAL_FUNCTIONS[lib.module])


CASES: dict[str, Case] = {
    "shapes.math.sin": lambda lib: apply(lib, lib.xp.sin, vector(lib)),
    "shapes.math.pow": lambda lib: apply(lib, operator.pow, vector(lib), vector(lib)),
    "shapes.math.remainder": lambda lib: apply(lib, operator.mod, vector(lib), vector(lib)),
    "shapes.math.erf": lambda lib: apply(lib, lib.erf, vector(lib)),
    "shapes.math.ndtri": lambda lib: apply(lib, special(lib).ndtri, vector(lib)),
    "shapes.math.lgamma": lambda lib: apply(lib, special(lib).gammaln, vector(lib)),
    "shapes.math.complex": lambda lib: apply(lib, lambda z: abs(lib.xp.exp(z)), vector(lib) * (1 + 3j)),
}
