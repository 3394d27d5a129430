"""The rows for solvers on several devices or ranks. harness/distributed_sizes.hpp describes the work."""

from bench.targets.target import Target

WITHIN_5_PERCENT = 1 / 1.05
WORK = {
    "lu": "LU and a solve",
    "cholesky": "Cholesky and a solve",
    "eigh": "eigh",
    "product": "Product",
    "cg": "BoomerAMG's set-up and CG",
    "spmv": "20 sparse products",
}


def described(problem: str) -> str:
    routine, *rest = problem.split(".")
    if len(rest) == 1:
        return f"{WORK[routine]}, Poisson {rest[0]}^3"
    dtype, order, block = rest
    return f"{WORK[routine]}, {dtype} of order {order} in blocks of {block}"


def on_gpus(name: str, problem: str) -> Target:
    margins = {"cuSOLVERMg": WITHIN_5_PERCENT}
    return Target(
        name,
        f"{described(problem)}, one GPU listed twice",
        peers=tuple(margins),
        margins=margins,
        gpu_only=True,
        problem=f"spread.gpus.{problem}",
    )


def on_ranks(name: str, problem: str, ranks: int) -> Target:
    margins = {"direct calls": WITHIN_5_PERCENT}
    is_sparse = problem.startswith(("cg", "spmv"))
    return Target(
        f"{name}/{ranks}",
        f"{described(problem)}, {ranks} ranks",
        "cpu",
        tuple(margins),
        margins=margins,
        subject="Ingot on ranks",
        threads=ranks,
        problem=f"spread.{problem}" if is_sparse else f"spread.ranks.{problem}",
        rounds=3,
    )


TARGETS = [
    on_gpus("D.gpus.lu", "lu.float64.16384.256"),
    on_gpus("D.gpus.cholesky", "cholesky.float64.16384.256"),
    on_gpus("D.gpus.eigh", "eigh.float64.4096.256"),
    Target(
        "D.cpus.lu",
        "LU and a solve, float64 of order 4096, the CPU listed twice",
        "cpu",
        ("LAPACK",),
        margins={"LAPACK": WITHIN_5_PERCENT},
    ),
    Target(
        "D.memory",
        "A rank's peak memory over its share: order 8192, 4 ranks",
        "cpu",
        limit=1.25,
        unit="inputs",
        subject="Ingot on ranks",
        threads=4,
    ),
]

SCALED = (
    "lu.float64.4096.128",
    "cholesky.float64.4096.128",
    "eigh.float64.1536.128",
    "product.float64.3072.128",
    "cg.64",
    "spmv.64",
)
OTHERS_ON_RANKS = (
    "lu.float32.5000.96",
    "lu.complex128.2001.64",
    "lu.float64.500.48",
    "cholesky.float32.5000.96",
    "cholesky.complex64.3001.200",
    "cholesky.float64.500.48",
    "eigh.float32.1300.50",
    "eigh.complex128.901.64",
    "product.float32.3500.96",
    "product.complex64.2001.200",
    "product.float64.500.48",
    "cg.23",
    "spmv.23",
    "spmv.90",
)
OTHERS_ON_GPUS = (
    "lu.float32.20000.384",
    "lu.complex128.7001.256",
    "lu.float64.1000.128",
    "cholesky.float32.20000.384",
    "cholesky.complex64.11001.512",
    "cholesky.float64.1000.128",
    "eigh.float32.3000.128",
    "eigh.complex128.1501.256",
)

#: Rows on ranks need as many cores.
EXTRAS = [
    *(
        on_ranks(f"D.ranks.{name.split('.')[0]}", name, ranks)
        for name in SCALED
        for ranks in (1, 2, 4, 8, 16)
    ),
    *(on_ranks(f"D.other.ranks.{name}", name, 6) for name in OTHERS_ON_RANKS),
    *(on_gpus(f"D.other.gpus.{name}", name) for name in OTHERS_ON_GPUS),
]
