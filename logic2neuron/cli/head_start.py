"""On a first run, a second process compiles the later kernels while this one compiles the search.

The kernels reach this process through their cache, so nothing is lost if the second one fails.
"""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager


@contextmanager
def head_start(threads: int | None, activation: str | None) -> Iterator[None]:
    """For a command that compiles a source, and then settles rows if it has an `activation`."""

    def listen(record: logging.LogRecord) -> bool:
        cores = min(threads or 2, os.process_cpu_count() or 1)
        if getattr(record, "compiling", None) == "synthesis" and cores > 1:
            from subprocess import DEVNULL, Popen

            command = [sys.executable, "-P", "-m", __name__, *filter(None, [activation])]
            second = Popen(command, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL)
            cleanup.enter_context(second)
            cleanup.callback(second.terminate)
        return True

    log = logging.getLogger("logic2neuron.runtime.compilation")
    with ExitStack() as cleanup:
        log.addFilter(listen)
        cleanup.callback(log.removeFilter, listen)
        yield


def rehearse(activation: str | None = None) -> None:
    """Call the kernels that follow the search, on the least that has the usual types."""
    from logic2neuron.core.derivation import Rewriting
    from logic2neuron.core.network import Network, Neuron
    from logic2neuron.dynamics.settling import run_rows
    from logic2neuron.proof.miter import Miter
    from logic2neuron.proof.replay import replay

    network = Network.of("a", [Neuron("same", [0], [1], 1)], {"out": 1})
    circuit = network.to_circuit()
    replay(circuit, Rewriting(circuit.node_count + 1, ()), Miter(circuit.inputs))
    if activation:
        run_rows(network, [[0]], activation, whole=sys.maxsize)


if __name__ == "__main__":
    rehearse(*sys.argv[1:])
