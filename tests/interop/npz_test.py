"""Checks .npz files against NumPy and SciPy. Usage: npz_test.py PATH_OF_ingot_npz_echo"""

import io
import struct
import subprocess
import sys
import tempfile
import unittest
import warnings
import zipfile
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np

sparse: Any = import_module("scipy.sparse")

ECHO = Path(sys.argv[1]).resolve()
CODES = ["b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8", "c16", ">i4", ">c16"]
MODES = ("stored", "compressed")


def written(write: Any, *arguments: Any, **options: Any) -> bytes:
    buffer = io.BytesIO()
    write(buffer, *arguments, **options)
    return buffer.getvalue()


def archive(members: Sequence[tuple[str, bytes]], method: int = zipfile.ZIP_STORED) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as file, warnings.catch_warnings(action="ignore"):
        for name, content in members:
            file.writestr(name, content)
    return buffer.getvalue()


def patched(file: bytes, offset: int, code: str, value: int) -> bytes:
    """With another value in a field of the directory's last entry."""
    changed = bytearray(file)
    struct.pack_into(code, changed, file.rindex(b"PK\1\2") + offset, value)
    return bytes(changed)


def echo(kind: str, files: Sequence[bytes], mode: str = "stored") -> list[Any]:
    """For each file, what Ingot wrote, or the text of its refusal."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, str(i)) for i in range(len(files))]
        for path, content in zip(paths, files, strict=True):
            path.write_bytes(content)
        run = subprocess.run([ECHO, kind, mode, *paths], check=True, stdout=subprocess.PIPE, text=True)
        refusals = iter(run.stdout.splitlines())
        outputs = [path.with_suffix(".out") for path in paths]
        return [io.BytesIO(path.read_bytes()) if path.exists() else next(refusals) for path in outputs]


class Arrays(unittest.TestCase):
    def check(self, file: bytes, mode: str = "stored") -> None:
        (result,) = echo("arrays", [file], mode)
        self.assertIsInstance(result, io.BytesIO, result)
        expected, actual = np.load(io.BytesIO(file)), np.load(result)
        self.assertCountEqual(actual.files, expected.files)
        for name in expected.files:
            self.assertEqual(actual[name].dtype, expected[name].dtype.newbyteorder("="))
            self.assertEqual(actual[name].shape, expected[name].shape)
            np.testing.assert_array_equal(actual[name], expected[name])
        methods = {info.compress_type for info in actual.zip.infolist()}
        self.assertLessEqual(methods, {zipfile.ZIP_STORED if mode == "stored" else zipfile.ZIP_DEFLATED})

    def test_every_type_layout_and_method(self) -> None:
        rng = np.random.default_rng(1)
        arrays: dict[str, Any] = {code: rng.integers(0, 100, (3, 4)).astype(code) for code in CODES}
        arrays["long"] = rng.integers(0, 1000, 1_500_001)
        arrays["noise"] = rng.normal(size=100_000)
        arrays |= {
            "F": np.ones((3, 4)).cumsum(1).T,
            "layer 1/größe.npy": np.float32(2),
            "none": np.ones((0, 2)),
        }
        for save in (np.savez, np.savez_compressed):
            for mode in MODES:
                self.check(written(save, np.arange(3), **arrays), mode)
            self.check(written(save))

    def test_zip64_records(self) -> None:
        with mock.patch.object(zipfile, "ZIP64_LIMIT", 10):
            file = written(np.savez_compressed, a=np.arange(9), b=np.ones(4))
        self.assertIn(b"PK\6\6", file)
        self.check(file)

    def test_an_archive_written_to_a_pipe(self) -> None:
        class Unseekable(io.BytesIO):
            def seek(self, *_: int) -> int:
                raise OSError

        for save in (np.savez, np.savez_compressed):
            pipe = Unseekable()
            save(pipe, a=np.arange(9), b=np.ones(4))
            self.assertIn(b"PK\7\10", pipe.getvalue())
            self.check(pipe.getvalue())

    def test_refusals(self) -> None:
        npy = written(np.save, np.arange(100))
        stored, deflated = archive([("a.npy", npy)]), archive([("a.npy", npy)], zipfile.ZIP_DEFLATED)
        header = {"descr": "|u1", "fortran_order": False, "shape": (10**9,)}
        liar = written(np.lib.format.write_array_header_1_0, header)
        noise = np.random.default_rng(1).bytes(10**6)
        cases = [
            ("pickled", written(np.savez, a=np.array([{}]))),
            ("strings", written(np.savez, a=np.array(["text"]))),
            ("not a .npy file", archive([("notes.txt", b"hello, world")])),
            ("two members are named 'a'", archive([("a.npy", npy), ("a.npy", npy)])),
            ("two members are named 'a'", archive([("a.npy", npy), ("a", npy)])),
            ("control character", archive([("a\n.npy", npy)])),
            ("neither stored nor deflated", archive([("a.npy", npy)], zipfile.ZIP_BZIP2)),
            ("encrypted", patched(stored, 8, "<H", 1)),
            ("CRC-32", patched(stored, 16, "<I", 0)),
            ("CRC-32", patched(deflated, 16, "<I", 0)),
            ("cannot hold", patched(stored, 20, "<I", 2**31)),
            ("cannot unpack", patched(stored, 24, "<I", 2**31)),
            ("cannot unpack", patched(deflated, 24, "<I", 2**31)),
            ("shorter", patched(deflated, 20, "<I", 100)),
            ("longer", patched(archive([("a.npy", npy + b"x")], zipfile.ZIP_DEFLATED), 24, "<I", len(npy))),
            ("takes 1000000000 bytes", archive([("a.npy", liar)])),
            (
                "shorter",
                patched(archive([("a", liar + noise)], zipfile.ZIP_DEFLATED), 24, "<I", len(liar) + 10**9),
            ),
            ("overlaps", patched(archive([("a.npy", npy), ("b.npy", npy)]), 42, "<I", 0)),
            ("truncated", stored[:-30]),
        ]
        for (mention, _), refusal in zip(cases, echo("arrays", [file for _, file in cases]), strict=True):
            with self.subTest(mention):
                self.assertIn(mention, refusal)


class Matrices(unittest.TestCase):
    def check(self, a: Any, result: Any, kind: str) -> None:
        self.assertIsInstance(result, io.BytesIO, result)
        b = sparse.load_npz(result)
        self.assertEqual((b.format, b.shape), (kind, a.shape))
        self.assertEqual(b.dtype, a.dtype if a.dtype.kind in "fc" else np.float64)
        np.testing.assert_array_equal(b.toarray(), a.toarray())

    def test_every_format_and_type(self) -> None:
        rng = np.random.default_rng(1)
        matrices = []
        for shape, density in (((6, 9), 0.3), ((12, 3), 0.5), ((4, 6), 0)):
            for code in ("f4", "f8", "c8", "c16", "i2", "b1"):
                values = rng.integers(1, 9, shape) * (1 + 1j if code[0] == "c" else 1)
                a = sparse.csr_array((values * (rng.random(shape) < density)).astype(code))
                matrices += [a, a.tocsc(), a.tocoo(), a.tobsr((2, 3)), a.todia()]
        for mode in MODES:
            files = [written(sparse.save_npz, a, compressed=mode == "compressed") for a in matrices]
            for a, result in zip(matrices, echo("sparse", files, mode), strict=True):
                self.check(a, result, a.format.replace("dia", "csr"))
            for a, result in zip(matrices, echo("diagonals", files, mode), strict=True):
                self.check(a, result, "dia")

    def test_what_scipy_tolerates(self) -> None:
        values = np.arange(1.0, 5)
        members: list[dict[str, Any]] = [
            {"format": b"csr", "data": values, "indices": [2, 0, 2, 1], "indptr": [0, 3, 4]},
            {"format": "csc", "data": values, "indices": [1, 0, 9, 9], "indptr": [0, 1, 1, 2]},
            {"format": b"coo", "data": values, "row": [1, 0, 1, 0], "col": [2, 1, 2, 0]},
            {"format": b"dia", "data": np.arange(15.0).reshape(3, 5), "offsets": [1, -1, 7]},
            {"format": b"coo", "data": [True, True], "row": [1, 1], "col": [2, 2]},
            {"format": b"dia", "data": [[3.0]], "offsets": [-1]},
        ]
        files = [written(np.savez, shape=(2, 3), **each) for each in members]
        for file, result in zip(files, echo("sparse", files), strict=True):
            a = sparse.load_npz(io.BytesIO(file))
            self.check(a, result, a.format.replace("dia", "csr"))

    def test_refusals(self) -> None:
        good = {"format": b"csr", "shape": (1, 3), "data": [1.0], "indices": [2], "indptr": [0, 1]}
        cases: list[tuple[str, dict[str, Any]]] = [
            ("not one of", {"format": b"lil"}),
            ("too large", {"format": b"x" * 5000}),
            ("pickled", {"data": np.array([None])}),
            ("two integers", {"shape": (3,)}),
            ("not the shape", {"shape": (1, -3)}),
            ("index 3", {"indices": [3]}),
            ("not integers", {"indices": [2.0]}),
            ("ends at 2", {"indptr": [0, 2]}),
            ("offsets have shape", {"shape": (2**50, 3)}),
            ("no array named 'row'", {"format": b"coo", "col": [0]}),
            ("max_unlisted", {"format": b"coo", "shape": (2**50, 3), "row": [0], "col": [0]}),
            ("outside", {"format": b"coo", "coords": [[0], [3]]}),
            ("three axes", {"format": b"bsr"}),
            ("two axes", {"format": b"dia", "offsets": [0]}),
        ]
        files = [written(np.savez, **(good | change)) for _, change in cases]
        for (mention, _), refusal in zip(cases, echo("sparse", files), strict=True):
            with self.subTest(mention):
                self.assertIn(mention, refusal)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
