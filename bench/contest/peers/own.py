"""Weft itself, with default options."""

from functools import partial
from typing import Unpack

from mpi4py import MPI

import weft

from ..cases import Case
from ..closed_form import Part
from .transform import Transform


def plan(case: Case, **options: Unpack[weft.Options]) -> weft.Plan:
    options |= {"threads": case.threads, "transport": case.transport}
    if case.in_place:
        options["in_place"] = True
    if case.batch > 1:
        options["batch"] = case.batch
    if case.kind == "DCT-II":
        options["kinds"] = "dct2"
    return weft.Plan(MPI.COMM_WORLD, case.shape, case.dtype, **options)


def arrays(plan: weft.Plan | weft.Convolution) -> tuple[Part, Part]:
    return (
        Part(plan.make_input(), plan.input_layout.box.lower),
        Part(plan.make_output(), plan.output_layout.box.lower),
    )


def forward(plan: weft.Plan) -> Transform:
    source, target = arrays(plan)
    return Transform(partial(plan.forward, source.array, target.array), source, target)


def transform(case: Case) -> Transform:
    made = plan(case)
    physical = made.make_input()
    spectral = made.output_view(physical) if case.in_place else made.make_output()
    first = (0,) * len(case.batch_shape)
    source = Part(physical, first + made.input_layout.box.lower)
    target = Part(spectral, first + made.output_layout.box.lower)
    if case.backward:
        return Transform(partial(made.backward, spectral, physical), target, source)
    return Transform(partial(made.forward, physical, spectral), source, target)
