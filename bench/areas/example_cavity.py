"""PyTorch's side of example_cavity.cpp: the same scheme, with CG round a geometric V cycle in float32.

Each part of a step is a CUDA graph, so the host only launches those and reads the residual. Higher
degrees of smoothing were slower on an H100, and so was the cycle without CG.
"""

from collections.abc import Callable
from functools import partial

from bench.peers.libraries import Array, Library
from bench.peers.timing import Line
from bench.peers.workload import Case, expect_near, measure

REYNOLDS = 1000.0
STEPS = 200
RTOL = 1e-6
MOST_CYCLES = 30
COARSEST = 32
#: The inverses of the roots of Chebyshev's polynomial for the eigenvalues from 2 to 8.
DAMPING = (0.3474, 0.1404)


def graphed(lib: Library, *parts: Callable[[], None]) -> Callable[[], None]:
    def work() -> None:
        for part in parts:
            part()

    if not lib.on_gpu:
        return work
    work()  # compiles, which a capture may not
    graph = lib.xp.cuda.CUDAGraph()
    with lib.xp.cuda.graph(graph):
        work()
    replay: Callable[[], None] = graph.replay
    return replay


class Multigrid:
    """A V cycle for the Neumann problem on a square of cells."""

    def __init__(self, lib: Library, cells: int) -> None:
        torch = lib.xp
        self.functional = torch.nn.functional
        self.down, self.up = lib.compile(self.smooth_and_restrict), lib.compile(self.correct_and_smooth)
        while cells > COARSEST:
            cells //= 2
        units = torch.eye(cells**2, dtype=torch.float64).view(-1, cells, cells)
        matrix = torch.stack([self.laplacian(unit).flatten() for unit in units])
        self.inverse = (torch.linalg.inv(matrix + 1 / cells**2) - 1 / cells**2).to(lib.uniform((1,)))

    def mirrored(self, x: Array) -> Array:
        return self.functional.pad(x[None], (1, 1, 1, 1), mode="replicate")[0]

    def laplacian(self, x: Array) -> Array:
        wide = self.mirrored(x)
        return 4 * x - wide[:-2, 1:-1] - wide[2:, 1:-1] - wide[1:-1, :-2] - wide[1:-1, 2:]

    def smooth_and_restrict(self, b: Array) -> tuple[Array, Array]:
        x = DAMPING[0] * b
        for damping in DAMPING[1:]:
            x = x + damping * (b - self.laplacian(x))
        r = self.mirrored(b - self.laplacian(x))
        r = r[:-3:2] + 3 * (r[1:-2:2] + r[2:-1:2]) + r[3::2]
        return x, (r[:, :-3:2] + 3 * (r[:, 1:-2:2] + r[:, 2:-1:2]) + r[:, 3::2]) / 16

    def correct_and_smooth(self, b: Array, x: Array, coarse: Array) -> Array:
        x = x + self.functional.interpolate(coarse[None, None], scale_factor=2.0, mode="bilinear")[0, 0]
        for damping in DAMPING:
            x = x + damping * (b - self.laplacian(x))
        return x

    def cycle(self, b: Array) -> Array:
        if len(b) <= COARSEST:
            return (self.inverse @ b.flatten()).view(b.shape)
        x, coarse = self.down(b)
        return self.up(b, x, self.cycle(coarse))


