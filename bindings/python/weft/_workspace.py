"""The memory between a plan's stages."""

import math

from . import _core
from ._arrays import Array, Device, element_strides, memory_of
from ._comm import Comm, collective_checks, comm_handle
from ._dtypes import to_dtype
from ._errors import InvalidArgumentError


class Workspace:
    """Memory that plans which never run at the same time can share."""

    def __init__(
        self, comm: Comm, nbytes: int, *, device: Device = "cpu", transport: str = "auto"
    ) -> None:
        """Collective. Ranks may give different sizes."""
        with collective_checks(comm):
            if not 0 <= nbytes < 2**63:
                raise ValueError(f"a workspace cannot have {nbytes} bytes")
            make = _core.Workspace.maker(nbytes, device, transport)
        self._core = make(comm_handle(comm))
        self._array: Array = None

    @staticmethod
    def wrap(array: Array) -> "Workspace":
        """Your own memory. Its plans exchange by messages, and need `buffer_workspace_bytes`."""
        memory = memory_of(array)
        if element_strides(memory) != (1,) or not memory.writable:
            raise InvalidArgumentError("a workspace is a writable, contiguous array of one axis")
        to_dtype(memory.dtype)
        nbytes = math.prod(memory.shape) * memory.dtype.itemsize
        return Workspace._of(_core.Workspace.wrap(memory.address, nbytes, memory.device), array)

    @staticmethod
    def _of(core: _core.Workspace, array: Array = None) -> "Workspace":
        workspace = Workspace.__new__(Workspace)
        workspace._core = core
        workspace._array = array
        return workspace

    @property
    def nbytes(self) -> int:
        return self._core.nbytes()
