"""Ingot's arrays as Python objects that speak DLPack's protocol, through dlpack_bridge.cpp."""

import ctypes
import sys
from ctypes import c_bool, c_char_p, c_double, c_int, c_int64, c_ssize_t, c_void_p, py_object
from typing import Any

import numpy as np
from numpy.typing import NDArray

NO_STREAM = -1
LEGACY_STREAM = 1

SIGNATURES: dict[str, tuple[Any, ...]] = {
    "last_error": (c_char_p,),
    "has_versions": (c_bool,),
    "count_gpus": (c_int,),
    "own_stream": (c_ssize_t,),
    "import_tensor": (c_void_p, c_void_p, c_bool, c_ssize_t, c_bool),
    "export_tensor": (c_void_p, c_void_p, c_bool, c_ssize_t),
    "drop": (None, c_void_p),
    "device_type": (c_int, c_void_p),
    "type_name": (c_char_p, c_void_p),
    "address": (c_void_p, c_void_p),
    "read_values": (None, c_void_p, c_void_p),
    "filled": (c_void_p, c_int64, c_double),
    "add_one": (None, c_void_p),
    "keep_busy": (None,),
    "hand_over": (None, c_void_p, c_ssize_t),
    "take_back": (None, c_void_p, c_ssize_t),
}
LIBRARY = ctypes.CDLL(sys.argv[1])
for function, (result, *parameters) in SIGNATURES.items():
    getattr(LIBRARY, function).restype = result
    getattr(LIBRARY, function).argtypes = parameters


def python_function(name: str, *signature: Any) -> Any:
    return ctypes.PYFUNCTYPE(*signature)((name, ctypes.pythonapi))


new_capsule = python_function("PyCapsule_New", py_object, c_void_p, c_char_p, c_void_p)
capsule_name = python_function("PyCapsule_GetName", c_char_p, py_object)
capsule_pointer = python_function("PyCapsule_GetPointer", c_void_p, py_object, c_char_p)
rename_capsule = python_function("PyCapsule_SetName", c_int, py_object, c_char_p)

# A capsule keeps only a pointer to its name, so these must live on. Each pair is legacy, then versioned.
NAMES = (b"dltensor", b"dltensor_versioned")
USED_NAMES = (b"used_dltensor", b"used_dltensor_versioned")


class IngotError(Exception):
    pass


def call(name: str, *arguments: Any) -> Any:
    value = getattr(LIBRARY, name)(*arguments)
    if message := LIBRARY.last_error():
        raise IngotError(message.decode())
    return value


class IngotArray:
    def __init__(self, handle: int, versioned: bool = True) -> None:
        self.handle = handle
        self.versioned = versioned and LIBRARY.has_versions()
        self.honours_stream = True

    @classmethod
    def take(cls, capsule: object, producer: int = NO_STREAM, for_cpu: bool = False) -> "IngotArray":
        name = capsule_name(capsule)
        versioned = bool(NAMES.index(name))
        tensor = capsule_pointer(capsule, name)
        rename_capsule(capsule, USED_NAMES[versioned])
        return cls(call("import_tensor", tensor, versioned, producer, for_cpu), versioned)

    def __del__(self) -> None:
        LIBRARY.drop(self.handle)

    def __dlpack_device__(self) -> tuple[int, int]:
        return LIBRARY.device_type(self.handle), 0

    def __dlpack__(self, stream: int | None = None, max_version: object = None, **_: object) -> object:
        versioned = self.versioned and max_version is not None
        consumer = LEGACY_STREAM if stream is None else stream
        tensor = call("export_tensor", self.handle, versioned, consumer if self.honours_stream else NO_STREAM)
        return new_capsule(tensor, NAMES[versioned], None)

    def call(self, name: str, *arguments: Any) -> Any:
        return call(name, self.handle, *arguments)

    def values(self, shape: tuple[int, ...]) -> NDArray[np.complex128]:
        result = np.empty(shape, np.complex128)
        self.call("read_values", result.ctypes.data)
        return result
