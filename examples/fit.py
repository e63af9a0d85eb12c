"""Finds a wet block between two boreholes, with a PyTorch optimiser."""

import torch
import undertow.torch
from undertow import Grid, Survey, dipole

grid = Grid((90, 60), spacing=0.02)
time_step = 0.9 * grid.stability_limit(3)
grid.add_absorbing_layers(time_step, cells=8, permittivity=6)
depths = [0.26 + 0.16 * n for n in range(9)]
sources = [dipole(grid, shot, (depth, 0.26)) for shot, depth in enumerate(depths)]
receivers = [dipole(grid, shot, (depth, 0.94)) for shot in range(9) for depth in depths]
survey = Survey(grid, time_step, 260, sources, receivers)
solver = undertow.torch.Solver(survey, memory_budget=2**28, gradient_in_layers=False)
wavelets = torch.tensor(survey.ricker(400e6))

truth = torch.full(grid.shape, 6.0)
truth[38:52, 24:36] = 7
observed = solver(truth, wavelets)

permittivity = torch.full(grid.shape, 6.0, requires_grad=True)
optimiser = torch.optim.SGD([permittivity], lr=500, momentum=0.9)
for _ in range(60):
    optimiser.zero_grad()
    misfit = (solver(permittivity, wavelets) - observed).square().sum() / observed.square().sum()
    torch.autograd.backward(misfit)
    optimiser.step()
print(f"misfit {misfit.item():.1e}; the block's permittivity is {permittivity[38:52, 24:36].mean().item():.2f} of 7")
