"""From a spectrum to a grid of 3/2 as many points along each axis, and back."""

from itertools import product

import numpy as np

from ..closed_form import Array, Factors, Part, fill, relative_error
from ..peers import own
from ..results import Row
from ..task import Task
from ..timing import Contender, Run, contest


def _factor(length: int, modes: int) -> Array:
    """A spectrum of `length` entries, of which only those below the Nyquist mode are not zero."""
    k = np.fft.fftfreq(length, 1 / length).round()
    return np.where(2 * abs(k) < modes, 2 + np.cos(k) + 1j * k / modes, 0)


def _corners(padded: Part, points: tuple[int, ...], modes: list[int]) -> list[Array]:
    """The blocks of this rank's padded spectrum that hold modes."""
    ends = [
        [slice(max(a - lower, 0), max(b - lower, 0)) for a, b in ((0, m // 2), (n - m // 2, n))]
        for lower, n, m in zip(padded.lower, points, modes, strict=True)
    ]
    return [padded.array[corner] for corner in product(*ends)]


def padding(task: Task) -> Row:
    """The peer pads and truncates by hand around Weft's full transform, with no exchange for it."""
    case = task.case
    modes = [n // 3 * 2 for n in case.shape]
    compact = [_factor(m, m) for m in modes]
    padded = list(map(_factor, case.shape, modes))
    on_grid = [np.fft.ifft(factor, norm="forward") for factor in padded]

    def checked(run: Run, grid: Part, result: Part, expected: Factors) -> Contender:
        run()
        return Contender(run, relative_error(grid, on_grid) + relative_error(result, expected))

    def pruned() -> Contender:
        plan = own.plan(case, norm="forward", modes=modes)
        (grid, spectrum), (_, result) = own.arrays(plan), own.arrays(plan)
        fill(spectrum, compact)

        def run() -> None:
            plan.forward(plan.backward(spectrum.array, grid.array), result.array)

        return checked(run, grid, result, compact)

    def by_hand() -> Contender:
        plan = own.plan(case, norm="forward")
        grid, spectrum = own.arrays(plan)
        fill(spectrum, padded)
        corners = [(view, view.copy()) for view in _corners(spectrum, case.shape, modes)]

        def run() -> None:
            spectrum.array.view(np.uint8).fill(0)
            for view, kept in corners:
                view[...] = kept
            plan.forward(plan.backward(spectrum.array, grid.array), spectrum.array)
            for view, kept in corners:
                kept[...] = view

        return checked(run, grid, spectrum, padded)

    return contest(task, {"Weft": pruned, "by hand around Weft": by_hand})
