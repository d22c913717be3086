"""Hands a call to the code for its array's library."""

import sys
from typing import Any

import numpy as np

from .._arrays import Array, find_library, library_named, library_of
from .._core import repeat
from .._dlpack import imported, like_source
from .._errors import InvalidTypeError
from .rules import Arguments, problem_for
from .whole_array import is_single, solve
from .workers import default


def transform(
    x: Any,
    out: Array | None,
    plan: None,
    name: str,
    sizes: Any,
    axes: Any,
    norm: Any,
    workers: Any,
    number: Any = None,
    orthogonalize: Any = None,
) -> Array:
    if plan is not None:
        raise NotImplementedError("the functions take no plan; they keep their own")
    threads = default.workers if workers is None else workers
    arguments = name, sizes, axes, norm, threads, number, orthogonalize
    if type(x) is np.ndarray and (out is None or type(out) is np.ndarray):
        result = repeat(arguments, x, out, None, 0)
        return _plain(x, out, arguments) if result is None else result
    return _by_library(x, out, arguments)


def _by_library(x: Any, out: Array | None, arguments: Arguments) -> Array:
    torch = sys.modules.get("torch")
    if torch is not None and isinstance(x, torch.Tensor):
        import weft._frameworks.torch_functions as torch_functions

        return torch_functions.transform(x, out, arguments)
    jax = sys.modules.get("jax")
    if jax is not None and isinstance(x, jax.Array):
        import weft._frameworks.jax_functions as jax_functions

        return jax_functions.transform(x, out, arguments)
    if find_library(x.__class__) is not None and not isinstance(x, np.ndarray):
        return _cupy(x, out, arguments)
    view = imported(x)
    if view is None:
        array = np.asarray(x)
        result = repeat(arguments, array, None, None, 0) if out is None else None
        return _plain(array, out, arguments) if result is None else result
    if out is None:
        return like_source(_by_library(view, None, arguments), x)
    target = imported(out)
    _by_library(view, out if target is None else target, arguments)
    return out


def _cupy(x: Array, out: Array | None, arguments: Arguments) -> Array:
    library = library_named("cupy")
    result = None
    if out is None and x.device.id == library.module.cuda.get_device_id():
        result = repeat(arguments, x, None, library.form(x), library.stream_of(x))
    return _plain(x, out, arguments) if result is None else result


def _plain(x: Array, out: Array | None, arguments: Arguments) -> Array:
    library = library_of(x)
    if out is not None and find_library(out.__class__) is not library:
        raise InvalidTypeError(f"out must be an array of x's library, not {type(out).__name__}")
    is_single(x.dtype)
    problem = problem_for(x.shape, arguments)
    if problem is not None:
        return solve(library, x, out, problem, arguments)
    if out is None:
        return x
    out[...] = x
    return out
