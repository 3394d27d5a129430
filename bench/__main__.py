"""Times Ingot beside its peers, and says which targets it meets."""

import argparse
import json
import platform
import subprocess
import sys
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from bench import report
from bench.contenders import ROOT, Process
from bench.rows import Row, place
from bench.sweep import growth, ranking
from bench.sweep import run as sweep
from bench.targets import EXTRAS, TARGETS, select


def command_line() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="scripts/bench",
        description=__doc__,
        epilog="The status is 1 if Ingot fails a case or answers wrongly. A missed target is not a failure.",
    )
    add = parser.add_argument
    add(
        "ids",
        nargs="*",
        help="such as F1, C1.paths, F or shapes; by default every target. "
        "`sweep [FUNCTION...]` times the public functions instead, "
        "and `growth [FUNCTION...]` does so again at ten times the size",
    )
    add("--list", action="store_true", help="list the ids and stop")
    add("--device", choices=("cpu", "gpu"), help="by default the GPU if there is one; cpu runs GPU rows too")
    add("--no-peers", action="store_true", help="time Ingot alone")
    add("--no-build", action="store_true", help="use the programs already in the build folder")
    add(
        "--build-dir", type=Path, default=ROOT / "build" / "bench", metavar="DIR", help="default: build/bench"
    )
    add("--output", type=Path, metavar="FILE", help="where the JSON goes; default: bench.json in DIR")
    add("--markdown", type=Path, metavar="FILE", help="write the table there too")
    add("--seed", type=int, default=1, help="of the sweep's shapes and values")
    add(
        "--peer",
        action="append",
        choices=sweep.PEERS["gpu"] + sweep.PEERS["cpu"],
        help="for the sweep, in place of the device's own",
    )
    add("--chart", type=Path, metavar="FILE", help="where the sweep's SVG goes")
    return parser


def build_programs(build: Path) -> None:
    subprocess.run(["bash", "-c", "source scripts/common.sh && fetch_wheels", "bench"], cwd=ROOT)
    steps = (
        ["scripts/setup", "build", "mpi", "bench"],
        ["cmake", "--preset", "release", "-B", str(build), "-DINGOT_BENCH=ON", "--log-level=WARNING"],
        ["cmake", "--build", str(build), "--target", "ingot_benchmarks"],
    )
    for step in steps:
        if subprocess.run(step, cwd=ROOT, stdout=sys.stderr).returncode != 0:
            sys.exit("bench: the build failed")


def describe(build: Path, device: str | None) -> dict[str, str]:
    figure = Process("Ingot", device).run(build, ["about"])["about"]
    if not figure.about:
        sys.exit(f"bench: cannot run Ingot from {build}: {figure.error or figure.missing}")
    return figure.about


def measure(rows: list[Row], build: Path, software: dict[str, dict[str, str]]) -> Iterator[None]:
    """Fills in the rows and `software`, pausing after each process. Processes never overlap."""
    for turn in range(max((row.target.rounds for row in rows), default=0)):
        plan: dict[Process, list[Row]] = {}
        for row in rows:
            for process in row.processes() if turn < row.target.rounds else ():
                plan.setdefault(process, []).append(row)
        # Ingot goes first, so that each peer's result can be held against its own. Rounds then alternate.
        order = sorted(plan, key=lambda process: process.contender != "Ingot")
        for process in reversed(order) if turn % 2 else order:
            start = time.monotonic()
            cases = [row.target.case for row in plan[process]]
            figures = process.run(build, ["about", *cases])
            for row in plan[process]:
                row.record(process.contender, figures[row.target.case])
            if process.contender != "Ingot" and figures["about"].about:
                software[process.contender] = figures["about"].about
            spent = time.monotonic() - start
            print(
                f"{process.contender} on the {process.device}: {len(cases)} in {spent:.1f} s", file=sys.stderr
            )
            yield


def prepare(options: argparse.Namespace) -> tuple[Path, dict[str, str]]:
    """The build folder, and what Ingot says of the device that it will use."""
    build = options.build_dir.resolve()
    if not options.no_build:
        build_programs(build)
    best = describe(build, options.device)
    if best["device"] not in ("cpu", "gpu:0"):
        sys.exit("bench: the peers use the first GPU; choose another with CUDA_VISIBLE_DEVICES")
    return build, best


def sweep_functions(parser: argparse.ArgumentParser, options: argparse.Namespace) -> int:
    try:
        entries = sweep.select(options.ids[1:])
    except ValueError as unknown:
        parser.error(str(unknown))
    if options.list:
        print(*(entry.name for entry in entries), sep="\n")
        return 0
    if options.seed < 0 or options.markdown:
        parser.error("the sweep takes a seed from 0 up, and writes no Markdown")
    build, best = prepare(options)
    device = best["device"].partition(":")[0]
    if options.ids[0] == "growth":
        grown = growth.grow(entries, device, build, options.seed)
        print(f"{best['name']}, seed {options.seed}\n{growth.as_text(grown)}")
        return int(any(row.time() is None for row in grown))
    peers = () if options.no_peers else tuple(options.peer or sweep.PEERS[device])
    output = options.output or build / "sweep.json"
    for rows in sweep.sweep(entries, peers, device, build, options.seed):
        document = {"hardware": best, "seed": options.seed, "rows": ranking.as_records(rows)}
        report.write_by_rename(output, json.dumps(document, indent=1) + "\n")
    print(f"{best['name']}, seed {options.seed}\n{ranking.as_text(rows)}")
    if options.chart:
        title = f"Ingot's speed over the best of {', '.join(peers)}, on {best['name']}"
        report.write_by_rename(options.chart, ranking.as_chart(rows, title))
    print(f"Every figure is in {output}")
    return int(any(row.figures["Ingot"].value is None for row in rows))


def main() -> int:
    parser = command_line()
    options = parser.parse_intermixed_args()
    if options.ids[:1] in (["sweep"], ["growth"]):
        return sweep_functions(parser, options)
    try:
        targets = select(options.ids)
    except ValueError as unknown:
        parser.error(str(unknown))
    if options.list:
        for target in targets if options.ids else TARGETS + EXTRAS:
            print(f"{target.id:25} {target.work}")
        return 0

    build, best = prepare(options)
    hardware = {"cpu": best} if best["device"] == "cpu" else {"cpu": describe(build, "cpu"), "gpu": best}
    gpu = hardware["gpu"]["name"] if "gpu" in hardware else None
    rows = [place(target, gpu, options.device, not options.no_peers) for target in targets]

    software = {"Ingot": {"version": best["version"]}, "Python": {"version": platform.python_version()}}
    run = {
        "date": datetime.now(UTC).isoformat(timespec="seconds"),
        "hardware": hardware,
        "software": software,
    }
    output = options.output or build / "bench.json"

    def save(complete: bool) -> None:
        document = {**run, "complete": complete, "rows": [report.as_record(row) for row in rows]}
        report.write_by_rename(output, json.dumps(document, indent=2) + "\n")

    for _ in measure(rows, build, software):
        save(complete=False)  # an interrupted run keeps what it has
    print(f"{gpu or 'No GPU in use'}; {hardware['cpu']['name']}, {hardware['cpu']['processors']} threads")
    print(report.as_text(rows))
    save(complete=True)
    if options.markdown:
        report.write_by_rename(options.markdown, report.as_markdown(rows))
    print(f"Every figure is in {output}")
    return int(any(row.failed() for row in rows))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except OSError as failure:
        sys.exit(f"bench: {failure}")
