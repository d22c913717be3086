"""The functions of `scipy.fft` as a linear primitive of JAX, which XLA calls on its own buffers."""

from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
from jax.extend.core import Primitive
from jax.interpreters import ad, batching, mlir

from .. import _core
from .._arrays import Array, row_major
from .._errors import InvalidTypeError
from .._functions.rules import Arguments, Problem, Step, problem_for

_TARGET = "weft_transform"
_primitive: Any = Primitive(_TARGET)


def _apply(x: Array, step: Step) -> Array:
    return _primitive.bind(x, step=step)


def _is_complex(x: Any) -> bool:
    return bool(jnp.issubdtype(x.dtype, jnp.complexfloating))


def _dtype(single: bool, is_complex: bool) -> Any:
    dtypes = (jnp.complex128, jnp.complex64) if is_complex else (jnp.float64, jnp.float32)
    return jax.dtypes.canonicalize_dtype(dtypes[single])


def _is_single(x: Any) -> bool:
    return bool(jnp.issubdtype(x.dtype, jnp.inexact) and jnp.finfo(x.dtype).bits < 64)


def _result_type(x: Any, *, step: Step) -> Any:
    dtype = _dtype(_is_single(x), step.gives_complex(_is_complex(x)))
    return x.update(shape=step.result_shape(x.shape), dtype=dtype, weak_type=False)


def _foreign_call(device: str, x: Array, *, step: Step) -> Array:
    result = _result_type(jax.typeof(x), step=step)
    if result.size == 0:
        return jnp.zeros(result.shape, result.dtype)
    text = step.text(device, _is_single(x), _is_complex(x), x.shape, row_major(x.shape))
    return jax.ffi.ffi_call(_TARGET, jax.ShapeDtypeStruct(result.shape, result.dtype))(x, text=text)


def _transposed(cotangent: Array, _: Any, *, step: Step) -> list[Array]:
    if step.kind == "fft":
        return [_apply(cotangent, step)]
    return [jnp.conj(_apply(jnp.conj(cotangent), step.adjoint()))]


def _batched(arrays: tuple[Array], axes: tuple[int], *, step: Step) -> tuple[Array, int]:
    return _apply(jnp.moveaxis(arrays[0], axes[0], 0), step.shifted()), 0


_compiled = jax.jit(_apply, static_argnums=1)


def _at_once(x: Array, *, step: Step) -> Array:
    with jax.disable_jit(False):
        return _compiled(x, step)


_primitive.def_impl(_at_once)
_primitive.def_abstract_eval(_result_type)
ad.deflinear2(_primitive, _transposed)
batching.primitive_batchers[_primitive] = _batched
for _device, _platform in ("cpu", "cpu"), ("gpu", "CUDA"):
    jax.ffi.register_ffi_target(_TARGET, _core.xla_handler(_device == "gpu"), _platform)
    _lowering = mlir.lower_fun(partial(_foreign_call, _device), multiple_results=False)
    mlir.register_lowering(_primitive, _lowering, _platform.lower())


@partial(jax.jit, static_argnums=1)
def _solve(x: Array, problem: Problem) -> Array:
    step = problem.step
    x = x.astype(_dtype(_is_single(x), step.takes_complex(_is_complex(x))))
    changes = [(0, wanted - given, 0) for wanted, given in zip(problem.shape, x.shape, strict=True)]
    if problem.shape != x.shape:
        x = jax.lax.pad(x, jnp.zeros((), x.dtype), changes)
    return jnp.conj(_apply(jnp.conj(x), step)) if problem.hermitian else _apply(x, step)


def transform(x: Array, out: Array | None, arguments: Arguments) -> Array:
    if out is not None:
        raise InvalidTypeError("JAX's arrays cannot be written, so there is no use for out")
    problem = problem_for(x.shape, arguments)
    return x if problem is None else _solve(x, problem)
