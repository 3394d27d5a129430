"""Checks load, save and printing against NumPy. Usage: numpy_test.py PATH_OF_ingot_npy_echo"""

import io
import itertools
import subprocess
import sys
import tempfile
import unittest
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

ECHO = Path(sys.argv[1]).resolve()
FLOAT_CODES = ["f2", "f4", "f8", "c8", "c16"]
CODES = ["b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", *FLOAT_CODES]
ORDERS: Final = ("C", "F")


def npy_bytes(x: Array, version: tuple[int, int] | None = None) -> bytes:
    buffer = io.BytesIO()
    np.lib.format.write_array(buffer, x, version)  # type: ignore[no-untyped-call, unused-ignore]
    return buffer.getvalue()


def echo(action: str, arrays: Sequence[Array], version: tuple[int, int] | None = None) -> list[bytes]:
    """What Ingot writes for each array that NumPy wrote."""
    with tempfile.TemporaryDirectory() as folder:
        names = [str(i) for i in range(len(arrays))]
        for name, x in zip(names, arrays, strict=True):
            Path(folder, name).write_bytes(npy_bytes(x, version))
        subprocess.run([ECHO, action, *names], cwd=folder, check=True)
        return [Path(folder, f"{name}.out").read_bytes() for name in names]


def sample(rng: np.random.Generator, code: str, shape: tuple[int, ...]) -> Array:
    dtype = np.dtype(code)
    if dtype.kind == "b":
        return np.asarray(rng.random(shape) < 0.5)
    if dtype.kind in "iu":
        return np.asarray(rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True))
    real, imaginary = rng.normal(size=shape), rng.normal(size=shape)
    return np.asarray(real + 1j * imaginary if dtype.kind == "c" else real, dtype)


def awkward_floats(rng: np.random.Generator, code: str, shape: tuple[int, ...]) -> Array:
    """Any magnitude and number of digits, with some zeros, infinities and NaN."""
    part = np.finfo(np.dtype(code))
    reach = int(rng.choice([2, 5, 9, np.log10(part.max) + 8]))
    size = (*shape, 2 if code.startswith("c") else 1)
    with np.errstate(all="ignore"):
        values = np.round(rng.normal(size=size) * 10, rng.integers(0, 12))
        values *= np.float64(10) ** rng.integers(-reach, reach)
        special = rng.choice([0.0, -0.0, 1.0, 1e-4, np.nan, np.inf, -np.inf], size)
        values = np.where(rng.random(size) < rng.choice([0, 0.3]), special, values)
        return values.astype(part.dtype).view(code).reshape(shape)


def prints_as_current_numpy(x: Array) -> bool:
    """NumPy 2.3 lowered the magnitude from which narrow floats take an exponent."""
    if np.lib.NumpyVersion(np.__version__) >= "2.3.0" or x.dtype.kind not in "fc" or x.real.itemsize == 8:
        return True
    parts = np.abs(np.append(x.real, x.imag))
    parts = parts[np.isfinite(parts)].astype(float)
    changed = (parts >= 10.0 ** np.finfo(x.dtype).precision) & (parts < 1e16)
    # NumPy 2.0 also moved the comparison with 1e-4 into the array's own type.
    return not np.any(changed | np.isclose(parts, 1e-4, rtol=1e-3, atol=0))


class Files(unittest.TestCase):
    def check(self, action: str, arrays: Sequence[Array], version: tuple[int, int] | None = None) -> None:
        for x, saved in zip(arrays, echo(action, arrays, version), strict=True):
            native = x.astype(x.dtype.newbyteorder("="), order="K" if action == "save" else "C")
            with self.subTest(dtype=x.dtype, shape=x.shape, version=version):
                np.testing.assert_array_equal(np.load(io.BytesIO(saved)), x)
                self.assertEqual(saved, npy_bytes(native))

    def test_every_type_order_and_version(self) -> None:
        rng = np.random.default_rng(1)
        arrays = [
            sample(rng, code, (2, 3, 4)).astype(byte_order + code).copy(order)
            for code, byte_order in itertools.product(CODES, "<>")
            for order in ORDERS
        ]
        self.check("save", arrays, (1, 0))
        self.check("save", arrays, (2, 0))
        self.check("save_copy", arrays, (3, 0))

    def test_every_rank_and_empty_shapes(self) -> None:
        rng = np.random.default_rng(5)
        shapes = [(), (0,), (5,), (3, 0, 2), *((2, *[1] * ones, 13) for ones in range(31))]
        self.check("save", [sample(rng, "f4", shape).copy(order) for shape in shapes for order in ORDERS])

    def test_files_large_enough_for_threads(self) -> None:
        rng = np.random.default_rng(2)
        self.check("save", [sample(rng, code, (1201, 1003)).astype(">" + code).T for code in ("i4", "c8")])


class Printing(unittest.TestCase):
    maxDiff = None

    def check(self, arrays: Sequence[Array]) -> None:
        arrays = [x for x in arrays if prints_as_current_numpy(x)]
        for x, printed in zip(arrays, echo("print", arrays), strict=True):
            with self.subTest(dtype=x.dtype, shape=x.shape):
                self.assertEqual(printed.decode(), str(x))

    def test_layout(self) -> None:
        rng = np.random.default_rng(3)
        shapes = [(), (2, 0), (1,), (1000,), (1001,), (3, 40), (2, 3, 2, 9), (6, 7, 30), (400, 1, 3)]
        self.check([sample(rng, code, shape).T for code in CODES for shape in shapes])

    def test_digits(self) -> None:
        rng = np.random.default_rng(4)
        shapes = [(), (1,), (3,), (2, 9)] * 30
        self.check([awkward_floats(rng, code, shape) for code in FLOAT_CODES for shape in shapes])

    def test_every_float16(self) -> None:
        self.check(list(np.arange(2**16).astype(np.uint16).view(np.float16).reshape(-1, 512)))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
