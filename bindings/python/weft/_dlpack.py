"""Arrays of other libraries, which share their memory through DLPack."""

import importlib
import sys
from types import ModuleType
from typing import Any

import numpy as np

from ._arrays import Array, find_library

# DLPack's numbers for the host, and for memory that CUDA has pinned there.
_HOST_DEVICES = (1, 3)


def namespace_of(array: Any) -> Any:
    """The module that can take an array back through DLPack, or None."""
    if not hasattr(array, "__dlpack__") and not hasattr(array, "__array_namespace__"):
        return None
    if hasattr(array, "__array_namespace__"):
        return array.__array_namespace__()
    for base in type(array).__mro__:
        package: ModuleType | None = sys.modules.get(base.__module__.partition(".")[0])
        if hasattr(package, "from_dlpack"):
            return package
    return None


def imported(array: Any) -> Array | None:
    """The same memory in a library that Weft knows. None if it knows the array, or cannot."""
    if find_library(array.__class__) is not None or not hasattr(array, "__dlpack__"):
        return None
    if array.__dlpack_device__()[0] in _HOST_DEVICES:
        return np.from_dlpack(array)
    loaded = "torch" in sys.modules and "cupy" not in sys.modules
    return importlib.import_module("torch" if loaded else "cupy").from_dlpack(array)


def like_source(result: Array, source: Any) -> Array:
    """In the library of `source`, if that came through DLPack and can take the result back."""
    namespace: Any = None if find_library(source.__class__) else namespace_of(source)
    return namespace.from_dlpack(result) if hasattr(namespace, "from_dlpack") else result
