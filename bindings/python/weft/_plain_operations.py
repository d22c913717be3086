"""Turns operations into the dictionaries that the extension module reads."""

import ctypes
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import address_of, memory_of
from ._dtypes import complex_of, plain_element, real_of, to_dtype
from ._layout import Ints, Layout
from ._operations import (
    Callback,
    Convert,
    Multiply,
    MultiplyAxis,
    Operation,
    Run,
    SquaredMagnitude,
)

DType = np.dtype[Any]


def _run_array(
    address: int, dtype: DType, count: int, stride: int, fields: int, field_stride: int
) -> NDArray[Any]:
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


def _adapter(
    function: Callable[[Run], None], callback: Callback, taken: DType, given: DType
) -> Callable[..., None]:
    def call(
        source: Ints, target: Ints, count: int, index: Ints, axis: int, batch: int, place: Ints
    ) -> None:
        buffer, offset, step = place
        step = step or 1
        function(
            Run(
                _run_array(source[0], taken, count, source[1], callback.input_fields, source[2]),
                _run_array(target[0], given, count, target[1], callback.output_fields, target[2]),
                index,
                axis,
                batch,
                buffer,
                range(offset, offset + count * step, step),
            )
        )

    return call


def _plain_multiply(multiply: Multiply, dimensions: int) -> dict[str, Any]:
    memory = memory_of(multiply.factors)
    steps = zip(memory.shape, memory.byte_strides, strict=True)
    given = [divmod(stride if n > 1 else 0, memory.dtype.itemsize) for n, stride in steps]
    # The library refuses a negative stride on all ranks, so a broken one is passed as that.
    strides = [0] * (dimensions + 1) + [-1 if rest else stride for stride, rest in given]
    return {
        "factors": memory.address,
        "type": plain_element(memory.dtype)["type"],
        "strides": strides[-dimensions:],
        "batch_stride": strides[-dimensions - 1],
    }


def plain_operations(
    operations: Sequence[Operation], computed: DType, dimensions: int, *, store: bool = False
) -> list[dict[str, Any]]:
    """`computed` is the transform's type at this point, which all but a store must end with."""
    result = []
    dtype = computed
    for number, operation in enumerate(operations, 1):
        if not isinstance(operation, Operation):
            raise TypeError(f"{operation!r} is not an operation; wrap a function in Callback")
        fields = {**vars(operation), "operation": type(operation).__name__}
        if isinstance(operation, Convert):
            fields["type"] = plain_element(operation.dtype)["type"]
            dtype = complex_of(dtype) if "complex" in fields["type"] else real_of(dtype)
        elif isinstance(operation, Multiply):
            fields |= _plain_multiply(operation, dimensions)
        elif isinstance(operation, MultiplyAxis):
            fields["factors"] = np.asarray(operation.factors, complex).tolist()
        elif isinstance(operation, SquaredMagnitude):
            dtype = real_of(dtype)
        elif isinstance(operation, Callback):
            taken = dtype if operation.input is None else to_dtype(operation.input)
            usual = computed if number == len(operations) and not store else taken
            dtype = usual if operation.output is None else to_dtype(operation.output)
            fields |= {"input": plain_element(taken), "output": plain_element(dtype)}
            fields["user_data"] = address_of(operation.user_data)
            if callable(operation.cpu):
                fields["cpu"] = _adapter(operation.cpu, operation, taken, dtype)
        result.append(fields)
    return result


def check_factors(operations: Sequence[Operation], layout: Layout) -> None:
    """The library sees only the address of an array to multiply by, so this checks its shape."""
    for operation in operations:
        if isinstance(operation, Multiply) and layout.size > 0:
            shape = memory_of(operation.factors).shape
            pairs = zip(reversed(shape), reversed(layout.shape), strict=False)
            if len(shape) > len(layout.shape) or any(n not in (1, own) for n, own in pairs):
                raise ValueError(
                    f"the array to multiply by has shape {shape}, "
                    f"which does not broadcast to this rank's {layout.shape}"
                )
