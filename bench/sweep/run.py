"""Runs the rows of the sweep, on Ingot and on each peer."""

import json
import math
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from pathlib import Path

from bench.contenders import Figure, Process
from bench.sweep.catalogue import ENTRIES
from bench.sweep.entry import Entry

SIZES = ("small", "middling", "large")
PEERS = {"gpu": ("PyTorch", "CuPy", "JAX"), "cpu": ("NumPy",)}
#: Three samples unless they take longer than `patience`, and then more for `seconds`.
SAMPLING = {"most_samples": 25, "patience": 0.05, "seconds": 0.003}
#: For the sum of a result's magnitudes, beside Ingot's.
TOLERANCE = 2e-3


@dataclass(frozen=True)
class Variant:
    size: str
    type: str
    strided: bool

    def __str__(self) -> str:
        return f"{self.size} {self.type}{' strided' if self.strided else ''}"


@dataclass
class Row:
    entry: Entry
    variant: Variant
    figures: dict[str, Figure] = field(default_factory=dict)

    def case(self, folder: Path, sampling: dict[str, float]) -> str:
        variant = self.variant
        job = {
            "function": self.entry.name,
            "operands": self.entry.operands,
            "folder": str(folder / variant.size),
        }
        return "sweep." + json.dumps(job | {"type": variant.type, "strided": variant.strided} | sampling)

    def record(self, contender: str, figure: Figure) -> None:
        """Keeps a figure, unless it is of another answer than Ingot's."""
        own = self.figures.get("Ingot")
        if own and own.value is not None and figure.value is not None:
            sums = [json.loads(each.detail) or 0 for each in (figure, own)]
            agrees = not self.entry.repeats or math.isclose(*sums, rel_tol=TOLERANCE)
            if figure.result != own.result or not agrees:
                found = f"shape {figure.result} and size {sums[0]}, and Ingot's {own.result} and {sums[1]}"
                figure = Figure(error=f"its answer has {found}")
        self.figures[contender] = figure


def select(names: list[str]) -> list[Entry]:
    """A name selects a function, or a namespace such as fft."""

    def matches(entry: Entry, name: str) -> bool:
        return entry.name == name or entry.name.startswith((f"{name}::", f"{name} ("))

    for name in names:
        if not any(matches(entry, name) for entry in ENTRIES.values()):
            raise ValueError(f"the sweep has no function {name!r}; `sweep --list` shows them")
    return [entry for entry in ENTRIES.values() if not names or any(matches(entry, name) for name in names)]


def operand_names(entries: list[Entry]) -> set[str]:
    return {name.removesuffix("!") for entry in entries for name in entry.operands}


def compile_side_by_side(rows: list[Row], process: Process, build: Path, folder: Path) -> None:
    """Fills the library's disk cache. A function's rows share kernels, so one process has them all."""
    names = list(dict.fromkeys(row.entry.name for row in rows))
    workers = min(len(names), len(os.sched_getaffinity(0)), 16)
    shares = [
        [row.case(folder, SAMPLING | {"most_samples": 0}) for row in rows if row.entry.name in own]
        for own in (set(names[first::workers]) for first in range(workers))
    ]
    with ThreadPoolExecutor(workers) as pool:
        list(pool.map(partial(process.run, build), shares))


def measure(rows: list[Row], contender: str, device: str, build: Path, folder: Path) -> None:
    process = Process(contender, device)
    # JAX has no views.
    rows = [row for row in rows if not (contender == "JAX" and row.variant.strided)]
    # Compiling takes far longer than timing, and PyTorch does next to none.
    if device == "gpu" and contender != "PyTorch":
        compile_side_by_side(rows, process, build, folder)
    figures = process.run(build, [row.case(folder, SAMPLING) for row in rows])
    for row in rows:
        row.record(contender, figures[row.case(folder, SAMPLING)])


def sweep(
    entries: list[Entry],
    peers: tuple[str, ...],
    device: str,
    build: Path,
    seed: int,
    sizes: tuple[str, ...] = SIZES,
) -> Iterator[list[Row]]:
    """Gives the rows so far, after each contender."""
    # Not at the top, since the other benchmarks run without NumPy.
    from bench.sweep import operands

    rows = [
        Row(entry, Variant(size, precision, strided))
        for size, precision, strided, entry in product(sizes, ("float32", "float64"), (False, True), entries)
    ]
    with tempfile.TemporaryDirectory() as scratch:
        for size in sizes:
            operands.write(Path(scratch, size), operand_names(entries), device, size, seed)
        for contender in ("Ingot", *peers):
            start = time.monotonic()
            measure(rows, contender, device, build, Path(scratch))
            print(f"{contender} on the {device}: {time.monotonic() - start:.1f} s", file=sys.stderr)
            yield rows
