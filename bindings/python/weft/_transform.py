"""Plans of transforms and convolutions."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal, Unpack

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._arrays import Array
from ._comm import Comm, collective_checks, comm_handle
from ._conversion.plain_operations import PlainOperations
from ._dtypes import plain_element, to_dtype
from ._errors import InvalidArgumentError
from ._functions.rules import axis_index
from ._layout import Extents, Layout, Layouts, layout_from_core, to_ints
from ._operations import (
    Callback,
    Formula,
    Multiply,
    Operation,
    SomeOperations,
    Tridiagonal,
    listed,
)
from ._options import Options, operations_of, plain_transform_options, spectral_dtype
from ._plan_base import CallOptions, PlanBase, Report


def transform_dtype(dtype: DTypeLike) -> np.dtype[Any]:
    result = to_dtype(dtype)
    if result not in (np.float32, np.float64, np.complex64, np.complex128):
        raise InvalidArgumentError(
            f"a transform computes in float32, float64, complex64 or complex128, not {result}; "
            "Convert loads narrower types"
        )
    return result


def callback_dtypes(
    load: Sequence[Operation], store: Sequence[Operation]
) -> tuple[np.dtype[Any] | None, np.dtype[Any] | None]:
    """The first that a callback takes, and the last that one gives."""
    taken = [c.input for c in load if isinstance(c, Callback) and c.input is not None]
    given = [c.output for c in store if isinstance(c, Callback) and c.output is not None]
    return to_dtype(taken[0]) if taken else None, to_dtype(given[-1]) if given else None


def check_all_arrays(
    comm: Comm, converter: PlainOperations, uses: Sequence[tuple[Sequence[Operation], Layout]]
) -> None:
    every = [operation for operations, _ in uses for operation in operations]
    if any(isinstance(operation, (Multiply, Formula, Tridiagonal)) for operation in every):
        with collective_checks(comm):
            for operations, layout in uses:
                converter.arrays.check_shapes(operations, layout)


class Plan(PlanBase):
    """A distributed transform. "Input" is the physical side and "output" the spectral side."""

    def __init__(
        self, comm: Comm, shape: Extents, dtype: DTypeLike, **options: Unpack[Options]
    ) -> None:
        """`dtype` is that of the physical side. A real one halves the last Fourier axis."""
        with collective_checks(comm):
            shape, physical = to_ints(shape), transform_dtype(dtype)
            converter = PlainOperations(len(shape))
            plain = plain_transform_options(options, physical, converter)
            make = _core.Plan.maker(shape, plain_element(physical), plain)
        self._core = make(comm_handle(comm))
        super().__init__(comm, self._core, (shape, physical), options, converter=converter)
        self._shape, self._physical = shape, physical
        self.kinds = tuple(map(self._core.kind, range(len(shape))))

        self._backward_sides = self._sides(forward=False)
        forward, backward = operations_of(options, "forward"), operations_of(options, "backward")
        check_all_arrays(
            comm,
            converter,
            [
                (forward.load, self.input_layout),
                (forward.store, self.output_layout),
                (backward.load, self._backward_sides[0].layout),
                (backward.store, self._backward_sides[1].layout),
            ],
        )

    def _own_dtypes(self, forward: bool) -> tuple[np.dtype[Any] | None, np.dtype[Any] | None]:
        operations = operations_of(self._options, "forward" if forward else "backward")
        return callback_dtypes(operations.load, operations.store)

    def _parts(self, method: str) -> list[Sequence[Operation] | str]:
        operations = operations_of(self._options, method)
        return [operations.load, method, operations.store]

    def forward(self, input: Array, out: Array | None = None, **call: Unpack[CallOptions]) -> Array:
        """Returns the spectrum: `out`, a new array or, in place, a view of the input's memory."""
        return self._apply("forward", input, out, call)

    def backward(
        self, spectrum: Array, out: Array | None = None, **call: Unpack[CallOptions]
    ) -> Array:
        return self._apply("backward", spectrum, out, call)

    def start(
        self,
        source: Array,
        out: Array | None = None,
        *,
        direction: Literal["forward", "backward"] = "forward",
        **call: Unpack[CallOptions],
    ) -> None:
        """Until `finish`, the source may only be read and `out` not touched."""
        self._start(direction, source, out, call)

    def wavenumbers(self, axis: int) -> NDArray[np.float64]:
        """The periods in the domain, for each index of this rank's output box along `axis`."""
        return np.array(self._core.wavenumbers(axis_index(axis, len(self.kinds))))

    def weights(self, axis: int) -> NDArray[np.float64]:
        """For the same indices, how many modes of the full spectrum each stands for."""
        return np.array(self._core.weights(axis_index(axis, len(self.kinds))))


