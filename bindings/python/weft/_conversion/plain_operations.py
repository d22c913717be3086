"""Turns operations into the dictionaries that the extension module reads."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike

from .._arrays import address_of
from .._dtypes import complex_of, known_type, plain_element, real_of, to_dtype
from .._numba import cfunc_dtypes, is_cfunc
from .._operations import (
    Callback,
    Convert,
    Formula,
    Multiply,
    MultiplyAxis,
    Operation,
    SquaredMagnitude,
    Tridiagonal,
)
from .callbacks import DType, PythonCallbacks
from .plan_arrays import PlanArrays


def real_values(values: ArrayLike, name: str) -> list[float]:
    array = np.atleast_1d(values)
    if array.ndim != 1 or array.dtype.kind not in "iuf":
        raise TypeError(f"{name} must be a list of real numbers")
    return list(map(float, array))


class PlainOperations:
    """Converts the operations of one plan, and keeps alive what the library then refers to."""

    def __init__(self, dimensions: int) -> None:
        self._held: list[Any] = []
        self.arrays = PlanArrays(dimensions)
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
                fields |= self.arrays.describe(operation.factors, "the array to multiply by")
            elif isinstance(operation, Formula):
                fields |= self._formula(operation)
            elif isinstance(operation, Tridiagonal):
                for band in "lower", "diagonal", "upper":
                    fields[band] = real_values(fields[band], band)
                fields["shift"] = self._formula(operation.shift)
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

    def _formula(self, formula: Formula | str) -> dict[str, Any]:
        formula = formula if isinstance(formula, Formula) else Formula(formula)
        if not isinstance(formula.text, str):
            raise TypeError(f"a formula is a string, not {formula.text!r}")
        variables = [self.arrays.variable(*item) for item in formula.variables.items()]
        return {"text": formula.text.encode(errors="replace").decode(), "variables": variables}
