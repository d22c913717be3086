"""Keeps what a peer's planner has found, for one case on one machine."""

import json
from typing import Any

from mpi4py import MPI

from ..cases import shape_name
from ..task import Task

comm = MPI.COMM_WORLD


class Entry:
    """Reading and writing are collective."""

    def __init__(self, task: Task, topic: str) -> None:
        case = task.case
        words = topic, shape_name(case.shape), case.kind, case.precision
        self._path = task.cache / f"{'-'.join(words)}-{case.ranks}x{case.threads}.json"
        found = comm.rank == 0 and self._path.exists()
        self.fields: dict[str, Any] = json.loads(
            comm.bcast(self._path.read_text() if found else "{}")
        )

    def write(self, **fields: Any) -> None:
        self.fields = fields
        if comm.rank == 0:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.write_text(json.dumps(fields))
