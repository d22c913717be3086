"""The functions' plans are kept, within a bound, and give way when memory is short."""

import sys

import numpy as np
import pytest
from harness import launch

import weft


def test_plans_are_reused():
    weft.clear_plan_cache()
    assert (weft.fftn(np.ones(6))[0], weft.fft(2 * np.ones(6))[0]) == (6, 12)
    assert weft._core.plan_cache_size()[0] == 1
    weft.clear_plan_cache()
    assert weft.fftn(np.ones(6))[0] == 6


def test_small_plans_stay_once_they_are_used_again():
    weft.clear_plan_cache()
    for kept in 4, 1024:
        for rows in range(1, 1100):
            weft.fft(np.ones((rows, 2)))
        assert weft._core.plan_cache_size()[0] == kept


PROLOGUE = """
import resource, numpy as np, weft
def mebibytes(field):
    return int(open("/proc/self/statm").read().split()[field]) * resource.getpagesize() >> 20
def fill(lengths):
    for n in lengths:
        assert round(weft.rfftn(np.ones(n), workers=1)[0].real) == n
        yield mebibytes(1)
"""


@pytest.mark.parametrize(
    ("length", "dtype"), [(3_000_017, "f8"), (3_000_017, "c8"), (2**22, "c16"), (3**14, "f8")]
)
def test_dry_run_report_and_process_agree_on_memory(length, dtype):
    program = f"""
dry = weft.dry_run({length}, "{dtype}", ranks=1, threads=1)["scratch_bytes"] >> 20
field = np.ones({length}, "{dtype}")
weft.Plan(None, 8, "{dtype}")
before = mebibytes(1)
plan = weft.Plan(None, {length}, "{dtype}", threads=1)
plan.backward(plan.forward(field), field)
sizes = dry, plan.report()["scratch_bytes"] >> 20, mebibytes(1) - before
assert max(sizes) <= 1.25 * min(sizes), sizes
"""
    launch(sys.executable, "-c", PROLOGUE + program)


def test_tables_count_towards_the_bound_of_the_cache():
    program = """
lengths = [n for n in range(1_000_003, 1_000_300) if all(n % d for d in range(2, 1001))][:16]
before = mebibytes(1)
assert max(fill(lengths)) - before < 1.15 * 1024
assert 1 < weft._core.plan_cache_size()[0] < len(lengths)
"""
    launch(sys.executable, "-c", PROLOGUE + program)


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
