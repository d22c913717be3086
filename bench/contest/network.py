"""Weft and its peers on ranks that another launcher has started, such as exchange/nodes.sh.

Usage: python -m mpi4py -m contest.network BUILD [EDGE]
"""

import os
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

from mpi4py import MPI

from .cases import Case, cube
from .closed_form import ends
from .host import processors
from .peers import PEERS, fftw, own
from .task import Task
from .timing import Contender, contest

RIVALS = ("earlier Weft", "FFTW-MPI measure", "dtFFT")
NARROW_TOLERANCE = 1e-7


def main(build: Path, edge: int) -> None:
    comm = MPI.COMM_WORLD
    allowed = processors()
    os.sched_setaffinity(0, {allowed[comm.rank % len(allowed)]})
    fftw.load_first()
    case = Case(cube(edge), ranks=comm.size, peers=RIVALS)
    task = Task(case, rounds=7, plan_seconds=120, cache=build / "network-cache", build=build)

    def single() -> Contender:
        made = own.forward(own.plan(case, exchange_precision="single")).checked(*ends(case))
        if not made.error < NARROW_TOLERANCE:
            return made
        return replace(made, error=0, settings=f"error {made.error:.1e}")

    def peer(name: str) -> Contender:
        return PEERS[name](task).checked(*ends(case))

    makers = {"Weft": lambda: own.transform(case).checked(*ends(case)), "Weft, single": single}
    row = contest(task, makers | {name: partial(peer, name) for name in RIVALS})
    if comm.rank == 0:
        for name, time in row.ms.items():
            print(f"{name:18} {time:7.1f} ms  {row.settings.get(name, '')}")
        for name, reason in row.not_run.items():
            print(f"{name:18} not run: {reason}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 256)
