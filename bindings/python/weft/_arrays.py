"""One view of the arrays of NumPy, CuPy and PyTorch."""

import importlib
import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import cache, partial
from operator import attrgetter, methodcaller
from types import SimpleNamespace
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from . import _core
from ._dtypes import to_dtype
from ._layout import Ints

# Naming the three types would make every user's type checker need all three libraries.
Array: TypeAlias = Any
Device: TypeAlias = Literal["cpu", "gpu"]
Stream: TypeAlias = Any


class Memory(NamedTuple):
    address: int
    shape: Ints
    byte_strides: Ints
    dtype: np.dtype[Any]
    device: Device
    writable: bool = True


def row_major(shape: Ints, size: int = 1) -> Ints:
    """The strides of a dense array with elements of this size."""
    strides = [size] * len(shape)
    for axis in range(len(shape) - 1, 0, -1):
        strides[axis - 1] = strides[axis] * shape[axis]
    return tuple(strides)


class Library(ABC):
    address: Callable[[Array], int]

    def __init__(self, module: Any) -> None:
        self.module = module

    @abstractmethod
    def memory(self, array: Array) -> Memory: ...

    @abstractmethod
    def allocate(self, nbytes: int, device: Device, zeroed: bool) -> Array:
        """An array of bytes."""

    @abstractmethod
    def storage(self, array: Array) -> Array:
        """The bytes from an array's first element to the end of its allocation."""

    @abstractmethod
    def owner(self, array: Array) -> tuple[Any, Memory]:
        """What keeps an array's memory alive, and the array that it was cut from."""

    @abstractmethod
    def view(self, storage: Array, dtype: np.dtype[Any], shape: Ints, strides: Ints) -> Array:
        """`strides` count elements."""

    def maker(
        self, like: Array, shape: Ints, dtype: np.dtype[Any], zeroed: bool
    ) -> Callable[[], Array]:
        """Makes row-major arrays on the device of `like`."""
        return partial(self.module.zeros if zeroed else self.module.empty, shape, dtype)

    def form(self, array: Array) -> tuple[Any, ...] | None:
        """Integers that tell how an array lies. None where the extension module reads them."""
        return None

    def place(self, array: Array) -> str:
        """The device with its number."""
        return "cpu"

    def conjugate(self, array: Array) -> None:
        self.module.conjugate(array, array)

    def detached(self, array: Array) -> Array:
        return array

    def note_write(self, array: Array) -> None:
        return None

    @property
    def memory_errors(self) -> tuple[type[Exception], ...]:
        return (MemoryError,)

    def current_stream(self) -> int:
        return 0

    def stream_of(self, array: Array) -> int:
        """The current one on an array's device."""
        return 0

    def synchronize(self) -> None:
        """Waits for the work on the current stream."""
        return None

    def on_device_of(self, array: Array) -> AbstractContextManager[Any]:
        return nullcontext()

    def on_stream(self, handle: int) -> AbstractContextManager[Any]:
        """The libraries' pools hand out memory that is free only in the order of one stream."""
        return nullcontext()


class NumPy(Library):
    # Vector stores that bypass the cache need whole cache lines; NumPy aligns to less.
    ALIGNMENT = 256
    # Below this, aligning takes longer than it saves.
    LEAST_ALIGNED_BYTES = 2**14
    address = staticmethod(_core.host_address)

    def maker(
        self, like: Array, shape: Ints, dtype: np.dtype[Any], zeroed: bool
    ) -> Callable[[], Array]:
        nbytes = math.prod(shape) * dtype.itemsize
        allocate, alignment = np.zeros if zeroed else np.empty, self.ALIGNMENT
        if nbytes < self.LEAST_ALIGNED_BYTES:
            return partial(allocate, shape, dtype)

        def make() -> Array:
            block = allocate(nbytes + alignment, np.uint8)
            return np.ndarray(shape, dtype, block, -_core.host_address(block) % alignment)

        return make

    def memory(self, array: Array) -> Memory:
        address = _core.host_address(array)
        return Memory(
            address, array.shape, array.strides, array.dtype, "cpu", array.flags.writeable
        )

    def allocate(self, nbytes: int, device: Device, zeroed: bool) -> Array:
        if device == "gpu":
            raise TypeError("a GPU plan needs CuPy or PyTorch arrays, not NumPy's")
        block = (np.zeros if zeroed else np.empty)(nbytes + self.ALIGNMENT, np.uint8)
        return block[-_core.host_address(block) % self.ALIGNMENT :][:nbytes]

    def owner(self, array: Array) -> tuple[Any, Memory]:
        while isinstance(array.base, np.ndarray):
            array = array.base
        return array, self.memory(array)

    def storage(self, array: Array) -> Array:
        owner, whole = self.owner(array)
        if not owner.flags.forc:
            raise ValueError("the array is no part of a contiguous allocation")
        start = self.memory(array).address - whole.address
        return np.asarray(owner).ravel("K").view(np.uint8)[start:]

    def view(self, storage: Array, dtype: np.dtype[Any], shape: Ints, strides: Ints) -> Array:
        return np.ndarray(shape, dtype, storage, strides=[dtype.itemsize * s for s in strides])


