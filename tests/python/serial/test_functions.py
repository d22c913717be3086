"""The one- and two-dimensional functions, the helpers, `out` and the backend."""

import inspect

import numpy as np
import pytest
import scipy.fft
import scipy.signal
from harness import assert_close, random_array

import weft

FOURIER = ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"]
ONE_AXIS = [*FOURIER, "dct", "idct", "dst", "idst"]


def sample(name, shape, dtype="f8"):
    real = name.startswith(("rfft", "ihfft"))
    return random_array(shape, dtype if real else np.promote_types(dtype, "c8"))


def test_every_function_has_the_parameters_of_scipy():
    backends = {"register_backend", "set_backend", "set_global_backend", "skip_backend"}
    for name in set(scipy.fft.__all__) - backends:
        expected = inspect.signature(getattr(scipy.fft, name)).parameters.values()
        own = inspect.signature(getattr(weft, name)).parameters.values()
        assert [(p.name, p.default) for p in own if p.name != "out"] == [
            (p.name, p.default) for p in expected
        ], name


@pytest.mark.parametrize("name", ONE_AXIS)
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_one_axis(name, dtype):
    for x in sample(name, (6, 7, 3), dtype), random_array((6, 7, 3), dtype).T:
        for n in None, 1, 4, 5, 12:
            for axis, norm in (0, None), (1, "ortho"), (-1, "forward"):
                expected = getattr(scipy.fft, name)(x, n=n, axis=axis, norm=norm)
                # The second call takes the shortcut.
                for _ in range(2):
                    assert_close(getattr(weft, name)(x, n=n, axis=axis, norm=norm), expected)


@pytest.mark.parametrize("name", [name + "2" for name in FOURIER])
def test_two_axes(name):
    x = sample(name, (3, 6, 7))
    for arguments in {}, {"s": (4, 9)}, {"axes": (2, 0), "norm": "ortho"}:
        expected = getattr(scipy.fft, name)(x, **arguments)
        assert_close(getattr(weft, name)(x, **arguments), expected)


def test_shortcuts_tell_calls_apart():
    x = random_array((4, 4))
    misaligned = np.frombuffer(b"\0" + x.tobytes(), offset=1).reshape(4, 4)
    for array in [x, x.T, x.astype("i8"), x.astype(">f8"), x[::-1], misaligned] * 2:
        assert_close(weft.rfft(array), scipy.fft.rfft(array))
    weft.fft(x, 4)
    with pytest.raises(TypeError):
        weft.fft(x, 4.0)
    with pytest.raises(ValueError, match="data points"):
        weft.fft(x, -1)


@pytest.mark.parametrize("name", ["fft", "ifft", "rfft", "irfft", "ihfft", "hfft", "dct", "irfftn"])
@pytest.mark.parametrize("dtype", ["f4", "c16", "i2", ">f8"])
def test_one_call_serves_other_shapes_and_strides(name, dtype):
    whole = random_array((9, 24), "f8" if dtype == "c16" and name in ("rfft", "ihfft") else dtype)
    views = [whole, whole[:5, :7], whole.T, whole[::2, 1::3], whole[::-1], whole[:1], whole[:0]]
    views += [
        whole[:, :2],
        whole[:, :1],
        np.broadcast_to(whole[0], (3, 24)),
        whole[0],
        whole[1, :9],
    ]
    for x in views * 2:
        try:
            expected = getattr(scipy.fft, name)(x)
        except ValueError:
            with pytest.raises(ValueError, match="number of data points"):
                getattr(weft, name)(x)
        else:
            if x.shape[-1] > 1 or name != "irfftn":
                assert_close(getattr(weft, name)(x), expected)


def test_many_axes():
    x = random_array((2,) * 10)
    assert_close(weft.rfft(x, axis=4), scipy.fft.rfft(x, axis=4))
    with pytest.raises(ValueError, match="the limit is 8"):
        weft.fftn(x)


@pytest.mark.parametrize("name", ["fft", "irfft", "ihfft", "dct"])
def test_out(name):
    x = sample(name, (4, 6))
    expected = getattr(scipy.fft, name)(x)
    for out in [np.zeros_like(expected), np.zeros_like(expected, order="F")] * 2:
        out[...] = 0
        assert getattr(weft, name)(x, out=out) is out
        assert_close(out, expected)


