"""MKL's own interface on one rank, with OpenMP threads."""

import ctypes
import os
import re
import sys
from functools import partial

from ..cases import Case
from ..closed_form import Array
from ..task import NotRunError, Task
from .transform import Transform, require_library, versions, whole_arrays

CONJUGATE_EVEN_STORAGE, PLACEMENT, INPUT_STRIDES, OUTPUT_STRIDES = 10, 11, 12, 13
DOMAINS = {"complex": 32, "real": 33}
TRANSFORMS, INPUT_DISTANCE, OUTPUT_DISTANCE = 7, 14, 15
COMPLEX_COMPLEX, IN_PLACE, NOT_IN_PLACE = 39, 43, 44


def _load() -> ctypes.CDLL:
    names = [f"{folder}libmkl_rt.so.{n}" for folder in (f"{sys.prefix}/lib/", "") for n in (3, 2)]
    given = os.environ.get("WEFT_MKL_LIBRARY")
    mkl = require_library(*([given] if given else names))
    text = ctypes.create_string_buffer(256)
    mkl.MKL_Get_Version_String(text, len(text))
    versions["MKL"] = re.findall(r"\d{4}\.[\d.]+", text.value.decode())[0]
    return mkl


def _settings(case: Case, source: Array, target: Array) -> dict[int, object]:
    settings: dict[int, object] = {
        PLACEMENT: IN_PLACE if case.in_place else NOT_IN_PLACE,
        CONJUGATE_EVEN_STORAGE: COMPLEX_COMPLEX,
        TRANSFORMS: ctypes.c_long(case.batch),
    }
    sides = (source, INPUT_STRIDES, INPUT_DISTANCE), (target, OUTPUT_STRIDES, OUTPUT_DISTANCE)
    for array, strides_key, distance_key in sides:
        strides = [stride // array.itemsize for stride in array.strides]
        if case.batch > 1:
            settings[distance_key] = ctypes.c_long(strides.pop(0))
        settings[strides_key] = (ctypes.c_long * (len(strides) + 1))(0, *strides)
    return settings


def transform(task: Task) -> Transform:
    case, mkl = task.case, _load()
    source, target = whole_arrays(case)[:: -1 if case.backward else 1]
    plan = ctypes.c_void_p()
    shape = (ctypes.c_long * len(case.shape))(*case.shape)
    create = mkl[f"DftiCreateDescriptor_{case.precision[0]}_md"]
    failed = create(ctypes.byref(plan), DOMAINS[case.kind], ctypes.c_long(len(shape)), shape)
    for key, value in _settings(case, source.array, target.array).items():
        failed = failed or mkl.DftiSetValue(plan, key, value)
    if failed := failed or mkl.DftiCommitDescriptor(plan):
        raise NotRunError(f"MKL refused the plan with status {failed}")
    compute = mkl.DftiComputeBackward if case.backward else mkl.DftiComputeForward
    addresses = [ctypes.c_void_p(part.array.ctypes.data) for part in (source, target)]
    return Transform(partial(compute, plan, *addresses), source, target)
