"""Where a rank's elements lie."""

import math
import operator
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, SupportsIndex, TypeAlias

from . import _core

Ints: TypeAlias = tuple[int, ...]
Extents: TypeAlias = int | Sequence[int]


def to_ints(values: SupportsIndex | Iterable[SupportsIndex]) -> Ints:
    return tuple(map(operator.index, values if isinstance(values, Iterable) else [values]))


@dataclass(frozen=True, init=False)
class Box:
    """The global indices from `lower` up to, but not including, `upper`. `Box()` holds nothing."""

    lower: Ints
    upper: Ints

    def __init__(self, lower: Extents = (), upper: Extents = ()) -> None:
        object.__setattr__(self, "lower", to_ints(lower))
        object.__setattr__(self, "upper", to_ints(upper))

    @staticmethod
    def of_shape(shape: Extents) -> "Box":
        return Box([0] * len(to_ints(shape)), shape)

    @property
    def shape(self) -> Ints:
        return tuple(high - low for low, high in zip(self.lower, self.upper, strict=True))

    @property
    def size(self) -> int:
        return math.prod(self.shape) if self.lower else 0

    @property
    def slices(self) -> tuple[slice, ...]:
        """Indexes this box in a global array. With `numpy.ogrid` it gives its global indices."""
        return tuple(map(slice, self.lower, self.upper))


@dataclass(frozen=True, kw_only=True)
class Placement:
    """A request for one side of a plan. What it leaves out takes the plan's default."""

    box: Box | None = None
    """This rank's part. Either every rank gives one or none does."""
    strides: Sequence[int] = ()
    """In elements, positive. They take the place of `order`."""
    order: Sequence[int] = ()
    """The axes of a dense array, from slowest to fastest."""
    batch_stride: int = 0
    """Elements from one batch entry to the next; 0 puts them back to back."""
    separate: bool = False
    """Each batch entry is an array of its own, and calls pass a list of them."""


@dataclass(frozen=True)
class Layout:
    """A rank's part of one side of a plan. It also serves as a placement for another plan."""

    box: Box
    strides: Ints
    """In elements."""
    batch: int
    """The batch entries on this rank."""
    batch_stride: int
    first_batch: int
    """The global number of the first of them."""
    batched: bool
    """Whether arrays have a leading axis for the batch."""

    @cached_property
    def shape(self) -> Ints:
        """Of the local array."""
        return (self.batch, *self.box.shape) if self.batched else self.box.shape

    @property
    def array_strides(self) -> Ints:
        """Of the local array, in elements."""
        return (self.batch_stride, *self.strides) if self.batched else self.strides

    @property
    def size(self) -> int:
        """The elements that the layout spans, gaps included."""
        steps = zip(self.shape, self.array_strides, strict=True)
        return 0 if 0 in self.shape else 1 + sum((n - 1) * stride for n, stride in steps)


@dataclass(frozen=True)
class Layouts:
    """A rank's parts of the two sides of a transform, and what an array needs for them."""

    input: Layout
    output: Layout
    input_bytes: int
    output_bytes: int
    in_place_bytes: int
    grid: Ints


Place: TypeAlias = Placement | Layout | Box | None
SplitRule: TypeAlias = Literal["balanced", "fftw"]


def layout_from_core(fields: tuple[Any, ...], batched: bool) -> Layout:
    box, strides, batch, batch_stride, first_batch = fields
    return Layout(Box(*box), strides, batch, batch_stride, first_batch, batched or batch > 1)


def to_placement(place: Place) -> Placement:
    if isinstance(place, Layout):
        batch_stride = place.batch_stride if place.batch > 1 else 0
        return Placement(box=place.box, strides=place.strides, batch_stride=batch_stride)
    if isinstance(place, Placement):
        return place
    if place is None or isinstance(place, Box):
        return Placement(box=place)
    raise TypeError(f"expected a Box, a Placement or a Layout, not {place!r}")


def plain_placement(place: Place) -> dict[str, Any]:
    placement = to_placement(place)
    return {**vars(placement), "box": placement.box and vars(placement.box)}


def split_box(shape: Extents, grid: Extents, rank: int, rule: SplitRule = "balanced") -> Box:
    """The box of `rank` when `grid[axis]` ranks, numbered row-major, share each leading axis."""
    return Box(*_core.split_box(to_ints(shape), to_ints(grid), rank, rule))


def pencil(
    shape: Extents, grid: Extents, axis: int, rank: int, *, contiguous: bool = False
) -> Placement:
    """The part of `rank` that holds whole lines along `axis`, when `grid` splits the other axes.

    The memory order is row-major or, with `contiguous`, rotated so that `axis` is the fastest.
    """
    box, order = _core.pencil(to_ints(shape), to_ints(grid), axis, rank, contiguous)
    return Placement(box=Box(*box), order=order)
