"""HTML from template strings, in which every value is text unless it is marked as HTML."""

from html import escape
from string.templatelib import Template, convert

from logic2neuron.core.errors import printable


class Html(str):
    """Markup that is safe to place in a page."""


def html(template: Template) -> Html:
    """Escapes each value that is not Html. The items of a list follow one another."""
    return Html(
        "".join(
            part
            if isinstance(part, str)
            else _markup(convert(part.value, part.conversion), part.format_spec)
            for part in template
        )
    )


def _markup(value: object, spec: str) -> str:
    if isinstance(value, list):
        return "".join(_markup(item, spec) for item in value)
    return value if isinstance(value, Html) else escape(printable(format(value, spec)))
