"""A bound on work. It is counted and never timed, so that results do not vary."""

from dataclasses import dataclass
from math import inf


class OutOfWork(Exception):
    pass


@dataclass
class Work:
    left: float = inf  # in units of roughly a microsecond

    def spend(self, amount: float) -> None:
        self.left -= amount
        if self.left < 0:
            raise OutOfWork
