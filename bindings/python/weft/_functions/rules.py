"""SciPy's rules for the sizes, axes, dtypes and weights of a transform."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from .._dtypes import complex_of, real_of
from .._layout import Ints
from .._operations import MultiplyAxis, Operation, Operations

# The points that `orthogonalize` weights, on the physical and on the spectral side.
_END_POINTS: dict[str, tuple[list[int], list[int]]] = {
    "dct1": ([0, -1], [0, -1]),
    "dct2": ([], [0]),
    "dct3": ([0], []),
    "dst2": ([], [-1]),
    "dst3": ([-1], []),
}


class Form(NamedTuple):
    shape: Ints
    dtype: np.dtype[Any]


class Problem(NamedTuple):
    kinds: tuple[str, ...]
    physical: Form
    spectral: Form


def _computed_dtype(dtype: np.dtype[Any]) -> np.dtype[Any]:
    if dtype.kind in "biu":
        return np.dtype(np.float64)
    if dtype.kind not in "fc" or real_of(dtype).itemsize > 8:
        raise TypeError(f"Weft transforms numbers of up to double precision, not {dtype}")
    return np.promote_types(dtype, np.float32)


def _axes_and_shape(shape: Ints, sizes: Ints | None, axes: Ints | None) -> tuple[Ints, list[int]]:
    if axes is None:
        if sizes is not None and len(sizes) > len(shape):
            raise ValueError(f"s has {len(sizes)} entries, but the array has {len(shape)} axes")
        axes = tuple(range(0 if sizes is None else len(shape) - len(sizes), len(shape)))
    chosen = normalize_axis_tuple(axes, len(shape), "axes")
    if sizes is not None and len(sizes) != len(chosen):
        raise ValueError("s and axes must have the same length")
    result = list(shape)
    for axis, size in zip(chosen, sizes or (), strict=False):
        result[axis] = shape[axis] if size == -1 else size
    return chosen, result


@lru_cache(256)
def problem_for(
    shape: Ints,
    dtype: np.dtype[Any],
    kind: str,
    sizes: Ints | None,
    axes: Ints | None,
    inverse: bool,
) -> Problem | None:
    """`kind` applies to all of `axes`, but `rfft` halves only the last. None without axes."""
    dtype = _computed_dtype(dtype)
    axes, extents = _axes_and_shape(shape, sizes, axes)
    if not axes:
        if kind == "rfft":
            raise ValueError("a real transform needs at least one axis")
        return None
    usual = "fft" if kind == "rfft" else kind
    kinds = [usual if axis in axes else "none" for axis in range(len(shape))]
    physical = spectral = complex_of(dtype) if usual == "fft" else dtype
    modes = list(extents)
    if kind == "rfft":
        if dtype.kind == "c" and not inverse:
            raise TypeError("rfftn needs real values; fftn takes complex ones")
        last = axes[-1]
        if inverse and sizes is None:
            extents[last] = 2 * (extents[last] - 1)
        physical, kinds[last], modes[last] = real_of(physical), kind, extents[last] // 2 + 1
    if any(extents[axis] < 1 for axis in axes):
        raise ValueError(f"cannot transform axes {axes} of shape {tuple(extents)}")
    return Problem(tuple(kinds), Form(tuple(extents), physical), Form(tuple(modes), spectral))


def end_point_weights(problem: Problem, power: int, inverse: bool) -> Operations:
    """What `orthogonalize` does to one direction, raised to `power`."""

    def weights(side: int, factor: float) -> list[Operation]:
        operations: list[Operation] = []
        for axis, kind in enumerate(problem.kinds):
            if power and kind in _END_POINTS and (points := _END_POINTS[kind][side]):
                factors = np.ones(problem.physical.shape[axis])
                factors[points] = factor**power
                operations.append(MultiplyAxis(axis, factors))
        return operations

    return Operations(load=weights(inverse, 2**0.5), store=weights(not inverse, 0.5**0.5))
