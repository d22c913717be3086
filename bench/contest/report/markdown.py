"""Cells, tables and means."""

import re
from collections.abc import Iterable, Sequence
from statistics import geometric_mean

from ..results import Row, Suite

MISSING = "—"
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(cells)} |" for cells in (header, *rows)]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])


def pretty(case: str) -> str:
    """256^3 becomes 256³."""
    raised = re.sub(r"\^(\d+)", lambda power: power[1].translate(_SUPERSCRIPTS), case)
    return re.sub(r"(?<=\d)x(?=\d)", "\N{MULTIPLICATION SIGN}", raised).replace("*", " of ")


def in_order(suite: Suite) -> Suite:
    """By the count of axes, the size and the type, in whatever order the cases were run."""

    def key(case: str) -> tuple[object, ...]:
        size = [int(number) for number in re.findall(r"\d+", case.split()[0])]
        return "^3" not in case, "^2" not in case, size, "single" in case, case

    return {case: suite[case] for case in sorted(suite, key=key)}


def number(value: float | None) -> str:
    """Three significant digits, or more before the point."""
    if value is None:
        return MISSING
    return f"{value:.0f}" if value >= 99.95 else f"{value:#.3g}"


def ratio(value: float | None) -> str:
    """A loss is bold."""
    if value is None:
        return MISSING
    return f"**{value:.2f}**" if value < 1 else f"{value:.2f}"


def copies(row: Row) -> float | None:
    speed = row.speed("copy")
    return 1 / speed if speed else None


def mean_speed(suite: Suite, peer: str) -> tuple[float | None, int]:
    """The geometric mean over the cases in which the peer ran, and their count."""
    speeds = [speed for row in suite.values() if (speed := row.speed(peer))]
    return geometric_mean(speeds) if speeds else None, len(speeds)