class Convolution(PlanBase):
    """A transform there and back, whose far side never reaches memory."""

    def __init__(
        self,
        comm: Comm,
        shape: Extents,
        dtype: DTypeLike,
        operations: SomeOperations,
        *,
        domain: Literal["spectral", "physical"] = "spectral",
        **options: Unpack[Options],
    ) -> None:
        """`domain` is where `operations` act. Both arrays lie on the other side."""
        with collective_checks(comm):
            if domain not in ("spectral", "physical"):
                raise ValueError(f"unknown domain {domain!r}; expected spectral or physical")
            shape, physical = to_ints(shape), transform_dtype(dtype)
            spectral = spectral_dtype(physical, options)
            there, back = operations_of(options, "forward"), operations_of(options, "backward")
            far = spectral
            if domain == "physical":
                there, back, far = back, there, physical
            self._load, self._store = there.load, back.store
            self._operations = operations = listed(operations)
            converter = PlainOperations(len(shape))
            make = _core.Convolution.maker(
                shape,
                plain_element(physical),
                domain == "spectral",
                converter.convert(operations, far),
                plain_transform_options(options, physical, converter),
            )
        self._core = make(comm_handle(comm))
        super().__init__(
            comm, self._core, (shape, physical, operations), options, converter=converter
        )
        self._shape, self._physical, self._domain = shape, physical, domain
        self.middle_layout = layout_from_core(self._core.middle(), self.input_layout.batched)
        """This rank's part of the far side."""
        check_all_arrays(
            comm,
            converter,
            [
                (there.load, self.input_layout),
                (operations, replace(self.middle_layout, batch=self.input_layout.batch)),
                (back.store, self.output_layout),
            ],
        )

    def _own_dtypes(self, forward: bool) -> tuple[np.dtype[Any] | None, np.dtype[Any] | None]:
        return callback_dtypes(self._load, self._store)

    def _parts(self, method: str) -> list[Sequence[Operation] | str]:
        there, back = ("forward", "backward")[:: 1 if self._domain == "spectral" else -1]
        return [self._load, there, self._operations, back, self._store]

    def _recipe(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        arguments, options = super()._recipe()
        return arguments, options | {"domain": self._domain}

    def execute(self, input: Array, out: Array | None = None, **call: Unpack[CallOptions]) -> Array:
        return self._apply("execute", input, out, call)

    def wavenumbers(self, axis: int) -> NDArray[np.float64]:
        """As those of a `Plan`, for this rank's part of the spectral side."""
        return np.array(self._core.wavenumbers(axis_index(axis, len(self._shape))))

    def weights(self, axis: int) -> NDArray[np.float64]:
        return np.array(self._core.weights(axis_index(axis, len(self._shape))))

    def start(self, input: Array, out: Array | None = None, **call: Unpack[CallOptions]) -> None:
        """Until `finish`, the input may only be read and `out` not touched."""
        self._start("forward", input, out, call)


def plan_layouts(
    comm: Comm, shape: Extents, dtype: DTypeLike, **options: Unpack[Options]
) -> Layouts:
    """Collective. The layouts of the `Plan` with these arguments, without making it."""
    with collective_checks(comm):
        shape, physical = to_ints(shape), transform_dtype(dtype)
        plain = plain_transform_options(options, physical, PlainOperations(len(shape)))
        find = _core.plan_layouts(shape, plain_element(physical), plain)
    source, target, *rest = find(comm_handle(comm)).fields()
    batched = options.get("batch") is not None
    return Layouts(layout_from_core(source, batched), layout_from_core(target, batched), *rest)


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
    shape, physical = to_ints(shape), transform_dtype(dtype)
    converter = PlainOperations(len(shape))
    plain = plain_transform_options(options, physical, converter)
    return Report(
        *_core.dry_run(ranks, ranks_per_node, rank, shape, plain_element(physical), plain)
    )
