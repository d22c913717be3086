"""Runs Weft beside its peers, saves the results, and rewrites docs/performance.md from them."""

import argparse
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from . import host, results
from .cases import DISTRIBUTED_PEERS, SUITES, THREADED_PEERS, Case, cpu_cases
from .launch import ROOT, run_case, run_gpu
from .report.page import write_page
from .results import Machine, Row
from .task import Task

RESULTS = ROOT / "bench/results"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("benchmark", description=__doc__)
    add = parser.add_argument
    add("suites", nargs="*", metavar="SUITE", help=f"{', '.join(SUITES)}; by default all")
    add("--cases", type=re.compile, default="", help="a regular expression for CPU cases' names")
    peers = DISTRIBUTED_PEERS + THREADED_PEERS
    add(
        "--without", action="append", default=[], choices=peers, metavar="PEER", help="leave it out"
    )
    add("--shape", type=shape, help="2 or 3 axes, as in 96x96x96, for all cases; needs --results")
    add("--seed", type=int, default=0, help="draws the wide suites' shapes; needs --results")
    add("--ranks", type=positive, default=2, help="for ranks, scaling, extras and tuning (2)")
    add("--rounds", type=positive, default=7, help="timed turns of each contender (7)")
    add("--plan-seconds", type=float, default=300, help="for each FFTW plan not yet cached (300)")
    add("--machine", default=host.name(), help="names the results and the cache (%(default)s)")
    add("--results", type=Path, default=RESULTS, help="another folder; the manual then stays")
    add("--build", type=Path, default=ROOT / "build", help="the folder of Weft's build")
    add("--cache", type=Path, help="the folder of the peers' plans (BUILD/peer-plans)")
    add("--launcher", default="mpiexec")
    add("--list", action="store_true", help="print the CPU cases, and run nothing")
    add("--render", action="store_true", help="rewrite the manual, and run nothing")
    options = parser.parse_args()
    if unknown := set(options.suites) - set(SUITES):
        parser.error(f"unknown suite {unknown.pop()}; expected {', '.join(SUITES)}")
    if (options.shape or options.seed) and options.results == RESULTS:
        parser.error("--shape and --seed need --results, since the manual shows the default cases")
    options.suites = options.suites or SUITES
    options.build = options.build.resolve()
    if not any(selected_cases(options)) and "gpu" not in options.suites:
        parser.error("no case has such a name; see --list")
    return options


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def shape(text: str) -> tuple[int, ...]:
    if text.count("x") not in (1, 2):
        raise ValueError(text)
    return tuple(map(positive, text.split("x")))


def selected_cases(options: argparse.Namespace) -> Iterator[tuple[str, Case]]:
    for suite in (suite for suite in options.suites if suite != "gpu"):
        cases = cpu_cases(suite, options.ranks, len(host.processors()), options.seed)
        for case in dict.fromkeys(replace(c, shape=options.shape or c.shape) for c in cases):
            if options.cases.search(case.name):
                yield suite, case


def run(options: argparse.Namespace, machine: Machine) -> Iterator[tuple[str, str, Row]]:
    cache = (options.cache or options.build / "peer-plans").resolve() / options.machine
    for suite, case in selected_cases(options):
        left_out = {peer: "left out" for peer in case.peers if peer in options.without}
        chosen = replace(case, peers=tuple(peer for peer in case.peers if peer not in left_out))
        task = Task(chosen, options.rounds, options.plan_seconds, cache, options.build)
        row = run_case(task, options.launcher, machine)
        yield suite, case.name, replace(row, not_run=row.not_run | left_out)
    if "gpu" in options.suites:
        if (options.build / "bin/gpu_bench").exists() and host.has_gpu():
            yield from run_gpu(options.build, machine)
        else:
            print("gpu: not run; it needs an NVIDIA GPU, and CUDA 12.8 for the build")


def summary(row: Row) -> str:
    """Each time, with its ratio to Weft's."""
    ratios = {name: f" ({speed:.2f})" for name in [*row.ms][1:] if (speed := row.speed(name))}
    times = [f"{name} {ms:g} ms{ratios.get(name, '')}" for name, ms in row.ms.items()]
    return ", ".join(times + [f"{name}: {reason}" for name, reason in row.not_run.items()])


def main() -> int:
    options = parse_arguments()
    if options.list:
        print("\n".join(f"{suite}: {case.name}" for suite, case in selected_cases(options)))
        return 0
    path = options.results / f"{options.machine}.json"
    machine = results.load(path)
    machine.hardware["cpu"] = host.describe()
    failed = False
    for suite, name, row in () if options.render else run(options, machine):
        print(f"{suite}, {name}: {summary(row)}", flush=True)
        failed |= row.failed
        machine.suites.setdefault(suite, {})[name] = row
        results.save(machine, path)
    if options.results == RESULTS:
        machines = {file.stem: results.load(file) for file in sorted(RESULTS.glob("*.json"))}
        write_page(ROOT / "docs/performance.md", machines)
    return int(failed)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except subprocess.CalledProcessError as error:
        sys.exit(f"benchmark: {error}")
