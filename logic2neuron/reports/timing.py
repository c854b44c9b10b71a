"""A network's timing as text and as plain values."""

from collections.abc import Iterator

from logic2neuron.analysis import timing
from logic2neuron.analysis.timing import Case, Slowest
from logic2neuron.core.errors import printable
from logic2neuron.core.units import format_time
from logic2neuron.reports.base import Json, Report

_MOST_LISTED = 16


class Timing(Report, timing.Timing):
    """What `timing` finds. Its attributes give times in units of the time constant.

    `certificate.settling_time` and `last_switch` are proved bounds, and `critical_path` lists the
    signals that set them. `slowest_row`, `slowest_change` and `glitches` are the worst cases found.
    """

    tau: float | None  # in seconds, if times are to be shown in them

    def as_dict(self) -> Json:
        """Plain values, ready for JSON. Times are in seconds if tau was given."""
        return _as_json(self, self.tau)

    def __str__(self) -> str:
        return "\n".join(f"{title:<16}{printable(text)}" for title, text in _lines(self, self.tau))


def _lines(found: timing.Timing, tau: float | None) -> Iterator[tuple[str, str]]:
    def slowest(worst: Slowest) -> str:
        return f"last output switch at {format_time(worst.time, tau)}, {_case(found, worst.case)}"

    if found.last_switch is None:
        yield "certified", f"nothing: {found.certificate.reason}"
    else:
        settled = format_time(found.certificate.settling_time, tau)
        last = format_time(found.last_switch, tau)
        yield "certified", f"last output switch by {last}, within 1% by {settled}"
        steps = [f"{name} ({format_time(time, tau)})" for name, time in found.critical_path]
        if len(steps) > _MOST_LISTED:
            steps[8:-7] = [f"... {len(steps) - 15:,} more ..."]
        yield "critical path", " -> ".join(steps) or "none"
    if clock := found.clock:
        period, low, high = (format_time(t, tau) for t in (clock.period, clock.low, clock.high))
        yield "clock period", f"{period}: low for {low}, then high for {high}"
    yield "slowest row", slowest(found.slowest_row)
    yield "rows tried", f"{found.rows}, from rest"
    if found.slowest_change is None:
        yield "glitches", "not examined: this network takes no changing inputs"
        return
    yield "slowest change", slowest(found.slowest_change)
    share = "all" if found.all_changes else "a sample of"
    yield "changes tried", f"{share} {found.changes:,} changes of one input"
    count = f"{len(found.glitches):,} of {len(found.network.outputs):,} outputs"
    yield "glitches", f"{count} swing the wrong way by over 10%"
    for glitch in found.glitches[:_MOST_LISTED]:
        worst = f"by up to {glitch.swing:.0%} in {glitch.changes:,} changes"
        yield "", f"{glitch.output}: {worst}, most {_case(found, glitch.case)}"
    if len(found.glitches) > _MOST_LISTED:
        yield "", "... --json lists them all"


def _case(found: timing.Timing, case: Case) -> str:
    values = dict(zip(found.network.inputs, case.row, strict=True))
    row = " ".join(f"{name}={value}" for name, value in values.items()) or "the only row"
    if len(values) > _MOST_LISTED:
        row = "row " + "".join(map(str, case.row[:256])) + ("..." if len(values) > 256 else "")
    if case.changed is None:
        return f"on {row}"
    return f"when {case.changed} {'falls' if values[case.changed] else 'rises'} from {row}"


def _as_json(found: timing.Timing, tau: float | None) -> Json:
    scale, holds = tau or 1, found.certificate.holds

    def case(of: Case) -> Json:
        return {"row": dict(zip(found.network.inputs, of.row, strict=True)), "changed": of.changed}

    def slowest(worst: Slowest | None) -> Json | None:
        return None if worst is None else {"last_switch": worst.time * scale, **case(worst.case)}

    return {
        "time_unit": "tau" if tau is None else "s",
        "certificate": {
            "holds": holds,
            "reason": found.certificate.reason,
            "settling_time": found.certificate.settling_time * scale if holds else None,
            "last_switch": None if found.last_switch is None else found.last_switch * scale,
        },
        "critical_path": [{"signal": s, "last_switch": t * scale} for s, t in found.critical_path],
        "clock": found.clock and {"low": found.clock.low * scale, "high": found.clock.high * scale},
        "rows_tried": found.rows,
        "slowest_row": slowest(found.slowest_row),
        "changes_tried": found.changes,
        "all_changes": found.all_changes,
        "slowest_change": slowest(found.slowest_change),
        "glitches": [
            {"output": g.output, "swing": g.swing, "changes": g.changes, **case(g.case)}
            for g in found.glitches
        ],
    }
