"""One argument is spoiled on one rank: all ranks get the right result, or the same error."""

import os
import random

import numpy as np
import pytest
from harness import random_array
from mpi4py import MPI

import weft

comm = MPI.COMM_WORLD
SHAPE = (7, 6, 10)
WHOLE = random_array(SHAPE)
GUARD = 0xA5
FIRST_SEED = int(os.environ.get("WEFT_TEST_SEED", 0))
SEEDS = range(FIRST_SEED, FIRST_SEED + int(os.environ.get("WEFT_TEST_SEEDS", 120)))

# None of these is a valid choice that would change a result.
JUNK = ["junk", "\udc80", 2.5, -7, 2**70, object(), [[1], 2], {"a": 1}, np.ones((2, 2)), 1j, len]


class Case:
    """Hands out arguments, of which it spoils one, and arrays with guard bytes around them."""

    def __init__(self, seed, count=0):
        self.random = random.Random(seed)
        self.victim = self.random.randrange(count) if count else -1
        self.spoils = self.random.randrange(comm.size) == comm.rank
        self.count = 0
        self.blocks = []

    def is_due(self):
        self.count += 1
        return self.spoils and self.count - 1 == self.victim

    def value(self, right, *wrong):
        return self.random.choice(JUNK + 3 * list(wrong)) if self.is_due() else right

    def options(self, **right):
        given = {key: self.value(value) for key, value in right.items()}
        return given | {"no_such_option": 1} if self.is_due() else given

    def guarded(self, values, offset=64, strides=None):
        block = np.full(2 * values.nbytes + 256, GUARD, np.uint8)
        array = np.ndarray(values.shape, values.dtype, block, offset, strides)
        array[...] = values
        self.blocks.append((block, (values.shape, values.dtype, offset, strides)))
        return array

    def array(self, values, strides=None):
        if not self.is_due():
            return self.guarded(values, strides=strides)
        frozen = self.guarded(values, strides=strides)
        frozen.flags.writeable = False
        spoiled = [
            frozen,
            self.guarded(values, 65, strides),
            self.guarded(values.astype(values.dtype.newbyteorder())),
            self.guarded(np.zeros(values.shape, "i8")),
            self.guarded(np.zeros(values.shape, "f4")),
            self.guarded(values[..., :-1]),
            self.guarded(values.T).T,
            self.guarded(values[::-1])[::-1],
            self.guarded(values.ravel()[:-1]),
            values.astype(object),
            self.random.choice(JUNK),
        ]
        return self.random.choice(spoiled)

    def side(self, layout, dtype, whole=None):
        values = np.zeros(layout.shape, dtype) if whole is None else whole[layout.box.slices]
        return self.array(values, [values.itemsize * step for step in layout.strides])

    def guards_are_intact(self):
        for block, (shape, dtype, offset, strides) in self.blocks:
            elements = np.ndarray(shape, (np.void, dtype.itemsize), block, offset, strides)
            elements[...] = np.void(bytes([GUARD]) * dtype.itemsize)
        return all((block == GUARD).all() for block, _ in self.blocks)


def call_options(case):
    return case.options(user_data=None, stream=None)


def transform(case):
    plan = weft.Plan(
        comm,
        case.value(SHAPE, (7, 0, 10), (7, 2**70, 10), (7.0, 6, 10)),
        case.value(float, int, ">f8", object),
        **case.options(norm="ortho", kinds="fft", grid=comm.size, tuning=weft.Tuning(), input=None),
    )
    source = case.side(plan.input_layout, float, WHOLE)
    out = plan.forward(source, case.side(plan.output_layout, complex), **call_options(case))
    return out, np.fft.rfftn(WHOLE, norm="ortho")[plan.output_layout.box.slices]


def in_place(case):
    plan = weft.Plan(comm, SHAPE, float, in_place=True)
    source = plan.make_input()
    source[...] = WHOLE[plan.input_layout.box.slices]
    source = case.value(source, source.copy(), source[::-1], source.astype("f4"))
    return plan.forward(source), np.fft.rfftn(WHOLE)[plan.output_layout.box.slices]


