"""What `save` has written."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TextIO

from logic2neuron.core.errors import counted, printable
from logic2neuron.export import notebook
from logic2neuron.network import Network
from logic2neuron.reports.base import Report


@dataclass(frozen=True, repr=False)
class Export(Report):
    """The `path` that `save` has written, and the `network` in it."""

    path: Path
    network: Network
    _measure: Callable[[], tuple[str, ...]] = tuple
    boundary: str | None = None  # the one neuron that the file shows

    @cached_property
    def costs(self) -> tuple[str, ...]:
        """Lines on a transistor deck's devices, delay and energy, which are found on first use."""
        return self._measure()

    def write(self, stream: TextIO, saved: bool = False) -> None:
        stream.writelines(f"{cost}\n" for cost in self.costs)

    def __str__(self) -> str:
        size = counted(len(self.network.names), "neuron")
        content = size if self.boundary is None else f"the boundary of {self.boundary}"
        written = printable(f"{self.path} holds {content}")
        return "\n".join([written, *self.costs])

    def _picture(self) -> str:
        is_shown = self.path.suffix.lower() == ".svg" and self.path.is_file()
        return notebook.image(self.path.read_bytes(), self.path.name) if is_shown else ""
