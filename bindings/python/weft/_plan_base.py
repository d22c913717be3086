"""What transforms, convolutions, redistributions and halo exchanges have in common."""

import copy
import itertools
import json
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from types import ModuleType
from typing import Any, NoReturn, Self, TypedDict
from weakref import WeakValueDictionary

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
from ._comm import Comm
from ._conversion.plain_operations import PlainOperations
from ._dlpack import imported, like_source
from ._dtypes import dtype_from_core
from ._errors import CallbackError, InvalidArgumentError, InvalidTypeError, as_error
from ._layout import layout_from_core
from ._operations import Operation
from ._side import Side, first_array, note_written
from ._workspace import Workspace

_UNKNOWN_OPTION = "unknown option"
# PyTorch's operators take only plain values, so they know a plan by its name.
PLANS: WeakValueDictionary[str, Any] = WeakValueDictionary()
_numbers = itertools.count()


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
        self,
        comm: Comm,
        core: _core.PlanBase,
        arguments: tuple[Any, ...],
        options: Mapping[str, Any],
        dtype: np.dtype[Any] | None = None,
        converter: PlainOperations | None = None,
    ) -> None:
        """`arguments` are the constructor's others. `dtype` is for a plan that only moves it."""
        self._given = arguments
        self._alone = comm is None or comm.size == 1
        self._name = f"plan {next(_numbers)}"
        PLANS[self._name] = self
        self._torch: dict[str, Any] = {}
        self._base = core
        self._comm = comm
        self._converter = converter or PlainOperations(0)
        # The library refers to the memory of arrays among the options, and does not own it.
        self._options = dict(options)
        self._workspace: Workspace | None = options.get("workspace")
        self._lock = threading.Lock()
        self._in_flight: Any = None
        self.device = core.device()
        """Where the plan runs, which is the host after a fallback."""
        self.in_place = core.in_place()
        self.in_place_bytes = core.in_place_bytes()
        """What one array needs to hold either side."""
        self._dtype = dtype
        self._input, self._output = self._sides(forward=True)
        self._backward_sides = self._output, self._input
        self.input_layout, self.output_layout = self._input.layout, self._output.layout
        self.input_dtype, self.output_dtype = self._input.dtype, self._output.dtype
        self.input_shape, self.output_shape = self._input.shape, self._output.shape
        """The global extents."""

    def __getstate__(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        """A pickled plan is made anew, with a workspace of its own and no stream."""
        if self._converter.has_addresses:
            raise TypeError("a plan with a callback or data given by address cannot be pickled")
        arguments, options = self._recipe()
        options.pop("stream", None)
        return arguments, options

    def __setstate__(self, state: tuple[tuple[Any, ...], dict[str, Any]]) -> None:
        constructor: Any = next(c for c in type(self).__mro__ if PlanBase in c.__bases__)
        options = dict(state[1])
        changed = options.pop("changed variables", {})
        constructor.__init__(self, None, *state[0], **options)
        self.set(**changed)

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        twin.__setstate__(self._recipe())
        return twin

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = memo[id(self)] = object.__new__(type(self))
        stream = self._options.get("stream")
        if stream is not None:
            memo.setdefault(id(stream), stream)
        twin.__setstate__(copy.deepcopy(self._recipe(), memo))
        return twin

    def _recipe(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        if not self._alone:
            raise TypeError("a plan of several ranks cannot be copied or pickled; make it on each")
        dropped = "workspace", "defer_workspace"
        options = {k: v for k, v in self._options.items() if k not in dropped}
        return self._given, options | {"changed variables": self._converter.arrays.changed}

    def _sides(self, forward: bool) -> tuple[Side, Side]:
        def side(fields: tuple[Any, ...], own: np.dtype[Any] | None) -> Side:
            layout, shape, name, nbytes, *flags = fields
            dtype = own if name == "opaque" and own is not None else dtype_from_core(name, nbytes)
            batched = self._options.get("batch") is not None
            return Side(layout_from_core(layout, batched), shape, dtype, self.device, *flags)

        source, destination = self._base.sides(forward)
        taken, given = self._own_dtypes(forward)
        return side(source, taken), side(destination, given)

    def _own_dtypes(self, forward: bool) -> tuple[np.dtype[Any] | None, np.dtype[Any] | None]:
        """Of the source and the destination, for where the library knows only their size."""
        return self._dtype, self._dtype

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
        # The communicator may have been freed. The library refuses an empty workspace on all ranks.
        valid = isinstance(workspace, Workspace)
        with self._lock:
            self._base.set_workspace(workspace._core if valid else _core.Workspace())
            self._workspace = workspace

    def set(self, /, **variables: Any) -> None:
        """Gives new numbers or arrays to variables of the plan's formulas. It is not collective."""
        if threading.get_ident() in self._converter.callbacks.threads:
            raise InvalidArgumentError("a callback cannot change the plan that runs it")
        with self._lock:
            for name, value in variables.items():
                self._converter.arrays.set(self._base, name, value)

    def report(self) -> Report:
        return Report(*self._base.report())

    def progress(self) -> bool:
        """After a start: does all that needs no waiting, and tells whether the call is complete."""
        return bool(self._run(self._base.progress))

    def finish(self) -> Array:
        """Ends a call that was started, and returns what the whole call would have."""
        try:
            self._run(self._base.finish)
        finally:
            arrays, self._in_flight = self._in_flight, None
        source, out, result = arrays
        return like_source(result, source) if out is None else out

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

    def _method_sides(self, method: str) -> tuple[Side, Side]:
        return self._backward_sides if method == "backward" else (self._input, self._output)

    def _parts(self, method: str) -> list[Sequence[Operation] | str]:
        """What a method does: lists of operations, with a direction between every two."""
        return [(), method, ()]

    def _apply(self, method: str, source: Array, out: Array | None, call: CallOptions) -> Array:
        torch = sys.modules.get("torch")
        if torch is None or not isinstance(source, torch.Tensor):
            sides = self._method_sides(method)
            if not call and self._run_usual(getattr(self._base, method), sides, source, out):
                return out
            return self._direct(method, source, out, call)
        import weft._frameworks.torch_plans as torch_plans

        return torch_plans.call(self, method, source, out, call)

    def _direct(self, method: str, source: Array, out: Array | None, call: CallOptions) -> Array:
        sides = self._method_sides(method)
        result = self._call(getattr(self._base, method), sides, source, out, call)
        return like_source(result, source) if out is None else out

    def _start(self, direction: str, source: Array, out: Array | None, call: CallOptions) -> None:
        if not isinstance(direction, str) or direction not in ("forward", "backward"):
            fault = ValueError(f"unknown direction {direction!r}")
            self._refuse(self._base.start_forward, fault)  # type: ignore[attr-defined]
        method = getattr(self._base, f"start_{direction}")
        result = self._call(method, self._method_sides(direction), source, out, call)
        self._in_flight = source, out, result

    def _call(
        self,
        method: Callable[..., None],
        sides: tuple[Side, Side],
        source: Array,
        out: Array | None,
        call: CallOptions,
    ) -> Array:
        if not call and self._run_usual(method, sides, source, out):
            return out
        try:
            view, target = imported(source), imported(out)
            given = source if view is None else view, out if target is None else target
            result, arguments = self._arguments(sides, *given, call)
        except Exception as error:
            self._refuse(method, error)
        self._run(method, *arguments)
        return result

    def _run_usual(
        self, method: Callable[..., None], sides: tuple[Side, Side], source: Array, out: Array
    ) -> bool:
        """Tells whether it could do without the full checks, which outlast a small transform."""
        converter = self._converter
        if out is None or not converter.arrays.are_none():
            return False
        first, second = sides[0].usual_address(source), sides[1].usual_address(out)
        if not (first and second):
            return False
        if self._alone and not converter.callbacks.used:
            with self._lock:  # No error of a callback or of another rank can need translating.
                method(first, second, 0, 0, False)
        else:
            self._run(method, first, second, 0, 0, False)
        return True

    def _source(
        self, side: Side, source: Array, call: CallOptions
    ) -> tuple[Any, Library, tuple[int, int, bool]]:
        """Its addresses and its library, and the call's stream, user data and timing."""
        if call and (unknown := call.keys() - CallOptions.__optional_keys__):
            raise TypeError(f"{_UNKNOWN_OPTION} {min(unknown)!r}")
        self._converter.arrays.check()
        spoils = bool(self._options.get("overwrite_source"))
        addresses = side.addresses(source, "source", written=spoils)
        if spoils:
            note_written(source)
        library = library_of(first_array(source)) if addresses != [] else self._library(None)
        stream = self._stream(library, call.get("stream"))
        user_data = address_of(call.get("user_data"))
        return addresses, library, (stream, user_data, bool(call.get("time_stages")))

    def _arguments(
        self, sides: tuple[Side, Side], source: Array, out: Array | None, call: CallOptions
    ) -> tuple[Array, tuple[Any, ...]]:
        source_side, target_side = sides
        addresses, library, settings = self._source(source_side, source, call)
        overwritten = source if self.in_place else out
        if out is None:
            out = self._new_output(target_side, source, library, settings[0])
        targets = target_side.addresses(out, "destination", written=True)
        if overwritten is not None:
            note_written(overwritten)
        return out, (addresses, targets, *settings)

    def _new_output(self, side: Side, source: Array, library: Library, stream: int) -> Array:
        if side.raw or side.accumulates:
            raise ValueError("a raw store, or one that adds to the output, needs `out`")
        if self.in_place:
            return side.in_place_of(source, self._room)
        if self.device == "cpu":
            # A Python callback may leave some elements of its output alone.
            return side.make(library, zeroed=self._converter.callbacks.used)
        if stream == library.current_stream():
            return side.make(library, zeroed=False)
        with library.on_stream(stream):
            return side.make(library, zeroed=False)

    def _refuse(self, method: Callable[..., None], fault: Exception) -> NoReturn:
        """The other ranks take part in the call, which refuses on all of them."""
        text = str(as_error(fault))
        self._run(method, text, text, 0, 0, False)
        raise AssertionError("the library has accepted a faulty argument")

    def _run(self, method: Callable[..., Any], *arguments: Any) -> Any:
        callbacks = self._converter.callbacks
        if callbacks.threads and threading.get_ident() in callbacks.threads:
            raise InvalidArgumentError("a callback cannot call the plan that runs it")
        with self._lock:
            if arguments:  # A new call, and not the rest of one.
                self._converter.arrays.refresh()
            try:
                return method(*arguments)
            except InvalidArgumentError as error:
                if _UNKNOWN_OPTION in str(error):
                    raise InvalidTypeError(*error.args) from None
                raise
            except (CallbackError, KeyboardInterrupt) as error:
                cause, callbacks.raised = callbacks.raised, None
                if cause is not None and not isinstance(cause, Exception):
                    raise cause from None
                raise error from cause

    def _stream(self, library: Library, given: Stream) -> int:
        if self.device == "cpu":
            return 0
        stream = self._options.get("stream") if given is None else given
        return library.current_stream() if stream is None else stream_handle(stream)
