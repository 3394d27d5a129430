"""Shares arrays with another library by DLPack. Usage: dlpack_test.py PATH_OF_libingot_dlpack_bridge.so

DLPACK_PEER is numpy, torch or cupy, and INGOT_DEVICE is cpu or gpu.
"""

import gc
import os
import sys
import unittest
import weakref
from collections.abc import Iterator
from importlib import import_module
from typing import Any

import numpy as np
from dlpack_bridge import LIBRARY, NO_STREAM, IngotArray, IngotError, call

PEER = os.environ["DLPACK_PEER"]
ON_GPU = os.environ["INGOT_DEVICE"] == "gpu"
xp: Any = import_module(PEER)
if ON_GPU and not (LIBRARY.count_gpus() > 0 and xp.cuda.is_available()):
    sys.exit(77)

OLD_NUMPY = PEER == "numpy" and np.lib.NumpyVersion(np.__version__) < "2.1.0"
VERSIONS = (False, True) if LIBRARY.has_versions() and not OLD_NUMPY else (False,)
TYPES = [f"{kind}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)]
TYPES += ["float16", "float32", "float64", "complex64", "complex128"]
TYPES += [] if OLD_NUMPY else ["bool"]
TYPES += ["bfloat16"] if PEER == "torch" else []


def theirs(values: Any, name: str) -> Any:
    if PEER == "torch":
        return xp.tensor(values).to(getattr(xp, name)).to("cuda" if ON_GPU else "cpu")
    return xp.asarray(np.asarray(values).astype(name))


def on_host(x: Any) -> Any:
    if PEER == "torch":
        return x.cpu().to(xp.complex128).numpy()
    return x.get() if PEER == "cupy" else x


def address(x: Any) -> int:
    return int(x.data_ptr() if PEER == "torch" else x.data.ptr if PEER == "cupy" else x.ctypes.data)


def capsule_of(x: Any, versioned: bool = VERSIONS[-1], stream: int | None = None) -> object:
    options: dict[str, object] = {"max_version": (1, 0)} if versioned else {}
    return x.__dlpack__(stream=stream, **options)


def ours(x: Any, versioned: bool = VERSIONS[-1]) -> IngotArray:
    return IngotArray.take(capsule_of(x, versioned, call("own_stream") if ON_GPU else None))


def layouts(x: Any) -> Iterator[Any]:
    yield from (x, x.T, x[1:, 1::2], x[:0], x[1:2, 2:3].reshape(()))
    if PEER != "torch":  # which has no negative strides
        yield from (x[::-1], x[::-1, ::-2], x[0, 2::-1])


class Sharing(unittest.TestCase):
    def check_both_ways(self, x: Any, versioned: bool) -> IngotArray:
        imported = ours(x, versioned)
        back = xp.from_dlpack(imported)
        np.testing.assert_array_equal(imported.values(tuple(x.shape)), on_host(x))
        np.testing.assert_array_equal(on_host(back), on_host(x))
        self.assertEqual((back.dtype, back.shape), (x.dtype, x.shape))
        if 0 not in x.shape:
            self.assertEqual([imported.call("address"), address(back)], [address(x)] * 2)
        return imported

    def test_every_type(self) -> None:
        for versioned in VERSIONS:
            for name in TYPES:
                with self.subTest(versioned=versioned, type=name):
                    values = np.arange(6) * (1 - 2j if "complex" in name else 1)
                    imported = self.check_both_ways(theirs(values, name), versioned)
                    self.assertIn(name, imported.call("type_name").decode())

    def test_every_layout(self) -> None:
        for versioned in VERSIONS:
            for number, x in enumerate(layouts(theirs(np.arange(12).reshape(3, 4), "float32"))):
                with self.subTest(versioned=versioned, layout=number):
                    self.check_both_ways(x, versioned)

    def test_a_write_goes_through(self) -> None:
        x = theirs([1, 2, 3], "float32")
        imported = ours(x[1:])
        imported.call("add_one")
        imported.call("hand_over", 1)
        self.assertEqual(on_host(x).tolist(), [1, 3, 4])

    def test_an_export_outlives_its_array(self) -> None:
        x = xp.from_dlpack(IngotArray(call("filled", 100, 7)))
        other = IngotArray(call("filled", 100, 8))
        self.assertNotEqual(other.call("address"), address(x))
        self.assertEqual(on_host(x).tolist(), [7] * 100)

    @unittest.skipUnless(PEER == "numpy", "its capsule holds the Python object")
    def test_an_import_holds_its_source_and_then_lets_go(self) -> None:
        x = np.ones(3)
        source = weakref.ref(x)
        imported = ours(x)
        del x
        self.assertIsNotNone(source())
        del imported
        self.assertIsNone(source())

    @unittest.skipUnless(PEER == "numpy" and True in VERSIONS, "needs NumPy 2.1 and DLPack 1")
    def test_read_only_stays_so(self) -> None:
        x = np.ones(3)
        x.flags.writeable = False
        imported = ours(x)
        self.assertRaisesRegex(IngotError, "read-only", imported.call, "add_one")
        self.assertFalse(xp.from_dlpack(imported).flags.writeable)


@unittest.skipUnless(ON_GPU, "the CPU has no streams")
class Streams(unittest.TestCase):
    """Each race is run without the hand-over too, to show that it is one. A first round loads the kernels."""

    SIZE = 1000

    def setUp(self) -> None:
        stream = xp.cuda.Stream() if PEER == "torch" else xp.cuda.Stream(non_blocking=True)
        self.enterContext(xp.cuda.stream(stream) if PEER == "torch" else stream)
        self.stream = int(stream.cuda_stream if PEER == "torch" else stream.ptr)
        self.ballast = xp.zeros(1 << 27, device="cuda") if PEER == "torch" else xp.zeros(1 << 27, "float32")

    def keep_busy(self) -> None:
        for _ in range(200):
            self.ballast += 1

    def settle(self) -> None:
        gc.collect()
        xp.cuda.synchronize() if PEER == "torch" else xp.cuda.Device().synchronize()

    def zeros(self) -> Any:
        x = theirs(np.zeros(self.SIZE), "float32")
        self.settle()
        return x

    def first(self, imported: IngotArray) -> float:
        return float(imported.values((self.SIZE,))[0].real)

    def test_ingot_waits_for_a_busy_producer(self) -> None:
        def race(consumer: int, producer: int) -> float:
            x = self.zeros()
            self.keep_busy()
            x += 1
            return self.first(IngotArray.take(capsule_of(x, stream=consumer), producer))

        for _ in range(2):
            self.assertEqual(race(call("own_stream"), NO_STREAM), 1)
            self.assertEqual(race(NO_STREAM, self.stream), 1)
        self.assertEqual(race(NO_STREAM, NO_STREAM), 0)

    def test_a_consumer_waits_for_a_busy_ingot(self) -> None:
        def race(honours_stream: bool) -> float:
            x = IngotArray(call("filled", self.SIZE, 0))
            x.honours_stream = honours_stream
            self.settle()
            call("keep_busy")
            x.call("add_one")
            return float(xp.from_dlpack(x).sum()) / self.SIZE

        self.assertEqual([race(True), race(True), race(False)], [1, 1, 0])

    def test_an_array_passes_back_and_forth(self) -> None:
        x = self.zeros()
        imported = ours(x)
        for count in (2, 4, 6):
            call("keep_busy")
            imported.call("add_one")
            imported.call("hand_over", self.stream)
            self.assertEqual(float(x.sum()), (count - 1) * self.SIZE)
            self.keep_busy()
            x += 1
            imported.call("take_back", self.stream)
            self.assertEqual(self.first(imported), count)

    def test_memory_is_not_reused_under_a_consumers_queued_kernel(self) -> None:
        size, reuses = 12_345, 0
        for _ in range(3):
            x = xp.from_dlpack(IngotArray(call("filled", size, 1)))
            freed = address(x)
            self.keep_busy()
            total = x.sum()
            del x
            others = [IngotArray(call("filled", size, 2)) for _ in range(8)]
            reuses += any(other.call("address") == freed for other in others)
            self.assertEqual(float(total), size)
        self.assertGreater(reuses, 0)

    @unittest.skipUnless(PEER == "cupy", "PyTorch has no managed memory")
    def test_managed_memory_is_either_devices(self) -> None:
        for for_cpu in (False, True):
            x = xp.ndarray(self.SIZE, "float32", xp.cuda.malloc_managed(4 * self.SIZE))
            self.assertEqual(x.__dlpack_device__()[0], 13)
            x.fill(0)
            self.keep_busy()
            x += 1
            imported = IngotArray.take(capsule_of(x, stream=NO_STREAM), self.stream, for_cpu)
            self.assertEqual(imported.__dlpack_device__()[0], 1 if for_cpu else 2)
            self.assertEqual((imported.call("address"), self.first(imported)), (address(x), 1))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
