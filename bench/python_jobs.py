"""The calls that python_ratios.py times. Each job checks its result before it is timed."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
from mpi4py import MPI
from mpi4py_fft import PFFT
from taylor_green import Field, Solver, Transforms

import weft

comm = MPI.COMM_WORLD
Calls = dict[str, Callable[[], Any]]


def time_ms(call: Callable[[], Any]) -> float:
    """On the slowest rank."""
    comm.Barrier()
    start = time.perf_counter()
    call()
    return float(comm.allreduce(1000 * (time.perf_counter() - start), MPI.MAX))


def check_wave(call: Callable[[], Field], field: Field, slices: Any, size: int) -> None:
    i, j, k = (np.exp(2j * np.pi * index / size) for index in np.ogrid[tuple(slices)])
    field[...] = i * j**2 * k**3
    magnitudes = abs(call()) / size**3
    np.testing.assert_allclose(comm.allreduce(np.array([magnitudes.max(), magnitudes.sum()])), 1)


def weft_alone(size: int) -> Calls:
    plan = weft.Plan(comm, (size,) * 3, complex)
    field, spectrum = plan.make_input(), plan.make_output()
    calls: Calls = {"Weft": lambda: plan.forward(field, spectrum)}
    check_wave(calls["Weft"], field, plan.input_layout.box.slices, size)
    return calls


def transforms(size: int) -> Calls:
    """The peer has slabs, FFTW_MEASURE, no scaling, and works in its own arrays without a copy."""
    peer = PFFT(comm, (size,) * 3, dtype=complex, grid=(-1,), collapse=True)
    calls = weft_alone(size) | {"mpi4py-fft": lambda: peer.forward(normalize=False)}
    check_wave(calls["mpi4py-fft"], peer.forward.input_array, peer.local_slice(False), size)
    return calls


class PeerTransforms(Transforms):
    def __init__(self, comm: MPI.Comm, modes: int) -> None:
        self.peer = PFFT(comm, (modes,) * 3, dtype=float, grid=(-1,), padding=[1.5] * 3)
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


def solvers(modes: int) -> Calls:
    own, peer = (Solver(comm, kind(comm, modes), 0.01) for kind in (Transforms, PeerTransforms))
    calls: Calls = {"Weft": lambda: own.step(0.005), "mpi4py-fft": lambda: peer.step(0.005)}
    for call in calls.values():
        call()
    np.testing.assert_allclose(own.energy_and_enstrophy(), peer.energy_and_enstrophy(), 1e-12)
    return calls


JOBS = {"alone": weft_alone, "transform": transforms, "solver": solvers}
