"""The helpers of `scipy.fft`: fast lengths, frequencies and shifts."""

import operator
from bisect import bisect_left, bisect_right
from functools import cache
from types import ModuleType
from typing import Any

import numpy as np

from .._arrays import Array
from .._dlpack import namespace_of
from .._errors import InvalidArgumentError
from .._layout import Extents, to_ints

_FAST_PRIMES = (2, 3, 5, 7)
_LONGEST = 2**62


@cache
def _fast_lengths(bits: int, real: bool) -> list[int]:
    """All up to 2**bits, ascending."""
    lengths = [1]
    for prime in _FAST_PRIMES:
        for length in lengths:
            if length * prime <= 1 << bits:
                lengths.append(length * prime)
    return sorted(n for n in [0, *lengths] if not real or n % 2 == 0 or n == 1)


def _checked_target(target: int) -> int:
    length = operator.index(target)
    if not 0 <= length <= _LONGEST:
        raise InvalidArgumentError(f"the target length must be from 0 to 2**62, not {length}")
    return length


def next_fast_len(target: int, real: bool = False) -> int:
    """The least length from `target` on that Weft transforms fast, as complex or `real` values."""
    target = _checked_target(target)
    lengths = _fast_lengths(target.bit_length(), bool(real))
    return lengths[bisect_left(lengths, target)]


def prev_fast_len(target: int, real: bool = False) -> int:
    """The greatest such length up to `target`."""
    target = _checked_target(target)
    lengths = _fast_lengths(target.bit_length(), bool(real))
    return lengths[bisect_right(lengths, target) - 1]


def _in_library(values: Array, xp: ModuleType | None, device: Any) -> Array:
    if xp is None or xp is np:
        if device not in (None, "cpu"):
            raise InvalidArgumentError(f"NumPy has no device {device!r}; name a library as xp")
        return values
    # Python's numbers take the library's default precision.
    return xp.asarray(values.tolist(), **({} if device is None else {"device": device}))


def fftfreq(n: int, d: float = 1.0, *, xp: ModuleType | None = None, device: Any = None) -> Array:
    """The frequencies of `fft` for `n` samples that are `d` apart, as an array of `xp`."""
    return _in_library(np.fft.fftfreq(n, d), xp, device)


def rfftfreq(n: int, d: float = 1.0, *, xp: ModuleType | None = None, device: Any = None) -> Array:
    """The same for `rfft`."""
    return _in_library(np.fft.rfftfreq(n, d), xp, device)


def _rolled(x: Any, axes: Extents | None, sign: int) -> Array:
    xp = namespace_of(x)
    if xp is None:
        xp, x = np, np.asarray(x)
    chosen = tuple(range(x.ndim)) if axes is None else to_ints(axes)
    shifts = tuple(sign * (x.shape[axis] // 2) for axis in chosen)
    if not chosen:
        return x
    return x.roll(shifts, chosen) if xp.__name__ == "torch" else xp.roll(x, shifts, axis=chosen)


def fftshift(x: Any, axes: Extents | None = None) -> Array:
    """Moves frequency 0 to the centre."""
    return _rolled(x, axes, 1)


def ifftshift(x: Any, axes: Extents | None = None) -> Array:
    """The inverse of `fftshift`."""
    return _rolled(x, axes, -1)
