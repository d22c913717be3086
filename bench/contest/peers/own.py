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
