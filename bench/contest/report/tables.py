"""The table of one suite on one machine."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from ..results import Row, Suite
from .markdown import MISSING, copies, mean_speed, number, pretty, ratio, table


def peers_of(suite: Suite) -> list[str]:
    return list(dict.fromkeys(peer for row in suite.values() for peer in row.peers))


def _columns(suite: Suite, means: bool = True, in_copies: bool = True) -> str:
    """A column for each peer."""
    peers = [peer for peer in peers_of(suite) if mean_speed(suite, peer)[1]]
    rows = [
        [pretty(case), number(row.ms.get("Weft")), number(copies(row))]
        + [ratio(row.speed(peer)) for peer in peers]
        for case, row in suite.items()
    ]
    if means:
        rows.append(["geometric mean", "", ""])
        for mean, count in (mean_speed(suite, peer) for peer in peers):
            rows[-1].append(ratio(mean) + (f" of {count}" if 0 < count < len(suite) else ""))
    head = ["Case", "Weft, ms", "Copies", *peers]
    if not in_copies:
        head, *rows = (line[:2] + line[3:] for line in [head, *rows])
    return table(head, rows)


def _families(suite: Suite, peer: str = "MKL") -> str:
    """A row for each family of a wide suite, whose name ends each case's."""
    families: dict[str, Suite] = {}
    for case, row in suite.items():
        name, _, family = case.removesuffix(")").partition(" (")
        if row.speed(peer):
            families.setdefault(family, {})[name] = row
    everything = {case: row for cases in families.values() for case, row in cases.items()}
    rows = []
    for family, cases in [*sorted(families.items()), ("all", everything)] if families else []:
        speeds = {case: row.speed(peer) or 0 for case, row in cases.items()}
        worst = min(speeds, key=speeds.__getitem__)
        lost = f"{sum(speed < 1 for speed in speeds.values())} of {len(speeds)}"
        mean = ratio(mean_speed(cases, peer)[0])
        rows.append([family, mean, lost, f"{pretty(worst)}: {ratio(speeds[worst])}"])
    return table(["Family", peer, "Cases lost", "Worst"], rows)


def _with_threaded_peers(suite: Suite) -> Suite:
    """Gives each case that ran as ranks the peers of the same case as threads."""

    def joined(case: str, row: Row) -> Row:
        threaded = suite.get(case.replace("as ranks", "as threads"), row)
        return replace(
            row, ms=row.ms | {p: t for p, t in threaded.ms.items() if p in threaded.peers}
        )

    return {case: joined(case, row) for case, row in suite.items()}


def _pairs(suite: Suite) -> str:
    """A row for each peer."""
    rows = [
        [pretty(case), number(row.ms.get("Weft")), peer, ratio(row.speed(peer))]
        for case, row in suite.items()
        for peer in row.peers
    ]
    return table(["Case", "Weft, ms", "Against", "Ratio"], rows)


def _growth(row: Row) -> dict[str, float]:
    """The factors from the smaller size of a scaling case to the larger."""
    times = {name: row.ms[f"{name} x10"] / row.ms[name] for name in ("Weft", "copy")}
    return times | {name: large / small for name, (small, large) in row.memory.items() if small}


def _scaling(suite: Suite) -> str:
    rows = [
        [pretty(case), number(row.ms["Weft"]), number(row.memory["peak"][0] / 2**20)]
        + [number(_growth(row).get(name)) for name in ("Weft", "copy", "peak", "workspace")]
        for case, row in suite.items()
        if {"Weft", "Weft x10"} <= row.ms.keys()
    ]
    factors = ["Time", "A copy's time", "Peak memory", "Workspace"]
    return table(["Smaller case", "ms", "Peak MiB", *factors], rows)


def _tuning(suite: Suite) -> str:
    names = ["Weft", "patient", "planning", "planning from saved tuning"]
    rows = [[pretty(case), *(number(row.ms.get(n)) for n in names)] for case, row in suite.items()]
    return table(["Case", "`estimate`", "`patient`", "Planning", "From saved tuning"], rows)


TABLES: dict[str, Callable[[Suite], str]] = {
    "ranks": _columns,
    "cubes": _columns,
    "threads": _columns,
    "wide": _families,
    "wide-threads": _families,
    "cores": lambda suite: _columns(_with_threaded_peers(suite), means=False),
    "scaling": _scaling,
    "extras": _pairs,
    "tuning": _tuning,
    "gpu": lambda suite: _columns(suite, in_copies=False),
    "gpu-inverse": lambda suite: _columns(suite, in_copies=False),
    "gpu-wide": lambda suite: _families(suite, "cuFFT"),
    "gpu-extras": _pairs,
}


def caption(machine: str, suite: Suite) -> str:
    facts = [f"**{machine}**"]
    for field in ("ranks", "threads", "rounds"):
        if values := sorted({getattr(row, field) for row in suite.values()} - {0}):
            facts.append(f"{field}: {' or '.join(map(str, values))}")
    return "; ".join(facts)


def notes(suite: Suite) -> str:
    """Why each time is missing."""
    reasons = Counter(item for row in suite.values() for item in row.not_run.items())
    listed = [f"{name} in {n} ({reason})" for (name, reason), n in reasons.items()]
    return f"Cases not run ({MISSING}): {'; '.join(listed)}." if listed else ""
