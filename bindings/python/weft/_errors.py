"""What Weft raises. A collective call raises the same error on every rank."""


class Error(Exception):
    """The base of Weft's errors."""


class InvalidArgumentError(Error, ValueError):
    """A shape, dtype, layout or option is wrong."""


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


# By the values of weft::ErrorCode.
BY_CODE: dict[int, type[Error]] = {
    1: InvalidArgumentError,
    2: UnavailableError,
    3: OutOfMemoryError,
    4: MPIError,
    5: DeviceError,
    6: CallbackError,
    7: FileError,
    8: Error,
}
