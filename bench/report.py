"""Rows as a table for the terminal, a Markdown table, and JSON."""

import os
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

from bench.rows import Row

COLUMNS = ("Id", "Work", "Device", "Ingot", "GB/s", "Best peer", "Peer GB/s", "Ratio", "Target", "Verdict")


def quantity(value: float | None, unit: str) -> str:
    if value is None:
        return ""
    if unit == "bytes":
        return f"{value:,.0f} B"
    if unit == "inputs":
        return f"{value:.2f}x"
    rounded = float(f"{value:.3g}")
    for name, size, least in (("s", 1, 1), ("ms", 1e-3, 1e-4), ("us", 1e-6, 1e-6)):
        if rounded >= least:
            return f"{rounded / size:g} {name}"
    return f"{rounded / 1e-9:g} ns"


def bandwidth(moved: int, seconds: float | None) -> str:
    """Blank where a call moves too little for bandwidth to be what is measured."""
    return f"{moved / seconds / 1e9:,.1f}" if seconds and moved > 1 << 16 else ""


def goal(row: Row) -> str:
    """The limit, or each margin with the one reached in brackets."""
    target, value, peers = row.target, row.ingot.value, row.peer_values()
    margins = [
        f"{margin:.3g}x {name}" + (f" ({peers[name] / value:.2f})" if value and name in peers else "")
        for name, margin in target.margins.items()
    ]
    return ", ".join(filter(None, [quantity(target.limit, target.unit), *margins]))


def cells(row: Row) -> tuple[str, ...]:
    target, ingot, best, ratio = row.target, row.ingot, row.best_peer(), row.ratio()
    return (
        target.id,
        target.work,
        row.device or "",
        quantity(ingot.value, target.unit),
        bandwidth(ingot.bytes, ingot.value),
        f"{quantity(best[1], target.unit)} {best[0]}" if best else "",
        bandwidth(ingot.bytes, best[1]) if best else "",
        f"{ratio:.2f}x" if ratio else "",
        goal(row),
        row.verdict(),
    )


def grid(rows: list[Row], without: tuple[str, ...] = ()) -> list[tuple[str, ...]]:
    """The heading and the cells, padded, less the columns that are empty."""
    columns = [c for c in zip(COLUMNS, *map(cells, rows), strict=True) if any(c[1:]) and c[0] not in without]
    padded = [[cell.ljust(max(map(len, column))) for cell in column] for column in columns]
    return list(zip(*padded, strict=True))


def notes(rows: list[Row]) -> list[str]:
    """Why each absent figure is absent, with one line for each cause."""
    causes: dict[tuple[str, str], list[str]] = {}
    for row in rows:
        for name, figure in row.figures.items():
            if cause := figure.error or figure.missing:
                causes.setdefault((name, " ".join(cause.split())[:300]), []).append(row.target.id)
    return [
        f"{name} on {', '.join(ids) if len(ids) <= 4 else f'{len(ids)} rows'}: {cause}"
        for (name, cause), ids in causes.items()
    ]


def details(rows: list[Row]) -> list[str]:
    return [
        f"{row.target.id}, {name}: {figure.detail}"
        for row in rows
        for name, figure in row.figures.items()
        if figure.detail
    ]


def as_text(rows: list[Row]) -> str:
    table = ["  ".join(line).rstrip() for line in grid(rows, without=("Work",))]
    return "\n".join(table + details(rows) + notes(rows))


def as_markdown(rows: list[Row]) -> str:
    heading, *body = grid(rows)
    lines = [heading, tuple("-" * len(cell) for cell in heading), *body]
    table = "".join(f"| {' | '.join(line)} |\n" for line in lines)
    return table + "".join(f"\n{note}\n" for note in details(rows) + notes(rows))


def as_record(row: Row) -> Mapping[str, object]:
    target, best = row.target, row.best_peer()
    figures = {
        name: {key: value for key, value in asdict(figure).items() if value or isinstance(value, float)}
        for name, figure in row.figures.items()
    }
    return {
        "id": target.id,
        "work": target.work,
        "device": row.device,
        "unit": target.unit,
        "ingot": figures.pop(target.subject or "", None),
        "peers": figures,
        "recorded": dict(target.recorded),
        "best_peer": best[0] if best else None,
        "ratio": row.ratio(),
        "limit": target.limit,
        "margins": dict(target.margins),
        "verdict": row.verdict() or None,
    }


def write_by_rename(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_text(text, encoding="utf-8")
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
