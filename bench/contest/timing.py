"""Checks contenders, and times them by turns in the loop of race.hpp."""

import ctypes
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from .closed_form import Array
from .results import Row
from .task import NotRunError, Task

Run = Callable[[], object]

TURN_MS = 40
TOLERANCES = {"double": 5e-15, "single": 2e-6}


@dataclass(frozen=True)
class Contender:
    run: Run
    error: float
    settings: str = ""
    arrays: object = None
    """Kept alive for a library that knows only their addresses."""


@cache
def _library(build: Path) -> ctypes.CDLL:
    return ctypes.CDLL(str(build / "lib/libbench_timing.so"))


def race(task: Task, runs: Mapping[str, Run], rounds: int) -> dict[str, float]:
    """The median milliseconds of the slowest rank."""
    job = ctypes.CFUNCTYPE(None)
    jobs = (job * len(runs))(*map(job, runs.values()))
    times = (ctypes.c_double * len(runs))()
    _library(task.build).bench_race(jobs, len(runs), rounds, ctypes.c_double(TURN_MS), times)
    return {name: float(f"{time:.4g}") for name, time in zip(runs, times, strict=True)}


def fastest_copy(task: Task, source: Array, target: Array) -> Contender:
    """The C library changes its instructions with the length, and not always for the better."""

    def copy(piece: int) -> None:
        sizes = map(ctypes.c_size_t, (source.nbytes, piece))
        _library(task.build).bench_copy(target.ctypes, source.ctypes, *sizes, task.case.threads)

    pieces = {"one memcpy": sys.maxsize, "memcpy by 256 KiB": 2**18, "memcpy by 2 KiB": 2**11}
    runs = {name: partial(copy, piece) for name, piece in pieces.items()}
    times = race(task, runs, rounds=3)
    best = min(times, key=times.__getitem__)
    return Contender(runs[best], 0, best)


def contest(
    task: Task, makers: Mapping[str, Callable[[], Contender]], tolerance: float | None = None
) -> Row:
    """A contender with a wrong result gets no time."""
    row = Row(ranks=task.case.ranks, threads=task.case.threads, rounds=task.rounds)
    right = {}
    for name, make in makers.items():
        try:
            contender = make()
        except NotRunError as reason:
            row.not_run[name] = str(reason)
            continue
        if contender.settings:
            row.settings[name] = contender.settings
        # MKL rounds more than that with prime factors from 17 to 41.
        slack = 4 if name in task.case.peers else 1
        if not contender.error <= slack * (tolerance or TOLERANCES[task.case.precision]):
            row.not_run[name] = f"wrong result, error {contender.error:.1e}"
            row.failed = True
            continue
        if contender.error:
            row.error[name] = float(f"{contender.error:.2g}")
        right[name] = contender
    row.ms = race(task, {name: one.run for name, one in right.items()}, task.rounds)
    return row
