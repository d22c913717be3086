"""The cosine and sine transforms of `scipy.fft`.

They run in this process, on the array's device, with cached plans. The result is `out`, or a new
row-major array of the same library. The input is never overwritten, whatever `overwrite_x` says.
"""

from typing import Any

from .._arrays import Array
from .._layout import Extents
from .dispatch import transform
from .rules import SciPyNorm


def dct(
    x: Any,
    type: int = 2,
    n: int | None = None,
    axis: int = -1,
    norm: SciPyNorm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
    *,
    out: Array | None = None,
) -> Array:
    """The discrete cosine transform along one axis."""
    return transform(x, out, None, "dct", n, axis, norm, workers, type, orthogonalize)


def idct(
    x: Any,
    type: int = 2,
    n: int | None = None,
    axis: int = -1,
    norm: SciPyNorm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
    *,
    out: Array | None = None,
) -> Array:
    """The inverse of `dct`."""
    return transform(x, out, None, "idct", n, axis, norm, workers, type, orthogonalize)


def dctn(
    x: Any,
    type: int = 2,
    s: Extents | None = None,
    axes: Extents | None = None,
    norm: SciPyNorm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
    *,
    out: Array | None = None,
) -> Array:
    """The discrete cosine transform over several axes."""
    return transform(x, out, None, "dctn", s, axes, norm, workers, type, orthogonalize)


def idctn(
    x: Any,
    type: int = 2,
    s: Extents | None = None,
    axes: Extents | None = None,
    norm: SciPyNorm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
    *,
    out: Array | None = None,
) -> Array:
    """The inverse of `dctn`."""
    return transform(x, out, None, "idctn", s, axes, norm, workers, type, orthogonalize)


def dst(
    x: Any,
    type: int = 2,
    n: int | None = None,
    axis: int = -1,
    norm: SciPyNorm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
    *,
    out: Array | None = None,
) -> Array:
    """The discrete sine transform along one axis."""
    return transform(x, out, None, "dst", n, axis, norm, workers, type, orthogonalize)


def idst(
    x: Any,
    type: int = 2,
    n: int | None = None,
    axis: int = -1,
    norm: SciPyNorm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
    *,
    out: Array | None = None,
) -> Array:
    """The inverse of `dst`."""
    return transform(x, out, None, "idst", n, axis, norm, workers, type, orthogonalize)


def dstn(
    x: Any,
    type: int = 2,
    s: Extents | None = None,
    axes: Extents | None = None,
    norm: SciPyNorm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
    *,
    out: Array | None = None,
) -> Array:
    """The discrete sine transform over several axes."""
    return transform(x, out, None, "dstn", s, axes, norm, workers, type, orthogonalize)


def idstn(
    x: Any,
    type: int = 2,
    s: Extents | None = None,
    axes: Extents | None = None,
    norm: SciPyNorm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
    *,
    out: Array | None = None,
) -> Array:
    """The inverse of `dstn`."""
    return transform(x, out, None, "idstn", s, axes, norm, workers, type, orthogonalize)
