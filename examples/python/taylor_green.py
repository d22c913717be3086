"""The Taylor-Green vortex, by a pseudo-spectral Navier-Stokes solver with 3/2 dealiasing.

Run: mpirun -n 2 python taylor_green.py --modes 64 --steps 500 --plot spectrum.png
"""

import argparse
from typing import Any

import numpy as np
from mpi4py import MPI
from numpy.typing import NDArray

import weft

CROSS = "v1 * v5 - v2 * v4, v2 * v3 - v0 * v5, v0 * v4 - v1 * v3"
# A Runge-Kutta stage, from the product v, the velocity u, and the step's start s and end e.
STAGE = """
    kk = kx**2 + ky**2 + kz**2
    p = (kx * v0 + ky * v1 + kz * v2) / maximum(kk, 1)
    rx = v0 - kx * p - nu * kk * ux; ex = ex + weight * rx; ux = where(last, ex, sx + ahead * rx)
    ry = v1 - ky * p - nu * kk * uy; ey = ey + weight * ry; uy = where(last, ey, sy + ahead * ry)
    rz = v2 - kz * p - nu * kk * uz; ez = ez + weight * rz; uz = where(last, ez, sz + ahead * rz)
    ux, uy, uz, 1j * (ky*uz - kz*uy), 1j * (kz*ux - kx*uz), 1j * (kx*uy - ky*ux), ex, ey, ez
"""


class Solver:
    def __init__(self, comm: MPI.Comm, modes: int, viscosity: float) -> None:
        grid = (3 * modes // 2,) * 3
        padded: weft.Options = {"modes": (modes,) * 3, "norm": "forward"}
        self.comm, plan = comm, weft.Plan(comm, grid, float, **padded | {"batch": 3})
        x, y, z = (2 * np.pi / grid[0] * i for i in np.ogrid[plan.input_layout.box.slices])
        u, v = np.sin(x) * np.cos(y) * np.cos(z), -np.cos(x) * np.sin(y) * np.cos(z)
        self.start = plan.forward(np.array([u, v, 0 * u]))
        # The velocity, the vorticity, and the velocity at the end of the step.
        self.state, self.product = np.concatenate([self.start] * 3), 0 * self.start
        self.k, self.weights = np.ix_(*map(plan.wavenumbers, range(3))), plan.weights(2)

        self.multiply = weft.Convolution(
            comm, grid, float, [weft.Formula(CROSS)], domain="physical", **padded | {"batch": 6}
        )
        vectors = {"k": self.k, "u": self.state[:3], "e": self.state[6:], "s": self.start}
        arrays = {name + "xyz"[i]: parts[i] for name, parts in vectors.items() for i in range(3)}
        stage = weft.Formula(STAGE, nu=viscosity, weight=0, ahead=0, last=1, **arrays)
        shape, box = plan.output_shape, plan.output_layout.box
        self.stage = weft.Convolution(
            comm, shape, complex, [stage], kinds="none", batch=3, input=box
        )
        self.stage.execute(self.product, self.state)

    def step(self, dt: float) -> None:
        """The classical Runge-Kutta method."""
        for weight, ahead in (1 / 6, 1 / 2), (1 / 3, 1 / 2), (1 / 3, 1), (1 / 6, 0):
            self.multiply.execute(self.state[:6], self.product)
            self.stage.set(weight=weight * dt, ahead=ahead * dt, last=ahead == 0)
            self.stage.execute(self.product, self.state)
        self.start[...] = self.state[6:]

    def energy_and_enstrophy(self) -> tuple[float, float]:
        sums = 0.5 * (self.weights * abs(self.state[:6]) ** 2).sum((1, 2, 3))
        return self.comm.allreduce(sums[:3].sum()), self.comm.allreduce(sums[3:].sum())

    def energy_spectrum(self, shells: int) -> NDArray[Any]:
        shell = np.rint(np.sqrt(sum(k**2 for k in self.k))).astype(int).ravel()
        energies = 0.5 * self.weights * (abs(self.start) ** 2).sum(0)
        return np.array(self.comm.allreduce(np.bincount(shell, energies.ravel(), shells)[:shells]))


def plot(spectrum: NDArray[Any], time: float, path: str) -> None:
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
    solver = Solver(comm, options.modes, options.viscosity)
    if comm.rank == 0:
        print(f"{'time':>6} {'energy':>16} {'enstrophy':>16}")
    for step in range(options.steps + 1):
        if step > 0:
            solver.step(options.dt)
        if step % 10 == 0 or step == options.steps:
            energy, enstrophy = solver.energy_and_enstrophy()
            if comm.rank == 0:
                print(f"{step * options.dt:6.2f} {energy:16.13f} {enstrophy:16.13f}")
    spectrum = solver.energy_spectrum(options.modes // 2)
    if comm.rank == 0 and options.plot:
        plot(spectrum, options.steps * options.dt, options.plot)


if __name__ == "__main__":
    main()
