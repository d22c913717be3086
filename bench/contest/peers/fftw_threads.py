"""FFTW on one rank, with OpenMP threads."""

import ctypes

from ..task import Task
from .fftw import DESTROY_INPUT, EFFORTS, FORWARD, planning
from .transform import Transform, whole_arrays


def transform(task: Task) -> Transform:
    case = task.case
    source, target = whole_arrays(case)
    shape = (ctypes.c_int * len(case.shape))(*case.shape)
    problem = len(shape), shape, source.array.ctypes, target.array.ctypes
    flags = EFFORTS["measure"] | DESTROY_INPUT
    with planning(task, "fftw") as fftw:
        if case.kind == "real":
            run = fftw.plan("plan_dft_r2c", *problem, flags)
        else:
            run = fftw.plan("plan_dft", *problem, FORWARD, flags)
    return Transform(run, source, target)
