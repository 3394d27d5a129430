"""Timing, and the lines that a measuring process prints: the same as in harness/cases.cpp."""

import json
import time
from collections.abc import Callable, Iterable, Mapping

WARM_UP_SECONDS = 0.03
SAMPLING_SECONDS = 0.2
FEWEST_SAMPLES = 5
MOST_SAMPLES = 51

Line = Mapping[str, object]


def seconds_of(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def median_seconds(call: Callable[[], object]) -> float:
    call()  # may compile, so it does not count towards bringing the clocks up
    spent = 0.0
    while spent < WARM_UP_SECONDS:
        spent += seconds_of(call)
    samples: list[float] = []
    while len(samples) < FEWEST_SAMPLES or (len(samples) < MOST_SAMPLES and sum(samples) < SAMPLING_SECONDS):
        samples.append(seconds_of(call))
    return sorted(samples)[len(samples) // 2]


def print_lines(cases: Iterable[str], run: Callable[[str], Line]) -> None:
    """One line of JSON for each case. A case that throws costs only its own figure."""
    for case in cases:
        try:
            line = run(case)
        except Exception as failure:
            line = {"error": f"{type(failure).__name__}: {failure}"}
        print(json.dumps({"case": case, **line}), flush=True)
