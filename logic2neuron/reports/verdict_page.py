"""A verdict as HTML: a table for Jupyter, and one self-contained page."""

from collections.abc import Callable, Iterable
from functools import partial
from importlib import metadata, resources
from string import Template

import numpy as np

from logic2neuron.backends.ode import Ode
from logic2neuron.core.arrays import Bits
from logic2neuron.core.errors import Logic2NeuronError
from logic2neuron.core.signals import Stimulus
from logic2neuron.dynamics.rows import Rows, read_levels
from logic2neuron.export import notebook
from logic2neuron.export.html import Html, html
from logic2neuron.reports.base import picture
from logic2neuron.reports.equations import Equations
from logic2neuron.runtime import jobs
from logic2neuron.runtime.files import PathLike, write
from logic2neuron.verification.verdicts import Status, Verdict

_MOST_STATEMENTS, _LONGEST_LINE = 200, 2000
_MOST_EQUATIONS = 200
_EVERY_ROW_INPUTS, _SAMPLED_ROWS, _MOST_COLUMNS = 6, 32, 80
_PLOTTED_ROWS, _MOST_LANES, _MOST_PLOTTED_NEURONS = 8, 16, 20_000

# Text on its own background, so that a notebook's dark theme cannot make it unreadable.
_COLOURS = {
    Status.VERIFIED: "color:#14532d;background:#dcfce7",
    Status.REFUTED: "color:#7f1d1d;background:#fee2e2",
    Status.UNDECIDED: "color:#713f12;background:#fef3c7",
}
_LEFT = Html(' style="text-align:left"')


def verdict_html(verdict: Verdict) -> Html:
    return notebook.notebook_block(_conclusion(verdict))


def write_report(verdict: Verdict, path: PathLike) -> None:
    """Write a verdict as an HTML page, with the diagram, equations, table and waveforms."""
    sections: dict[str, Callable[[Verdict], Html]] = {
        "Read as": lambda _: _statements(verdict.reading),
        "Compared with": lambda _: _statements(verdict.against_reading),
        "Network": lambda _: notebook.diagram_html(verdict.network),
        "Equations": _equations,
        "Truth table": _table,
        "Waveforms": _waveforms,
    }
    template = resources.files(__package__).joinpath("verdict_page.html").read_text("utf-8")
    gain = "" if verdict.gain is None else f" of gain {verdict.gain:g}"
    page = Template(template).substitute(
        name=html(t"{verdict.network.name}"),
        status=verdict.status,
        size=html(t"{notebook.size(verdict.network)}; {verdict.activation} activation{gain}"),
        verdict=_conclusion(verdict),
        sections="\n".join(_section(title, fill, verdict) for title, fill in sections.items()),
        version=metadata.version("logic2neuron"),
    )
    write(path, page)


def _conclusion(verdict: Verdict) -> Html:
    meaning = {
        Status.VERIFIED: "the network settles to the logic on every row",
        Status.REFUTED: str(verdict.witness),
        Status.UNDECIDED: "no fault was found, but no engine covered every row",
    }[verdict.status]
    banner = html(
        t'<p style="{_COLOURS[verdict.status]};padding:.7em 1em;border-radius:6px">'
        t"<b>{verdict.status.capitalize()}</b>: {meaning}.</p>"
    )
    head = [html(t"<th{_LEFT}>{title}</th>") for title in ("Engine", "Result", "Detail")]
    rows = [
        html(
            t"<tr><td{_LEFT}>{result.engine}</td><td{_LEFT}>"
            t'<span style="{_COLOURS[result.status]};padding:.1em .6em;border-radius:1em">'
            t"{result.status}</span></td><td{_LEFT}>{result.detail}</td></tr>\n"
        )
        for result in verdict.results
    ]
    notes = [_aside(f"Note: {note}") for note in verdict.notes]
    return html(t'{banner}\n<table class="engines"><tr>{head}</tr>\n{rows}</table>{notes}')


def _section(title: str, fill: Callable[[Verdict], Html], verdict: Verdict) -> Html:
    """A section that cannot be made says why, and does not cost the reader the verdict."""
    try:
        content = jobs.current().bounded(partial(fill, verdict))
    except Logic2NeuronError as error:
        content = _aside(f"Not shown: {error}.")
    return content and html(t"<section>\n<h2>{title}</h2>\n{content}\n</section>")


def _statements(statements: tuple[str, ...]) -> Html:
    rest = len(statements) - _MOST_STATEMENTS
    more = [f"... and {rest:,} more"] if rest > 0 else []
    return _preformatted([*statements[:_MOST_STATEMENTS], *more]) if statements else Html()


def _equations(verdict: Verdict) -> Html:
    if len(verdict.network.names) > _MOST_EQUATIONS:
        return _aside("Too many for this page; `logic2neuron equations` prints them all.")
    system = Equations(verdict.network, activation=verdict.activation, gain=verdict.gain).text
    return _preformatted(system.splitlines())


