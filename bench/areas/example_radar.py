"""examples/radar in PyTorch and CuPy.

One table holds the matched filter and the Doppler window, and one unscaled inverse transform covers range and
Doppler, which mirrors the Doppler axis. The beams are a matrix product or a transform, whichever is quicker.
"""

import math
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

from bench.peers.libraries import Array, Library, Shape, TorchCompile
from bench.peers.timing import Line
from bench.peers.workload import Case, expect_near, measure

PULSE_LENGTH = 128
TARGET_COUNT = 48
THRESHOLD = 8

#: Range, Doppler shift, direction and strength, as in radar.hpp.
Echo = tuple[float, ...]
#: From samples to the beams, each cell's ratio to its background, and whether it is a detection.
Chain = Callable[[], tuple[Array, ...]]


def numpy() -> Any:
    return import_module("numpy")


def upload(lib: Library, values: Array) -> Array:
    values = values.astype("complex64")
    return (
        lib.xp.asarray(values, device="cuda" if lib.on_gpu else "cpu")
        if lib.module == "torch"
        else lib.xp.asarray(values)
    )


def chirp(time: Array) -> Array:
    sweep = numpy().exp(0.8j * math.pi * time * (time / PULSE_LENGTH - 1))
    return ((time >= 0) & (time < PULSE_LENGTH)) * sweep


def targets_for(antennas: int, pulses: int, samples: int) -> list[Echo]:
    return [
        (
            (i + 0.7) * (samples - PULSE_LENGTH) / (TARGET_COUNT + 1),
            (0.05 + 0.4 * (0.618 * i % 1)) * (-1) ** i,
            1.7 * (0.414 * i % 1) - 0.85,
            6.25 / (antennas * pulses),
        )
        for i in range(TARGET_COUNT)
    ]


def simulate(lib: Library, shape: Shape) -> Array:
    np = numpy()
    antenna, pulse, time = np.ogrid[: shape[0], : shape[1], : shape[2]]

    def noise(size: Shape) -> Array:
        return (lib.normal(size) + 1j * lib.normal(size)) / math.sqrt(2)

    received = noise(shape) + noise((shape[0], 1, shape[2])) * upload(lib, np.exp(1 - 2 * time / shape[2]))
    for delay, doppler, direction, strength in targets_for(*shape):
        phase = np.exp(2j * math.pi * (doppler * pulse + direction / 2 * antenna))
        received += upload(lib, math.sqrt(strength) * phase) * upload(lib, chirp(time - delay))
    return received


def beam_formers(lib: Library, received: Array) -> list[Callable[[], Array]]:
    np, fft = numpy(), lib.xp.fft
    antennas, pulses, samples = received.shape
    matched = np.fft.fft(chirp(np.arange(PULSE_LENGTH)) * np.hamming(PULSE_LENGTH), samples).conj()
    gain = upload(lib, np.hanning(pulses + 1)[:-1, None] * matched / samples)
    steering = upload(lib, np.fft.fft(np.eye(antennas), 2 * antennas, 0))

    def cube() -> Array:
        spectra = fft.fft(received)
        spectra *= gain
        return fft.ifft2(spectra, norm="forward").reshape(antennas, -1)

    return [lambda: steering @ cube(), lambda: fft.fft(cube(), 2 * antennas, 0)]


def torch_chain(lib: Library, form_beams: Callable[[], Array], shape: Shape) -> Chain:
    """Replayed as a CUDA graph. torch.compile has no complex kernels, so it starts at the beams."""
    torch, layers = lib.xp, lib.xp.nn.functional
    compiles = isinstance(lib, TorchCompile)

    def training_sums(rows: Array) -> Array:
        if not compiles:
            return 41 * layers.avg_pool1d(rows, 41, 1, 20) - 9 * layers.avg_pool1d(rows, 9, 1, 4)
        padded = layers.pad(rows, (20, 20))
        return sum(padded[:, k : k + shape[2]] for k in range(41) if abs(k - 20) > 4)

    training_counts = training_sums(torch.ones_like(lib.normal((1, shape[2]))))

    def search(parts: Array) -> tuple[Array, ...]:
        if compiles:
            best = (parts[..., 0].square() + parts[..., 1].square()).amax(0)
        else:
            best = torch.linalg.vector_norm(torch.view_as_complex(parts), math.inf, 0).square()
        best = best.view(shape[1:])
        ratio = best * training_counts / training_sums(best)
        return ratio, (ratio > THRESHOLD) & (best == layers.max_pool2d(best[None], 3, 1, 1)[0])

    compiled = lib.compile(search)

    def chain() -> tuple[Array, ...]:
        beams = form_beams()
        return beams, *compiled(torch.view_as_real(beams))

    if not lib.on_gpu:
        return chain
    chain()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        results = chain()

    def replay() -> tuple[Array, ...]:
        graph.replay()
        return results

    return replay


def cupy_chain(lib: Library, form_beams: Callable[[], Array], shape: Shape) -> Chain:
    cupy, filters = lib.xp, import_module("cupyx.scipy.ndimage")
    best_power = cupy.ReductionKernel(
        "complex64 z", "float32 y", "norm(z)", "max(a, b)", "y = a", "0", "best"
    )
    training_cells = (abs(cupy.arange(-20, 21)) > 4).astype("float32")
    training_sums = partial(filters.correlate1d, weights=training_cells, mode="constant")
    training_counts = training_sums(cupy.ones(shape[2], "float32"))

    def chain() -> tuple[Array, ...]:
        beams = form_beams()
        best = best_power(beams, axis=0).reshape(shape[1:])
        ratio = best * training_counts / training_sums(best)
        return beams, ratio, (ratio > THRESHOLD) & (best == filters.maximum_filter(best, 3))

    return chain


def detect(lib: Library, chain: Chain) -> list[Echo]:
    beams, ratios, is_detection = chain()
    pulses, samples = ratios.shape
    cells = lib.xp.where(is_detection.ravel())[0]
    columns = cells, abs(beams[:, cells]).argmax(0), ratios.ravel()[cells]
    return [
        (
            cell % samples,
            (0.5 - cell // samples / pulses) % 1 - 0.5,
            (2 * beam / len(beams) + 1) % 2 - 1,
            ratio,
        )
        for cell, beam, ratio in zip(*(column.tolist() for column in columns), strict=True)
    ]


def time_chain(lib: Library, chain: Chain, shape: Shape) -> Line:
    found = detect(lib, chain)
    limits = 1, 1 / shape[1], 1 / shape[0]
    for target in targets_for(*shape):
        expect_near(any(all(abs(each[i] - target[i]) <= limits[i] for i in range(3)) for each in found), 1, 0)
    expect_near(len(found), TARGET_COUNT, 0.1)
    return measure(lib, lambda: len(detect(lib, chain)))


def radar(shape: Shape, lib: Library) -> Line:
    chain_for = torch_chain if lib.module == "torch" else cupy_chain
    ways = beam_formers(lib, simulate(lib, shape))
    lines = [time_chain(lib, chain_for(lib, way, shape), shape) for way in ways]
    return min(lines, key=lambda line: float(str(line["value"])))


CASES: dict[str, Case] = {
    "E1": partial(radar, (16, 512, 4096)),
    "E1.small": partial(radar, (8, 128, 2048)),
    "E1.odd": partial(radar, (24, 300, 6000)),
}
