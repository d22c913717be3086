"""Command lines and variables of Weft 0.1.0. Never edit this file: see ../README.md."""

import json
import os
import shlex
import subprocess
from pathlib import Path

import numpy as np
import pytest
import scipy.fft

WEFT = Path(os.environ["TEST_BUILD_DIR"], "bin/weft")
x, y = np.random.default_rng(0).standard_normal((2, 4, 6, 10))
z = x + 1j * y


def run(line, folder, ranks=1, status=0):
    """Runs "VARIABLE=value ... weft ARGUMENTS" in a folder, with every GPU hidden."""
    words = shlex.split(line)
    first = words.index("weft")
    variables = dict(word.split("=", 1) for word in words[:first])
    launcher = [os.environ["MPIEXEC"], "-n", str(ranks)] if ranks > 1 else []
    result = subprocess.run([*launcher, WEFT, *words[first + 1 :]], cwd=folder,
        env={**os.environ, "CUDA_VISIBLE_DEVICES": "", **variables},
        stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=300, check=False)
    assert result.returncode == status, result.stderr
    return result


def bench(line, folder, ranks=1):
    """The result, with the entries of its report that it does not have itself."""
    result = json.loads(run(f"{line} --json --runs 1", folder, ranks).stdout)
    assert result["error"] < (1e-5 if result["precision"] == "single" else 1e-13)
    return result["report"] | result


def assert_has(found, **expected):
    assert {key: found[key] for key in expected} == expected


TRANSFORMS = [
    (1, "", x, np.fft.rfftn(x)),
    (1, "", z.astype("c8"), np.fft.fftn(z).astype("c8")),
    (1, "", np.asfortranarray(x, ">f4"), np.fft.rfftn(x).astype("c8")),
    (1, "", x.astype("f2"), np.fft.rfftn(x.astype("f2").astype("f4"))),
    (1, "--kind R2C", x.astype("i2"), np.fft.rfftn(x.astype("i2"))),
    (1, "--kind=rfft", x > 0, np.fft.rfftn(x > 0)),
    (1, "--kind c2c --norm forward", x, np.fft.fftn(x, norm="forward")),
    (1, "--kind fft --inverse --norm none", z, np.fft.ifftn(z) * z.size),
    (1, "--inverse --shape 4x6x10", np.fft.rfftn(x), x),
    (1, "--inverse --kind r2c --shape 4,6,9 --norm backward", np.fft.rfftn(x[..., :9]), x[..., :9]),
    (1, "--kind none", x, x),
    (1, "--norm none --norm ortho --device cpu --engine weft", z, np.fft.fftn(z, norm="ortho")),
    *((1, f"--kind dct{n} --norm ortho", x, scipy.fft.dctn(x, n, norm="ortho")) for n in (1, 2, 3, 4)),
    *((1, f"--kind dst{n} --inverse", x, scipy.fft.idstn(x, n)) for n in (1, 2, 3, 4)),
    (3, "--kind rfft,dct2,none --transport datatype", x, np.fft.rfft(scipy.fft.dct(x, axis=1), axis=0)),
    (4, "--grid 2x2 --threads 2 --effort measure --wisdom tuning.json", z, np.fft.fftn(z)),
]


@pytest.mark.parametrize(("ranks", "flags", "given", "expected"), TRANSFORMS)
def test_transform(tmp_path, ranks, flags, given, expected):
    np.save(tmp_path / "in.npy", given)
    run(f"weft transform in.npy out.npy {flags}", tmp_path, ranks)
    result = np.load(tmp_path / "out.npy")
    assert (result.shape, result.dtype) == (expected.shape, expected.dtype)
    assert np.linalg.norm(result - expected) < 20 * np.finfo(result.dtype).eps * np.linalg.norm(expected)
    assert (tmp_path / "tuning.json").exists() == ("--wisdom" in flags)


def test_bench(tmp_path):
    result = bench("weft bench --shape 8x6x4 --kind r2c --precision single --batch 3 --threads 2 "
                   "--grid 1x2 --transport alltoall --engine weft --device cpu --effort estimate", tmp_path, 2)
    assert_has(result, job="transform", shape="8x6x4", kind="r2c", precision="single", batch=3, ranks=2,
               grid="1x2", threads=2, transport="alltoall", engine="weft", device="cpu")
    assert 0 < result["min_ms"] <= result["median_ms"] <= result["max_ms"]
    assert all(result[key] >= 0 for key in ("copy_ms", "plan_ms", "sweeps", "workspace_bytes"))
    for job in ("transform", "convolve", "redistribute", "signal"):
        assert bench(f"weft bench --job {job} --shape 8x64 --threads 1", tmp_path)["job"] == job
    assert run("weft bench --shape 8 --precision double --runs 3", tmp_path).stdout


