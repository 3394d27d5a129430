"""The peers' side of fusion.cpp, with the problems of harness/market.hpp."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from bench.peers.libraries import Array, Library
from bench.peers.timing import Line, seconds_of
from bench.peers.workload import Case, addition, apply, expect_near, measure, permuted_copy

RATE = 0.03
VOLATILITY = 0.2
LARGE = 1 << 27
SMALL = 4096
CPU_COUNT = 1 << 24
CALLS_BETWEEN_WAITS = 500


def pricer(xp: Any, erf: Callable[[Array], Array]) -> Callable[..., Array]:
    """The Black-Scholes price of a call, in the given module's functions."""
    root_half = math.sqrt(0.5)

    def cdf(x: Array) -> Array:
        return erf(x * root_half) * 0.5 + 0.5

    def price(spot: Array, strike: Array, years: Array) -> Array:
        spread = xp.sqrt(years) * VOLATILITY
        d1 = (xp.log(spot / strike) + years * (RATE + VOLATILITY * VOLATILITY / 2)) / spread
        return spot * cdf(d1) - strike * xp.exp(years * -RATE) * cdf(d1 - spread)

    return price


exact_price = pricer(math, math.erf)


def options(lib: Library, count: int) -> list[Array]:
    """Spots, strikes and years."""
    return [lib.uniform((count,)) * width + low for low, width in ((50, 100), (50, 100), (0.25, 2))]


def formula(lib: Library, count: int, batch: int = 1) -> Line:
    inputs = options(lib, count)

    def check(prices: Array) -> None:
        for i in (0, count // 3, count - 1):
            expect_near(float(prices[i]), exact_price(*(float(x[i]) for x in inputs)), 1e-4)

    return measure(lib, partial(lib.compile(pricer(lib.xp, lib.erf)), *inputs), batch, check)


def monte_carlo(lib: Library, paths: int) -> Line:
    def payoff(z: Array) -> Array:
        return lib.positive_part(lib.xp.exp(z * 0.2 + 0.01) * 100 - 100)

    def check(mean: Array) -> None:
        exact = math.exp(RATE) * exact_price(100, 100, 1)
        expect_near(float(mean), exact, 6 * 14.6 / math.sqrt(paths) / exact)  # six standard errors

    return measure(lib, lib.mean_over_normals(payoff, paths), check=check)


def repeated_addition(lib: Library, count: int) -> Line:
    return addition(lib, lib.uniform((count,)), lib.uniform((count,)), CALLS_BETWEEN_WAITS)


def first_call(lib: Library) -> Line:
    inputs = options(lib, LARGE)
    lib.wait(lib.compile(lambda a, b, c: lib.xp.tanh(a) * b + c)(*inputs))  # loads the compiler
    return {"value": seconds_of(lambda: lib.wait(lib.compile(pricer(lib.xp, lib.erf))(*inputs)))}


CASES: dict[str, Case] = {
    "F1": lambda lib: formula(lib, LARGE),
    "F2": lambda lib: formula(lib, SMALL, CALLS_BETWEEN_WAITS),
    "F3": lambda lib: repeated_addition(lib, SMALL),
    "F4": lambda lib: monte_carlo(lib, 1 << 28),
    "F5": lambda lib: apply(lib, lambda x: x.sum(), lib.uniform((LARGE,))),
    "F6": lambda lib: permuted_copy(lib, lib.uniform((96, 96, 96, 96)), (3, 1, 0, 2)),
    "F7.cold": first_call,
    "C1.formula": lambda lib: formula(lib, CPU_COUNT),
    "C1.paths": lambda lib: monte_carlo(lib, CPU_COUNT),
    "C2": lambda lib: repeated_addition(lib, 16),
}
