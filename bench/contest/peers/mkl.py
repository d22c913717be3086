"""MKL's own interface on one rank, with OpenMP threads."""

import ctypes
import os
import re
import sys

from ..closed_form import Array
from ..task import NotRunError, Task
from .transform import Transform, require_library, versions, whole_arrays

CONJUGATE_EVEN_STORAGE, PLACEMENT, INPUT_STRIDES, OUTPUT_STRIDES = 10, 11, 12, 13
DOMAINS = {"complex": 32, "real": 33}
COMPLEX_COMPLEX, NOT_IN_PLACE = 39, 44


def _load() -> ctypes.CDLL:
    names = [f"{folder}libmkl_rt.so.{n}" for folder in (f"{sys.prefix}/lib/", "") for n in (3, 2)]
    given = os.environ.get("WEFT_MKL_LIBRARY")
    mkl = require_library(*([given] if given else names))
    text = ctypes.create_string_buffer(256)
    mkl.MKL_Get_Version_String(text, len(text))
    versions["MKL"] = re.findall(r"\d{4}\.[\d.]+", text.value.decode())[0]
    return mkl


def _strides(array: Array) -> "ctypes.Array[ctypes.c_long]":
    return (ctypes.c_long * (array.ndim + 1))(0, *(s // array.itemsize for s in array.strides))


def transform(task: Task) -> Transform:
    case, mkl = task.case, _load()
    source, target = whole_arrays(case)
    plan = ctypes.c_void_p()
    shape = (ctypes.c_long * len(case.shape))(*case.shape)
    create = mkl[f"DftiCreateDescriptor_{case.precision[0]}_md"]
    failed = (
        create(ctypes.byref(plan), DOMAINS[case.kind], ctypes.c_long(len(shape)), shape)
        or mkl.DftiSetValue(plan, PLACEMENT, NOT_IN_PLACE)
        or mkl.DftiSetValue(plan, CONJUGATE_EVEN_STORAGE, COMPLEX_COMPLEX)
        or mkl.DftiSetValue(plan, INPUT_STRIDES, _strides(source.array))
        or mkl.DftiSetValue(plan, OUTPUT_STRIDES, _strides(target.array))
        or mkl.DftiCommitDescriptor(plan)
    )
    if failed:
        raise NotRunError(f"MKL refused the plan with status {failed}")
    arguments = plan, source.array.ctypes, target.array.ctypes
    return Transform(lambda: mkl.DftiComputeForward(*arguments), source, target)
