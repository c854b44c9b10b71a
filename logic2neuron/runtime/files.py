"""Writing files so that a failure loses nothing, and no input is written over."""

import io
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import BinaryIO, TextIO

from logic2neuron.core.errors import InputError, Place

type PathLike = str | os.PathLike[str]

_MOST_LINKS = 40


class _Outputs:
    """The files that one command writes. They replace their old contents together."""

    def __init__(self, paths: Iterable[PathLike]) -> None:
        self.paths: dict[Path, PathLike] = {}
        self.finished: dict[Path, Path] = {}  # for each target, the scratch file that awaits it
        for path in paths:
            with _writing_errors(path):
                if _is_stream(path):
                    continue
                target = Path(os.path.realpath(path))
                if target in self.paths:
                    raise InputError("this is named as an output twice", Place(str(path)))
                self.paths[target] = path
                scratch = _scratch_beside(target)  # A fault is found now, and not after the work.
                scratch.touch(exist_ok=False)
                scratch.unlink()


_OUTPUTS: ContextVar[_Outputs | None] = ContextVar("outputs", default=None)


@contextmanager
def outputs(paths: Iterable[PathLike]) -> Iterator[None]:
    """Within the block, `paths` cannot be read. They all change when it succeeds, or none does."""
    declared = _Outputs(paths)
    try:
        with _OUTPUTS.set(declared):
            yield
        for target, scratch in list(declared.finished.items()):
            with _writing_errors(declared.paths[target]):
                scratch.replace(target)
    finally:
        for scratch in list(declared.finished.values()):
            scratch.unlink(missing_ok=True)


def refuse_output(read: PathLike) -> None:
    """Whatever reads a file asks here first."""
    declared = _OUTPUTS.get()
    for target, path in declared.paths.items() if declared else ():
        if os.path.exists(read) and target.exists() and target.samefile(read):
            raise InputError("this is also an input; choose another output", Place(str(path)))


@contextmanager
def writing(path: PathLike) -> Iterator[BinaryIO]:
    """A stream whose bytes replace the file if the block succeeds."""
    with _writing_errors(path):
        if _is_stream(path):
            # Opening /dev/stdout anew would empty the log that it appends to.
            descriptor = _descriptor(path)
            with open(path if descriptor is None else os.dup(descriptor), "wb") as stream:
                yield stream
            return
        target, declared = Path(os.path.realpath(path)), _OUTPUTS.get()
        scratch = _scratch_beside(target)
        try:
            with scratch.open("xb") as stream:
                if target.exists():
                    shutil.copymode(target, scratch)
                yield stream
            if declared and target in declared.paths:
                declared.finished[target] = scratch
            else:
                scratch.replace(target)
        except BaseException:
            scratch.unlink(missing_ok=True)
            raise


@contextmanager
def writing_text(path: PathLike) -> Iterator[TextIO]:
    with writing(path) as stream, io.TextIOWrapper(stream, "utf-8", newline="") as text:
        yield text


def write(path: PathLike, content: str | bytes) -> None:
    with writing(path) as stream:
        stream.write(content.encode() if isinstance(content, str) else content)


def suffix_of(path: PathLike, allowed: Iterable[str], what: str) -> str:
    """The suffix in lower case. Callers ask early, to hear of a wrong one before a long run."""
    suffix = Path(path).suffix.lower()
    if suffix not in allowed:
        raise InputError(f"{what} must end in {', '.join(allowed)}", Place(str(path)))
    return suffix


def _scratch_beside(target: Path) -> Path:
    return target.with_name(f".logic2neuron-{os.urandom(8).hex()}")


def _is_stream(path: PathLike) -> bool:
    """A device, a pipe or an open descriptor must be written to, and never replaced."""
    if not os.fspath(path):
        raise InputError("the name of the output is empty")
    if os.path.isdir(path):
        raise InputError("cannot write: this is a folder", Place(str(path)))
    return _descriptor(path) is not None or (os.path.exists(path) and not os.path.isfile(path))


def _descriptor(path: PathLike) -> int | None:
    """The number that a path such as /dev/stdout or /dev/fd/3 leads to."""
    step, descriptors = Path(path), os.path.realpath("/dev/fd")
    for _ in range(_MOST_LINKS):
        if step.name.isdecimal() and os.path.realpath(step.parent) == descriptors:
            return int(step.name)
        if not step.is_symlink():
            break
        step = step.parent / step.readlink()
    return None


@contextmanager
def _writing_errors(path: PathLike) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot write: {error.strerror or error}", Place(str(path))) from error
