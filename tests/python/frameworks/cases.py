"""Every kind and norm of the functions, at an odd and an even length."""

import os

from harness import random_array

NORMS = ["backward", "ortho", "forward"]
FOURIER = [(name, {}) for name in ("fftn", "ifftn", "rfftn", "irfftn", "hfftn", "ihfftn")]
TRIGONOMETRIC = [
    (name, {"type": number})
    for name in ("dctn", "idctn", "dstn", "idstn")
    for number in (1, 2, 3, 4)
]
KINDS = FOURIER + TRIGONOMETRIC
ON_GPU = os.environ.get("WEFT_TEST_DEVICE") == "gpu"


def calls(name, options):
    """Arrays and arguments. Some crop one axis and pad the other."""
    dtype = "c16" if name in ("fftn", "ifftn", "irfftn", "hfftn") else "f8"
    for norm in NORMS:
        for length in 4, 5:
            yield random_array((2, length), dtype), {**options, "norm": norm, "s": (2, length)}
    yield random_array((3, 3)), {**options, "s": (5, 2), "axes": (1, 0)}
    if "type" in options:
        yield random_array((4,)), {**options, "norm": "ortho", "orthogonalize": False}
        yield random_array((4,)), {**options, "orthogonalize": True}
        yield random_array((4,), "c16"), options
