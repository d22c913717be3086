"""Plans of transforms and convolutions."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal, Unpack

import numpy as np
from numpy.lib.array_utils import normalize_axis_index
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._arrays import Array
from ._comm import Comm, collective_checks, comm_handle
from ._dtypes import plain_element, real_of, to_dtype
from ._errors import InvalidArgumentError
from ._layout import Extents, Layout, layout_from_core, to_ints
from ._operations import (
    Callback,
    Convert,
    Multiply,
    Operation,
    SquaredMagnitude,
)
from ._options import Options, operations_of, plain_transform_options, spectral_dtype
from ._plain_operations import check_factors, plain_operations
from ._plan_base import CallOptions, PlanBase, Report
from ._side import Side


def _transform_dtype(dtype: DTypeLike) -> np.dtype[Any]:
    result = to_dtype(dtype)
    if result not in (np.float32, np.float64, np.complex64, np.complex128):
        raise InvalidArgumentError(
            f"a transform computes in float32, float64, complex64 or complex128, not {result}; "
            "Convert loads narrower types"
        )
    return result


def _loaded(side: Side, dtype: np.dtype[Any], load: Sequence[Operation]) -> Side:
    """The array that these operations read, where the transform itself takes `dtype`."""
    first = load[0] if load else None
    if isinstance(first, Convert):
        dtype = to_dtype(first.dtype)
    elif isinstance(first, Callback) and first.input is not None:
        dtype = to_dtype(first.input)
    return replace(side, dtype=dtype, raw=isinstance(first, Callback) and first.raw)


def _stored(side: Side, dtype: np.dtype[Any], store: Sequence[Operation]) -> Side:
    """The array that these operations write, where the transform itself gives `dtype`."""
    for operation in store:
        if isinstance(operation, SquaredMagnitude):
            dtype = real_of(dtype)
        elif isinstance(operation, Callback) and operation.output is not None:
            dtype = to_dtype(operation.output)
    last = store[-1] if store else None
    raw = isinstance(last, Callback) and last.raw
    return replace(side, dtype=dtype, raw=raw, accumulates=getattr(last, "accumulate", False))


def _check_all_factors(comm: Comm, uses: Sequence[tuple[Sequence[Operation], Layout]]) -> None:
    if any(isinstance(operation, Multiply) for operations, _ in uses for operation in operations):
        with collective_checks(comm):
            for operations, layout in uses:
                check_factors(operations, layout)


class Plan(PlanBase):
    """A distributed transform. "Input" is the physical side and "output" the spectral side."""

    def __init__(
        self, comm: Comm, shape: Extents, dtype: DTypeLike, **options: Unpack[Options]
    ) -> None:
        """`dtype` is that of the physical side. A real one halves the last Fourier axis."""
        shape, physical = to_ints(shape), _transform_dtype(dtype)
        self._plain = plain_transform_options(options, physical, len(shape))
        self._core = _core.Plan(comm_handle(comm), shape, plain_element(physical), self._plain)
        super().__init__(self._core, options)
        self.kinds = tuple(map(self._core.kind, range(len(shape))))

        spectral = spectral_dtype(physical, options)
        forward, backward = operations_of(options, "forward"), operations_of(options, "backward")
        self._input = _loaded(self._input, physical, forward.load)
        self._output = _stored(self._output, spectral, forward.store)
        self._backward_sides = (
            _loaded(self._output, spectral, backward.load),
            _stored(self._input, physical, backward.store),
        )
        _check_all_factors(
            comm,
            [
                ([*forward.load, *backward.store], self.input_layout),
                ([*forward.store, *backward.load], self.output_layout),
            ],
        )

    def forward(self, input: Array, out: Array | None = None, **call: Unpack[CallOptions]) -> Array:
        """Returns the spectrum: `out`, a new array or, in place, a view of the input's memory."""
        return self._call(self._core.forward, (self._input, self._output), input, out, **call)

    def backward(
        self, spectrum: Array, out: Array | None = None, **call: Unpack[CallOptions]
    ) -> Array:
        return self._call(self._core.backward, self._backward_sides, spectrum, out, **call)

    def wavenumbers(self, axis: int) -> NDArray[np.float64]:
        """The periods in the domain, for each index of this rank's output box along `axis`."""
        return np.array(self._core.wavenumbers(normalize_axis_index(axis, len(self.kinds))))

    def weights(self, axis: int) -> NDArray[np.float64]:
        """For the same indices, how many modes of the full spectrum each stands for."""
        return np.array(self._core.weights(normalize_axis_index(axis, len(self.kinds))))


class Convolution(PlanBase):
    """A transform there and back, whose far side never reaches memory."""

    def __init__(
        self,
        comm: Comm,
        shape: Extents,
        dtype: DTypeLike,
        operations: Sequence[Operation],
        *,
        domain: Literal["spectral", "physical"] = "spectral",
        **options: Unpack[Options],
    ) -> None:
        """`domain` is where `operations` act. Both arrays lie on the other side."""
        if domain not in ("spectral", "physical"):
            raise InvalidArgumentError(f"unknown domain {domain!r}; expected spectral or physical")
        shape, physical = to_ints(shape), _transform_dtype(dtype)
        spectral = spectral_dtype(physical, options)
        there, back = operations_of(options, "forward"), operations_of(options, "backward")
        near, far, place = physical, spectral, options.get("input")
        if domain == "physical":
            there, back, near, far, place = back, there, far, near, options.get("output")
        self._operations = list(operations)
        self._middle = plain_operations(operations, far, len(shape))
        self._plain = plain_transform_options(options, physical, len(shape))
        self._core = _core.Convolution(
            comm_handle(comm),
            shape,
            plain_element(physical),
            domain == "spectral",
            self._middle,
            self._plain,
        )
        super().__init__(self._core, {**options, "input": place, "output": place})
        self.middle_layout = layout_from_core(self._core.middle(), self.input_layout.batched)
        """This rank's part of the far side."""
        self._input = _loaded(self._input, near, there.load)
        self._output = _stored(self._output, near, back.store)
        _check_all_factors(
            comm,
            [
                (there.load, self.input_layout),
                (operations, self.middle_layout),
                (back.store, self.output_layout),
            ],
        )

    def execute(self, input: Array, out: Array | None = None, **call: Unpack[CallOptions]) -> Array:
        return self._call(self._core.execute, (self._input, self._output), input, out, **call)


def dry_run(
    shape: Extents,
    dtype: DTypeLike,
    *,
    ranks: int,
    ranks_per_node: int = 0,
    rank: int = 0,
    **options: Unpack[Options],
) -> Report:
    """The report of a plan on a machine that you need not have."""
    shape, physical = to_ints(shape), _transform_dtype(dtype)
    plain = plain_transform_options(options, physical, len(shape))
    return Report(
        *_core.dry_run(ranks, ranks_per_node, rank, shape, plain_element(physical), plain)
    )
