"""The plans behind the SciPy-like functions."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable

from .._transform import Plan

_MOST_PLANS = 32
_MOST_WORKSPACE_BYTES = 2**30


class _Plans(threading.local):
    """Each thread has its own, so that none waits for another's plan."""

    def __init__(self) -> None:
        self.by_key: OrderedDict[Hashable, Plan] = OrderedDict()


_plans = _Plans()


def cached_plan(key: Hashable, make: Callable[[], Plan]) -> Plan:
    plans = _plans.by_key
    if key in plans:
        plans.move_to_end(key)
        return plans[key]
    plans[key] = plan = make()
    while len(plans) > _MOST_PLANS or (
        len(plans) > 1 and sum(p.workspace_bytes for p in plans.values()) > _MOST_WORKSPACE_BYTES
    ):
        plans.popitem(last=False)
    return plan


def clear_plan_cache() -> None:
    """Frees the plans that `fftn` and its relatives have made on this thread."""
    _plans.by_key.clear()
