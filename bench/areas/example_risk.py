"""torch.compile's side of example_risk.cpp: the quicker of two ways to build the Brownian bridge.

Its Sobol points are made on the device, as the exclusive or of two tables that are ready beforehand. Sums
over the assets are written out, so that the compiler joins them to the draws.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from bench.peers.libraries import Array, Library
from bench.peers.timing import Line
from bench.peers.workload import Case, expect_near, measure

TAIL = 0.01
PUT_STRIKE = 0.9
SHARES, PUTS, ASIAN_CALLS = 100, -150, -80
PERIOD = 1024
DAY = 1 / 252


def bisections(days: int) -> list[tuple[int, int, int]]:
    spans = [(0, days)]
    steps = []
    for first, last in spans:  # it grows
        if last - first > 1:
            middle = (first + last) // 2
            steps.append((first, middle, last))
            spans += [(first, middle), (middle, last)]
    return steps


def bridged(draws: Array, steps: list[tuple[int, int, int]]) -> list[Array]:
    """The motion on each day."""
    days = len(steps) + 1
    known = {0: 0.0, days: math.sqrt(days * DAY) * draws[0]}
    for rank, (first, middle, last) in enumerate(steps, 1):
        share = (middle - first) / (last - first)
        deviation = math.sqrt(share * (last - middle) * DAY)
        known[middle] = (1 - share) * known[first] + share * known[last] + deviation * draws[rank]
    return [known[day] for day in range(1, days + 1)]


def sobol_tables(torch: Any, dimensions: int, paths: int) -> tuple[Array, Array]:
    """Coordinate d of point PERIOD i + j is high[d, i] ^ low[d, j], in 30 bits."""
    engine = torch.quasirandom.SobolEngine(dimensions, scramble=True, seed=1)

    def table(indices: Array) -> Array:
        gray = indices ^ (indices >> 1)
        words = torch.zeros(dimensions, len(indices), dtype=torch.int64)
        for bit in range(int(gray.max()).bit_length()):
            words ^= engine.sobolstate[:, bit, None] * (gray >> bit & 1)
        return words

    high = table(torch.arange(0, paths, PERIOD)) ^ engine.shift[:, None]
    return high.int(), table(torch.arange(PERIOD)).int()


def risk(lib: Library, assets: int, days: int, paths: int) -> Line:
    torch = lib.xp
    paths = paths if lib.on_gpu else min(paths, 1 << 16)
    device = lib.uniform((1,)).device
    number = torch.arange(assets, device=device)[:, None]
    volatility = 0.15 + number * (0.3 / (assets - 1))
    correlation = 0.7 ** (number - number.T).abs()
    steps = bisections(days)
    bridge = torch.stack(bridged(torch.eye(days, device=device), steps))
    years = DAY * torch.arange(1, days + 1, device=device).view(-1, 1, 1)
    high, low = (t.to(device).view(days, assets, -1) for t in sobol_tables(torch, days * assets, paths))

    def normals(asset: int) -> Array:
        centred = ((high[:, asset, :, None] ^ low[:, asset, None]) - (1 << 29)).float() + 0.5
        return math.sqrt(2) * torch.erfinv(centred.flatten(1) * (2.0**-29 * (1 - 2.0**-24)))

    def mixed_normals(mixing: Array) -> Array:
        z = [normals(j) for j in range(assets)]
        return torch.stack([sum(mixing[i, j] * z[j] for j in range(i + 1)) for i in range(assets)], 1)

    def holdings(last: Array, average: Array) -> Array:
        deviation = volatility * math.sqrt(1 - days * DAY)
        d = (math.log(PUT_STRIKE) - last) / deviation + deviation / 2
        put = PUT_STRIKE * torch.special.ndtr(d) - last.exp() * torch.special.ndtr(d - deviation)
        return SHARES * last.exp() + PUTS * put + ASIAN_CALLS * (average - 1).clamp_min(0)

    def by_matrix(draws: Array) -> Array:
        logs = (bridge @ draws.flatten(1)).view(draws.shape) - volatility**2 / 2 * years
        return holdings(logs[-1], logs.exp().mean(0))

    def day_by_day(draws: Array) -> Array:
        drift = volatility**2 / 2
        logs = [motion - drift * (day * DAY) for day, motion in enumerate(bridged(draws, steps), 1)]
        return holdings(logs[-1], sum(log.exp() for log in logs) / days)

    draw = lib.compile(mixed_normals)
    forms = {"a matrix": lib.compile(by_matrix), "unrolled": lib.compile(day_by_day)}

    def figures(form: Callable[[Array], Array]) -> Array:
        values = form(draw(volatility * torch.linalg.cholesky_ex(correlation).L)).sum(0)[:paths]
        worst = values.topk(round(TAIL * paths), largest=False, sorted=False).values
        today = values.mean()
        return torch.stack([today, today - worst.max(), today - worst.mean()]).cpu().double()

    def check(found: Array) -> None:
        """With no drift, each holding is worth today what it is on average. The calls' worth is estimated."""
        sigma, ndtr = volatility.double().cpu(), torch.special.ndtr
        d = math.log(PUT_STRIKE) / sigma + sigma / 2
        put = PUT_STRIKE * ndtr(d) - ndtr(d - sigma)
        call = sigma * math.sqrt(DAY * (days + 1) * (2 * days + 1) / (12 * math.pi * days))
        expect_near(float(found[0]), float((SHARES + PUTS * put + ASIAN_CALLS * call).sum()), 1e-3)

    lines: list[dict[str, Any]] = [
        {**measure(lib, partial(figures, form), check=check), "detail": f"{name}: {figures(form).tolist()}"}
        for name, form in forms.items()
    ]
    return min(lines, key=lambda line: line["value"])


CASES: dict[str, Case] = {
    "E3": lambda lib: risk(lib, 8, 63, 1 << 21),
    "E3.small": lambda lib: risk(lib, 8, 63, 1 << 17),
    "E3.wide": lambda lib: risk(lib, 20, 10, 3_000_000),
}
