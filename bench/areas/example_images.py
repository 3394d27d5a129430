"""examples/images in PyTorch, with torchvision's batched decoder, which is nvJPEG on a GPU."""

import math
import random
from functools import partial
from importlib import import_module
from itertools import pairwise

from bench.areas.convolution import tune_cudnn
from bench.peers.libraries import Array, Library
from bench.peers.timing import Line
from bench.peers.workload import Case, expect_near, measure

CLASSES = 12
EXAMPLES = 240
SIZE = (224, 224)


def draw(lib: Library, number: int, least_side: int) -> Array:
    torch, rng, label = lib.xp, random.Random(number), number % CLASSES
    height, width = least_side + number * 61 % least_side, least_side + number * 97 % least_side
    grain = 6 * lib.normal((height, width))
    y = torch.arange(height, device=grain.device)[:, None] / height
    x = torch.arange(width, device=grain.device) / width
    stripes, tilt = math.pi * rng.uniform(31, 38), rng.uniform(0.1, 0.25)
    rows, columns = torch.sin(stripes * (y + tilt * x)), torch.sin(stripes * (x - tilt * y))
    pattern = (rows, columns, rows * columns, torch.sin(stripes * torch.hypot(x - 0.5 + tilt, y - 0.5)))[
        label // 3
    ]
    tint = grain.new_tensor([200 if i == label % 3 else rng.uniform(20, 80) for i in range(3)])
    pixels = (tint[:, None, None] * (0.6 + 0.4 * pattern) + grain).clamp(0, 255).byte()
    return import_module("torchvision.io").encode_jpeg(pixels.cpu(), 90)


class Classifier:
    def __init__(self, lib: Library, examples: list[Array]) -> None:
        torch = self.torch = lib.xp
        self.io = import_module("torchvision.io")
        self.dtype = torch.float16 if lib.on_gpu else torch.float32
        self.filters = []
        for channels, filters in pairwise((3, 32, 64, 128, 256)):
            drawn = lib.normal((filters, channels, 3, 3)) * math.sqrt(2 / (9 * channels))
            self.filters.append(drawn.to(self.dtype, memory_format=torch.channels_last))
        self.mean = drawn.new_tensor([124, 116, 104]).view(3, 1, 1)
        self.deviation = drawn.new_tensor([58, 57, 57]).view(3, 1, 1)

        x = self.features(self.pixels(examples)).double()
        wanted = 10 * torch.eye(CLASSES).to(x).repeat(EXAMPLES // CLASSES, 1)
        gram = x.T @ x
        ridge = 1e-4 * gram.diagonal().mean() * torch.eye(len(gram)).to(x)
        self.last_layer = torch.linalg.solve(gram + ridge, x.T @ wanted).float()

    def pixels(self, files: list[Array]) -> Array:
        """Nothing resizes pictures of mixed sizes in one call, and on a GPU nothing resizes bytes."""
        pictures = self.io.decode_jpeg(files, self.io.ImageReadMode.RGB, self.mean.device)
        resize = partial(self.torch.nn.functional.interpolate, size=SIZE, mode="bilinear", antialias=True)
        return self.torch.cat([resize(each[None].float()) for each in pictures])

    def features(self, pixels: Array) -> Array:
        torch = self.torch
        x = ((pixels - self.mean) / self.deviation).to(self.dtype, memory_format=torch.channels_last)
        for filters in self.filters:
            x = torch.nn.functional.conv2d(x, filters, stride=2, padding=1).relu_()
        return x.mean((2, 3), dtype=torch.float32)

    def top_five(self, pixels: Array) -> Array:
        return (self.features(pixels) @ self.last_layer).softmax(1).topk(5)


def images(count: int, least_side: int, lib: Library) -> Line:
    tune_cudnn(lib)
    network = Classifier(lib, [draw(lib, number, least_side) for number in range(EXAMPLES)])
    files = [draw(lib, 1200 + i, least_side) for i in range(count)]
    top_five = lib.compile(network.top_five)

    def call() -> Array:
        probabilities, labels = top_five(network.pixels(files))
        probabilities.cpu()
        return labels.cpu()

    def check(labels: Array) -> None:
        for i in range(count):
            expect_near(int(labels[i, 0]), i % CLASSES, 0)

    with lib.xp.inference_mode():
        return measure(lib, call, check=check)


CASES: dict[str, Case] = {
    "E5": partial(images, 256, 320),
    "E5.small": partial(images, 8, 320),
    "E5.large": partial(images, 64, 1000),
}
