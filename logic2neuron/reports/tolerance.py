"""A tolerance study as plain text, and as plain values."""

from dataclasses import asdict
from math import floor, log10
from typing import Any

from logic2neuron.analysis.tolerance import CONFIDENCE, Study, Yield
from logic2neuron.analysis.tolerance.bound import Bound
from logic2neuron.core.errors import printable


def as_dict(study: Study) -> dict[str, Any]:
    return {
        "proved": asdict(study.proved),
        "bound_applies": study.bound_applies,
        "method": study.method,
        "confidence": CONFIDENCE,
        "yields": [{**asdict(point), "yield": point.share} for point in study.yields],
    }


def summary(study: Study) -> str:
    lines = _bound_lines(study.proved)
    if study.yields:
        lines += [
            "",
            f"Monte Carlo: {study.method}",
            f"{'spread':>7}  {'passed':>13}  {'yield':>6}  {CONFIDENCE:>6.0%} interval  slowest",
            *map(_yield_line, study.yields),
        ]
        if not study.bound_applies:
            lines.append("The proof does not cover normal errors, deadlines or transistors.")
    return "\n".join(map(printable, lines))


def percent_below(share: float) -> str:
    """Four digits, rounded down, since a bound that is rounded up is no longer proved."""
    if share <= 0:
        return "0%"
    scale = 10 ** (3 - floor(log10(100 * share)))
    return f"{floor(100 * share * scale) / scale:g}%"


def _bound_lines(bound: Bound) -> list[str]:
    if bound.neuron is None:
        return ["proved   no neurons, so there is nothing to err"]
    claim = f"any error under {percent_below(bound.error)} in all weights and thresholds at once"
    lines = [
        f"proved   {claim if bound.error else 'nothing: the gain leaves no room for error'}",
        f"weakest  {bound.neuron}" + (f", when {_pairs(bound.pattern)}" if bound.pattern else ""),
    ]
    if bound.row:
        lines.append(f"row      {_pairs(bound.row)}")
    elif bound.unreachable:
        lines.append("row      none brings that about, so the true tolerance may be higher")
    return lines


def _pairs(values: dict[str, int]) -> str:
    return " ".join(f"{name}={value}" for name, value in values.items())


def _yield_line(point: Yield) -> str:
    slowest = "-" if point.slowest is None else f"{point.slowest:.2f} tau"
    return (
        f"{100 * point.spread:>6g}%  {f'{point.passed}/{point.samples}':>13}  {point.share:>6.1%}  "
        f"{point.low:>6.1%} - {point.high:>6.1%}  {slowest}"
    )
