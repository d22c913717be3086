"""An in-place plan writes beyond its array only into padding."""

import numpy as np
import pytest
from harness import assert_close, random_array

import weft


@pytest.fixture(params=["numpy", "torch"])
def xp(request):
    return pytest.importorskip(request.param)


@pytest.mark.parametrize("n", [8, 1024])
@pytest.mark.parametrize(
    "cut",
    [
        lambda zeros, n: zeros((3, n))[0],
        lambda zeros, n: zeros((3, n))[1],
        lambda zeros, n: zeros((3, n))[2],
        lambda zeros, n: zeros((2, 3, n))[0, 2],
        lambda zeros, n: zeros((2 * n,)).reshape(2, n)[0],
        lambda zeros, n: zeros((3 * n + 5,))[:n],
        lambda zeros, n: zeros((n,)),
    ],
)
def test_arrays_without_padding_are_refused(xp, cut, n):
    plan = weft.Plan(None, n, float, in_place=True)
    with pytest.raises(weft.InvalidArgumentError, match="16 bytes beyond the array"):
        plan.forward(cut(lambda shape: xp.zeros(shape, dtype=xp.float64), n))


@pytest.mark.parametrize("n", [8, 1024])
@pytest.mark.parametrize(
    "cut",
    [
        lambda plan, xp, n: plan.make_input(xp),
        lambda plan, xp, n: plan.make_input(xp)[...],
        lambda plan, xp, n: plan.input_view(xp.zeros(4 * n, dtype=xp.float64)),
        lambda plan, xp, n: xp.zeros(n + 2, dtype=xp.float64)[:n],
        lambda plan, xp, n: xp.zeros((3, n + 2), dtype=xp.float64)[0, :n],
        lambda plan, xp, n: xp.zeros((3, n + 4), dtype=xp.float64)[1, :n],
        lambda plan, xp, n: xp.zeros(3 * n + 6, dtype=xp.float64).reshape(3, -1)[0, :n],
        lambda plan, xp, n: xp.zeros(n // 2 + 1, dtype=xp.complex128).view(xp.float64)[:n],
    ],
)
def test_padded_arrays_work(xp, cut, n):
    plan = weft.Plan(None, n, float, in_place=True, norm="backward")
    array, values = cut(plan, xp, n), random_array((n,))
    array[...] = xp.asarray(values)
    spectrum = plan.forward(array)
    assert_close(np.asarray(spectrum), np.fft.rfft(values))
    assert_close(np.asarray(plan.backward(spectrum)), values)


def test_padded_fields_of_one_array():
    plan = weft.Plan(None, (4, 6), float, in_place=True)
    fields = random_array((2, 4, 8))
    before = fields.copy()
    assert_close(plan.forward(fields[0, :, :6]), np.fft.rfft2(before[0, :, :6]))
    assert (fields[1] == before[1]).all()


def test_a_plan_of_one_direction_that_may_overwrite_its_source():
    shape = (40, 40, 48)
    plan = weft.Plan(None, shape, "float64", direction="backward", overwrite_source=True)
    assert plan.workspace_bytes == 0
    field = random_array(shape, "float64")
    spectrum = np.ascontiguousarray(np.fft.rfftn(field, norm="forward"))
    assert_close(plan.backward(spectrum), field)
    with pytest.raises(ValueError, match="backward direction only"):
        plan.forward(field)
    spectrum.flags.writeable = False
    with pytest.raises(ValueError, match="source is read-only"):
        plan.backward(spectrum)
