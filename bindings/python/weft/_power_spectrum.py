"""Power in shells of |k|."""

from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _core
from ._arrays import Array
from ._comm import Comm, collective_checks, comm_handle
from ._conversion.plain_operations import PlainOperations, real_values
from ._dlpack import imported
from ._dtypes import plain_element
from ._layout import Extents, to_ints
from ._options import Options, operations_of, plain_transform_options
from ._plan_base import CallOptions, PlanBase
from ._transform import callback_dtypes, check_all_arrays, transform_dtype


class PowerSpectrum(PlanBase):
    """A forward transform that sums the power into shells of |k|, and has no output array."""

    def __init__(
        self,
        comm: Comm,
        shape: Extents,
        dtype: DTypeLike,
        *,
        edges: ArrayLike = (),
        lengths: ArrayLike = (),
        cross: bool = False,
        **options: Unpack[Options],
    ) -> None:
        """`lengths` are the sides of the box, by default 2π. By default the shells lie around
        each whole number of periods. `cross` sums the products of every two batch entries.
        """
        with collective_checks(comm):
            shape, physical = to_ints(shape), transform_dtype(dtype)
            converter = PlainOperations(len(shape))
            self._shells = {"edges": edges, "lengths": lengths, "cross": cross}
            make = _core.PowerSpectrum.maker(
                shape,
                plain_element(physical),
                real_values(edges, "edges"),
                real_values(lengths, "lengths"),
                bool(cross),
                plain_transform_options(options, physical, converter),
            )
            self._operations = operations_of(options, "forward")
        self._core = make(comm_handle(comm))
        super().__init__(comm, self._core, (shape, physical), options, converter=converter)
        self.edges = np.array(self._core.edges())
        self.counts = np.array(self._core.counts())
        """The modes of the full spectrum in each shell."""
        self.mean_wavenumbers = np.array(self._core.mean_wavenumbers())
        """The mean |k| of those modes, or 0 if there are none."""
        batch = options.get("batch")
        self._result = (*([] if batch is None else [batch] * (2 if cross else 1)), len(self.counts))
        uses = [(self._operations.load, self.input_layout)]
        check_all_arrays(comm, converter, [*uses, (self._operations.store, self.output_layout)])

    def _own_dtypes(self, forward: bool) -> tuple[np.dtype[Any] | None, np.dtype[Any] | None]:
        return callback_dtypes(self._operations.load, ())

    def _recipe(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        arguments, options = super()._recipe()
        return arguments, options | self._shells

    def execute(self, input: Array, **call: Unpack[CallOptions]) -> NDArray[np.float64]:
        """Collective. The sums on every rank, as `[shell]`, or with a batch as `[entry, shell]`
        or `[entry, entry, shell]`.
        """
        try:
            view, sums = imported(input), np.empty(self._result)
            source, _, settings = self._source(self._input, input if view is None else view, call)
        except Exception as error:
            self._refuse(self._core.execute, error)
        self._run(self._core.execute, source, sums.ctypes.data, *settings)
        return sums
