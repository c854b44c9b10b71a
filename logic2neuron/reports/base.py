"""What every result of a verb can do: print itself, show itself in Jupyter, and end a command."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Self, TextIO

from logic2neuron.export import notebook
from logic2neuron.export.html import Html, html

type Json = dict[str, object]


class Report:
    """A subclass says what it holds in `__str__`."""

    @classmethod
    def of(cls, plain: object, **more: object) -> Self:
        """A lower layer's result, whose class this one extends, with `more` attributes."""
        report = object.__new__(cls)
        vars(report).update(vars(plain), **more)
        return report

    @property
    def exit_status(self) -> int:
        """The status with which the command ends."""
        return 0

    def write(self, stream: TextIO, saved: bool = False) -> None:
        """Print what the command prints. Data that is `saved` in a file is left out."""
        print(self, file=stream)

    def __str__(self) -> str:
        raise NotImplementedError

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str | None:
        lines = [html(t"{line}\n") for line in repr(self).splitlines()]
        return notebook.notebook_block(html(t"<pre>{lines}</pre>{self._picture()}"))

    def _picture(self) -> str:
        return ""


def picture(save: Callable[[Path], object], description: str, width: str = "auto") -> Html:
    """An HTML image of what `save` draws into an SVG file."""
    with tempfile.TemporaryDirectory() as folder:
        save(path := Path(folder, "picture.svg"))
        return notebook.image(path.read_bytes(), description, width)
