"""Writing files so that a failure loses nothing."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from logic2neuron.core.errors import InputError, Place

type PathLike = str | os.PathLike[str]


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path with the same name, which replaces `path` if the block succeeds."""
    try:
        if Path(path).exists() and not Path(path).is_file():
            yield Path(path)  # A device or a pipe must be written to, never replaced.
            return
        target = Path(os.path.realpath(path))
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".logic2neuron-") as folder:
            scratch = Path(folder) / Path(path).name
            yield scratch
            if target.exists():
                shutil.copymode(target, scratch)
            scratch.replace(target)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot write: {error.strerror or error}", Place(str(path))) from error


def write_text(path: PathLike, text: str) -> None:
    """Replace `path` with `text` in UTF-8, or leave it as it was."""
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")
