"""The peers' side of signal_calls.cpp."""

from typing import Any

from bench.sweep.entry import Entry, alike, entry


def window(name: str, numpy: str, *shape: float) -> Entry:
    return entry(
        f"signal::{name}",
        "keys",
        lambda p, v: getattr(p.xp, numpy)(len(v), *shape),
        lambda p, v: getattr(p.xp, f"{name}_window")(len(v), False, *shape, **p.like(v)),
    )


def short_transforms(p: Any, v: Any, taper: Any) -> Any:
    return p.fft.rfft(p.xp.lib.stride_tricks.sliding_window_view(v, len(taper))[::16] * taper)


def normalized(p: Any, x: Any) -> Any:
    return (x - x.mean(1, keepdims=True)) / p.xp.sqrt(x.var(1, keepdims=True) + 1e-5)


def halves(x: Any) -> Any:
    images, channels, height, width = x.shape
    return x[:, :, : height // 2 * 2, : width // 2 * 2].reshape(
        images, channels, height // 2, 2, width // 2, 2
    )


def shrunk(p: Any, x: Any) -> Any:
    return p.nn.interpolate(x, [side * 2 // 3 for side in x.shape[2:]], mode="bilinear", antialias=True)


TRANSFORMS = [
    *alike("fft::fft fft::ifft fft::irfft fft::fft2 fft::ifft2 fft::irfft2", "z", "fft"),
    *alike("fft::rfft fft::rfft2", "x", "fft"),
    *alike("fft::fftn fft::ifftn fft::rfftn fft::irfftn", "volume", "fft"),
    *alike("fft::dct fft::idct fft::dctn fft::idctn", "x", "sp.fft"),
    *alike("fft::fftshift fft::ifftshift", "x", "xp.fft"),
    entry("fft::power_spectrum", "z", lambda p, z: abs(p.fft.fft(z)) ** 2),
    entry("fft::peak_power", "z", lambda p, z: p.xp.amax(abs(p.fft.fft(z)), 1) ** 2),
    entry(
        "fft::fftfreq",
        "v",
        lambda p, v: p.xp.fft.fftfreq(len(v)),
        lambda p, v: p.xp.fft.fftfreq(len(v), **p.like(v)),
    ),
    entry(
        "fft::rfftfreq",
        "v",
        lambda p, v: p.xp.fft.rfftfreq(len(v)),
        lambda p, v: p.xp.fft.rfftfreq(len(v), **p.like(v)),
    ),
    entry("signal::spectral_filter", "z complex_row", lambda p, z, h: p.fft.ifft(p.fft.fft(z) * h)),
    # Left to itself, CuPy always takes transforms.
    entry("signal::convolve", "v taps", lambda p, v, h: p.sp.signal.convolve(v, h, method="direct")),
    entry("signal::correlate", "v taps", lambda p, v, h: p.sp.signal.correlate(v, h, method="direct")),
    *alike("signal::convolve2d signal::correlate2d", "x patch", "sp.signal"),
    window("hann", "hanning"),
    window("hamming", "hamming"),
    window("blackman", "blackman"),
    window("kaiser", "kaiser", 8.0),
    entry(
        "signal::stft",
        "v window",
        short_transforms,
        lambda _, v, taper: v.stft(len(taper), 16, window=taper, center=False, return_complex=True).T,
    ),
    entry(
        "signal::istft",
        "frames window",
        lambda p, z, taper: p.sp.signal.istft(
            z.T / taper.sum(), window=taper, nperseg=64, noverlap=48, boundary=False
        )[1],
        lambda _, z, taper: z.T.istft(len(taper), 16, window=taper, center=False),
    ),
]

LAYERS = [
    entry("nn::conv1d", "lines line_filters", None, "nn.conv1d"),
    entry("nn::conv2d", "maps filters", None, lambda p, x, w: p.nn.conv2d(x, w, padding=1)),
    entry("nn::conv3d", "cubes cube_filters", None, lambda p, x, w: p.nn.conv3d(x, w, padding=1)),
    entry(
        "nn::conv_input_gradient",
        "maps filters",
        None,
        lambda p, x, w: p.nn.conv_transpose2d(x, w, padding=1),
    ),
    entry(
        "nn::conv_weight_gradient",
        "maps filters",
        None,
        lambda p, x, w: p.xp.nn.grad.conv2d_weight(x, w.shape, x, padding=1),
    ),
    entry("nn::linear", "a b", lambda _, x, w: x @ w.T, "nn.linear"),
    entry(
        "nn::batch_norm",
        "maps per_channel",
        lambda _, x, c: (x - c[:, None, None]) * (c[:, None, None] + 1e-5) ** -0.5,
        lambda p, x, c: p.nn.batch_norm(x, c, c),
    ),
    entry("nn::clipped_relu", "signed", lambda _, x: x.clip(0, 6)),
    entry("nn::leaky_relu", "signed", lambda p, x: p.xp.maximum(x, 0.01 * x), "nn.leaky_relu"),
    entry("nn::elu", "signed", lambda p, x: p.xp.where(x > 0, x, p.xp.expm1(x)), "nn.elu"),
    entry("nn::swish", "signed", lambda p, x: x / (1 + p.xp.exp(-x)), "nn.silu"),
    entry("nn::gelu", "signed", lambda p, x: x * p.sp.special.ndtr(x), "nn.gelu"),
    entry(
        "nn::gelu_tanh",
        "signed",
        lambda p, x: x / 2 * (1 + p.xp.tanh(0.7978845608 * x * (1 + 0.044715 * x * x))),
        lambda p, x: p.nn.gelu(x, approximate="tanh"),
    ),
    entry("nn::layer_norm", "x", normalized, lambda p, x: p.nn.layer_norm(x, x.shape[1:])),
    entry("nn::softmax", "signed", lambda p, x: p.sp.special.softmax(x, axis=1)),
    entry("nn::log_softmax", "signed", lambda p, x: p.sp.special.log_softmax(x, axis=1)),
    entry(
        "nn::channels_last",
        "maps",
        lambda p, x: p.copy(x.transpose(0, 2, 3, 1)).transpose(0, 3, 1, 2),
        lambda p, x: x.contiguous(memory_format=p.xp.channels_last),
    ),
    entry("nn::max_pool", "maps", lambda _, x: halves(x).max((3, 5)), lambda p, x: p.nn.max_pool2d(x, 2)),
    entry("nn::avg_pool", "maps", lambda _, x: halves(x).mean((3, 5)), lambda p, x: p.nn.avg_pool2d(x, 2)),
    entry("nn::adaptive_max_pool", "maps", None, lambda p, x: p.nn.adaptive_max_pool2d(x, 3)),
    entry("nn::adaptive_avg_pool", "maps", None, lambda p, x: p.nn.adaptive_avg_pool2d(x, 3)),
    entry("image::resize", "pictures", None, shrunk),
]

ENTRIES = TRANSFORMS + LAYERS
