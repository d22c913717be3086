"""Draws each contender's time in copies."""

import re
from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure

from ..results import Suite
from .markdown import pretty
from .tables import peers_of


def draw(suite: Suite, path: Path) -> None:
    figure = Figure((8, 2.8), layout="constrained")
    axes = figure.subplots()
    rows = list(suite.values())
    for name, marker in zip(["Weft", *peers_of(suite)], "os^Dv", strict=False):
        points = [
            (place, row.ms[name] / row.ms["copy"])
            for place, row in enumerate(rows)
            if {name, "copy"} <= row.ms.keys()
        ]
        if points:
            axes.plot(*zip(*points, strict=True), marker, label=name, markersize=5)
    axes.axhline(1, color="black", linewidth=1, label="copy")
    sizes = [pretty(case.split()[0]) for case in suite]
    firsts = {size: sizes.index(size) - 0.5 for size in sizes}
    axes.set_xticks(list(firsts.values()), [f" {size}" for size in firsts], ha="left")
    axes.set(ylabel="time in copies", ylim=(0, None), xlim=(-0.5, len(rows) - 0.5))
    axes.grid(color="0.9")
    figure.legend(
        loc="outside upper center", ncols=6, frameon=False, columnspacing=1, handletextpad=0.3
    )
    path.parent.mkdir(exist_ok=True)
    # Text stays text, and the file changes only with its data.
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "weft"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})
    shortened = re.sub(r"(\.\d\d)\d+", r"\1", path.read_text())
    path.write_text(re.sub(r"\s+", " ", shortened) + "\n")
