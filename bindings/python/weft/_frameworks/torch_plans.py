"""Plans as operators of PyTorch.

A call that needs no derivative is one operator. Otherwise its operations become PyTorch's own,
around a plan without any, whose adjoint is its other direction between two weightings.
"""

from typing import Any

import torch

from .._arrays import library_named
from .._errors import InvalidArgumentError
from .._layout import Layout, Placement
from .._operations import Callback, Formula, Multiply, Operation, Tridiagonal
from .._plan_base import PLANS, CallOptions
from .._transform import Convolution, Plan
from .torch_maps import Map, adjoint_factors, maps_of
from .torch_operators import Tensor, is_plain, is_transformed, linear_operator, widened

_LIBRARY = library_named("torch")
_OPPOSITE = {"forward": "backward", "backward": "forward"}
_OPAQUE = Callback, Formula, Tridiagonal
_NO_DERIVATIVE = "a plan with a formula, a tridiagonal solve or a callback has no derivative"


def _operations(plan: Any, method: str) -> list[Operation]:
    parts = [part for part in plan._parts(method) if not isinstance(part, str)]
    return [operation for part in parts for operation in part]


class Method:
    """What is known of `forward`, `backward` or `execute` of one plan."""

    def __init__(self, plan: Any, name: str) -> None:
        source, target = plan._method_sides(name)
        operations = _operations(plan, name)
        factors = [each.factors for each in operations if isinstance(each, Multiply)]
        self.factors = [tensor for tensor in factors if isinstance(tensor, torch.Tensor)]
        self.has_callback = any(isinstance(each, _OPAQUE) for each in operations)
        self.source_shape = source.layout.shape
        self.source_dtype = getattr(torch, source.dtype.name, None)
        self.target_dtype = getattr(torch, target.dtype.name, None)
        special = source.separate or target.separate or source.raw or target.raw
        self.is_function = not (special or plan.in_place or target.accumulates)
        """Whether it takes one tensor and returns a new one."""
        self.maps: list[Map] = []
        self.first = "", ""
        """The plan that the maps call first, and its direction."""


def _new(x: Tensor, plan: Any, method: str) -> Tensor:
    layout, dtype = plan._method_sides(method)[1].layout, plan._torch[method].target_dtype
    return x.new_empty_strided(layout.shape, layout.array_strides, dtype=dtype)


def _transformed(x: Tensor, plan: Any, method: str) -> Tensor:
    layout = plan._method_sides(method)[0].layout
    if x.shape == layout.shape and x.stride() != layout.array_strides:
        x = x.new_empty_strided(layout.shape, layout.array_strides).copy_(x)
    out = _new(x, plan, method)
    if plan._torch[method].has_callback:
        out.zero_()
    return plan._direct(method, x, out, {"stream": _LIBRARY.stream_of(x)})


def _run(x: Tensor, name: str, method: str, adjoint: bool) -> Tensor:
    plan, x = PLANS[name], x.detach().resolve_conj().resolve_neg()
    if not adjoint:
        return _transformed(x, plan, method)
    forward = method == "forward"
    physical, spectral = plan._torch["adjoint"]
    for factors in spectral if forward else physical:
        x = x * factors if forward else x / factors
    result = _transformed(x, plan, _OPPOSITE[method])
    for factors in physical if forward else spectral:
        result.mul_(factors if forward else 1 / factors)
    return result


def _empty_result(x: Tensor, name: str, method: str, adjoint: bool) -> Tensor:
    return _new(x, PLANS[name], _OPPOSITE[method] if adjoint else method)


def _batched(_: Any, axes: tuple[Any, ...], x: Tensor, *settings: Any) -> tuple[Tensor, int]:
    return torch.stack([_operator(entry, *settings) for entry in x.unbind(axes[0])]), 0


def _adjoint(gradient: Tensor, name: str, method: str, adjoint: bool) -> Tensor:
    if PLANS[name]._torch[method].has_callback:
        raise InvalidArgumentError(_NO_DERIVATIVE)
    return _apply(gradient, name, method, not adjoint)


_operator = torch.library.custom_op(
    "weft::plan",
    _run,
    mutates_args=(),
    schema="(Tensor x, str name, str method, bool adjoint) -> Tensor",
)
_operator.register_fake(_empty_result)
_operator.register_vmap(_batched)
if hasattr(_operator, "register_effect"):
    # The compiler must neither drop nor reorder calls in which ranks wait for each other.
    _operator.register_effect(torch.library.EffectType.ORDERED)
