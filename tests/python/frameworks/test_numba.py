"""Numba's compiled functions as callbacks."""

import numpy as np
import pytest
from harness import assert_close, random_array

import weft

numba = pytest.importorskip("numba")


def plan_with(function, place="store", **fields):
    operations = weft.Operations(**{place: [weft.Callback(cpu=function, **fields)]})
    return weft.Plan(None, (6, 8), float, forward=operations)


@numba.cfunc(weft.numba_signature(complex, float))
def weighted(run):
    gain = numba.carray(run.user_data, 1, np.float64)[0]
    for i in range(run.count):
        column = run.index[1] + i * (run.axis == 1)
        run.output[i * run.output_stride] = gain * column * abs(run.input[i * run.input_stride])


def test_cfunc_sees_types_indices_and_user_data():
    x = random_array((6, 8))
    plan = plan_with(weighted, user_data=np.array([3.0]))
    assert_close(plan.forward(x), 3 * np.arange(5) * abs(np.fft.rfft2(x)))


def test_wrong_signatures():
    with pytest.raises(weft.InvalidArgumentError, match="numba_signature"):
        plan_with(numba.cfunc("float64(float64)")(lambda value: value))
    with pytest.raises(weft.InvalidArgumentError, match="signature is not from"):
        plan_with(weighted, output=complex)
    with pytest.raises(weft.InvalidArgumentError, match="takes float32, but gets complex128"):
        plan_with(numba.cfunc(weft.numba_signature("f4"))(lambda run: None))
