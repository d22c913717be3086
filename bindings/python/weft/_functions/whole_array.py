"""Transforms a plain array in this process."""

import math
import os
from typing import Any, Literal, TypeAlias

import numpy as np

from .._arrays import Array, Device, Library, Memory, element_strides, find_library, library_named
from .._layout import Extents, Placement, to_ints
from .._operations import Operations
from .._transform import Plan
from .cache import cached_plan
from .rules import Form, end_point_weights, problem_for

SciPyNorm: TypeAlias = Literal["backward", "ortho", "forward"] | None


def _threads(workers: int | None) -> int:
    threads = workers if workers is None or workers >= 0 else workers + 1 + (os.cpu_count() or 1)
    if threads is not None and threads < 1:
        raise ValueError(f"workers is a count of threads, or negative to count back, not {workers}")
    return threads or 0


def _dense(library: Library, form: Form, device: Device, zeroed: bool) -> Array:
    shape, dtype = form
    strides = tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))
    storage = library.allocate(math.prod(shape) * dtype.itemsize, device, zeroed)
    return library.view(storage, dtype, shape, strides)


def _fitted(library: Library, array: Array, memory: Memory, form: Form) -> tuple[Array, Memory]:
    """Cropped or padded. It is a copy only if a plan could not read it as it lies."""
    if memory.shape != form.shape:
        array = array[tuple(map(slice, form.shape))]
        memory = library.memory(array)
    aligned = memory.address % form.dtype.alignment == 0
    if (memory.shape, memory.dtype) == form and aligned and element_strides(memory):
        return array, memory
    copy = _dense(library, form, memory.device, zeroed=memory.shape != form.shape)
    copy[tuple(map(slice, memory.shape))] = array
    return copy, library.memory(copy)


def transform(
    x: Any,
    kind: str,
    s: Extents | None,
    axes: Extents | None,
    norm: SciPyNorm,
    workers: int | None,
    orthogonalize: bool | None = None,
    *,
    inverse: bool,
) -> Array:
    if norm not in (None, "backward", "ortho", "forward"):
        raise ValueError(f"norm is backward, ortho or forward, not {norm!r}")
    threads = _threads(workers)
    library = find_library(x.__class__)
    if library is None or isinstance(x, np.ndarray):
        library, x = library_named("numpy"), np.asarray(x)
    elif hasattr(x, "resolve_conj"):
        x = x.resolve_conj().resolve_neg()
    memory = library.memory(x)
    sizes, axes = None if s is None else to_ints(s), None if axes is None else to_ints(axes)
    problem = problem_for(memory.shape, memory.dtype, kind, sizes, axes, inverse)
    if problem is None:
        return x
    kinds, physical, spectral = problem
    # A plan has the weights exactly if its norm is ortho, so they may have to be added or undone.
    power = 0 if orthogonalize is None else bool(orthogonalize) - (norm == "ortho")

    def make_plan() -> Plan:
        given = Placement(strides=element_strides(memory) or ())
        row_major = Placement(order=range(len(kinds)))
        weights = end_point_weights(problem, power, inverse)
        return Plan(
            None,
            *physical,
            kinds=kinds,
            norm=norm or "backward",
            input=row_major if inverse else given,
            output=given if inverse else row_major,
            forward=Operations() if inverse else weights,
            backward=weights if inverse else Operations(),
            device=memory.device,
            require_device=memory.device == "gpu",
            threads=threads,
        )

    with library.on_device_of(x):
        if 0 in physical.shape:
            return _dense(library, physical if inverse else spectral, memory.device, zeroed=False)
        x, memory = _fitted(library, x, memory, spectral if inverse else physical)
        # A plan's workspace serves one stream at a time.
        place = (str(x.device), library.current_stream()) if memory.device == "gpu" else None
        key = (problem, norm, power, inverse, memory.byte_strides, place, threads)
        plan = cached_plan(key, make_plan)
        return plan.backward(x) if inverse else plan.forward(x)
