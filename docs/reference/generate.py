"""Writes api.md from the docstrings, and commands.md from the commands. `make docs` runs it."""

import inspect
from annotationlib import Format
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import click

import logic2neuron
from logic2neuron.api.verbs import REQUIRED, Option, alternatives, description, options_of
from logic2neuron.cli.building import VerbCommand
from logic2neuron.cli.commands import COMMANDS
from logic2neuron.reports.base import Report

NOTICE = "<!-- `make docs` writes this page from the docstrings. Edit those instead. -->"
API_OPENING = """\
Every name on this page is at the top of the package, as in `logic2neuron.compile`.
[Use it from Python](../how-to/python.md) gives examples, and says what values the options take."""
COMMANDS_OPENING = """\
This page lists the options of every command, as `--help` does.
[Run commands from scripts](../how-to/scripts.md) explains exit statuses, output files and time
limits."""


def table(titles: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    titles = list(titles)
    lines = [titles, ["---"] * len(titles), *rows]
    return "\n".join(f"| {' | '.join(x.replace('|', r'\|') for x in line)} |" for line in lines)


def group_links(options: Iterable[Option]) -> Iterator[str]:
    groups = dict.fromkeys(option.group.lower() for option in options if option.group)
    if links := [f"[{group}](#{group.replace(' ', '-')})" for group in groups]:
        yield f"It also takes these shared options: {', '.join(links)}."


def is_verb(function: object) -> bool:
    return inspect.isfunction(function) and "__signature__" in vars(function)


def signature(name: str, function: Any) -> str:
    """Without types. A verb's keywords are left to the table below it."""
    parameters = inspect.signature(function, annotation_format=Format.STRING).parameters.values()
    if is_verb(function):
        parts = ("..." if each.kind is each.KEYWORD_ONLY else each.name for each in parameters)
        return f"`{name}({', '.join(dict.fromkeys(parts))})`"
    bare = [each.replace(annotation=each.empty) for each in parameters if each.name != "self"]
    return f"`{name}{inspect.Signature(bare)}`"


def keyword_table(options: Iterable[Option]) -> str:
    def row(option: Option) -> tuple[str, str, str]:
        kinds = [kind for kind in alternatives(option.hint) if get_origin(kind) is Literal]
        choices = [f"`{choice!r}`" for kind in kinds for choice in get_args(kind)]
        text = option.help + f" It is one of {', '.join(choices)}." * (len(choices) > 1)
        has_default = option.default not in (None, REQUIRED, (), "")
        return f"`{option.name}`", f"`{option.default!r}`" * has_default, text

    return table(["Argument", "Default", "Meaning"], map(row, options))


def members(kind: type) -> Iterator[str]:
    rows = [
        (signature(name, member) if callable(member) else f"`{name}`", " ".join(text.split()))
        for name, member in vars(kind).items()
        if isinstance(member, property | cached_property) or inspect.isfunction(member)
        if not name.startswith("_") and (text := member.__doc__)
    ]
    if rows:
        yield table(["Member", "Meaning"], rows)


def api() -> Iterator[str]:
    public = {name: getattr(logic2neuron, name) for name in sorted(logic2neuron.__all__)}
    verbs = {name: each for name, each in public.items() if is_verb(each)}
    shared: dict[str, dict[str, Option]] = {}
    yield from ("# Python API", NOTICE, API_OPENING, "## Verbs")
    for name, verb in verbs.items():
        options = options_of(verb).values()
        result = inspect.get_annotations(verb.__wrapped__, format=Format.STRING)["return"]
        kinds = [f"[{x}](#{x.lower()}-class)" if x in public else x for x in result.split(" | ")]
        yield from (f"### {name}", f"{signature(name, verb)} returns {' or '.join(kinds)}.")
        yield description(verb)
        yield keyword_table(option for option in options if not option.group)
        yield from group_links(options)
        for option in filter(lambda option: option.group, options):
            shared.setdefault(option.group, {})[option.name] = option
    yield "## Shared options"
    for group, grouped in shared.items():
        yield from (f"### {group}", keyword_table(grouped.values()))
    rest = {name: each for name, each in public.items() if name not in verbs}
    classes = {name: each for name, each in rest.items() if isinstance(each, type)}
    results = [name for name, each in classes.items() if issubclass(each, Report)]
    errors = [name for name, each in classes.items() if issubclass(each, Exception)]
    sections = {
        "Results": ["Network", *results],
        "Other classes": [x for x in classes if x not in ("Network", *results, *errors)],
        "Other functions": [name for name in rest if name not in classes],
        "Errors": errors,
    }
    for title, names in sections.items():
        yield f"## {title}"
        for name in names:
            is_class = name in classes
            yield (
                f"### {name} class" if is_class else f"### {name}\n\n{signature(name, rest[name])}"
            )
            yield inspect.cleandoc(rest[name].__doc__)
            yield from members(rest[name]) if title == "Results" else ()


def commands() -> Iterator[str]:
    shared: dict[str, dict[str, tuple[str, str]]] = {}
    yield from ("# Commands", NOTICE, COMMANDS_OPENING)
    for name, entry in COMMANDS.items():
        command, options = VerbCommand(name), options_of(getattr(logic2neuron, entry.verb))
        context, own = click.Context(command), []
        for parameter in command.params[1:]:
            typed, text = parameter.get_help_record(context) or ("", "")
            row, option = (f"`{typed}`", " ".join(text.split())), options.get(parameter.name or "")
            if option and option.group:
                shared.setdefault(option.group, {})[option.name] = row
            else:
                own.append(row)
        usage = " ".join(["logic2neuron", name, *command.collect_usage_pieces(context)])
        verb = f"[`{entry.verb}`](api.md#{entry.verb})"
        yield from (f"## {name}", f"`{usage}` is {verb} in Python.", command.help or "")
        yield table(["Option", "Meaning"], own)
        yield from group_links(options.values())
        typed_out = (f"$ logic2neuron {name} {each}".rstrip() for each in entry.examples)
        yield "\n".join(["```console", *(f"{each}\n..." for each in typed_out), "```"])
    yield "## Shared options"
    for group, rows in shared.items():
        yield from (f"### {group}", table(["Option", "Meaning"], rows.values()))


PAGES = {
    Path(__file__).with_name(f"{page.__name__}.md"): lambda page=page: "\n\n".join(page()) + "\n"
    for page in (api, commands)
}

if __name__ == "__main__":
    for path, render in PAGES.items():
        path.write_text(render(), "utf-8")