class CuPy(Library):
    address = attrgetter("data.ptr")

    def form(self, array: Array) -> tuple[Any, ...]:
        return array.shape, array.strides, hash(array.dtype), array.device.id

    def place(self, array: Array) -> str:
        return f"gpu{array.device.id}"

    def stream_of(self, array: Array) -> int:
        return int(self.module.cuda.get_current_stream().ptr)

    def memory(self, array: Array) -> Memory:
        return Memory(array.data.ptr, array.shape, array.strides, array.dtype, "gpu")

    def allocate(self, nbytes: int, device: Device, zeroed: bool) -> Array:
        if device == "cpu":
            raise TypeError("a CPU plan needs NumPy or PyTorch arrays, not CuPy's")
        return (self.module.zeros if zeroed else self.module.empty)(nbytes, np.uint8)

    def owner(self, array: Array) -> tuple[Any, Memory]:
        whole = array if array.base is None else array.base
        return whole, self.memory(whole)

    def storage(self, array: Array) -> Array:
        block = array.data.mem
        return self.module.ndarray(block.ptr + block.size - array.data.ptr, np.uint8, array.data)

    def view(self, storage: Array, dtype: np.dtype[Any], shape: Ints, strides: Ints) -> Array:
        byte_strides = tuple(dtype.itemsize * stride for stride in strides)
        return self.module.ndarray(shape, dtype, storage.data, byte_strides)

    def current_stream(self) -> int:
        return stream_handle(self.module.cuda.get_current_stream())

    def synchronize(self) -> None:
        self.module.cuda.get_current_stream().synchronize()

    def on_device_of(self, array: Array) -> AbstractContextManager[Any]:
        device: AbstractContextManager[Any] = array.device
        return device

    def on_stream(self, handle: int) -> AbstractContextManager[Any]:
        cuda = self.module.cuda
        stream: AbstractContextManager[Any] = (
            cuda.Stream.from_external(SimpleNamespace(__cuda_stream__=lambda: (0, handle)))
            if hasattr(cuda.Stream, "from_external")
            else cuda.ExternalStream(handle)
        )
        return stream


