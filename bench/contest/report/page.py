"""Rewrites what stands between the markers <!-- NAME --> and <!-- end --> of a page."""

import re
import textwrap
from pathlib import Path

from ..results import Machine
from .markdown import in_order, table
from .tables import TABLES, caption, notes

PLOTTED = ("ranks", "threads")
SUMMED = {
    "ranks": "MPI ranks",
    "cubes": "all cores",
    "wide": "one thread",
    "wide-threads": "threads",
    "gpu": "GPU",
    "gpu-wide": "GPU, wide",
}


def _machines(machines: dict[str, Machine]) -> str:
    rows = [
        [
            name,
            "; ".join(machine.hardware.values()),
            ", ".join(" ".join(pair) for pair in sorted(machine.software.items())),
        ]
        for name, machine in machines.items()
    ]
    return table(["Machine", "Hardware", "Software"], rows)


def _summary(machines: dict[str, Machine], folder: Path) -> str:
    """The plot that the README shows too."""
    from .plots import draw_summary

    suites = {
        f"{way}, {label}": machine.suites[name]
        for name, way in SUMMED.items()
        for label, machine in machines.items()
        if name in machine.suites
    }
    draw_summary(suites, folder / "plots/summary.svg")
    return "![How many times faster Weft is than each peer](plots/summary.svg)"


def _suite(name: str, machines: dict[str, Machine], folder: Path) -> str:
    parts = []
    for label, machine in machines.items():
        if not (suite := in_order(machine.suites.get(name, {}))):
            continue
        parts += [caption(label, suite), TABLES[name](suite), textwrap.fill(notes(suite), 100)]
        if name in PLOTTED:
            # Only here, so that a machine without matplotlib can still measure.
            from .plots import draw

            plot = f"plots/{label}-{name}.svg"
            draw(suite, folder / plot)
            parts.append(f"![The time of each case in copies, on {label}]({plot})")
    return "\n\n".join(filter(None, parts))


def write_page(path: Path, machines: dict[str, Machine]) -> None:
    """A suite that no machine has run keeps its text."""

    def block(found: re.Match[str]) -> str:
        name = found[1]
        if name == "machines":
            text = _machines(machines)
        elif name == "summary":
            text = _summary(machines, path.parent)
        else:
            text = _suite(name, machines, path.parent)
        return f"<!-- {name} -->\n{text}\n<!-- end -->" if text else found[0]

    markers = re.compile(r"<!-- ([\w-]+) -->\n.*?<!-- end -->", re.DOTALL)
    path.write_text(markers.sub(block, path.read_text()))
