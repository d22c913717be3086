"""Runs one case on each rank of a launcher. Usage: python -m mpi4py -m contest.worker FILE

The file holds a pickled Task, and afterwards the Row and the versions of the libraries.
"""

import os
import pickle
import sys
from pathlib import Path

from mpi4py import MPI

from .host import processors
from .jobs import padding, scaling, solver, transforms
from .peers import fftw
from .peers.transform import versions
from .task import Task

JOBS = {
    "transform": transforms.transform,
    "convolution": transforms.convolution,
    "tuning": transforms.tuning,
    "padding": padding.padding,
    "scaling": scaling.scaling,
    "solver": solver.solver,
}


def abort(unraisable: "sys.UnraisableHookArgs") -> None:
    """Python would ignore an error inside the timing loop, and the time would stand."""
    sys.__unraisablehook__(unraisable)
    MPI.COMM_WORLD.Abort(1)


def main(file: Path) -> None:
    sys.unraisablehook = abort
    comm = MPI.COMM_WORLD
    task: Task = pickle.loads(file.read_bytes())
    # Threads stay unbound: ducc0's would inherit the one core that OpenMP gives the first.
    if comm.size > 1:
        allowed = processors()
        os.sched_setaffinity(0, {allowed[comm.rank % len(allowed)]})
    vendor, version = MPI.get_vendor()
    versions[vendor] = ".".join(map(str, version))
    fftw.load_first()
    row = JOBS[task.case.job](task)
    if comm.rank == 0:
        file.write_bytes(pickle.dumps((row, versions)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
