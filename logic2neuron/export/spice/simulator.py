"""Running any deck in ngspice or Xyce: deck text in, complete columns out."""

import os
import re
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from logic2neuron.core.errors import InputError, ToolError, UndecidedError, printable
from logic2neuron.core.signals import Waveforms
from logic2neuron.export.spice.text import RAW_FILE
from logic2neuron.runtime import jobs

MOST_VALUES = 1 << 27  # in the results of one deck, which are then a gigabyte

_DECK_FILE = "deck.cir"
_POLL_SECONDS = 0.005
_COMPLAINTS_SHOWN = 3
# Xyce gives the reason for a netlist error on indented lines below it, and then counts its errors.
_COMPLAINT = re.compile(
    r"^Netlist error.*(?:\n .*)*|^.*(?:error|abort|too small|fatal|could not).*$", re.I | re.M
)
_SIGN_OFF = re.compile(r"^(?:Simulation aborted due to error.*(?:\n .*)*|\*+ Xyce Abort.*)", re.M)
_DECK_LINE = re.compile(r"file \S+ at or near line (\d+)")
# Ends a process group when it is signalled, or when its input closes because we have died.
_WATCHDOG = 'trap "kill -9 -$1; exit" INT TERM HUP; read _; kill -9 -$1'


class _Program(NamedTuple):
    command: str
    arguments: tuple[str, ...]
    hint: str


_PROGRAMS = {
    "ngspice": _Program(
        "ngspice",
        ("-n", "-b", "-r", RAW_FILE),
        "install it with `apt install ngspice` or `brew install ngspice`",
    ),
    "xyce": _Program("Xyce", (), "get it from https://xyce.sandia.gov, or use --engine ngspice"),
}


class Deck(NamedTuple):
    text: str  # with `saving(simulator, columns)` among its lines
    columns: Sequence[str]  # such as V(y) or I(Vdd)
    stop: float  # seconds


def is_installed(simulator: str) -> bool:
    return shutil.which(_program(simulator).command) is not None


def run(
    deck: Deck,
    simulator: str = "ngspice",
    timeout: float = 300.0,
) -> Waveforms:
    """The deck's columns in volts or amperes, at the simulator's own times in seconds."""
    program = _program(simulator)
    path = shutil.which(program.command)
    if path is None:
        raise ToolError(f"{program.command} is not on the PATH; {program.hint}")
    with tempfile.TemporaryDirectory(prefix="logic2neuron-") as scratch:
        folder = Path(scratch)
        (folder / _DECK_FILE).write_text(deck.text, encoding="utf-8")
        command = [os.path.abspath(path), *program.arguments, _DECK_FILE]
        try:
            with _started(command, folder) as process:
                status = _wait(process, folder / RAW_FILE, time.monotonic() + timeout)
            if status is None:
                raise UndecidedError(
                    f"{program.command} was stopped after {timeout:g} s; raise --deck-timeout, "
                    "unless a loop chatters at a threshold"
                )
            if status:
                raise ValueError(f"exit status {status}")
            return _read_raw((folder / RAW_FILE).read_bytes(), deck)
        except (OSError, ValueError) as error:
            said = _complaints((folder / "log").read_text("utf-8", "replace"), deck)
            cause = "no results were written" if isinstance(error, FileNotFoundError) else error
            message = "; ".join([f"{program.command} failed: {cause}", *said])
            raise ToolError(printable(message)) from None


def _program(simulator: str) -> _Program:
    if simulator not in _PROGRAMS:
        raise InputError(f"unknown simulator {simulator!r}; choose from {', '.join(_PROGRAMS)}")
    return _PROGRAMS[simulator]


@contextmanager
def _started(command: list[str], folder: Path) -> Iterator[subprocess.Popen[bytes]]:
    """A process which, with whatever it starts, outlives neither the block nor this program."""
    environment = {**os.environ, "OMP_NUM_THREADS": "1"}
    environment.pop("SPICE_ASCIIRAWFILE", None)
    with ExitStack() as stack:
        log = stack.enter_context((folder / "log").open("wb"))
        process = subprocess.Popen(
            command,
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
        stack.enter_context(process)
        stack.callback(process.kill)
        if os.name == "posix":
            stack.callback(_kill_group, process.pid)
            guard = ["/bin/sh", "-c", _WATCHDOG, "watchdog", str(process.pid)]
            watchdog = subprocess.Popen(guard, stdin=subprocess.PIPE, stdout=log, stderr=log)
            stack.enter_context(watchdog)
            stack.callback(watchdog.kill)
        yield process


def _kill_group(leader: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)


def _wait(process: subprocess.Popen[bytes], results: Path, deadline: float) -> int | None:
    while process.poll() is None and time.monotonic() < deadline:
        jobs.current().check()
        time.sleep(_POLL_SECONDS)
        if results.exists() and results.stat().st_size > 8 * MOST_VALUES:
            raise UndecidedError(
                f"the simulator's results are over {MOST_VALUES:,} numbers; choose a shorter run"
            )
    return process.returncode


def _complaints(log: str, deck: Deck) -> list[str]:
    """They quote the deck's lines, as the user never sees the deck."""
    lines = dict(enumerate(deck.text.split("\n"), 1))
    found = _COMPLAINT.findall(_SIGN_OFF.sub("", log))[:_COMPLAINTS_SHOWN]
    quoted = (_DECK_LINE.sub(lambda at: f"`{lines.get(int(at[1]), '')[:80]}`:", s) for s in found)
    return [" ".join(complaint.split())[:300] for complaint in quoted]


def _read_raw(data: bytes, deck: Deck) -> Waveforms:
    """Both simulators can exit with status 0 after dropping a column or stopping early."""
    header, _, body = data.partition(b"Binary:\n")
    variables = header.decode("utf-8", "replace").rpartition("\nVariables:")[2].lower()
    places = {name: int(place) for place, name in re.findall(r"(?m)^\s+(\d+)\s+(\S+)", variables)}
    if not places or not body or len(body) % (8 * len(places)):
        raise ValueError("its results are empty or cut short")
    table = np.frombuffer(body, np.float64).reshape(-1, len(places))
    if missing := [column for column in deck.columns if column.lower() not in places]:
        raise ValueError(f"its results lack {missing[0]}")
    times, values = table[:, 0], table[:, [places[column.lower()] for column in deck.columns]]
    if not times[-1] >= deck.stop * (1 - 1e-9):
        raise ValueError(f"it stopped at {times[-1]:g} s of {deck.stop:g} s")
    if not np.isfinite(values).all():
        raise ValueError("its results are not finite")
    return Waveforms(tuple(deck.columns), times.copy(), values)
