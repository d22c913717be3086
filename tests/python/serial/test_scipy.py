"""The plain-array functions agree with scipy.fft."""

import numpy as np
import pytest
import scipy.fft
from harness import assert_close, random_array, random_scipy_call

import weft

FUNCTIONS = [
    "fftn",
    "ifftn",
    "rfftn",
    "irfftn",
    "hfftn",
    "ihfftn",
    "dctn",
    "idctn",
    "dstn",
    "idstn",
]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_random_calls(name):
    for seed in range(150):
        array, arguments = random_scipy_call(name, seed)
        print(seed, array.shape, array.strides, array.dtype, arguments)
        before = array.copy()
        expected = getattr(scipy.fft, name)(array, **arguments)
        assert_close(getattr(weft, name)(array, **arguments), expected)
        np.testing.assert_array_equal(array, before)


@pytest.mark.parametrize("name", FUNCTIONS[6:])
def test_orthogonalize_is_independent_of_the_norm(name):
    for seed in range(60):
        array, arguments = random_scipy_call(name, seed)
        for orthogonalize in (False, True):
            arguments["orthogonalize"] = orthogonalize
            # SciPy ignores the argument for complex values.
            expected = getattr(scipy.fft, name)(array.real, **arguments)
            if np.iscomplexobj(array):
                expected = expected + 1j * getattr(scipy.fft, name)(array.imag, **arguments)
            assert_close(getattr(weft, name)(array, **arguments), expected)


@pytest.mark.parametrize(
    "array",
    [
        [[1, 2, 3], [4, 5, 6]],
        np.broadcast_to(np.arange(5.0), (3, 5)),
        np.lib.stride_tricks.sliding_window_view(random_array((20,)), 8),
        np.frombuffer(b"\0" + random_array((6,)).tobytes(), offset=1),
        np.array([(1, 2.5), (3, 4.5)], "i1,f8")["f1"],
    ],
    ids=["list", "broadcast", "overlapping", "misaligned", "field"],
)
def test_unusual_arrays(array):
    assert_close(weft.rfftn(array), scipy.fft.rfftn(np.array(array)))


def test_nothing_to_transform():
    assert weft.rfftn(np.ones((0, 8), "f4"), axes=1).shape == (0, 5)
    assert weft.fftn(np.ones((2, 2)), axes=()).tolist() == [[1, 1], [1, 1]]
    assert weft.fftn(np.ones(0), s=3).tolist() == [0, 0, 0]


@pytest.mark.parametrize(
    ("error", "cause", "call"),
    [
        (TypeError, "real values", lambda: weft.rfftn(np.ones(4, complex))),
        (TypeError, "double precision", lambda: weft.fftn(np.ones(4, np.longdouble))),
        (TypeError, "numbers", lambda: weft.fftn(["a"])),
        (ValueError, "repeated", lambda: weft.fftn(np.ones((2, 2)), axes=(0, -2))),
        (ValueError, "out of bounds", lambda: weft.fftn(np.ones(2), axes=1)),
        (ValueError, "same length", lambda: weft.fftn(np.ones((2, 2)), s=(2, 2), axes=0)),
        (ValueError, "cannot transform", lambda: weft.fftn(np.ones((2, 0)))),
        (ValueError, "cannot transform", lambda: weft.irfftn(np.ones(1))),
        (ValueError, "norm", lambda: weft.fftn(np.ones(2), norm="none")),
        (ValueError, "type", lambda: weft.dctn(np.ones(2), type=5)),
        (ValueError, "dct1", lambda: weft.dctn(np.ones(1), type=1)),
        (ValueError, "workers", lambda: weft.fftn(np.ones(2), workers=0)),
    ],
)
def test_refusals(error, cause, call):
    with pytest.raises(error, match=cause):
        call()
