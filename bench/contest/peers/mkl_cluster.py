"""MKL's cluster FFT on slabs, with transposed output. It has complex transforms only."""

import ctypes
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from mpi4py import MPI

from ..task import NotRunError, Task
from .mkl import DOMAINS, NOT_IN_PLACE, PLACEMENT
from .transform import Transform, allocate, part_of

PRECISIONS = {"single": 35, "double": 36}
TRANSPOSE, ALLOW = 19, 51
LOCAL_SIZE, FIRST_ROW, ROWS, FIRST_COLUMN, COLUMNS = 1000, 1001, 1002, 1005, 1006


def _load() -> ctypes.CDLL:
    """Its libraries need each other's symbols, but do not name each other. So an empty one does."""
    messages = "openmpi" if MPI.get_vendor()[0] == "Open MPI" else "intelmpi"
    folder = Path(sys.prefix, "lib")
    parts = ("cdft_core", "intel_lp64", "sequential", "core", f"blacs_{messages}_lp64")
    files = [file for part in parts for file in folder.glob(f"libmkl_{part}.so.*")]
    if len(files) < len(parts):
        raise NotRunError("not installed")
    with tempfile.TemporaryDirectory() as place:
        library = Path(place, "cluster.so")
        flags = ["-shared", "-Wl,--no-as-needed", f"-Wl,-rpath,{folder}"]
        subprocess.check_call(["mpicc", *flags, *files, "-o", library])
        return ctypes.CDLL(str(library))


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
    # The first axis becomes the fastest, and the second is then the one that is split.
    local = [case.shape[0], value(COLUMNS), *case.shape[2:]]
    order = (*range(1, len(shape)), 0)
    target = part_of(result, [0, value(FIRST_COLUMN), *rest[1:]], local, order)
    call("CommitDescriptor", plan)
    run = partial(mkl.DftiComputeForwardDM, plan, given.ctypes, result.ctypes)
    return Transform(run, source, target)
