"""HDF5 and raw files, chosen axes and precision, `filter` and `spectrum`."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from command import refusal, transform, weft
from harness import assert_close, random_array, require_hdf5

SHAPE = (6, 5, 8)


@pytest.mark.parametrize("ranks", [1, 3])
def test_compressed_dataset_into_the_same_file(ranks):
    h5py, field = require_hdf5(), random_array(SHAPE, "f4")
    with h5py.File("run.h5", "w") as file:
        file.create_dataset("in/u", data=field, chunks=(4, 4, 4), compression="gzip")
    weft("transform", "run.h5:/in/u", "run.h5:/out/modes", ranks=ranks)
    with h5py.File("run.h5") as file:
        assert (file["in/u"][...] == field).all()
        assert_close(file["out/modes"][...], np.fft.rfftn(field))
    assert "it has /in/u, /out/modes" in refusal("transform", "run.h5:/u", "out.npy", ranks=ranks)


def test_raw_files():
    samples = random_array(SHAPE, ">i2")
    Path("in.dat").write_bytes(b"header" + samples.tobytes())
    raw = ["--raw-shape", "6x5x8", "--raw-type", ">i2", "--raw-offset", 6]
    weft("transform", "in.dat", "out.raw", *raw, "--precision", "single", ranks=2)
    assert_close(np.fromfile("out.raw", "c8").reshape(6, 5, 5), np.fft.rfftn(samples), "c8")
    assert "shape and type must be given" in refusal("transform", "out.raw", "back.npy")
    assert "has 486 bytes" in refusal("transform", "in.dat", "back.npy", *raw[:4])


@pytest.mark.parametrize("ranks", [1, 2])
def test_axes(ranks):
    field = random_array(SHAPE, "f4")
    spectrum = transform(field, "--axes=-1,0", "--precision", "double", ranks=ranks)
    assert_close(spectrum, np.fft.rfftn(field.astype(float), axes=(2, 0)))
    back = transform(spectrum, "--axes", "2,0", "--inverse", "--shape", "6x5x8", ranks=ranks)
    assert_close(back, field.astype(float))


@pytest.mark.parametrize(("ranks", "order"), [(1, "C"), (3, "F")])
def test_filter(ranks, order):
    field = random_array(SHAPE)
    np.save("in.npy", np.asarray(field, order=order))
    weft("filter", "in.npy", "out.npy", "v * exp(-k0**2 / 4) * (k2 < 3)", ranks=ranks)
    factors = np.exp(-(np.fft.fftfreq(6, 1 / 6)[:, None, None] ** 2) / 4) * (np.arange(5) < 3)
    assert_close(np.load("out.npy"), np.fft.irfftn(np.fft.rfftn(field) * factors))


@pytest.mark.parametrize("ranks", [1, 3])
def test_spectrum(ranks):
    field = random_array(SHAPE)
    np.save("in.npy", field)
    options = ["--lengths", "3,4,5", "--edges", "0,1,2,4,8", "--csv", "--plot", "power.svg"]
    table = np.genfromtxt(
        weft("spectrum", "in.npy", *options, ranks=ranks).splitlines(), delimiter=",", names=True
    )
    axes = (np.fft.fftfreq(n, side / n) for n, side in zip(SHAPE, (3, 4, 5), strict=True))
    k, edges = 2 * np.pi * np.sqrt(sum(k**2 for k in np.ix_(*axes))), [0, 1, 2, 4, 8]
    power = abs(np.fft.fftn(field, norm="forward")) ** 2
    assert table["modes"].tolist() == np.histogram(k, edges)[0].tolist()
    np.testing.assert_allclose(table["power"], np.histogram(k, edges, weights=power)[0])
    assert len(ElementTree.parse("power.svg").find("{*}polyline").get("points").split()) == 3
    total = np.loadtxt(weft("spectrum", "in.npy").splitlines(), skiprows=1)[:, 4].sum()
    assert total == pytest.approx((field**2).mean(), 1e-5)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("filter in.npy out.npy v*kk", "unknown name 'kk', at position 3"),
        ("transform in.npy out.npy --axes 2", "names axis 2, but the array has 2"),
        ("transform in.npy out.npy --axes 1,-1", "an axis twice"),
        ("transform in.npy out.npy --axes 0.5", "numbers of axes"),
        ("transform in.npy out.h5", "name the dataset"),
        ("spectrum in.npy --edges 2,1", "ascending"),
        ("spectrum in.npy --lengths 1,x", "numbers joined by commas"),
        ("spectrum in.npy --plot power.png", "must end in .svg"),
    ],
)
def test_refusal(words, cause):
    np.save("in.npy", np.ones((4, 6)))
    assert cause in refusal(*words.split())
