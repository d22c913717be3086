"""An analysis written for SciPy finds a pattern in a noisy volume. One line makes it faster."""

import time

import numpy as np
import scipy.fft
import scipy.signal

import weft

rng = np.random.default_rng(0)
pattern = rng.standard_normal((16, 16, 16), np.float32)
volume = 4 * rng.standard_normal((200, 200, 200), np.float32)
volume[120:136, 45:61, 70:86] += pattern


def analyse(label: str) -> None:
    start = time.perf_counter()
    match = scipy.signal.correlate(volume, pattern, mode="valid", method="fft")
    corner = np.array(np.unravel_index(match.argmax(), match.shape)).tolist()
    print(f"{label} finds the pattern at {corner} in {time.perf_counter() - start:.2f} s")


analyse("SciPy")
scipy.fft.register_backend(weft)  # the one line
analyse("Weft")
