"""What makes a function a verb: its options are listed, checked, and turned into a job."""

import inspect
import os
import re
import sys
import types
from annotationlib import Format, get_annotations
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import wraps
from numbers import Integral, Real
from typing import Any, Literal, NamedTuple, TypeAliasType, get_args, get_origin, is_typeddict

from logic2neuron.api import values
from logic2neuron.api.options import DEFAULTS
from logic2neuron.core.errors import InputError
from logic2neuron.runtime import files
from logic2neuron.runtime.jobs import Job

REQUIRED = inspect.Parameter.empty
_READ = {values.File, values.Files, values.Source, values.ModelSource, values.Course}
_WRITTEN = {values.Output, values.Outputs}
_JOB_OPTIONS = {"threads", "scheduler", "progress", "timeout"}
_ENTRY = re.compile(r"^    (\w+): (.*(?:\n        .*)*)", re.MULTILINE)


class Option(NamedTuple):
    name: str
    hint: object
    default: object
    help: str
    group: str  # the title that it shares with other verbs' options, if it does

    @property
    def kinds(self) -> set[object]:
        """The alternatives of its type."""
        return set(get_args(self.hint) if isinstance(self.hint, types.UnionType) else [self.hint])


def description(function: object) -> str:
    """A docstring without its list of arguments."""
    return (function.__doc__ or "").partition("\nArgs:")[0].strip()


def options_of(function: Callable[..., object]) -> dict[str, Option]:
    """A verb's own parameters, and then those of the groups that it unpacks."""
    found, plain = list[Option](), inspect.unwrap(function)
    for name, own in _signature(plain).parameters.items():
        if own.kind is own.VAR_KEYWORD:
            found += _grouped(get_args(own.annotation)[0])
        else:
            found.append(Option(name, own.annotation, own.default, _help(plain, name), ""))
    return {option.name: option for option in found}


def verb[**P, Result](function: Callable[P, Result]) -> Callable[P, Result]:
    """An option that is None, or has its usual value, counts as not given."""
    options, signature = options_of(function), _signature(function)
    own = [each for each in signature.parameters.values() if each.kind is not each.VAR_KEYWORD]
    shared = (
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=hint)
        for name, hint, default, _, group in options.values()
        if group
    )
    signature = signature.replace(parameters=[*own, *shared])

    @wraps(function)
    def run(*arguments: P.args, **keywords: P.kwargs) -> Result:
        for name in keywords.keys() - options.keys():
            from difflib import get_close_matches

            hint = "".join(f"; did you mean {x!r}?" for x in get_close_matches(name, options, 1))
            raise InputError(f"{function.__name__} takes no option {name!r}{hint}")
        try:
            bound = signature.bind(*arguments, **keywords).arguments
        except TypeError as error:
            raise InputError(f"{function.__name__}: {error}") from None
        given = {name: value for name, value in bound.items() if _is_given(options[name], value)}
        if given.get("seed", 0) < 0:
            raise InputError("the seed must not be negative")
        job = Job(**{name: given[name] for name in given.keys() & _JOB_OPTIONS})
        with files.outputs(_paths(given, options, _WRITTEN)):
            for path in _paths(given, options, _READ):
                files.refuse_output(path)
            call: Callable[..., Result] = function
            return job.run(call, **given)

    vars(run)["__signature__"] = signature
    return run


def _signature(function: Callable[..., object]) -> inspect.Signature:
    return inspect.signature(function, annotation_format=Format.FORWARDREF)


def _grouped(group: Any) -> Iterator[Option]:
    bases = list(filter(is_typeddict, group.__orig_bases__))
    inherited = {option.name: option for base in bases for option in _grouped(base)}
    for name, hint in get_annotations(group).items():
        if name not in inherited:
            yield Option(name, hint, DEFAULTS.get(name), _help(group, name), description(group))
    yield from inherited.values()


def _help(owner: object, name: str) -> str:
    return " ".join(dict(_ENTRY.findall(owner.__doc__ or "")).get(name, "").split())


def _is_given(option: Option, value: object) -> bool:
    if value is None and option.default is not REQUIRED:
        return False
    if value is None or not _fits(value, option.hint):
        wanted = " or ".join(dict.fromkeys(_wanted(option.hint)))
        raise InputError(f"{option.name} must be {wanted}, not {value!r:.60}")
    return not (isinstance(value, str | Real) and value == option.default)


def alternatives(hint: object) -> list[Any]:
    if isinstance(hint, TypeAliasType):
        try:
            return alternatives(hint.__value__)
        except NameError:  # It names a class that is not loaded yet, and is checked on use.
            return [object]
    if isinstance(hint, types.UnionType):
        return [one for part in get_args(hint) for one in alternatives(part)]
    return [hint]


def _fits(value: Any, hint: object) -> bool:
    def fits(kind: Any) -> bool:
        origin, parts = get_origin(kind), get_args(kind)
        if origin is Literal:
            return isinstance(value, str) and value in parts
        if origin is Mapping:
            return isinstance(value, Mapping) and all(
                _fits(key, parts[0]) and _fits(item, parts[1]) for key, item in value.items()
            )
        if origin is Collection:
            is_plain = isinstance(value, Collection) and not isinstance(value, str | Mapping)
            return is_plain and all(_fits(item, parts[0]) for item in value)
        if kind in (int, float):
            is_number = isinstance(value, Integral if kind is int else Real)
            return is_number and abs(value) <= sys.float_info.max
        return isinstance(value, origin or kind)

    return any(map(fits, alternatives(hint)))


def _wanted(hint: object) -> Iterator[str]:
    words = {int: "a whole number", float: "a number", str: "text", bool: "True or False"}
    words |= {os.PathLike: "a path", Collection: "a list", Mapping: "a mapping", object: "given"}
    for kind in alternatives(hint):
        if get_origin(kind) is Literal:
            yield from map(repr, get_args(kind))
        elif kind is not types.NoneType:
            kind = get_origin(kind) or kind
            yield words.get(kind) or f"a {kind.__name__}"


def _paths(
    given: Mapping[str, object], options: Mapping[str, Option], kinds: set[TypeAliasType]
) -> Iterator[values.File]:
    for name, value in given.items():
        if options[name].kinds & kinds:
            items = value if isinstance(value, list | tuple | set) else [value]
            yield from (item for item in items if isinstance(item, str | os.PathLike))
