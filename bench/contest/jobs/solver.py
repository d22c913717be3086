"""One step of the Taylor-Green example, on Weft and on mpi4py-fft."""

from dataclasses import replace
from functools import partial

import numpy as np
from mpi4py import MPI
from taylor_green import Field, Solver, Transforms

from ..cases import cube
from ..peers import mpi4py_fft
from ..results import Row
from ..task import Task
from ..timing import Contender, contest

VISCOSITY, STEP = 0.01, 0.001


class PeerTransforms(Transforms):
    def __init__(self, task: Task) -> None:
        modes = task.case.shape[0]
        cubic = replace(task, case=replace(task.case, shape=cube(modes)))
        self.peer = mpi4py_fft.plan(cubic, "mpi4py-fft-padded", padding=[1.5] * 3)
        self.points = 3 * modes // 2
        self.slices = tuple(self.peer.local_slice(False))
        full, half = np.fft.fftfreq(modes, 1 / modes), np.fft.rfftfreq(modes, 1 / modes)
        owned = zip((full, full, half), self.peer.local_slice(True), strict=True)
        self.wavenumbers = [k[part] for k, part in owned]
        self.weights = np.where(self.wavenumbers[2] == 0, 1.0, 2.0)

    def backward(self, spectra: Field, out: Field) -> None:
        for spectrum, field in zip(spectra, out, strict=True):
            self.peer.backward(spectrum, field)

    def forward(self, fields: Field, out: Field) -> None:
        for field, spectrum in zip(fields, out, strict=True):
            self.peer.forward(field, spectrum)


def _checked(transforms: Transforms) -> Contender:
    """Against Taylor and Green's series for the enstrophy, up to its term in t²."""
    solver = Solver(MPI.COMM_WORLD, transforms, VISCOSITY)
    solver.step(STEP)
    _, enstrophy = solver.energy_and_enstrophy()
    expected = 3 / 8 * (1 - 6 * VISCOSITY * STEP + (5 / 48 + 18 * VISCOSITY**2) * STEP**2)
    return Contender(partial(solver.step, STEP), abs(enstrophy / expected - 1))


def solver(task: Task) -> Row:
    makers = {"Weft": lambda: _checked(Transforms(MPI.COMM_WORLD, task.case.shape[0]))}
    makers |= dict.fromkeys(task.case.peers, lambda: _checked(PeerTransforms(task)))
    # The series' next term is 2e-11 of the sum, and the nonlinear one 1e-7.
    return contest(task, makers, tolerance=1e-10)
