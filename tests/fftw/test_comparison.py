"""The programs of problems/ give the same layouts and results with libweft_fftw as with FFTW.

WEFT_TEST_SEED and WEFT_TEST_SEEDS give the first seed and their number.
"""

import os
from pathlib import Path

import numpy as np
import pytest
from harness import BUILD, launch
from library import PATH


def transcripts(program, mode, ranks, count, **variables):
    """For each problem, each rank's description and results, and what went to standard error."""
    path = BUILD / "bin" / program
    if not path.exists():
        pytest.skip("no Fortran compiler with an MPI module")
    first = os.environ.get("WEFT_TEST_SEED", 10000 * ranks)
    count = int(os.environ.get("WEFT_TEST_SEEDS", count))
    settings = [f"{name}={value}" for name, value in variables.items()]
    errors = launch("env", *settings, path, mode, first, count, "lines", ranks=ranks).stderr
    lines = [Path(f"lines.{rank}").read_text().splitlines() for rank in range(ranks)]
    assert {len(own) for own in lines} == {2 * count}
    return [[own[2 * i : 2 * i + 2] for own in lines] for i in range(count)], errors


def assert_same(ours, theirs):
    compared = 0
    for mine, other in zip(ours, theirs, strict=True):
        description = mine[0][0]
        assert [part[0] for part in mine] == [part[0] for part in other]
        results, expected = (" ".join(part[1] for part in parts) for parts in (mine, other))
        assert "no plan" not in results, description
        assert "damage" not in results, description
        if "no plan" in expected:
            continue
        compared += 1
        results = np.array(results.split(), float)
        expected = np.array(expected.replace("damage", "").split(), float)
        eps = np.finfo("f4" if description.startswith("single") else "f8").eps
        # A few results can cancel to far less than the inputs, which are about 1.
        scale = max(np.linalg.norm(expected), 1)
        assert np.linalg.norm(results - expected) <= 10 * eps * scale, description
    # FFTW has no plan for a few problems, such as a real inverse that must preserve its input.
    assert compared >= 0.8 * len(ours)


def compare(language, mode, ranks, count):
    ours, errors = transcripts(f"{language}problems_on_weft_fftw", mode, ranks, count)
    theirs, _ = transcripts(f"{language}problems_on_installed_fftw", mode, ranks, count)
    assert "weft" not in errors
    assert_same(ours, theirs)


@pytest.mark.parametrize(("language", "count"), [("", 1000), ("fortran_", 150)])
def test_serial_problems_without_mpi_init(language, count):
    compare(language, "serial", 1, count)


@pytest.mark.parametrize("ranks", range(1, 8))
@pytest.mark.parametrize(("language", "count"), [("", 80), ("fortran_", 30)])
def test_distributed_problems(language, count, ranks):
    compare(language, "mpi", ranks, count)


@pytest.mark.parametrize("engine", ["weft", "fftw"])
@pytest.mark.parametrize(
    ("language", "mode", "ranks"), [("", "serial", 1), ("", "mpi", 3), ("fortran_", "serial", 1)]
)
def test_a_program_that_was_linked_with_fftw_takes_it_preloaded(language, mode, ranks, engine):
    program = f"{language}problems_on_installed_fftw"
    theirs, _ = transcripts(program, mode, ranks, 40)
    ours, log = transcripts(
        program, mode, ranks, 40, LD_PRELOAD=PATH, WEFT_LOG=1, WEFT_ENGINE=engine
    )
    assert_same(ours, theirs)
    # Each plan shows once, so the engine's own plans went to FFTW.
    plans = [line for line in log.splitlines() if line.startswith("weft_fftw: planned")]
    round_trips = sum("flags" in d and is_scrambled(d) for (d, _), *_ in ours)
    assert len(plans) == len(ours) + round_trips
    assert f"engine:    {engine}" in log


def is_scrambled(description):
    return int(description.split("flags ")[1].split(",")[0], 16) >> 27 & 3 != 0
