"""PyTorch tensors on the host."""

import numpy as np
import pytest
from harness import assert_close, random_array

import weft

torch = pytest.importorskip("torch")


def test_functions_return_tensors():
    array = random_array((6, 5, 8), "c8")
    lazy_view = torch.from_numpy(array).permute(2, 0, 1).conj()
    assert_close(weft.fftn(lazy_view).numpy(), np.fft.fftn(array.transpose(2, 0, 1).conj()))
    assert weft.rfftn(torch.arange(3), s=4).tolist() == [3, -2 - 1j, 1]


@pytest.mark.parametrize("in_place", [False, True])
def test_plan_takes_tensors(in_place):
    array = random_array((4, 3, 5))
    plan = weft.Plan(None, array.shape, torch.float64, in_place=in_place)
    tensor = plan.make_input(torch)
    tensor[...] = torch.from_numpy(array)
    spectrum = plan.forward(tensor)
    assert_close(spectrum.numpy(), np.fft.rfftn(array))
    assert (spectrum.data_ptr() == tensor.data_ptr()) == in_place


def test_gradients_are_not_dropped_silently():
    with pytest.raises(ValueError, match="detach"):
        weft.fftn(torch.ones(4, requires_grad=True))
