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


def test_summary_shows_the_mean_ratio_to_each_peer(tmp_path: Path) -> None:
    pytest.importorskip("matplotlib")
    gpu = {"256^3 real single": Row({"Weft": 4, "cuFFT": 3}, not_run={"VkFFT": "left out"})}
    assert page(tmp_path, "summary", ranks=RANKS, gpu=gpu)[0].endswith("(plots/summary.svg)")
    texts = [*ElementTree.parse(tmp_path / "plots/summary.svg").getroot().itertext()]
    assert [text for text in texts if text.endswith(", box)")] == [
        f"{FFTW} (MPI ranks, box)",
        "dtFFT (MPI ranks, box)",
        "cuFFT (GPU, box)",
    ]
    means = [text[:-1] for text in texts if text.endswith("\N{MULTIPLICATION SIGN}")]
    assert means == ["2.00", "2.00", "0.75"]


def test_ranks_meet_the_threaded_peers(tmp_path: Path) -> None:
    cores = {
        "512^3 real double as threads": Row({"Weft": 100, "MKL": 150}),
        "512^3 real double as ranks": Row({"Weft": 200, FFTW: 500}),
    }
    assert page(tmp_path, "cores", cores=cores)[4:] == [
        "| 512³ real double as ranks | 200 | — | 2.50 | **0.75** |",
        "| 512³ real double as threads | 100 | — | — | 1.50 |",
    ]


def test_scaling_gives_the_factors_between_two_sizes(tmp_path: Path) -> None:
    times = {"Weft": 1.0, "copy": 1.0, "Weft x10": 12.0, "copy x10": 10.0}
    scaling = {"64^3 complex double": Row(times, memory={"peak": [2**20, 11 * 2**20]})}
    assert page(tmp_path, "scaling", scaling=scaling)[4:] == [
        "| 64³ complex double | 1.00 | 1.00 | 12.0 | 10.0 | 11.0 | — |"
    ]


def test_suite_without_results_keeps_its_text(tmp_path: Path) -> None:
    assert page(tmp_path, "gpu", ranks=RANKS) == ["old"]


def test_results_survive_saving(tmp_path: Path) -> None:
    machine = Machine({"cpu": 'a "quoted" name'}, {"FFTW": "3"}, {"ranks": RANKS, "gpu": {}})
    results.save(machine, tmp_path / "box.json")
    assert results.load(tmp_path / "box.json") == machine
