"""The keyword options of plans. They are those of `weft::Options`, with names for enumerations."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, TypedDict

import numpy as np

from ._arrays import Device, Stream, stream_handle
from ._conversion.plain_operations import PlainOperations
from ._dtypes import complex_of
from ._layout import Extents, Place, SplitRule, plain_placement, to_ints
from ._operations import Operations
from ._workspace import Workspace

Norm: TypeAlias = Literal["none", "backward", "ortho", "forward"]


@dataclass(frozen=True)
class Tuning:
    """How the choices left open are made. None takes the library's default."""

    effort: Literal["estimate", "measure", "patient"] = "estimate"
    wisdom: str | os.PathLike[str] = ""
    time_limit: float | None = None
    warmup_runs: int | None = None
    timed_runs: int | None = None
    transports: Sequence[str] = ()
    kernels: bool | None = None
    kernel_candidates: int | None = None
    log: bool | None = None


class ExchangeOptions(TypedDict, total=False):
    batch: int
    in_place: bool
    device: Device
    require_device: bool
    stream: Stream
    threads: int
    transport: str
    pipeline_depth: int
    workspace: Workspace
    defer_workspace: bool
    tuning: Tuning
    workspace_limit: int | str


class Options(ExchangeOptions, total=False):
    kinds: str | Sequence[str]
    norm: Norm
    modes: Extents
    samples: Extents
    split_batch: bool
    input: Place
    output: Place
    output_layout: Literal["transposed", "like_input"]
    origin: Extents
    grid: Extents
    split_rule: SplitRule
    whole_axes: Extents
    first_slab: bool
    last_slab: bool
    middle_ranks: int
    forward: Operations
    backward: Operations
    engine: str
    direction: Literal["forward", "backward"]
    overwrite_source: bool
    exchange_precision: Literal["full", "single", "half"]


def _names(names: str | Sequence[str]) -> list[str]:
    return names.split(",") if isinstance(names, str) else list(names)


def _expect(value: Any, kind: type, key: str) -> Any:
    if not isinstance(value, kind):
        raise TypeError(f"the option {key!r} takes a weft.{kind.__name__}, not {value!r}")
    return value


def _plain_value(key: str, value: Any) -> Any:
    if key == "kinds":
        return _names(value)
    if key in ("modes", "samples", "origin", "grid", "whole_axes"):
        return to_ints(value)
    if key in ("input", "output"):
        return plain_placement(value)
    if key == "stream":
        return stream_handle(value)
    if key == "workspace":
        return _expect(value, Workspace, key)._core
    if key == "tuning":
        fields = vars(_expect(value, Tuning, key))
        return fields | {"wisdom": os.fspath(value.wisdom), "transports": _names(value.transports)}
    return value


def plain_options(options: Mapping[str, Any]) -> dict[str, Any]:
    return {key: _plain_value(key, value) for key, value in options.items() if value is not None}


def spectral_dtype(physical: np.dtype[Any], options: Mapping[str, Any]) -> np.dtype[Any]:
    kinds = _names(options.get("kinds") or "fft")
    return complex_of(physical) if any("fft" in kind.lower() for kind in kinds) else physical


def operations_of(options: Mapping[str, Any], direction: str) -> Operations:
    operations: Operations = _expect(options.get(direction) or Operations(), Operations, direction)
    return operations


def plain_transform_options(
    options: Mapping[str, Any], physical: np.dtype[Any], converter: PlainOperations
) -> dict[str, Any]:
    spectral = spectral_dtype(physical, options)
    plain = plain_options(options)
    for direction, source, target in (
        ("forward", physical, spectral),
        ("backward", spectral, physical),
    ):
        operations = operations_of(options, direction)
        plain[direction] = {
            "load": converter.convert(operations.load, source),
            "store": converter.convert(operations.store, target, store=True),
        }
    return plain
