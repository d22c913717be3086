"""mpi4py's communicators. Weft never imports mpi4py itself, since that starts MPI."""

import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from . import _core
from ._errors import InvalidArgumentError, UnavailableError, as_error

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
    if _core.mpi_obstacle:
        if not comm or comm.size > 1:
            raise UnavailableError(_core.mpi_obstacle)
        return _core.alone
    vendor = mpi.get_vendor()[0]
    if (vendor == "Open MPI") != _core.open_mpi:
        raise UnavailableError(
            f"mpi4py uses {vendor}, but Weft was built with another MPI library; "
            "build both with the same, or name Weft's in MPI4PY_LIBMPI"
        )
    if not mpi.Is_initialized() or mpi.Is_finalized():
        raise InvalidArgumentError("a communicator needs MPI to be initialised and not finalised")
    return int(comm.py2f())


def _has_peers(comm: Any) -> bool:
    """False too for a communicator or a thread that the library will refuse."""
    if not comm:
        return False
    mpi = sys.modules["mpi4py.MPI"]
    may_call = mpi.Query_thread() >= mpi.THREAD_SERIALIZED or mpi.Is_thread_main()
    return bool(may_call and comm.size > 1 and not comm.is_inter)


def _agree(comm: Any, fault: Exception | None, common: str) -> None:
    digest = zlib.crc32(common.encode())
    votes = np.array([0 if fault is None else comm.size - comm.rank, digest, -digest])
    mpi = sys.modules["mpi4py.MPI"]
    comm.Allreduce(mpi.IN_PLACE, votes, mpi.MAX)
    if votes[0] > 0:
        lowest = comm.size - int(votes[0])
        error = comm.bcast(fault and as_error(fault), lowest)
        raise type(error)(f"rank {lowest}: {error}") from fault
    if votes[1] != -votes[2]:
        first, second, *_ = dict.fromkeys(comm.allgather(common))
        raise InvalidArgumentError(f"the ranks disagree: some have {first} and some {second}")


@contextmanager
def collective_checks(comm: Comm) -> Iterator[list[str]]:
    """If the checks inside fail on some ranks, all raise the error of the lowest.

    The ranks must also agree on the texts that they add to the list.
    """
    comm_handle(comm)
    common: list[str] = []
    fault = None
    try:
        yield common
    except Exception as error:
        fault = error
    if _has_peers(comm):
        _agree(comm, fault, ", ".join(common))
    elif fault is not None:
        raise as_error(fault) from fault
