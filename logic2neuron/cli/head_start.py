"""A first run has two large kernels to compile. A second process takes the integrator's."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

_SEARCH = "logic2neuron.synthesis.search.sweep"
# It needs no search, and leaves the integrator in the cache long before this process wants it.
_COMMAND = "-P", "-m", "logic2neuron", "table", "a & b", "--style", "gates"


@contextmanager
def integrator_compiled_aside(is_needed: bool = True) -> Iterator[None]:
    """For a block that compiles a source and then settles rows. With warm kernels, it is idle."""
    with ExitStack() as cleanup:
        if is_needed:
            _listen(cleanup)
        yield


def _listen(cleanup: ExitStack) -> None:
    from numba.core import event

    class Starter(event.Listener):  # type: ignore[misc]
        started = False

        def on_start(self, compiling: Any) -> None:
            if compiling.data["dispatcher"].__module__ == _SEARCH and not self.started:
                self.started, quiet = True, subprocess.DEVNULL
                command = sys.executable, *_COMMAND
                helper = subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet)
                cleanup.enter_context(helper)
                cleanup.callback(helper.terminate)

        def on_end(self, compiled: Any) -> None:
            pass

    cleanup.enter_context(event.install_listener("numba:compile", Starter()))
