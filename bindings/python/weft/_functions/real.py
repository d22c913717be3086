"""The Fourier transforms of `scipy.fft` that are real on one side.

They run in this process, on the array's device, with cached plans. The result is `out`, or a new
row-major array of the same library. The input is never overwritten, whatever `overwrite_x` says.
"""

from typing import Any

from .._arrays import Array
from .._layout import Extents
from .dispatch import transform
from .rules import SciPyNorm


def rfft(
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
    """The Fourier transform of real values along one axis, which is halved."""
    return transform(x, out, plan, "rfft", n, axis, norm, workers)


def irfft(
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
    """The inverse of `rfft`. Without `n`, the length is even."""
    return transform(x, out, plan, "irfft", n, axis, norm, workers)


def rfft2(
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
    """The Fourier transform of real values over two axes, of which the last is halved."""
    return transform(x, out, plan, "rfftn", s, axes, norm, workers)


def irfft2(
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
    """The inverse of `rfft2`. Without `s`, the last of `axes` gets an even length."""
    return transform(x, out, plan, "irfftn", s, axes, norm, workers)


def rfftn(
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
    """The Fourier transform of real values over several axes, of which the last is halved."""
    return transform(x, out, plan, "rfftn", s, axes, norm, workers)


def irfftn(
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
    """The inverse of `rfftn`. Without `s`, the last of `axes` gets an even length."""
    return transform(x, out, plan, "irfftn", s, axes, norm, workers)


def hfft(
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
    """The real Fourier transform along one axis of a Hermitian signal, from its first half."""
    return transform(x, out, plan, "hfft", n, axis, norm, workers)


def ihfft(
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
    """The inverse of `hfft`."""
    return transform(x, out, plan, "ihfft", n, axis, norm, workers)


def hfft2(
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
    """The real Fourier transform over two axes of a Hermitian signal, from its first half."""
    return transform(x, out, plan, "hfftn", s, axes, norm, workers)


def ihfft2(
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
    """The inverse of `hfft2`."""
    return transform(x, out, plan, "ihfftn", s, axes, norm, workers)


def hfftn(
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
    """The real Fourier transform over several axes of a Hermitian signal, from its first half."""
    return transform(x, out, plan, "hfftn", s, axes, norm, workers)


def ihfftn(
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
    """The inverse of `hfftn`."""
    return transform(x, out, plan, "ihfftn", s, axes, norm, workers)
