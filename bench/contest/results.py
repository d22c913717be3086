"""The raw results: one JSON file for each machine, with the latest run of each case."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path


@dataclass
class Row:
    """One case. The dictionaries go by the contender's name, and Weft comes first."""

    ms: dict[str, float] = field(default_factory=dict)
    error: dict[str, float] = field(default_factory=dict)
    settings: dict[str, str] = field(default_factory=dict)
    not_run: dict[str, str] = field(default_factory=dict)
    """The reason, for each contender without a time."""
    failed: bool = False
    """A result was wrong, or the case crashed."""
    ranks: int = 0
    threads: int = 0
    rounds: int = 0
    """These three are 0 for a GPU's case."""
    memory: dict[str, list[int]] = field(default_factory=dict)
    """Bytes on all ranks together, for the two sizes of a scaling case."""

    @property
    def peers(self) -> list[str]:
        return [name for name in self.ms | self.not_run if name not in ("Weft", "copy")]

    def speed(self, peer: str) -> float | None:
        """The peer's time over Weft's."""
        return self.ms[peer] / self.ms["Weft"] if {"Weft", peer} <= self.ms.keys() else None


Suite = dict[str, Row]


@dataclass
class Machine:
    hardware: dict[str, str] = field(default_factory=dict)
    software: dict[str, str] = field(default_factory=dict)
    suites: dict[str, Suite] = field(default_factory=dict)


def load(path: Path) -> Machine:
    if not path.exists():
        return Machine()
    plain = json.loads(path.read_text())
    suites = {
        suite: {case: Row(**row) for case, row in rows.items()}
        for suite, rows in plain["suites"].items()
    }
    return Machine(plain["hardware"], plain["software"], suites)


def save(machine: Machine, path: Path) -> None:
    """A case takes one line, without its empty fields."""

    def line(case: str, row: Row) -> str:
        fields = {key: value for key, value in asdict(row).items() if value}
        return f"   {json.dumps(case)}: {json.dumps(fields)}"

    suites = ",\n".join(
        f'  "{name}": {{\n' + ",\n".join(line(*item) for item in rows.items()) + "\n  }"
        for name, rows in machine.suites.items()
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(
        f'{{\n "hardware": {json.dumps(machine.hardware)},\n'
        f' "software": {json.dumps(machine.software)},\n "suites": {{\n{suites}\n }}\n}}\n'
    )
