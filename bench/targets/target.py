"""What a row measures, against whom, and what counts as met."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

MS = 1e-3
US = 1e-6

#: The limits and recorded figures of GPU rows hold on this card alone.
REFERENCE_GPU = "H100"


@dataclass(frozen=True)
class Target:
    #: Dots group ids: "C1" selects "C1.formula". After a slash comes a variant of the same case.
    id: str
    work: str
    #: "any" is the best device there is, and needs no GPU.
    device: Literal["gpu", "cpu", "any"] = "gpu"
    peers: tuple[str, ...] = ()
    #: The peers when the row runs on the CPU, if they differ.
    cpu_peers: tuple[str, ...] | None = None
    #: Met if Ingot's figure is at most this.
    limit: float | None = None
    #: Met if Ingot is so many times as fast as each of these peers.
    margins: Mapping[str, float] = field(default_factory=dict)
    #: Peers that are not run here, with their figures from the reference GPU's host.
    recorded: Mapping[str, float] = field(default_factory=dict)
    #: "inputs" is memory as a multiple of the input's.
    unit: Literal["seconds", "bytes", "inputs"] = "seconds"
    #: The contender that gives Ingot's figure; None for a row that only gives context.
    subject: str | None = "Ingot"
    threads: int | None = None
    #: If set, the row has a process and an empty kernel cache to itself, after these cases ran on that cache.
    fresh_cache_after: tuple[str, ...] | None = None
    #: Whether the row means nothing without a GPU.
    gpu_only: bool = False
    #: The name of the programs' case, where the id does not spell the problem out.
    problem: str | None = None
    #: How often each contender's process runs, for rows whose margin is less than they move between runs.
    rounds: int = 1

    @property
    def case(self) -> str:
        return self.problem or self.id.partition("/")[0]


EAGER = ("PyTorch", "CuPy")
UNFUSED = (*EAGER, "torch.compile", "JAX")


def shape(name: str, work: str, gpu_only: bool = False) -> Target:
    return Target(f"shapes.{name}", work, "any", EAGER, cpu_peers=("NumPy",), gpu_only=gpu_only)
