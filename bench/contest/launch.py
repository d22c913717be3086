"""Starts the programs that run the cases."""

import json
import os
import pickle
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from . import host
from .results import Machine, Row
from .task import Task

ROOT = Path(__file__).resolve().parents[2]

# Open MPI otherwise refuses to run as root or on the second threads of cores, or gives way there.
DEFAULTS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "OMPI_MCA_mpi_yield_when_idle": "0",
    "OMPI_MCA_btl": "^tcp,openib,ofi,uct",
    "OPENBLAS_NUM_THREADS": "1",
    # A second OpenMP runtime would spin while the others have their turn.
    "MKL_THREADING_LAYER": "GNU",
}


def run_case(task: Task, launcher: str, machine: Machine) -> Row:
    """Each case has fresh processes, so that none inherits another's memory or crash."""
    case = task.case
    if case.bytes_needed > host.available_bytes():
        return Row(not_run={"Weft": f"needs {case.bytes_needed / 2**30:.0f} GiB of memory"})
    paths = [ROOT / "bench", ROOT / "examples/python", task.build / "python"]
    environment = {
        **DEFAULTS,
        **os.environ,
        "OMP_NUM_THREADS": str(case.threads),
        "PYTHONPATH": os.pathsep.join([*map(str, paths), os.environ.get("PYTHONPATH", "")]),
    }
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "task")
        file.write_bytes(pickle.dumps(task))
        start = [*shlex.split(launcher), "-n", str(case.ranks), "--bind-to", "none"]
        worker = [sys.executable, "-m", "mpi4py", "-m", "contest.worker", str(file)]
        if status := subprocess.call(start + worker, env=environment, stdin=subprocess.DEVNULL):
            return Row(not_run={"Weft": f"the case ended with status {status}"}, failed=True)
        answer: tuple[Row, dict[str, str]] = pickle.loads(file.read_bytes())
    row, versions = answer
    machine.software |= versions
    return row


def run_gpu(build: Path, machine: Machine) -> Iterator[tuple[str, str, Row]]:
    """Gives the suite, the name and the row of each case of gpu_bench, which checks its results."""
    program = build / "bin/gpu_bench"
    with tempfile.NamedTemporaryFile("r") as records:
        environment = {**DEFAULTS, **os.environ, "BENCH_RECORDS": records.name}
        done = subprocess.run([program, "all"], env=environment, stdout=subprocess.PIPE, text=True)
        if model := re.search("model: (.*)", done.stdout):
            machine.hardware["gpu"] = model[1]
        for fields in map(json.loads, records):
            yield fields.pop("suite"), fields.pop("case"), Row(**fields)
    done.check_returncode()
