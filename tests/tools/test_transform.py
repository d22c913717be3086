"""`weft transform` gives what NumPy and SciPy give."""

from pathlib import Path

import numpy as np
import pytest
import scipy.fft
from command import transform, weft
from harness import assert_close, random_array

REAL_TYPES = ["i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8"]
TRIGONOMETRIC = [f"{family}{number}" for family in ("dct", "dst") for number in (1, 2, 3, 4)]


def along_axes(array: np.ndarray, kinds: list[str], norm: str = "backward") -> np.ndarray:
    for axis, kind in sorted(enumerate(kinds), key=lambda pair: pair[1] != "rfft"):
        if kind in TRIGONOMETRIC:
            array = getattr(scipy.fft, kind[:3])(array, int(kind[3]), axis=axis, norm=norm)
        elif kind != "none":
            array = getattr(np.fft, kind)(array, axis=axis, norm=norm)
    return array


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize(
    "dtype",
    ["?"] + [byte_order + code for code in [*REAL_TYPES, "c8", "c16"] for byte_order in "<>"],
)
def test_every_dtype_and_order(dtype, order):
    array = np.asarray(random_array((5, 4, 6), dtype), order=order)
    numpy = np.fft.fftn if array.dtype.kind == "c" else np.fft.rfftn
    exact = numpy(array.astype(np.result_type(array, np.float64)))
    assert_close(transform(array), exact, numpy(array).dtype)


def test_every_half_precision_value():
    halves = np.arange(2**16, dtype=np.uint16).view(np.float16)
    np.testing.assert_array_equal(transform(halves, "--kind", "none"), halves.astype(np.float32))


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_format_versions_and_trailing_bytes(version):
    array = random_array((3, 7))
    with Path("in.npy").open("wb") as file:
        np.lib.format.write_array(file, array, version)
        file.write(b"more")
    assert_close(transform(None), np.fft.rfftn(array))


def test_header_from_python_2():
    header = b'{"shape":(2L,2L),u"fortran_order":False,"descr":"<f8"}\n'
    Path("in.npy").write_bytes(b"\x93NUMPY\1\0%c\0" % len(header) + header + np.ones(4).tobytes())
    assert transform(None).tolist() == [[4, 0], [0, 0]]


@pytest.mark.parametrize(
    ("ranks", "shape", "dtype", "order", "options"),
    [
        (1, (1,), "f8", "C", []),
        (1, (2, 1, 3, 2, 2, 1, 3, 4), "c16", "F", []),
        (1, (70001,), "f4", "C", ["--threads", "2"]),
        (2, (16, 96, 90), "f8", "C", []),
        (2, (1000,), "c16", "C", []),
        (2, (1, 1, 1), "f8", "C", []),
        (2, (3, 40000), ">i2", "F", ["--transport", "alltoall"]),
        (3, (7, 5, 11), "c16", "F", []),
        (3, (2, 2, 3), "f8", "C", []),
        (3, (131,), "f8", "C", []),
        (3, (6, 4, 5, 3), "c8", "C", ["--grid", "1x3"]),
    ],
)
def test_shapes_on_several_ranks(ranks, shape, dtype, order, options):
    array = np.asarray(random_array(shape, dtype), order=order)
    expected = (np.fft.fftn if array.dtype.kind == "c" else np.fft.rfftn)(array)
    assert_close(transform(array, *options, ranks=ranks), expected)


@pytest.mark.parametrize(("ranks", "shape"), [(1, (4, 6, 9)), (2, (16, 96, 90)), (3, (5, 7))])
def test_inverse_real_ignores_what_numpy_ignores(ranks, shape):
    spectrum = random_array((*shape[:-1], shape[-1] // 2 + 1), "c16")
    result = transform(spectrum, "--inverse", "--shape", "x".join(map(str, shape)), ranks=ranks)
    assert_close(result, np.fft.irfftn(spectrum, shape, range(len(shape))))


@pytest.mark.parametrize("norm", ["backward", "ortho", "forward"])
@pytest.mark.parametrize(
    "kinds", ["fft,fft,fft", "rfft,none,fft", "dct1,rfft,dst3", "dst2,dct4,none"]
)
def test_norms_and_mixed_kinds(kinds, norm):
    array = random_array((6, 5, 4))
    spectrum = along_axes(array, kinds.split(","), norm)
    assert_close(transform(array, "--kind", kinds, "--norm", norm), spectrum)
    back = transform(spectrum, "--kind", kinds, "--norm", norm, "--inverse", "--shape", "6x5x4")
    assert_close(back, array, "c16" if kinds == "fft,fft,fft" else "f8")


def test_norm_none_scales_neither_way():
    array = random_array((3, 4), "c16")
    assert_close(transform(array, "--norm", "none"), np.fft.fftn(array))
    assert_close(transform(array, "--norm", "NONE", "--inverse"), 12 * np.fft.ifftn(array))


@pytest.mark.parametrize("dtype", ["f4", "c16"])
@pytest.mark.parametrize("kind", TRIGONOMETRIC)
def test_one_kind_for_all_axes(kind, dtype):
    array = random_array((5, 4, 3), dtype)
    assert_close(transform(array, "--kind", kind), along_axes(array, [kind] * 3))


def test_nan_spreads_and_is_no_error():
    array = random_array((4, 6))
    array[1, 2] = np.nan
    assert np.isnan(transform(array)).all()


def test_awkward_names():
    np.save("-my field é.npy", np.ones(4))
    output = "a spectrum " * 22
    weft("transform", "--", "-my field é.npy", output)
    assert np.load(output).tolist() == [4, 0, 0]
