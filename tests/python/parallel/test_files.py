"""Files against NumPy and h5py. WEFT_TEST_DEVICE=gpu puts the arrays there."""

import os
import resource
from pathlib import Path

import numpy as np
import pytest
from formulas import on_device, on_host
from harness import random_array, require_hdf5
from mpi4py import MPI

import weft

h5py = require_hdf5()
comm = MPI.COMM_WORLD
SHAPE = (7, 6, 9)
BOX = weft.split_box(SHAPE, (1, comm.size), comm.rank)
NAMES = ["u.npy", "u.raw", "run.h5:/fields/u"]


@pytest.fixture(autouse=True)
def one_folder_for_all(work_in_an_empty_folder):
    os.chdir(comm.bcast(os.getcwd()))
    yield
    comm.barrier()


def on_first_rank(work):
    comm.barrier()
    return comm.bcast(work() if comm.rank == 0 else None)


def save(location, array, **options):
    def work():
        path, _, dataset = location.partition(":")
        if not dataset:
            return array.tofile(path) if path.endswith(".raw") else np.save(path, array)
        with h5py.File(path, "a") as file:
            file.create_dataset(dataset, data=array, **options)

    on_first_rank(work)


def load(location, like):
    path, _, dataset = location.partition(":")
    if path.endswith(".raw"):
        return np.fromfile(path, like.dtype).reshape(like.shape)
    if not dataset:
        return np.load(path)
    with h5py.File(path) as file:
        return file[dataset][...]


def read_part(location, dtype, order="C", **options):
    out = on_device(np.zeros(BOX.shape, dtype, order))
    return on_host(weft.read(comm, location, out, BOX, **options))


def write_part(location, whole):
    weft.write(comm, location, on_device(whole[..., *BOX.slices]), BOX)


@pytest.mark.parametrize("location", NAMES)
@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", "c8", "c16", "i2", "u1", "i8"])
def test_others_read_ours(location, dtype):
    whole = random_array((2, *SHAPE), dtype)
    write_part(location, whole)
    found = load(location, whole)
    assert (found.dtype, found.shape, found.tobytes()) == (
        whole.dtype,
        whole.shape,
        whole.tobytes(),
    )


@pytest.mark.parametrize("location", NAMES)
@pytest.mark.parametrize("dtype", ["?", "u2", ">i4", "f2", ">f4", "f8", "c8", ">c16"])
def test_we_read_theirs(location, dtype):
    whole = random_array(SHAPE, dtype)
    save(location, np.asfortranarray(whole), chunks=(3, 4, 5), compression="gzip", shuffle=True)
    raw = {"raw_shape": SHAPE, "raw_type": dtype} if location == "u.raw" else {}
    info = weft.inspect_file(comm, location, **raw)
    assert (info.shape, info.dtype.kind, info.dtype.itemsize) == (
        SHAPE,
        whole.dtype.kind,
        whole.itemsize,
    )
    for target, order in ("c16", "C"), ("c8" if "c" in dtype else "f4", "F"):
        assert (read_part(location, target, order, **raw) == whole[BOX.slices].astype(target)).all()


@pytest.mark.skipif(comm.size < 4, reason="it needs four ranks")
@pytest.mark.parametrize("location", NAMES)
def test_written_on_three_ranks_and_read_on_two_by_two(location):
    whole = np.frombuffer(np.random.default_rng(0).bytes(16 * np.prod(SHAPE)), complex).reshape(
        SHAPE
    )
    three = comm.Split(comm.rank < 3)
    if comm.rank < 3:
        box = weft.split_box(SHAPE, 3, three.rank)
        weft.write(three, location, on_device(whole[box.slices]), box)
    three.Free()
    comm.barrier()
    box = weft.split_box(SHAPE, (2, 2), comm.rank)
    found = weft.read(comm, location, on_device(np.zeros(box.shape, complex)), box)
    assert on_host(found).tobytes() == whole[box.slices].tobytes()


@pytest.mark.parametrize("location", NAMES)
def test_ghost_cells_stay_out(location):
    whole, widths = random_array(SHAPE), (1, 2, 0)
    pads = [(width, width) for width in widths]
    grown = weft.Box(np.subtract(BOX.lower, widths), np.add(BOX.upper, widths))
    padded = np.pad(whole[BOX.slices], pads, constant_values=7)
    weft.write(comm, location, on_device(padded), grown, ghosts=widths)
    assert (load(location, whole) == whole).all()
    out = on_device(np.full_like(padded, 7))
    assert (on_host(weft.read(comm, location, out, grown, ghosts=widths)) == padded).all()


