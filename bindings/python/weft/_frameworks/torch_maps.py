"""A plan's operations and weights as PyTorch's own arithmetic, which it can differentiate."""

import math
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
import torch

from .. import _core
from .._layout import to_ints
from .._operations import Centre, Convert, Multiply, MultiplyAxis, Operation, Scale, SumBatch
from .._transform import Plan
from .torch_operators import Tensor

Map: TypeAlias = Callable[[Tensor], Tensor]


def _own_indices(plan: Plan, axis: int, physical: bool) -> range:
    """This rank's, counted from the origin."""
    box = (plan.input_layout if physical else plan.output_layout).box
    given = plan._options.get("origin")
    origin = (to_ints(() if given is None else given) or (0,) * len(box.shape))[axis]
    return range(box.lower[axis] - origin, box.upper[axis] - origin)


def _along(plan: Plan, axis: int, values: Any) -> Tensor:
    """One factor for each index of an axis, shaped to broadcast."""
    factors = torch.from_numpy(np.array(values if values.imag.any() else values.real))
    real = getattr(torch, plan.input_dtype.name).to_real()
    dtype = real.to_complex() if factors.is_complex() else real
    shape = (len(values), *[1] * (len(plan.kinds) - 1 - axis))
    return factors.to("cuda" if plan.device == "gpu" else "cpu", dtype).reshape(shape)


def _times(factors: Any) -> Map:
    return lambda x: x * factors


def _times_array(factors: Any) -> Map:
    if isinstance(factors, torch.Tensor):
        return _times(factors)
    if not isinstance(factors, np.ndarray):
        return _times(torch.from_dlpack(factors))
    if factors.flags.behaved and factors.dtype.isnative and min(factors.strides, default=0) >= 0:
        return _times(torch.from_numpy(factors))
    return lambda x: x * torch.from_numpy(factors.astype(factors.dtype.newbyteorder("="), "C"))


def _centring(plan: Plan, sign: int) -> list[Map]:
    maps = []
    for axis, (kind, length) in enumerate(zip(plan.kinds, plan._shape, strict=True)):
        if kind == "fft":
            turns = np.array([i * (length // 2) % length for i in _own_indices(plan, axis, True)])
            maps.append(_times(_along(plan, axis, np.exp(sign * 2j * np.pi * turns / length))))
    return maps


def maps_of(plan: Plan, operation: Operation, physical: bool, loads: bool) -> list[Map]:
    """For any operation but a callback. `plan` is the same transform without operations."""
    if isinstance(operation, Convert):
        real, offset = getattr(torch, plan.input_dtype.name).to_real(), operation.offset
        return [
            lambda x: (
                x.to(real.to_complex()) - complex(offset, offset)
                if x.is_complex()
                else x.to(real) - offset
            )
        ]
    if isinstance(operation, Scale):
        return [_times(float(operation.factor))]
    if isinstance(operation, Multiply):
        empty = 0 in (plan.input_layout if physical else plan.output_layout).shape
        return [_times_nothing(operation.factors) if empty else _times_array(operation.factors)]
    if isinstance(operation, MultiplyAxis):
        own = _own_indices(plan, operation.axis, physical)
        values = np.asarray(operation.factors, complex)[own.start : own.stop]
        return [_times(_along(plan, operation.axis, values))]
    if isinstance(operation, Centre):
        return _centring(plan, 1 if loads else -1)
    if isinstance(operation, SumBatch):
        group, batched = operation.group, plan.input_layout.batched
        return [lambda x: x.unflatten(0, (x.shape[0] // group, group)).sum(1)] if batched else []
    return [lambda x: (x * x.conj()).real]


def _times_nothing(factors: Any) -> Map:
    """A rank without data may give factors of any shape, and still joins the backward pass."""
    return (lambda x: x * factors.sum()) if isinstance(factors, torch.Tensor) else _times(1)


def _round_trip(kind: str, length: int) -> int:
    if kind in ("fft", "rfft", "r2hc", "hc2r", "dht"):
        return length
    special = {"none": 1, "dct1": 2 * length - 2}
    return special.get(kind, 2 * length + 2 * (kind == "dst1"))


def adjoint_factors(plan: Plan) -> tuple[list[Any], list[Any]]:
    """The adjoint of `forward` is `backward` with these on its physical and its spectral side."""
    norm = (plan._options.get("norm") or "none").lower()
    axes = list(zip(plan.kinds, plan._shape, strict=True))
    sides: tuple[list[Any], list[Any]] = [], []
    for physical, factors in zip((True, False), sides, strict=True):
        for axis, (kind, length) in enumerate(axes):
            own = _own_indices(plan, axis, physical)
            weights = np.array(
                _core.adjoint_weights(kind, length, not physical, own.start, own.stop)
            )
            if (weights != 1).any() and (kind == "rfft" or norm != "ortho"):
                factors.append(_along(plan, axis, weights ** (-2 if physical else 2)))
    if norm in ("backward", "forward"):
        size = float(math.prod(_round_trip(*axis) for axis in axes))
        sides[0].append(size if norm == "backward" else 1 / size)
    return sides