def test_out_may_overlap_the_input():
    values = random_array((20,), "c16")
    for shift in 0, 3, 0, 3:
        room = values.copy()
        weft.fft(room[:16], out=room[shift : shift + 16])
        assert_close(room[shift : shift + 16], np.fft.fft(values[:16]))
    for n in 4, 4, 100:
        square = random_array((n, n), "c16")
        expected = np.fft.fft(square.T)
        assert_close(weft.fft(square.T, out=square), expected)
        rows = square.view(float)[:, : 2 * n - 2]
        expected = np.fft.rfft2(rows)
        assert_close(weft.rfft2(rows, out=square), expected)


@pytest.mark.parametrize(
    ("cause", "out"),
    [
        (r"shape \(5,\)", np.zeros(5, complex)),
        ("float64", np.zeros(4)),
        ("read-only", np.broadcast_to(0j, 4)),
        ("not list", [0] * 4),
    ],
)
def test_wrong_out(cause, out):
    weft.fft(np.ones(4), out=np.zeros(4, complex))
    with pytest.raises(weft.InvalidArgumentError, match=cause):
        weft.fft(np.ones(4), out=out)


def test_fast_lengths():
    assert [weft.next_fast_len(n) for n in (0, 1, 11, 13, 1001, 1024)] == [0, 1, 12, 14, 1008, 1024]
    assert [weft.next_fast_len(n, real=True) for n in (1, 3, 15, 243)] == [1, 4, 16, 250]
    assert [weft.prev_fast_len(n) for n in (1, 11, 1023)] == [1, 10, 1008]
    assert 10**15 < weft.next_fast_len(10**15 + 1) < 1.001e15
    with pytest.raises(ValueError, match="target"):
        weft.next_fast_len(-1)


def test_frequencies_and_shifts():
    assert weft.fftfreq(5, 0.1).tolist() == [0, 2, 4, -4, -2]
    assert weft.rfftfreq(4).tolist() == [0, 0.25, 0.5]
    x = random_array((4, 5, 3))
    for axes in None, 1, (0, -1):
        assert (weft.fftshift(x, axes) == np.fft.fftshift(x, axes)).all()
        assert (weft.ifftshift(x.tolist(), axes) == np.fft.ifftshift(x, axes)).all()


def test_workers():
    with weft.set_workers(3):
        assert weft.get_workers() == 3
    assert weft.get_workers() == weft.Plan(None, 1, float).report()["threads"]


def plans_made_by(work):
    weft.clear_plan_cache()
    work()
    return weft._core.plan_cache_size()[0]


def test_hankel_transform():
    a = np.exp(-(np.logspace(-2, 2, 32) ** 2))
    offset = weft.fhtoffset(0.3, 0.5)
    assert_close(weft.fht(a, 0.3, 0.5, offset), scipy.fft.fht(a, 0.3, 0.5, offset))
    assert plans_made_by(lambda: weft.ifht(a, 0.3, 0.5)) == 2


def test_backend():
    x = random_array((100,))
    with scipy.fft.set_backend(weft):
        assert plans_made_by(lambda: scipy.signal.fftconvolve(x, x)) == 2
        assert np.allclose(scipy.signal.fftconvolve(x, x), np.convolve(x, x))


@pytest.mark.parametrize(
    "call",
    [
        lambda: scipy.fft.fft(np.ones(4, np.longdouble)),
        lambda: scipy.fft.fftn(np.ones((2,) * 9)),
        lambda: scipy.fft.dct(np.ones(4, complex), orthogonalize=True),
    ],
)
def test_backend_declines(call):
    expected = call()
    with scipy.fft.set_backend(weft):
        assert plans_made_by(call) == 0
        assert_close(call(), expected)


class Foreign:
    """An array of a library that has only DLPack."""

    def __init__(self, array):
        self.__dlpack_device__, self.array = array.__dlpack_device__, array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)

    def __array_namespace__(self):
        return self

    def from_dlpack(self, array):
        return Foreign(array)


def test_dlpack():
    x = random_array((4, 6))
    assert_close(weft.rfft2(Foreign(x)).array, np.fft.rfft2(x))
    assert_close(weft.Plan(None, (4, 6), float).forward(Foreign(x)).array, np.fft.rfft2(x))
