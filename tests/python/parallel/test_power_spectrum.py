"""Binned spectra against NumPy's histogram. WEFT_TEST_DEVICE=gpu runs them there."""

import math
import os

import numpy as np
import pytest
import scipy.fft
from formulas import DEVICE, plan_of, run_on_part
from harness import random_array
from mpi4py import MPI

import weft

comm = MPI.COMM_WORLD
SEEDS = int(os.environ.get("WEFT_TEST_SEEDS", 40 if DEVICE == "cpu" else 8))


def magnitudes(shape, lengths=2 * np.pi):
    """Rounded, so that a mode on an edge lies exactly on it."""
    sides = zip(shape, np.broadcast_to(lengths, len(shape)), strict=True)
    k = np.ix_(*(np.fft.fftfreq(n, length / n / (2 * np.pi)) for n, length in sides))
    return np.sqrt(sum(each**2 for each in k)).round(11)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_random_spectrum(seed):
    rng = np.random.default_rng(seed)
    shape = [(90,), (12, 35), (16, 16, 16), (9, 20, 7), (4, 3, 5, 6), (70, 64)][rng.integers(6)]
    dtype, batch = rng.choice(["f4", "f8", "f8", "c8", "c16"]), int(rng.integers(1, 4))
    lengths = rng.uniform(3, 9, len(shape)) if rng.random() < 0.4 else 2 * np.pi
    edges = [(), np.arange(2, 7), np.geomspace(0.9, 30, 12), np.linspace(0, 60, 641)][seed % 4]
    cross = seed % 3 == 0
    options = {"batch": batch, "norm": "ortho", "threads": int(rng.integers(1, 3))}
    options |= {"split_batch": not cross and rng.random() < 0.2}
    plan = plan_of(
        weft.PowerSpectrum, comm, shape, dtype, edges=edges, lengths=lengths, cross=cross, **options
    )
    whole = random_array((batch, *shape), dtype)
    sums = run_on_part(plan, whole)

    k = magnitudes(shape, lengths)
    assert plan.counts.tolist() == np.histogram(k, plan.edges)[0].tolist()
    assert len(edges) > 0 or plan.counts.sum() == k.size
    total_k = np.histogram(k, plan.edges, weights=k)[0]
    np.testing.assert_allclose(plan.mean_wavenumbers * plan.counts, total_k, 1e-9, 1e-7)
    spectra = scipy.fft.fftn(whole.astype(complex), axes=range(1, whole.ndim), norm="ortho")
    products = (spectra[:, None] * spectra.conj() if cross else abs(spectra) ** 2).real
    expected = [np.histogram(k, plan.edges, weights=p)[0] for p in products.reshape(-1, *shape)]
    assert sums.shape == (*products.shape[: -len(shape)], len(plan.counts))
    tolerance = 30 * np.finfo(dtype).eps * k.size
    np.testing.assert_allclose(sums.reshape(len(expected), -1), expected, 0, tolerance)


