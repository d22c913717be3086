"""Transforms a field with the weft command and compares the result with NumPy's.

Usage: demo.py FOLDER LAUNCHER... WEFT
"""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np


def show_and_run(command: list[str]) -> None:
    print("\n$", shlex.join(command), flush=True)
    subprocess.run(command, check=True)


def main(folder: Path, weft: list[str]) -> int:
    folder.mkdir(exist_ok=True)
    field_path, spectrum_path = (
        os.path.relpath(folder / f"{n}.npy") for n in ("field", "spectrum")
    )
    field = np.random.default_rng(1).standard_normal((96, 120, 128))
    np.save(field_path, field)

    show_and_run([*weft, "transform", field_path, spectrum_path])
    spectrum = np.load(spectrum_path)
    expected = np.fft.rfftn(field)
    error = np.linalg.norm(spectrum - expected) / np.linalg.norm(expected)
    print(f"{field.dtype} {field.shape} -> {spectrum.dtype} {spectrum.shape}")
    print(f"relative difference from numpy.fft.rfftn: {error:.1e}")

    show_and_run([*weft, "bench", "--shape", "128x128x128"])
    return 0 if error < 1e-14 else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))
