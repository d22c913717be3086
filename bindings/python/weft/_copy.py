"""Copies between distributed arrays that need no plan to keep."""

import operator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import Array, element_strides, library_of, memory_of
from ._comm import Comm, collective_checks, comm_handle
from ._dtypes import plain_element
from ._layout import Box, Layout, layout_from_core

_Part = tuple[int, dict[str, Any], dict[str, Any]]


def plain_part(array: Array, place: Box | Layout, written: bool = False) -> _Part:
    """The array's own strides count. An axis more than the box has is the batch."""
    if not isinstance(place, (Box, Layout)):
        raise TypeError(f"expected a Box or a Layout, not {place!r}")
    box, first_batch = (place, 0) if isinstance(place, Box) else (place.box, place.first_batch)
    memory = memory_of(array)
    strides = element_strides(memory)
    batched = len(memory.shape) == len(box.shape) + 1
    if memory.shape[batched:] != box.shape:
        raise ValueError(f"an array has shape {memory.shape}, but its box has {box.shape}")
    if strides is None:
        raise ValueError("an array has strides that are not positive; copy it")
    if written and not memory.writable:
        raise ValueError("the destination is read-only")
    if memory.device == "gpu":
        library_of(array).synchronize()
    layout = {"box": vars(box), "strides": strides[batched:], "first_batch": first_batch}
    if batched:
        layout |= {"batch": memory.shape[0], "batch_stride": strides[0]}
    return memory.address, layout, plain_element(memory.dtype)


def _dtype_text(source: Array, out: Array) -> str:
    """The library knows most dtypes by their size alone, so it could not tell them apart."""
    taken, given = memory_of(source).dtype, memory_of(out).dtype
    if taken != given:
        raise TypeError(f"the source has dtype {taken}, but the destination {given}")
    return f"dtype {taken}"


def copy_array(
    comm: Comm, source: Array, source_box: Box | Layout, out: Array, out_box: Box | Layout
) -> None:
    """Collective. Copies between two arrays that tile one index space, each on either device."""
    with collective_checks(comm) as common:
        copy = _core.copy_array(
            plain_part(source, source_box), plain_part(out, out_box, written=True)
        )
        common.append(_dtype_text(source, out))
    copy(comm_handle(comm))


def gather(comm: Comm, part: Array, box: Box | Layout, root: int = 0) -> NDArray[Any] | None:
    """Collective. The whole array on `root`, and None on the other ranks."""
    wholes: list[NDArray[Any]] = []

    def reserve(fields: tuple[Any, ...]) -> int:
        layout = layout_from_core(fields, "batch" in source[1])
        wholes.append(np.empty(layout.shape, memory_of(part).dtype))
        return memory_of(wholes[0]).address

    with collective_checks(comm) as common:
        source = plain_part(part, box)
        if not 0 <= operator.index(root) < (1 if comm is None else comm.size):
            raise ValueError(f"the root must be a rank of the communicator, not {root}")
        collect = _core.gather(source, root, reserve)
        common.append(_dtype_text(part, part))
    collect(comm_handle(comm))
    return wholes[0] if comm is None or comm.rank == root else None


def scatter(comm: Comm, whole: Array | None, out: Array, box: Box | Layout) -> None:
    """Collective. Fills each rank's part from the whole array, which only one rank gives."""
    with collective_checks(comm) as common:
        target = plain_part(out, box, written=True)
        dimensions = len(target[1]["strides"])
        if whole is None:
            whole = np.empty(out.shape[:-dimensions] + (0,) * dimensions, memory_of(out).dtype)
        source = plain_part(whole, Box.of_shape(memory_of(whole).shape[-dimensions:]))
        copy = _core.copy_array(source, target)
        common.append(_dtype_text(whole, out))
    copy(comm_handle(comm))
