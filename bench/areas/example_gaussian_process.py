"""examples/gaussian_process in PyTorch."""

import math

from bench.peers.libraries import Array, Library, TorchCompile
from bench.peers.timing import Line
from bench.peers.workload import Case, expect_near, measure

NOISE = 0.1


def regression(lib: Library, readings: int, places: int, dimensions: int, dtype: str) -> Line:
    torch = lib.xp
    if not lib.on_gpu:
        readings, places = readings // 8, places // 8
    scale = math.sqrt(5) / (0.25 * dimensions)

    def surface(x: Array) -> Array:
        return (6 * x.mean(1)).sin()

    def covariance(a: Array, b: Array) -> Array:
        # The compiler fuses the differences away. Without it, cdist spares their memory.
        r = scale * (torch.cdist(a, b) if not isinstance(lib, TorchCompile) else distances(a, b))
        return (1 + r * (1 + r * (1 / 3))) * (-r).exp()

    def distances(a: Array, b: Array) -> Array:
        return torch.sqrt(sum((a[:, None, k] - b[:, k]).square() for k in range(dimensions)))

    def moments(rows: Array, whitened: Array) -> Array:
        return torch.stack([(rows * whitened).sum(1), 1 - rows.square().sum(1)])

    points = lib.astype(lib.uniform((readings, dimensions)), dtype)
    values = surface(points) + NOISE * lib.astype(lib.normal((readings,)), dtype)
    wanted = lib.astype(lib.uniform((places, dimensions)), dtype)
    if isinstance(lib, TorchCompile):
        torch.compiler.reset()
        kernel, summary = (torch.compile(f, fullgraph=True, dynamic=False) for f in (covariance, moments))
    else:
        kernel, summary = covariance, moments

    def call() -> Array:
        # Transposes give the libraries column-major matrices, which they overwrite with no copy.
        k = kernel(points, points).T
        k.diagonal().add_(NOISE**2)
        info = torch.empty((), dtype=torch.int32, device=k.device)
        factor, _ = torch.linalg.cholesky_ex(k, out=(k, info))
        whitened = torch.linalg.solve_triangular(factor, values[:, None], upper=False)[:, 0]
        v = kernel(wanted, points).T
        torch.linalg.solve_triangular(factor, v, upper=False, out=v)
        found = summary(v.T, whitened)
        terms = whitened.square() / 2 + factor.diagonal().log() + math.log(2 * math.pi) / 2
        if info.item() != 0 or not math.isfinite(terms.sum().item()):
            raise ValueError("the factorisation failed")
        return found.cpu()

    def check(found: Array) -> None:
        expect_near((found[0] - surface(wanted).cpu()).square().mean().sqrt().item(), 0, NOISE)

    return measure(lib, call, check=check)


CASES: dict[str, Case] = {
    "E4": lambda lib: regression(lib, 16384, 16384, 2, "float32"),
    "E4.small": lambda lib: regression(lib, 3000, 1000, 3, "float32"),
    "E4.other": lambda lib: regression(lib, 25000, 5000, 8, "float32"),
    "E4.float64": lambda lib: regression(lib, 16384, 16384, 2, "float64"),
}
