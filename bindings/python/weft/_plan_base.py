"""What transforms, convolutions, redistributions and halo exchanges have in common."""

import json
import threading
from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any, TypedDict, Unpack

import numpy as np

from . import _core
from ._arrays import (
    Array,
    Library,
    Stream,
    address_of,
    library_named,
    library_of,
    stream_handle,
)
from ._dtypes import dtype_from_core
from ._layout import layout_from_core, to_placement
from ._side import Side, first_array
from ._workspace import Workspace


class CallOptions(TypedDict, total=False):
    stream: Stream
    """By default the plan's or, if it has none, the current one of the array's library."""
    user_data: Array | int
    """Takes the place of every callback's own."""
    time_stages: bool
    """Waits for each stage and keeps its time for `report()`."""


class Report(dict[str, Any]):
    """Every choice that a plan made, and what it costs this rank. It prints as text."""

    def __init__(self, as_json: str, text: str) -> None:
        super().__init__(json.loads(as_json))
        self._text = text

    def __str__(self) -> str:
        return self._text


class PlanBase:
    """Making and running a plan are collective; queries and garbage collection are not."""

    def __init__(
        self, core: _core.PlanBase, options: Mapping[str, Any], dtype: np.dtype[Any] | None = None
    ) -> None:
        """`dtype` is that of both sides, for a plan that knows only its size."""
        self._base = core
        # The library refers to the memory of arrays among the options, and does not own it.
        self._options = dict(options)
        self._workspace: Workspace | None = options.get("workspace")
        self._lock = threading.Lock()
        self.device = core.device()
        """Where the plan runs, which is the host after a fallback."""
        self.in_place = core.in_place()
        self.in_place_bytes = core.in_place_bytes()
        """What one array needs to hold either side."""

        def side(key: str, layout: Any, _: Any, name: str, nbytes: int) -> Side:
            return Side(
                layout_from_core(layout, options.get("batch") is not None),
                dtype_from_core(name, nbytes) if dtype is None else dtype,
                self.device,
                to_placement(options.get(key)).separate,
            )

        self._input = side("input", *core.input())
        self._output = side("output", *core.output())
        self.input_layout, self.output_layout = self._input.layout, self._output.layout
        self.input_dtype, self.output_dtype = self._input.dtype, self._output.dtype
        self.input_shape, self.output_shape = core.input()[1], core.output()[1]
        """The global extents."""

    @property
    def workspace_bytes(self) -> int:
        return self._base.workspace_bytes()

    @property
    def buffer_workspace_bytes(self) -> int:
        """What this rank needs of a workspace made by `Workspace.wrap`."""
        return self._base.buffer_workspace_bytes()

    @property
    def workspace(self) -> Workspace:
        return self._workspace or Workspace._of(self._base.workspace())

    def set_workspace(self, workspace: Workspace) -> None:
        """Collective."""
        with self._lock:
            self._base.set_workspace(workspace._core)
            self._workspace = workspace

    def report(self) -> Report:
        return Report(*self._base.report())

    def make_input(self, library: ModuleType | None = None) -> Array:
        """Zeros in the input's layout, from `numpy`, `cupy` or `torch`. The default is the first
        of those that suits the plan's device. In place, there is room for the output too.
        """
        return self._input.make(self._library(library), self._room)

    def make_output(self, library: ModuleType | None = None) -> Array:
        return self._output.make(self._library(library), self._room)

    def input_view(self, array: Array) -> Array:
        """The memory from an array's first element on, seen as the input."""
        return self._input.view(array, self._room)

    def output_view(self, array: Array) -> Array:
        return self._output.view(array, self._room)

    @property
    def _room(self) -> int:
        return self.in_place_bytes if self.in_place else 0

    def _library(self, module: ModuleType | None) -> Library:
        default = "cupy" if self.device == "gpu" else "numpy"
        return library_named(module.__name__ if module else default)

    def _call(
        self,
        method: Callable[..., None],
        sides: tuple[Side, Side],
        source: Array,
        out: Array | None,
        **call: Unpack[CallOptions],
    ) -> Array:
        if call and (unknown := call.keys() - CallOptions.__optional_keys__):
            raise TypeError(f"unknown option {unknown.pop()!r}")
        source_side, target_side = sides
        time_stages = bool(call.get("time_stages"))
        arguments: tuple[Any, Any, int, int]
        try:
            addresses = source_side.addresses(source, "source", written=False)
            library = library_of(first_array(source)) if addresses != [] else self._library(None)
            if out is None and (target_side.raw or target_side.accumulates):
                raise ValueError("a raw store, or one that adds to the output, needs `out`")
            if out is None and self.in_place:
                out = target_side.view(source, self._room)
            elif out is None:
                out = target_side.make(library, zeroed=False)
            targets = target_side.addresses(out, "destination", written=True)
            stream = self._stream(library, call.get("stream"))
            arguments = addresses, targets, stream, address_of(call.get("user_data"))
        except (TypeError, ValueError, MemoryError) as error:
            # The other ranks are waiting in the call, which refuses on all of them.
            fault = str(error) or type(error).__name__
            arguments = fault, fault, 0, 0
        with self._lock:
            method(*arguments, time_stages)
        return out

    def _stream(self, library: Library, given: Stream) -> int:
        if self.device == "cpu":
            return 0
        stream = self._options.get("stream") if given is None else given
        return library.current_stream() if stream is None else stream_handle(stream)