def test_raw_record_and_whole_array_on_every_rank():
    whole = random_array(SHAPE)
    on_first_rank(lambda: Path("fort.10").write_bytes(b"1234" + whole.tobytes() + b"1234"))
    assert (weft.read(comm, "fort.10", np.zeros(SHAPE), raw=True, raw_offset=4) == whole).all()
    with pytest.raises(weft.FileError, match="has 3032 bytes, but 7x6x9 values of type <f8 take"):
        read_part("fort.10", float, raw=True)


def test_datasets_are_added_and_replaced():
    def prepare():
        with h5py.File("run.h5", "w", userblock_size=1024) as file:
            file["notes/old"] = [1, 2]
            file["pairs"] = np.array([(2.0, 1.0)], [("imag", "f8"), ("real", "f8")])
            file["text"] = ["a"]
            file["outside"] = h5py.ExternalLink("other.h5", "/")
            file.attrs["time"] = 3

    on_first_rank(prepare)
    save("other.h5:/x", np.ones(2))
    for seed in 1, 2:
        whole = random_array(SHAPE, seed=seed)
        write_part("run.h5:u", whole)
    with h5py.File("run.h5") as file:
        assert (file["u"][...] == whole).all()
        assert (file["notes/old"][...].tolist(), file.attrs["time"]) == ([1, 2], 3)
    assert weft.read(comm, "run.h5:/pairs", np.zeros(1, complex))[0] == 1 + 2j
    for location, cause in [
        ("run.h5:/w", "has no dataset '/w'; it has /notes/old, /pairs, /text, /u$"),
        ("run.h5", "needs a dataset after a colon; it has /notes/old"),
        ("run.h5:/text", "holds strings"),
    ]:
        with pytest.raises(weft.FileError, match=cause):
            read_part(location, float)
    for location, cause in ("run.h5:/notes", "has a group"), ("run.h5:/outside/x", "cannot take"):
        with pytest.raises(weft.FileError, match=cause):
            write_part(location, whole)
    assert load("other.h5:/x", whole).tolist() == [1, 1]


@pytest.mark.parametrize("location", NAMES)
def test_truncated_file(location):
    save(location, random_array(SHAPE))
    path = location.partition(":")[0]
    on_first_rank(lambda: os.truncate(path, os.path.getsize(path) - 1))
    with pytest.raises(weft.FileError, match="truncated"):
        read_part(location, float)


@pytest.mark.parametrize("location", NAMES)
@pytest.mark.parametrize("rank", [0, -1])
def test_failed_write_of_one_rank_changes_nothing(location, rank):
    save(location.replace("fields/u", "other"), np.ones(3))
    before = {path: path.read_bytes() for path in Path().iterdir()}
    comm.barrier()
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    if comm.rank == rank % comm.size:
        resource.setrlimit(resource.RLIMIT_FSIZE, (20000, limits[1]))
    try:
        with pytest.raises(weft.FileError, match="cannot write"):
            write_part(location, np.ones((20, *SHAPE)))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    comm.barrier()
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_misfits_are_refused():
    save("u.npy", random_array(SHAPE, "c8"))
    for call, cause in [
        (lambda: read_part("u.npy", float), "<c8, which cannot be read as float64"),
        (lambda: weft.read(comm, "u.npy", np.zeros((7, 6), complex)), "has the shape 7x6x9, but"),
        (lambda: write_part("u.npz", np.ones(SHAPE)), "asks for a .npz file"),
        (lambda: write_part("u.h5", np.ones(SHAPE)), "name the dataset"),
        (lambda: write_part("u.npy", np.ones(SHAPE, "u4")), "cannot hold opaque elements"),
        (lambda: read_part("u.npy", complex, ghosts=4), "cannot have ghost cells of width 4"),
    ]:
        with pytest.raises(weft.InvalidArgumentError, match=cause):
            call()
    if comm.size > 1:
        with pytest.raises(weft.InvalidArgumentError, match="overlap"):
            weft.write(comm, "u.npy", np.ones(4))
        with pytest.raises(weft.InvalidArgumentError, match="disagree"):
            write_part(f"u{comm.rank}.npy", np.ones(SHAPE))
