"""Plans that move data and change none."""

from collections.abc import Callable
from typing import Any, Literal, Unpack

from numpy.typing import DTypeLike

from . import _core
from ._arrays import Array
from ._comm import Comm, collective_checks, comm_handle
from ._dtypes import plain_element, to_dtype
from ._layout import (
    Box,
    Extents,
    Place,
    layout_from_core,
    plain_placement,
    to_ints,
)
from ._options import ExchangeOptions, plain_options
from ._plan_base import CallOptions, PlanBase


def _plain_whole(whole: Box | Extents) -> dict[str, Any]:
    return vars(whole if isinstance(whole, Box) else Box.of_shape(whole))


class Redistribution(PlanBase):
    """Moves an array of any dtype from one distribution to another, bit for bit."""

    def __init__(
        self,
        comm: Comm,
        whole: Box | Extents,
        dtype: DTypeLike,
        input: Place = None,
        output: Place = None,
        **options: Unpack[ExchangeOptions],
    ) -> None:
        """The boxes of each side tile `whole`. Without boxes, a side is split in slabs."""
        with collective_checks(comm) as common:
            make = _core.Redistribution.maker(
                _plain_whole(whole),
                plain_element(dtype),
                plain_placement(input),
                plain_placement(output),
                plain_options(options),
            )
            common.append(f"dtype {to_dtype(dtype)}")
        self._core = make(comm_handle(comm))
        super().__init__(
            comm, self._core, (whole, dtype, input, output), options, dtype=to_dtype(dtype)
        )

    def forward(self, input: Array, out: Array | None = None, **call: Unpack[CallOptions]) -> Array:
        """Returns `out`, a new array or, in place, a view of the input's memory."""
        return self._apply("forward", input, out, call)

    def backward(
        self, output: Array, out: Array | None = None, **call: Unpack[CallOptions]
    ) -> Array:
        return self._apply("backward", output, out, call)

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


class Halo(PlanBase):
    """Exchanges the ghost cells around each rank's box, edges and corners included.

    The array holds the box grown by the widths, as `input_layout` describes and `make_input` makes.
    """

    def __init__(
        self,
        comm: Comm,
        whole: Box | Extents,
        dtype: DTypeLike,
        widths: Extents,
        *,
        periodic_axes: Extents = (),
        interior: Place = None,
        **options: Unpack[ExchangeOptions],
    ) -> None:
        """The boxes of `interior` tile `whole`. Its strides are those of the grown box."""
        with collective_checks(comm) as common:
            make = _core.Halo.maker(
                _plain_whole(whole),
                plain_element(dtype),
                plain_placement(interior),
                to_ints(widths),
                to_ints(periodic_axes),
                plain_options(options),
            )
            common.append(f"dtype {to_dtype(dtype)}")
        self._core = make(comm_handle(comm))
        named: dict[str, Any] = {**options, "periodic_axes": periodic_axes, "interior": interior}
        super().__init__(comm, self._core, (whole, dtype, widths), named, dtype=to_dtype(dtype))
        self.interior_layout = layout_from_core(self._core.interior(), self.input_layout.batched)
        """This rank's own points, with the array's strides."""

    def interior(self, array: Array) -> Array:
        """The view of an array without its ghost cells."""
        own, corner = self.interior_layout.box, self.input_layout.box.lower
        bounds = zip(own.lower, own.upper, corner, strict=True)
        return array[..., *(slice(low - first, high - first) for low, high, first in bounds)]

    def fill(self, array: Array, **call: Unpack[CallOptions]) -> None:
        """Sets each ghost cell to the value of the point that it stands for."""
        self._exchange(self._core.fill, array, call)

    def sum(self, array: Array, **call: Unpack[CallOptions]) -> None:
        """Adds each ghost cell to the point that it stands for."""
        self._exchange(self._core.sum, array, call)

    def start_fill(self, array: Array, **call: Unpack[CallOptions]) -> None:
        """Until `finish`, the caller may read the interior."""
        self._in_flight = array, array, self._exchange(self._core.start_fill, array, call)

    def start_sum(self, array: Array, **call: Unpack[CallOptions]) -> None:
        """Until `finish`, the caller may read the ghost cells."""
        self._in_flight = array, array, self._exchange(self._core.start_sum, array, call)

    def finish(self) -> None:
        super().finish()

    def _exchange(self, method: Callable[..., None], array: Array, call: CallOptions) -> Array:
        return self._call(method, (self._input, self._input), array, array, call)
