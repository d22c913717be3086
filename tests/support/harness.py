"""What the Python test suites share. ctest names the launcher and the command to test."""

import os
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TEST_BUILD_DIR", ROOT / "build"))


def launcher(ranks: int) -> list[str]:
    """What goes before a program to start it on `ranks`; nothing for 1."""
    return [] if ranks == 1 else [os.environ.get("MPIEXEC", "mpiexec"), "-n", str(ranks)]


def launch(
    *command: object, ranks: int = 1, check: bool = True, **options: Any
) -> subprocess.CompletedProcess[str]:
    """Runs a program. Unless `check` is false, it must succeed."""
    words = launcher(ranks) + [str(word) for word in command]
    options = {"timeout": 300, "stdin": subprocess.DEVNULL, **options}
    result = subprocess.run(words, capture_output=True, text=True, check=False, **options)
    assert not check or result.returncode == 0, f"{words}\n{result.stdout}\n{result.stderr}"
    return result


def require_hdf5() -> Any:
    """Gives h5py, or skips."""
    if not (BUILD / "lib/libweft_hdf5.so").exists():
        pytest.skip("Weft was built without HDF5", allow_module_level=True)
    return pytest.importorskip("h5py")


def random_array(shape: tuple[int, ...], dtype: Any = "f8", seed: int = 0) -> np.ndarray:
    rng = np.random.default_rng(seed)
    kind = np.dtype(dtype).kind
    if kind == "b":
        return rng.random(shape) < 0.5
    if kind in "iu":
        limits = np.iinfo(dtype)
        return rng.integers(limits.min, limits.max, shape, limits.dtype.type).astype(dtype)
    real, imaginary = rng.standard_normal((2, *shape))
    return (real + 1j * imaginary if kind == "c" else real).astype(dtype)


def assert_close(actual: np.ndarray, expected: np.ndarray, dtype: Any = None) -> None:
    """Same shape, the type `dtype` or else that of `expected`, and a distance within rounding."""
    assert (actual.shape, actual.dtype) == (expected.shape, np.dtype(dtype or expected.dtype))
    bound = 12 * np.finfo(actual.dtype).eps * np.linalg.norm(expected.ravel())
    assert np.linalg.norm((actual - expected).ravel()) <= bound


def random_scipy_call(name: str, seed: int) -> tuple[np.ndarray, dict[str, Any]]:
    """An array of any dtype and strides, and arguments for a function of scipy.fft."""
    rng = np.random.default_rng(seed)
    dimensions = rng.integers(1, 5)
    lengths = [2, 3, 4, 5, 6, 8, 9, 12, 17] + ([64, 131, 210] if dimensions < 3 else [])
    shape = rng.choice(lengths, dimensions)
    steps = rng.choice([1, 1, 1, 2, -1], dimensions)
    dtypes = ["f4", "f8", "f2", "i4", "?", ">f8"] + (
        [] if name in ("rfftn", "ihfftn") else ["c8", "c16"] * 2
    )
    array = random_array(tuple(shape * abs(steps)), rng.choice(dtypes), seed)
    array = array[tuple(slice(None, None, step) for step in steps)]
    array = array.transpose(rng.permutation(dimensions))

    axes = rng.permutation(dimensions)[: rng.integers(1, dimensions + 1)]
    arguments = {"norm": [None, "backward", "ortho", "forward"][rng.integers(4)]}
    if rng.random() < 0.7:
        arguments["axes"] = (axes - dimensions * rng.integers(2, size=len(axes))).tolist()
    if rng.random() < 0.4:
        arguments["s"] = rng.choice([-1, 2, 3, 4, 7, 10], len(axes)).tolist()
    if "fft" not in name:
        arguments["type"] = int(rng.integers(1, 5))
    return array, arguments


def assert_part_close(part: np.ndarray, whole: np.ndarray, layout: Any) -> None:
    """As `assert_close`, for the part of `whole` that a weft.Layout describes."""
    expected = whole[..., *layout.box.slices]
    assert (part.shape, part.dtype) == (expected.shape, expected.dtype)
    bound = 12 * np.finfo(part.dtype).eps * np.linalg.norm(whole.ravel())
    assert np.linalg.norm((part - expected).ravel()) <= bound
