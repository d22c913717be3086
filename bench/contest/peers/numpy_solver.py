"""The method of the Taylor-Green example, in NumPy on mpi4py-fft's transforms."""

from dataclasses import replace
from typing import Any

import numpy as np
from mpi4py import MPI
from numpy.typing import NDArray

from ..cases import cube
from ..task import Task
from . import mpi4py_fft

Field = NDArray[Any]


def cross(a: Any, b: Any, out: Field) -> None:
    for i in range(3):
        j, k = (i + 1) % 3, (i + 2) % 3
        np.multiply(a[j], b[k], out=out[i])
        out[i] -= a[k] * b[j]


class Transforms:
    """Between n³ modes and a grid of 3/2 as many points along each axis."""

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


class Solver:
    def __init__(self, comm: MPI.Comm, transforms: Transforms, viscosity: float) -> None:
        self.comm, self.transforms, self.viscosity = comm, transforms, viscosity
        self.k = np.ix_(*transforms.wavenumbers)
        self.ik = [1j * k for k in self.k]
        self.k2 = self.k[0] ** 2 + self.k[1] ** 2 + self.k[2] ** 2
        self.inverse_k2 = 1 / np.maximum(self.k2, 1)
        x, y, z = (2 * np.pi / transforms.points * i for i in np.ogrid[transforms.slices])
        u = np.sin(x) * np.cos(y) * np.cos(z)
        self.fields = np.zeros((6, *u.shape))
        self.product = np.array([u, -np.cos(x) * np.sin(y) * np.cos(z), 0 * u])
        # Velocity and vorticity go to the grid together.
        self.spectra = np.zeros((6, *self.k2.shape), complex)
        self.velocity, self.rate, self.change = np.zeros((3, 3, *self.k2.shape), complex)
        transforms.forward(self.product, self.velocity)

    def compute_rate(self) -> None:
        """The time derivative of the velocity in `spectra[:3]`."""
        velocity, vorticity = self.spectra[:3], self.spectra[3:]
        # Plane by plane, NumPy's temporaries stay in the cache.
        for i, ik0 in enumerate(self.ik[0]):
            cross((ik0, self.ik[1][0], self.ik[2][0]), velocity[:, i], vorticity[:, i])
        self.transforms.backward(self.spectra, self.fields)
        for i in range(self.fields.shape[1]):
            cross(self.fields[:3, i], self.fields[3:, i], self.product[:, i])
        self.transforms.forward(self.product, self.rate)
        for i, k0 in enumerate(self.k[0]):
            k, rate = (k0, self.k[1][0], self.k[2][0]), self.rate[:, i]
            pressure = (k[0] * rate[0] + k[1] * rate[1] + k[2] * rate[2]) * self.inverse_k2[i]
            damping = self.viscosity * self.k2[i]
            for axis in range(3):
                rate[axis] -= k[axis] * pressure + damping * velocity[axis, i]

    def step(self, dt: float) -> None:
        """The classical Runge-Kutta method."""
        self.spectra[:3] = self.change[...] = self.velocity
        for weight, advance in ((1 / 6, 1 / 2), (1 / 3, 1 / 2), (1 / 3, 1), (1 / 6, 0)):
            self.compute_rate()
            for i in range(self.rate.shape[1]):
                self.change[:, i] += weight * dt * self.rate[:, i]
                self.spectra[:3, i] = self.velocity[:, i] + advance * dt * self.rate[:, i]
        self.velocity, self.change = self.change, self.velocity

    def energy_and_enstrophy(self) -> tuple[float, float]:
        energies = 0.5 * self.transforms.weights * (abs(self.velocity) ** 2).sum(0)
        return self.comm.allreduce(energies.sum()), self.comm.allreduce((self.k2 * energies).sum())
