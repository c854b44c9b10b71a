"""Waveforms as CSV, VCD or a plot, written piece by piece so that memory stays bounded."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain
from math import floor, log10
from typing import TextIO

import numpy as np

from logic2neuron.core.arrays import Floats
from logic2neuron.core.signals import Waveforms
from logic2neuron.core.units import fitting_unit
from logic2neuron.export import plots
from logic2neuron.export.cells import header_line
from logic2neuron.runtime.files import PathLike, suffix_of, writing_text

SUFFIXES = (".csv", ".vcd", *plots.SUFFIXES)
_VCD_TAU = 1e-9  # A VCD file needs a unit of time, even when tau has none.
_VCD_TICKS_PER_TAU = 1000
_DIGITS = 6


def check_suffix(path: PathLike) -> str:
    return suffix_of(path, SUFFIXES, "a file of waveforms")


def save_waveforms(
    waveforms: Waveforms | Iterable[Waveforms], path: PathLike, *, tau: float | None = None
) -> None:
    """Save waveforms, whole or in consecutive pieces, as .csv, .vcd, .png, .svg or .pdf.

    `tau` is the time constant in seconds.
    """
    pieces = [waveforms] if isinstance(waveforms, Waveforms) else waveforms
    suffix = check_suffix(path)
    if suffix in plots.SUFFIXES:
        plots.save_lanes(plots.thinned(pieces), path, tau=tau)
        return
    with writing_text(path) as stream:
        (write_csv if suffix == ".csv" else write_vcd)(pieces, stream, tau)


def write_csv(pieces: Iterable[Waveforms], stream: TextIO, tau: float | None = None) -> None:
    """A column of times, in seconds if `tau` is known, and one for each signal."""
    for number, piece in enumerate(pieces):
        if not number:
            stream.write(header_line(["time_tau" if tau is None else "time_s", *piece.names]))
        line = "%.14g" + f",%.{_DIGITS}g" * len(piece.names) + "\n"
        levels = piece.values.round(2 * _DIGITS) + 0.0  # Adding zero turns -0 into 0.
        table = np.column_stack([piece.times * (tau or 1), levels])
        stream.write(line * len(table) % tuple(table.ravel().tolist()))


def write_vcd(pieces: Iterable[Waveforms], stream: TextIO, tau: float | None = None) -> None:
    """Each signal twice: in the scope `logic` as a bit, and in `level` as a real number."""
    from vcd import VCDWriter

    rest = iter(pieces)
    first = next(rest)
    tick = 10.0 ** max(-15, min(0, floor(log10((tau or _VCD_TAU) / _VCD_TICKS_PER_TAU) + 1e-9)))
    unit, size = fitting_unit(tick)
    per_tau, names = (tau or _VCD_TAU) / tick, _identifiers(first.names)
    comment = f"tau = {tau or _VCD_TAU:g} s"
    writer = VCDWriter(stream, f"{round(tick / size)} {unit}", "", comment, "logic2neuron")
    time, levels = first.times[0], first.values[0]
    starting = list(zip(names, levels.round(_DIGITS).tolist(), strict=True))
    variables = [
        *(writer.register_var("logic", name, "wire", 1, int(x > 0.5)) for name, x in starting),
        *(writer.register_var("level", name, "real", init=x) for name, x in starting),
    ]
    for piece in chain([first], rest):
        times, values = np.append(time, piece.times), np.vstack([levels, piece.values])
        for moment, variable, value in _changes(times * per_tau, values):
            writer.change(
                variables[variable], moment, value if variable >= len(names) else value > 0
            )
        time, levels = times[-1], values[-1]
    writer.close(round(time * per_tau))


def _changes(times: Floats, values: Floats) -> Iterable[tuple[int, int, float]]:
    """The tick, variable and value of each change after the first sample, in order of time."""
    sample, signal = np.nonzero(np.diff(values > 0.5, axis=0))
    before, after = values[sample, signal], values[sample + 1, signal]
    # An input jumps at its sample, and a neuron passes 1/2 between two.
    share = np.where(np.abs(after - before) == 1, 1, (0.5 - before) / (after - before))
    crossings = times[sample + 1] - (1 - share) * (times[sample + 1] - times[sample])
    rounded = values.round(_DIGITS)
    moved, which = np.nonzero(np.diff(rounded, axis=0))
    moments = np.concatenate([crossings, times[moved + 1]]).round().astype(np.int64)
    variables = np.concatenate([signal, which + values.shape[1]])
    news = np.concatenate([after > 0.5, rounded[moved + 1, which]])
    order = np.argsort(moments, kind="stable")
    return zip(*(column[order].tolist() for column in (moments, variables, news)), strict=True)


def _identifiers(names: Sequence[str]) -> list[str]:
    """Distinct names with no blank or keyword in them, either of which would end a declaration."""
    taken: dict[str, None] = {}
    for place, name in enumerate(names):
        plain = re.sub(r"[^\w\[\]]", "_", name, flags=re.ASCII)
        plain = plain if re.fullmatch(r"[A-Za-z_]\w*(\[\d+\])?", plain) else _word(plain)
        while plain in taken:
            plain = f"{_word(plain)}_{place}"
        taken[plain] = None
    return list(taken)


def _word(text: str) -> str:
    return re.sub(r"^(?![A-Za-z_])|\W", "_", text)
