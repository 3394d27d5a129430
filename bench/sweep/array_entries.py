"""The peers' side of array_calls.cpp."""

from typing import Any

from bench.sweep.entry import Entry, alike, entry


def along(name: str, numpy: str, torch: Any = None) -> list[Entry]:
    """Along the rows, and down the columns."""

    def at(note: str, axis: int) -> Entry:
        return entry(
            f"{name} ({note})",
            "x",
            lambda p, x: getattr(p.xp, numpy)(x, axis=axis),
            (lambda _, x: torch(x, axis)) if torch else "",
        )

    return [at("rows", 1), at("columns", 0)]


def sums_of_runs(p: Any, keys: Any, values: Any) -> Any:
    return p.xp.add.reduceat(values, p.xp.flatnonzero(p.xp.diff(keys, prepend=-1)))


def largest_ten(p: Any, x: Any) -> Any:
    places = p.xp.argpartition(x, -10, axis=1)[:, -10:]
    return p.xp.sort(p.xp.take_along_axis(x, places, 1), axis=1)


MAKING = [
    *alike("zeros_like ones_like tril triu diff", "x"),
    entry("zeros", "x", lambda p, x: p.xp.zeros(x.shape, **p.like(x))),
    entry("ones", "x", lambda p, x: p.xp.ones(x.shape, **p.like(x))),
    entry("full", "x", lambda p, x: p.xp.full(x.shape, 2, **p.like(x))),
    entry("full_like", "x", lambda p, x: p.xp.full_like(x, 2)),
    entry("arange", "v", lambda p, v: p.xp.arange(len(v), **p.like(v))),
    entry("linspace", "v", lambda p, v: p.xp.linspace(0, 1, len(v), **p.like(v))),
    entry("eye", "x", lambda p, x: p.xp.eye(*x.shape, **p.like(x))),
    entry("meshgrid", "row column", lambda p, a, b: p.copy(p.xp.broadcast_to(a, (len(b), len(a))))),
    entry("reshape", "x", lambda p, x: p.copy(x).reshape(-1)),
    entry("transpose", "x", lambda p, x: p.copy(x.T)),
    entry("flip", "x", lambda p, x: p.copy(p.xp.flip(x)), lambda _, x: x.flip(0, 1)),
    entry("diagonal", "x", lambda p, x: p.copy(x.diagonal())),
    entry("permute_dims", "maps", lambda p, x: p.copy(p.xp.moveaxis(x, 1, 3))),
    entry("moveaxis", "maps", lambda p, x: p.copy(p.xp.moveaxis(x, 3, 0))),
    entry("broadcast_to", "row x", lambda p, a, x: p.copy(p.xp.broadcast_to(a, x.shape))),
    entry(
        "sliding_window_view",
        "keys",
        lambda p, v: p.copy(p.xp.lib.stride_tricks.sliding_window_view(v, 3)),
        lambda p, v: p.copy(v.unfold(0, 3, 1)),
    ),
    entry("concat", "x y", lambda p, *parts: p.xp.concatenate(parts, 1)),
    entry("stack", "x y", lambda p, *parts: p.xp.stack(parts)),
    entry("tile", "x", lambda p, x: p.xp.tile(x, (1, 2))),
    entry("roll", "x", lambda p, x: p.xp.roll(x, 5, 1)),
    entry("pad", "x", lambda p, x: p.xp.pad(x, 2), lambda p, x: p.nn.pad(x, (2, 2, 2, 2))),
    entry("copy_to", "x y!", lambda p, x, y: p.xp.copyto(y, x), lambda _, x, y: y.copy_(x)),
]

