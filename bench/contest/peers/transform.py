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
    """It may overwrite its input."""

    run: Run
    input: Part
    output: Part
    settings: str = ""

    def checked(self, given: Factors, expected: Factors) -> Contender:
        fill(self.input, given)
        self.run()
        error = relative_error(self.output, expected)
        if np.may_share_memory(self.input.array, self.output.array):
            # Other values would overflow after some calls.
            self.input.array[...] = self.output.array[...] = 0
        return Contender(self.run, error, self.settings, self)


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
    """The row-major physical and spectral sides for one rank."""
    shape, half = case.batch_shape + case.shape, case.batch_shape + case.spectrum_shape
    corner = [0] * len(shape)
    spectral = part_of(allocate(math.prod(half), case.spectrum_dtype), corner, half)
    if case.in_place:
        return Part(spectral.array.view(case.dtype)[..., : shape[-1]], spectral.lower), spectral
    return part_of(allocate(math.prod(shape), case.dtype), corner, shape), spectral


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
