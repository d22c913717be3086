"""The arrays that a plan reads at every call: those of `Multiply`, and those of formulas."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._arrays import Array, find_library, library_of
from .._dtypes import known_type, to_dtype
from .._layout import Layout
from .._operations import Callback, Formula, Multiply, Operation, SumBatch, Tridiagonal


def formula_in(operation: Operation) -> Formula | None:
    formula = operation.shift if isinstance(operation, Tridiagonal) else operation
    return formula if isinstance(formula, Formula) else None


def is_array(value: Any) -> bool:
    return find_library(value.__class__) is not None


def _readable(factors: NDArray[Any]) -> bool:
    whole_steps = all(step >= 0 and step % factors.itemsize == 0 for step in factors.strides)
    return factors.dtype.isnative and factors.flags.aligned and whole_steps


def _fields_from(operation: Operation) -> int:
    """Those that it gives, or 0 if it takes each batch entry alone. The library has checked it."""
    if not isinstance(operation, Formula):
        return operation.output_fields if isinstance(operation, Callback) else 0
    text = re.sub("#.*", "", operation.text)
    depth = commas = 0
    for letter in text:
        depth += (letter == "(") - (letter == ")")
        commas += letter == "," and depth == 0
    return commas + 1 if commas or re.search(r"\bv\d+\b", text) else 0


def _check_shape(array: Array, layout: Layout, name: str) -> None:
    """The library sees only an array's address and strides."""
    shape = tuple(array.shape)
    pairs = zip(reversed(shape), reversed(layout.shape), strict=False)
    misfit = len(shape) > len(layout.shape) or any(n not in (1, own) for n, own in pairs)
    if misfit and layout.size > 0:
        raise ValueError(
            f"{name} has shape {shape}, which does not broadcast to this rank's {layout.shape}"
        )


class _Held:
    """Keeps alive the memory that the library reads."""

    def __init__(self, given: Array, name: str) -> None:
        self.given, self.name = given, name
        self.copied = isinstance(given, np.ndarray) and not _readable(given)
        read = given.astype(given.dtype.newbyteorder("="), "C") if self.copied else given
        self.read = library_of(read).detached(read)


class PlanArrays:
    def __init__(self, dimensions: int) -> None:
        self._dimensions = dimensions
        self._held: list[_Held] = []
        self._layouts: dict[str, list[Layout]] = defaultdict(list)
        self._faults: dict[str, str] = {}
        self.changed: dict[str, Any] = {}
        """What `set` has given to variables."""

    def describe(self, array: Array, name: str) -> dict[str, Any]:
        self._held.append(_Held(array, name))
        return self._plain(self._held[-1])

    def variable(self, name: str, value: Any) -> dict[str, Any]:
        if is_array(value):
            return {"name": name, "array": True} | self.describe(value, f"the array {name!r}")
        if isinstance(value, (int, float, complex, np.number, np.bool_)):
            kind = "complex128" if np.iscomplexobj(value) else "float64"
            return {"name": name, "type": kind, "value": complex(value)}
        if isinstance(value, (type, np.dtype)) or type(value).__name__ == "dtype":
            return {"name": name, "array": True, "type": known_type(to_dtype(value), repr(name))}
        raise TypeError(f"{name!r} must be a number, an array or a dtype, not {value!r:.80}")

    def check_shapes(self, operations: Sequence[Operation], layout: Layout) -> None:
        if operations and isinstance(operations[-1], SumBatch):
            layout = replace(layout, batch=layout.batch * operations[-1].group)
        for operation in operations:
            fields, formula = _fields_from(operation), formula_in(operation)
            if isinstance(operation, Multiply):
                _check_shape(operation.factors, layout, "the array to multiply by")
            for name, value in formula.variables.items() if formula else ():
                self._layouts[name].append(replace(layout, batch=1) if fields else layout)
                if is_array(value):
                    _check_shape(value, self._layouts[name][-1], f"the array {name!r}")
            if fields:
                layout = replace(layout, batch=fields, batched=True)

    def set(self, core: Any, name: str, value: Any) -> None:
        """A wrong shape may be one rank's alone, so it is kept for the next call to refuse."""
        held = _Held(value, f"the array {name!r}") if is_array(value) else None
        if held is None:
            core.set(self.variable(name, value))
        else:
            core.set({"name": name, "array": True} | self._plain(held))
            self._held = [*(other for other in self._held if other.name != held.name), held]
        self.changed[name] = value
        self._faults.pop(name, None)
        try:
            for layout in self._layouts[name] if held else ():
                _check_shape(value, layout, f"the array {name!r}")
        except ValueError as error:
            self._faults[name] = str(error)

    def need_gradients(self) -> bool:
        return any(getattr(held.given, "requires_grad", False) for held in self._held)

    def are_none(self) -> bool:
        """Then `check` has nothing to refuse."""
        return not self._held and not self._faults

    def check(self) -> None:
        for fault in self._faults.values():
            raise ValueError(fault)
        for held in self._held:
            # PyTorch can give a tensor other memory, as `Module.to` does.
            is_alias = not held.copied and held.read is not held.given
            if is_alias and held.read.data_ptr() != held.given.data_ptr():
                raise ValueError(f"{held.name} is a tensor that has moved since the plan took it")

    def refresh(self) -> None:
        """Arrays that the library cannot read as they lie are copied before every call."""
        for held in self._held:
            if held.copied:
                held.read[...] = held.given

    def _plain(self, held: _Held) -> dict[str, Any]:
        memory = library_of(held.read).memory(held.read)
        steps = zip(memory.shape, memory.byte_strides, strict=True)
        given = [divmod(stride if n > 1 else 0, memory.dtype.itemsize) for n, stride in steps]
        # The library refuses a negative stride, so a broken one is passed as that.
        strides = [0] * (self._dimensions + 1) + [-1 if rest else stride for stride, rest in given]
        return {
            "factors": memory.address,
            "type": known_type(memory.dtype, held.name),
            "strides": strides[-self._dimensions :],
            "batch_stride": strides[-self._dimensions - 1],
        }