MATH = [
    *alike("add subtract multiply divide floor_divide remainder fmod minimum maximum fmax fmin", "x y"),
    *alike("hypot copysign isclose allclose not_equal less less_equal greater greater_equal", "x y"),
    *alike("logical_and logical_or logical_xor", "mask mask"),
    *alike("bitwise_and bitwise_or bitwise_xor", "whole few"),
    *alike("negative abs square sign sin cos tan sinh cosh tanh exp exp2 expm1 ceil floor trunc", "signed"),
    *alike("frexp modf signbit isnan isinf isfinite", "signed"),
    *alike("sqrt cbrt reciprocal log log2 log10 log1p", "x"),
    *alike("erf erfc ndtr", "signed", "sp.special"),
    *alike("erfinv erfcinv ndtri", "x", "sp.special"),
    *alike("gamma", "above_one", "sp.special"),
    *alike("logical_not", "mask"),
    *alike("angle", "z"),
    *alike("ldexp", "x few"),
    *alike("where", "mask x y"),
    *(entry(f"a{name}", "x", f"xp.arc{name}") for name in ("sin", "cos", "tan", "sinh", "tanh")),
    *(entry(n, "above_one", f"sp.special.{n}", f"sp.special.bessel_{n}") for n in ("j0", "j1", "y0", "y1")),
    entry("acosh", "above_one", "xp.arccosh"),
    entry("atan2", "signed y", "xp.arctan2"),
    entry("pow", "x y", "xp.power", "xp.pow"),
    entry("equal", "x y", "xp.equal", "xp.eq"),
    entry("bitwise_left_shift", "whole few", lambda _, a, b: a << b),
    entry("bitwise_right_shift", "whole few", lambda _, a, b: a >> b),
    entry("bitwise_invert", "whole", lambda _, a: ~a),
    entry("fdim", "x y", lambda _, x, y: (x - y).clip(0)),
    entry("make_complex", "x y", lambda _, x, y: x + 1j * y, "xp.complex"),
    entry("polar", "x y", lambda p, x, y: x * p.xp.exp(1j * y), "xp.polar"),
    entry("real", "z", lambda p, z: p.copy(z.real)),
    entry("imag", "z", lambda p, z: p.copy(z.imag)),
    entry("conj", "z", "xp.conj", "xp.conj_physical"),
    entry("rsqrt", "x", lambda p, x: 1 / p.xp.sqrt(x), "xp.rsqrt"),
    entry("sincos", "signed", lambda p, x: (p.xp.sin(x), p.xp.cos(x))),
    entry("sinpi", "signed", lambda p, x: p.xp.sin(p.xp.pi * x)),
    entry("cospi", "signed", lambda p, x: p.xp.cos(p.xp.pi * x)),
    entry("tanpi", "near_one", lambda p, x: p.xp.tan(p.xp.pi * x)),
    entry("exp10", "signed", lambda _, x: 10**x),
    entry("lgamma", "above_one", "sp.special.gammaln"),
    entry("rint", "signed", "xp.rint", "xp.round"),
    entry("round", "signed", lambda p, x: p.xp.round(x, decimals=2)),
    entry("sigmoid", "signed", "sp.special.expit"),
    entry("relu", "signed", lambda p, x: p.xp.maximum(x, 0), "xp.relu"),
    entry("clip", "x", lambda _, x: x.clip(0.25, 0.75)),
    entry("fma", "x y signed", lambda _, a, b, c: a * b + c, lambda p, a, b, c: p.xp.addcmul(c, a, b)),
    entry("binarize", "signed", lambda _, x: (x > 0).astype(x.dtype), lambda _, x: (x > 0).to(x.dtype)),
    entry(
        "relu_derivative", "signed", lambda _, x: (x > 0).astype(x.dtype), lambda _, x: (x > 0).to(x.dtype)
    ),
    entry("sigmoid_derivative", "signed", lambda p, x: (s := p.sp.special.expit(x)) * (1 - s)),
    entry("tanh_derivative", "signed", lambda p, x: 1 - p.xp.tanh(x) ** 2),
    entry("ieee_remainder", "x y", lambda _, x, y: x - y * (x / y).round()),
    entry("remquo", "x y", lambda _, x, y: (x - y * (times := (x / y).round()), times % 8)),
    entry("logb", "x", lambda p, x: p.xp.frexp(x)[1] - 1),
    entry("proj", "z", lambda p, z: p.xp.where(p.xp.isinf(z), p.xp.inf, z)),
    entry("round_away", "signed", lambda p, x: p.xp.copysign(p.xp.floor(abs(x) + 0.5), x)),
    entry("jn", "above_one", lambda p, x: p.sp.special.jn(3, x)),
    entry("yn", "above_one", lambda p, x: p.sp.special.yn(3, x)),
]

