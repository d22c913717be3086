"""What the command hands to the ranks that run one case."""

from dataclasses import dataclass
from pathlib import Path

from .cases import Case


@dataclass(frozen=True)
class Task:
    case: Case
    rounds: int
    plan_seconds: float
    """The limit for one of FFTW's plans that is not in the cache."""
    cache: Path
    build: Path


class NotRunError(Exception):
    """Raised on all ranks by a contender that cannot take part, with the reason."""
