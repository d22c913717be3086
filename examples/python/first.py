"""The first program: finds the wave in a distributed field. Run: mpirun -n 2 python first.py"""

import numpy as np
from mpi4py import MPI

import weft

n = 64
plan = weft.Plan(MPI.COMM_WORLD, (n, n, n), np.float64, norm="forward")
u = plan.make_input()
i, j, k = np.ogrid[plan.input_layout.box.slices]  # this rank's global indices
u[...] = np.cos(2 * np.pi * (i + 2 * j + 3 * k) / n)

spectrum = plan.forward(u)

for local in np.argwhere(abs(spectrum) > 1e-9):
    mode = tuple(int(plan.wavenumbers(axis)[index]) for axis, index in enumerate(local))
    print(f"mode {mode} has amplitude {abs(spectrum[*local]):.3f}")
