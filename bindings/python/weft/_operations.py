"""What a transform does to each element as it loads or stores it, at no extra pass."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeAlias

from numpy.typing import ArrayLike, DTypeLike, NDArray

from ._arrays import Array
from ._layout import Ints
from ._numba import cfunc_dtypes, is_cfunc


@dataclass(frozen=True)
class Convert:
    """First on load: the array holds `dtype`, and each component has `offset` subtracted."""

    dtype: DTypeLike
    offset: float = 0


@dataclass(frozen=True)
class Scale:
    factor: float


@dataclass(frozen=True, eq=False)
class Multiply:
    """By an array that broadcasts to the shape of this rank's part.

    It has the transform's precision and device, and is read anew at every call.
    """

    factors: Array


@dataclass(frozen=True, eq=False)
class MultiplyAxis:
    """By one factor per global index of `axis`."""

    axis: int
    factors: ArrayLike


@dataclass(frozen=True)
class Centre:
    """On the physical side: puts frequency 0 at index n/2, as `numpy.fft.fftshift` does."""


@dataclass(frozen=True)
class SquaredMagnitude:
    """Makes each element real."""


@dataclass(frozen=True)
class SumBatch:
    """Last on store: adds each `group` consecutive batch entries into one."""

    group: int
    accumulate: bool = False


@dataclass(frozen=True, eq=False, init=False)
class Formula:
    """An expression such as `Formula("v * exp(-a * k0**2)", a=0.1)`, for both devices.

    A variable is a number, an array as `Multiply` takes it, or the dtype of an array that the
    plan's `set` gives later.
    """

    text: str
    variables: Mapping[str, Any]

    def __init__(self, text: str, /, **variables: Any) -> None:
        object.__setattr__(self, "text", text)
        object.__setattr__(self, "variables", variables)


@dataclass(frozen=True, eq=False)
class Tridiagonal:
    """In a convolution: replaces each line v along `axis` by the solution x of

    `lower[j] x[j-1] + (diagonal[j] + shift) x[j] + upper[j] x[j+1] = v[j]`.
    """

    axis: int
    lower: ArrayLike
    diagonal: ArrayLike
    upper: ArrayLike
    shift: Formula | str = "0"
    """A real value for each line."""


@dataclass(frozen=True)
class Run:
    """Neighbouring elements along one axis. A callback fills `output` or returns its values."""

    input: NDArray[Any]
    """Read-only. Empty for a raw load. Where the callback sees all fields, they are axis 0."""
    output: NDArray[Any]
    """Empty for a raw store."""
    index: Ints
    """The global index of the first element, which grows by one along `axis`."""
    axis: int
    batch: int
    buffer: int
    """The address of the caller's array."""
    offsets: range
    """Of the elements in that array."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Callback:
    """Your own code, for the CPU, the GPU or both. The fields are those of `weft::Callback`."""

    cpu: Callable[[Run], Any] | int | None = None
    """A function, a Numba `cfunc`, or the address of a C function of a `const weft::Run*`."""
    cuda_source: str = ""
    cuda_name: str = ""
    input: DTypeLike | None = None
    output: DTypeLike | None = None
    raw: bool = False
    shared_bytes: int = 0
    input_fields: int = 0
    output_fields: int = 0
    line_axis: int | None = None
    user_data: Array | int | None = None

    def __post_init__(self) -> None:
        # A wrong signature is refused when a plan is made, so that all ranks hear of it.
        with suppress(TypeError):
            if is_cfunc(self.cpu):
                for side, dtype in zip(("input", "output"), cfunc_dtypes(self.cpu), strict=True):
                    if getattr(self, side) is None:
                        object.__setattr__(self, side, dtype)


Operation: TypeAlias = (
    Callback
    | Convert
    | Scale
    | Multiply
    | MultiplyAxis
    | Centre
    | SquaredMagnitude
    | SumBatch
    | Formula
    | Tridiagonal
)


SomeOperations: TypeAlias = Operation | str | Iterable[Operation | str]


def listed(operations: SomeOperations) -> tuple[Operation, ...]:
    """One operation may stand for a list of it, and a string for a `Formula`."""
    given = (
        [operations]
        if isinstance(operations, str) or not isinstance(operations, Iterable)
        else operations
    )
    return tuple(Formula(each) if isinstance(each, str) else each for each in given)


@dataclass(frozen=True, init=False)
class Operations:
    """What one direction does, in order, on its first load and on its last store."""

    load: Sequence[Operation] = ()
    store: Sequence[Operation] = ()

    def __init__(self, *, load: SomeOperations = (), store: SomeOperations = ()) -> None:
        # A plan keeps its operations' arrays alive through this object, whatever befalls the lists.
        object.__setattr__(self, "load", listed(load))
        object.__setattr__(self, "store", listed(store))
