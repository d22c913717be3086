"""Choosing a GPU, and asking what the ranks can use."""

import os
from typing import NamedTuple

from . import _core
from ._arrays import Device, Stream, stream_handle
from ._comm import Comm, collective_checks, comm_handle

HOST_DEVICE = -1
"""The number that stands for the host. GPUs count from 0."""


class MemoryInfo(NamedTuple):
    free: int
    total: int


class Allocations(NamedTuple):
    live_count: int
    live_bytes: int
    peak_count: int
    peak_bytes: int


class Capability(NamedTuple):
    name: str
    device: Device
    obstacle: str
    """Why it cannot be used. Empty if it can."""


class RankCapabilities(NamedTuple):
    rank: int
    host: str
    cores: int
    processor: str
    device: Device
    device_number: int
    device_name: str
    gpu_obstacle: str
    memory: MemoryInfo
    engines: list[Capability]
    transports: list[Capability]


def initialize_device(
    comm: Comm = None,
    device: Device = "gpu",
    *,
    require_device: bool = False,
    number: int | None = None,
) -> Device:
    """Collective. Picks this rank's GPU or falls back to the host on all ranks, and tells which."""
    with collective_checks(comm):
        choose = _core.initialize_device(device, require_device, -1 if number is None else number)
    return choose(comm_handle(comm))


def capabilities(comm: Comm = None, device: Device = "gpu") -> list[RankCapabilities]:
    """Collective. What each rank can use."""
    with collective_checks(comm):
        device = _core.device_name(device)
    return [
        RankCapabilities._make(
            [
                *row,
                MemoryInfo(*memory),
                list(map(Capability._make, engines)),
                list(map(Capability._make, transports)),
            ]
        )
        for *row, memory, engines, transports in _core.capabilities(comm_handle(comm), device)
    ]


def memory_info() -> MemoryInfo:
    """In bytes, of the current device."""
    return MemoryInfo(*_core.memory_info())


def log_memory(path: str | os.PathLike[str], tag: str) -> None:
    """Appends the line "tag free total" to a file."""
    _core.log_memory(os.fspath(path), tag)


def allocations(device: Device) -> Allocations:
    """The workspaces and scratch that Weft holds in this process."""
    return Allocations(*_core.allocations(device))


def synchronize(stream: Stream = 0) -> None:
    """Waits for the work on a stream. Without a GPU in use it does nothing."""
    _core.synchronize(stream_handle(stream))
