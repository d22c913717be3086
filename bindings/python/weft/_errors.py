"""What Weft raises. A collective call raises the same error on every rank."""

import threading


class Error(Exception):
    """The base of Weft's errors."""


class InvalidArgumentError(Error, ValueError):
    """A shape, dtype, layout or option is wrong."""


class InvalidTypeError(InvalidArgumentError, TypeError):
    """An argument has the wrong type, or is unknown."""


class UnavailableError(Error):
    """A device, engine or transport that was asked for cannot be used here."""


class OutOfMemoryError(Error, MemoryError):
    """An allocation failed on the host or the GPU."""


class MPIError(Error):
    """An MPI call failed."""


class DeviceError(Error):
    """A CUDA call failed."""


class CallbackError(Error):
    """A callback raised or did not compile."""


class FileError(Error, OSError):
    """A file could not be read or written."""


def as_error(fault: Exception) -> Error:
    """What all ranks raise for a fault in one rank's arguments."""
    text = (str(fault) or type(fault).__name__).encode(errors="backslashreplace").decode()
    if isinstance(fault, Error):
        return type(fault)(text)
    if isinstance(fault, MemoryError):
        return OutOfMemoryError(text)
    return InvalidTypeError(text) if isinstance(fault, TypeError) else InvalidArgumentError(text)


# By the values of weft::ErrorCode.
_BY_CODE: dict[int, type[BaseException]] = {
    1: InvalidArgumentError,
    2: UnavailableError,
    3: OutOfMemoryError,
    4: MPIError,
    5: DeviceError,
    6: CallbackError,
    7: FileError,
    8: Error,
    9: KeyboardInterrupt,
}
_interrupt = threading.local()


def note_interrupt(raised: BaseException) -> None:
    """Keeps what a signal handler has raised during tuning, until all ranks have stopped."""
    _interrupt.raised = raised


def from_core(code: int, text: bytes) -> BaseException:
    noted: BaseException | None = vars(_interrupt).pop("raised", None)
    return _BY_CODE[code](text.decode(errors="backslashreplace")) if noted is None else noted
