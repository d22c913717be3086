"""Numba's compiled functions as callbacks."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ._dtypes import to_dtype


def numba_signature(input: DTypeLike, output: DTypeLike | None = None) -> Any:
    """For `numba.cfunc`: a function of one `weft::Run`, whose fields have their C++ names."""
    from ._frameworks.numba_run import signature

    return signature(to_dtype(input), to_dtype(input if output is None else output))


def is_cfunc(function: Any) -> bool:
    return type(function).__name__ == "CFunc" and type(function).__module__.startswith("numba.")


def cfunc_dtypes(function: Any) -> tuple[np.dtype[Any], np.dtype[Any]]:
    """What a `cfunc` takes and gives."""
    from ._frameworks.numba_run import dtypes

    return dtypes(function)
