"""The Fourier transforms of `scipy.fft`, for complex values.

They run in this process, on the array's device, with cached plans. The result is `out`, or a new
row-major array of the same library. The input is never overwritten, whatever `overwrite_x` says.
"""

from typing import Any

from .._arrays import Array
from .._layout import Extents
from .dispatch import transform
from .rules import SciPyNorm


def fft(
    x: Any,
    n: int | None = None,
    axis: int = -1,
    norm: SciPyNorm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    out: Array | None = None,
) -> Array:
    """The discrete Fourier transform along one axis."""
    return transform(x, out, plan, "fft", n, axis, norm, workers)


def ifft(
    x: Any,
    n: int | None = None,
    axis: int = -1,
    norm: SciPyNorm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    out: Array | None = None,
) -> Array:
    """The inverse of `fft`."""
    return transform(x, out, plan, "ifft", n, axis, norm, workers)


def fft2(
    x: Any,
    s: Extents | None = None,
    axes: Extents = (-2, -1),
    norm: SciPyNorm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    out: Array | None = None,
) -> Array:
    """The discrete Fourier transform over two axes."""
    return transform(x, out, plan, "fftn", s, axes, norm, workers)


def ifft2(
    x: Any,
    s: Extents | None = None,
    axes: Extents = (-2, -1),
    norm: SciPyNorm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    out: Array | None = None,
) -> Array:
    """The inverse of `fft2`."""
    return transform(x, out, plan, "ifftn", s, axes, norm, workers)


def fftn(
    x: Any,
    s: Extents | None = None,
    axes: Extents | None = None,
    norm: SciPyNorm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    out: Array | None = None,
) -> Array:
    """The discrete Fourier transform over several axes."""
    return transform(x, out, plan, "fftn", s, axes, norm, workers)


def ifftn(
    x: Any,
    s: Extents | None = None,
    axes: Extents | None = None,
    norm: SciPyNorm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    out: Array | None = None,
) -> Array:
    """The inverse of `fftn`."""
    return transform(x, out, plan, "ifftn", s, axes, norm, workers)
