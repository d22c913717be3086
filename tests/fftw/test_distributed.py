"""FFTW-MPI's refusals and wisdom, and what libweft_fftw plans although FFTW does not."""

from ctypes import byref, c_ssize_t
from pathlib import Path

import mpi4py
import numpy as np
import pytest
from harness import assert_close, random_array
from library import (
    BACKWARD,
    ESTIMATE,
    FORWARD,
    PATIENT,
    TRANSPOSED_IN,
    TRANSPOSED_OUT,
    WISDOM_ONLY,
    Library,
    integers,
)

mpi4py.rc.thread_level = "funneled"
from mpi4py import MPI  # noqa: E402

comm = MPI.COMM_WORLD
fftw = Library()
world = comm.py2f()
last = comm.rank == comm.size - 1


def sizes(*values):
    return map(c_ssize_t, values)


def ranges(query, *arguments):
    """The number of elements, and this rank's slices of the two sides."""
    found = [*sizes(0, 0, 0, 0)]
    elements = query(*arguments, *map(byref, found))
    rows, first_row, columns, first_column = (number.value for number in found)
    return elements, slice(first_row, first_row + rows), slice(first_column, first_column + columns)


def plan_many(shape, source, target, flags=ESTIMATE, block=0, name="dft", sign=(FORWARD,)):
    problem = len(shape), integers(*shape, kind=c_ssize_t), *sizes(1, block, 0)
    return getattr(fftw, f"mpi_plan_many_{name}_f03")(*problem, source, target, world, *sign, flags)


def gathered(part):
    return np.concatenate(comm.allgather(part))


def check_plane(plan, source, target, shape=(8, 6)):
    _, rows, _ = ranges(fftw.mpi_local_size_2d_transposed_f03, *sizes(*shape), world)
    whole = random_array(shape, "c16")
    source[: whole[rows].size] = whole[rows].ravel()
    fftw.mpi_execute_dft(plan, source, target)
    assert_close(gathered(target[: whole[rows].size]), np.fft.fft2(whole).ravel())


