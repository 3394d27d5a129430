"""python3 -m bench.build_time BUILD_DIR CASE ...: times g++ on user_program.cpp, on two cores."""

import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from bench.peers.timing import Line, print_lines, seconds_of

HERE = Path(__file__).resolve().parent
BUILDS = 3


def call(*command: str | Path) -> str:
    environment = os.environ | {"CCACHE_DISABLE": "1"}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RuntimeError(f"{command[0]} ended with status {done.returncode}: {done.stderr or done.stdout}")
    return done.stdout


def time_build(libraries: Path) -> Line:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "program"
        source = (HERE / "user_program.cpp", "-I", HERE.parent / "include")
        link = ("-L", libraries, "-lingot", "-Xlinker", f"-rpath={libraries}", "-o", program)
        times = [seconds_of(lambda: call("g++", "-std=c++20", "-O2", *source, *link)) for _ in range(BUILDS)]
        call(program)  # it checks its own answers
    return {"value": statistics.median(times)}


def main(build: str, *cases: str) -> None:
    def run(case: str) -> Line:
        if case == "about":
            return {"about": {"version": call("g++", "-dumpfullversion").strip()}}
        return time_build(Path(build) / "lib")

    print_lines(cases, run)


if __name__ == "__main__":
    main(*sys.argv[1:])