def _table(verdict: Verdict) -> Html:
    network = verdict.network
    kinds = ["input"] * len(network.inputs) + ["output"] * len(network.outputs)
    if len(kinds) > _MOST_COLUMNS:
        return _aside("Too wide for this page; `logic2neuron table` prints it.")

    def line(tag: str, cells: Iterable[str], marked: bool = False) -> Html:
        pairs = zip(kinds, cells, strict=True)
        content = [html(t'<{tag} class="{kind}">{cell}</{tag}>') for kind, cell in pairs]
        return html((t'<tr class="refuting">' if marked else t"<tr>") + t"{content}</tr>\n")

    plan, refuting = _plan(verdict), _refuting_row(verdict)
    rows = plan.chunk(0) if plan.is_complete else _refuting_first(verdict, plan.chunk(0))
    outputs = read_levels(Ode(verdict.activation, verdict.gain).settle(network, rows))
    lines = [
        line("td", ("01?"[bit] for bit in row + found), row == refuting)
        for row, found in zip(rows.tolist(), outputs.tolist(), strict=True)
    ]
    caption = f"Where the equations settle from rest, on {plan.describe()}."
    caption += " The red row refutes." * (refuting is not None)
    caption += " A ? lies between the levels." * bool((outputs > 1).any())
    head = line("th", network.inputs + network.outputs)
    table = html(t'<table class="rows">{head}{lines}</table>')
    return html(t'{_aside(caption)}<div class="scroll">{table}</div>')


def _waveforms(verdict: Verdict) -> Html:
    from logic2neuron.dynamics.simulation import Simulation, port_names
    from logic2neuron.dynamics.stimuli import constant, hold_time, usual
    from logic2neuron.export import plots

    network, activation, gain = verdict.network, verdict.activation, verdict.gain
    if len(network.names) > _MOST_PLOTTED_NEURONS:
        return _aside("Too large for this page; `logic2neuron simulate` plots any signals.")
    rows = _refuting_first(verdict, _plan(verdict).chunk(0))[:_PLOTTED_ROWS]
    if network.literal:  # It runs one row, and on the first row of a table little moves.
        rows = rows[:1] if verdict.witness else rows[-1:]
    hold = hold_time(network, activation, gain)
    stimulus = Stimulus(hold * np.arange(len(rows), dtype=float), rows, hold * len(rows))
    if network.latches:
        quiet = constant(network, {}, hold)
        stimulus = usual(network, hold, _PLOTTED_ROWS) if network.is_machine else quiet
    ports = port_names(network)
    shown = _lanes(ports, network.free_inputs, verdict.witness.output if verdict.witness else None)
    run = Simulation(network, stimulus, activation=activation, gain=gain, signals=shown)
    save = partial(plots.save_lanes, plots.thinned(run), inputs=run.network.inputs)
    caption = f"The equations from rest, with each row held for {hold:g} τ."
    caption += " The refuting row comes first." * (_refuting_row(verdict) is not None)
    if network.latches:
        caption = "The equations with their loops closed, from the initial state."
    caption += f" {len(shown)} of {len(ports):,} ports are shown." * (len(shown) < len(ports))
    return html(t"{_aside(caption)}{picture(save, 'Waveforms', width='100%')}")


def _lanes(ports: tuple[str, ...], inputs: int, wrong: str | None) -> list[str]:
    """Inputs and outputs share the lanes, and a wrong output always gets one."""
    outputs = sorted(ports[inputs:], key=lambda name: name != wrong)
    outputs = outputs[: max(_MOST_LANES // 2, _MOST_LANES - inputs)]
    kept = {*ports[:inputs][: _MOST_LANES - len(outputs)], *outputs}
    return [name for name in ports if name in kept]


def _plan(verdict: Verdict) -> Rows:
    width = len(verdict.network.inputs)
    wanted = 1 << width if width <= _EVERY_ROW_INPUTS else _SAMPLED_ROWS
    return Rows.of(width, wanted, wanted)


def _refuting_row(verdict: Verdict) -> list[int] | None:
    if verdict.witness is None:
        return None
    return [verdict.witness.inputs[name] for name in verdict.network.inputs]


def _refuting_first(verdict: Verdict, rows: Bits) -> Bits:
    if (refuting := _refuting_row(verdict)) is None:
        return rows
    return np.array([refuting, *(row for row in rows.tolist() if row != refuting)], np.uint8)


def _preformatted(lines: Iterable[str]) -> Html:
    cut = (line[:_LONGEST_LINE] + " ..." * (len(line) > _LONGEST_LINE) for line in lines)
    content = [html(t"{line}\n") for line in cut]
    return html(t"<pre>{content}</pre>")


def _aside(text: str) -> Html:
    return html(t'<p class="aside">{text}</p>')
