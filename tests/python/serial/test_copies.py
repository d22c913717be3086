"""Plans of one process can be copied and pickled."""

import copy
import pickle

import numpy as np
import pytest
from harness import assert_close, random_array

import weft

WAYS = [copy.copy, copy.deepcopy, lambda plan: pickle.loads(pickle.dumps(plan))]
X = random_array((4, 6))


def doubled(run):
    return 2 * run.input


@pytest.mark.parametrize("twin", WAYS)
def test_every_kind_of_plan(twin):
    load = weft.Operations(load=[weft.Callback(cpu=doubled)])
    plan = weft.Plan(None, X.shape, float, norm="ortho", forward=load, defer_workspace=True)
    assert_close(twin(plan).forward(X), 2 * np.fft.rfft2(X, norm="ortho"))

    spectrum = np.fft.rfft2(X)
    plan = weft.Convolution(None, X.shape, float, [weft.Multiply(X)], domain="physical")
    assert_close(twin(plan).execute(spectrum), X.size * np.fft.rfft2(X * X))

    plan = weft.Redistribution(None, X.shape, float, None, weft.Placement(order=(1, 0)))
    assert twin(plan).forward(X).strides == (8, 32)

    ring = np.array([0.0, 1, 2, 0])
    twin(weft.Halo(None, 2, float, 1, periodic_axes=0)).fill(ring)
    assert ring.tolist() == [2, 1, 2, 1]


def test_only_a_shallow_copy_shares_the_factors():
    factors = np.ones(4)
    plan = weft.Plan(None, 4, float, forward=weft.Operations(load=[weft.Multiply(factors)]))
    shallow, deep = copy.copy(plan), copy.deepcopy(plan)
    factors *= 2
    assert (shallow.forward(np.ones(4))[0], deep.forward(np.ones(4))[0]) == (8, 4)


def test_addresses_are_not_pickled():
    load = [weft.Callback(cpu=doubled, user_data=X.ctypes.data)]
    with pytest.raises(TypeError, match="by address"):
        pickle.dumps(weft.Plan(None, 4, float, forward=weft.Operations(load=load)))