def convolution(case):
    factors = case.array(np.full((7, 1, 1), 2.0))
    operations = [case.value(weft.Multiply(factors)), weft.Scale("2.5" if case.is_due() else 2.5)]
    options = case.options(domain="spectral", norm="backward", forward=weft.Operations())
    plan = weft.Convolution(comm, SHAPE, float, case.value(operations), **options)
    out = plan.execute(case.side(plan.input_layout, float, WHOLE), **call_options(case))
    return out, 5 * WHOLE[plan.output_layout.box.slices]


def redistribution(case):
    rows, columns = (weft.pencil(SHAPE, comm.size, axis, comm.rank) for axis in (2, 0))
    plan = weft.Redistribution(
        comm,
        case.value(SHAPE),
        case.value(float, object, "S0"),
        case.value(rows, weft.Box((0, 0), (1, 1, 1)), weft.Placement(box=3)),
        case.value(columns, weft.Placement(box=columns.box, strides=(1, 1, 1))),
        **case.options(transport="alltoall", workspace=None, defer_workspace=True),
    )
    workspace = weft.Workspace(comm, case.value(1 << 16, 0), device=case.value("cpu"))
    plan.set_workspace(case.value(workspace, None))
    arrays = case.side(plan.input_layout, float, WHOLE), case.side(plan.output_layout, float)
    plan.start(*arrays, **case.options(direction="forward"))
    return plan.finish(), WHOLE[columns.box.slices]


def halo(case):
    options = case.options(periodic_axes=(0, 1, 2), interior=None)
    plan = weft.Halo(comm, case.value(SHAPE), case.value(float), case.value(1), **options)
    box = plan.input_layout.box
    expected = np.pad(WHOLE, 1, "wrap")[box.lower[0] + 1 : box.upper[0] + 1]
    array = case.array(np.pad(expected[1:-1, 1:-1, 1:-1], 1))
    plan.fill(array, **call_options(case))
    return array, expected


def copies(case):
    box = weft.split_box(SHAPE, comm.size, comm.rank)
    whole = weft.gather(comm, case.array(WHOLE[box.slices]), case.value(box), case.value(0))
    part, moved = case.array(np.zeros(box.shape)), case.array(np.zeros(box.shape))
    weft.scatter(comm, case.value(whole), part, case.value(box))
    weft.copy_array(comm, part, case.value(box), moved, case.value(box))
    return moved, WHOLE[box.slices]


def sparse(case):
    exchanger = weft.SparseAlltoall(comm, case.value(np.int64, object), algorithm=case.value("nbx"))
    peer = case.value((comm.rank + 1) % comm.size, comm.size, 2**40)
    message = [1.5, 2] if case.is_due() else [comm.rank, 2]
    messages = [peer, message] if case.is_due() else [(peer, message)]
    received = exchanger.exchange(messages, case.array(np.zeros(2, np.int64)))
    return received, np.array([(comm.rank - 1) % comm.size, 2])


def devices(case):
    weft.capabilities(comm, case.value("cpu"))
    return np.array(weft.initialize_device(comm, case.value("cpu")) == "cpu"), np.array(True)


def outcome(job, case):
    try:
        result, expected = job(case)
    except Exception as error:
        return type(error), str(error)
    return None, "right" if np.allclose(result, expected) else "wrong"


@pytest.mark.parametrize(
    "job", [transform, in_place, convolution, redistribution, halo, copies, sparse, devices]
)
def test_spoiled_argument(job):
    unspoiled = Case(0)
    assert outcome(job, unspoiled) == (None, "right")
    refusals = 0
    for seed in SEEDS:
        case = Case(seed, unspoiled.count)
        kind, text = own = outcome(job, case)
        assert comm.allgather(own) == [own] * comm.size, seed
        assert text == "right" if kind is None else issubclass(kind, weft.Error), (seed, own)
        assert case.guards_are_intact(), seed
        refusals += kind is not None
    assert refusals > len(SEEDS) / 3


@pytest.mark.skipif(comm.size == 1, reason="it takes two ranks to disagree")
def test_dtypes_of_one_size_are_told_apart():
    dtype = "u8" if comm.rank else ">f8"
    with pytest.raises(weft.InvalidArgumentError, match="disagree"):
        weft.Redistribution(comm, SHAPE, dtype)
    with pytest.raises(weft.InvalidArgumentError, match="disagree"):
        weft.SparseAlltoall(comm, dtype)


def test_integer_dtype_on_one_rank():
    with pytest.raises(weft.InvalidArgumentError, match="not int32"):
        weft.Plan(comm, SHAPE, float if comm.rank else "i4")
