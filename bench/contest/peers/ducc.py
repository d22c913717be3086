"""ducc0 on one rank, with its own threads."""

from dataclasses import replace
from functools import partial

from ..task import Task
from .transform import Transform, require_module, whole_arrays


def transform(task: Task) -> Transform:
    case, ducc0 = task.case, require_module("ducc0")
    source, dense = whole_arrays(case)
    # Its manual advises padding against strides that are multiples of 4096 bytes.
    target = replace(dense, array=ducc0.misc.make_noncritical(dense.array))
    function = ducc0.fft.r2c if case.kind == "real" else ducc0.fft.c2c
    run = partial(function, source.array, out=target.array, nthreads=case.threads)
    return Transform(run, source, target)
