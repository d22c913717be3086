"""Redistribution, halos, copies and the sparse all-to-all."""

import numpy as np
import pytest
from mpi4py import MPI
from numpy.testing import assert_array_equal

import weft

comm = MPI.COMM_WORLD
SHAPE = (4, 6, 10)
RAMP = np.arange(240).reshape(SHAPE)


@pytest.mark.parametrize("in_place", [False, True])
@pytest.mark.parametrize("dtype", ["c16", "u2", "S3", "i1,f8"])
def test_transpose(dtype, in_place):
    whole = RAMP.astype(dtype)
    sides = [weft.pencil(SHAPE, comm.size, axis, comm.rank, contiguous=True) for axis in (2, 0)]
    plan = weft.Redistribution(comm, SHAPE, dtype, *sides, in_place=in_place)
    local = plan.make_input()
    local[...] = whole[sides[0].box.slices]
    moved = plan.forward(local)
    assert_array_equal(moved, whole[sides[1].box.slices], strict=True)
    assert moved.strides[0] == moved.itemsize
    plan.start(moved, direction="backward")
    assert_array_equal(plan.finish(), whole[sides[0].box.slices], strict=True)


def test_halo_fill_and_sum():
    halo = weft.Halo(comm, SHAPE, float, (3, 1, 0), periodic_axes=(0, 1))
    array, own = halo.make_input(), halo.interior_layout.box
    halo.interior(array)[...] = RAMP[own.slices]
    halo.fill(array)
    i, j, k = np.ogrid[halo.input_layout.box.slices]
    assert_array_equal(array, RAMP[i % 4, j % 6, k])

    array[...] = 1
    halo.start_sum(array)
    halo.finish()
    copies = np.zeros(SHAPE)
    np.add.at(copies, (i % 4, j % 6, k), 1)
    assert_array_equal(halo.interior(array), comm.allreduce(copies)[own.slices])


@pytest.mark.parametrize("whole", [RAMP, np.stack([RAMP, -RAMP]).astype("f4")])
def test_scatter_copy_and_gather(whole):
    root = comm.size - 1
    rows, columns = (weft.split_box(SHAPE, grid, comm.rank) for grid in [comm.size, (1, comm.size)])
    part = np.zeros(whole.shape[:-3] + rows.shape, whole.dtype)
    weft.scatter(comm, whole if comm.rank == root else None, part, rows)
    assert_array_equal(part, whole[..., *rows.slices])

    other = np.zeros(whole.shape[:-3] + columns.shape, whole.dtype, order="F")
    weft.copy_array(comm, part, rows, other, columns)
    assert_array_equal(other, whole[..., *columns.slices])
    assert_array_equal(
        weft.gather(comm, other, columns, root), whole if comm.rank == root else None
    )
    with pytest.raises(ValueError, match="its box has"):
        weft.gather(comm, part if comm.rank > 0 else part[..., 1:], rows)


@pytest.mark.parametrize("algorithm", ["nbx", "pcx", "rsx"])
def test_sparse(algorithm):
    sparse = weft.SparseAlltoall(comm, "i4", algorithm=algorithm)
    right, left = (comm.rank + 1) % comm.size, (comm.rank - 1) % comm.size
    messages = [(right, np.full(comm.rank + 1, comm.rank, "i4")), (right, []), (right, [7, 8])]
    expected = [left] * (left + 1) + [7, 8]
    assert sparse.exchange(iter(messages)).tolist() == expected
    assert sparse.arrivals == [(left, left + 1), (left, 2)]
    assert sparse.exchange(messages, out=np.zeros(9, "i4")).tolist() == expected
    assert sparse.exchange({}).size == 0

    rooms = []
    sparse.exchange_each(messages, lambda _, size: rooms.append(np.empty(size, "i4")) or rooms[-1])
    assert np.concatenate(rooms).tolist() == expected


def test_sparse_with_a_datatype_leaves_out_its_gaps():
    first_only = MPI.INT.Create_resized(0, 8).Commit()
    sparse = weft.SparseAlltoall(comm, "i4,i4", datatype=first_only)
    received = sparse.exchange({comm.rank: [(1, 2), (3, 4)]}, out=np.zeros(2, "i4,i4"))
    first_only.Free()
    assert received.tolist() == [(1, 0), (3, 0)]


def test_sparse_faults_raise_on_all_ranks():
    sparse = weft.SparseAlltoall(comm, "i4")
    with pytest.raises(weft.InvalidArgumentError, match="dtype float64"):
        sparse.exchange({0: np.ones(2, "f8" if comm.rank == 0 else "i4")})
    with pytest.raises(weft.InvalidArgumentError):
        sparse.exchange({0: [1, 2]}, out=np.zeros(1, "i4"))
    with pytest.raises(weft.Error, match="room for only 1"):
        sparse.exchange_each({0: [1, 2]}, lambda *_: np.zeros(1, "i4"))
    assert sparse.exchange({comm.rank: [5]}).tolist() == [5]