_apply = linear_operator(_operator, _adjoint, lambda name, *_: PLANS[name])


def _dense(layout: Layout) -> Placement:
    order = sorted(range(len(layout.strides)), key=lambda axis: -layout.strides[axis])
    return Placement(box=layout.box, order=order)


def _without_operations(plan: Any) -> Any:
    """Collective. The same transform between the same boxes."""
    if isinstance(plan, Convolution):
        layouts = plan.input_layout, plan.middle_layout
        physical, spectral = layouts if plan._parts("execute")[1] == "forward" else layouts[::-1]
    elif any(_operations(plan, direction) for direction in _OPPOSITE):
        physical, spectral = plan.input_layout, plan.output_layout
    else:
        return plan
    if "bare" not in plan._torch:
        dropped = "forward", "backward", "workspace", "defer_workspace", "tuning"
        options = {key: value for key, value in plan._options.items() if key not in dropped}
        if not options.get("split_batch"):
            options |= {"input": _dense(physical), "output": _dense(spectral)}
        plan._torch["bare"] = Plan(plan._comm, plan._shape, plan._physical, **options)
    return plan._torch["bare"]


def _direction(name: str, direction: str) -> Map:
    return lambda x: _apply(x, name, direction, False)


def _take_apart(plan: Any, method: str) -> None:
    bare = _without_operations(plan)
    if "adjoint" not in bare._torch:
        bare._torch["adjoint"] = adjoint_factors(bare) if isinstance(bare, Plan) else ([], [])
    for direction in _OPPOSITE:
        _prepare(bare._name, direction, False)
    parts = plan._parts(method)
    physical, maps = parts[1] == "forward", []
    for number, part in enumerate(parts):
        if isinstance(part, str):
            maps.append(_direction(bare._name, part))
            physical = not physical
        else:
            maps += [each for item in part for each in maps_of(bare, item, physical, number == 0)]
    plan._torch[method].maps, plan._torch[method].first = maps, (bare._name, parts[1])


@torch.compiler.assume_constant_result  # type: ignore[untyped-decorator]
def _prepare(name: str, method: str, derivatives: bool) -> bool:
    """The compiler runs this as it is, in place of tracing it."""
    plan = PLANS[name]
    if method not in plan._torch:
        plan._torch[method] = Method(plan, method)
    if derivatives and not plan._torch[method].maps:
        _take_apart(plan, method)
    return True


@torch.compiler.disable  # type: ignore[untyped-decorator]
def _outside_graph(plan: Any, method: str, x: Tensor, out: Any, options: CallOptions) -> Any:
    return plan._direct(method, x, out, options)


@torch.compiler.disable  # type: ignore[untyped-decorator]
def _refuse(name: str, method: str, cause: str) -> None:
    PLANS[name]._refuse(getattr(PLANS[name]._core, method), ValueError(cause))


def call(plan: Any, method: str, x: Tensor, out: Any, options: CallOptions) -> Any:
    _prepare(plan._name, method, False)
    known = plan._torch[method]
    if widened(x.dtype) == known.source_dtype != x.dtype and not plan.in_place:
        x = x.to(known.source_dtype)
    gradients = torch.is_grad_enabled() and any(t.requires_grad for t in [x, *known.factors])
    if known.has_callback and torch.is_grad_enabled():
        gradients = gradients or plan._converter.arrays.need_gradients()
    simple = known.is_function and out is None and not options
    if gradients and (known.has_callback or not simple):
        cause = "a call has a derivative only if it takes one tensor alone and returns a new one"
        _refuse(plan._name, method, _NO_DERIVATIVE if known.has_callback else cause)
    if not simple:
        return _outside_graph(plan, method, x, out, options)
    if known.has_callback or not (gradients or is_transformed()):
        return (
            plan._direct(method, x, None, {})
            if is_plain(x)
            else _apply(x, plan._name, method, False)
        )

    _prepare(plan._name, method, True)
    if x.shape != known.source_shape or x.dtype != known.source_dtype:
        cause = (
            f"the source is {x.dtype} of shape {tuple(x.shape)}, "
            f"but this rank's part is {known.source_dtype} of shape {known.source_shape}"
        )
        _refuse(*known.first, cause)
    for step in known.maps:
        x = step(x)
    return x
