"""Distributed arrays in .npy, raw and HDF5 files."""

import os
from typing import Any, NamedTuple, TypeAlias, TypedDict, Unpack

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._arrays import Array, memory_of
from ._comm import Comm, collective_checks, comm_handle
from ._copy import plain_part
from ._layout import Box, Extents, Ints, Layout, to_ints
from ._side import note_written

Location: TypeAlias = str | os.PathLike[str]


class FileOptions(TypedDict, total=False):
    ghosts: Extents
    """Cells on both sides of each axis that a box includes, and that are left out of the file."""
    raw: bool
    """The file holds only the values. A name that ends in ".raw" says so too."""
    raw_shape: Extents
    raw_type: DTypeLike
    raw_offset: int
    durable: bool
    """A write waits until the data is on the disk."""


class FileInfo(NamedTuple):
    shape: Ints
    dtype: np.dtype[Any]


def _plain(location: Location, options: FileOptions) -> tuple[bytes, dict[str, Any]]:
    plain: dict[str, Any] = dict(options)
    for key in plain.keys() & {"ghosts", "raw_shape"}:
        plain[key] = to_ints(plain[key])
    if "raw_type" in plain:
        plain["raw_type"] = np.dtype(plain["raw_type"]).str
    return os.fsencode(location), plain


def _whole(array: Array, box: Box | Layout | None) -> Box | Layout:
    return Box.of_shape(memory_of(array).shape) if box is None else box


def inspect_file(comm: Comm, location: Location, **options: Unpack[FileOptions]) -> FileInfo:
    """Collective. `location` is "run.h5:/dataset", a name that ends in ".raw", or a .npy file."""
    with collective_checks(comm):
        inspect = _core.inspect_file(*_plain(location, options))
    shape, dtype = inspect(comm_handle(comm))
    return FileInfo(tuple(shape), np.dtype(dtype))


def read(
    comm: Comm,
    location: Location,
    out: Array,
    box: Box | Layout | None = None,
    **options: Unpack[FileOptions],
) -> Array:
    """Collective. Fills and returns `out`, which holds `box` of the array or else all of it."""
    with collective_checks(comm):
        part = plain_part(out, _whole(out, box), written=True)
        fill = _core.read_array(*_plain(location, options), part)
    fill(comm_handle(comm))
    note_written(out)
    return out


def write(
    comm: Comm,
    location: Location,
    array: Array,
    box: Box | Layout | None = None,
    **options: Unpack[FileOptions],
) -> None:
    """Collective. The ranks' boxes tile the array. The file changes only if all goes well."""
    with collective_checks(comm):
        save = _core.write_array(*_plain(location, options), plain_part(array, _whole(array, box)))
    save(comm_handle(comm))
