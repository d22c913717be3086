"""MKL's cluster FFT on slabs, with transposed output. It has complex transforms only."""

import ctypes
import os
import sys
from functools import partial
from pathlib import Path

from mpi4py import MPI

from ..task import NotRunError, Task
from .mkl import DOMAINS, NOT_IN_PLACE, PLACEMENT
from .transform import Transform, allocate, part_of, require_library

PRECISIONS = {"single": 35, "double": 36}
TRANSPOSE, ALLOW = 19, 51
LOCAL_SIZE, FIRST_ROW, ROWS, FIRST_COLUMN, COLUMNS = 1000, 1001, 1002, 1005, 1006


def _load() -> ctypes.CDLL:
    """Its libraries need each other's symbols, but do not name each other."""
    messages = "openmpi" if MPI.get_vendor()[0] == "Open MPI" else "intelmpi"
    for part in ("core", "sequential", "intel_lp64", f"blacs_{messages}_lp64", "cdft_core"):
        files = Path(sys.prefix, "lib").glob(f"libmkl_{part}.so.*")
        library = require_library(*map(str, files), mode=os.RTLD_GLOBAL | os.RTLD_LAZY)
    return library


def transform(task: Task) -> Transform:
    case = task.case
    if case.kind != "complex":
        raise NotRunError("complex only")
    mkl, plan = _load(), ctypes.c_void_p()

    def call(name: str, *arguments: object) -> None:
        if status := mkl[f"Dfti{name}DM"](*arguments):
            raise NotRunError(f"MKL refused the plan with status {status}")

    def value(key: int) -> int:
        found = ctypes.c_long()
        call("GetValue", plan, key, ctypes.byref(found))
        return found.value

    shape = (ctypes.c_long * len(case.shape))(*case.shape)
    problem = PRECISIONS[case.precision], DOMAINS[case.kind], ctypes.c_long(len(shape)), shape
    call("CreateDescriptor", ctypes.c_void_p(MPI.COMM_WORLD.handle), ctypes.byref(plan), *problem)
    call("SetValue", plan, PLACEMENT, NOT_IN_PLACE)
    call("SetValue", plan, TRANSPOSE, ALLOW)
    given, result = (allocate(value(LOCAL_SIZE), case.dtype) for _ in range(2))
    rest = [0] * (len(shape) - 1)
    source = part_of(given, [value(FIRST_ROW), *rest], [value(ROWS), *case.shape[1:]])
    # The first axis changes places with the second, which is then the one that is split.
    local = [case.shape[0], value(COLUMNS), *case.shape[2:]]
    order = (1, 0, *range(2, len(shape)))
    target = part_of(result, [0, value(FIRST_COLUMN), *rest[1:]], local, order)
    call("CommitDescriptor", plan)
    run = partial(mkl.DftiComputeForwardDM, plan, given.ctypes, result.ctypes)
    return Transform(run, source, target)
