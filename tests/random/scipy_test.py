"""Checks Sobol points against SciPy's. Usage: scipy_test.py PATH_OF_ingot_sobol_points"""

import subprocess
import sys
import tempfile
import unittest
from importlib import import_module
from pathlib import Path

import numpy as np

PROGRAM = Path(sys.argv[1]).resolve()
MAX_DIMENSIONS = 3667

qmc = import_module("scipy.stats.qmc")  # it has no type annotations


class SobolPoints(unittest.TestCase):
    def compare(self, dimensions: int, offset: int, count: int) -> None:
        reference = qmc.Sobol(dimensions, scramble=False)
        if offset > 0:
            reference.fast_forward(offset)
        expected = reference.random(count)
        for bits in (32, 64):
            with self.subTest(bits=bits), tempfile.TemporaryDirectory() as folder:
                path = Path(folder, "points.npy")
                subprocess.run([PROGRAM, *map(str, (dimensions, bits, offset, count)), path], check=True)
                np.testing.assert_array_equal(np.load(path), expected)

    def test_the_start_of_every_dimension(self) -> None:
        self.compare(MAX_DIMENSIONS, 0, 256)

    def test_every_dimension_past_its_tabulated_numbers(self) -> None:
        self.compare(MAX_DIMENSIONS, (1 << 17) + (1 << 15) - 50, 100)

    def test_many_points(self) -> None:
        self.compare(7, 0, 1 << 18)

    def test_far_into_the_sequence(self) -> None:
        self.compare(5, 77_777_777, 10_001)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
