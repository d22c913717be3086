"""Times the Python functions against SciPy's and, on a GPU, PyTorch's. All figures are of one run.

Usage: PYTHONPATH=build/python build/venv/bin/python bench/python_calls.py [cached] [new] [gpu]
"""

import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import scipy.fft

import weft

Work = Callable[[], Any]
RANDOM = np.random.default_rng(0)
LENGTHS = [16, 17, 30, 64, 100, 256, 1000, 1009, 4096, 30_000, 2**18]
CALLS = [("fft", "c16"), ("fft", "c8"), ("fft", "f8"), ("rfft", "f8"), ("rfft", "f4")]
CALLS += [("irfft", "c16"), ("hfft", "c16"), ("dct", "f8")]


def sample(shape: Any, dtype: str) -> Any:
    real, imaginary = RANDOM.random(shape), RANDOM.random(shape)
    return (real + 1j * imaginary if dtype.startswith("c") else real).astype(dtype)


def seconds(work: Work, repeats: int = 1, wait: Work = lambda: None) -> float:
    wait()
    start = time.perf_counter()
    for _ in range(repeats):
        work()
    wait()
    return (time.perf_counter() - start) / repeats


def race(own: Work, peer: Work, wait: Work = lambda: None) -> tuple[float, float]:
    """The median times of a call, from alternating rounds of about 2 ms."""
    own(), peer()
    repeats = 1 + int(2e-3 / seconds(peer, 3, wait))
    rounds = [(seconds(own, repeats, wait), seconds(peer, repeats, wait)) for _ in range(11)]
    first, second = map(statistics.median, zip(*rounds, strict=True))
    return first, second


def cached() -> None:
    print("A repeated call on one thread: Weft's time over SciPy's")
    print(f"{'length':>10}", *(f"{n:>7}" for n in LENGTHS))
    for name, dtype in CALLS:
        ratios = []
        for n in LENGTHS:
            x = sample(n // 2 + 1 if name in ("irfft", "hfft") else n, dtype)
            calls = (partial(getattr(m, name), x, workers=1) for m in (weft, scipy.fft))
            own, peer = race(*calls)
            ratios.append(own / peer)
        print(f"{name + ' ' + dtype:>10}", *(f"{ratio:7.2f}" for ratio in ratios))


def new() -> None:
    print("One call at each of 200 new lengths, in ms")
    for name, dtype in ("fft", "c16"), ("rfft", "f8"):
        for first in 100, 1000, 10_000:
            arrays = [sample(n, dtype) for n in range(first, first + 200)]

            def loop(function: Any, arrays: list[Any] = arrays) -> None:
                for x in arrays:
                    function(x)

            own, peer = (seconds(partial(loop, getattr(m, name))) for m in (weft, scipy.fft))
            print(
                f"{name:>5} from {first:>6}: Weft {own * 1e3:7.1f}, SciPy {peer * 1e3:7.1f}", end=""
            )
            print(f", ratio {own / peer:.2f}")


def gpu() -> None:
    import torch

    print("A repeated call on a GPU, in µs")
    for name, dtype in ("fftn", "c8"), ("fftn", "c16"), ("rfftn", "f4"), ("irfftn", "c8"):
        for n in 32, 64, 128:
            shape = (n, n, n // 2 + 1 if name == "irfftn" else n)
            x = torch.from_numpy(sample(shape, dtype)).cuda()
            calls = partial(getattr(weft, name), x), partial(getattr(torch.fft, name), x)
            own, peer = race(*calls, torch.cuda.synchronize)
            print(f"{name:>6} {dtype:>3} {n:>3}³: Weft {own * 1e6:6.1f}", end="")
            print(f", PyTorch {peer * 1e6:6.1f}, ratio {own / peer:.2f}")


if __name__ == "__main__":
    for part in sys.argv[1:] or ["new", "cached"]:
        {"cached": cached, "new": new, "gpu": gpu}[part]()
