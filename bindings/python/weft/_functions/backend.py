"""What makes the package a backend of `scipy.fft`, and what SciPy computes through it."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from .._arrays import Array
from . import fourier, real, trigonometric
from .rules import UnsupportedError
from .workers import default

DOMAIN = "numpy.scipy.fft"

_FUNCTIONS: dict[str, Callable[..., Array]] = {
    name: function
    for module in (fourier, real, trigonometric)
    for name, function in vars(module).items()
    if getattr(function, "__module__", None) == module.__name__
}


def call_for_scipy(method: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """`NotImplemented` makes SciPy try its next backend, which is at last its own."""
    function = _FUNCTIONS.get(method.__name__)
    if function is None or kwargs.get("plan") is not None:
        return NotImplemented
    # SciPy ignores `orthogonalize` for complex values, and a backend should not change results.
    orthogonalize = args[7] if len(args) > 7 else kwargs.get("orthogonalize")
    if orthogonalize is not None and np.iscomplexobj(args[0] if args else kwargs.get("x", 0)):
        return NotImplemented
    outer = default.workers
    default.workers = outer or sys.modules["scipy.fft"].get_workers()
    try:
        return function(*args, **kwargs)
    except UnsupportedError:
        return NotImplemented
    finally:
        default.workers = outer


def _by_scipy(name: str, *args: Any) -> Any:
    import scipy.fft

    with scipy.fft.set_backend(sys.modules["weft"]):
        return getattr(scipy.fft, name)(*args)


def fht(a: Any, dln: float, mu: float, offset: float = 0.0, bias: float = 0.0) -> Array:
    """The fast Hankel transform: SciPy's coefficients between Weft's FFTs. It needs SciPy."""
    return _by_scipy("fht", a, dln, mu, offset, bias)


def ifht(A: Any, dln: float, mu: float, offset: float = 0.0, bias: float = 0.0) -> Array:
    """The inverse of `fht`."""
    return _by_scipy("ifht", A, dln, mu, offset, bias)


def fhtoffset(dln: float, mu: float, initial: float = 0.0, bias: float = 0.0) -> float:
    """The offset near `initial` at which `fht` rings least."""
    return float(_by_scipy("fhtoffset", dln, mu, initial, bias))
