"""What a neuron model can tell apart, measured from its response to a range of currents."""

from dataclasses import dataclass, replace
from functools import lru_cache
from math import ceil, floor

import numpy as np
from scipy import sparse

from logic2neuron.core.arrays import Floats
from logic2neuron.core.errors import InputError, Place
from logic2neuron.core.options import CompileOptions
from logic2neuron.models import solving
from logic2neuron.models.catalog import ModelLike, load_model
from logic2neuron.models.lowering import lower
from logic2neuron.models.model import Model, assemble
from logic2neuron.models.spikes import ACCURACY, SAMPLE_STEP, Window, spike_times
from logic2neuron.models.syntax import Node
from logic2neuron.readers.text import Document

_POTENTIALS = ("V", "soma.V")
_CHANGE, _READING = 50.0, Window(120.0, 180.0)
_PROBE = f"""
include neuron as cell with I = before + (after - before) * sigmoid((t - {_CHANGE}) / rise)
input before = 0
input after = 0
input rise = 1
"""
# Over a range of currents a neuron can both rest and fire, so each is reached in three ways: from
# firing, from rest, and from rest so gently that nothing sets off a first spike.
_WAS_FIRING, _RISES = (1.0, 0.0, 0.0), (2.0, 2.0, 9.0)
_SHARES = np.append(0, 2 ** np.arange(-3, 4.01, 1 / 6))  # of the model's own input
_LONGEST_INTERVAL = 30.0  # ms between spikes that still counts as firing
_CLEARANCE = 1.4  # a weight's current, over the range of currents that have no sure answer
_DECAY_INTERVALS = 1.5  # Release stays full when its store drains this slowly,
_RELEASE_DECAYS = 1.5  # and ends this long after the last spike.


@dataclass(frozen=True, eq=False)
class Calibration:
    """Currents are in the unit of the model's input I, and times in ms."""

    model: Model
    potential: str  # the state that spikes
    silent: float  # Up to this current it falls silent, even if it was firing.
    lowest: float  # From this one it fires, even if it was silent,
    highest: float  # up to this one.
    interval: float = 0.0  # the longest between spikes, at the currents that mean true
    latency: float = 0.0  # the longest that it takes to start or to stop

    @property
    def centre(self) -> float:
        """The current at a neuron's switch point."""
        return (self.silent + self.lowest) / 2

    @property
    def weight(self) -> float:
        """The current of a synapse of weight 1."""
        return _CLEARANCE * (self.lowest - self.silent)

    @property
    def weight_limit(self) -> int:
        """The largest weight sum that cannot drive a neuron past its firing range."""
        return floor((self.highest - self.centre) / self.weight + 0.5)

    @property
    def decay(self) -> float:
        return _DECAY_INTERVALS * self.interval

    @property
    def delay(self) -> float:
        """From a change in a neuron's drive until its synapses have followed."""
        return self.latency + _RELEASE_DECAYS * self.decay

    @property
    def longest_gap(self) -> float:
        return 1.25 * self.interval

    @property
    def reading(self) -> int:
        """How long the outputs are watched."""
        return ceil(3 * self.longest_gap)

    def tighten(self, options: CompileOptions) -> CompileOptions:
        return replace(options, max_weight_sum=min(options.max_weight_sum, self.weight_limit))

    def __str__(self) -> str:
        unit = self.model.quantities["I"].unit.partition(",")[0]
        return (
            f"silent up to {self.silent:.3g} and firing from {self.lowest:.3g} to "
            f"{self.highest:.3g} {unit}".rstrip()
            + f", so weight sums up to {self.weight_limit}"
        )


def mixed(matrix: object, node: Node) -> Node:
    """For each copy of a model, a row of `matrix` times the copies or drives of `node`."""
    return Node("mix", (node,), sparse.csr_array(matrix))


def calibrate(neuron: ModelLike) -> Calibration:
    """Measure a model in ms that has an input I, at which it fires, and a state V or soma.V."""
    model = load_model(neuron)
    potential = next((name for name in _POTENTIALS if name in model.equations), None)
    is_driven = "I" in model.quantities and model.quantities["I"].kind == "input"
    if not (potential and is_driven and model.time == "ms" and model.notation == "differential"):
        raise InputError(
            "a neuron needs differential equations with 'time: ms', an input I, and a state V or "
            "soma.V in mV; try hodgkin-huxley",
            Place(model.files[0]),
        )
    if lower(model).shapes[potential]:
        raise InputError(f"a neuron's {potential} must be a single number", Place(model.files[0]))
    return replace(_measured(Document(model.text(), model.files[0]), potential), model=model)


@lru_cache(maxsize=8)
def _measured(document: Document, potential: str) -> Calibration:
    model = assemble(document, load_model)
    usual = _usual_current(model, document.file)
    currents = usual * _SHARES
    trains = _responses(model, potential, usual, currents)
    levels = np.array([[_READING.level(s, _LONGEST_INTERVAL) for s in ways] for ways in trains])
    is_silent, fires = (levels == 0).all(axis=1), (levels == 1).all(axis=1)
    silent, lowest = int(is_silent.argmin()) - 1, int(fires.argmax())
    highest = lowest + int(np.append(fires[lowest:], False).argmin()) - 1
    found = Calibration(model, potential, *currents[[silent, lowest, highest]].tolist())
    if silent < 0 or not fires.any() or found.weight_limit < 2:
        raise InputError(
            f"from 0 to {currents[-1]:g}, the input I has no range of silence below a range of "
            "steady firing that is wide enough for logic",
            Place(document.file),
        )
    least_true = int(currents.searchsorted(found.centre + found.weight / 2, "right")) - 1
    firing = trains[least_true : highest + 1]
    interval = float(max(_READING.gaps(spikes).max() for ways in firing for spikes in ways))
    started = max(from_rest[0] for _, from_rest, _ in firing)
    stopped = max(from_firing.max(initial=0) for from_firing, _, _ in trains[: silent + 1])
    latency = float(max(started, stopped, _CHANGE)) - _CHANGE + interval
    return replace(found, interval=interval, latency=latency)


def _usual_current(model: Model, file: str) -> float:
    value = model.quantities["I"].value
    if value.operation != "number" or not value.value:
        message = "a neuron's input I must be given as a positive number, at which it fires"
        raise InputError(message, Place(file))
    return float(value.value)


def _responses(model: Model, potential: str, usual: float, currents: Floats) -> list[list[Floats]]:
    """For each current, the spikes after each way of reaching it."""
    ways, copies = len(_RISES), len(_RISES) * len(currents)
    wires = {
        "before": usual * np.resize(_WAS_FIRING, copies),
        "after": np.repeat(currents, ways),
        "rise": np.resize(_RISES, copies),
    }
    probe = assemble(Document(_PROBE, "<probe>"), lambda _: model).with_values(
        {name: mixed(levels[:, None], Node("drive")) for name, levels in wires.items()}
    )
    system = lower(probe, copies)
    times = solving.sample_times(_READING.end, SAMPLE_STEP, copies)
    kept, drive = system.places(f"cell.{potential}"), (np.zeros(1), np.ones((1, 1)))
    values = solving.integrate(system, times, kept, drive, ACCURACY)
    trains = [spike_times(times, column) for column in values.T]
    return [trains[first : first + ways] for first in range(0, copies, ways)]
