"""An all-to-all in which receivers do not know their senders."""

import threading
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _core
from ._arrays import memory_of
from ._comm import Comm, collective_checks, comm_handle
from ._dtypes import to_dtype
from ._errors import as_error

if TYPE_CHECKING:
    from mpi4py import MPI

Messages: TypeAlias = Mapping[int, ArrayLike] | Iterable[tuple[int, ArrayLike]]

# In the order of weft::SparseAlgorithm.
_ALGORITHMS = ("nbx", "pcx", "rsx")


class Arrival(NamedTuple):
    source: int
    size: int


def _rank(destination: int) -> int:
    if int(destination) != float(destination) or abs(int(destination)) >= 2**31:
        raise ValueError(f"there is no rank {destination}")
    return int(destination)


class SparseAlltoall:
    """Messages arrive by ascending source, and those of one source in the order given.

    Making one and every exchange are collective. A fault on any rank raises on all.
    """

    def __init__(
        self,
        comm: Comm,
        dtype: DTypeLike,
        *,
        algorithm: Literal["nbx", "pcx", "rsx"] = "nbx",
        datatype: "MPI.Datatype | None" = None,
    ) -> None:
        """Elements travel as bytes, or as `datatype` describes them."""
        with collective_checks(comm) as common:
            if algorithm not in _ALGORITHMS:
                raise ValueError(f"unknown algorithm {algorithm!r}; expected nbx, pcx or rsx")
            self.dtype = to_dtype(dtype)
            # With a datatype, each rank may lay its elements out in its own way.
            common.append(f"dtype {self.dtype}" if datatype is None else "a datatype")
        self._datatype = datatype
        self._core = _core.SparseAlltoall(comm_handle(comm), _ALGORITHMS.index(algorithm))
        self._lock = threading.Lock()

    @property
    def arrivals(self) -> list[Arrival]:
        """The messages of the latest exchange."""
        return [Arrival(*arrival) for arrival in self._core.arrivals()]

    def exchange(self, messages: Messages, out: NDArray[Any] | None = None) -> NDArray[Any]:
        """Sends (destination, array) pairs, and returns all that arrived, back to back.

        With `out`, the result is its first part, and more elements than it holds are an error.
        """
        rooms = [np.empty(0, self.dtype) if out is None else out]

        def reserve(count: int) -> int:
            rooms[0] = np.empty(count, self.dtype)
            return self._room(rooms[0], count)

        def receive(outbox: _core.Outbox) -> int:
            if out is None:
                return self._core.exchange_all(outbox, reserve)
            return self._core.exchange_into(outbox, self._room(out, 0), out.size)

        count = self._run(messages, receive, rooms[0])
        return rooms[0].reshape(-1)[:count]

    def exchange_each(
        self, messages: Messages, place: Callable[[int, int], NDArray[Any] | None]
    ) -> int:
        """`place(source, size)` returns room for each message, or None to discard it."""
        rooms: list[NDArray[Any] | None] = [None]

        def address(source: int, count: int) -> int:
            room = rooms[0] = place(source, count)
            return 0 if room is None else self._room(room, count)

        return self._run(messages, lambda outbox: self._core.exchange_each(outbox, address))

    def _room(self, array: NDArray[Any], count: int) -> int:
        usable = isinstance(array, np.ndarray) and array.flags.c_contiguous
        if not usable or not array.flags.writeable or array.dtype != self.dtype:
            raise ValueError(f"messages land in writable, contiguous arrays of {self.dtype}")
        if array.size < count:
            raise ValueError(f"a message of {count} elements has room for only {array.size}")
        return memory_of(array).address

    def _message(self, values: ArrayLike) -> NDArray[Any]:
        if isinstance(values, np.ndarray) and values.size > 0 and values.dtype != self.dtype:
            raise TypeError(f"a message has dtype {values.dtype}, not {self.dtype}")
        message = np.ascontiguousarray(values, self.dtype)
        converted = self.dtype.kind in "iu" and not isinstance(values, np.ndarray)
        if converted and not np.array_equal(message.ravel(), np.ravel(values)):
            raise ValueError(f"a message has values that {self.dtype} cannot hold")
        return message

    def _run(
        self,
        messages: Messages,
        receive: Callable[[_core.Outbox], int],
        room: NDArray[Any] | None = None,
    ) -> int:
        try:
            pairs = messages.items() if isinstance(messages, Mapping) else messages
            arrays = [(_rank(rank), self._message(values)) for rank, values in pairs]
            sends = [(rank, memory_of(array).address, array.size) for rank, array in arrays]
            outbox = _core.Outbox(self.dtype.itemsize, sends)
            if self._datatype is not None:
                outbox.use_datatype(self._datatype.py2f())
            if room is not None:
                self._room(room, 0)
        except Exception as error:
            # The other ranks are waiting in the exchange, which refuses on all of them.
            outbox = _core.Outbox(self.dtype.itemsize, [])
            outbox.note_fault(str(as_error(error)))
            with self._lock:
                return self._core.exchange_into(outbox, 0, 0)
        with self._lock:
            return receive(outbox)
