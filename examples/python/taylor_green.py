"""The Taylor-Green vortex, by a pseudo-spectral Navier-Stokes solver with 3/2 dealiasing.

Run: mpirun -n 2 python taylor_green.py --modes 64 --steps 500 --plot spectrum.png
"""

import argparse
from typing import Any

import numpy as np
from mpi4py import MPI
from numpy.typing import NDArray

import weft

Field = NDArray[Any]


def cross(a: Any, b: Any, out: Field) -> None:
    for i in range(3):
        j, k = (i + 1) % 3, (i + 2) % 3
        np.multiply(a[j], b[k], out=out[i])
        out[i] -= a[k] * b[j]


class Transforms:
    """Between `modes`³ modes and a grid of 3/2 as many points along each axis."""

    def __init__(self, comm: MPI.Comm, modes: int) -> None:
        self.points = 3 * modes // 2
        grid = (self.points,) * 3
        options: weft.Options = {"modes": (modes,) * 3, "norm": "forward"}
        self.six = weft.Plan(comm, grid, float, **options | {"batch": 6})
        self.three = weft.Plan(comm, grid, float, **options | {"batch": 3})
        self.slices = self.three.input_layout.box.slices
        self.wavenumbers = [self.three.wavenumbers(axis) for axis in range(3)]
        self.weights = self.three.weights(2)

    def backward(self, spectra: Field, out: Field) -> None:
        self.six.backward(spectra, out)

    def forward(self, fields: Field, out: Field) -> None:
        self.three.forward(fields, out)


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

    def mode_energies(self) -> Field:
        energies: Field = 0.5 * self.transforms.weights * (abs(self.velocity) ** 2).sum(0)
        return energies

    def energy_and_enstrophy(self) -> tuple[float, float]:
        energies = self.mode_energies()
        return self.comm.allreduce(energies.sum()), self.comm.allreduce((self.k2 * energies).sum())

    def energy_spectrum(self) -> Field:
        """Summed over shells of unit width."""
        shells = np.rint(np.sqrt(self.k2)).astype(int).ravel()
        own = np.bincount(shells, self.mode_energies().ravel(), self.transforms.points)
        return np.asarray(self.comm.allreduce(own))


def plot(spectrum: Field, time: float, path: str) -> None:
    from matplotlib.figure import Figure

    figure = Figure(layout="constrained")
    axes = figure.subplots()
    shells = np.flatnonzero(spectrum > 1e-30)
    axes.loglog(shells, spectrum[shells], marker=".")
    axes.set(xlabel="wavenumber", ylabel="energy", title=f"Taylor-Green vortex at t = {time:g}")
    figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--modes", type=int, default=32)
    parser.add_argument("--steps", type=int, default=200)
    parser.add_argument("--dt", type=float, default=0.02)
    parser.add_argument("--viscosity", type=float, default=1 / 200)
    parser.add_argument("--plot", metavar="FILE", help="draw the final energy spectrum")
    options = parser.parse_args()

    comm = MPI.COMM_WORLD
    solver = Solver(comm, Transforms(comm, options.modes), options.viscosity)
    if comm.rank == 0:
        print(f"{'time':>6} {'energy':>16} {'enstrophy':>16}")
    for step in range(options.steps + 1):
        if step > 0:
            solver.step(options.dt)
        if step % 10 == 0 or step == options.steps:
            energy, enstrophy = solver.energy_and_enstrophy()
            if comm.rank == 0:
                print(f"{step * options.dt:6.2f} {energy:16.13f} {enstrophy:16.13f}")
    spectrum = solver.energy_spectrum()
    if comm.rank == 0 and options.plot:
        plot(spectrum[: options.modes // 2], options.steps * options.dt, options.plot)


if __name__ == "__main__":
    main()
