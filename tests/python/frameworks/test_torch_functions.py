"""The functions under PyTorch's derivatives, vmap and compiler."""

from functools import partial

import numpy as np
import pytest
import scipy.fft
from cases import KINDS, ON_GPU, calls
from harness import assert_close, random_array

import weft

torch = pytest.importorskip("torch")


def tensor(array, **options):
    return torch.tensor(array, device="cuda" if ON_GPU else "cpu", **options)


def values(result):
    return result.detach().cpu().resolve_conj().numpy()


@pytest.mark.parametrize(("name", "options"), KINDS)
def test_values_and_derivatives(name, options):
    for array, arguments in calls(name, options):
        function, x = partial(getattr(weft, name), **arguments), tensor(array, requires_grad=True)
        expected = getattr(scipy.fft, name)(array, **arguments)
        for source in x, x.detach(), x.detach():
            assert_close(values(function(source)), expected)
        assert torch.autograd.gradcheck(function, x, check_forward_ad=True, fast_mode=ON_GPU)
        assert torch.autograd.gradgradcheck(function, x, fast_mode=ON_GPU)


def test_lazy_views_integers_and_out():
    array = random_array((6, 5, 8), "c8")
    view = tensor(array).permute(2, 0, 1)
    assert_close(values(weft.fftn(view)), scipy.fft.fftn(array.transpose(2, 0, 1)))
    assert_close(values(weft.fftn(view.conj())), scipy.fft.fftn(array.transpose(2, 0, 1).conj()))
    assert weft.rfftn(tensor([0, 1, 2]), s=4).tolist() == [3, -2 - 1j, 1]
    out = tensor(np.zeros_like(array))
    assert weft.fft(tensor(array), out=out) is out
    assert_close(values(out), scipy.fft.fft(array))
    assert weft.fftshift(tensor([0, 1, 2])).tolist() == [2, 0, 1]
    assert weft.fftfreq(4, xp=torch).tolist() == [0, 0.25, -0.5, -0.25]


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_half_precision_is_converted(dtype):
    x = tensor([1, 2, 3, 4], dtype=getattr(torch, dtype), requires_grad=True)
    assert weft.rfft(x.detach()).tolist() == [10, -2 + 2j, -2]
    assert weft.rfft(x).dtype == torch.complex64
    weft.rfft(x)[0].real.backward()
    assert x.grad.tolist() == [1, 1, 1, 1]


def test_no_grad_and_inference_mode():
    x = tensor(np.ones(4), requires_grad=True)
    for mode in torch.no_grad, torch.inference_mode:
        with mode():
            result = weft.fft(x)
        assert (result.requires_grad, result[0].item()) == (False, 4)


def energy(x, fft=weft):
    return fft.irfft2(fft.rfft2(x).abs() ** 2, s=x.shape[-2:]).sin().sum()


def test_vmap_and_torch_func():
    x = tensor(random_array((4, 3, 5)))
    assert_close(values(torch.vmap(weft.dct, 1)(x)), scipy.fft.dct(values(x).swapaxes(0, 1)))
    func = torch.func
    for transformation in (
        lambda f: torch.vmap(func.grad(f)),
        lambda f: func.grad(lambda y: torch.vmap(f)(y).sum()),
        func.hessian,
    ):
        expected = transformation(partial(energy, fft=torch.fft))(x)
        torch.testing.assert_close(transformation(energy)(x), expected)


@pytest.mark.parametrize("dynamic", [False, True])
def test_compile(dynamic):
    compiled = torch.compile(energy, fullgraph=True, dynamic=dynamic)
    for shape in (4, 6), (3, 7):
        x = tensor(random_array(shape), requires_grad=True)
        own, expected = compiled(x), energy(x, torch.fft)
        torch.testing.assert_close(own, expected)
        torch.testing.assert_close(torch.autograd.grad(own, x), torch.autograd.grad(expected, x))


def test_operator_is_well_formed():
    x = tensor(random_array((3, 5)), requires_grad=True)
    weft.rfft(x)
    step = "rfft", False, [1], 5, "ortho", 0, 0
    assert set(torch.library.opcheck(torch.ops.weft.transform, (x, *step)).values()) == {"SUCCESS"}
    assert weft.rfft(torch.ones(3, 5, device="meta")).shape == (3, 3)
