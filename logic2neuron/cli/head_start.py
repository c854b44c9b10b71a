"""A first run has two large kernels to compile. A second process takes the integrator's."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from numba.core import event

_SEARCH = "logic2neuron.synthesis.search.sweep"
# It needs no search, and leaves the integrator in the cache long before this process wants it.
_COMMAND = "-P", "-m", "logic2neuron", "table", "a & b", "--style", "gates"


class _Starter(event.Listener):  # type: ignore[misc]
    def __init__(self, cleanup: ExitStack) -> None:
        self._cleanup, self._started = cleanup, False

    def on_start(self, started: Any) -> None:
        if started.data["dispatcher"].__module__ == _SEARCH and not self._started:
            self._started = True
            quiet = subprocess.DEVNULL
            helper = subprocess.Popen(
                [sys.executable, *_COMMAND], stdin=quiet, stdout=quiet, stderr=quiet
            )
            self._cleanup.enter_context(helper)
            self._cleanup.callback(helper.terminate)

    def on_end(self, ended: Any) -> None:
        pass


@contextmanager
def integrator_compiled_aside() -> Iterator[None]:
    """For a block that compiles a source and then settles rows. With warm kernels, it is idle."""
    with ExitStack() as cleanup, event.install_listener("numba:compile", _Starter(cleanup)):
        yield