ALGORITHMS = [
    *alike("sum mean min max argmin argmax nanmin nanmax nansum", "x"),
    *alike("prod", "near_one"),
    *alike("any all count_nonzero", "mask"),
    *alike("unique", "keys"),
    *alike("union1d intersect1d setdiff1d setxor1d isin", "keys other_keys"),
    *alike("bincount", "bins"),
    *alike("take", "v picks"),
    *alike("searchsorted", "sorted w"),
    entry("var", "x", "xp.var", lambda _, x: x.var(correction=0)),
    entry("std", "x", "xp.std", lambda _, x: x.std(correction=0)),
    *along("sum", "sum"),
    *along("max", "amax"),
    *along("argmax", "argmax"),
    *along("var", "var", lambda x, axis: x.var(axis, correction=0)),
    # PyTorch's median is the lower of the two in the middle.
    *along("median", "median", lambda x, axis: x.quantile(0.5, axis)),
    *along("cumulative_sum", "cumsum"),
    *along("sort", "sort"),
    *along("argsort", "argsort"),
    entry("cumulative_sum", "v", lambda _, v: v.cumsum(0)),
    entry("cumulative_prod", "near_one", lambda _, x: x.cumprod(1)),
    entry("cumulative_min", "x", lambda p, x: p.xp.minimum.accumulate(x, 1), lambda _, x: x.cummin(1)),
    entry("cumulative_max", "x", lambda p, x: p.xp.maximum.accumulate(x, 1), lambda _, x: x.cummax(1)),
    *alike("sort argsort median", "v"),
    entry("quantile", "v", lambda p, v: p.xp.quantile(v, 0.25)),
    entry("nonzero", "mask", "xp.nonzero", lambda _, mask: mask.nonzero(as_tuple=True)),
    entry("flatnonzero", "flags", "xp.flatnonzero", lambda _, flags: flags.nonzero(as_tuple=True)),
    entry("unique_counts", "keys", lambda p, v: p.xp.unique(v, return_counts=True)),
    entry("unique_inverse", "keys", lambda p, v: p.xp.unique(v, return_inverse=True)),
    entry("unique_all", "keys", lambda p, v: p.xp.unique(v, True, True, True), None),
    entry(
        "unique_consecutive", "runs", lambda p, v: v[p.xp.diff(v, prepend=-1) != 0], "xp.unique_consecutive"
    ),
    entry("unique_consecutive_counts", "runs", None, lambda _, v: v.unique_consecutive(return_counts=True)),
    entry("histogram", "v", lambda p, v: p.xp.histogram(v, 100, (0, 1)), lambda _, v: v.histc(100, 0, 1)),
    entry("copy_if", "v flags", lambda _, v, flags: v[flags]),
    entry(
        "take_along_axis",
        "x places",
        lambda p, x, at: p.xp.take_along_axis(x, at, 1),
        lambda _, x, at: x.gather(1, at),
    ),
    entry("put", "shuffle v w!", lambda _, at, v, out: out.__setitem__(at, v)),
    entry(
        "put_along_axis",
        "places x y!",
        lambda p, at, x, out: p.xp.put_along_axis(out, at, x, 1),
        lambda _, at, x, out: out.scatter_(1, at, x),
    ),
    entry(
        "scatter_add",
        "picks v w!",
        lambda p, at, v, out: p.xp.add.at(out, at, v),
        lambda _, at, v, out: out.index_add_(0, at, v),
    ),
    entry(
        "scatter_add_along_axis",
        "places x y!",
        lambda p, at, x, out: p.xp.add.at(out, (p.xp.arange(len(x))[:, None], at), x),
        lambda _, at, x, out: out.scatter_add_(1, at, x),
    ),
    entry(
        "reduce_by_key",
        "runs v",
        sums_of_runs,
        lambda p, keys, v: p.xp.segment_reduce(
            v, "sum", lengths=keys.unique_consecutive(return_counts=True)[1]
        ),
    ),
    entry("sort_by_key", "distinct keys", lambda _, keys, v: (v[order := keys.argsort()], keys[order])),
    entry("top_k", "x", largest_ten, lambda _, x: x.topk(10)),
    entry("stable_partition", "v flags", lambda p, v, flags: p.xp.concatenate([v[flags], v[~flags]])),
    entry("find", "distinct", lambda _, v: (v == v[-1]).argmax(), lambda _, v: (v == v[-1]).byte().argmax()),
    entry("find_if", "sorted", lambda _, v: (v > 0.9).argmax(), lambda _, v: (v > 0.9).byte().argmax()),
    entry("count", "few", lambda p, x: p.xp.count_nonzero(x == 3)),
    entry("merge", "sorted sorted", lambda p, *parts: p.xp.sort(p.xp.concatenate(parts))),
]

DRAWS = [
    entry(f"random::generator::{name}", operand, numpy, torch)
    for name, operand, numpy, torch in (
        ("uniform", "x", lambda p, x: p.rng.random(x.shape, x.dtype), "xp.rand_like"),
        ("normal", "x", lambda p, x: p.rng.standard_normal(x.shape, x.dtype), "xp.randn_like"),
        (
            "lognormal",
            "x",
            lambda p, x: p.xp.exp(p.rng.standard_normal(x.shape, x.dtype)),
            lambda _, x: x.new_empty(x.shape).log_normal_(0, 1),
        ),
        (
            "exponential",
            "x",
            lambda p, x: p.rng.standard_exponential(x.shape, x.dtype),
            lambda _, x: x.new_empty(x.shape).exponential_(),
        ),
        (
            "integers",
            "x",
            lambda p, x: p.rng.integers(0, 1000, x.shape),
            lambda p, x: p.xp.randint(1000, x.shape, device=x.device),
        ),
        (
            "bits",
            "x",
            lambda p, x: p.rng.integers(0, 1 << 32, x.shape, p.xp.uint32),
            lambda p, x: x.new_empty(x.shape, dtype=p.xp.int32).random_(),
        ),
        ("bernoulli", "x", lambda p, x: p.rng.random(x.shape, x.dtype) < x, "xp.bernoulli"),
        ("poisson", "above_one", "rng.poisson", "xp.poisson"),
        (
            "permutation",
            "keys",
            "xp.random.permutation",
            lambda p, v: v[p.xp.randperm(len(v), device=v.device)],
        ),
        (
            "choice",
            "v",
            lambda p, v: v[p.rng.integers(0, len(v), v.shape)],
            lambda p, v: v[p.xp.randint(len(v), v.shape, device=v.device)],
        ),
    )
]

SOBOL = entry(
    "random::sobol::normal",
    "unknowns",
    lambda p, v: p.sp.special.ndtri(p.sp.stats.qmc.Sobol(16, scramble=False).fast_forward(1).random(len(v))),
    None,
)

ENTRIES = MAKING + MATH + ALGORITHMS + DRAWS + [SOBOL]
