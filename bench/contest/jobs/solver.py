"""One step of the Taylor-Green example, on Weft and on mpi4py-fft."""

from functools import partial

from mpi4py import MPI
from taylor_green import Solver

from ..peers import numpy_solver
from ..results import Row
from ..task import Task
from ..timing import Contender, contest

VISCOSITY, STEP = 0.01, 0.001


def _checked(solver: Solver | numpy_solver.Solver) -> Contender:
    """Against Taylor and Green's series for the enstrophy, up to its term in t²."""
    solver.step(STEP)
    _, enstrophy = solver.energy_and_enstrophy()
    expected = 3 / 8 * (1 - 6 * VISCOSITY * STEP + (5 / 48 + 18 * VISCOSITY**2) * STEP**2)
    return Contender(partial(solver.step, STEP), abs(enstrophy / expected - 1))


def solver(task: Task) -> Row:
    def peer() -> Contender:
        transforms = numpy_solver.Transforms(task)
        return _checked(numpy_solver.Solver(MPI.COMM_WORLD, transforms, VISCOSITY))

    makers = {"Weft": lambda: _checked(Solver(MPI.COMM_WORLD, task.case.shape[0], VISCOSITY))}
    makers |= dict.fromkeys(task.case.peers, peer)
    # The series' next term is 2e-11 of the sum, and the nonlinear one 1e-7.
    return contest(task, makers, tolerance=1e-10)
