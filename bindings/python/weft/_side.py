"""The arrays that one end of a call takes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from . import _core
from ._arrays import Array, Device, Library, element_strides, library_of, memory_of
from ._errors import InvalidArgumentError
from ._layout import Ints, Layout
from ._padding import check_padding, declare_padded


def _is_list(array: Array) -> bool:
    return isinstance(array, (list, tuple))


def note_written(arrays: Array) -> None:
    for array in arrays if _is_list(arrays) else [arrays]:
        library_of(array).note_write(array)


def first_array(array: Array) -> Array:
    return array[0] if _is_list(array) and array else array


@dataclass(frozen=True)
class Side:
    layout: Layout
    shape: Ints
    """The global extents."""
    dtype: np.dtype[Any]
    device: Device
    separate: bool = False
    """Calls pass a list with an array for each batch entry."""
    raw: bool = False
    """A callback reads or writes the array, in whatever way it likes."""
    accumulates: bool = False

    @cached_property
    def entry(self) -> Layout:
        """The layout of one array."""
        return replace(self.layout, batch=1, batched=False) if self.separate else self.layout

    @cached_property
    def _form(self) -> tuple[Any, ...]:
        strides = tuple(self.dtype.itemsize * stride for stride in self.entry.array_strides)
        return self.entry.shape, strides, self.dtype, self.device

    @cached_property
    def _nbytes(self) -> int:
        return self.entry.size * self.dtype.itemsize

    def make(self, library: Library, least_bytes: int = 0, zeroed: bool = True) -> Array:
        nbytes = max(self._nbytes, least_bytes)
        arrays = [
            self._view(library, library.allocate(nbytes, self.device, zeroed), least_bytes)
            for _ in range(self.layout.batch if self.separate else 1)
        ]
        return arrays if self.separate else arrays[0]

    def view(self, array: Array, least_bytes: int = 0) -> Array:
        """The memory that starts at an array's first element, as this side."""
        if _is_list(array):
            return [self.view(entry, least_bytes) for entry in array]
        library = library_of(array)
        storage = library.storage(array)
        nbytes = max(self._nbytes, least_bytes)
        if len(storage) < nbytes:
            raise InvalidArgumentError(
                f"the array has room for {len(storage)} bytes, but the plan needs {nbytes}"
            )
        return self._view(library, storage, least_bytes)

    def in_place_of(self, source: Array, least_bytes: int) -> Array:
        """As `view`, for a caller who has not said that the memory beyond `source` is free."""
        for array in source if _is_list(source) else [source]:
            check_padding(library_of(array), array, max(self._nbytes, least_bytes))
        return self.view(source, least_bytes)

    def _view(self, library: Library, storage: Array, least_bytes: int) -> Array:
        array = library.view(storage, self.dtype, self.entry.shape, self.entry.array_strides)
        if least_bytes > 0:
            declare_padded(library, array)
        return array

    @cached_property
    def usual_address(self) -> Callable[[Array], int]:
        """Gives that of a NumPy array that needs no further look, as one from `make`, or else 0."""
        shape, strides, dtype, device = self._form
        if self.separate or device != "cpu":
            return lambda array: 0
        return _core.ArrayForm(np.ndarray, dtype, shape, strides).address

    def addresses(self, array: Array, name: str, written: bool) -> int | list[int]:
        """Refuses an array that does not lie as this side does."""
        if not self.separate:
            return self._address(array, name, written)
        if not _is_list(array):
            raise TypeError(f"the {name} was planned as separate, and must be a list of arrays")
        return [self._address(entry, name, written) for entry in array]

    def _address(self, array: Array, name: str, written: bool) -> int:
        memory = memory_of(array)
        if written and not memory.writable:
            raise ValueError(f"the {name} is read-only")
        if memory[1:5] == self._form:
            return memory.address
        if memory.device != self.device:
            raise ValueError(
                f"the {name} is on the {memory.device}, but the plan runs on the {self.device}"
            )
        if self.raw:
            return memory.address
        # The library knows a type of the caller's own by its size alone.
        opaque = self.dtype.kind == "V" and self.dtype.names is None
        if memory.dtype != self.dtype and not (opaque and array.itemsize == self.dtype.itemsize):
            raise TypeError(f"the {name} has dtype {memory.dtype}, but the plan needs {self.dtype}")
        if memory.shape != self.entry.shape:
            raise ValueError(
                f"the {name} has shape {memory.shape}, but this rank's part has {self.entry.shape}"
            )
        if element_strides(memory) != element_strides(memory._replace(byte_strides=self._form[1])):
            raise ValueError(
                f"the {name} has byte strides {memory.byte_strides}, but the plan needs "
                f"{self._form[1]}; copy it, or give the plan a Placement with its strides"
            )
        return memory.address
