"""The examples and the snippets of the manual run, and the examples give the known values."""

import math
import re
import sys
from pathlib import Path

import pytest
from harness import ROOT, launch

pytest.importorskip("mpi4py")
EXAMPLES = ROOT / "examples/python"


@pytest.mark.parametrize("page", ["python.md", "python-functions.md", "formulas.md", "files.md"])
def test_snippets(page):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S)
    assert blocks
    Path("snippets.py").write_text("\n".join(block for block in blocks if "cupy" not in block))
    launch(sys.executable, "-m", "mpi4py", "snippets.py", ranks=2)


def test_first_program():
    output = launch(sys.executable, EXAMPLES / "first.py", ranks=2).stdout
    assert output == "mode (1, 2, 3) has amplitude 0.500\n"


def test_scipy_backend():
    assert launch(sys.executable, EXAMPLES / "scipy_backend.py").stdout.count("[120, 45, 70]") == 2


def test_taylor_green():
    pytest.importorskip("matplotlib")
    options = ["--modes", 16, "--steps", 10, "--viscosity", 0.01, "--plot", "spectrum.png"]
    output = launch(sys.executable, EXAMPLES / "taylor_green.py", *options, ranks=6).stdout
    first, *_, last = ([float(word) for word in line.split()] for line in output.splitlines()[1:])
    assert first == pytest.approx([0, 1 / 8, 3 / 8], abs=1e-12)
    time, energy, enstrophy = last
    # Viscosity alone takes energy, at twice itself times the enstrophy.
    assert 1 / 8 - energy == pytest.approx(0.01 * (3 / 8 + enstrophy) * time, rel=1e-3)
    # Vortex stretching adds 5 t^2 / 128 to the enstrophy, which would otherwise only decay.
    assert enstrophy - 3 / 8 * math.exp(-0.06 * time) == pytest.approx(5 * time**2 / 128, rel=0.03)
    assert Path("spectrum.png").read_bytes().startswith(b"\x89PNG")
