"""The n-dimensional functions of `scipy.fft`, for NumPy, CuPy and PyTorch arrays.

They run in this process, on the array's device, with cached plans. The result is a new row-major
array of the same library. The input is never overwritten, whatever `overwrite_x` says.
"""

from typing import Any

from .._arrays import Array
from .._layout import Extents
from .whole_array import SciPyNorm, transform


def _kind(family: str, type: int) -> str:
    if type not in (1, 2, 3, 4):
        raise ValueError(f"type is 1, 2, 3 or 4, not {type!r}")
    return f"{family}{int(type)}"


def fftn(
    x: Any,
    s: Extents | None = None,
    axes: Extents | None = None,
    norm: SciPyNorm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
) -> Array:
    """The discrete Fourier transform."""
    return transform(x, "fft", s, axes, norm, workers, inverse=False)


def ifftn(
    x: Any,
    s: Extents | None = None,
    axes: Extents | None = None,
    norm: SciPyNorm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
) -> Array:
    """The inverse of `fftn`."""
    return transform(x, "fft", s, axes, norm, workers, inverse=True)


def rfftn(
    x: Any,
    s: Extents | None = None,
    axes: Extents | None = None,
    norm: SciPyNorm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
) -> Array:
    """The Fourier transform of real values, with the last of `axes` halved."""
    return transform(x, "rfft", s, axes, norm, workers, inverse=False)


def irfftn(
    x: Any,
    s: Extents | None = None,
    axes: Extents | None = None,
    norm: SciPyNorm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
) -> Array:
    """The inverse of `rfftn`. Without `s`, the last of `axes` gets an even length."""
    return transform(x, "rfft", s, axes, norm, workers, inverse=True)


def dctn(
    x: Any,
    type: int = 2,
    s: Extents | None = None,
    axes: Extents | None = None,
    norm: SciPyNorm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
) -> Array:
    """The discrete cosine transform."""
    return transform(x, _kind("dct", type), s, axes, norm, workers, orthogonalize, inverse=False)


def idctn(
    x: Any,
    type: int = 2,
    s: Extents | None = None,
    axes: Extents | None = None,
    norm: SciPyNorm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
) -> Array:
    """The inverse of `dctn`."""
    return transform(x, _kind("dct", type), s, axes, norm, workers, orthogonalize, inverse=True)


def dstn(
    x: Any,
    type: int = 2,
    s: Extents | None = None,
    axes: Extents | None = None,
    norm: SciPyNorm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
) -> Array:
    """The discrete sine transform."""
    return transform(x, _kind("dst", type), s, axes, norm, workers, orthogonalize, inverse=False)


def idstn(
    x: Any,
    type: int = 2,
    s: Extents | None = None,
    axes: Extents | None = None,
    norm: SciPyNorm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
) -> Array:
    """The inverse of `dstn`."""
    return transform(x, _kind("dst", type), s, axes, norm, workers, orthogonalize, inverse=True)
