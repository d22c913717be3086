"""A test signal and its transforms. Each is a product of one factor for each axis."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
from mpi4py import MPI
from numpy.typing import NDArray

from .cases import Case, Shape

Array = NDArray[Any]
Factors = list[Array]


@dataclass(frozen=True)
class Part:
    """This rank's part of a global array, with its axes in the global order."""

    array: Array
    lower: Shape


def _impulse(case: Case, axis: int) -> tuple[int, complex]:
    """Its place tells the axes apart, and its height spreads energy over all modes."""
    n = case.shape[axis]
    return (n // 3 + axis) % n, math.sqrt(n) * (0.3 + 0.4j if case.kind == "complex" else 0.5)


def _entries(case: Case) -> Factors:
    """Each entry of a batch has a factor of its own."""
    return [1 + np.arange(count) / count for count in case.batch_shape]


def signal(case: Case) -> Factors:
    """Along each axis, the ramp (j + 1) / n plus an impulse."""
    factors = _entries(case)
    for axis, n in enumerate(case.shape):
        place, height = _impulse(case, axis)
        j = np.arange(n)
        factors.append((j + 1) / n + height * (j == place))
    return factors


def phases(n: int, shift: int) -> Array:
    """The spectrum of a unit impulse at `shift`."""
    return np.exp(-2j * np.pi * (np.arange(n) * shift % n) / n)


def spectrum(case: Case) -> Factors:
    factors = _entries(case)
    for axis, n in enumerate(case.shape):
        place, height = _impulse(case, axis)
        k = np.arange(1, n)
        if case.kind == "DCT-II":
            angle = np.pi * k / (2 * n)
            ramp = np.r_[n + 1, -(k % 2) * np.cos(angle) / (n * np.sin(angle) ** 2)]
            impulse = 2 * phases(4 * n, 2 * place + 1)[:n].real
        else:
            angle = np.pi * np.where(2 * k > n, k - n, k) / n
            ramp = np.r_[(n + 1) / 2, -0.5 + 0.5j / np.tan(angle)]
            impulse = phases(n, place)
        factors.append(ramp + height * impulse)
    return factors


def ends(case: Case) -> tuple[Factors, Factors]:
    """What the case's transform is given, and what it must give."""
    if not case.backward:
        return signal(case), spectrum(case)
    first, *others = signal(case)
    return spectrum(case), [first * math.prod(case.shape), *others]


def _blocks(part: Part, factors: Factors) -> Iterator[tuple[Array, Array]]:
    """Pieces of the part that fit a cache, in memory order, with their values."""
    order = np.argsort(part.array.strides)[::-1]
    array = part.array.transpose(order)
    first, *others = (factors[a][part.lower[a] :][: part.array.shape[a]] for a in order)
    plane = reduce(np.multiply.outer, others, np.ones(()))
    step = 1 + 2**15 // max(plane.size, 1)
    for i in range(0, len(first), step):
        yield array[i : i + step], np.multiply.outer(first[i : i + step], plane)


def fill(part: Part, factors: Factors) -> None:
    for block, values in _blocks(part, factors):
        block[...] = values


def relative_error(part: Part, factors: Factors) -> float:
    """In the L2 norm, over all ranks."""
    sums = np.zeros(2)
    for block, values in _blocks(part, factors):
        sums += np.linalg.norm(block - values) ** 2, np.linalg.norm(values) ** 2
    wrong, right = MPI.COMM_WORLD.allreduce(sums)
    return math.sqrt(wrong / right)
