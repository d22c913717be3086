"""FFTW's libraries and its wisdom. FFTW-MPI, dtFFT and mpi4py-fft all compute with them."""

import ctypes
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

from mpi4py import MPI

from ..closed_form import Array
from ..task import NotRunError, Task
from .cache import Entry
from .transform import require_library, versions

comm = MPI.COMM_WORLD

FORWARD, BACKWARD = -1, 1
DESTROY_INPUT, NO_INDIRECT_OP = 1, 1 << 12
EFFORTS = {"measure": 0, "patient": 1 << 5}


class Fftw:
    """One precision. Wisdom is valid only for the same set of solvers, so all are registered."""

    def __init__(self, precision: str) -> None:
        letter = "f" if precision == "single" else ""
        self._prefix = f"fftw{letter}_"
        # Global, so that mpi4py-fft finds these threads and adds no second kind.
        self._library = require_library(f"libfftw3{letter}_omp.so.3", mode=ctypes.RTLD_GLOBAL)
        self.call("init_threads")
        self.has_mpi = False
        with suppress(NotRunError):
            library = require_library(f"libfftw3{letter}_mpi.so.3")
            if hasattr(library, "ompi_mpi_comm_world") == (MPI.get_vendor()[0] == "Open MPI"):
                self._mpi_library, self.has_mpi = library, True
                self.call("mpi_init")
        version = ctypes.c_char.in_dll(self._library, self._prefix + "version")
        versions["FFTW"] = ctypes.string_at(ctypes.byref(version)).decode().removeprefix("fftw-")

    def call(self, name: str, *arguments: Any, result: Any = None) -> Any:
        library = self._mpi_library if name.startswith("mpi_") else self._library
        function = library[self._prefix + name]
        function.restype = result
        return function(*arguments)

    def plan(self, name: str, *arguments: Any) -> Callable[[], None]:
        """Returns the function that executes the plan."""
        plan = ctypes.c_void_p(self.call(name, *arguments, result=ctypes.c_void_p))
        if not plan:
            raise NotRunError("FFTW has no such plan")
        execute = self._library[self._prefix + "execute"]
        return lambda: execute(plan)

    def avoid_transposes(self, row: Array) -> None:
        """Makes later plans transform such a row in place by the fastest way that has none."""
        flags = DESTROY_INPUT | NO_INDIRECT_OP
        self.plan("plan_dft_1d", len(row), row.ctypes, row.ctypes, FORWARD, flags)
        # Wisdom serves only plans with the same restriction, which is the bit 0x20 of its flags.
        unrestricted = re.sub(
            r"(?<=\d )#x(\w+) #x(\w+)(?=( #x\w+){5}\))",
            lambda both: " ".join(f"#x{int(bits, 16) & ~0x20:x}" for bits in both.groups()[:2]),
            self.export_wisdom(),
        )
        self.call("import_wisdom_from_string", unrestricted.encode())

    def export_wisdom(self) -> str:
        """Of all ranks."""

        def own() -> bytes:
            return bytes(self.call("export_wisdom_to_string", result=ctypes.c_char_p))

        for text in comm.allgather(own()):
            self.call("import_wisdom_from_string", text)
        return own().decode()


load = cache(Fftw)


def load_first() -> None:
    """Before MKL, which exports the same names, and before mpi4py-fft."""
    with suppress(NotRunError):
        load("single")
        load("double")


@contextmanager
def planning(task: Task, topic: str) -> Iterator[Fftw]:
    """Plans made inside use the cached wisdom of this topic, and no other.

    At its time limit FFTW returns a plan of less effort, which must not stand for the peer.
    """
    fftw = load(task.case.precision)
    entry = Entry(task, topic)
    fftw.call("forget_wisdom")
    fftw.call("plan_with_nthreads", task.case.threads)
    wisdom = entry.fields.get("wisdom", "").encode()
    if fftw.call("import_wisdom_from_string", wisdom, result=ctypes.c_int):
        fftw.call("set_timelimit", ctypes.c_double(-1))
        yield fftw
        return
    tried = entry.fields.get("gave_up_after", 0)
    if task.plan_seconds > tried:
        fftw.call("set_timelimit", ctypes.c_double(task.plan_seconds))
        start = time.perf_counter()
        yield fftw
        seconds = comm.allreduce(time.perf_counter() - start, MPI.MAX)
        if seconds < task.plan_seconds:
            entry.write(wisdom=fftw.export_wisdom(), seconds=seconds)
            return
        tried = task.plan_seconds
        entry.write(gave_up_after=tried)
    raise NotRunError(f"no plan within {tried:g} s" if tried else "not planned")
