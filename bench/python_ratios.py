"""Weft from Python beside Weft from C++ and beside mpi4py-fft, on the same ranks.

Needs `pip install mpi4py-fft`. Run it without a launcher:
    PYTHONPATH=build/python build/venv/bin/python bench/python_ratios.py
"""

import argparse
import json
import statistics
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).parents[1] / "examples/python"))


def measure(job: str, size: int, runs: int) -> None:
    """Runs under the launcher, and prints the median times in milliseconds."""
    from python_jobs import JOBS, comm, time_ms

    calls: dict[str, Callable[[], Any]] = JOBS[job](size)
    rounds = [{name: time_ms(call) for name, call in calls.items()} for _ in range(runs + 1)]
    medians = {name: statistics.median(times[name] for times in rounds[1:]) for name in calls}
    if comm.rank == 0:
        print(json.dumps(medians))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("comparisons", nargs="*", default=["cpp", "transform", "solver"])
    parser.add_argument("--ranks", default="2")
    parser.add_argument("--size", type=int, default=256, help="of the transform, per axis")
    parser.add_argument("--modes", type=int, default=128, help="of the solver, per axis")
    parser.add_argument("--launcher", default="mpiexec")
    parser.add_argument("--measure", nargs=3, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.measure:
        return measure(options.measure[0], *map(int, options.measure[1:]))

    def run(*words: object) -> Any:
        command = [options.launcher, "-n", options.ranks, sys.executable, *map(str, words)]
        return json.loads(subprocess.check_output(command))

    def show(title: str, times: dict[str, float]) -> None:
        (first, own), (second, other) = times.items()
        print(f"{title}: {first} {own:.1f} ms, {second} {other:.1f} ms, ratio {other / own:.3f}")

    cube = f"{options.size}^3 complex double"
    if "cpp" in options.comparisons:
        # The two are separate processes, so they take turns, and the best median of each counts.
        bench = ["-m", "weft", "bench", "--json", "--shape", "x".join([str(options.size)] * 3)]
        turns = [
            (run(*bench)["median_ms"], run(__file__, "--measure", "alone", options.size, 9)["Weft"])
            for _ in range(3)
        ]
        show(cube, dict(zip(["C++", "Python"], map(min, *turns), strict=True)))
    if "transform" in options.comparisons:
        show(cube, run(__file__, "--measure", "transform", options.size, 9))
    if "solver" in options.comparisons:
        title = f"Taylor-Green step, {options.modes}^3 modes"
        show(title, run(__file__, "--measure", "solver", options.modes, 3))


if __name__ == "__main__":
    main()
