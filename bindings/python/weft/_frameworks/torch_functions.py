"""The functions of `scipy.fft` on tensors."""

from typing import Any

import torch

from .._arrays import library_named
from .._core import repeat
from .._errors import InvalidArgumentError, InvalidTypeError
from .._functions.rules import Arguments, Problem, Step, problem_for
from .._functions.whole_array import solve
from .torch_operators import Tensor, is_plain, linear_operator, widened

_LIBRARY = library_named("torch")
_DOUBLE = torch.float64, torch.complex128


def _repeated(x: Tensor, key: Any) -> Tensor | None:
    return repeat(key, x, None, _LIBRARY.form(x), _LIBRARY.stream_of(x))


def _resolved(x: Tensor) -> Tensor:
    return x.resolve_conj().resolve_neg()


def _run(x: Tensor, kind: str, inverse: bool, axes: list[int], *rest: Any) -> Tensor:
    step = Step(kind, inverse, tuple(axes), *rest)
    x = _resolved(x.detach())
    result = _repeated(x, step)
    if result is None:
        result = solve(_LIBRARY, x, None, Problem(step, tuple(x.shape), False), step)
    return result


def _empty_result(x: Tensor, kind: str, inverse: bool, axes: list[int], *rest: Any) -> Tensor:
    step = Step(kind, inverse, tuple(axes), *rest)
    dtype = x.dtype.to_complex() if step.gives_complex(x.is_complex()) else x.dtype.to_real()
    return x.new_empty(step.result_shape(x.shape), dtype=dtype)


def _batched(_: Any, dimensions: tuple[Any, ...], x: Tensor, *step: Any) -> tuple[Tensor, int]:
    return _operator(x.movedim(dimensions[0], 0), *Step(*step).shifted()), 0


_operator = torch.library.custom_op(
    "weft::transform",
    _run,
    mutates_args=(),
    schema="(Tensor x, str kind, bool inverse, int[] axes, SymInt length, str norm, int weights, "
    "int threads) -> Tensor",
)
_operator.register_fake(_empty_result)
_operator.register_vmap(_batched)
_apply: Any = linear_operator(
    _operator, lambda gradient, *step: _apply(gradient, *Step(*step).adjoint())
)


def _fitted(x: Tensor, problem: Problem) -> Tensor:
    single = (x.is_floating_point() or x.is_complex()) and x.dtype not in _DOUBLE
    real, complex_ = (torch.float32, torch.complex64) if single else _DOUBLE
    x = x.to(complex_ if problem.step.takes_complex(x.is_complex()) else real)
    for axis in problem.step.axes:
        missing = problem.shape[axis] - x.shape[axis]
        if missing < 0:
            x = x.narrow(axis, 0, problem.shape[axis])
        elif missing > 0:
            x = torch.nn.functional.pad(x, [0, 0] * (x.ndim - 1 - axis) + [0, missing])
    return x


def _recorded(x: Tensor, problem: Problem) -> Tensor:
    """From operators alone."""
    x = _fitted(x, problem)
    if problem.hermitian and problem.step.inverse:
        x = x.conj().resolve_conj()
    result = _apply(x, *problem.step)
    return result.conj().resolve_conj() if problem.hermitian else result


def transform(x: Tensor, out: Tensor | None, arguments: Arguments) -> Tensor:
    plain = is_plain(x)
    if plain and out is None and not x.is_conj() and not x.is_neg():
        result = _repeated(x, arguments)
        if result is not None:
            return result
    if out is not None and not isinstance(out, torch.Tensor):
        raise InvalidTypeError(f"out must be an array of x's library, not {type(out).__name__}")
    problem = problem_for(x.shape, arguments)
    if problem is None:
        result = x
    elif plain and widened(x.dtype) == x.dtype and (out is None or is_plain(out)):
        result = solve(_LIBRARY, _resolved(x.detach()), out, problem, arguments)
        if out is not None:
            _LIBRARY.note_write(out)
        return result
    else:
        result = _recorded(x, problem)
    if out is None:
        return result
    if out.shape != result.shape or out.dtype != result.dtype:
        raise InvalidArgumentError(
            f"out is {out.dtype} of shape {tuple(out.shape)}, "
            f"but the result is {result.dtype} of shape {tuple(result.shape)}"
        )
    return out.copy_(result)
