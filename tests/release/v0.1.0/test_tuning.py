"""Tuning that Weft 0.1.0 saved is still used, on four ranks. Never edit this file: see ../README.md.

A key names the processor, and ends in a hash that includes that name. So the test gives each entry
the key that 0.1.0 would have written on this machine. It first checks its formula for the hash on
the stored key.
"""

import json
import platform
import re
from pathlib import Path

import numpy as np
import pytest

import weft

MPI = pytest.importorskip("mpi4py.MPI")
SAVED = Path(__file__).with_name("tuning.json")
SHAPE = (8, 12, 10)
CHOICES = ("grid", "engine", "kernel_variant", "transport", "pipeline_depth")


def transform(dtype, shape=SHAPE, **fixed):
    return lambda comm, **options: weft.Plan(comm, shape, dtype, **fixed, **options)


def with_boxes(comm, **options):
    given = weft.Placement(box=weft.split_box(SHAPE, (2, 1, 2), comm.rank), order=(2, 0, 1))
    wanted = weft.split_box(SHAPE, (1, 4), comm.rank)
    return weft.Plan(comm, SHAPE, "c8", input=given, output=wanted, middle_ranks=2, **options)


def with_operations(comm, **options):
    forward = weft.Operations(load=[weft.Convert("int8"), weft.Scale(2), weft.Centre()],
                              store=[weft.SquaredMagnitude(), weft.SumBatch(2)])
    backward = weft.Operations(load=[weft.MultiplyAxis(0, np.ones(8))], store=[weft.Multiply(np.ones(1))])
    return weft.Plan(comm, SHAPE, "f8", batch=4, grid=4, forward=forward, backward=backward, **options)


def with_workspace(comm, **options):
    return weft.Plan(comm, SHAPE, "c16", workspace=weft.Workspace(comm, 1 << 22), **options)


def with_own_memory(comm, **options):
    workspace = weft.Workspace.wrap(np.empty(1 << 22, np.uint8))
    return weft.Plan(comm, SHAPE, "c16", workspace=workspace, **options)


def convolution(domain, **fields):
    def copy(run):
        run.output[:] = run.input

    middle = [weft.Callback(cpu=copy, **fields)]
    return lambda comm, **options: weft.Convolution(comm, SHAPE, "f8", middle, domain=domain, batch=2, **options)


def redistribution(comm, **options):
    return weft.Redistribution(comm, SHAPE, "V3", None, weft.pencil(SHAPE, 4, 0, comm.rank), **options)


def halo(comm, **options):
    return weft.Halo(comm, SHAPE, "i4", (1, 2, 0), periodic_axes=(0, 2), batch=2, **options)


# Ranks, threads, what makes the plan, and its `Tuning`, in the order of the file's entries.
CASES = [
    (4, 1, halo, {}),
    (4, 1, redistribution, {}),
    (1, 2, transform("c8", (16, 16)), {}),
    (2, 2, transform("f8", (30, 17)), {}),
    (4, 1, transform("c16", 4096), {}),
    (4, 1, with_own_memory, {}),
    (4, 1, transform("c16"), {"effort": "measure"}),
    (4, 1, with_workspace, {}),
    (4, 1, transform("c16", transport="pipelined"), {"kernels": False}),
    (4, 1, with_boxes, {}),
    (4, 1, transform("c8", output_layout="like_input", first_slab=False, last_slab=False), {}),
    (4, 1, transform("c8", samples=(6, 12, 10), modes=(8, 8, 7), origin=(1, 2, 3)), {}),
    (4, 1, transform("f4", in_place=True, norm="ortho", batch=3), {"kernel_candidates": 2}),
    (4, 1, transform("f8", kinds="dct2,none,dst1", whole_axes=1), {"transports": ["p2p", "datatype"]}),
    (4, 1, convolution("physical", line_axis=1), {}),
    (4, 1, convolution("spectral", input_fields=2, output_fields=2), {}),
    (4, 1, with_operations, {}),
    (4, 1, transform("f8", batch=8, split_batch=True, engine="weft", pipeline_depth=2), {}),
]


def processor():
    found = re.search(r"^model name[ \t:]+(\S.*)", Path("/proc/cpuinfo").read_text(), re.M)
    return found[1] if found else platform.machine()


def layout_text(layout):
    lower, upper, strides = (",".join(map(str, v)) for v in (layout.box.lower, layout.box.upper, layout.strides))
    batch = f", {layout.batch} entries {layout.batch_stride} apart" * (layout.batch != 1)
    return f"{{{lower}}}-{{{upper}}} with strides {{{strides}}}{batch}"


def key_end(comm, plan, threads, hardware):
    """The sum over the ranks of the upper 36 bits of an FNV-1a hash."""
    layouts = layout_text(plan.input_layout) + layout_text(plan.output_layout)
    value = 0xCBF29CE484222325
    for byte in f"{comm.rank} {layouts} {threads} {comm.size} {hardware}".encode():
        value = (value ^ byte) * 0x100000001B3 % 2**64
    return f"; layouts, threads and nodes: {comm.allreduce(value >> 28)}"


def choices(source):
    return {name: source[name] for name in CHOICES}


def members():
    """Each case with its communicator, or with None on the ranks that it leaves out."""
    world = MPI.COMM_WORLD
    groups = {n: world.Split(world.rank < n) for n in (1, 2, 4)}
    return [(groups[ranks] if world.rank < ranks else None, *rest) for ranks, *rest in CASES]


def test_every_entry_is_used(tmp_path, capfd):
    text = SAVED.read_text()
    cases = []
    for (key, entry), case in zip(json.loads(text)["plans"].items(), members(), strict=True):
        comm, threads, make, _ = case
        if comm is not None:
            hardware = re.search("hardware: (.*?);", key)[1]
            untuned = make(comm, threads=threads)
            old, new = (key_end(comm, untuned, threads, name) for name in (hardware, processor()))
            assert key.endswith(old)
            text = text.replace(key, key.replace(hardware, processor()).replace(old, new))
            cases.append((key, entry, *case))
    path = MPI.COMM_WORLD.bcast(tmp_path / "tuning.json")
    if MPI.COMM_WORLD.rank == 0:
        path.write_text(text)

    def check_all():
        """A plan of effort `estimate` finds no such choices itself. One that searched would save."""
        before = path.read_bytes() if MPI.COMM_WORLD.rank == 0 else None
        for key, entry, comm, threads, make, tuning in cases:
            for effort in ("estimate", entry["effort"]):
                options = weft.Tuning(**tuning | {"effort": effort, "wisdom": path})
                plan = make(comm, threads=threads, tuning=options)
                assert choices(plan.report()) == choices(entry), key
        assert before is None or path.read_bytes() == before

    check_all()
    # The entries also survive when this version adds one of its own.
    tuning = weft.Tuning("measure", wisdom=path, warmup_runs=0, timed_runs=1)
    weft.Plan(MPI.COMM_WORLD, (4, 4), "f4", threads=1, tuning=tuning)
    assert MPI.COMM_WORLD.rank > 0 or path.read_text() != text
    check_all()
    assert "weft: warning" not in capfd.readouterr().err
