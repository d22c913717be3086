"""Distributed FFTs and array redistribution on CPUs and NVIDIA GPUs."""

from . import _core
from ._copy import copy_array, gather, scatter
from ._core import (
    current_device,
    describe_device,
    device_count,
    device_type,
    is_fallback,
    set_device,
)
from ._devices import (
    HOST_DEVICE,
    Allocations,
    Capability,
    MemoryInfo,
    RankCapabilities,
    allocations,
    capabilities,
    initialize_device,
    log_memory,
    memory_info,
    synchronize,
)
from ._errors import (
    CallbackError,
    DeviceError,
    Error,
    FileError,
    InvalidArgumentError,
    MPIError,
    OutOfMemoryError,
    UnavailableError,
)
from ._exchange import Halo, Redistribution
from ._functions.cache import clear_plan_cache
from ._functions.transforms import dctn, dstn, fftn, idctn, idstn, ifftn, irfftn, rfftn
from ._layout import Box, Layout, Placement, pencil, split_box
from ._operations import (
    Callback,
    Centre,
    Convert,
    Multiply,
    MultiplyAxis,
    Operation,
    Operations,
    Run,
    Scale,
    SquaredMagnitude,
    SumBatch,
)
from ._options import ExchangeOptions, Options, Tuning
from ._plan_base import CallOptions, PlanBase, Report
from ._sparse import Arrival, SparseAlltoall
from ._transform import Convolution, Plan, dry_run
from ._workspace import Workspace

__version__ = _core.version
__all__ = [
    "HOST_DEVICE",
    "Allocations",
    "Arrival",
    "Box",
    "CallOptions",
    "Callback",
    "CallbackError",
    "Capability",
    "Centre",
    "Convert",
    "Convolution",
    "DeviceError",
    "Error",
    "ExchangeOptions",
    "FileError",
    "Halo",
    "InvalidArgumentError",
    "Layout",
    "MPIError",
    "MemoryInfo",
    "Multiply",
    "MultiplyAxis",
    "Operation",
    "Operations",
    "Options",
    "OutOfMemoryError",
    "Placement",
    "Plan",
    "PlanBase",
    "RankCapabilities",
    "Redistribution",
    "Report",
    "Run",
    "Scale",
    "SparseAlltoall",
    "SquaredMagnitude",
    "SumBatch",
    "Tuning",
    "UnavailableError",
    "Workspace",
    "allocations",
    "capabilities",
    "clear_plan_cache",
    "copy_array",
    "current_device",
    "dctn",
    "describe_device",
    "device_count",
    "device_type",
    "dry_run",
    "dstn",
    "fftn",
    "gather",
    "idctn",
    "idstn",
    "ifftn",
    "initialize_device",
    "irfftn",
    "is_fallback",
    "log_memory",
    "memory_info",
    "pencil",
    "rfftn",
    "scatter",
    "set_device",
    "split_box",
    "synchronize",
]
