"""What a Python function may do as a callback."""

import os
import signal

import numpy as np
import pytest
from harness import assert_close, random_array

import weft


def plan_with(function, place="load", length=4, **fields):
    operations = weft.Operations(**{place: [weft.Callback(cpu=function, **fields)]})
    return weft.Plan(None, length, float, forward=operations)


def fill_and_report(run):
    run.output[:] = 2 * run.input
    return 0


def double_in_output(run):
    run.output[:] *= 2


def clear_first(run):
    run.output[0] = 0


@pytest.mark.parametrize(
    ("function", "mean"),
    [
        (lambda run: 2 * run.input, 8),
        (lambda run: list(2 * run.input), 8),
        (lambda run: 3, 12),
        (lambda run: np.multiply(run.input, 2, out=run.output), 8),
        (lambda run: None, 4),
        (fill_and_report, 8),
        (double_in_output, 8),
        (clear_first, 3),
    ],
)
def test_ways_to_give_values(function, mean):
    assert plan_with(function).forward(np.ones(4))[0] == mean


def test_store_returns_another_type():
    plan = plan_with(lambda run: abs(run.input), "store", output=float)
    assert plan.forward(np.ones(4)).tolist() == [4, 0, 0]


def test_store_sees_the_destination():
    def add(run):
        run.output[:] += run.input

    plan = plan_with(add, "store")
    assert plan.forward(np.ones(4), np.ones(3, complex)).tolist() == [5, 1, 1]
    assert plan.forward(np.ones(4)).tolist() == [4, 0, 0]


@pytest.mark.parametrize(
    ("cause", "function", "fields"),
    [
        ("broadcast", lambda run: np.ones(7), {}),
        ("complex128", lambda run: 1j * run.input, {}),
        ("neither filled", lambda run: None, {"place": "store", "output": float}),
    ],
)
def test_values_that_do_not_fit(cause, function, fields):
    with pytest.raises(weft.CallbackError, match=cause):
        plan_with(function, **fields).forward(np.ones(4))


def test_input_is_read_only():
    def change(run):
        run.input[:] = 0

    source = np.ones(4)
    with pytest.raises(weft.CallbackError, match="read-only") as raised:
        plan_with(change).forward(source)
    assert isinstance(raised.value.__cause__, ValueError)
    assert source.tolist() == [1, 1, 1, 1]


def test_runs_may_be_kept():
    kept, source = [], np.arange(4.0)
    plan_with(kept.append).forward(source)
    source[:] = 9
    assert np.concatenate([run.input for run in kept]).tolist() == [0, 1, 2, 3]


def test_interrupt_and_exit_pass_through():
    def interrupt(run):
        os.kill(os.getpid(), signal.SIGINT)
        while True:
            pass

    def leave(run):
        raise SystemExit(3)

    with pytest.raises(KeyboardInterrupt):
        plan_with(interrupt).forward(np.ones(4))
    with pytest.raises(SystemExit):
        plan_with(leave).forward(np.ones(4))


def test_callback_cannot_call_its_own_plan():
    plan = plan_with(lambda run: plan.forward(np.ones(4)))
    with pytest.raises(weft.CallbackError, match="the plan that runs it"):
        plan.forward(np.ones(4))


@pytest.mark.parametrize("function", [0, -1, True, "name"])
def test_neither_function_nor_address(function):
    with pytest.raises(TypeError, match="function or its address"):
        plan_with(function)


@pytest.mark.parametrize(
    "factors",
    [
        random_array((6,), ">f8"),
        random_array((6,))[::-1],
        np.frombuffer(bytearray(b"\0" + random_array((6,)).tobytes()), offset=1),
    ],
    ids=["big-endian", "reversed", "misaligned"],
)
def test_unusual_factors_are_read_at_every_call(factors):
    plan = weft.Plan(None, 6, float, forward=weft.Operations(load=[weft.Multiply(factors)]))
    for _ in range(2):
        assert_close(plan.forward(np.ones(6)), np.fft.rfft(factors))
        factors += 1


@pytest.mark.parametrize(
    ("cause", "operation"),
    [("dtype bool", weft.Multiply(np.ones(6, bool))), ("machine's order", weft.Convert(">i2"))],
)
def test_unusable_dtypes_are_named(cause, operation):
    with pytest.raises(weft.InvalidArgumentError, match=cause):
        weft.Plan(None, 6, float, forward=weft.Operations(load=[operation]))
