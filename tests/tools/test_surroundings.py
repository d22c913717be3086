"""The command on files, names and machines as other people have them."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from command import WEFT, refusal, transform, weft
from harness import assert_close, launch, random_array

SPELLINGS = ["float32", "<d", ">f", "|?", "bool", "b", "B", "<l", "uint16", "half", "F", "complex"]


@pytest.mark.parametrize("descr", SPELLINGS)
def test_every_spelling_of_a_type(descr):
    array = random_array((4, 6), descr)
    header = repr({"descr": descr, "fortran_order": False, "shape": array.shape}).encode()
    prefix = b"\x93NUMPY\1\0" + len(header).to_bytes(2, "little")
    Path("in.npy").write_bytes(prefix + header + array.tobytes())
    found = transform(None, "--kind", "c2c")
    assert_close(found, np.fft.fftn(np.load("in.npy").astype("c16")), found.dtype)


@pytest.mark.parametrize("name", ["out.mat:/x", "OUT.NC", "out.npz", "out.npy.gz"])
def test_name_of_another_format_is_refused(name):
    np.save("in.npy", np.ones(4))
    assert "only .npy, .raw and .h5" in refusal("transform", "in.npy", name)


def test_guessed_kind_gives_a_warning():
    field = random_array((6, 2))
    np.save("in.npy", np.fft.rfftn(field))
    arguments = ["--inverse", "--shape", "6x2"]
    assert "--kind r2c" in launch(WEFT, "transform", "in.npy", "out.npy", *arguments).stderr
    assert_close(transform(None, *arguments, "--kind", "r2c"), field)


def test_threads_name_their_limit():
    assert "from 1 to 4096, not '-1'" in refusal("plan", "--shape", "8", "--threads", "-1")


def test_plan_says_why_it_shows_no_saved_tuning():
    report = json.loads(weft("plan", "--shape", "8x8", "--wisdom", "saved.json", "--json"))
    assert "'saved.json' is not shown" in report["notes"][0]


@pytest.mark.parametrize(
    ("pattern", "replacement", "cause"),
    [
        ('"version": 1', '"version": "1"', "its version is not a number"),
        ('"engine": "weft"', '"engine": 3', "its 'engine' is not a name"),
        ('"kernel_variant"', '"other"', "it has no 'kernel_variant'"),
    ],
)
def test_damaged_tuning_is_described_in_plain_words(pattern, replacement, cause):
    bench = [WEFT, "bench", "--shape", "8", "--effort", "measure", "--wisdom", "saved.json"]
    launch(*bench)
    saved = Path("saved.json")
    saved.write_text(saved.read_text().replace(pattern, replacement))
    assert launch(*bench).stderr.endswith(cause + "\n")


def usage_of(*arguments):
    """The output and the peak bytes of a run."""
    words = [WEFT, *map(str, arguments)]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        text = process.stdout.read().decode()
        usage = os.wait4(process.pid, 0)[2]
    return text, usage.ru_maxrss * 1024


@pytest.mark.parametrize(
    ("arguments", "outcome"),
    [
        ("--shape 1099511627776 --ranks 1000000", "more than 32768 others"),
        ("--shape 1099511627776 --ranks 4096", "rank:      0 of 4096"),
        ("--shape 8x8 --ranks 2147483647", "give the ranks per node"),
        ("--shape 8x8 --ranks 2147483647 --ranks-per-node 64", "of 2147483647"),
        ("--shape 64x64x64x64x64x64x64x64 --ranks 720720", "give a grid"),
        ("--shape 8192x8192x8192 --ranks 720720", "rank:      0 of 720720"),
    ],
)
def test_plan_of_a_huge_job_stays_small(arguments, outcome):
    text, peak = usage_of("plan", *arguments.split())
    assert outcome in text
    assert peak < 200 << 20


@pytest.mark.parametrize(
    "variables",
    [
        {"SLURM_STEP_ID": "4294967290"},
        {"SLURM_STEP_ID": "0", "SLURM_STEP_NUM_TASKS": "1", "SLURM_PTY_PORT": "1"},
    ],
)
def test_shell_of_slurm_runs_alone(variables):
    job = {"SLURM_JOBID": "1", "SLURM_JOB_ID": "1", "SLURM_NODELIST": "localhost"}
    assert "0 of 1" in weft("plan", "--shape", "8", env=os.environ | job | variables)


def test_fftw_needs_only_the_precision_in_use():
    if "libfftw3" in weft("devices"):
        pytest.skip("FFTW is not installed")
    environment = os.environ | {"WEFT_FFTWF_LIBRARY": "missing.so"}
    bench = ["bench", "--shape", "8x8", "--engine", "fftw", "--json", "--precision"]
    assert json.loads(weft(*bench, "double", env=environment))["error"] < 1e-15
    assert "missing.so" in refusal(*bench, "single", env=environment)


@pytest.mark.parametrize(("batch", "grid"), [(1, [24]), (3, [3, 8])])
def test_automatic_grid_depends_on_the_batch(batch, grid):
    report = weft("plan", "--shape", "30x30", "--ranks", 24, "--batch", batch, "--json")
    assert json.loads(report)["grid"] == grid
