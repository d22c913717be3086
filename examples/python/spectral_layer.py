"""Trains a spectral layer in PyTorch to solve the heat equation, from examples.

Run it alone, or with `mpirun -n 2 python spectral_layer.py`: each rank holds its own modes.
"""

import numpy as np
import torch
from mpi4py import MPI

import weft

SHAPE, BATCH, DIFFUSION = (32, 32), 8, 0.02
comm = MPI.COMM_WORLD


class SpectralLayer(torch.nn.Module):  # type: ignore[misc]
    """Multiplies each Fourier mode by a weight of its own."""

    def __init__(self, plan: weft.Plan) -> None:
        super().__init__()
        self.plan = plan
        self.weights = torch.nn.Parameter(torch.zeros(plan.output_layout.box.shape))

    def forward(self, field: torch.Tensor) -> torch.Tensor:
        return self.plan.backward(self.weights * self.plan.forward(field))


plan = weft.Plan(comm, SHAPE, np.float32, batch=BATCH, norm="ortho")
kx, ky = np.ix_(plan.wavenumbers(0), plan.wavenumbers(1))
decay = torch.from_numpy(np.exp(-DIFFUSION * (kx**2 + ky**2))).float()
heat = weft.Convolution(comm, SHAPE, np.float32, [weft.Multiply(decay)], batch=BATCH, norm="ortho")

torch.manual_seed(comm.rank)
layer = SpectralLayer(plan)
optimizer = torch.optim.SGD(layer.parameters(), lr=0.1 / BATCH)
for _ in range(100):
    field = torch.randn(plan.input_layout.shape)
    # The loss is the sum of these over the ranks. The backward pass joins their gradients.
    loss = (layer(field) - heat.execute(field)).square().sum()
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()

error = comm.allreduce(float((layer.weights.detach() - decay).abs().max()), op=MPI.MAX)
if comm.rank == 0:
    print(f"the learned weights are within {error:.0e} of exp(-{DIFFUSION} k²)")
