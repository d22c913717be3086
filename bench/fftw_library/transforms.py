"""Times the same calls on libweft_fftw and on FFTW with FFTW_MEASURE, by turns, on the same arrays.

On one rank it runs the serial families of the wide suite, and on more the cubes of FFTW-MPI.
"""

import argparse
import ctypes
import math
import re
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np
from contest.cases import Case, cube, wide_cases
from contest.closed_form import Array
from contest.task import Task
from contest.timing import TOLERANCES, race
from mpi4py import MPI

comm = MPI.COMM_WORLD

MEASURE, FORWARD, TRANSPOSED_IN, TRANSPOSED_OUT = 0, -1, 1 << 29, 1 << 30
TYPES = [("complex", "double", False), ("real", "single", False), ("real", "double", True)]


class Library:
    def __init__(self, path: str, precision: str) -> None:
        self._library = ctypes.CDLL(path)
        self._prefix = "fftwf_" if precision == "single" else "fftw_"
        self.call("mpi_init")

    def function(self, name: str, result: Any = None) -> Any:
        function = self._library[self._prefix + name]
        function.restype = result
        return function

    def call(self, name: str, *arguments: Any, result: Any = None) -> Any:
        return self.function(name, result)(*arguments)


def aligned(count: int, dtype: str) -> Array:
    block = np.zeros(count + 16, dtype)
    return block[-block.ctypes.data % 64 // block.itemsize :][:count]


def cubes() -> list[Case]:
    ways = product((96, 128, 192, 256), TYPES, (False, True), ("(natural)", "(transposed)"))
    return [
        Case(cube(edge), kind, precision, comm.size, backward=back, in_place=in_place, note=order)
        for edge, (kind, precision, back), in_place, order in ways
    ]


def elements(library: Library, case: Case) -> int:
    """The complex numbers of one array."""
    if case.ranks == 1:
        return case.batch * math.prod(case.spectrum_shape)
    shape = map(ctypes.c_ssize_t, case.spectrum_shape)
    ranges = (ctypes.byref(ctypes.c_ssize_t()) for _ in range(4))
    arguments = *shape, ctypes.c_void_p(comm.handle), *ranges
    return int(library.call("mpi_local_size_3d_transposed", *arguments, result=ctypes.c_ssize_t))


def plan(library: Library, case: Case, source: Array, target: Array) -> Callable[[], None]:
    family = "dft" if case.kind == "complex" else "dft_c2r" if case.backward else "dft_r2c"
    sign = [FORWARD] * (case.kind == "complex")
    arguments: list[Any]
    if case.ranks > 1:
        name, transposed = (
            f"mpi_plan_{family}_3d",
            TRANSPOSED_IN if case.backward else TRANSPOSED_OUT,
        )
        arguments = [*map(ctypes.c_ssize_t, case.shape), source.ctypes, target.ctypes]
        arguments += [ctypes.c_void_p(comm.handle), *sign]
        flags = MEASURE | (transposed if case.note == "(transposed)" else 0)
    else:
        name, flags = f"plan_many_{family}", MEASURE
        spectral = math.prod(case.spectrum_shape)
        physical = 2 * spectral if case.kind == "real" and case.in_place else math.prod(case.shape)
        distances = (spectral, physical) if case.backward else (physical, spectral)
        arguments = [len(case.shape), (ctypes.c_int * len(case.shape))(*case.shape), case.batch]
        arguments += [source.ctypes, None, 1, distances[0], target.ctypes, None, 1, distances[1]]
        arguments += sign
    made = ctypes.c_void_p(library.call(name, *arguments, flags, result=ctypes.c_void_p))
    if not made:
        raise SystemExit(f"no plan for {case.name}")
    made_plans.append(partial(library.call, "destroy_plan", made))
    return partial(library.function("execute"), made)


made_plans: list[Callable[[], None]] = []


def measured_plan(fftw: Library, task: Task, source: Array, target: Array) -> Callable[[], None]:
    """FFTW measures for minutes, so its wisdom is kept."""
    task.cache.mkdir(parents=True, exist_ok=True)
    file = bytes(task.cache / re.sub(r"\W+", "-", f"{task.case.name} {comm.size}"))
    fftw.call("forget_wisdom")
    fftw.call("import_wisdom_from_filename", file)
    run = plan(fftw, task.case, source, target)
    fftw.call("mpi_gather_wisdom", ctypes.c_void_p(comm.handle))
    if comm.rank == 0:
        fftw.call("export_wisdom_to_filename", file)
    return run


def check(case: Case, runs: dict[str, Callable[[], None]], source: Array, target: Array) -> None:
    """The first quarter of an array holds results on every rank of these cases, and padding."""
    results = []
    for run in runs.values():
        target[:] = 0
        source[:] = np.resize(np.sin(np.arange(9973) ** 2.0), source.size)
        run()
        row = case.shape[-1] // 2 * 2 + 2
        padded = case.backward and (case.in_place or case.ranks > 1)
        part = target[: max(target.size // 4 // row, 1) * row]
        results.append(
            (part.reshape(-1, row)[:, : case.shape[-1]] if padded else part).astype("f8")
        )
    error = np.linalg.norm(results[0] - results[1]) / np.linalg.norm(results[1])
    if not error <= TOLERANCES[case.precision]:
        raise SystemExit(f"the results of {case.name} differ by {error:.1e}")
    # Other values would overflow after some calls.
    source[:] = target[:] = 0


def compare(task: Task) -> dict[str, float]:
    case = task.case
    ours = Library(str(task.build / "lib/libweft_fftw.so"), case.precision)
    fftw = Library(f"libfftw3{'f' * (case.precision == 'single')}_mpi.so.3", case.precision)
    reals, dtype = 2 * elements(fftw, case), "f4" if case.precision == "single" else "f8"
    source = aligned(reals, dtype)
    target = source if case.in_place else aligned(reals, dtype)
    runs = {"FFTW": measured_plan(fftw, task, source, target)}
    times = {}
    if task.rounds > 0:
        runs["Weft"] = plan(ours, case, source, target)
        check(case, runs, source, target)
        times = race(task, runs, task.rounds)
    while made_plans:
        made_plans.pop()()
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--cases", type=re.compile, default="", help="a regular expression")
    parser.add_argument("--seed", type=int, default=0, help="draws the serial shapes")
    parser.add_argument("--shapes", type=int, default=3, help="of each serial family (3)")
    parser.add_argument("--rounds", type=int, default=5, help="0 only lets FFTW plan (5)")
    options = parser.parse_args()
    build = options.build.resolve()
    ratios = defaultdict(list)
    for case in cubes() if comm.size > 1 else wide_cases(options.seed, options.shapes):
        if not options.cases.search(case.name):
            continue
        times = compare(Task(case, options.rounds, 0, build / "peer-plans/library", build))
        if times and comm.rank == 0:
            ratio = times["FFTW"] / times["Weft"]
            print(
                f"{case.name}: FFTW {times['FFTW']} ms, Weft {times['Weft']} ms, {ratio:.2f}",
                flush=True,
            )
            ratios[case.note].append(ratio)
    if ratios:
        ratios["all"] = [ratio for group in ratios.values() for ratio in group]
    for group, found in ratios.items():
        lost = f"{sum(ratio < 1 for ratio in found)} of {len(found)} lost"
        print(f"{group}: mean {geometric_mean(found):.2f}, worst {min(found):.2f}, {lost}")


if __name__ == "__main__":
    main()
