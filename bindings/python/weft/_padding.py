"""Tells an array's padding from other data, for a plan that writes beyond the array in place."""

from typing import Any
from weakref import WeakValueDictionary

from ._arrays import Array, Library, Memory

# By the address of an array that a plan has made or viewed: the owner of its memory.
_declared: WeakValueDictionary[tuple[int, int], Any] = WeakValueDictionary()


def declare_padded(library: Library, array: Array) -> None:
    owner, _ = library.owner(array)
    _declared[library.memory(array).address, id(owner)] = owner


def _span(memory: Memory) -> int:
    steps = zip(memory.shape, memory.byte_strides, strict=True)
    reach = sum((n - 1) * abs(stride) for n, stride in steps)
    return 0 if 0 in memory.shape else reach + memory.dtype.itemsize


def _room(array: Memory, whole: Memory) -> int:
    """The bytes from `array` to the end of the smallest row or plane of `whole` that holds it."""
    offset = array.address - whole.address
    blocks = sorted(stride for stride in whole.byte_strides if stride > whole.dtype.itemsize)
    rooms = [block - offset % block for block in blocks if _span(array) > 0]
    return next((room for room in rooms if room >= _span(array)), _span(whole) - offset)


def check_padding(library: Library, array: Array, nbytes: int) -> None:
    """Refuses an array unless the `nbytes` from its start hold nothing but it and its padding."""
    memory = library.memory(array)
    span = _span(memory)
    owner, whole = library.owner(array)
    if nbytes <= span or (memory.address, id(owner)) in _declared:
        return
    room = _room(memory, whole)
    # A flat allocation does not tell how it is divided, so its size has to.
    more_arrays = span > 0 and (room % span == 0 or room >= nbytes + span)
    if room < nbytes or (more_arrays and room % nbytes != 0):
        raise ValueError(
            f"in place, the plan writes {nbytes - span} bytes beyond the array, which may hold "
            "other data; pad the array, or take it from make_input or input_view"
        )
