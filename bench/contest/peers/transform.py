"""What the peers have in common."""

import ctypes
import importlib
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..cases import Case, Shape
from ..closed_form import Array, Factors, Part, fill, relative_error
from ..task import NotRunError
from ..timing import Contender, Run

versions: dict[str, str] = {}
"""Of the libraries that this process has loaded."""


@dataclass(frozen=True)
class Transform:
    """Out of place. It may overwrite its input."""

    run: Run
    input: Part
    output: Part
    settings: str = ""

    def checked(self, given: Factors, expected: Factors) -> Contender:
        fill(self.input, given)
        self.run()
        return Contender(self.run, relative_error(self.output, expected), self.settings, self)


def allocate(count: int, dtype: str) -> Array:
    """Aligned like Weft's arrays, and like them on huge pages where NumPy can get those."""
    nbytes = count * np.dtype(dtype).itemsize
    block = np.ones(nbytes + 256, np.uint8)
    return block[-block.ctypes.data % 256 :][:nbytes].view(dtype)


def part_of(block: Array, lower: Sequence[int], shape: Sequence[int], order: Shape = ()) -> Part:
    """The start of `block` as a dense array. `order` lists its axes from slowest to fastest."""
    order = order or tuple(range(len(shape)))
    array = block[: math.prod(shape)].reshape([shape[axis] for axis in order])
    return Part(array.transpose(np.argsort(order)), tuple(lower))


def whole_arrays(case: Case) -> tuple[Part, Part]:
    """Row-major input and output for one rank."""
    sides = (case.shape, case.dtype), (case.spectrum_shape, case.spectrum_dtype)
    source, target = (part_of(allocate(math.prod(s), t), [0] * len(s), s) for s, t in sides)
    return source, target


def require_module(name: str) -> Any:
    try:
        module = importlib.import_module(name)
    except ImportError as error:
        raise NotRunError("not installed") from error
    versions[name] = module.__version__
    return module


def require_library(*names: str, mode: int = ctypes.RTLD_LOCAL) -> ctypes.CDLL:
    """The first of these that loads."""
    for name in names:
        try:
            return ctypes.CDLL(name, mode)
        except OSError:
            continue
    raise NotRunError("not installed")
