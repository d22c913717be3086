"""Transforms and convolutions."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from mpi4py import MPI

import weft

from ..closed_form import ends, fill, phases, signal, spectrum
from ..peers import PEERS, fftw_mpi, own
from ..peers.transform import Transform, allocate
from ..results import Row
from ..task import Task
from ..timing import Contender, contest, fastest_copy


def transform(task: Task) -> Row:
    case = task.case
    given, expected = ends(case)
    ours = own.transform(case)

    def peer(name: str) -> Contender:
        return PEERS[name](task).checked(given, expected)

    def copy() -> Contender:
        size = (ours.output if case.backward else ours.input).array.size
        return fastest_copy(task, *(allocate(size, case.dtype) for _ in range(2)))

    peers = {name: partial(peer, name) for name in case.peers}
    return contest(task, {"Weft": partial(ours.checked, given, expected), **peers, "copy": copy})


def convolution(task: Task) -> Row:
    """The array that multiplies the spectrum moves the signal by one place along each axis."""
    case = task.case
    given = signal(case)
    expected = [np.roll(factor, 1) for factor in given]
    factors = [phases(n, 1) / n for n in case.shape]

    def fused() -> Contender:
        _, weights = own.arrays(own.plan(case))
        fill(weights, factors)
        multiply = [weft.Multiply(weights.array)]
        plan = weft.Convolution(MPI.COMM_WORLD, case.shape, case.dtype, multiply, threads=1)
        source, target = own.arrays(plan)
        run = partial(plan.execute, source.array, target.array)
        return Transform(run, source, target).checked(given, expected)

    def by_steps() -> Contender:
        return fftw_mpi.convolution(task, factors).checked(given, expected)

    return contest(task, {"Weft": fused, **dict.fromkeys(case.peers, by_steps)})


def tuning(task: Task) -> Row:
    """The default plan beside the one that `patient` picks, and the time to make each again."""
    case = task.case
    given, expected = signal(case), spectrum(case)
    with tempfile.TemporaryDirectory() as folder:
        estimate = partial(own.plan, case)
        patient = partial(own.plan, case, tuning=weft.Tuning("patient", Path(folder, "weft.json")))
        makers = {
            "Weft": lambda: own.forward(estimate()).checked(given, expected),
            "patient": lambda: own.forward(patient()).checked(given, expected),
            "planning": lambda: Contender(estimate, 0),
            "planning from saved tuning": lambda: Contender(patient, 0),
        }
        return contest(task, makers)
