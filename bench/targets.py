"""The one table of what is measured, against whom, and what counts as met."""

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

    @property
    def case(self) -> str:
        return self.id.partition("/")[0]


EAGER = ("PyTorch", "CuPy")
UNFUSED = (*EAGER, "torch.compile", "JAX")
FUSED = (*UNFUSED, "cupy.fuse")
CUDSS = ("cuDSS", "cuDSS threaded")
CPU_MARGINS = {"NumPy": 3.0, "Eigen": 1.0, "plain loop": 1.0}


def on_cpu(case: str, work: str) -> list[Target]:
    """A row for one thread, and one for all."""
    peers = tuple(CPU_MARGINS)
    return [
        Target(f"{case}/one", f"{work}, one thread", "cpu", peers, margins=CPU_MARGINS, threads=1),
        Target(f"{case}/all", f"{work}, all threads", "cpu", peers, margins=CPU_MARGINS),
    ]


def cpu_product(name: str, work: str, margins: Mapping[str, float]) -> Target:
    return Target(f"C3.product.{name}", work, "cpu", tuple(margins), margins=margins)


def sparse_direct(name: str, work: str, library: str, *others: str) -> Target:
    return Target(f"C3.sparse.{name}", work, "cpu", (library, *others), margins={library: 0.95})


def shape(name: str, work: str, gpu_only: bool = False) -> Target:
    return Target(f"shapes.{name}", work, "any", EAGER, cpu_peers=("NumPy",), gpu_only=gpu_only)


def sparse_build(name: str, work: str) -> Target:
    return Target(f"shapes.build.{name}", work, "any", ("CuPy",), cpu_peers=("NumPy",))


def multigrid(name: str, work: str) -> Target:
    return Target(f"shapes.multigrid.{name}", f"Multigrid, {work}", "any", cpu_peers=("hypre",))


def sweep(kind: str, shapes: str) -> list[Target]:
    """Products named m x n x k, or by one length for all three, that must be within 5% of cuBLAS."""
    names = [f"{kind}.{'x'.join([name] * 3) if name.isdigit() else name}" for name in shapes.split()]
    return [
        Target(f"sweep.{name}", "Product", peers=("cuBLAS",), margins={"cuBLAS": 1 / 1.05}, gpu_only=True)
        for name in names
    ]


PRODUCT_PEERS = (*EAGER, "JAX", "cuBLAS")
SOLVER_PEERS = (*EAGER, "JAX", "cuSOLVER")
WITHIN_2_PERCENT = {"cuBLAS": 1 / 1.02}

