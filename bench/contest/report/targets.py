"""The speed targets, and what each machine measured of them."""

from collections.abc import Iterator

from ..results import Machine, Suite
from .markdown import copies, mean_speed, table
from .tables import growth, scaled, with_threaded_peers

Finding = tuple[str, float | None, str, float]
"""What is measured, its value, and its bound: "at least" or "at most" a number."""


def _findings(machine: Machine) -> Iterator[Finding]:
    def suite(name: str) -> Suite:
        return machine.suites.get(name, {})

    for name, peer, least in (
        ("ranks", "FFTW-MPI measure", 3),
        ("ranks", "dtFFT", 2),
        ("gpu", "cuFFT", 1.3),
    ):
        mean, count = mean_speed(suite(name), peer)
        yield f"mean of {count} ratios to {peer}", mean, "at least", least
    if row := suite("ranks").get("256^3 complex double"):
        yield f"copies at 256³ complex double, {row.ranks} ranks", copies(row), "at most", 4.5
    for way in ("ranks", "threads"):
        rows = [row for case, row in with_threaded_peers(suite("cores")).items() if way in case]
        speeds = [speed for row in rows for peer in ("MKL", "FFTW") if (speed := row.speed(peer))]
        what = f"512³ as {way}, least ratio to threaded MKL or FFTW"
        yield what, min(speeds, default=None), "at least", 1
    factors = [growth(row) for row in scaled(suite("scaling")).values()]
    for what, key, most in (("time", "Weft", 13), ("peak memory", "peak", 10.5)):
        worst = max((factor[key] for factor in factors if key in factor), default=None)
        yield f"{what} for ten times the elements, worst case", worst, "at most", most


def targets(machines: dict[str, Machine]) -> str:
    rows = []
    for name, machine in machines.items():
        for what, value, bound, limit in _findings(machine):
            if value is not None:
                met = value >= limit if bound == "at least" else value <= limit
                measured = f"{value:.2f}" if met else f"**{value:.2f}, missed**"
                rows.append([name, what, f"{bound} {limit:g}", measured])
    return table(["Machine", "Figure", "Target", "Measured"], rows)
