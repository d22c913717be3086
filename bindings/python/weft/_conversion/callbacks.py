"""Runs Python functions as the callbacks of a plan."""

import ctypes
import threading
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._layout import Ints
from .._operations import Callback, Run

DType = np.dtype[Any]


def _run_array(place: Ints, dtype: DType, count: int, fields: int) -> NDArray[Any]:
    address, stride, field_stride = place
    if address == 0:
        return np.empty(0, dtype)
    shape, strides = ([fields, count], [field_stride, stride]) if fields else ([count], [stride])
    reaches = [(n - 1) * step * dtype.itemsize for n, step in zip(shape, strides, strict=True)]
    below = -sum(reach for reach in reaches if reach < 0)
    block = (ctypes.c_char * (sum(map(abs, reaches)) + dtype.itemsize)).from_address(
        address - below
    )
    return np.ndarray(
        shape, dtype, memoryview(block), below, [step * dtype.itemsize for step in strides]
    )


class _WatchedRun(Run):
    used_output = False

    def __getattribute__(self, name: str) -> Any:
        if name == "output":
            object.__setattr__(self, "used_output", True)
        return object.__getattribute__(self, name)


def _fits(source: NDArray[Any], target: NDArray[Any]) -> bool:
    return source.shape == target.shape and np.can_cast(source.dtype, target.dtype, "same_kind")


def _result(function: Callable[[Run], Any], run: _WatchedRun) -> Any:
    returned = function(run)
    # A number from a function that has filled the output is a status.
    if run.used_output and np.ndim(returned) == 0:
        return run.output
    if returned is not None:
        return returned
    if run.output.size > 0 and not _fits(run.input, run.output):
        raise ValueError("the callback neither filled run.output nor returned its values")
    return run.input


class PythonCallbacks:
    """Those of one plan. They work on copies, which do no harm if a function keeps them."""

    def __init__(self) -> None:
        self.used = False
        self.threads: set[int] = set()
        """Those that are inside one of the functions."""
        self.raised: BaseException | None = None

    def adapter(
        self, callback: Callback, taken: DType, given: DType, last_store: bool
    ) -> Callable[..., None]:
        """The function in the form that the extension module calls."""
        function: Any = callback.cpu
        self.used = True

        def call(
            source: Ints, target: Ints, count: int, index: Ints, axis: int, batch: int, place: Ints
        ) -> None:
            values = _run_array(source, taken, count, callback.input_fields).copy()
            values.flags.writeable = False
            memory = _run_array(target, given, count, callback.output_fields)
            output = memory.copy() if last_store else np.zeros(memory.shape, given)
            if not last_store and _fits(values, output):
                output[...] = values
            buffer, offset, step = place
            offsets = range(offset, offset + count * (step or 1), step or 1)
            run = _WatchedRun(values, output, index, axis, batch, buffer, offsets)
            self.threads.add(threading.get_ident())
            try:
                result = _result(function, run)
                if memory.size > 0:
                    np.copyto(memory, result, "same_kind")
            except BaseException as error:
                if self.raised is None or not isinstance(error, Exception):
                    self.raised = error
                raise
            finally:
                self.threads.discard(threading.get_ident())

        return call
