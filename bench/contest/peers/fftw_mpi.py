"""FFTW-MPI on slabs, with transposed output."""

import ctypes
from dataclasses import replace
from functools import partial

import numpy as np
from mpi4py import MPI

from ..cases import Case
from ..closed_form import Factors, Part, fill
from ..task import NotRunError, Task
from .fftw import BACKWARD, DESTROY_INPUT, EFFORTS, FORWARD, Fftw, load, planning
from .transform import Transform, allocate, part_of

TRANSPOSED_IN, TRANSPOSED_OUT = 1 << 29, 1 << 30
REDFT10 = 5

_comm = ctypes.c_void_p(MPI.COMM_WORLD.handle)


def _sizes(shape: tuple[int, ...]) -> tuple[int, "ctypes.Array[ctypes.c_ssize_t]"]:
    return len(shape), (ctypes.c_ssize_t * len(shape))(*shape)


def _arrays(fftw: Fftw, case: Case) -> tuple[Part, Part]:
    if not fftw.has_mpi:
        raise NotRunError("not installed for this MPI library")
    shape = case.spectrum_shape
    places = [ctypes.c_ssize_t() for _ in range(4)]
    call = partial(fftw.call, result=ctypes.c_ssize_t)
    if len(shape) == 1:
        length = ctypes.c_ssize_t(shape[0])
        size = call("mpi_local_size_1d", length, _comm, FORWARD, 0, *map(ctypes.byref, places))
    else:
        size = call("mpi_local_size_transposed", *_sizes(shape), _comm, *map(ctypes.byref, places))
    rows, first_row, columns, first_column = (place.value for place in places)

    lower, local = [first_row] + [0] * (len(shape) - 1), [rows, *shape[1:]]
    if case.kind == "real":
        local[-1] *= 2
    padded = part_of(allocate(size, case.spectrum_dtype).view(case.dtype), lower, local)
    source = replace(padded, array=padded.array[..., : case.shape[-1]])

    order = (1, 0, *range(2, len(shape))) if len(shape) > 1 else (0,)
    lower, local = [0] * len(shape), list(shape)
    lower[order[0]], local[order[0]] = first_column, columns
    return source, part_of(allocate(size, case.spectrum_dtype), lower, local, order)


def transform(task: Task, effort: str) -> Transform:
    case = task.case
    source, target = _arrays(load(case.precision), case)
    problem = *_sizes(case.shape), source.array.ctypes, target.array.ctypes, _comm
    flags = EFFORTS[effort] | DESTROY_INPUT | (TRANSPOSED_OUT if len(case.shape) > 1 else 0)
    with planning(task, f"fftw-mpi-{effort}") as fftw:
        if case.kind == "DCT-II":
            kinds = (ctypes.c_int * len(case.shape))(*[REDFT10] * len(case.shape))
            run = fftw.plan("mpi_plan_r2r", *problem, kinds, flags)
        elif case.kind == "real":
            run = fftw.plan("mpi_plan_dft_r2c", *problem, flags)
        else:
            run = fftw.plan("mpi_plan_dft", *problem, FORWARD, flags)
    return Transform(run, source, target)


def convolution(task: Task, factors: Factors) -> Transform:
    """Forward, a multiplication by an array, and backward. All are complex."""
    case = task.case
    forward = transform(task, "measure")
    modes = forward.output.array
    result, weights = _arrays(load(case.precision), case)
    fill(weights, factors)
    problem = *_sizes(case.shape), modes.ctypes, result.array.ctypes, _comm
    with planning(task, "fftw-mpi-backward") as fftw:
        flags = EFFORTS["measure"] | DESTROY_INPUT | TRANSPOSED_IN
        backward = fftw.plan("mpi_plan_dft", *problem, BACKWARD, flags)

    def run() -> None:
        forward.run()
        with np.errstate(all="ignore"):
            np.multiply(modes, weights.array, out=modes)
        backward()

    return Transform(run, forward.input, result)
