"""The peers' side of tensor.cpp. Each chooses its own order and may return any strides."""

from bench.peers.libraries import Array, Library
from bench.peers.timing import Line
from bench.peers.workload import Case, apply


def sides(labels: str, length: int, **others: int) -> dict[str, int]:
    return dict.fromkeys(labels, length) | others


def einsum(
    lib: Library, expression: str, lengths: dict[str, int], dtype: str = "float32", batch: int = 1
) -> Line:
    def operand(term: str) -> Array:
        shape = tuple(lengths[label] for label in term)
        values = lib.astype(lib.uniform(shape), dtype)
        return values + 1j * lib.uniform(shape) if dtype.startswith("complex") else values

    options: dict[str, object] = {} if lib.module == "torch" else {"optimize": True}
    if lib.module.startswith("jax"):
        options["precision"] = "highest"  # its default is TF32
    operands = map(operand, expression.partition("->")[0].split(","))
    return apply(lib, lambda *x: lib.xp.einsum(expression, *x, **options), *operands, batch=batch)


def thin(lib: Library, expression: str, columns: int = 24, dtype: str = "float32") -> Line:
    return einsum(lib, expression, sides("abd", 384, c=columns), dtype)


CASES: dict[str, Case] = {
    "B5": lambda lib: einsum(lib, "aebf,dfce->abcd", sides("abcdef", 64), "float64"),
    "B6": lambda lib: thin(lib, "bda,dc->abc"),
    "shapes.einsum.thin.cab": lambda lib: thin(lib, "bda,dc->cab"),
    "shapes.einsum.thin.last": lambda lib: thin(lib, "abd,dc->cba"),
    "shapes.einsum.thin.plain": lambda lib: thin(lib, "abd,dc->abc"),
    "shapes.einsum.thin.1": lambda lib: thin(lib, "bda,dc->abc", 1),
    "shapes.einsum.thin.4": lambda lib: thin(lib, "bda,dc->abc", 4),
    "shapes.einsum.thin.64": lambda lib: thin(lib, "bda,dc->abc", 64),
    "shapes.einsum.thin.float64": lambda lib: thin(lib, "bda,dc->abc", 24, "float64"),
    "shapes.einsum.thin.complex64": lambda lib: thin(lib, "bda,dc->abc", 8, "complex64"),
    "shapes.einsum.thin.odd": lambda lib: einsum(lib, "bda,dc->abc", sides("abd", 383, c=23)),
    "shapes.einsum.thin.depth": lambda lib: einsum(lib, "bda,dc->acb", sides("abc", 384, d=8)),
    "shapes.einsum.gate": lambda lib: einsum(
        lib, "aibjc,klij->akblc", sides("ijkl", 2) | sides("abc", 192), "complex64"
    ),
    "shapes.einsum.points": lambda lib: einsum(lib, "nj,ij->ni", sides("ij", 3, n=1 << 24)),
    "shapes.einsum.fields": lambda lib: einsum(lib, "ijn,jkn->ikn", sides("ijk", 3, n=1 << 22)),
    "shapes.einsum.dots": lambda lib: einsum(lib, "ij,ij->i", sides("ij", 4096)),
    "shapes.einsum.heads": lambda lib: einsum(lib, "bqhd,bkhd->bhqk", sides("qk", 512, b=12, h=12, d=64)),
    "shapes.einsum.basis": lambda lib: einsum(
        lib, "abcd,ai,bj,ck,dl->ijkl", sides("abcdijkl", 64), "float64"
    ),
    "shapes.einsum.small": lambda lib: einsum(lib, "ij,jk,kl->li", sides("ijkl", 8), "float64", 100),
}
