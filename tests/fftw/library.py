"""libweft_fftw through ctypes."""

import ctypes

from harness import BUILD

PATH = BUILD / "lib/libweft_fftw.so"
FORWARD, BACKWARD = -1, 1
MEASURE, PATIENT, ESTIMATE, WISDOM_ONLY = 0, 1 << 5, 1 << 6, 1 << 21
TRANSPOSED_IN, TRANSPOSED_OUT = 1 << 29, 1 << 30
REDFT00 = 3


class Handle(ctypes.c_void_p):
    """As a subclass it stays a pointer when a function returns it."""


class Library:
    """Its attributes are the functions without their prefix. They take NumPy's arrays."""

    def __init__(self, prefix="fftw_", path=PATH):
        self._library, self._prefix = ctypes.CDLL(path), prefix

    def __getattr__(self, name):
        function = self._library[self._prefix + name]
        if name.endswith(("to_string", "sprint_plan")):
            function.restype = ctypes.c_char_p
        elif name.startswith(("plan_", "mpi_plan_", "alloc_")):
            function.restype = Handle
        return lambda *arguments: function(*(getattr(a, "ctypes", a) for a in arguments))


def integers(*values, kind=ctypes.c_int):
    return (kind * len(values))(*values)
