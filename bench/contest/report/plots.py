"""The plot of each suite, and the one that sums them up."""

import re
from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from ..results import Suite
from .markdown import mean_speed, pretty
from .tables import peers_of


def draw(suite: Suite, path: Path) -> None:
    """Each contender's time in copies."""
    figure = Figure((8, 2.8), layout="constrained")
    axes = figure.subplots()
    rows = list(suite.values())
    for name, marker in zip(["Weft", *peers_of(suite)], "os^DvP", strict=False):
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
        loc="outside upper center", ncols=7, frameon=False, columnspacing=1, handletextpad=0.3
    )
    _save(figure, path)


def draw_summary(suites: dict[str, Suite], path: Path) -> None:
    """A bar for each peer of each named suite, at its mean ratio, and a dot for each case."""
    bars = [
        (f"{peer} ({name})", mean, [s for row in suite.values() if (s := row.speed(peer))])
        for name, suite in suites.items()
        for peer in peers_of(suite)
        if peer != "earlier Weft" and (mean := mean_speed(suite, peer)[0])
    ]
    figure = Figure((8, 0.7 + 0.24 * len(bars)), layout=ConstrainedLayoutEngine(w_pad=0.2))
    axes = figure.subplots()
    for place, (_, mean, speeds) in enumerate(bars):
        axes.barh(place, mean, color="#a9cbe8")
        axes.plot(speeds, [place] * len(speeds), "o", color="#17507f", markersize=2.5)
        axes.text(0.08, place, f"{mean:.2f}\N{MULTIPLICATION SIGN}", va="center_baseline")
    axes.axvline(1, color="black", linewidth=1)
    axes.set_yticks(range(len(bars)), [label for label, _, _ in bars])
    axes.set(xlabel="Weft's speed-up (bar: geometric mean; dot: one case)")
    # A few cases with large prime factors lie beyond.
    axes.set_xlim(0, min(axes.get_xlim()[1], 8))
    axes.set_ylim(len(bars) - 0.4, -0.6)
    axes.spines[["top", "right"]].set_visible(False)
    _save(figure, path)


def _save(figure: Figure, path: Path) -> None:
    path.parent.mkdir(exist_ok=True)
    # Text stays text, and the file changes only with its data.
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "weft"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})
    shortened = re.sub(r"(\.\d\d)\d+", r"\1", path.read_text())
    path.write_text(re.sub(r"\s+", " ", shortened) + "\n")
