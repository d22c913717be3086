"""Turns operations into the dictionaries that the extension module reads."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from ._arrays import Array, address_of, library_of
from ._callbacks import DType, PythonCallbacks
from ._dtypes import complex_of, known_type, plain_element, real_of, to_dtype
from ._layout import Layout
from ._numba import cfunc_dtypes, is_cfunc
from ._operations import (
    Callback,
    Convert,
    Multiply,
    MultiplyAxis,
    Operation,
    SquaredMagnitude,
    SumBatch,
)


def _readable(factors: NDArray[Any]) -> bool:
    whole_steps = all(step >= 0 and step % factors.itemsize == 0 for step in factors.strides)
    return factors.dtype.isnative and factors.flags.aligned and whole_steps


class PlainOperations:
    """Converts the operations of one plan, and keeps alive what the library then refers to."""

    def __init__(self, dimensions: int) -> None:
        self._dimensions = dimensions
        self._held: list[Any] = []
        self._copies: list[tuple[NDArray[Any], NDArray[Any]]] = []
        self._tensors: list[tuple[Array, Array]] = []
        self.has_addresses = False
        self.callbacks = PythonCallbacks()

    def convert(
        self, operations: Sequence[Operation], computed: DType, *, store: bool = False
    ) -> list[dict[str, Any]]:
        """`computed` is the transform's type here, which all but a store must end with."""
        result = []
        # A run does not tell its types, which a Python function needs for its arrays.
        dtype = computed
        for number, operation in enumerate(operations, 1):
            if not isinstance(operation, Operation):
                raise TypeError(f"{operation!r} is not an operation; wrap a function in Callback")
            fields = {**vars(operation), "operation": type(operation).__name__}
            if isinstance(operation, Convert):
                fields["type"] = known_type(to_dtype(operation.dtype), "an array to convert")
                dtype = complex_of(dtype) if "complex" in fields["type"] else real_of(dtype)
            elif isinstance(operation, Multiply):
                fields |= self._multiply(operation.factors)
            elif isinstance(operation, MultiplyAxis):
                fields["factors"] = np.asarray(operation.factors, complex).tolist()
            elif isinstance(operation, SquaredMagnitude):
                dtype = real_of(dtype)
            elif isinstance(operation, Callback):
                last = number == len(operations)
                taken = dtype if operation.input is None else to_dtype(operation.input)
                usual = computed if last and not store else taken
                dtype = usual if operation.output is None else to_dtype(operation.output)
                fields |= self._callback(operation, taken, dtype, last and store)
            result.append(fields)
        self._held.append(result)
        return result

    def check_tensors(self) -> None:
        """PyTorch can give a tensor other memory, as `Module.to` does."""
        if any(alias.data_ptr() != tensor.data_ptr() for alias, tensor in self._tensors):
            raise ValueError("the tensor to multiply by has moved since the plan was made")

    def refresh_factors(self) -> None:
        """Factors that the library cannot read as they lie are copied before every call."""
        for copy, factors in self._copies:
            copy[...] = factors

    def _callback(
        self, callback: Callback, taken: DType, given: DType, last_store: bool
    ) -> dict[str, Any]:
        fields: dict[str, Any] = {"input": plain_element(taken), "output": plain_element(given)}
        fields["user_data"] = address_of(callback.user_data)
        self.has_addresses |= any(isinstance(a, int) for a in (callback.cpu, callback.user_data))
        if is_cfunc(callback.cpu):
            if cfunc_dtypes(callback.cpu) != (taken, given):
                raise TypeError(f"the cfunc's signature is not from {taken} to {given}")
            fields["cpu"] = cast(Any, callback.cpu).address
        elif callable(callback.cpu):
            fields["cpu"] = self.callbacks.adapter(callback, taken, given, last_store)
        elif callback.cpu is not None and (type(callback.cpu) is not int or callback.cpu <= 0):
            raise TypeError(f"a callback's cpu is a function or its address, not {callback.cpu!r}")
        return fields

    def _multiply(self, factors: Array) -> dict[str, Any]:
        if isinstance(factors, np.ndarray) and not _readable(factors):
            copy = factors.astype(factors.dtype.newbyteorder("="), "C")
            self._copies.append((copy, factors))
            factors = copy
        library = library_of(factors)
        alias = library.detached(factors)
        memory = library.memory(alias)
        if alias is not factors:
            self._tensors.append((alias, factors))
        steps = zip(memory.shape, memory.byte_strides, strict=True)
        given = [divmod(stride if n > 1 else 0, memory.dtype.itemsize) for n, stride in steps]
        # The library refuses a negative stride, so a broken one is passed as that.
        strides = [0] * (self._dimensions + 1) + [-1 if rest else stride for stride, rest in given]
        return {
            "factors": memory.address,
            "type": known_type(memory.dtype, "the array to multiply by"),
            "strides": strides[-self._dimensions :],
            "batch_stride": strides[-self._dimensions - 1],
        }


def check_factors(operations: Sequence[Operation], layout: Layout) -> None:
    """The library sees only the address of an array to multiply by, so this checks its shape."""
    if operations and isinstance(operations[-1], SumBatch):
        layout = replace(layout, batch=layout.batch * operations[-1].group)
    for operation in operations:
        if isinstance(operation, Callback) and operation.output_fields:
            layout = replace(layout, batch=operation.output_fields, batched=True)
        if isinstance(operation, Multiply) and layout.size > 0:
            shape = tuple(operation.factors.shape)
            pairs = zip(reversed(shape), reversed(layout.shape), strict=False)
            if len(shape) > len(layout.shape) or any(n not in (1, own) for n, own in pairs):
                raise ValueError(
                    f"the array to multiply by has shape {shape}, "
                    f"which does not broadcast to this rank's {layout.shape}"
                )
