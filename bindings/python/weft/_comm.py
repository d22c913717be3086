"""mpi4py's communicators. Weft never imports mpi4py itself, since that starts MPI."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeAlias

from . import _core
from ._errors import InvalidArgumentError, UnavailableError

if TYPE_CHECKING:
    from mpi4py import MPI

# None is this process alone.
Comm: TypeAlias = "MPI.Comm | None"


def comm_handle(comm: Comm) -> int:
    if comm is None:
        return _core.alone
    mpi = sys.modules.get("mpi4py.MPI")
    if mpi is None or not isinstance(comm, mpi.Comm):
        raise TypeError(f"the first argument is an mpi4py communicator or None, not {comm!r}")
    vendor = mpi.get_vendor()[0]
    if (vendor == "Open MPI") != _core.open_mpi:
        raise UnavailableError(
            f"mpi4py uses {vendor}, but Weft was built with another MPI library; "
            "build both with the same, or name Weft's in MPI4PY_LIBMPI"
        )
    if not mpi.Is_initialized() or mpi.Is_finalized():
        raise InvalidArgumentError("a communicator needs MPI to be initialised and not finalised")
    return int(comm.py2f())


@contextmanager
def collective_checks(comm: Comm) -> Iterator[None]:
    """If the checks inside fail on some ranks, all raise the error of the lowest."""
    fault = None
    try:
        yield
    except (TypeError, ValueError) as error:
        fault = str(error)
    if comm is not None and comm.size > 1:
        rank = comm.allreduce(comm.size if fault is None else comm.rank, op=min)
        fault = f"rank {rank}: {comm.bcast(fault, rank)}" if rank < comm.size else None
    if fault is not None:
        raise InvalidArgumentError(fault)
