"""Bad files and arguments give one message that names the cause, status 2, and no output."""

import io
import os
from pathlib import Path

import numpy as np
import pytest
from command import refusal


def saved(array, save=np.save) -> bytes:
    buffer = io.BytesIO()
    save(buffer, array)
    return buffer.getvalue()


def with_header(text: str) -> bytes:
    return b"\x93NUMPY\2\0" + len(text).to_bytes(4, "little") + text.encode()


def with_shape(shape: str) -> bytes:
    return with_header(f"{{'descr': '<f8', 'fortran_order': False, 'shape': {shape}}}")


GOOD = saved(np.ones((4, 6)))
BAD_FILES = [
    ("is empty", b""),
    ("not a .npy file", b"1,2,3\n4,5,6\n"),
    ("truncated inside its header", GOOD[:4]),
    ("truncated inside its header", GOOD[:50]),
    ("needs 192 bytes of values, and it has 191", GOOD[:-1]),
    ("version 4.0", GOOD[:6] + b"\4" + GOOD[7:]),
    (".npz", saved(np.ones(3), np.savez)),
    (".npz", saved(np.ones(3), np.savez_compressed)),
    ("Python objects", saved(np.array([1, None]))),
    ("structured", saved(np.zeros(3, "f4,i4"))),
    ("strings", saved(np.array(["a"]))),
    ("dates", saved(np.zeros(3, "datetime64[s]"))),
    ("long double", saved(np.ones(3, np.longdouble))),
    ("long double", saved(np.ones(3, np.clongdouble))),
    ("0-d", saved(np.float64(1))),
    ("empty array", saved(np.ones((3, 0)))),
    ("more than 8 axes", saved(np.ones((1,) * 9))),
    ("64 KiB", with_header(" " * 65537)),
    ("overflows", with_shape("(4294967296, 4294967296)")),
    ("overflows", with_shape("(99999999999999999999,)")),
    ("damaged header", with_shape("(-1,)")),
    ("lacks shape", with_header("{'descr': '<f8', 'fortran_order': False}")),
]


@pytest.mark.parametrize(("cause", "content"), BAD_FILES, ids=[cause for cause, _ in BAD_FILES])
def test_bad_file(cause, content):
    Path("in.npy").write_bytes(content)
    Path("out.npy").write_bytes(b"precious")
    message = refusal("transform", "in.npy", "out.npy")
    assert "'in.npy'" in message
    assert cause in message


def test_shape_beyond_memory():
    header = with_shape("(8192, 8192, 16384)")
    Path("in.npy").write_bytes(header)
    try:
        os.truncate("in.npy", len(header) + 2**43)
    except OSError:
        pytest.skip("the file system takes no sparse file of 8 TiB")
    assert "does not fit in memory" in refusal("transform", "in.npy", "out.npy")
    Path("in.npy").unlink()


@pytest.mark.parametrize(
    ("ranks", "words", "cause"),
    [
        (1, "", "name a command"),
        (1, "transfrom real.npy out.npy", "unknown command 'transfrom'"),
        (1, "transform real.npy", "OUT is required"),
        (1, "transform real.npy out.npy --fast", "--fast"),
        (1, "transform missing.npy out.npy", "No such file"),
        (1, "transform folder out.npy", "directory"),
        (1, "transform pipe out.npy", "not a regular file"),
        (1, "transform real.npy folder", "directory"),
        (1, "transform real.npy pipe", "not a regular file"),
        (1, "transform real.npy missing/out.npy", "No such file"),
        (1, "transform real.npy out.npy --kind dct5", "unknown --kind"),
        (1, "transform real.npy out.npy --kind fft,fft,fft", "names 3 axes"),
        (1, "transform real.npy out.npy --kind rfft,rfft", "more than one rfft"),
        (1, "transform real.npy out.npy --norm unit", "unknown norm"),
        (1, "transform real.npy out.npy --shape 4x7", "does not fit"),
        (1, "transform complex.npy out.npy --kind r2c", "is complex"),
        (1, "transform complex.npy out.npy --kind r2c --inverse", "needs --shape"),
        (1, "transform complex.npy out.npy --kind r2c --inverse --shape 4x12", "does not fit"),
        (1, "transform real.npy out.npy --grid 2x3", "grid"),
        (1, "transform real.npy out.npy --threads 0", "--threads takes an integer"),
        (1, "transform real.npy out.npy --transport pigeon", "unknown transport"),
        (1, "bench", "needs --shape"),
        (1, "bench --shape 4x", "positive integers"),
        (1, "bench --shape 4x0", "positive integers"),
        (1, "bench --shape 4x-4", "positive integers"),
        (1, "bench --shape 1e3", "positive integers"),
        (1, "bench --shape 4294967296x4294967296", "overflows"),
        (1, "bench --shape 100000x100000x100000", "does not fit in memory"),
        (1, "bench --shape 8 --batch 1.5", "--batch takes an integer"),
        (1, "bench --shape 8 --job sort", "unknown job"),
        (1, "bench --shape 8 --precision half", "unknown precision"),
        (1, "bench --shape 4x4x4 --job signal", "ROWSxSAMPLES"),
        (1, "bench --shape 1x4 --kind dct1", "dct1"),
        (1, "plan --shape 8x8 --ranks 0", "--ranks takes an integer"),
        (1, "plan --shape 8x8 --ranks 2 --rank 2", "rank"),
        (2, "transform missing.npy out.npy", "No such file"),
        (2, "transform real.npy missing/out.npy", "No such file"),
        (3, "transform real.npy out.npy --grid 2", "grid"),
        (3, "bench --shape many", "positive integers"),
    ],
)
def test_bad_arguments(ranks, words, cause):
    np.save("real.npy", np.ones((4, 6)))
    np.save("complex.npy", np.ones((4, 6), complex))
    Path("folder").mkdir()
    os.mkfifo("pipe")
    assert cause in refusal(*words.split(), ranks=ranks)


def test_required_gpu_is_missing(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert "GPU" in refusal("bench", "--shape", "8", "--device", "gpu", "--require-device")
