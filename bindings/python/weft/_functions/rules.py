"""SciPy's rules for the sizes, axes and weights of a transform.

PyTorch and JAX trace this code, so it works on plain or symbolic integers, without NumPy.
"""

import operator
import os
from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from .._errors import InvalidArgumentError, InvalidTypeError
from .._layout import Ints

# The function's name, its sizes, axes, norm and workers, and for a cosine or sine transform its
# type and `orthogonalize`. They are as the caller gave them.
Arguments: TypeAlias = tuple[str, Any, Any, Any, Any, Any, Any]

SciPyNorm: TypeAlias = Literal["backward", "ortho", "forward"] | None

AxisError: Any = getattr(np, "exceptions", np).AxisError
MOST_AXES = 8
_OPPOSITE_NORM = {"backward": "forward", "ortho": "ortho", "forward": "backward"}


class UnsupportedError(InvalidTypeError):
    """SciPy can do it, but Weft cannot."""


class Step(NamedTuple):
    """A linear map of an array that needs no cropping, padding or conversion."""

    kind: str
    """Of all `axes`, except that `rfft` halves only the last."""
    inverse: bool
    axes: Ints
    length: int
    """Of the last of `axes`, on the physical side."""
    norm: str
    weights: int
    """The power of the weights that make the kind orthogonal."""
    threads: int

    def adjoint(self) -> "Step":
        norm, weights = _OPPOSITE_NORM[self.norm], 2 - self.weights
        return Step(
            self.kind, not self.inverse, self.axes, self.length, norm, weights, self.threads
        )

    def shifted(self) -> "Step":
        """For an array with one more axis in front."""
        return Step(self.kind, self.inverse, tuple([axis + 1 for axis in self.axes]), *self[3:])

    def result_shape(self, shape: Sequence[int]) -> Ints:
        result = list(shape)
        if self.kind == "rfft":
            result[self.axes[-1]] = self.length if self.inverse else self.length // 2 + 1
        return tuple(result)

    def takes_complex(self, given: bool) -> bool:
        if self.kind == "rfft" and given and not self.inverse:
            raise InvalidTypeError("a real transform needs real values; fft takes complex ones")
        return self.inverse if self.kind == "rfft" else given or self.kind == "fft"

    def gives_complex(self, taken: bool) -> bool:
        return not self.inverse if self.kind == "rfft" else taken

    def text(
        self, device: str, single: bool, taken_complex: bool, shape: Ints, strides: Ints
    ) -> str:
        """As plan_cache.hpp describes it, for a source of this shape and strides."""
        usual = "fft" if self.kind == "rfft" else self.kind
        axes = [("none", *pair) for pair in zip(shape, strides, strict=True)]
        for axis in self.axes:
            axes[axis] = usual, shape[axis], strides[axis]
        axes[self.axes[-1]] = self.kind, self.length, strides[self.axes[-1]]
        if len(axes) > MOST_AXES:
            axes = _merged(axes)
        if taken_complex and self.kind != "rfft":
            dtype = "complex64" if single else "complex128"
        else:
            dtype = "float32" if single else "float64"
        # With ortho, a plan applies the weights of a cosine or sine kind itself.
        power = (
            0 if self.kind == "fft" else self.weights - (usual != "fft" and self.norm == "ortho")
        )
        direction = "backward" if self.inverse else "forward"
        words = [f"{kind} {length} {stride}" for kind, length, stride in axes]
        return f"{device} {dtype} {self.norm} {direction} {power} {self.threads} {' '.join(words)}"


class Problem(NamedTuple):
    step: Step
    shape: Ints
    """What the array is cropped or padded to."""
    hermitian: bool
    """The complex side of `step` is conjugated."""


def _merged(axes: list[tuple[str, int, int]]) -> list[tuple[str, int, int]]:
    """Joins neighbouring axes that are not transformed."""
    result: list[tuple[str, int, int]] = []
    for kind, length, stride in axes:
        if kind == "none" and length == 1:
            continue
        if result and kind == result[-1][0] == "none" and result[-1][2] == length * stride:
            length *= result.pop()[1]
        result.append((kind, length, stride))
    if len(result) > MOST_AXES:
        raise UnsupportedError(f"the array has {len(axes)} axes; the limit is {MOST_AXES}")
    return result