def test_plan(tmp_path):
    line = "weft plan --shape 64x64x64 --kind r2c --precision single --batch 2 --grid 8x8 --ranks 64"
    line += " --ranks-per-node 8 --rank 9 --threads 3 --transport p2p"
    assert run(line, tmp_path).stdout
    report = json.loads(run(f"{line} --json", tmp_path).stdout)
    assert_has(report, rank=9, ranks=64, grid=[8, 8], device="cpu", threads=3, engine="weft",
               transport="p2p", network_transport="p2p", pipeline_depth=1, kernel_variant=0)
    assert_has(report["input"], lower=[8, 8, 0], upper=[16, 16, 64], strides=[512, 64, 1], elements=8192)
    assert_has(report["output"], lower=[0, 8, 5], upper=[64, 16, 9], batch=2, batch_stride=2048, first_batch=0)
    # Scripts read these, though their values may change.
    assert {"problem", "workspace_bytes", "scratch_bytes", "largest_stage_bytes", "notes"} <= {*report}
    forward = report["programs"][0]
    assert {"name", "sweeps", "exchanges", "peers", "bytes_to_peers"} <= {*forward}
    assert {"description", "bytes", "sweeps", "messages", "milliseconds"} <= {*forward["steps"][0]}


def test_devices_help_and_version(tmp_path):
    assert "alltoall" in run("weft devices", tmp_path).stdout
    assert "alltoall" in run("weft devices --device cpu", tmp_path).stdout
    assert run("weft --version", tmp_path).stdout.startswith("weft ")
    assert "transform" in run("weft --help", tmp_path).stdout
    assert "--inverse" in run("weft transform -h", tmp_path).stdout


def test_variables_override_flags(tmp_path):
    line = "WEFT_THREADS=2 WEFT_ENGINE=weft WEFT_TRANSPORT=Pipelined WEFT_PIPELINE_DEPTH=3 WEFT_DEVICE=cpu"
    line += " WEFT_FIRST_SLAB=0 weft bench --shape 8x8x8 --threads 1 --engine mkl --transport p2p --device gpu"
    result = bench(line, tmp_path, 4)
    assert_has(result, threads=2, engine="weft", transport="pipelined", pipeline_depth=3, device="cpu", grid="1x4")
    assert bench("OMP_NUM_THREADS=3 WEFT_THREADS= weft bench --shape 8x8", tmp_path)["threads"] == 3
    plan = run("WEFT_FIRST_SLAB=false WEFT_LAST_SLAB=off weft plan --shape 8x8x8 --ranks 4 --json", tmp_path)
    assert json.loads(plan.stdout)["grid"] == [2, 2]
    result = bench("WEFT_RANKS_PER_NODE=2 weft bench --shape 8x8x8 --transport shared", tmp_path, 4)
    assert_has(result, transport="shared", network_transport="p2p")


def test_variables_of_the_tuner(tmp_path):
    line = "WEFT_EFFORT=patient WEFT_WISDOM=tuning.json WEFT_TIME_LIMIT=200 WEFT_WARMUP_RUNS=0 WEFT_TIMED_RUNS=1"
    line += " WEFT_TRANSPORTS=p2p,datatype WEFT_TUNE_KERNELS=no WEFT_KERNEL_CANDIDATES=2 WEFT_LOG=true"
    result = run(f"{line} weft bench --shape 8x8 --runs 1 --json", tmp_path, 2)
    assert result.stderr
    report = json.loads(result.stdout)["report"]
    assert (report["transport"] in ("p2p", "datatype"), report["kernel_variant"]) == (True, 0)
    assert "patient" in (tmp_path / "tuning.json").read_text()


def test_fallback_to_the_host(tmp_path):
    """The variables of GPUs have no effect here, but jobs that set them must run."""
    line = "WEFT_CACHE_DIR=cache WEFT_GPU_PLANES=cluster WEFT_CUDA_AWARE_MPI=no"
    line += "".join(f" WEFT_{name}_LIBRARY=missing.so" for name in ("NVRTC", "CUFFT", "NCCL", "NVSHMEM"))
    assert bench(f"{line} weft bench --shape 8x8 --device gpu", tmp_path)["device"] == "cpu"


@pytest.mark.parametrize(("line", "cause"), [
    ("weft transform missing.npy out.npy", "missing.npy"),
    ("weft bench --shape 8x8 --device gpu --require-device", ""),
    ("WEFT_DEVICE=gpu WEFT_REQUIRE_DEVICE=on weft bench --shape 8x8", ""),
    ("WEFT_MKL_LIBRARY=missing.so weft bench --shape 8x8 --engine mkl", "missing.so"),
    ("WEFT_FFTW_LIBRARY=missing.so WEFT_FFTWF_LIBRARY=missing.so weft bench --shape 8x8 --engine fftw", "missing.so"),
    *((f"WEFT_{name}=wrong weft bench --shape 8x8", f"WEFT_{name}")
      for name in ("TIME_LIMIT", "WARMUP_RUNS", "TIMED_RUNS", "KERNEL_CANDIDATES")),
])
def test_refusal_has_status_2(tmp_path, line, cause):
    message = run(line, tmp_path, status=2).stderr
    assert message
    assert cause in message
    assert not [*tmp_path.iterdir()]
