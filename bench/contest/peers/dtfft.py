"""dtFFT with its FFTW executor, the only one in its wheels.

Its own tuning cannot be saved, so a race picks among its settings, and the cache keeps the winner.
"""

from functools import cache
from typing import Any

from mpi4py import MPI

from ..closed_form import Array, signal, spectrum
from ..task import NotRunError, Task
from ..timing import TOLERANCES, race
from .cache import Entry
from .fftw import Fftw, planning
from .transform import Transform, allocate, part_of, require_module

# Pencils, Y-slabs, its read access mode, kernel tuning and exhaustive effort were no faster.
SETTINGS = (
    "MPI_P2P_PIPELINED PACK",
    "MPI_P2P_FUSED UNPACK",
    "MPI_P2P_SCHEDULED PACK",
    "MPI_A2A PACK",
    "MPI_DATATYPE PACK",
)
ATTEMPTS = 4


@cache
def _array(_role: str, count: int, dtype: str) -> Array:
    return allocate(count, dtype)


def _make(task: Task, dtfft: Any, settings: str) -> Transform:
    case = task.case
    backend, mode = settings.split()
    plan = (dtfft.PlanR2C if case.kind == "real" else dtfft.PlanC2C)(
        list(reversed(case.shape)),
        comm=MPI.COMM_WORLD,
        precision=getattr(dtfft.Precision, case.precision.upper()),
        executor=dtfft.Executor.FFTW3,
        config=dtfft.Config(
            backend=getattr(dtfft.Backend, backend),
            transpose_mode=getattr(dtfft.TransposeMode, mode),
        ),
    )
    in_starts, in_counts, out_starts, out_counts, size = plan.local_sizes
    source, target = (_array(role, size, case.dtype) for role in ("input", "output"))
    spare = _array("spare", plan.aux_size, case.dtype)
    # It lists each side's axes from fastest to slowest. The output's fastest is the first.
    order = (*range(1, len(case.shape)), 0)
    lower, shape = ([values[0], *values[:0:-1]] for values in (out_starts, out_counts))
    return Transform(
        lambda: plan.execute(source, target, dtfft.Execute.FORWARD, spare),
        part_of(source, in_starts[::-1], in_counts[::-1]),
        part_of(target.view(case.spectrum_dtype), lower, shape, order),
        settings,
    )


def _right_plan(task: Task, dtfft: Any, fftw: Fftw) -> Transform:
    """dtFFT 3.2 plans FFTW in place and runs it out of place, which only some plans survive.

    Those that transpose within a row do not.
    """
    given, expected = signal(task.case), spectrum(task.case)
    for _ in range(ATTEMPTS):
        attempt = _make(task, dtfft, SETTINGS[0])
        if attempt.checked(given, expected).error <= TOLERANCES[task.case.precision]:
            return attempt
        fftw.call("forget_wisdom")
        fftw.avoid_transposes(allocate(task.case.shape[-1], task.case.spectrum_dtype))
    raise NotRunError(f"wrong result with each of {ATTEMPTS} plans")


def transform(task: Task) -> Transform:
    dtfft = require_module("dtfft")
    choice = Entry(task, "dtfft-settings")
    with planning(task, "dtfft") as fftw:
        if choice.fields:
            best = _make(task, dtfft, choice.fields["settings"])
        else:
            best = _right_plan(task, dtfft, fftw)
    if not choice.fields:
        candidates = [best, *(_make(task, dtfft, settings) for settings in SETTINGS[1:])]
        times = race(task, {one.settings: one.run for one in candidates}, rounds=3)
        best = min(candidates, key=lambda one: times[one.settings])
        choice.write(settings=best.settings)
    return best
