"""Every row of the benchmark. Each area has a file with two lists of them."""

from bench.targets import (
    algorithms,
    archives,
    convolutions,
    fourier,
    fusion,
    grids,
    iterative,
    layer_rows,
    photographs,
    products,
    programs,
    resizing,
    solvers,
    sparse,
    wavelets,
)
from bench.targets.target import Target

AREAS = (
    fusion,
    algorithms,
    products,
    solvers,
    fourier,
    sparse,
    iterative,
    resizing,
    convolutions,
    layer_rows,
    photographs,
    wavelets,
    grids,
    archives,
    programs,
)
TARGETS: list[Target] = [target for area in AREAS for target in area.TARGETS]
#: Run only when named. Unless said otherwise: float32, n = 2^26 elements on a GPU and 2^24 on the CPU.
EXTRAS: list[Target] = [target for area in AREAS for target in area.EXTRAS]


def matches(target: Target, name: str) -> bool:
    """An id selects itself and what is grouped under it; an area's letter selects its ids."""
    own, name = target.id.lower(), name.lower()
    return own == name or own.startswith((f"{name}.", f"{name}/")) or (own[0] == name and own[1].isdigit())


def select(names: list[str]) -> list[Target]:
    rows = TARGETS + EXTRAS
    for name in names:
        if not any(matches(target, name) for target in rows):
            raise ValueError(f"no benchmark has the id {name!r}; --list shows them")
    return [target for target in rows if any(matches(target, name) for name in names)] if names else TARGETS
