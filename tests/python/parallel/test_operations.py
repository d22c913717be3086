"""Operations and callbacks inside transforms and convolutions."""

import ctypes

import numpy as np
import pytest
from harness import assert_part_close, random_array
from mpi4py import MPI

import weft

comm = MPI.COMM_WORLD
SHAPE = (6, 5, 8)


def run_on_part(plan, whole):
    local = plan.make_input()
    local[...] = whole[..., *plan.input_layout.box.slices]
    return plan.execute(local) if isinstance(plan, weft.Convolution) else plan.forward(local)


def test_spectrometer():
    pairs = random_array((4, *SHAPE, 2), "u1")
    samples = pairs.view([("real", "u1"), ("imag", "u1")])[..., 0]
    window = np.hanning(8)
    load = [weft.Convert("complex-uint8", 128), weft.Scale(0.5), weft.MultiplyAxis(2, window)]
    load += [weft.Multiply(window), weft.Centre()]
    store = [weft.SquaredMagnitude(), weft.SumBatch(2)]
    plan = weft.Plan(comm, SHAPE, complex, batch=4, forward=weft.Operations(load=load, store=store))
    axes = (1, 2, 3)
    signal = (pairs - 128.0) @ [1, 1j] * 0.5 * window**2
    spectra = np.fft.fftshift(np.fft.fftn(signal, axes=axes), axes)
    expected = (abs(spectra) ** 2).reshape(2, 2, *SHAPE).sum(1)
    assert_part_close(run_on_part(plan, samples), expected, plan.output_layout)


def test_convolution_reads_its_factors_at_every_call():
    whole, factors = random_array(SHAPE, "c16"), random_array(SHAPE, "c16", seed=1)
    own = factors[weft.Plan(comm, SHAPE, complex).output_layout.box.slices]
    plan = weft.Convolution(comm, SHAPE, complex, [weft.Multiply(own)], norm="backward")
    for _ in range(2):
        expected = np.fft.ifftn(np.fft.fftn(whole) * factors)
        assert_part_close(run_on_part(plan, whole), expected, plan.output_layout)
        factors *= 1j


def test_factors_of_the_wrong_shape_are_refused_on_all_ranks():
    shape = (8,) if comm.rank > 0 else (2, 2, 2)
    with pytest.raises(weft.InvalidArgumentError, match=r"shape \(2, 2, 2\)"):
        weft.Convolution(comm, SHAPE, complex, [weft.Multiply(np.ones(shape, complex))])


def test_python_callbacks_change_type_and_see_indices():
    def widen(run):
        run.output[:] = run.input

    def weigh(run):
        last = run.index[2] + (run.axis == 2) * np.arange(len(run.input))
        run.output[:] = run.input.real * last

    whole = random_array(SHAPE, "i4")
    operations = weft.Operations(
        load=[weft.Callback(cpu=widen, input="i4")], store=[weft.Callback(cpu=weigh, output=float)]
    )
    plan = weft.Plan(comm, SHAPE, float, forward=operations, threads=2)
    expected = np.fft.rfftn(whole).real * np.arange(5)
    assert_part_close(run_on_part(plan, whole), expected, plan.output_layout)


def test_product_of_two_fields_in_physical_space():
    def multiply(run):
        run.output[0] = run.input[0] * run.input[1]

    fields = random_array((2, *SHAPE))
    product = weft.Callback(cpu=multiply, input_fields=2, output_fields=1)
    plan = weft.Convolution(comm, SHAPE, float, [product], domain="physical", batch=2, norm="ortho")
    spectra = np.fft.rfftn(fields, axes=(1, 2, 3), norm="ortho")
    expected = np.fft.rfftn(fields[0] * fields[1], norm="ortho")[np.newaxis]
    assert_part_close(run_on_part(plan, spectra), expected, plan.output_layout)


def test_c_function_by_address():
    class Run(ctypes.Structure):
        _fields_ = (
            ("input", ctypes.POINTER(ctypes.c_double)),
            ("input_stride", ctypes.c_int64),
            ("output", ctypes.POINTER(ctypes.c_double)),
            ("output_stride", ctypes.c_int64),
            ("count", ctypes.c_int64),
        )

    @ctypes.CFUNCTYPE(None, ctypes.POINTER(Run))
    def square(pointer):
        run = pointer.contents
        for i in range(run.count):
            run.output[i * run.output_stride] = run.input[i * run.input_stride] ** 2

    whole = random_array(SHAPE)
    load = [weft.Callback(cpu=ctypes.cast(square, ctypes.c_void_p).value)]
    plan = weft.Plan(comm, SHAPE, float, forward=weft.Operations(load=load))
    assert_part_close(run_on_part(plan, whole), np.fft.rfftn(whole**2), plan.output_layout)


def test_raw_load_takes_any_array():
    def load(run):
        run.output[:] = reversed_part[-1 - np.array(run.offsets)]

    whole = random_array(SHAPE)
    operations = weft.Operations(load=[weft.Callback(cpu=load, raw=True)])
    plan = weft.Plan(comm, SHAPE, float, forward=operations)
    reversed_part = whole[plan.input_layout.box.slices].ravel()[::-1].copy()
    assert_part_close(plan.forward(reversed_part), np.fft.rfftn(whole), plan.output_layout)


def test_callback_that_raises_on_one_rank_raises_on_all():
    def fail(run):
        run.output[:] = run.input
        if comm.rank == 0:
            raise KeyError("no such filter")

    plan = weft.Plan(comm, SHAPE, float, forward=weft.Operations(load=[weft.Callback(cpu=fail)]))
    with pytest.raises(weft.CallbackError, match="no such filter"):
        plan.forward(plan.make_input())


def test_each_direction_has_its_own_sides():
    whole = random_array((4, *SHAPE), "c16")
    summed = weft.Operations(store=[weft.SumBatch(4)])
    plan = weft.Plan(comm, SHAPE, complex, batch=4, backward=summed, norm="backward")
    spectra = run_on_part(plan, whole)
    assert_part_close(plan.backward(spectra), whole.sum(0, keepdims=True), plan.input_layout)
    with pytest.raises(weft.InvalidArgumentError, match="has shape"):
        plan.backward(spectra, plan.make_input())

    plan = weft.Plan(comm, SHAPE, complex, batch=4, forward=summed, norm="backward")
    assert_part_close(plan.backward(spectra), whole, plan.input_layout)


def test_factors_have_the_batch_before_its_sum():
    def plan_with(entries):
        factors = np.arange(entries, dtype=float).reshape(-1, 1, 1, 1)
        store = [weft.Multiply(factors), weft.SumBatch(2)]
        return weft.Plan(comm, SHAPE, complex, batch=4, forward=weft.Operations(store=store))

    with pytest.raises(weft.InvalidArgumentError, match="does not broadcast"):
        plan_with(2)
    plan, whole = plan_with(4), random_array((4, *SHAPE), "c16")
    expected = np.fft.fftn([whole[1], 2 * whole[2] + 3 * whole[3]], axes=(1, 2, 3))
    assert_part_close(run_on_part(plan, whole), expected, plan.output_layout)


def test_interrupt_in_one_callback_reaches_all_ranks():
    def interrupt(run):
        if comm.rank == 0:
            raise KeyboardInterrupt

    operations = weft.Operations(load=[weft.Callback(cpu=interrupt)])
    plan = weft.Plan(comm, SHAPE, float, forward=operations)
    with pytest.raises(KeyboardInterrupt):
        plan.forward(plan.make_input())
