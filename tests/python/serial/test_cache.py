"""The functions' plans are kept, within a bound, and give way when memory is short."""

import sys

import numpy as np
from harness import launch

import weft


def test_plans_are_reused():
    weft.clear_plan_cache()
    assert (weft.fftn(np.ones(6))[0], weft.fft(2 * np.ones(6))[0]) == (6, 12)
    assert weft._core.plan_cache_size()[0] == 1
    weft.clear_plan_cache()
    assert weft.fftn(np.ones(6))[0] == 6


def test_count_is_bounded():
    for rows in range(1, 1100):
        weft.fft(np.ones((rows, 2)))
    assert weft._core.plan_cache_size()[0] == 1024


PROLOGUE = """
import resource, numpy as np, weft
def mebibytes(field):
    return int(open("/proc/self/statm").read().split()[field]) * resource.getpagesize() >> 20
def fill(lengths):
    for n in lengths:
        assert round(weft.rfftn(np.ones(n), workers=1)[0].real) == n
        yield mebibytes(1)
"""


def test_plans_are_evicted_before_a_call_fails():
    program = """
limit = mebibytes(0) + 400 << 20
resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
lengths = [n for n in range(500_009, 500_400) if all(n % d for d in range(2, 750))]
list(fill(lengths))
assert weft._core.plan_cache_size()[0] < len(lengths)
list(fill([2**23]))
"""
    launch(sys.executable, "-c", PROLOGUE + program)
