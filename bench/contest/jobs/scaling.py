"""The time and the memory of a transform, and of one with ten times the elements."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from mpi4py import MPI

from ..cases import ten_times
from ..closed_form import Part, signal, spectrum
from ..peers import own
from ..results import Row
from ..task import Task
from ..timing import Contender, contest, fastest_copy


def _resident_bytes(field: str) -> int:
    """On all ranks together. VmRSS is the present size, and VmHWM the peak."""
    kibibytes = re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    return int(MPI.COMM_WORLD.allreduce(1024 * int(kibibytes)))


def scaling(task: Task) -> Row:
    """The larger plan joins the smaller, so each sets a new peak. No check has run by then."""
    cases = {"": task.case, " x10": replace(task.case, shape=ten_times(task.case.shape))}
    own.forward(own.plan(replace(task.case, shape=(16,) * len(task.case.shape)))).run()
    transforms, peaks, workspaces = [], [], []
    for case in cases.values():
        before = _resident_bytes("VmRSS")
        plan = own.plan(case)
        transforms.append(own.forward(plan))
        transforms[-1].input.array.fill(1)
        transforms[-1].run()
        peaks.append(_resident_bytes("VmHWM") - before)
        workspaces.append(MPI.COMM_WORLD.allreduce(plan.workspace_bytes))

    def copy(*parts: Part) -> Contender:
        size = min(part.array.size for part in parts)
        return fastest_copy(task, *(part.array.ravel("K")[:size] for part in parts))

    makers: dict[str, Callable[[], Contender]] = {}
    for (suffix, case), one in zip(cases.items(), transforms, strict=True):
        makers["Weft" + suffix] = partial(one.checked, signal(case), spectrum(case))
        makers["copy" + suffix] = partial(copy, one.input, one.output)
    return replace(contest(task, makers), memory={"peak": peaks, "workspace": workspaces})
