"""A target as it applies to this run, with its figures and its verdict."""

from dataclasses import dataclass, field

from bench.contenders import Figure, Process
from bench.targets.target import REFERENCE_GPU, Target

GPU_ONLY_PEERS = ("CuPy", "cupy.fuse", "CUDA", "cuBLAS", "cuSOLVER")


@dataclass
class Row:
    target: Target
    #: None if the row needs a GPU and there is none.
    device: str | None
    #: Whether this is the hardware that the limit and the recorded figures are for.
    comparable: bool
    with_peers: bool
    figures: dict[str, Figure] = field(default_factory=dict)
    by_round: dict[str, list[Figure]] = field(default_factory=dict)

    def peers(self) -> tuple[str, ...]:
        if not self.with_peers:
            return ()
        if self.device == "gpu":
            return self.target.peers
        return self.target.cpu_peers or tuple(p for p in self.target.peers if p not in GPU_ONLY_PEERS)

    def processes(self) -> list[Process]:
        if self.device is None:
            return []
        target = self.target
        names = [name for name in (target.subject, *self.peers()) if name is not None]
        return [Process(name, self.device, target.threads, target.fresh_cache_after) for name in names]

    @property
    def ingot(self) -> Figure:
        return self.figures.get(self.target.subject or "", Figure())

    def record(self, contender: str, figure: Figure) -> None:
        """Takes a round's figure, unless it is of other work than Ingot's. The median round stands."""
        if figure.result and self.ingot.result and figure.result != self.ingot.result:
            figure = Figure(error=f"computed {figure.result} where Ingot computed {self.ingot.result}")
        rounds = self.by_round.setdefault(contender, [])
        rounds.append(figure)
        rounds.sort(key=lambda one: one.value or 0)
        failures = (one for one in rounds if one.value is None)
        self.figures[contender] = next(failures, rounds[len(rounds) // 2])

    def peer_values(self) -> dict[str, float]:
        values = {
            name: figure.value
            for name, figure in self.figures.items()
            if name != self.target.subject and figure.value is not None
        }
        if self.comparable and self.with_peers:
            values |= {f"{name} (recorded)": value for name, value in self.target.recorded.items()}
        return values

    def best_peer(self) -> tuple[str, float] | None:
        return min(self.peer_values().items(), key=lambda peer: peer[1], default=None)

    def ratio(self) -> float | None:
        """The best peer's time over Ingot's: above 1, Ingot is faster."""
        best = self.best_peer()
        return best[1] / self.ingot.value if best and self.ingot.value else None

    def failed(self) -> bool:
        return bool(self.ingot.error or self.ingot.missing)

    def verdict(self) -> str:
        target, value = self.target, self.ingot.value
        if self.device is None:
            return "no GPU"
        if self.failed():
            return "failed"
        if value is None or (target.limit is None and not target.margins):
            return ""
        if not self.comparable:
            return f"for {REFERENCE_GPU}"
        peers = self.peer_values()
        too_slow = any(
            value * margin > peers[name] for name, margin in target.margins.items() if name in peers
        )
        if too_slow or (target.limit is not None and value > target.limit):
            return "missed"
        return "met" if target.margins.keys() <= peers.keys() else "peer absent"


def place(target: Target, gpu: str | None, asked: str | None, with_peers: bool) -> Row:
    """Chooses a row's device, given the name of the GPU in use, if any, and the device asked for."""
    device: str | None
    if target.device == "cpu":
        device = "cpu"
    elif gpu is not None:
        device = "gpu"
    elif target.gpu_only or (target.device == "gpu" and asked != "cpu"):
        device = None
    else:
        device = "cpu"
    comparable = target.device != "gpu" or (gpu is not None and REFERENCE_GPU in gpu)
    return Row(target, device, comparable, with_peers)
