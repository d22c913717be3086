"""The tables that the benchmark command writes, from made-up results."""

from pathlib import Path
from xml.etree import ElementTree

import pytest
from contest import results
from contest.report.page import write_page
from contest.results import Machine, Row

FFTW = "FFTW-MPI measure"
RANKS = {
    "256^3 complex double": Row({"Weft": 50, FFTW: 400, "dtFFT": 100, "copy": 10}, ranks=2),
    "64^3 complex double": Row(
        {"Weft": 1, FFTW: 0.5, "copy": 0.25}, not_run={"dtFFT": "not installed"}, ranks=2
    ),
}


def page(folder: Path, block: str, **suites: dict[str, Row]) -> list[str]:
    path = folder / "page.md"
    path.write_text(f"before\n<!-- {block} -->\nold\n<!-- end -->\nafter\n")
    write_page(path, {"box": Machine(suites=suites)})
    lines = path.read_text().splitlines()
    assert lines[:2] + lines[-2:] == ["before", f"<!-- {block} -->", "<!-- end -->", "after"]
    return lines[2:-2]


def test_table_shows_losses_gaps_and_means(tmp_path: Path) -> None:
    pytest.importorskip("matplotlib")
    lines = page(tmp_path, "ranks", ranks=RANKS)
    assert lines[2:9] == [
        "| Case | Weft, ms | Copies | FFTW-MPI measure | dtFFT |",
        "|---|---|---|---|---|",
        "| 64³ complex double | 1.00 | 4.00 | **0.50** | — |",
        "| 256³ complex double | 50.0 | 5.00 | 8.00 | 2.00 |",
        "| geometric mean |  |  | 2.00 | 2.00 of 1 |",
        "",
        "Cases not run (—): dtFFT in 1 (not installed).",
    ]
    assert lines[-1].endswith("(plots/box-ranks.svg)")
    assert {"Weft", "dtFFT", "copy"} <= {
        *ElementTree.parse(tmp_path / "plots/box-ranks.svg").getroot().itertext()
    }


def test_targets_say_what_is_missed(tmp_path: Path) -> None:
    cores = {
        "512^3 real double as threads": Row({"Weft": 100, "MKL": 150, "FFTW": 120}),
        "512^3 real double as ranks": Row({"Weft": 160, FFTW: 500}),
    }
    times = {"Weft": 1.0, "copy": 1.0, "Weft x10": 12.0, "copy x10": 10.0}
    scaling = {"64^3 complex double": Row(times, memory={"peak": [100, 1100]})}
    lines = page(tmp_path, "targets", ranks=RANKS, cores=cores, scaling=scaling)
    assert [line.split(" | ")[2:] for line in lines[2:]] == [
        ["at least 3", "**2.00, missed** |"],
        ["at least 2", "2.00 |"],
        ["at most 4.5", "**5.00, missed** |"],
        ["at least 1", "**0.75, missed** |"],
        ["at least 1", "1.20 |"],
        ["at most 13", "12.00 |"],
        ["at most 10.5", "**11.00, missed** |"],
    ]


def test_suite_without_results_keeps_its_text(tmp_path: Path) -> None:
    assert page(tmp_path, "gpu", ranks=RANKS) == ["old"]


def test_results_survive_saving(tmp_path: Path) -> None:
    machine = Machine({"cpu": 'a "quoted" name'}, {"FFTW": "3"}, {"ranks": RANKS, "gpu": {}})
    results.save(machine, tmp_path / "box.json")
    assert results.load(tmp_path / "box.json") == machine
