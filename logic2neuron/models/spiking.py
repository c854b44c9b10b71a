"""Logic on spikes: `verify`, `simulate` and `export` for networks of biophysical neurons."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from logic2neuron.compiler import as_logic, compile_with
from logic2neuron.core.arrays import Bits, Floats
from logic2neuron.core.errors import InputError
from logic2neuron.core.options import CompileOptions
from logic2neuron.core.signals import Stimulus
from logic2neuron.dynamics import stimuli
from logic2neuron.dynamics.rows import RowCount
from logic2neuron.dynamics.simulation import chosen_signals, port_names
from logic2neuron.export import plots
from logic2neuron.export.spice import text
from logic2neuron.export.spice.options import SIMULATORS, DeckOptions
from logic2neuron.models.calibration import calibrate
from logic2neuron.models.catalog import ModelLike
from logic2neuron.models.population import MILLISECOND, Population, Simulator
from logic2neuron.models.running import check_deck_path
from logic2neuron.models.spikes import SPIKE_LEVEL, SpikingRun
from logic2neuron.runtime.files import PathLike, write_text
from logic2neuron.runtime.jobs import Progress, Workers
from logic2neuron.verification.claims import Claim
from logic2neuron.verification.sweeps import Reach, sweep
from logic2neuron.verification.verdicts import Result, Verdict
from logic2neuron.verification.verify import read_sides, with_result

DEFAULT_NEURON = "hodgkin-huxley"
ENGINES = ("scipy", *SIMULATORS)

_EVERY_ROW_INPUTS, _SAMPLED_ROWS = 8, 64
_CELLS_AT_ONCE = {"scipy": 2048, "ngspice": 64, "xyce": 64}
_MOST_MEASURES = 4096

type StimulusLike = Stimulus | Mapping[str, int] | None


def populate(source: object, neuron: ModelLike = DEFAULT_NEURON, **options: Any) -> Population:
    """Compile `source` within the weights that `neuron` can tell apart."""
    if isinstance(source, Population):
        return source
    logic = as_logic(source)
    chosen = CompileOptions(**options)
    if not logic.outputs:
        raise InputError("the source has no outputs")
    calibration = calibrate(neuron)
    return Population(compile_with(logic, chosen, calibration.tighten), calibration)


def verify_spiking(
    source: object,
    neuron: ModelLike = DEFAULT_NEURON,
    *,
    against: object = None,
    match: str = "name",
    engines: str | Iterable[str] | None = None,
    rows: RowCount = None,
    seed: int = 0,
    raster: PathLike | None = None,
    deck: DeckOptions | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Verdict:
    """Simulate each row from rest, and compare the outputs' spikes with the logic.

    `raster` names a plot of the first batch of rows.
    """
    names = _engines([engines] if isinstance(engines, str) else list(engines or ["scipy"]))
    if raster is not None and not str(raster).lower().endswith(plots.SUFFIXES):
        raise InputError(f"a raster's name must end in {', '.join(plots.SUFFIXES)}")
    logic, other, spec = read_sides(source, against, match)
    population = populate(logic, neuron, **options)
    network, calibration = population.network, population.calibration
    claim = Claim(
        spec=spec,
        network=network,
        source=logic,
        compared=other is not None,
        activation=calibration.model.name,
        gain=None,
        rows=rows,
        seed=seed,
        seconds=np.inf,
        deck=deck or DeckOptions(),
        workers=Workers(threads=1),  # SciPy's solvers hold the interpreter lock.
        progress=progress,
        chosen=True,
    )
    notes: tuple[str, ...] = (
        f"the neuron is {calibration}",
        f"a simulation, not a proof: each row runs from rest for {population.hold} ms, "
        f"and true is firing throughout the last {calibration.reading} ms",
    )
    if other is None and logic is network:
        notes += ("the logic is that of the network's own weights; name another with --against",)
    verdict = Verdict(logic, network, claim.activation, None, (), other, notes)
    for name in names:
        engine = partial(_swept, population, claim, name, raster if name == names[0] else None)
        verdict = with_result(verdict, name, engine)
    return verdict


def simulate_spiking(
    source: object,
    neuron: ModelLike = DEFAULT_NEURON,
    stimulus: StimulusLike = None,
    *,
    signals: Sequence[str] | None = None,
    engine: str = "scipy",
    timeout: float = DeckOptions.timeout,
    **options: Any,
) -> SpikingRun:
    """The `signals`, by default the ports, under a stimulus in ms, by default a walk."""
    simulator = Simulator(_engines([engine])[0], timeout)
    population = populate(source, neuron, **options)
    return population.run(_course(population, stimulus), _cells(population, signals), simulator)


def export_spiking(
    source: object,
    path: PathLike,
    neuron: ModelLike = DEFAULT_NEURON,
    stimulus: StimulusLike = None,
    *,
    dialect: str = "ngspice",
    **options: Any,
) -> None:
    """Write a deck that measures each output's highest potential at the end of each row."""
    check_deck_path(path)
    population = populate(source, neuron, **options)
    network, calibration = population.network, population.calibration
    course, system = _course(population, stimulus), population.system()
    lines, nodes = population.circuit(system, course, DeckOptions(dialect).dialect)
    somas = [nodes[i] for i in system.places(population.potential)[network.output_signals]]
    windows = population.windows(course)
    if len(windows) * len(somas) > _MOST_MEASURES:
        raise InputError(
            f"a deck reads {_MOST_MEASURES:,} outputs x rows at most; hold some inputs"
        )
    for row, window in enumerate(windows):
        start, end = (text.number(moment * MILLISECOND) for moment in window)
        for place, (output, soma) in enumerate(zip(network.outputs, somas, strict=True)):
            name = text.identifier(f"row{row}_y{place}", output)
            lines.append(f".measure tran {name} MAX V({soma}) FROM={start} TO={end}")
    notes = (
        f"{calibration.model.name} neurons, {calibration}.",
        f"One volt stands for one mV. An output whose measure is above {SPIKE_LEVEL:g} is true.",
    )
    printed = text.wrapped([".print tran", *(f"V({soma})" for soma in dict.fromkeys(somas))])
    write_text(path, text.deck(network.name, [*map(text.comment, notes), *lines, printed]))