class Torch(Library):
    address = methodcaller("data_ptr")

    def maker(
        self, like: Array, shape: Ints, dtype: np.dtype[Any], zeroed: bool
    ) -> Callable[[], Array]:
        options = {"dtype": getattr(self.module, dtype.name), "device": like.device}
        if zeroed:
            return partial(self.module.zeros, shape, **options)
        # `empty` takes longer to parse its arguments.
        return partial(self.module.empty_strided, shape, row_major(shape), **options)

    def form(self, array: Array) -> tuple[Any, ...]:
        return array.shape, array.stride(), id(array.dtype), array.get_device(), array.is_cpu

    def place(self, array: Array) -> str:
        return f"gpu{array.get_device()}" if array.is_cuda else "cpu"

    def conjugate(self, array: Array) -> None:
        array.conj_physical_()

    def detached(self, array: Array) -> Array:
        return array.detach()

    def note_write(self, array: Array) -> None:
        """A backward pass that needs the old values then fails, in place of using the new ones."""
        self.module.autograd.graph.increment_version(array)

    @property
    def memory_errors(self) -> tuple[type[Exception], ...]:
        return MemoryError, self.module.cuda.OutOfMemoryError

    def stream_of(self, array: Array) -> int:
        # The public way makes an object, which takes as long as a small transform.
        return self.module._C._cuda_getCurrentRawStream(array.get_device()) if array.is_cuda else 0

    def memory(self, array: Array) -> Memory:
        if array.requires_grad and self.module.is_grad_enabled():
            raise ValueError("this call records no gradients; call detach() on the tensor")
        if array.is_conj() or array.is_neg():
            raise ValueError("the tensor is a lazy view; call resolve_conj() and resolve_neg()")
        if not (array.is_cpu or array.is_cuda) or array.layout != self.module.strided:
            raise ValueError("the tensor must be dense, and on the host or a CUDA device")
        strides = tuple(array.itemsize * stride for stride in array.stride())
        device: Device = "gpu" if array.is_cuda else "cpu"
        return Memory(array.data_ptr(), tuple(array.shape), strides, to_dtype(array.dtype), device)

    def allocate(self, nbytes: int, device: Device, zeroed: bool) -> Array:
        make = self.module.zeros if zeroed else self.module.empty
        return make(nbytes, dtype=self.module.uint8, device="cuda" if device == "gpu" else "cpu")

    def owner(self, array: Array) -> tuple[Any, Memory]:
        storage = array.untyped_storage()
        if array._base is not None and array._base.nbytes == storage.nbytes():
            return storage, self.memory(array._base.detach())
        flat = Memory(storage.data_ptr(), (storage.nbytes(),), (1,), np.dtype(np.uint8), "cpu")
        return storage, flat

    def storage(self, array: Array) -> Array:
        block = array.new_empty(0, dtype=self.module.uint8).set_(array.untyped_storage())
        return block[array.storage_offset() * array.itemsize :]

    def view(self, storage: Array, dtype: np.dtype[Any], shape: Ints, strides: Ints) -> Array:
        whole_elements = storage[: len(storage) - len(storage) % dtype.itemsize]
        return whole_elements.view(getattr(self.module, dtype.name)).as_strided(shape, strides)

    def current_stream(self) -> int:
        return stream_handle(self.module.cuda.current_stream())

    def synchronize(self) -> None:
        self.module.cuda.current_stream().synchronize()

    def on_device_of(self, array: Array) -> AbstractContextManager[Any]:
        return self.module.cuda.device(array.device) if array.is_cuda else nullcontext()

    def on_stream(self, handle: int) -> AbstractContextManager[Any]:
        cuda = self.module.cuda
        stream = cuda.ExternalStream(handle) if handle else cuda.default_stream()
        context: AbstractContextManager[Any] = cuda.stream(stream)
        return context


_LIBRARIES: dict[str, type[NumPy | CuPy | Torch]] = {"numpy": NumPy, "cupy": CuPy, "torch": Torch}


@cache
def library_named(name: str) -> Library:
    if name not in _LIBRARIES:
        raise TypeError(f"Weft makes arrays of numpy, cupy and torch, not of {name}")
    return _LIBRARIES[name](importlib.import_module(name))


@cache
def find_library(kind: type) -> Library | None:
    for base in kind.__mro__:
        if base.__name__ in ("ndarray", "Tensor") and base.__module__ in _LIBRARIES:
            return library_named(base.__module__)
    return None


def library_of(array: Array) -> Library:
    library = find_library(array.__class__)
    if library is None:
        raise TypeError(f"expected a NumPy, CuPy or PyTorch array, not {type(array).__name__}")
    return library


def memory_of(array: Array) -> Memory:
    return library_of(array).memory(array)


def address_of(data: Array | int | None) -> int:
    if data is None:
        return 0
    if isinstance(data, int) and not 0 <= data < 2**64:
        raise ValueError(f"{data} is not an address")
    return data if isinstance(data, int) else memory_of(data).address


def stream_handle(stream: Stream) -> int:
    """From a stream of CuPy or PyTorch, any with `__cuda_stream__`, or a `cudaStream_t`."""
    if hasattr(stream, "__cuda_stream__"):
        return int(stream.__cuda_stream__()[1])
    handle = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream))
    if not isinstance(handle, int) or not 0 <= handle < 2**64:
        raise TypeError(f"expected a CUDA stream, not {stream!r}")
    return handle


def element_strides(memory: Memory) -> Ints | None:
    """An array's strides as a layout needs them, or None if some are not positive and whole."""
    size, empty = memory.dtype.itemsize, 0 in memory.shape
    strides = []
    for n, stride in zip(memory.shape, memory.byte_strides, strict=True):
        if n > 1 and not empty and (stride <= 0 or stride % size):
            return None
        strides.append(stride // size if n > 1 and not empty else 1)
    return tuple(strides)
