"""NumPy's dtypes as Weft's element types."""

from typing import Any

import numpy as np

_REAL = ["float32", "float64", "int8", "uint8", "int16", "float16", "int32", "int64"]
_BY_NAME: dict[str, np.dtype[Any]] = {
    name: np.dtype(name) for name in [*_REAL, "complex64", "complex128"]
} | {
    f"complex-{name}": np.dtype([("real", name), ("imag", name)])
    for name in ["int8", "uint8", "int16", "float16"]
}
_NAMES = {dtype: name for name, dtype in _BY_NAME.items()}


def to_dtype(dtype: Any) -> np.dtype[Any]:
    """From whatever NumPy takes, a PyTorch dtype, or a name such as "complex-int8"."""
    if type(dtype).__module__ == "torch":
        dtype = str(dtype).removeprefix("torch.")
    result = _BY_NAME[dtype] if isinstance(dtype, str) and dtype in _BY_NAME else np.dtype(dtype)
    if result.hasobject:
        raise TypeError(f"Weft moves elements as bytes, which dtype {result} does not allow")
    return result


def known_type(dtype: np.dtype[Any], what: str) -> str:
    """The library's name of a dtype that it has to compute with."""
    if dtype not in _NAMES:
        order = "" if dtype.isnative else ", whose bytes are not in this machine's order"
        raise TypeError(f"{what} cannot have dtype {dtype}{order}")
    return _NAMES[dtype]


def plain_element(dtype: Any) -> dict[str, Any]:
    known = to_dtype(dtype)
    return {"type": _NAMES.get(known, "opaque"), "bytes": known.itemsize}


def dtype_from_core(name: str, nbytes: int) -> np.dtype[Any]:
    return _BY_NAME.get(name, np.dtype((np.void, nbytes)))


def complex_of(dtype: np.dtype[Any]) -> np.dtype[Any]:
    return np.promote_types(dtype, np.complex64)


def real_of(dtype: np.dtype[Any]) -> np.dtype[Any]:
    return np.empty(0, dtype).real.dtype
