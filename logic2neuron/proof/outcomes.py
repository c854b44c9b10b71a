"""The three ways in which an attempted proof ends."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Proved:
    method: str


@dataclass(frozen=True)
class Counterexample:
    row: tuple[int, ...]
    output: int
    method: str


@dataclass(frozen=True)
class Unknown:
    method: str


type Outcome = Proved | Counterexample | Unknown