def _engines(names: Sequence[str]) -> list[str]:
    for name in names:
        if name.lower() not in ENGINES:
            raise InputError(f"{name!r} cannot run spikes; choose from {', '.join(ENGINES)}")
    return list(dict.fromkeys(map(str.lower, names)))


def _course(population: Population, stimulus: StimulusLike) -> Stimulus:
    network, hold = population.network, population.hold
    if stimulus is None:
        return stimuli.walk(network, hold)
    if isinstance(stimulus, Stimulus):
        return stimuli.checked(len(network.inputs), stimulus)
    return stimuli.constant(network, stimulus, hold)


def _cells(population: Population, signals: Sequence[str] | None = None) -> dict[str, int]:
    names, numbers = chosen_signals(population.network, signals or port_names(population.network))
    return dict(zip(names, numbers.tolist(), strict=True))


def _swept(population: Population, claim: Claim, engine: str, raster: PathLike | None) -> Result:
    network, cells = population.network, _cells(population)
    column = {cell: place for place, cell in enumerate(cells.values())}
    outputs = [column[cell] for cell in network.output_signals.tolist()]
    rasters = [raster] if raster else []
    if rasters:
        plots.check_lanes(len(cells))

    def settle(rows: Bits) -> Floats:
        run = population.run_rows(rows, cells, Simulator(engine, claim.deck.timeout))
        if rasters:
            run.save_raster(rasters.pop())
        return run.levels[:, outputs]

    batch = max(1, min(_SAMPLED_ROWS, _CELLS_AT_ONCE[engine] // len(network.signals)))
    reach = Reach(_EVERY_ROW_INPUTS, _SAMPLED_ROWS, batch)
    return sweep(engine, claim, settle, reach, claim.workers)
