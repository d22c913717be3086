"""Distributed transforms. Each rank checks its own part against the whole."""

import json
import signal

import numpy as np
import pytest
import scipy.fft
from harness import assert_part_close, random_array
from mpi4py import MPI

import weft

comm = MPI.COMM_WORLD
SHAPE = (7, 6, 10)


def filled(plan, whole):
    local = plan.make_input()
    local[...] = whole[..., *plan.input_layout.box.slices]
    return local


def test_half_complex_and_hartley_kinds_on_fftws_split():
    options = {"kinds": "dht,hc2r,r2hc", "grid": (comm.size,), "split_rule": "fftw"}
    layouts = weft.plan_layouts(comm, SHAPE, "f8", **options)
    plan = weft.Plan(comm, SHAPE, "f8", **options)
    assert (layouts.input, layouts.output) == (plan.input_layout, plan.output_layout)
    assert layouts.input.box == weft.split_box(SHAPE, layouts.grid, comm.rank, "fftw")
    assert layouts.input.box.upper[0] == min(7, (comm.rank + 1) * -(-7 // comm.size))

    whole = random_array(SHAPE)
    modes = np.fft.fft(whole, axis=0)
    x = modes.real - modes.imag
    zero = np.zeros_like(x[:, :1])
    modes = x[:, :4] + 1j * np.concatenate([zero, x[:, :3:-1], zero], axis=1)
    modes = np.fft.rfft(np.fft.irfft(modes, axis=1, norm="forward"))
    expected = np.concatenate([modes.real, modes.imag[..., 4:0:-1]], axis=2)
    assert_part_close(plan.forward(filled(plan, whole)), expected, plan.output_layout)
    assert plan.wavenumbers(2).tolist() == [0, 1, 2, 3, 4, 5, 4, 3, 2, 1]


@pytest.mark.parametrize("in_place", [False, True])
@pytest.mark.parametrize("dtype", ["f4", "f8", "c8", "c16"])
@pytest.mark.parametrize("shape", [SHAPE, (2, 2, 3), (48,)])
def test_forward_and_backward(shape, dtype, in_place):
    whole = random_array(shape, dtype)
    plan = weft.Plan(comm, shape, dtype, in_place=in_place, norm="ortho")
    local = filled(plan, whole)
    spectrum = plan.forward(local)
    numpy = np.fft.fftn if whole.dtype.kind == "c" else np.fft.rfftn
    assert_part_close(spectrum, numpy(whole, norm="ortho"), plan.output_layout)
    assert np.shares_memory(local, spectrum) == (in_place and local.size * spectrum.size > 0)
    assert_part_close(plan.backward(spectrum), whole, plan.input_layout)


def test_kinds_batch_and_layout_of_another_plan():
    whole = random_array((3, *SHAPE))
    other = weft.Plan(comm, SHAPE, float, batch=3)
    plan = weft.Plan(comm, SHAPE, float, kinds="dct2,none,dst1", batch=3, output=other.input_layout)
    assert (plan.kinds, plan.output_layout) == (("dct2", "none", "dst1"), other.input_layout)
    expected = scipy.fft.dst(scipy.fft.dct(whole, axis=1), type=1)
    assert_part_close(plan.forward(filled(plan, whole)), expected, plan.output_layout)


def test_separate_arrays():
    whole = random_array((2, *SHAPE))
    apart = weft.Placement(separate=True)
    plan = weft.Plan(comm, SHAPE, float, batch=2, input=apart, output=apart)
    spectra = plan.forward([entry[plan.input_layout.box.slices].copy() for entry in whole])
    assert_part_close(np.array(spectra), np.fft.rfftn(whole, axes=(1, 2, 3)), plan.output_layout)


def test_view_of_a_larger_array_passes_without_a_copy():
    whole = random_array(SHAPE, "c16").copy("F")
    box = weft.split_box(SHAPE, (1, 1, comm.size), comm.size - 1 - comm.rank)
    plan = weft.Plan(comm, SHAPE, complex, input=weft.Placement(box=box, strides=(1, 7, 42)))
    out = plan.make_output()
    assert plan.forward(whole[box.slices], out) is out
    assert_part_close(out, np.fft.fftn(whole), plan.output_layout)


def test_wavenumbers_and_weights():
    plan = weft.Plan(comm, SHAPE, float)
    rows, _, columns = plan.output_layout.box.slices
    assert plan.wavenumbers(0).tolist() == [0, 1, 2, 3, -3, -2, -1][rows]
    assert plan.weights(-1).tolist() == [1, 2, 2, 2, 2, 1][columns]
    assert plan.output_shape == (7, 6, 6)


@pytest.mark.parametrize("own_memory", [False, True])
def test_workspaces(own_memory):
    whole = random_array(SHAPE)
    plan = weft.Plan(comm, SHAPE, float, defer_workspace=True)
    if own_memory:
        plan.set_workspace(weft.Workspace.wrap(np.empty(plan.buffer_workspace_bytes, np.uint8)))
    else:
        plan.set_workspace(weft.Workspace(comm, plan.workspace_bytes))
    for user in (plan, weft.Plan(comm, SHAPE, float, workspace=plan.workspace)):
        assert_part_close(
            user.forward(filled(user, whole)), np.fft.rfftn(whole), user.output_layout
        )


def test_tuning_and_reports(tmp_path):
    path = comm.bcast(tmp_path / "wisdom.json")
    tuning = weft.Tuning("measure", path, timed_runs=1, transports=["alltoall"])
    plan = weft.Plan(comm, SHAPE, float, tuning=tuning, threads=1)
    plan.forward(plan.make_input(), time_stages=True)
    assert comm.rank > 0 or json.loads(path.read_text())
    assert plan.report()["ranks"] == comm.size
    assert "7x6x10" in str(plan.report())
    assert weft.dry_run((64, 64, 64), float, ranks=6, grid=(2, 3))["grid"] == [2, 3]


def read_only(array):
    view = array.view()
    view.flags.writeable = False
    return view


@pytest.mark.parametrize(
    ("cause", "spoil"),
    [
        ("dtype float32, but the plan needs float64", lambda x, y: (x.astype("f4"), y)),
        ("dtype >f8", lambda x, y: (x.astype(">f8"), y)),
        ("has shape", lambda x, y: (x[:, 1:], y)),
        ("byte strides", lambda x, y: (x.copy("F"), y)),
        ("byte strides", lambda x, y: (x, y[::-1])),
        ("read-only", lambda x, y: (x, read_only(y))),
        ("not list", lambda x, y: (x.tolist(), y)),
    ],
)
def test_wrong_array_on_one_rank_raises_on_all(cause, spoil):
    plan = weft.Plan(comm, SHAPE, float)
    arrays = plan.make_input(), plan.make_output()
    with pytest.raises(weft.InvalidArgumentError, match=cause):
        plan.forward(*(spoil(*arrays) if comm.rank == comm.size - 1 else arrays))
    assert not plan.forward(*arrays).any()


def test_in_place_array_without_room_is_refused():
    plan = weft.Plan(comm, SHAPE, float, in_place=True)
    with pytest.raises(ValueError, match="room for"):
        plan.output_view(np.zeros(plan.input_layout.shape))


@pytest.mark.parametrize(
    ("error", "cause", "arguments", "options"),
    [
        (TypeError, "communicator or None", (SHAPE, SHAPE, float), {}),
        (TypeError, "integer", (comm, (4.0, 4), float), {}),
        (ValueError, "not int32", (comm, SHAPE, "i4"), {}),
        (ValueError, "4x0", (comm, (4, 0), float), {}),
        (TypeError, "unknown option 'treads'", (comm, SHAPE, float), {"treads": 2}),
        (TypeError, "'batch' cannot be 'two'", (comm, SHAPE, float), {"batch": "two"}),
        (TypeError, "weft.Tuning", (comm, SHAPE, float), {"tuning": "measure"}),
        (ValueError, "unknown norm", (comm, SHAPE, float), {"norm": "unit"}),
        (ValueError, "communicator", (MPI.COMM_NULL, SHAPE, float), {}),
    ],
)
def test_wrong_plans(error, cause, arguments, options):
    with pytest.raises(error, match=cause):
        weft.Plan(*arguments, **options)


def test_signal_on_one_rank_ends_tuning_on_all():
    tuning = weft.Tuning("patient", time_limit=10**6, timed_runs=10**6)
    outer = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    comm.Barrier()
    # The timer counts this process's own work, so it cannot go off before planning has begun.
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.1 if comm.rank == 0 else 0)
    try:
        with pytest.raises(KeyboardInterrupt):
            weft.Plan(comm, (64, 64, 64), complex, tuning=tuning)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, outer)


def test_halves_with_a_limit_and_a_narrow_exchange():
    whole = random_array((24, 20, 32))
    options = {"workspace_limit": "32KiB", "exchange_precision": "single", "transport": "p2p"}
    plan = weft.Plan(comm, whole.shape, float, norm="ortho", **options)
    assert plan.workspace_bytes <= 32768
    plan.start(filled(plan, whole))
    while not plan.progress():
        pass
    spectrum = plan.finish()
    expected = np.fft.rfftn(whole, norm="ortho")[plan.output_layout.box.slices]
    error = comm.allreduce(abs(spectrum - expected).max(initial=0), MPI.MAX)
    assert error < 1e-6
    assert (error > 1e-10) == (comm.size > 1)

    twice = weft.Convolution(comm, SHAPE, float, [weft.Scale(2)], norm="ortho")
    twice.start(filled(twice, np.ones(SHAPE)))
    assert_part_close(twice.finish(), np.full(SHAPE, 2.0), twice.output_layout)
