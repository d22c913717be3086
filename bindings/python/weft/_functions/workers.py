"""The thread count of calls that name none."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from .._transform import Plan
from .rules import thread_count


class _Default(threading.local):
    workers: int | None = None


default = _Default()


@contextmanager
def set_workers(workers: int) -> Iterator[None]:
    """Within the context, this thread's calls have `workers` as their default."""
    outer, default.workers = default.workers, thread_count(workers) or None
    try:
        yield
    finally:
        default.workers = outer


def get_workers() -> int:
    """The most threads that a call uses by default. Small transforms use fewer."""
    return default.workers or int(Plan(None, 1, float).report()["threads"])