@pytest.mark.parametrize("n", [30, 45, 4096, 26])
def test_a_real_line_has_the_layout_of_its_half_spectrum(n):
    whole = random_array((n,))
    line = c_ssize_t(n // 2 + 1)
    elements, before, after = ranges(fftw.mpi_local_size_1d_f03, line, world, FORWARD, 0)
    assert ranges(fftw.mpi_local_size_1d_f03, line, world, BACKWARD, 0)[1:] == (after, before)
    array = np.zeros(elements, "c16")
    own = whole[2 * before.start : 2 * before.stop]
    array.view("f8")[: own.size] = own
    fftw.execute(plan_many([n], array, array, name="dft_r2c", sign=()))
    assert_close(gathered(array[: after.stop - after.start]), np.fft.rfft(whole))
    fftw.execute(plan_many([n], array, array, name="dft_c2r", sign=()))
    assert_close(gathered(array.view("f8")[: own.size]), n * whole)


@pytest.mark.parametrize("shape", [(7, 1, 4), (1, 7, 4), (1, 1), (2, 5)])
def test_short_axes_are_transposed_as_the_manual_says(shape):
    whole = random_array(shape, "c16")
    extents = len(shape), integers(*shape, kind=c_ssize_t)
    elements, rows, columns = ranges(fftw.mpi_local_size_transposed_f03, *extents, world)
    array = np.zeros(elements, "c16")
    array[: whole[rows].size] = whole[rows].ravel()
    fftw.execute(plan_many(shape, array, array, TRANSPOSED_OUT))
    expected = np.fft.fftn(whole).swapaxes(0, 1)
    assert_close(gathered(array[: expected[columns].size]), expected.ravel())


def test_ranks_may_differ_in_whether_they_work_in_place():
    a, b = np.zeros((2, 48), "c16")
    for plan in (plan_many([8, 6], a, b), plan_many([8, 6], a, a if last else b)):
        check_plane(plan, a, b)
        check_plane(plan, a, b if last else a)


def test_plans_share_a_workspace_that_is_large_enough():
    def workspaces():
        lines = Path("/proc/self/maps").read_text().splitlines()
        return len({line.split()[4] for line in lines if "weft" in line and "rw-s" in line})

    a = np.zeros(1 << 18, "c16")
    before = workspaces()
    plans = [plan_many([400, 400], a, a)]
    one = workspaces() - before
    plans += [plan_many([400, 400], a, a, sign=(BACKWARD,)), plan_many([8, 6], a, a)]
    assert workspaces() - before == one > 0
    plans += [plan_many([512, 512], a, a)]
    assert workspaces() - before == 2 * one
    fftw.destroy_plan(plans.pop(0))
    check_plane(plans[1], a, a)
    check_plane(plans[2], a, a, (512, 512))
    for plan in plans:
        fftw.destroy_plan(plan)
    assert workspaces() == before


def test_a_plan_outlives_its_communicator():
    copy = comm.Dup()
    a = np.zeros(48, "c16")
    plan = fftw.mpi_plan_dft_2d_f03(*sizes(8, 6), a, a, copy.py2f(), FORWARD, ESTIMATE)
    copy.Free()
    check_plane(plan, a, a)


@pytest.mark.parametrize(
    ("words", "arguments"),
    [
        ("blocks of 2 do not cover 80", {"shape": [80, 6], "block": 2}),
        ("size 0 (on rank", {"shape": [8, 0 if last else 6]}),
        ("the ranks disagree", {"shape": [8, 5 if last else 6]}),
        ("the ranks disagree", {"shape": [8, 6], "flags": TRANSPOSED_OUT * last}),
        ("cannot be transposed", {"shape": [8], "flags": TRANSPOSED_OUT}),
        ("complex side", {"shape": [8, 6], "flags": TRANSPOSED_IN, "name": "dft_r2c", "sign": ()}),
        ("no wisdom", {"shape": [8, 7], "flags": WISDOM_ONLY}),
    ],
)
def test_every_rank_gets_a_null_plan_and_the_reason(words, arguments, capfd):
    assert not plan_many(source=None, target=None, **arguments)
    assert words in capfd.readouterr().err


def test_wisdom_is_gathered_and_broadcast():
    a = np.zeros(64, "c16")

    def known():
        return [bool(fftw.plan_dft_1d(2 + r, a, a, 1, WISDOM_ONLY)) for r in range(comm.size)]

    fftw.mpi_cleanup()
    fftw.plan_dft_1d(2 + comm.rank, a, a, 1, 0)
    fftw.mpi_gather_wisdom_f03(world)
    assert all(known()) == (comm.rank == 0)
    fftw.mpi_broadcast_wisdom_f03(world)
    assert all(known())
    if comm.rank == 0:
        fftw.forget_wisdom()
    fftw.mpi_broadcast_wisdom_f03(world)
    assert not any(known())


def test_wisdom_keeps_the_transport_that_patience_found(monkeypatch, capfd):
    def report_with(transport):
        fftw.forget_wisdom()
        entry = text.splitlines()[1].split(b" ")
        entry[3] = transport
        assert fftw.import_wisdom_from_string(text.replace(text.splitlines()[1], b" ".join(entry)))
        check_plane(plan_many([8, 6], a, a, PATIENT | WISDOM_ONLY), a, a)
        return comm.bcast(capfd.readouterr().err)

    monkeypatch.setenv("WEFT_LOG", "1")
    fftw.mpi_cleanup()
    a = np.zeros(48, "c16")
    check_plane(plan_many([8, 6], a, a, PATIENT), a, a)
    assert "tuned over" in comm.bcast(capfd.readouterr().err)
    text = fftw.export_wisdom_to_string()
    report = report_with(b"datatype")
    assert "datatype" in report
    assert "tuned over" not in report
    assert "nccl" not in report_with(b"nccl")

    if last:
        fftw.forget_wisdom()
    assert not plan_many([8, 6], a, a, PATIENT | WISDOM_ONLY)