# fmt: off
TARGETS = [
    Target("F1", "Black-Scholes call price, 3 inputs of 2^27 float32", peers=FUSED, limit=0.72 * MS,
           recorded={"MatX": 1.28 * MS}),
    Target("F2", "Black-Scholes on 4096 elements, per call", peers=FUSED, limit=6 * US,
           recorded={"MatX": 8.9 * US}),
    Target("F3", "a + b on 4096 elements, per call", peers=UNFUSED, limit=4.4 * US,
           recorded={"MatX": 5.4 * US}),
    Target("F3.replay", "a + b on 4096 elements, per node of a replayed 100", limit=2.2 * US,
           recorded={"MatX": 5.4 * US}),
    Target("F3.floor", "Launch of an empty kernel", peers=("CUDA",), subject=None, gpu_only=True),
    Target("F4", "Mean payoff of 2^28 normal draws", peers=FUSED, limit=0.74 * MS),
    Target("F5", "Sum of 2^27 float32", peers=UNFUSED, limit=0.185 * MS),
    Target("F6", "Copy of 96^4 float32 permuted (3, 1, 0, 2)", peers=UNFUSED, limit=0.27 * MS),
    Target("F7.cold", "First call of F1, compiler loaded", peers=("JAX",), limit=200 * MS,
           fresh_cache_after=()),
    Target("F7.disk", "First call of F1, from the disk cache", limit=5 * MS,
           fresh_cache_after=("F7.cold",), gpu_only=True),
    Target("F8", "Building a 20-line program on two cores", "cpu", subject="g++", limit=1.5,
           recorded={"MatX": 39.0}),
    Target("A1", "Sort 2^27 float32", peers=(*EAGER, "JAX"), limit=3.45 * MS),
    Target("A2", "Sort each row of 2^21 x 64 float32", peers=(*EAGER, "JAX"), limit=1.5 * MS),
    Target("A3", "Top 100 of 2^27 float32", peers=(*EAGER, "JAX"), limit=0.6 * MS),
    Target("A4", "Median of 2^27 float32", peers=(*EAGER, "JAX"), limit=0.9 * MS),
    Target("A5", "Running sum of 2^27 float32", peers=(*EAGER, "JAX"), limit=0.45 * MS),
    Target("A6", "2^27 normal float32 draws, stored", peers=(*EAGER, "cuRAND"), limit=0.27 * MS),
    Target("B1.full", "Product 8192^3 float32", peers=PRODUCT_PEERS, limit=11 * MS),
    Target("B1.two_terms", "The same as two float16 terms", peers=("cuBLAS",), limit=6.5 * MS),
    Target("B2", "Product 8192^3 complex64", peers=PRODUCT_PEERS, limit=44 * MS),
    Target("B3.float64", "Product 8192^3 float64", peers=PRODUCT_PEERS, margins=WITHIN_2_PERCENT),
    Target("B3.float16", "Product 8192^3 float16", peers=PRODUCT_PEERS, margins=WITHIN_2_PERCENT),
    Target("B4.8", "200,000 float32 products of 8x8", peers=(*EAGER, "JAX"), limit=0.08 * MS),
    Target("B4.32", "200,000 float32 products of 32x32", peers=(*EAGER, "JAX"), limit=0.95 * MS),
    Target("B5", "aebf,dfce->abcd, extents 64, float64", peers=EAGER, limit=2.68 * MS),
    Target("B6", "bda,dc->abc, 384^3 by 384x24, float32", peers=(*EAGER, "JAX"), limit=0.18 * MS),
    Target("L1.8", "Solve 100,000 float32 systems of order 8", peers=(*EAGER, "JAX"), limit=0.04 * MS),
    Target("L1.32", "Solve 100,000 float32 systems of order 32", peers=(*EAGER, "JAX"), limit=0.45 * MS),
    Target("L2.cholesky", "Cholesky of 100,000 float32 of order 32", peers=(*EAGER, "JAX"), limit=0.5 * MS),
    Target("L2.inverse", "Inverse of 100,000 float32 of order 32", peers=(*EAGER, "JAX"), limit=1.2 * MS),
    Target("L3.3", "eigh of 16,384 float32 of order 3", peers=(*EAGER, "JAX"), limit=0.04 * MS),
    Target("L3.32", "eigh of 16,384 float32 of order 32", peers=(*EAGER, "JAX"), limit=2.5 * MS),
    Target("L4.3", "SVD of 16,384 float32 of order 3", peers=(*EAGER, "JAX"), limit=0.06 * MS),
    Target("L4.32", "SVD of 16,384 float32 of order 32", peers=(*EAGER, "JAX"), limit=6 * MS),
    Target("L5.qr", "QR of 2^20 x 64 float64", peers=EAGER, cpu_peers=("NumPy",), limit=2.5 * MS),
    Target("L5.lstsq", "Least squares, 2^20 x 64 float64", peers=EAGER, cpu_peers=("NumPy",), limit=2.5 * MS),
    Target("L7.float64", "Solve order 16,384, float64", peers=SOLVER_PEERS, limit=80 * MS),
    Target("L7.float32", "Solve order 16,384, float32", peers=SOLVER_PEERS, limit=70 * MS),
    Target("L8.cholesky", "Cholesky of order 16,384, float64", peers=SOLVER_PEERS,
           margins={"PyTorch": 1 / 1.02, "cuSOLVER": 1 / 1.02}),
    Target("L6", "SVD of order 4096, float64 (CPU: 1024)", peers=("PyTorch",), cpu_peers=("NumPy",),
           limit=310 * MS, recorded={"gesvdp": 300 * MS, "CuPy": 1810 * MS}),
    Target("L8.eigh", "eigh of order 4096, float64 (CPU: 1024)", peers=("PyTorch", "cuSOLVER"),
           cpu_peers=("NumPy",), margins={"PyTorch": 1 / 1.02, "cuSOLVER": 1 / 1.02}),
    Target("S1", "SpMV, 7-point stencil on 200^3, float64 (CPU: 100^3)", peers=EAGER, cpu_peers=("NumPy",),
           limit=0.25 * MS),
    Target("S2", "7-point Poisson 200^3 squared, float64 (CPU: 100^3)", peers=("CuPy",), cpu_peers=("NumPy",),
           limit=8 * MS),
    Target("S3", "Plain CG to 1e-8, Poisson 200^3 (CPU: 100^3)", peers=("CuPy",), cpu_peers=("NumPy",),
           limit=295 * MS),
    Target("C3.eigh", "eigh of order 2048, float64", "cpu", ("LAPACK",), margins={"LAPACK": 0.95}),
    Target("C3.svd", "SVD of order 1024, float64", "cpu", ("LAPACK",), margins={"LAPACK": 0.95}),
    Target("S4.3d", "Direct solve, Poisson 80^3", peers=CUDSS, margins={"cuDSS": 2.0}, gpu_only=True),
    Target("S4.2d", "Direct solve, Poisson 1500^2", peers=CUDSS, margins={"cuDSS": 2.0}, gpu_only=True),
    *(Target(f"shapes.cudss.{name}", work, peers=CUDSS[1:], gpu_only=True) for name, work in (
        ("lu", "Direct solve, convection and diffusion 50^3"),
        ("ldl", "Direct solve, indefinite Helmholtz 400^2"),
        ("medium", "Direct solve, Poisson 150^2"),
        ("small", "Direct solve, Poisson 30^2"))),
    *(Target(name, f"Multigrid set-up and solve, {work}", limit=limit * MS, recorded={"AmgX": amgx * MS})
      for name, work, limit, amgx in (
        ("M1", "7-point Poisson 200^3", 120, 241),
        ("M2", "27-point Poisson 128^3", 65, 130),
        ("M3", "5-point 2048^2, anisotropy 1 : 0.001", 74, 148),
        ("M4", "7-point 160^3, a chequer of 1 and 1e4", 70, 140))),
    *on_cpu("C1.formula", "Black-Scholes on 2^24 float32"),
    *on_cpu("C1.paths", "Mean payoff of 2^24 normal draws"),
    Target("C2", "a + b on 16 elements, per call", "cpu", ("NumPy",), margins={"NumPy": 1.0}),
    cpu_product("float32", "Product 4096^3 float32", {"OpenBLAS": 0.95}),
    cpu_product("float64", "Product 4096^3 float64", {"OpenBLAS": 0.95}),
    cpu_product("complex64", "Product 2048^3 complex64", {"OpenBLAS": 0.95}),
    cpu_product("complex128", "Product 2048^3 complex128", {"OpenBLAS": 0.95}),
    Target("C3.lu", "LU of order 4096, float64", "cpu", ("LAPACK",), margins={"LAPACK": 0.95}),
    Target("C3.qr", "Q and R of order 2048, float64", "cpu", ("LAPACK",), margins={"LAPACK": 0.95}),
    Target("C3.cholesky", "Cholesky of order 4096, float64", "cpu", ("LAPACK",), margins={"LAPACK": 0.95}),
    sparse_direct("cholesky_3d", "Direct solve, Poisson 36^3", "SuiteSparse", "MUMPS"),
    sparse_direct("cholesky_2d", "Direct solve, Poisson 300^2", "SuiteSparse", "MUMPS", "NumPy"),
    sparse_direct("refactor", "Refactor and solve, Poisson 36^3", "SuiteSparse", "MUMPS"),
    sparse_direct("lu", "Direct solve, convection and diffusion 30^3", "MUMPS", "SuiteSparse"),
    sparse_direct("ldl", "Direct solve, indefinite Helmholtz 30^3", "MUMPS"),
    sparse_direct("qr", "Sparse least squares, 45,000 x 22,500", "SuiteSparse"),
    cpu_product("alternating", "Product 512^3 float32, then its square root, in a loop", {"OpenBLAS": 1.0}),
    cpu_product("batch8", "200,000 float32 products of 8x8", {"OpenBLAS": 2.0, "NumPy": 2.0}),
    cpu_product("batch32", "20,000 float32 products of 32x32", {"OpenBLAS": 2.0, "NumPy": 2.0}),
    cpu_product("single4", "One float32 product of 4x4, per call", {"NumPy": 1.0}),
    cpu_product("single16", "One float32 product of 16x16, per call", {"NumPy": 1.0}),
    *(Target(f"C4.{order}/{name}", f"Solve 100,000 float64 systems of order {order}, {cores}", "cpu",
             ("LAPACK loop", "NumPy"), margins={"LAPACK loop": 4.0}, threads=threads)
      for order in (3, 5, 8)
      for name, cores, threads in (("one", "one thread", 1), ("all", "all threads", None))),
    Target("C5.sort", "Sort 2^24 float32", "cpu", ("NumPy", "std::sort"),
           margins={"NumPy": 1.0, "std::sort": 5.0}),
    Target("C5.top", "Top 100 of 2^24 float32", "cpu", ("NumPy",), margins={"NumPy": 1.0}),
    Target("C5.median", "Median of 2^24 float32", "cpu", ("NumPy",), margins={"NumPy": 1.0}),
    *(Target(f"C6.{name}", f"{name} at {size}", "cpu", ("hypre",), margins={"hypre": 2.0})
      for name, size in (("M1", "100^3"), ("M2", "64^3"), ("M3", "724^2"), ("M4", "80^3"))),
    Target("C7.read", "Read a 200 MB Matrix Market file; mmread leaves it unsorted", "cpu", ("NumPy",),
           margins={"NumPy": 1.0}),
    Target("C7.use", "The same, then a product in CSR form", "cpu", ("NumPy",), margins={"NumPy": 1.0}),
    Target("MEM.formula", "Memory beyond the result: Black-Scholes on 2^24", "any", limit=0, unit="bytes"),
    Target("MEM.paths", "Memory beyond the result: mean payoff of 2^24", "any", limit=0, unit="bytes"),
    *(Target(f"MEM.multigrid.{name}", f"Peak memory of M1's {work}, over the matrix's (CPU: 100^3)", "any",
             limit=3, unit="inputs")
      for name, work in (("solve", "hierarchy and solve"), ("setup", "set-up"))),
]
# fmt: on

