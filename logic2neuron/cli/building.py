"""A command from its verb: arguments in, one call, and the result out."""

import json
import sys
from itertools import groupby
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import click

import logic2neuron
from logic2neuron.api import values
from logic2neuron.api.learning import Patterns
from logic2neuron.api.models import Values, Words
from logic2neuron.api.tables import Row
from logic2neuron.api.verbs import REQUIRED, Option, alternatives, description, options_of
from logic2neuron.cli import streams
from logic2neuron.cli.commands import COMMANDS
from logic2neuron.cli.head_start import head_start
from logic2neuron.cli.progress import ProgressDisplay
from logic2neuron.core.options import RowCount, flag
from logic2neuron.runtime.jobs import Interrupted

PYTHON_ONLY = {"progress", "deck"}
_REPEATED = {values.Files, values.Outputs, values.Names, values.Shares, values.Settings, Values}
_PLACEHOLDERS: dict[object, str] = {
    **dict.fromkeys([values.File, values.Files, values.Course], "PATH"),
    **dict.fromkeys([values.Output, values.Outputs], "FILE"),
    **dict.fromkeys([values.Share, values.Shares], "PERCENT"),
    **dict.fromkeys([values.Settings, Values], "NAME=VALUE"),
    values.Source: "SOURCE",
    values.ModelSource: "MODEL",
    values.Time: "TIME",
    Row: "ROW",
    values.Names: "A,B",
    values.Sizes: "N,N",
    RowCount: "N|all",
    int: "N",
    float: "NUMBER",
}
_OWN_PLACEHOLDERS = {
    **dict.fromkeys(["timeout", "deck_timeout", "seconds"], "SECONDS"),
    **dict.fromkeys(["from_", "against_from"], "FORMAT"),
    **dict.fromkeys(["top", "name", "engines", "boundary"], "NAME"),
    "scheduler": "ADDRESS",
    "vdd": "VOLTS",
    "deadline": "TAUS",
}


class VerbCommand(click.Command):
    def __init__(self, name: str) -> None:
        self._entry, self._title = COMMANDS[name], name
        self._verb = getattr(logic2neuron, self._entry.verb)
        self._options = options_of(self._verb)
        first, *rest = (each for each in self._options.values() if each.name not in PYTHON_ONLY)
        short = "output" if "output" in self._options else "plot"
        parameters = [_argument(first), *(_option(each, each.name == short) for each in rest)]
        if self._entry.has_json:
            as_json = click.Option(["--json", "as_json"], is_flag=True, help="Print JSON.")
            parameters.insert(sum(not each.group for each in rest) + 1, as_json)
        text = description(self._verb)
        super().__init__(
            name.split()[-1],
            callback=self._run,
            params=parameters,
            help=f"{text}\n\n{first.name.upper()}: {first.help}",
            short_help=text.partition("\n")[0],
        )

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        def title(parameter: click.Parameter) -> str:
            option = self._options.get(parameter.name or "")
            return option.group if option and option.group else "Options"

        for group, members in groupby(self.params[1:], title):
            with formatter.section(group):
                formatter.write_dl([row for each in members if (row := each.get_help_record(ctx))])

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Examples"):
            for example in self._entry.examples:
                formatter.write(f"  logic2neuron {self._title} {example}".rstrip() + "\n")

    def _run(self, as_json: bool = False, **typed: Any) -> None:
        given = {name: value for name, value in typed.items() if value not in (None, ())}
        for name in given:
            if values.Names in self._options[name].kinds:
                given[name] = ",".join(given[name])
        activation = given.get("activation", "step") if self._entry.settles else None
        with ProgressDisplay() as display, head_start(given.get("threads"), activation):
            given |= {"progress": display} if "progress" in self._options else {}
            try:
                result = self._verb(**given)
            except Interrupted as stop:
                _show(stop.partial, as_json, saved=False)
                raise
            _show(result, as_json, saved="output" in given)
        raise click.exceptions.Exit(getattr(result, "exit_status", 0))


def _show(result: Any, as_json: bool, saved: bool) -> None:
    if isinstance(result, Path) or (saved and streams.is_output_closed()):
        return
    if as_json:
        print(json.dumps(result.as_dict(), indent=2))
    elif hasattr(result, "write"):
        result.write(sys.stdout, saved)
    else:
        print(result)


def _argument(option: Option) -> click.Argument:
    count = -1 if option.kinds & {Patterns, Words} else 1
    return click.Argument([option.name], nargs=count, required=option.default is REQUIRED)


def _option(option: Option, is_short: bool) -> click.Option:
    kinds, typed = alternatives(option.hint), flag(option.name)
    settings: dict[str, Any] = {"required": option.default is REQUIRED}
    text = option.help
    if bool in kinds:
        typed += f"/--no-{typed[2:]}" * (option.default is None)
        settings |= {"is_flag": True, "default": None}
    else:
        settings["multiple"] = bool(option.kinds & _REPEATED)
        usual = next(filter(None, map(_PLACEHOLDERS.get, option.kinds)), None)
        settings["metavar"] = _OWN_PLACEHOLDERS.get(option.name, usual)
        if option.hint is RowCount:
            settings["type"] = lambda count: int(count) if count.isdecimal() else count.lower()
        elif get_origin(kinds[0]) is Literal:
            settings["type"] = click.Choice(get_args(kinds[0]))
        elif option.kinds & {int, float}:
            settings["type"] = kinds[0]
        text += " May be repeated." * settings["multiple"]
        if option.default not in (None, REQUIRED, ()):
            text += f"  [default: {option.default}]"
    return click.Option([*["-o"] * is_short, typed, option.name], help=text, **settings)
