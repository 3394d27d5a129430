"""Starts the process of a contender (Ingot or a peer) and reads what it prints."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROCESS_SECONDS = 600

PROGRAMS = {
    "Ingot": "ingot_bench",
    "Eigen": "ingot_bench_eigen",
    "plain loop": "ingot_bench_loop",
    "std::sort": "ingot_bench_standard",
    "OpenBLAS": "ingot_bench_openblas",
    "LAPACK loop": "ingot_bench_lapack_loop",
    "LAPACK": "ingot_bench_lapack",
    "SuiteSparse": "ingot_bench_suitesparse",
    "MUMPS": "ingot_bench_mumps",
    "hypre": "ingot_bench_hypre",
    "Ingot on ranks": "ingot_bench_ranks",
    "direct calls": "ingot_bench_rank_engines",
    "cuSOLVERMg": "ingot_bench_cusolvermg",
    "OpenJPEG": "ingot_bench_openjpeg",
    "nvJPEG2000": "ingot_bench_nvjpeg2k",
    "oneDNN": "ingot_bench_onednn",
    "FFTW": "ingot_bench_fftw",
    "FFTW measured": "ingot_bench_fftw_measured",
    "cuSOLVER": "ingot_bench_cusolver",
    "cuDSS": "ingot_bench_cudss",
    "cuDSS threaded": "ingot_bench_cudss_threaded",
    "CUDA": "ingot_bench_cuda",
    "cuBLAS": "ingot_bench_cublas",
    "cuRAND": "ingot_bench_curand",
    "cuSPARSE": "ingot_bench_cusparse",
    "nvJPEG": "ingot_bench_nvjpeg",
    "libjpeg-turbo": "ingot_bench_libjpeg",
}


@dataclass(frozen=True)
class Figure:
    """One contender's outcome on one case: a value, or why there is none."""

    value: float | None = None
    result: str = ""
    bytes: int = 0
    detail: str = ""
    peak_bytes: int = 0
    error: str = ""
    missing: str = ""
    about: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Process:
    """Rows with equal processes are measured in one."""

    contender: str
    #: None leaves the choice to Ingot.
    device: str | None
    threads: int | None = None
    fresh_cache_after: tuple[str, ...] | None = None

    def command(self, build: Path) -> list[str]:
        if self.contender in PROGRAMS:
            return [str(build / "bin" / PROGRAMS[self.contender])]
        if self.contender == "g++":
            return [sys.executable, "-m", "bench.build_time", str(build)]
        if self.contender in ("ingot", "a script"):
            return [sys.executable, "-m", "bench.commands", self.contender, str(build)]
        return [sys.executable, "-m", "bench.peers", self.contender, str(self.device)]

    def launcher(self) -> list[str]:
        """What goes before the command. Distributions build hypre without threads, so it gets ranks."""
        if self.contender not in ("hypre", "Ingot on ranks", "direct calls"):
            return []
        ranks = self.threads or os.environ.get("OMP_NUM_THREADS") or len(os.sched_getaffinity(0))
        options = "--allow-run-as-root --oversubscribe --bind-to none --mca pml ob1 --mca btl self,vader"
        return ["mpirun", "-n", str(ranks), *options.split(), "-x", "OMP_NUM_THREADS=1"]

    def environment(self, scratch: str) -> dict[str, str]:
        # A pool of compiler processes would still be starting while torch.compile is timed.
        settings = {"XLA_PYTHON_CLIENT_PREALLOCATE": "false", "TORCHINDUCTOR_COMPILE_THREADS": "1"}
        # As Ingot and CuPy do, JAX keeps what it compiles.
        settings["JAX_COMPILATION_CACHE_DIR"] = str(ROOT / ".cache" / "jax")
        settings["JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS"] = "0"
        if self.device is not None:
            settings["INGOT_DEVICE"] = self.device
        if self.threads is not None:
            settings["OMP_NUM_THREADS"] = str(self.threads)
        if self.fresh_cache_after is not None:
            # The driver has a cache too, which NVRTC uses.
            settings |= {"INGOT_CACHE_DIR": scratch, "CUDA_CACHE_DISABLE": "1"}
            settings["JAX_ENABLE_COMPILATION_CACHE"] = "false"
        return os.environ | settings

    def run(self, build: Path, cases: list[str]) -> dict[str, Figure]:
        """A figure for every case. After a crash, the cases not yet reached get a new process."""
        command = self.command(build)
        if not Path(command[0]).is_file():
            return dict.fromkeys(cases, Figure(missing=f"{Path(command[0]).name} is not built"))
        command = self.launcher() + command
        if shutil.which(command[0]) is None:
            return dict.fromkeys(cases, Figure(missing=f"{command[0]} cannot be run"))
        figures: dict[str, Figure] = {}
        with tempfile.TemporaryDirectory() as scratch:
            environment = self.environment(scratch)
            for earlier in self.fresh_cache_after or ():
                attempt(command, [earlier], environment)
            while waiting := [case for case in cases if case not in figures]:
                figures |= attempt(command, waiting, environment)
        return figures


def parse(output: bytes) -> Iterator[tuple[str, Figure]]:
    for line in output.splitlines():
        if line.startswith(b"{") and line.endswith(b"}") and b'"case"' in line:  # libraries print too
            fields = json.loads(line)
            yield fields.pop("case"), Figure(**fields)


def attempt(command: list[str], cases: list[str], environment: dict[str, str]) -> dict[str, Figure]:
    """The figures that one process gives, and an error for the case that it died in."""
    try:
        done = subprocess.run(
            [*command, *cases], cwd=ROOT, env=environment, capture_output=True, timeout=PROCESS_SECONDS
        )
    except subprocess.TimeoutExpired as expired:
        late = Figure(error=f"its process was stopped after {PROCESS_SECONDS} s")
        return dict.fromkeys(cases, late) | dict(parse(expired.stdout or b""))
    figures = dict(parse(done.stdout))
    if unreported := [case for case in cases if case not in figures]:
        last_words = done.stderr.decode(errors="replace").strip()[-500:]
        death = Figure(error=f"ended with status {done.returncode}. {last_words}".strip())
        figures |= dict.fromkeys(unreported[:1] if figures else unreported, death)
    return figures
