"""The snippets of the manual run, and the example learns its weights."""

import re
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from harness import ROOT, launch

if not all(map(find_spec, ["jax", "numba", "torch"])):
    pytest.skip("they need JAX, Numba and PyTorch", allow_module_level=True)


def test_snippets():
    page = (ROOT / "docs/python-frameworks.md").read_text()
    Path("snippets.py").write_text("\n".join(re.findall(r"```python\n(.*?)```", page, re.S)))
    assert "cfunc" in Path("snippets.py").read_text()
    launch(sys.executable, "snippets.py")


def test_no_framework_is_imported_unasked():
    program = "import sys, weft; weft.fft([1]); weft.Plan(None, 1, float); print(*sys.modules)"
    modules = launch(sys.executable, "-c", program).stdout.split()
    assert {"jax", "numba", "scipy", "torch"} & set(modules) == set()


def test_spectral_layer():
    output = launch(sys.executable, ROOT / "examples/python/spectral_layer.py", ranks=2).stdout
    assert float(output.split()[5]) < 1e-4
