"""The benchmark command on a tiny shape. Nothing here depends on a time."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from contest import results
from contest.cases import DISTRIBUTED_PEERS
from contest.launch import ROOT, run_gpu
from contest.results import Suite

CASE = "10x8x7 real double"


def benchmark(folder: Path, *words: str, **variables: str) -> tuple[int, dict[str, Suite]]:
    places = ["--results", folder, "--cache", folder, "--build", os.environ["TEST_BUILD_DIR"]]
    tiny = ["--shape", "10x8x7", "--cases", "real double$", "--rounds", "1", "--machine", "box"]
    status = subprocess.call(
        [
            sys.executable,
            "-m",
            "contest",
            "--launcher",
            os.environ["MPIEXEC"],
            *places,
            *tiny,
            *words,
        ],
        env={**os.environ, "PYTHONPATH": str(ROOT / "bench"), **variables},
    )
    return status, results.load(folder / "box.json").suites


def test_each_peer_is_checked_or_excused_and_suites_merge(tmp_path: Path) -> None:
    status, suites = benchmark(tmp_path, "ranks")
    row = suites["ranks"][CASE]
    assert (status, row.ranks) == (0, 2)
    assert sorted(row.peers) == sorted(DISTRIBUTED_PEERS)
    assert all(re.match("not installed|complex only", why) for why in row.not_run.values())
    assert row.error.keys() == row.ms.keys() - {"copy"} >= {"Weft"}
    assert max(row.error.values()) < 1e-15

    status, suites = benchmark(tmp_path, "threads", WEFT_MKL_LIBRARY=str(tmp_path / "none.so"))
    assert status == 0
    assert suites["threads"][CASE].not_run["MKL"] == "not installed"
    assert suites["ranks"][CASE] == row


def test_wide_suite_checks_batches_in_place_and_backward(tmp_path: Path) -> None:
    cases = r"\*.* real double backward in place \(lines"
    status, suites = benchmark(tmp_path, "wide", "--cases", cases, "--seed", "1")
    assert status == 0
    assert suites["wide"]
    assert all(0 < row.error["Weft"] < 1e-15 for row in suites["wide"].values())


def test_wrong_result_gets_no_time(tmp_path: Path) -> None:
    (tmp_path / "ducc0.py").write_text(
        "from types import SimpleNamespace as Names\n"
        "from numpy import fft as numpy_fft\n"
        "__version__ = '0'\n"
        "misc = Names(make_noncritical=lambda array: array)\n"
        "fft = Names(r2c=lambda array, out, nthreads: numpy_fft.rfftn(array[::-1], out=out))\n"
    )
    path = os.pathsep.join([str(ROOT / "bench"), str(tmp_path)])
    status, suites = benchmark(tmp_path, "threads", PYTHONPATH=path)
    row = suites["threads"][CASE]
    assert status == 1
    assert row.not_run["ducc0"].startswith("wrong result")
    assert "ducc0" not in row.ms
    assert "Weft" in row.ms


def test_gpu_cases_are_read_up_to_a_failure(tmp_path: Path) -> None:
    program = tmp_path / "bin/gpu_bench"
    program.parent.mkdir()
    program.write_text(
        "#!/bin/sh\n"
        "echo 'model: Some GPU'\n"
        """echo '{"suite": "gpu", "case": "8", "ms": {"Weft": 2, "cuFFT": 3}}' >$BENCH_RECORDS\n"""
        "exit 1\n"
    )
    program.chmod(0o755)
    machine = results.Machine()
    cases = run_gpu(tmp_path, machine)
    suite, name, cube = next(cases)
    assert (suite, name, cube.speed("cuFFT")) == ("gpu", "8", 1.5)
    assert machine.hardware == {"gpu": "Some GPU"}
    with pytest.raises(subprocess.CalledProcessError):
        next(cases)
