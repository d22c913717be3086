"""Another build of Weft, such as the latest release, through its C interface."""

import ctypes
import os
from functools import partial

from mpi4py import MPI

from ..task import NotRunError, Task
from . import own
from .transform import Transform, require_library

TYPES = {"float32": 1, "float64": 2, "complex64": 3, "complex128": 4}


class Indices(ctypes.Structure):
    _fields_ = (("count", ctypes.c_int), ("values", ctypes.c_int64 * 8))


def transform(task: Task) -> Transform:
    """Default layouts never change, so this build's arrays suit it."""
    case = task.case
    library = require_library(*filter(None, [os.environ.get("WEFT_EARLIER_LIBRARY")]))
    source, target = own.arrays(own.plan(case))
    plan = ctypes.c_void_p()
    problem = Indices(len(case.shape), case.shape), TYPES[case.dtype], None
    comm = ctypes.c_void_p(MPI.COMM_WORLD.handle)
    if status := library.weft_create_transform(ctypes.byref(plan), comm, *problem):
        raise NotRunError(f"it refused the plan with status {status}")
    addresses = [ctypes.c_void_p(part.array.ctypes.data) for part in (source, target)]
    return Transform(partial(library.weft_forward, plan, *addresses), source, target)
