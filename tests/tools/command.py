"""Runs the weft command in the current folder."""

from pathlib import Path
from typing import Any

import numpy as np
from harness import BUILD, launch

WEFT = str(BUILD / "bin/weft")


def weft(*arguments: object, **options: Any) -> str:
    return launch(WEFT, *arguments, **options).stdout


def transform(array: np.ndarray | None, *arguments: object, ranks: int = 1) -> np.ndarray:
    """Without an array, it takes in.npy as it is."""
    if array is not None:
        np.save("in.npy", array)
    result = launch(WEFT, "transform", "in.npy", "out.npy", *arguments, ranks=ranks)
    assert (result.stdout, result.stderr) == ("", "")
    return np.load("out.npy")


def listing() -> dict[str, tuple[int, int, int]]:
    stats = {path.name: path.lstat() for path in Path().iterdir()}
    return {name: (stat.st_ino, stat.st_size, stat.st_mtime_ns) for name, stat in stats.items()}


def refusal(*arguments: object, ranks: int = 1, **options: Any) -> str:
    """The one message of a run that exits with status 2 and leaves the folder as it was."""
    before = listing()
    result = launch(WEFT, *arguments, ranks=ranks, check=False, **options)
    assert (result.returncode, result.stdout) == (2, ""), result.stderr
    assert listing() == before
    lines = result.stderr.splitlines()
    # A launcher adds its own account of the exit status.
    (message,) = lines if ranks == 1 else [line for line in lines if line.startswith("weft:")]
    assert message.startswith("weft: ")
    return message
