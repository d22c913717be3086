"""The default layouts of Weft 0.1.0, checked on six ranks. Never edit this: see ../README.md.

A row of layouts.txt has a shape, r or c for real or complex data, the kinds, the batch, any other
options, the rank count, and the splits of the input and the output. The splits "2:3,0:4" mean that
3 ranks share axis 2 and 4 ranks share axis 0, with the ranks numbered row-major over that grid.
Axis b is the batch. "-" stands for no options, or for rank 0 holding everything.
"""

import math
from pathlib import Path

import pytest

import weft

MPI = pytest.importorskip("mpi4py.MPI")
world = MPI.COMM_WORLD


class Row:
    def __init__(self, line):
        self.line = line
        shape, domain, kinds, batch, options, ranks, *self.splits = line.split()
        self.shape, self.ranks, self.batch = numbers(shape), int(ranks), int(batch)
        self.options = {"kinds": kinds, "batch": self.batch}
        for option in listed(options):
            name, value = option.split("=")
            flags = {"yes": True, "no": False, "like_input": value}
            self.options[name] = flags[value] if value in flags else numbers(value)
        # These two are not options of a plan: the grid of the communicator, and of given boxes.
        self.cartesian = self.options.pop("cartesian", None)
        self.boxes = self.options.pop("boxes", None)
        kinds = kinds.split(",") * (1 if "," in kinds else len(self.shape))
        fourier = [axis for axis, kind in enumerate(kinds) if kind == "fft"]
        self.halved = kinds.index("rfft") if "rfft" in kinds else fourier[-1] if domain == "r" and fourier else None
        self.dtypes = {"r": ("f4", "f8"), "c": ("c8", "c16")}[domain]

    def expected(self, side, rank):
        """The entries of a report on the input (0) or output (1), or None for an empty part."""
        extents = [*self.options.get(("samples", "modes")[side], self.shape), self.batch]
        if side == 1 and self.halved is not None:
            extents[self.halved] = extents[self.halved] // 2 + 1
        lower, upper = [0] * len(extents), [*extents]
        for split in reversed(listed(self.splits[side])):
            axis, parts = map(int, split.replace("b", "-1").split(":"))
            rank, place = divmod(rank, parts)
            share, more = divmod(extents[axis], parts)
            lower[axis], upper[axis] = (n * share + min(n, more) for n in (place, place + 1))
        *local, batch = (high - low for low, high in zip(lower, upper, strict=True))
        if rank > 0 or 0 in (*local, batch):
            return None
        padded = side == 0 and self.halved is not None and self.options.get("in_place")
        if padded and local[self.halved] == extents[self.halved]:
            local[self.halved] = 2 * (local[self.halved] // 2 + 1)
        strides = [math.prod(local[axis + 1 :]) for axis in range(len(local))]
        entries = {"batch": batch, "first_batch": lower[-1]}
        if batch > 1:
            entries["batch_stride"] = math.prod(local)
        return {"lower": lower[:-1], "upper": upper[:-1], "strides": strides, **entries}

    def differs(self, side, rank, report):
        found, expected = report[("input", "output")[side]], self.expected(side, rank)
        if expected is None:
            return found["elements"] != 0
        return expected != {key: found[key] for key in expected}

    def changes(self, rank, report):
        return [(self.line, rank, side) for side in (0, 1) if self.differs(side, rank, report)]

    def dry_run(self, rank):
        """Neither the precision nor the nodes may matter."""
        nodes = {"ranks": self.ranks, "rank": rank, "ranks_per_node": rank % 3 * 4}
        return weft.dry_run(self.shape, self.dtypes[rank % 2], **nodes, **self.options)

    def plan(self, comm):
        given = self.boxes and weft.split_box(self.shape, self.boxes, comm.rank)
        own = comm.Create_cart(self.cartesian) if self.cartesian else comm
        report = weft.Plan(own, self.shape, self.dtypes[1], input=given, threads=1, defer_workspace=True, **self.options).report()
        if self.cartesian:
            own.Free()
        return report

    @property
    def needs_ranks(self):
        return bool(self.cartesian or self.boxes)


def listed(text):
    return [] if text == "-" else text.split(",")


def numbers(text):
    return tuple(map(int, text.split("x")))


def rows():
    return [Row(line) for line in Path(__file__).with_name("layouts.txt").read_text().splitlines()]


def assert_none(wrong):
    wrong = world.allreduce(wrong)
    assert not wrong, f"{len(wrong)} layouts have changed, such as {wrong[:5]}"


def test_dry_runs():
    wrong = []
    for row in [row for row in rows() if not row.needs_ranks][world.rank :: world.size]:
        # Large jobs take long to plan, and one inner rank shows their grid.
        ends = (0, row.ranks - 1) if row.ranks <= 16 else ()
        for rank in {row.ranks * 5 // 8, *ends}:
            wrong += row.changes(rank, row.dry_run(rank))
    assert_none(wrong)


def test_plans():
    wrong = []
    table = rows()
    for size in range(1, 7):
        comm = world.Split(world.rank // size)
        small = [row for row in table if row.ranks == size and math.prod(row.shape) < 50_000]
        assert small
        # The groups of this size share the rows.
        for row in small[world.rank // size :: 6 // size] if comm.size == size else []:
            wrong += row.changes(comm.rank, row.plan(comm))
    assert_none(wrong)