#: Run only when named. Unless said otherwise: float32, n = 2^26 elements on a GPU and 2^24 on the CPU.
EXTRAS = [
    shape("add.float32", "a + b"),
    shape("add.float64", "a + b, float64"),
    shape("add.float16", "a + b, float16"),
    shape("add.int8", "a + b, int8"),
    shape("add.odd", "a + b, odd sides"),
    shape("add.unaligned", "a[1:-2] + b[3:]"),
    shape("add.inner", "a[:, 1:-1] + b[:, 2:]"),
    shape("add.row", "Square + row"),
    shape("add.column", "Square + column"),
    shape("add.transposed", "Square + transposed square"),
    shape("add.64k", "a + b on 2^16, per call"),
    shape("add.1m", "a + b on 2^20, per call"),
    shape("math.sin", "sin(x)"),
    shape("math.pow", "pow(x, y)"),
    shape("math.remainder", "remainder(x, y)"),
    shape("math.erf", "erf(x)"),
    shape("math.ndtri", "Normal quantile"),
    shape("math.lgamma", "lgamma(x)"),
    shape("math.complex", "|exp(z)|, complex64"),
    shape("cast", "float32 to float16"),
    shape("axpy", "y += 0.5 * x"),
    shape("stencil", "7-point stencil on slices"),
    shape("copy.reversed", "Reversed copy"),
    shape("copy.square", "Transpose of a square"),
    shape("copy.tall", "Transpose of n/8 x 8"),
    shape("copy.wide", "Transpose of 8 x n/8"),
    shape("copy.102", "k x 256 x 256 permuted (1, 0, 2)"),
    shape("copy.210", "k x 256 x 256 permuted (2, 1, 0)"),
    shape("copy.channels", "k x 224 x 224 x 3 to channels first"),
    shape("sum.square0", "Sum of a square, axis 0"),
    shape("sum.square1", "Sum of a square, axis 1"),
    shape("sum.tall0", "Sum of n/8 x 8, axis 0"),
    shape("sum.tall1", "Sum of n/8 x 8, axis 1"),
    shape("sum.wide0", "Sum of 8 x n/8, axis 0"),
    shape("sum.wide1", "Sum of 8 x n/8, axis 1"),
    shape("sum.middle", "Sum of k x 256 x 256, axis 1"),
    shape("sum.64k", "Sum of 2^16, per call"),
    shape("sum.1m", "Sum of 2^20, per call"),
    shape("max", "Maximum"),
    shape("argmax.all", "Place of the maximum"),
    shape("argmax.rows", "Place of each row's maximum, square"),
    shape("var", "Variance"),
    shape("norm", "2-norm"),
    shape("any", "Any of n booleans, the last true"),
    shape("count", "Count of n booleans"),
    shape("draw.uniform", "Uniform draws, stored"),
    shape("draw.normal", "Normal draws, stored"),
    shape("sort.float64", "Sort, float64"),
    shape("sort.uint8", "Sort, uint8"),
    shape("sort.9", "Sort rows of 9"),
    shape("sort.1000", "Sort rows of 1000"),
    shape("sort.100k", "Sort rows of 100,000"),
    shape("argsort.all", "Argsort"),
    shape("argsort.1000", "Argsort rows of 1000"),
    shape("top.256", "Top 8 of rows of 256"),
    shape("top.50k", "Top 100 of rows of 50,000"),
    shape("median.100", "Median of rows of 100"),
    shape("median.10k", "Median of rows of 10,000"),
    sparse_build("csr", "Check and copy CSR arrays, Poisson 128^3"),
    sparse_build("transpose.grid", "Copy and transpose Poisson 128^3"),
    sparse_build("transpose.band", "Copy and transpose a tall band, 2^24 entries"),
    sparse_build("transpose.scattered", "Copy and transpose 2^24 scattered entries"),
    sparse_build("transpose.long", "The same, a quarter of them in four columns"),
    sparse_build("triplets.columns", "CSR from 2^24 triplets sorted by column"),
    sparse_build("triplets.shuffled", "CSR from 2^24 shuffled triplets"),
    sparse_build("triplets.long", "The same, a quarter of them in four rows"),
    sparse_build("add", "Add two sparse matrices of 2^24 entries"),
    sparse_build("symmetry", "Is Poisson 128^3 symmetric, with new values"),
    shape("scan.float64", "Running sum, float64"),
    shape("scan.int64", "Running sum, int64"),
    shape("scan.rows", "Running sum of rows of 4096"),
    shape("scan.short", "Running sum of rows of 8"),
    shape("scan.columns", "Running sum down 4096 columns"),
    shape("scan.64k", "Running sum of 2^16, per call"),
    shape("take.random", "Take n/4 at random"),
    shape("take.table", "Take n from a table of 1024"),
    shape("take.rows", "Take rows of 128 at random"),
    shape("put.ordered", "Put n/4 at random, the last repeat kept"),
    shape("put.unordered", "Put n/4 at random, any repeat kept"),
    shape("scatter.few", "Repeatable scatter-add into 256"),
    shape("scatter.many", "Repeatable scatter-add into 2^20"),
    shape("scatter.unordered", "Scatter-add into 2^20, in any order"),
    shape("mask", "x(mask), half true"),
    shape("nonzero", "Positions in a mask, half true"),
    shape("search.short", "Search 1024 for n/16 values"),
    shape("search.long", "Search n/16 for n/16 values"),
    shape("merge", "Merge two sorted halves"),
    shape("unique", "Unique of int32, 2^16 values"),
    shape("by_key", "Sums of 2^16 runs of keys"),
    shape("bincount.few", "Bincount into 256"),
    shape("bincount.many", "Bincount into 2^20"),
    shape("histogram", "Histogram in 256 equal bins"),
    shape("draw.normal64", "Normal draws, float64"),
    shape("draw.xorwow", "Normal draws from XORWOW; peers use their default engine"),
    shape("draw.exponential", "Exponential draws"),
    shape("draw.int32", "int32 draws below 1000"),
    shape("draw.int64", "int64 draws below 10^12"),
    shape("draw.bernoulli", "Booleans, true with chance 0.3"),
    shape("draw.poisson4", "Poisson draws of mean 4"),
    shape("draw.poisson100", "Poisson draws of mean 100"),
    shape("draw.permutation", "Permutation of n/4"),
    shape("draw.sobol2", "Scrambled Sobol points, n/2 x 2 float64"),
    shape("draw.sobol128", "Scrambled Sobol points, n/128 x 128 float64"),
    shape("product.odd_batch", "100,000 products of 7x5 by 5x9"),
    shape("product.vector_batch", "100,000 products of 16x16 by a vector"),
    shape("product.middling_batch", "64 products of 200x200"),
    shape("product.long_inner", "Product of 8 x 10^6 by 10^6 x 8, float64"),
    shape("product.gram", "Gram matrix of 4096 x 1024"),
    shape("product.float16", "Product 256^3 float16"),
    shape("epilogue.float16.128", "Product, bias and GELU, 8192x8192x128 float16", gpu_only=True),
    shape("epilogue.float16.1024", "Product, bias and GELU, 8192x8192x1024 float16", gpu_only=True),
    shape("epilogue.float16.8192", "Product, bias and GELU, 8192^3 float16", gpu_only=True),
    shape("epilogue.float16.clip", "Product, bias and bounds, 8192x8192x1024 float16", gpu_only=True),
    shape("epilogue.float64.128", "Product, bias and GELU, 8192x8192x128 (CPU: 2048) float64"),
    shape("epilogue.float64.clip", "Product, bias and bounds, 8192x8192x512 (CPU: 2048) float64"),
    shape("batched.3", "2,000,000 products of 3x3, float64"),
    shape("batched.17", "100,000 products of 17x17"),
    shape("batched.float16", "200,000 products of 16x16, float16"),
    shape("batched.dots", "500,000 products of 1x64 by 64x1"),
    shape("batched.points", "Product of 8,000,000 x 3 by 3x3"),
    shape("batched.list", "A list of 2000 products with sides from 1 to 64"),
    shape("spectra.svd.float32", "SVD of order 1024"),
    shape("spectra.svd.tall", "Thin SVD of 2^18 x 64, float64"),
    shape("spectra.svd.batch", "SVD of 16 of order 256, float64"),
    shape("spectra.svdvals", "Singular values of order 1024, float64"),
    shape("spectra.eigh.batch", "eigh of 64 of order 200"),
    shape("spectra.eig", "General eigenproblem of order 512, float64"),
    shape("small_spectra.eigh.float64", "eigh of 16,384 float64 of order 12"),
    shape("small_spectra.eigh.complex64", "eigh of 16,384 complex64 of order 8"),
    shape("small_spectra.eigh.48", "eigh of 1024 of order 48"),
    shape("small_spectra.svd.complex128", "SVD of 4096 complex128 of order 16"),
    shape("small_spectra.svd.tall", "Thin SVD of 4096 of 30x3"),
    shape("small_spectra.svd.64", "SVD of 64 of order 64"),
    # PyTorch has no integer product on a GPU.
    Target("shapes.product.int32", "Product 512^3 int32", "any", ("CuPy",), cpu_peers=("NumPy",)),
    shape("einsum.thin.cab", "bda,dc->cab, 384^3 by 384x24"),
    shape("einsum.thin.last", "abd,dc->cba, 384^3 by 384x24"),
    shape("einsum.thin.plain", "abd,dc->abc, 384^3 by 384x24"),
    shape("einsum.thin.1", "bda,dc->abc, 384^3 by 384x1"),
    shape("einsum.thin.4", "bda,dc->abc, 384^3 by 384x4"),
    shape("einsum.thin.64", "bda,dc->abc, 384^3 by 384x64"),
    shape("einsum.thin.float64", "bda,dc->abc, 384^3 by 384x24, float64"),
    shape("einsum.thin.complex64", "bda,dc->abc, 384^3 by 384x8, complex64"),
    shape("einsum.thin.odd", "bda,dc->abc, 383^3 by 383x23"),
    shape("einsum.thin.depth", "bda,dc->acb, 384x8x384 by 8x384"),
    shape("einsum.gate", "aibjc,klij->akblc, 192x2x192x2x192 by 2^4, complex64"),
    shape("einsum.points", "nj,ij->ni, 2^24 x 3 by 3x3"),
    shape("einsum.fields", "ijn,jkn->ikn, 3x3 x 2^22"),
    shape("einsum.dots", "ij,ij->i, 4096x4096"),
    shape("einsum.heads", "bqhd,bkhd->bhqk, 12x512x12x64"),
    shape("einsum.basis", "abcd,ai,bj,ck,dl->ijkl, extents 64, float64"),
    shape("einsum.small", "ij,jk,kl->li, extents 8, float64, per call"),
    shape("blas.dot", "dot of 2^26 (CPU: 2^24)"),
    shape("blas.rot", "rot of 2^26 (CPU: 2^24)"),
    shape("blas.symv", "symv of order 8192; peers do a plain product"),
    shape("blas.trsv", "trsv of order 8192"),
    shape("blas.trsv_batch", "100,000 trsv of order 32 (CPU: 20,000)"),
    shape("blas.symm", "symm of order 8192 (CPU: 2048); peers do a plain product"),
    shape("blas.syrk", "syrk of order 8192 (CPU: 2048); peers do a plain product"),
    shape("blas.syrk_deep", "syrk of 64 x 2^20, float64; peers do a plain product"),
    shape("blas.syrk_batch", "100,000 syrk of order 32 (CPU: 20,000); peers do plain products"),
    shape("blas.trmm", "trmm of order 8192 (CPU: 2048); peers do a plain product"),
    shape("blas.trsm", "trsm of order 8192 (CPU: 2048)"),
    shape("blas.trsm_float64", "The same in float64"),
    shape("blas.trsm_batch8", "1,000,000 trsm of order 8 (CPU: 200,000)"),
    shape("blas.trsm_batch32", "100,000 trsm of order 32 (CPU: 20,000)"),
    shape("blas.trsm_batch200", "1000 trsm of order 200 (CPU: 200)"),
    shape("solve.3", "Solve 1,000,000 systems of order 3"),
    shape("solve.16", "Solve 100,000 systems of order 16"),
    shape("solve.17", "Solve 100,000 systems of order 17"),
    shape("solve.64", "Solve 20,000 systems of order 64"),
    shape("solve.float64", "Solve 20,000 systems of order 32, float64"),
    shape("solve.complex64", "Solve 100,000 systems of order 12, complex64"),
    shape("solve.columns", "Solve 100,000 systems of order 6 with 6 right sides, float64"),
    shape("solve.single", "Solve one system of order 4, float64, per call"),
    shape("solve.inverse4", "Inverse of 1,000,000 of order 4"),
    shape("solve.cholesky6", "Cholesky of 1,000,000 of order 6, float64"),
    shape("solve.det3", "Determinants of 1,000,000 of order 3, float64"),
    shape("qr.condition_1e6", "QR of 2^20 x 64 float64, condition 1e6 (CPU: an eighth)"),
    shape("qr.condition_1e12", "QR of 2^20 x 64 float64, condition 1e12 (CPU: an eighth)"),
    shape("qr.lstsq_condition_1e6", "Least squares, 2^20 x 64 float64, condition 1e6 (CPU: an eighth)"),
    shape("qr.width8", "QR of 2^23 x 8 float64 (CPU: an eighth)"),
    shape("qr.width512", "QR of 2^17 x 512 float64 (CPU: an eighth)"),
    shape("qr.float32", "QR of 2^20 x 64 float32 (CPU: an eighth)"),
    shape("qr.complex128", "QR of 2^19 x 64 complex128 (CPU: an eighth)"),
    shape("qr.square", "QR of order 2048, float64"),
    shape("qr.batch32", "8192 float32 QR of order 32 (CPU: 1024)"),
    shape("qr.batch256", "256 float32 QR of order 256 (CPU: 32)"),
    shape("factor.cholesky_float32", "Cholesky of order 16,384 (CPU: 4096)"),
    shape("factor.cholesky_batch", "Cholesky of 1024 of order 128"),
    shape("factor.solve_batch", "Solve 1024 systems of order 128"),
    shape("factor.solve_square", "Solve order 2048 for 2048 right sides, float64"),
    shape("factor.inverse", "Inverse of order 2048, float64"),
    *(
        Target(f"shapes.direct.{name}", work, "cpu", ("SuiteSparse", "MUMPS", "NumPy"))
        for name, work in (
            ("cholesky_25", "Direct solve, Poisson 5^2, per call"),
            ("lu_25", "Direct solve, convection and diffusion 5^2, per call"),
            ("lu_2500", "Direct solve, convection and diffusion 50^2"),
        )
    ),
    Target("shapes.factor.ldl", "LDL of order 4096, float64 (CPU: 2048)", "any"),
    Target("shapes.factor.tridiagonal_long", "One tridiagonal system of order 2^22", "any"),
    Target("shapes.factor.tridiagonal_batch", "65,536 tridiagonal systems of order 256", "any"),
    *(
        Target(f"shapes.file.{name}", f"Matrix Market: {work}", "cpu", ("NumPy",))
        for name, work in [
            ("shuffled", "read 3,100,000 entries in random order"),
            ("pattern", "read a symmetric pattern of 3,100,000 entries"),
            ("complex", "read 3,100,000 complex entries"),
            ("dense", "read an array of 2000 x 2000"),
            ("write", "write 3,100,000 entries; only Ingot waits for the disk"),
        ]
    ),
    *(
        Target(f"shapes.spgemm.{name}", work, "any", ("CuPy",), cpu_peers=("NumPy",))
        for name, work in {
            "planned": "S2 by a plan, values only",
            "box": "27-point 100^3 squared",
            "renumbered": "7-point 128^3, renumbered at random, squared",
            "power_law": "Power-law graph of 2^19 vertices squared",
            "small": "7-point 5^3 squared",
            "ap0": "Multigrid on 200^3: A P",
            "rap0": "Multigrid on 200^3: R (A P)",
            "ap0.float32": "Multigrid on 200^3: A P, float32",
            "rap0.float32": "Multigrid on 200^3: R (A P), float32",
            "ap1": "Multigrid level 1: A P",
            "rap1": "Multigrid level 1: R (A P)",
            "ap3": "Multigrid level 3: A P",
            "rap3": "Multigrid level 3: R (A P)",
        }.items()
    ),
    *(
        Target(f"shapes.krylov.{name}", work, "any", peers, cpu_peers=cpu_peers)
        for name, work, peers, cpu_peers in (
            ("small", "CG, Poisson 16^3", ("CuPy",), ("NumPy",)),
            ("float32", "CG to 1e-2, Poisson 128^3, float32", ("CuPy",), ("NumPy",)),
            ("complex128", "CG, Poisson 128^3, complex128", ("CuPy",), ("NumPy",)),
            ("jacobi", "CG with Jacobi, Poisson 128^3", ("CuPy",), ("NumPy",)),
            ("minres", "MINRES, Poisson 128^3", (), ()),
            ("gmres", "GMRES(30), convection and diffusion 100^3", ("CuPy",), ("NumPy",)),
            ("bicgstab", "BiCGStab, convection and diffusion 100^3", (), ("NumPy",)),
            ("idr", "IDR(4), convection and diffusion 100^3", (), ()),
        )
    ),
    shape("upload.pageable", "64 MiB to the GPU", gpu_only=True),
    shape("upload.pinned", "64 MiB to the GPU, pinned", gpu_only=True),
    shape("download.pageable", "64 MiB from the GPU", gpu_only=True),
    shape("download.pinned", "64 MiB from the GPU, pinned", gpu_only=True),
    shape("item", "Reading one element, per call"),
    shape("spmv.first", "S1 as a matrix's first product"),
    shape("spmv.float32", "S1 in float32"),
    shape("spmv.complex128", "S1 in complex128"),
    shape("spmv.box", "SpMV, 27-point 128^3, float64"),
    shape("spmv.blocks", "SpMV, 27-point 64^3 with 3x3 blocks, float64"),
    shape("spmv.renumbered", "S1 renumbered at random"),
    shape("spmv.power_law", "SpMV, power-law graph of 2^25 edges, float64"),
    shape("spmv.arrow", "SpMV, arrow matrix of order 2^23, float64"),
    shape("spmv.short_rows", "SpMV, 2^23 random rows of about 2, float64"),
    shape("spmv.long_rows", "SpMV, 16,384 random rows of about 2000, float64"),
    shape("spmv.small", "SpMV, 7-point 10^3, float64, per call"),
    *(shape(f"spmm.{width}", f"7-point 128^3 times {width} columns, float64") for width in (2, 8, 32)),
    *(shape(f"spmm.graph{width}", f"Power-law graph of 2^23 edges, {width} columns") for width in (16, 128)),
    *(
        Target(f"shapes.trisolve.{work}.{grid}", f"{task}, {kind}", "any", ("cuSPARSE",), cpu_peers=())
        for work, task in (
            ("solve", "Triangular solve"),
            ("solve16", "Triangular solve for 16 right sides"),
            ("analyse", "Analysis and triangular solve"),
            ("ilu0", "ILU(0) on a known pattern"),
            ("ic0", "IC(0) on a known pattern"),
        )
        for grid, kind in (
            ("cube", "7-point 128^3"),
            ("box", "27-point 64^3"),
            ("square", "5-point 1024^2"),
            ("chain", "tridiagonal of order 2^16"),
        )
    ),
    multigrid("renumbered", "Poisson 160^3 renumbered at random (CPU: 80^3)"),
    multigrid("random", "160^3 with random coefficients from 1 to 1e4 (CPU: 80^3)"),
    multigrid("unstructured", "graded tetrahedra on 128^3 nodes (CPU: 64^3)"),
    multigrid("rotated", "anisotropy 1 : 0.001 at 30 degrees, 1448^2 (CPU: 512^2)"),
    multigrid("convection", "upwind convection and diffusion, 160^3 (CPU: 80^3)"),
    multigrid("convection_2d", "upwind convection and diffusion, 1448^2 (CPU: 512^2)"),
    multigrid("elasticity.plain", "elasticity on 48^3 nodes, from the matrix alone (CPU: 24^3)"),
    multigrid("elasticity.modes", "the same with its rigid-body modes"),
    *(multigrid(f"poisson.{side}", f"Poisson {side}^3") for side in (32, 64, 128)),
    Target("shapes.multigrid.poisson.256", "Multigrid, Poisson 256^3", "any"),
    *sweep("float32", "16 33 64 100 128 256 333 512 640 768 1000 1024 1536 2048 3001 4096 16384"),
    *sweep("float32", "2048x2048x2048.tn 2048x2048x2048.nt 2047x2049x2045.tt 8192x8192x16 8192x8192x128"),
    *sweep("float32", "16384x1x16384 1x16384x16384 16384x16x16384 16x16384x16384 16384x64x4097"),
    *sweep("float32", "1048576x128x128 65536x256x256 64x64x1048576.tn 256x256x65536 1x1x16777216"),
    *sweep("complex64", "16 100 256 512 1001 2048 16384x16x4096 6000x12x8192 16x32768x2048 128x128x65536"),
    *sweep("float64", "16 100 333 1024 4097 16384x1x16384 16384x16x4096 64x64x1048576.tn"),
    *sweep("complex128", "16 333 2048"),
    *sweep("float16", "16 100 512 1001 4096 16384 16x16384x16384"),
    *sweep("bfloat16", "4096"),
]


def matches(target: Target, name: str) -> bool:
    """An id selects itself and what is grouped under it; an area's letter selects its ids."""
    own, name = target.id.lower(), name.lower()
    return own == name or own.startswith((f"{name}.", f"{name}/")) or (own[0] == name and own[1].isdigit())


def select(names: list[str]) -> list[Target]:
    rows = TARGETS + EXTRAS
    for name in names:
        if not any(matches(target, name) for target in rows):
            raise ValueError(f"no benchmark has the id {name!r}; --list shows them")
    return [target for target in rows if any(matches(target, name) for name in names)] if names else TARGETS
