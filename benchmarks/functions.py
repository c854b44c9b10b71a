"""Every public function in a warm process, on a tiny input, a usual one and ten times that.

python -m benchmarks.functions [NAME ...] [--quick|--full]

No call is helped by what an earlier one remembered.
"""

import inspect
import logging
import sys
from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sympy.core.cache import clear_cache

import logic2neuron as api
from benchmarks.common import (
    NAMED,
    QUICK,
    best_time,
    by_length,
    print_header,
    print_row,
    print_target,
)

SIZES = by_length((2, 3, 30), (2, 100, 1000), (2, 200, 2000))


class Job:
    """A row of `size` cells that each look at three neighbours, and other inputs of that size."""

    def __init__(self, size):
        self.size, self.random = size, np.random.default_rng(0)
        self.formula = ";".join(
            f"y{n} = (a{n} ^ a{n + 1}) & b{n} | maj(a{n}, !b{n + 1}, b{n + 2})" for n in range(size)
        )
        self.file = Path(f"cells{size}.logic")
        self.file.write_text(self.formula)
        self.circuit = api.parse(self.formula)
        self.network = api.compile(self.circuit, effort=0)
        self.rows = self.random.integers(0, 2, (4096, len(self.network.inputs)), np.uint8)
        self.row = dict(zip(self.network.inputs, self.rows[0].tolist(), strict=True))
        self.stimulus = api.Stimulus(np.array([0.0, 5]), self.rows[:2], 10)
        rules = (f"g{n}, !g{(n + 1) % size} | g{(n + 2) % size}" for n in range(size))
        self.genes = api.compile(api.parse("\n".join(rules), format="bnet"), effort=0)
        self.closed = api.close(self.genes)
        self.start = self.random.random(len(self.closed.names))
        self.expressions = api.to_sympy(self.circuit)
        self.waveforms = list(api.simulate(self.network, self.stimulus, step=0.05, show="all"))
        self.verdict = api.verify(self.network, rows=1024)
        self.patterns = self.random.integers(0, 2, (max(1, size // 20), 400))
        self.examples = self._examples()
        # Spiking neurons cost so much that they get a hundredth of the cells.
        few = ";".join(self.formula.split(";")[: max(1, size // 100)])
        self.few = api.compile(few, effort=0, max_weight_sum=7)

    def forget(self):
        """Drop what the networks, the package and sympy have worked out so far."""
        for name, value in vars(self).items():
            if isinstance(value, api.Network | api.Circuit):
                setattr(self, name, replace(value))
        for name, module in list(sys.modules.items()):
            for value in vars(module).values() if name.startswith("logic2neuron.") else ():
                if hasattr(value, "cache_clear"):
                    value.cache_clear()
        clear_cache()

    def _examples(self):
        rows = self.random.integers(0, 2, (max(8, self.size), 12), np.uint8)
        lines = [",".join(map(str, [*row, int(row[:5].sum() > 2)])) for row in rows]
        text = "\n".join([",".join([*(f"x{n}" for n in range(12)), "y"]), *lines])
        return api.parse(text, format="csv", outputs=["y"])


NEURON = "hodgkin-huxley"
CALLS = {
    "parse": lambda job: api.parse(job.formula),
    "load": lambda job: api.load(job.file),
    "from_sympy": lambda job: api.from_sympy(job.expressions),
    "to_sympy": lambda job: api.to_sympy(job.circuit),
    "compile": lambda job: api.compile(job.circuit),
    "verify": lambda job: api.verify(job.network, against=job.circuit, rows=1024),
    "write_report": lambda job: api.write_report(job.verdict, "report.html"),
    "Network.settle": lambda job: job.network.settle(job.rows),
    "table": lambda job: api.table(job.network, rows=1024).text("csv"),
    "equations": lambda job: api.equations(job.network).text,
    "certify": lambda job: api.certify(job.network, "sigmoid"),
    "simulate": lambda job: api.simulate(job.network, job.stimulus, step=0.05, show="all").values,
    "save_waveforms": lambda job: api.save_waveforms(job.waveforms, "waves.vcd"),
    "timing": lambda job: api.timing(job.network, rows=1024),
    "tolerance": lambda job: api.tolerance(job.network, spreads=[0.02], samples=20, rows=32),
    "explain": lambda job: api.explain(job.network),
    "save": lambda job: api.save(job.network, "deck.cir"),
    "override": lambda job: api.override(job.genes, fix={"g0": 1}),
    "close": lambda job: api.close(job.genes),
    "run": lambda job: api.run(job.closed, job.start, until=20),
    "attractors": lambda job: api.attractors(job.genes, limit=4),
    "train": lambda job: api.train(job.examples),
    "memorize": lambda job: api.memorize(job.patterns),
    "list_models": lambda _: api.list_models(),
    "load_model": lambda _: api.load_model("hodgkin-huxley"),
    "run_model": lambda job: api.run_model("passive-cable", {"N": job.size}),
    "export_model": lambda job: api.export_model("passive-cable", "cable.cir", {"N": job.size}),
    "parse_model": lambda _: api.parse_model("state x = 1\ndx/dt = -x"),
    "show_model": lambda job: api.show_model("passive-cable", {"N": job.size}),
    "save, spikes": lambda job: api.save(job.few, "spikes.cir", set=_row(job), neuron=NEURON),
    "simulate, spikes": lambda job: api.simulate(job.few, _row(job), neuron=NEURON),
    "verify, spikes": lambda job: api.verify(job.few, rows=2, neuron=NEURON),
}


def _row(job):
    return {name: job.row[name] for name in job.few.inputs}


def seconds(call, job):
    def once():
        job.forget()
        return best_time(lambda: call(job), 1)

    first = once()
    return first if first > 1 or QUICK else min(first, once(), once())


def main():
    public = {name for name in api.__all__ if inspect.isfunction(getattr(api, name))}
    assert public <= CALLS.keys(), f"not timed: {public - CALLS.keys()}"
    logging.disable(logging.WARNING)
    print_header("Function", *(f"{size:,} cells, ms" for size in SIZES), "Growth")
    with TemporaryDirectory() as folder, chdir(folder):
        jobs, growth = list(map(Job, SIZES)), {}
        for name in NAMED or CALLS:
            CALLS[name](jobs[0])
            times = [1000 * seconds(CALLS[name], job) for job in jobs]
            growth[name] = times[2] / times[1]
            print_row(f"`{name}`", *times, growth[name])
    worst = max(growth, key=growth.get)
    print_target(f"worst growth, that of {worst}", growth[worst], at_most=12)


if __name__ == "__main__":
    main()
