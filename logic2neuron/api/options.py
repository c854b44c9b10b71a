"""The options that several verbs share, in groups. Each docstring is also the commands' help."""

from typing import Literal, TypedDict

from logic2neuron.api.values import File, ModelSource, Names, Settings, Share, Time
from logic2neuron.core.options import DEFAULT_ACCURACY, Activation, Aim, CompileOptions, Mode, Style
from logic2neuron.export.spice.options import DeckOptions, Dialect, Level
from logic2neuron.runtime.jobs import Progress

type Units = Literal["step", "relu", "sigmoid", "tanh"]
type Engine = Literal["ode", "ngspice", "xyce"]

DEFAULTS: dict[str, object] = {
    **vars(CompileOptions()),
    "activation": DeckOptions.activation,
    "dialect": DeckOptions.dialect,
    "level": DeckOptions.level,
    "deck_timeout": DeckOptions.timeout,
    "accuracy": DEFAULT_ACCURACY,
    "mode": "ode",
    **dict.fromkeys(["textbook", "walk", "gray"], False),
}


class Parsing(TypedDict, total=False):
    """Reading the source

    Args:
        textbook: Read each letter as a variable, so that AB' means A and not B.
        outputs: The output columns of a truth table.
        top: The top module of a Verilog or BLIF file.
        units: The kind of unit that the layers of an .npz archive have.
    """

    textbook: bool
    outputs: Names
    top: str
    units: Units


class Reading(Parsing, total=False):
    """The source

    Args:
        from_: The source's format, such as blif. By default its suffix decides.
        fix: Hold genes or latches at a value, as in p53=0.
        init: Start genes or latches at a value.
        gene_tau: Give genes time constants of their own, as in p53=2.
    """

    from_: str
    fix: Settings
    init: Settings
    gene_tau: Settings


class Running(TypedDict, total=False):
    """Running

    Args:
        threads: The most threads to use. By default, one for each core.
        progress: A function that is told what is being counted, how many are done, and the total.
    """

    threads: int
    progress: Progress


class Compiling(Reading, Running, total=False):
    """Compiling

    Args:
        style: The kind of network to build.
        max_fan_in: The most inputs that a neuron may have.
        max_weight_sum: The largest sum of the magnitudes of a neuron's weights.
        optimize: Whether to seek the fewest neurons or the least depth.
        effort: From 0 to 9. Each step about doubles the search for a smaller network.
        tolerance: The error in weights and thresholds that the network must survive.
    """

    style: Style
    max_fan_in: int | None
    max_weight_sum: int
    optimize: Aim
    effort: int
    tolerance: Share | None


class Equating(Compiling, total=False):
    """The equations

    Args:
        activation: The function f in each neuron's equation.
        gain: The steepness of a sigmoid. By default, each neuron gets one that is proved enough.
    """

    activation: Activation
    gain: float | None


class Realising(Equating, total=False):
    """Circuits and spikes

    Args:
        dialect: The simulator that a deck is written for.
        level: Whether a deck holds the equations themselves or transistors.
        vdd: The voltage of a logical 1. By default 1 V, or 3.3 V for transistors.
        tau: The time constant, such as 10ns. A deck's is 1us by default.
        models: A file with your own NMOS and PMOS .model cards.
        comparator: A file with your own .subckt, whose pins are in, out, outb and vdd.
        deck_timeout: The seconds that a simulator may spend on one deck.
        deck: The options of a deck, gathered in one object.
        neuron: Build each unit from a spiking model, such as hodgkin-huxley, or from a file.
    """

    dialect: Dialect
    level: Level
    vdd: float
    tau: Time
    models: File
    comparator: File
    deck_timeout: float
    deck: DeckOptions
    neuron: ModelSource


class Sweeping(Realising, total=False):
    """Clusters

    Args:
        scheduler: Run the rows on the Dask cluster at this address.
    """

    scheduler: str


class Driving(Realising, total=False):
    """The inputs over time

    Args:
        set: Hold inputs at values, as in a=1,b=0.
        walk: Count through the truth table. This is the default for up to 8 inputs.
        gray: Walk through the table so that one input changes at a time.
        hold: How long each row lasts. By default, until the network has settled.
        until: When to stop, such as 50tau or 2us.
        cycles: For how many clock cycles a state machine runs.
    """

    set: Settings
    walk: bool
    gray: bool
    hold: Time
    until: Time
    cycles: int


class Sampling(Driving, total=False):
    """Integration

    Args:
        step: The time between samples. By default, a twentieth of tau.
        dt: Run the difference equation with this time step, in place of the ODE.
        accuracy: The error allowed to numeric integration, as a share of the swing.
        mode: Integrate the ODE, update all neurons at each tick, or update one at a time.
    """

    step: Time
    dt: Time
    accuracy: float
    mode: Mode