@pytest.mark.parametrize(
    ("shape", "dtype", "options"),
    [
        ((96, 50, 70), "f4", {}),
        ((67, 33, 40), "f8", {"batch": 3}),
        ((300, 401), "c8", {"batch": 2}),
        ((150, 90), "c16", {"input": weft.Placement(order=(1, 0))}),
        ((60, 48, 36), "f8", {"modes": (40, 31, 24)}),
        ((45, 40, 64), "f8", {"kinds": "dct2,dst1,rfft"}),
        ((64, 50), "f4", {"kinds": "dst4,dct1"}),
        ((200, 128), "f8", {"kinds": "none,rfft"}),
        ((200, 30), "f4", {"kinds": "dht,none"}),
    ],
)
@pytest.mark.parametrize("edges", [(), np.geomspace(2, 30, 9), np.arange(3, 17)])
def test_spectrum_of_any_kind_bins_its_transform(shape, dtype, options, edges):
    plan = plan_of(weft.PowerSpectrum, comm, shape, dtype, edges=edges, **options)
    alone = weft.Plan(MPI.COMM_SELF, shape, dtype, device="cpu", **options)
    whole = alone.make_input()
    whole[...] = random_array(whole.shape, dtype)
    kinds = options.get("kinds", "fft," * len(shape)).split(",")
    k = np.ix_(*(alone.wavenumbers(a) * (kinds[a] != "none") for a in range(len(shape))))
    k = np.sqrt(sum(each**2 for each in k))
    weights = math.prod(np.ix_(*map(alone.weights, range(len(shape)))))
    powers = weights * abs(alone.forward(whole).astype(complex)).reshape(-1, *k.shape) ** 2
    expected = [np.histogram(k, plan.edges, weights=power)[0] for power in powers]
    sums = run_on_part(plan, whole).reshape(len(expected), -1)
    np.testing.assert_allclose(sums, expected, 0, 30 * np.finfo(dtype).eps * powers.sum())
    if DEVICE == "gpu" and comm.size == 1 and len(edges) > 0:
        assert "that sums into shells" in str(plan.report())


def test_sums_repeat_to_the_bit_and_keep_weak_shells():
    shape = (48, 64, 60)
    steep = weft.Operations(store=[weft.Formula("v * exp(-(k0**2 + k1**2 + k2**2) / 20)")])
    plan = plan_of(weft.PowerSpectrum, comm, shape, float, forward=steep, threads=3)
    whole, k = random_array(shape), magnitudes(shape)
    results = {run_on_part(plan, whole).tobytes() for _ in range(5)}
    assert len(set().union(*comm.allgather(results))) == 1
    power = abs(np.fft.fftn(whole) * np.exp(-(k**2) / 20)) ** 2
    expected = np.bincount(k.round().astype(int).ravel(), power.ravel())
    assert expected.min() < 1e-100 * expected.max()
    np.testing.assert_allclose(np.frombuffer(results.pop()), expected, 1e-9)


def test_long_line_and_untransformed_axis():
    whole = random_array((2**18,))
    plan = plan_of(weft.PowerSpectrum, comm, whole.shape, float, edges=[0, 10, 1e3, 1e5])
    k, power = magnitudes(whole.shape).round(), abs(np.fft.fft(whole)) ** 2
    assert plan.counts.tolist() == [19, 1980, 198002]
    np.testing.assert_allclose(
        run_on_part(plan, whole), np.histogram(k, plan.edges, weights=power)[0]
    )
    plan = plan_of(weft.PowerSpectrum, comm, (5, 8), float, kinds="none,fft", norm="forward")
    sums = run_on_part(plan, np.tile(np.cos(np.arange(8) * np.pi / 2), (5, 1)))
    np.testing.assert_allclose(sums, [0, 0, 2.5, 0, 0], atol=1e-14)


def test_nan_shows_and_does_not_last():
    plan, whole = plan_of(weft.PowerSpectrum, comm, (4, 6), float), np.ones((4, 6))
    assert np.isnan(run_on_part(plan, whole * np.nan)).all()
    assert run_on_part(plan, whole)[0] == 24**2


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"edges": [1, 1, 2]}, "ascending"),
        ({"edges": [0, np.nan]}, "ascending"),
        ({"edges": 8}, "two or more edges"),
        ({"lengths": [1, 2, 3]}, "3 box lengths are given for 2 axes"),
        ({"lengths": 0}, "positive and finite"),
        ({"cross": True, "batch": 9}, "at most 8"),
        ({"batch": 10**6}, "more than 262144 sums"),
        ({"in_place": True}, "no output array"),
        ({"forward": weft.Operations(load=[weft.Centre()])}, "moves the modes"),
        ({"forward": weft.Operations(store=[weft.SumBatch(1)])}, "must be the last"),
    ],
)
def test_refusals(options, cause):
    with pytest.raises(weft.InvalidArgumentError, match=cause):
        plan_of(weft.PowerSpectrum, comm, (4, 6), float, **options)
