"""`weft::Run` as a type of Numba."""

from typing import Any

import numba
import numpy as np
from numba import types
from numba.core.datamodel.models import RecordModel
from numba.np.numpy_support import as_dtype


class RunType(types.Record):  # type: ignore[misc]
    @property
    def dtype(self) -> np.dtype[Any]:
        """NumPy has no fields that are pointers."""
        return np.dtype((np.void, self.size))


numba.extending.register_model(RunType)(RecordModel)


def signature(taken: np.dtype[Any], given: np.dtype[Any]) -> Any:
    members = {
        "input": types.CPointer(numba.from_dtype(taken)),
        "input_stride": types.int64,
        "output": types.CPointer(numba.from_dtype(given)),
        "output_stride": types.int64,
        "count": types.int64,
        "index": types.CPointer(types.int64),
        "dimensions": types.int32,
        "axis": types.int32,
        "batch": types.int64,
        "buffer": types.voidptr,
        "offset": types.int64,
        "offset_stride": types.int64,
        "input_field_stride": types.int64,
        "output_field_stride": types.int64,
        "user_data": types.voidptr,
    }
    fields, size = [], 0
    for name, member in members.items():
        fields.append((name, {"type": member, "offset": size}))
        size += 4 if member == types.int32 else 8
    # Numba passes a record as a pointer.
    return types.void(RunType(fields, size, aligned=True))


def dtypes(function: Any) -> tuple[np.dtype[Any], np.dtype[Any]]:
    arguments = function._sig.args
    if len(arguments) != 1 or not isinstance(arguments[0], RunType):
        raise TypeError("a cfunc needs a signature from weft.numba_signature; or pass its address")
    taken, given = (as_dtype(arguments[0].typeof(name).dtype) for name in ("input", "output"))
    return taken, given
