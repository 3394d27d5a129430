"""How each function's time and memory grow when its job is ten times as large."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from bench.contenders import Figure
from bench.sweep.entry import Entry
from bench.sweep.run import Row, Variant, measure, operand_names

SCALE = 10
#: Leaving the cache alone can cost a factor of three, and quadratic work would take 100.
MOST_TIME = 4 * SCALE
MOST_MEMORY = 1.5 * SCALE


@dataclass(frozen=True)
class Growth:
    function: str
    usual: Figure
    larger: Figure

    def time(self) -> float | None:
        return self.larger.value / self.usual.value if self.larger.value and self.usual.value else None

    def memory(self) -> float:
        """A mebibyte is added to both, since the pool's blocks hide less."""
        return (self.larger.peak_bytes + (1 << 20)) / (self.usual.peak_bytes + (1 << 20))

    def is_as_required(self) -> bool:
        time = self.time()
        return time is not None and time <= MOST_TIME and self.memory() <= MOST_MEMORY


def grow(entries: list[Entry], device: str, build: Path, seed: int) -> list[Growth]:
    # Not at the top, since the other benchmarks run without NumPy.
    from bench.sweep import operands

    figures = []
    for scale in (1, SCALE):
        rows = [Row(entry, Variant("large", "float32", strided=False)) for entry in entries]
        with tempfile.TemporaryDirectory() as scratch:
            # The CPU's sizes on either device: ten times the GPU's would need 60 GB of files.
            operands.write(Path(scratch, "large"), operand_names(entries), "cpu", "large", seed, scale)
            measure(rows, "Ingot", device, build, Path(scratch))
        figures.append([row.figures["Ingot"] for row in rows])
    return [Growth(entry.name, *pair) for entry, *pair in zip(entries, *figures, strict=True)]


def as_text(rows: list[Growth]) -> str:
    lines = [f"{'':34}{'time':>8}{'memory':>8}{'peak over operands and result':>31}"]
    for row in sorted(rows, key=lambda row: -(row.time() or float("inf"))):
        if (time := row.time()) is None:
            lines.append(f"{row.function:34}{row.larger.error or row.usual.error}")
            continue
        share = row.larger.peak_bytes / max(row.larger.bytes, 1)
        verdict = "" if row.is_as_required() else "  too much"
        lines.append(f"{row.function:34}{time:7.1f}x{row.memory():7.1f}x{share:30.1f}x{verdict}")
    within = sum(row.is_as_required() for row in rows)
    lines.append(
        f"{within} of {len(rows)} take at most {MOST_TIME}x the time and {MOST_MEMORY:g}x the memory"
    )
    return "\n".join(lines)