class Cavity:
    def __init__(self, lib: Library, cells: int) -> None:
        lib.xp._dynamo.config.recompile_limit = 16  # one for each level
        self.h = 1 / cells
        self.dt = 0.8 * min(REYNOLDS * self.h**2 / 4, 2 / REYNOLDS)
        self.levels = Multigrid(lib, cells)
        zeros = partial(lib.xp.zeros, dtype=lib.xp.float64, device=self.levels.inverse.device)
        self.u, self.free_u = zeros(cells + 2, cells + 1), zeros(cells + 2, cells + 1)
        self.v, self.free_v = zeros(cells + 1, cells + 2), zeros(cells + 1, cells + 2)
        self.p, self.r, self.direction = (zeros(cells, cells) for _ in range(3))
        self.narrow_r = self.r.float()
        self.rho, self.excess, self.target = zeros(1), zeros(1), zeros(1)
        self.iterations = 0
        turn = lib.compile(self.turn)
        self.iterate = graphed(lib, lambda: turn(self.levels.cycle(self.narrow_r)), lib.compile(self.descend))
        self.begin = graphed(lib, lib.compile(self.predict), lib.compile(self.start))
        self.end = graphed(lib, lib.compile(self.project), lib.compile(self.walls))

    def advanced(self, along: Array, across: Array) -> Array:
        here, east, west = along[1:-1, 1:-1], along[1:-1, 2:], along[1:-1, :-2]
        north, south = along[2:, 1:-1], along[:-2, 1:-1]
        rising = across[:, 1:-2] + across[:, 2:-1]
        outflow = (east + here) ** 2 - (west + here) ** 2
        outflow = outflow + (north + here) * rising[1:] - (south + here) * rising[:-1]
        friction = east + west + north + south - 4 * here
        return here + self.dt / (REYNOLDS * self.h**2) * friction - self.dt / (4 * self.h) * outflow

    def predict(self) -> None:
        self.free_u[1:-1, 1:-1] = self.advanced(self.u, self.v)
        self.free_v[1:-1, 1:-1] = self.advanced(self.v.T, self.u.T).T

    def note(self, r: Array) -> None:
        self.r.copy_(r)
        self.narrow_r.copy_(r)
        self.excess.copy_(r.square().sum() - self.target)

    def start(self) -> None:
        u, v = self.free_u[1:-1], self.free_v[:, 1:-1]
        b = u[:, :-1] - u[:, 1:] + v[:-1] - v[1:]
        self.target.copy_(RTOL**2 * b.square().sum())
        self.rho.fill_(float("inf"))  # so that the last direction drops out
        self.note(b - self.levels.laplacian(self.p))

    def turn(self, z: Array) -> None:
        rho = (z * self.r).sum()
        self.direction.copy_(z + rho / self.rho * self.direction)
        self.rho.copy_(rho)

    def descend(self) -> None:
        q = self.levels.laplacian(self.direction)
        alpha = self.rho / (self.direction * q).sum()
        self.p += alpha * self.direction
        self.note(self.r - alpha * q)

    def project(self) -> None:
        self.u[1:-1, 1:-1] = self.free_u[1:-1, 1:-1] - (self.p[:, 1:] - self.p[:, :-1])
        self.v[1:-1, 1:-1] = self.free_v[1:-1, 1:-1] - (self.p[1:] - self.p[:-1])

    def walls(self) -> None:
        self.u[0], self.u[-1] = -self.u[1], 2 - self.u[-2]
        self.v[:, 0], self.v[:, -1] = -self.v[:, 1], -self.v[:, -2]

    def run(self) -> Array:
        """From rest to the velocity on the vertical centre line."""
        for field in (self.u, self.v, self.p, self.direction):
            field.zero_()
        self.walls()
        self.iterations = 0
        for _ in range(STEPS):
            self.begin()
            for _ in range(MOST_CYCLES):
                if self.excess.item() <= 0:
                    break
                self.iterate()
                self.iterations += 1
            self.end()
        return self.u[1:-1, len(self.p) // 2].cpu()


def cavity(lib: Library, cells: int) -> Line:
    flow = Cavity(lib, cells if lib.on_gpu else cells // 8)

    def check(centre_line: Array) -> None:
        divergence = flow.u[1:-1].diff(dim=1) + flow.v[:, 1:-1].diff(dim=0)
        expect_near(float(divergence.abs().max()), 0, 1e-6)
        expect_near(float(centre_line.mean()), 0, 1e-6)

    line = measure(lib, flow.run, check=check)
    return {**line, "detail": f"{flow.iterations} cycles, |v| {float(flow.v.norm()):.6f}"}


CASES: dict[str, Case] = {
    "E2": lambda lib: cavity(lib, 2048),
    "E2.small": lambda lib: cavity(lib, 512),
}