def _integer(value: Any, name: str) -> int:
    if isinstance(value, int):
        return value
    try:
        return operator.index(value)
    except TypeError:
        raise InvalidTypeError(f"{name} takes integers, not {value!r}") from None


def _integers(values: Any, name: str) -> list[int]:
    several = isinstance(values, Iterable) and getattr(values, "ndim", 1) > 0
    return [_integer(value, name) for value in (values if several else [values])]


def axis_index(axis: Any, dimensions: int) -> int:
    number = _integer(axis, "an axis")
    if not -dimensions <= number < dimensions:
        raise AxisError(number, dimensions)
    return number % dimensions


def thread_count(workers: Any) -> int:
    """0 leaves it to the library."""
    if workers is None:
        return 0
    threads = _integer(workers, "workers")
    if threads == 0:
        raise InvalidArgumentError("workers must not be zero")
    if threads < 0:
        threads += 1 + (os.cpu_count() or 1)
    if threads < 1:
        raise InvalidArgumentError(
            f"workers value out of range: {workers} counts back past one core"
        )
    return threads


def _several_axes(shape: Sequence[int], s: Any, axes: Any) -> tuple[list[int], list[int] | None]:
    sizes = None if s is None else _integers(s, "s")
    if axes is None:
        if sizes is not None and len(sizes) > len(shape):
            raise InvalidArgumentError(
                f"s has {len(sizes)} entries, but the array has {len(shape)} axes"
            )
        axes = range(0 if sizes is None else len(shape) - len(sizes), len(shape))
    chosen = [axis_index(axis, len(shape)) for axis in _integers(axes, "axes")]
    if len(set(chosen)) != len(chosen):
        raise InvalidArgumentError("all axes must be unique, but one is repeated")
    if sizes is None:
        return chosen, None
    if len(sizes) != len(chosen):
        raise InvalidArgumentError("s and axes must have the same length")
    return chosen, [shape[axis] if n == -1 else n for axis, n in zip(chosen, sizes, strict=True)]


def _kind(family: str, number: Any) -> str:
    if family not in ("dct", "dst"):
        return "fft" if family == "fft" else "rfft"
    if number not in (1, 2, 3, 4):
        raise InvalidArgumentError(f"type is 1, 2, 3 or 4, not {number!r}")
    return f"{family}{int(number)}"


def problem_for(shape: Sequence[int], arguments: Arguments) -> Problem | None:
    """None if there is no axis to transform."""
    name, s, given_axes, norm, workers, number, orthogonalize = arguments
    if norm not in (None, "backward", "ortho", "forward"):
        raise InvalidArgumentError(f"norm is backward, ortho or forward, not {norm!r}")
    family = name.lstrip("i").rstrip("n")
    kind, hermitian, threads = _kind(family, number), family == "hfft", thread_count(workers)
    inverse = name.startswith("i") != hermitian
    norm = _OPPOSITE_NORM[norm or "backward"] if hermitian else norm or "backward"
    if name.endswith("n"):
        axes, sizes = _several_axes(shape, s, given_axes)
    else:
        axes, sizes = (
            [axis_index(given_axes, len(shape))],
            None if s is None else [_integer(s, "n")],
        )
    if not axes:
        if kind == "rfft":
            raise InvalidArgumentError("a real transform needs at least one axis")
        return None

    extents = list(shape)
    for place, size in enumerate(sizes or []):
        extents[axes[place]] = size
    halved = kind == "rfft" and inverse
    if halved and sizes is None:
        extents[axes[-1]] = 2 * (extents[axes[-1]] - 1)
    if min([extents[axis] for axis in axes]) < (2 if kind == "dct1" else 1):
        raise InvalidArgumentError(
            f"invalid number of data points: {kind} cannot transform axes {tuple(axes)} "
            f"of shape {tuple(extents)}"
        )
    length = extents[axes[-1]]
    if halved:
        extents[axes[-1]] = length // 2 + 1
    orthogonal = norm == "ortho" if orthogonalize is None else orthogonalize
    weights = 1 if orthogonal and "fft" not in kind else 0
    step = Step(kind, inverse, tuple(axes), length, norm, weights, threads)
    return Problem(step, tuple(extents), hermitian)
