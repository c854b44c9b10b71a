"""Getting at a source's text: size limits, decompression, and places within it."""

import bz2
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, BinaryIO

from logic2neuron.core.errors import InputError, Place
from logic2neuron.readers import limits
from logic2neuron.runtime.files import PathLike, refuse_output

PACKED_SUFFIXES = (".gz", ".bz2", ".xz")
_OPENERS: dict[bytes, Callable[[BinaryIO], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh[1-9](1AY&SY|\x17rE8P)": bz2.open,
    b"\xfd7zXZ\x00": lzma.open,
}


@dataclass(frozen=True)
class Document:
    """A text, and the name that its errors carry."""

    text: str
    file: str

    def place(self, offset: int) -> Place:
        start = self.text.rfind("\n", 0, offset) + 1
        end = self.text.find("\n", offset)
        line = self.text[start : end if end >= 0 else None]
        return Place(self.file, self.line(offset), offset - start + 1, line)

    def line(self, offset: int) -> int:
        return self.text.count("\n", 0, offset) + 1

    def find(self, word: str, offset: int = 0) -> int:
        """Where `word` next stands on its own, or else `offset`."""
        found = re.compile(rf"(?<!\w){re.escape(word)}(?!\w)").search(self.text, offset)
        return found.start() if found else offset

    def error(self, message: str, offset: int) -> InputError:
        return InputError(message, self.place(offset))

    def count(self, digits: str, what: str, offset: int, most: int | None = None) -> int:
        """A number that the text declares, checked before anything is sized by it."""
        most = limits.MOST_PORTS if most is None else most
        if len(digits) > limits.MOST_DIGITS or int(digits) > most:
            raise self.error(f"the number of {what} is over the limit of {most:,}", offset)
        return int(digits)

    @property
    def end(self) -> int:
        return len(self.text.rstrip())


def quoted(text: str) -> str:
    """A piece of the user's text, short and safe enough for a message."""
    return repr(str(text) if len(text) <= 60 else f"{text[:57]}...")


def read_text(path: PathLike) -> str:
    """The text of a UTF-8 file, which may be compressed. Every line ends in a line feed."""
    return decode(read_bytes(path), str(path))


def read_bytes(path: PathLike) -> bytes:
    refuse_output(path)
    try:
        with open(path, "rb") as stream:
            return read_stream(stream, str(path))
    except OSError as error:
        raise InputError(f"cannot read: {error.strerror or error}", Place(str(path))) from None


def read_stream(stream: BinaryIO, file: str) -> bytes:
    data = _bounded(stream, file)
    for magic, opener in _OPENERS.items():
        if re.match(magic, data):
            try:
                return _bounded(opener(io.BytesIO(data)), file)
            except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
                message = f"the compressed data is damaged or cut short ({error})"
                raise InputError(message, Place(file)) from None
    return data


def decode(data: bytes, file: str) -> str:
    # Stray bytes are common in comments; in a port's name they are refused later.
    text = io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", "replace").read()
    if "\0" in text:
        raise InputError("this is not UTF-8 text; save it as UTF-8", Place(file))
    return text


def _bounded(stream: BinaryIO, file: str) -> bytes:
    gathered = io.BytesIO()
    while block := stream.read(1 << 20):
        gathered.write(block)
        if gathered.tell() > limits.MOST_BYTES:
            message = f"the contents are larger than the limit of {limits.MOST_BYTES >> 20} MiB"
            raise InputError(message, Place(file))
    return gathered.getvalue()
