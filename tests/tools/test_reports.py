"""`weft bench`, `plan`, `devices` and the help."""

import json
import socket

import numpy as np
import pytest
from command import WEFT, refusal, weft
from harness import launch

KINDS = ["c2c", "r2c", "dct1,dct2,dct3", "dct4,dst1,dst2", "dst3,dst4,none", "rfft,dct2,fft"]
KINDS += ["r2hc,hc2r,dht", "hc2r,dht,hc2r"]


def bench(*arguments, ranks=1):
    result = json.loads(weft("bench", "--json", "--runs", "1", *arguments, ranks=ranks))
    assert result["ranks"] == ranks
    assert min(result["median_ms"], result["plan_ms"], result["copy_ms"], result["sweeps"]) > 0
    assert result["workspace_bytes"] >= 0
    assert result["error"] < {"single": 1e-6, "double": 2e-15}[result["precision"]]
    return result


@pytest.mark.parametrize("job", ["transform", "convolve"])
@pytest.mark.parametrize("kind", KINDS)
def test_bench_kinds_match_their_closed_forms(job, kind):
    assert bench("--job", job, "--kind", kind, "--shape", "12x9x10")["error"] > 0


@pytest.mark.parametrize("ranks", [1, 3])
@pytest.mark.parametrize("job", ["transform", "convolve", "redistribute", "signal"])
def test_bench_jobs(job, ranks):
    arguments = ["--job", job, "--shape", "20x14", "--precision", "single", "--batch", "5"]
    assert bench(*arguments, ranks=ranks)["job"] == job


def test_signal_job_has_a_default_size():
    result = bench("--job", "signal")
    assert (result["shape"], result["precision"]) == ("1000x1024", "single")


def test_bench_table():
    table = dict(line.split(maxsplit=1) for line in weft("bench", "--shape", "64").splitlines())
    assert table["shape"] == "64"
    assert float(table["error"]) < 1e-15


def test_gpu_falls_back_with_one_warning(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    result = launch(WEFT, "bench", "--shape", "8x8", "--device", "gpu", "--json", ranks=2)
    assert json.loads(result.stdout)["device"] == "cpu"
    assert len(result.stderr.splitlines()) == 1


def test_plan_and_transform_for_a_gpu_that_is_not_there(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    np.save("in.npy", np.ones((4, 4, 4)))
    result = launch(WEFT, "transform", "in.npy", "out.npy", "--device", "gpu")
    assert "warning" in result.stderr
    assert np.load("out.npy")[0, 0, 0] == 64
    plan = ["plan", "--shape", "512x512x512", "--device", "gpu", "--json"]
    if "built without GPU support" in weft("devices"):
        assert "built without GPU support" in refusal(*plan)
    else:
        assert json.loads(weft(*plan))["device"] == "gpu"


def test_plan_for_a_million_ranks():
    arguments = ["plan", "--shape", "16384x16384x16384", "--ranks", 2**20, "--ranks-per-node", 64]
    report = json.loads(weft(*arguments, "--json"))
    assert (report["ranks"], report["grid"]) == (2**20, [1024, 1024])
    assert "1024x1024" in weft(*arguments)


def test_devices_lists_each_rank():
    text = weft("devices", ranks=2)
    assert all(f"rank {rank} on {socket.gethostname()}" in text for rank in (0, 1))
    assert "cpu engines: weft" in text
    assert "alltoall" in text


@pytest.mark.parametrize("command", ["transform", "bench", "plan", "devices"])
def test_help(command):
    assert command in weft("--help")
    text = weft(command, "--help")
    shared = ["device", "grid", "threads", "engine", "transport", "effort", "wisdom"]
    assert all(f"--{option}" in text for option in shared)


def test_version_is_printed_once():
    assert weft("--version", ranks=2).count("weft ") == 1
