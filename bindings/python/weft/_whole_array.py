"""Transforms a plain array in this process, by SciPy's rules for sizes, axes and dtypes."""

import math
import os
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from ._arrays import Array, Device, Library, element_strides, find_library, library_named
from ._cache import cached_plan
from ._dtypes import complex_of, real_of
from ._layout import Extents, Ints, Placement, to_ints
from ._transform import Plan

SciPyNorm: TypeAlias = Literal["backward", "ortho", "forward"] | None


def _computed_dtype(dtype: np.dtype[Any]) -> np.dtype[Any]:
    if dtype.kind in "biu":
        return np.dtype(np.float64)
    if dtype.kind not in "fc" or real_of(dtype).itemsize > 8:
        raise TypeError(f"Weft transforms numbers of up to double precision, not {dtype}")
    return np.promote_types(dtype, np.float32)


def _axes_and_shape(shape: Ints, s: Extents | None, axes: Extents | None) -> tuple[Ints, list[int]]:
    sizes = None if s is None else to_ints(s)
    if axes is None:
        if sizes is not None and len(sizes) > len(shape):
            raise ValueError(f"s has {len(sizes)} entries, but the array has {len(shape)} axes")
        axes = range(0 if sizes is None else len(shape) - len(sizes), len(shape))
    chosen = normalize_axis_tuple(to_ints(axes), len(shape), "axes")
    if sizes is not None and len(sizes) != len(chosen):
        raise ValueError("s and axes must have the same length")
    result = list(shape)
    for axis, size in zip(chosen, sizes or (), strict=False):
        result[axis] = shape[axis] if size == -1 else size
    return chosen, result


def _threads(workers: int | None) -> int:
    threads = workers if workers is None or workers >= 0 else workers + 1 + (os.cpu_count() or 1)
    if threads is not None and threads < 1:
        raise ValueError(f"workers is a count of threads, or negative to count back, not {workers}")
    return threads or 0


def _dense(
    library: Library, shape: Ints, dtype: np.dtype[Any], device: Device, zeroed: bool
) -> Array:
    strides = tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))
    storage = library.allocate(math.prod(shape) * dtype.itemsize, device, zeroed)
    return library.view(storage, dtype, shape, strides)


def _fitted(library: Library, array: Array, shape: Ints, dtype: np.dtype[Any]) -> Array:
    """Cropped or padded to `shape`. It is a copy only if a plan could not read it as it lies."""
    array = array[tuple(map(slice, shape))]
    memory = library.memory(array)
    aligned = memory.address % real_of(dtype).itemsize == 0
    if (memory.shape, memory.dtype) == (shape, dtype) and aligned and element_strides(memory):
        return array
    copy = _dense(library, shape, dtype, memory.device, zeroed=memory.shape != shape)
    copy[tuple(map(slice, memory.shape))] = array
    return copy


def transform(
    x: Any,
    kind: str,
    s: Extents | None,
    axes: Extents | None,
    norm: SciPyNorm,
    workers: int | None,
    *,
    inverse: bool,
) -> Array:
    """`kind` applies to all of `axes`, but `rfft` only halves the last of them."""
    if norm not in (None, "backward", "ortho", "forward"):
        raise ValueError(f"norm is backward, ortho or forward, not {norm!r}")
    library = find_library(x.__class__)
    if library is None or isinstance(x, np.ndarray):
        library, x = library_named("numpy"), np.asarray(x)
    elif hasattr(x, "resolve_conj"):
        x = x.resolve_conj().resolve_neg()
    memory = library.memory(x)
    dtype = _computed_dtype(memory.dtype)
    axes, extents = _axes_and_shape(memory.shape, s, axes)
    if not axes:
        if kind == "rfft":
            raise ValueError("a real transform needs at least one axis")
        return x
    kinds = [("fft" if kind == "rfft" else kind) if a in axes else "none" for a in range(x.ndim)]
    physical = spectral = complex_of(dtype) if "fft" in kind else dtype
    modes = list(extents)
    if kind == "rfft":
        if dtype.kind == "c" and not inverse:
            raise TypeError("rfftn needs real values; fftn takes complex ones")
        last = axes[-1]
        if inverse and s is None:
            extents[last] = 2 * (extents[last] - 1)
        physical, kinds[last], modes[last] = real_of(physical), kind, extents[last] // 2 + 1
    if any(extents[axis] < 1 for axis in axes):
        raise ValueError(f"cannot transform axes {axes} of shape {tuple(extents)}")

    source, target = (tuple(extents), physical), (tuple(modes), spectral)
    if inverse:
        source, target = target, source
    with library.on_device_of(x):
        out = _dense(library, *target, memory.device, zeroed=False)
        if 0 in extents:
            return out
        x = _fitted(library, x, *source)
        strides = element_strides(library.memory(x)) or ()
        threads = _threads(workers)
        # A plan's workspace serves one stream at a time.
        place = (str(x.device), library.current_stream()) if memory.device == "gpu" else None

        def make() -> Plan:
            given, natural = Placement(strides=strides), Placement(order=range(x.ndim))
            return Plan(
                None,
                extents,
                physical,
                kinds=kinds,
                norm=norm or "backward",
                input=natural if inverse else given,
                output=given if inverse else natural,
                device=memory.device,
                require_device=memory.device == "gpu",
                threads=threads,
            )

        key = (*extents, physical, *kinds, norm, inverse, strides, place, threads)
        plan = cached_plan(key, make)
        return plan.backward(x, out) if inverse else plan.forward(x, out)
