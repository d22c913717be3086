"""mpi4py-fft on slabs, without scaling, and in its own arrays, which saves it two copies."""

from typing import Any

from mpi4py import MPI

from ..closed_form import Part
from ..task import Task
from .fftw import planning
from .transform import Transform, require_module


def plan(task: Task, topic: str, **options: Any) -> Any:
    case = task.case
    module = require_module("mpi4py_fft")
    with planning(task, topic):
        return module.PFFT(MPI.COMM_WORLD, case.shape, dtype=case.dtype, grid=(-1,), **options)


def transform(task: Task) -> Transform:
    fft = plan(task, "mpi4py-fft", collapse=True)
    source, target = (
        Part(array, tuple(int(piece.start) for piece in fft.local_slice(spectral)))
        for spectral, array in ((False, fft.forward.input_array), (True, fft.forward.output_array))
    )
    return Transform(lambda: fft.forward(normalize=False), source, target)
