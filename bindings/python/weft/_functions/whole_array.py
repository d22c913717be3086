"""Transforms an array of NumPy, CuPy or PyTorch as it lies in memory, without gradients."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from operator import itemgetter, methodcaller
from typing import Any

import numpy as np

from .. import _core
from .._arrays import Array, Library, Memory, element_strides, row_major
from .._errors import InvalidArgumentError, InvalidTypeError
from .rules import MOST_AXES, Arguments, Problem, UnsupportedError

_DTYPES: dict[tuple[bool, bool], np.dtype[Any]] = {
    (True, False): np.dtype(np.float32),
    (False, False): np.dtype(np.float64),
    (True, True): np.dtype(np.complex64),
    (False, True): np.dtype(np.complex128),
}


@cache
def is_single(dtype: np.dtype[Any]) -> bool:
    """Whether values of this type are transformed in single precision."""
    width = dtype.itemsize // 2 if dtype.kind == "c" else dtype.itemsize
    if dtype.kind not in "biufcO" or width > 8:
        raise UnsupportedError(f"Weft transforms numbers of up to double precision, not {dtype}")
    return dtype.kind in "fc" and width < 8


def _preparation(
    library: Library, array: Array, memory: Memory, problem: Problem, dtype: np.dtype[Any]
) -> Callable[[Array], Array] | None:
    """Crops, pads, converts and conjugates. It copies only what a plan could not read."""
    conjugate = problem.hermitian and problem.step.inverse and memory.dtype.kind == "c"
    aligned = memory.address % dtype.alignment == 0
    readable = memory.dtype == dtype and aligned and not conjugate and element_strides(memory)
    if readable and memory.shape == problem.shape:
        return None
    common = tuple(map(min, memory.shape, problem.shape))
    part = tuple(map(slice, common))
    if readable and common == problem.shape:
        return itemgetter(part)
    make = library.maker(array, problem.shape, dtype, zeroed=common != problem.shape)
    filled, crops = ... if common == problem.shape else part, common != memory.shape

    def copy(source: Array) -> Array:
        result = make()
        result[filled] = source[part] if crops else source
        if conjugate:
            library.conjugate(result)
        return result

    return copy


def _takes_result(memory: Memory, wanted: Memory) -> bool:
    """Whether a plan can write to `out` itself. Refuses one that cannot take a copy either."""
    if (memory.shape, memory.dtype, memory.device) != (wanted.shape, wanted.dtype, wanted.device):
        error = InvalidTypeError if memory.dtype != wanted.dtype else InvalidArgumentError
        raise error(
            f"out is {memory.dtype} of shape {memory.shape} on the {memory.device}, "
            f"but the result is {wanted.dtype} of shape {wanted.shape} on the {wanted.device}"
        )
    if not memory.writable:
        raise InvalidArgumentError("out is read-only")
    return element_strides(memory) == element_strides(wanted)


def _serves_any_shape(arguments: Arguments, problem: Problem, memory: Memory) -> bool:
    """Whether the rules would treat an array of another shape in the same way."""
    conjugates = problem.hermitian and problem.step.inverse
    return arguments[1] is None and not conjugates and len(memory.shape) <= MOST_AXES


def _attempt(library: Library, array: Array, out: Array, problem: Problem, key: Any) -> Array:
    step, memory = problem.step, library.memory(array)
    single, taken = is_single(memory.dtype), step.takes_complex(memory.dtype.kind == "c")
    shape, dtype = step.result_shape(problem.shape), _DTYPES[single, step.gives_complex(taken)]
    direct = out is None
    if out is not None:
        wanted = Memory(0, shape, row_major(shape, dtype.itemsize), dtype, memory.device)
        direct = _takes_result(library.memory(out), wanted)
    make = library.maker(array, shape, dtype, zeroed=False)
    if 0 in shape:
        return make() if out is None else out

    prepare = _preparation(library, array, memory, problem, _DTYPES[single, taken])
    source = prepare(array) if prepare else array
    read = library.memory(source) if prepare else memory
    text = step.text(library.place(array), single, taken, read.shape, element_strides(read) or ())
    stream = library.stream_of(array)
    finish = library.conjugate if problem.hermitian and not step.inverse else None

    def run(result: Array) -> Array:
        _core.run_transform(text, read.address, library.address(result), stream)
        if finish:
            finish(result)
        return result

    if direct and (out is None or isinstance(out, np.ndarray)):
        steps = text, prepare, make, library.address, finish
        _core.remember(key, array, out, library.form(array), steps)
    if out is None and type(array) is np.ndarray and _serves_any_shape(key, problem, memory):
        wanted_dtype = _DTYPES[single, taken]
        fits = memory.dtype == wanted_dtype and memory.address % wanted_dtype.alignment == 0
        convert = None if fits else methodcaller("astype", wanted_dtype, "C")
        maker = lambda shape: library.maker(None, shape, dtype, False)  # noqa: E731
        _core.remember_family(key, array, (text, convert, maker, library.address, finish))
    if out is None:
        return run(make())
    if direct:
        # The library refuses arrays that overlap, before it writes anything.
        with suppress(InvalidArgumentError):
            return run(out)
    out[...] = run(make())
    return out


def solve(library: Library, array: Array, out: Array, problem: Problem, key: Any) -> Array:
    """`_core.repeat` can then do the same with `key`, for arrays of the same form."""
    with library.on_device_of(array):
        try:
            return _attempt(library, array, out, problem, key)
        except library.memory_errors:
            if _core.plan_cache_size()[0] == 0:
                raise
        _core.clear_plan_cache()
        return _attempt(library, array, out, problem, key)
