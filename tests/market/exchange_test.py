"""Checks that Ingot and SciPy read each other's files. Usage: exchange_test.py PATH_OF_ingot_market_echo"""

import gzip
import itertools
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse

ECHO = Path(sys.argv[1]).resolve()
FIELDS = ["real", "integer", "complex", "pattern"]
SYMMETRIES = ["general", "symmetric", "skew-symmetric", "hermitian"]
#: Older versions wrongly list the diagonal of a complex skew-symmetric array.
LISTS_SKEW_DIAGONAL = tuple(map(int, scipy.__version__.split(".")[:2])) < (1, 12)


def write_sample(rng: np.random.Generator, path: Path, dense: bool, field: str, symmetry: str) -> None:
    rows = int(rng.integers(2, 30))
    shape = (rows, int(rng.integers(1, 30)) if symmetry == "general" else rows)
    a = rng.normal(size=shape) * 10.0 ** rng.integers(-300, 300, shape)
    if field == "complex":
        a = a + 1j * rng.normal(size=shape)
    if field == "integer":
        a = rng.integers(-(2**29), 2**29, shape)
    a = a * (rng.random(shape) < 0.4)
    if symmetry != "general":
        a = a + {"symmetric": a.T, "skew-symmetric": -a.T, "hermitian": a.conj().T}[symmetry]
    scipy.io.mmwrite(path, a if dense else scipy.sparse.coo_matrix(a), field=field, symmetry=symmetry)


class MatrixMarket(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def assert_echoes_agree(self) -> None:
        """SciPy reads the same kind and the same values from Ingot's copy of each file."""
        paths = sorted(self.folder.iterdir())
        self.assertTrue(paths)
        subprocess.run([ECHO, *paths], check=True)
        for path in paths:
            with self.subTest(path.name):
                echo = path.with_name(f"out.{path.name}")
                self.assertEqual(scipy.io.mminfo(str(echo))[3:], scipy.io.mminfo(str(path))[3:])
                theirs, ours = (scipy.sparse.csr_matrix(scipy.io.mmread(str(p))) for p in (path, echo))
                self.assertEqual((ours.shape, ours.nnz), (theirs.shape, theirs.nnz))
                self.assertEqual((ours != theirs).nnz, 0)

    def test_random_matrices_of_every_kind(self) -> None:
        rng = np.random.default_rng(1)
        for dense, field, symmetry, trial in itertools.product((False, True), FIELDS, SYMMETRIES, range(4)):
            if field == "pattern" and (dense or symmetry == "skew-symmetric"):
                continue
            if symmetry == "hermitian" and field != "complex":
                continue
            if dense and (field, symmetry) == ("complex", "skew-symmetric") and LISTS_SKEW_DIAGONAL:
                continue
            path = self.folder / f"{dense}-{field}-{symmetry}-{trial}.mtx"
            write_sample(rng, path, dense, field, symmetry)
            if trial == 0:
                path.with_suffix(".mtx.gz").write_bytes(gzip.compress(path.read_bytes()))
        self.assert_echoes_agree()

    @unittest.skipUnless("INGOT_TEST_DATA" in os.environ, "INGOT_TEST_DATA is not set")
    def test_public_matrices(self) -> None:
        for path in Path(os.environ["INGOT_TEST_DATA"], "matrices").glob("*.mtx*"):
            shutil.copy(path, self.folder)
        self.assert_echoes_agree()


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
