"""Registers a linear map as an operator that all of PyTorch's transformations understand."""

from collections.abc import Callable
from typing import Any, TypeAlias

import torch
from torch.autograd import forward_ad

Tensor: TypeAlias = Any

_WIDER = {
    torch.float16: torch.float32,
    torch.bfloat16: torch.float32,
    torch.complex32: torch.complex64,
}


def widened(dtype: Any) -> Any:
    return _WIDER.get(dtype, dtype)


def is_transformed() -> bool:
    """Whether tensors may carry derivatives or a batch that they do not show."""
    return bool(torch._C._are_functorch_transforms_active() or forward_ad._current_level >= 0)


def is_plain(x: Tensor) -> bool:
    """Whether the tensor is just memory, and nothing has to record what is done with it."""
    return not (
        torch.compiler.is_compiling()
        or (x.requires_grad and torch.is_grad_enabled())
        or type(x).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__
        or x.is_meta
        or is_transformed()
        or torch._C._len_torch_dispatch_stack()
        or torch._C._is_tracing()
    )


def linear_operator(
    operator: Any, adjoint: Callable[..., Tensor], needs: Callable[..., Any] = lambda *_: None
) -> Callable[..., Tensor]:
    """The operator takes a tensor and settings, and so does `adjoint`.

    `needs(*settings)` is what has to stay alive until the backward pass.
    """

    def keep_settings(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
        ctx.settings, ctx.needed = inputs[1:], needs(*inputs[1:])

    def pull_back(ctx: Any, gradient: Tensor) -> tuple[Any, ...]:
        return adjoint(gradient, *ctx.settings), *[None] * len(ctx.settings)

    operator.register_autograd(pull_back, setup_context=keep_settings)

    # An operator's own formula serves neither torch.func nor forward mode.
    class Linear(torch.autograd.Function):  # type: ignore[misc]
        forward = staticmethod(lambda x, settings: operator(x, *settings()))
        generate_vmap_rule = True

        @staticmethod
        def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
            keep_settings(ctx, (None, *inputs[1]()), output)

        @staticmethod
        def backward(ctx: Any, gradient: Tensor) -> tuple[Any, ...]:
            return adjoint(gradient, *ctx.settings), None

        @staticmethod
        def jvp(ctx: Any, tangent: Tensor, _: None) -> Tensor:
            return apply(tangent, *ctx.settings)

    def apply(x: Tensor, *settings: Any) -> Tensor:
        if torch.compiler.is_compiling() or not is_transformed():
            return operator(x, *settings)
        # As a function, the settings are one opaque argument.
        return Linear.apply(x, lambda: settings)

    return apply
