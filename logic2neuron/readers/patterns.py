"""Bit patterns for a memory: rows or blocks of text, small images, or an `.npz` archive."""

import io
import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from logic2neuron.core.arrays import Bits
from logic2neuron.core.errors import InputError, Place
from logic2neuron.readers.networks.matrices import unpack
from logic2neuron.readers.text import decode, quoted, read_bytes
from logic2neuron.runtime.files import PathLike

MOST_UNITS = 2048
_IMAGES = {".png": "PNG", ".gif": "GIF", ".bmp": "BMP", ".jpg": "JPEG", ".jpeg": "JPEG"}
_IMAGES |= dict.fromkeys((".pbm", ".pgm", ".ppm"), "PPM")
_SEPARATORS = re.compile(r"""[\s,;|"']""")
_NUMBERS, _DRAWING = re.compile(r"(?:[-+]?1|0)+"), re.compile(r"[.#*@_-]+|[.xX_-]{2,}")
_FRACTION = re.compile(r"(?<=[01])(\.0+([eE]\+?0+)?|[eE]\+0+)\b")  # as in 1.000e+00
_DOUBTS = {
    r"[01]\s*[,;]\s*[,;][\s,;]*[-+01]": "has an empty cell",
    r"[01],0+[;\t]\s*[-+01]": "has decimal commas; write plain 0 and 1",
    r"^(?=.*-1).*0": "has both 0 and -1; use one of them for off",
}
_WORD = re.compile(r"[^\W\d_]")


class Pattern(NamedTuple):
    name: str
    bits: Bits  # height x width


def load_patterns(path: PathLike) -> list[Pattern]:
    """The patterns in a file, or in each file of a folder."""
    place = Path(path)
    if place.is_dir():
        files = sorted(f for f in place.iterdir() if f.is_file() and not f.name.startswith("."))
        return [pattern for file in files for pattern in load_patterns(file)]
    data, suffix = read_bytes(place), place.suffix.lower()
    try:
        if suffix in _IMAGES:
            return [Pattern(place.stem, _image(data))]
        if suffix == ".npz":
            return [Pattern(key, as_picture(array)) for key, array in unpack(data).items()]
    except InputError as error:
        raise InputError(error.message, Place(str(path))) from None
    return parse_patterns(decode(data, str(path)), str(path))


def as_picture(values: object) -> Bits:
    """Height x width bits, from a row or a matrix of 0 and 1, or of -1 and 1."""
    array = np.asarray(values)
    is_numeric = array.dtype.kind in "biuf" and array.ndim in (1, 2) and array.size
    if not is_numeric or not any(np.isin(array, (off, 1)).all() for off in (0, -1)):
        raise InputError("a pattern is a row or a matrix of 0 and 1, or of -1 and 1")
    return np.array(array == 1, dtype=np.uint8, ndmin=2)


def _image(data: bytes) -> Bits:
    """Dark pixels are on, and transparent ones off."""
    from PIL import Image, ImageOps

    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = Image.open(io.BytesIO(data), formats=sorted(set(_IMAGES.values())))
        if getattr(image, "is_animated", False):
            raise InputError("this image has several frames; save each as a file of its own")
        if image.width * image.height <= MOST_UNITS:
            upright = ImageOps.exif_transpose(image)
            if upright.mode.startswith("I"):  # 16 bits, which a conversion would clip
                return (np.asarray(upright) < 1 << 15).astype(np.uint8)
            paper = Image.new("RGBA", upright.size, "white")
            grey = Image.alpha_composite(paper, upright.convert("RGBA")).convert("L")
            return (np.asarray(grey) < 128).astype(np.uint8)
    except Image.DecompressionBombError:
        pass
    except InputError:
        raise
    except OSError, ValueError, SyntaxError:
        raise InputError("this image is damaged, or not PNG, GIF, BMP, JPEG or Netpbm") from None
    raise InputError(f"the limit is {MOST_UNITS:,} pixels, about 45 x 45; scale the image down")


class _Block(NamedTuple):
    name: str
    line: int
    rows: list[list[bool]]
    is_drawing: bool


def parse_patterns(text: str, file: str) -> list[Pattern]:
    """A pattern is a block of lines. If there is just one block of digits, each line is one."""
    blocks = list(_blocks(text, file))
    if not blocks:
        raise InputError("there is no pattern here; write rows of 0 and 1, or . and #", Place(file))
    if all(block.is_drawing and np.all(block.rows) for block in blocks):
        raise InputError("no pixel is off; draw those with . and not with blanks", Place(file))
    if len(blocks) == 1 and not blocks[0].is_drawing:
        return [Pattern("", as_picture(row)) for row in blocks[0].rows]
    for block in blocks:
        if len(block.rows) != len(blocks[0].rows):
            raise InputError(
                f"this block has {len(block.rows)} rows and the first {len(blocks[0].rows)}; "
                "empty lines and names part pictures, so leave none among patterns of one line",
                Place(file, block.line),
            )
    return [Pattern(block.name, as_picture(block.rows)) for block in blocks]


def _blocks(text: str, file: str) -> Iterator[_Block]:
    name, block, width = "", None, 0
    for number, line in enumerate([*text.splitlines(), ""], 1):
        marks = _SEPARATORS.sub("", _FRACTION.sub("", line))
        if is_drawing := bool(_DRAWING.fullmatch(marks)):
            row = [mark not in "._-" for mark in marks]
        elif _NUMBERS.fullmatch(marks):
            row = [mark in ("1", "+1") for mark in re.findall("[-+]?.", marks)]
        else:
            if marks and not _is_name(line, marks):
                message = f"{quoted(line)} is neither a name nor a row of 0 and 1, or of . and #"
                raise InputError(message, Place(file, number))
            if block:
                yield block
                name, block = "", None
            name = line.strip(' \t#:,;"') or name
            continue
        for sign, doubt in _DOUBTS.items():
            if re.search(sign, _FRACTION.sub("", line)):
                raise InputError(f"this row {doubt}", Place(file, number))
        if block and block.is_drawing != is_drawing:
            message = "digits and drawn rows are mixed in one block; remove any ruled line"
            raise InputError(message, Place(file, number))
        width = width or len(row)
        if len(row) != width:
            message = f"this row has {len(row)} bits and the first has {width}"
            raise InputError(message, Place(file, number))
        block = block or _Block(name, number, [], is_drawing)
        block.rows.append(row)


def _is_name(line: str, marks: str) -> bool:
    """A line with many bits in it is a row with a slip, and must not be dropped as a name."""
    cells = sum(cell in ("0", "1", "-1") for cell in _SEPARATORS.split(line))
    is_mostly_bits = 2 * sum(map(marks.count, "01.#")) > len(marks) > 3
    return bool(_WORD.search(marks)) and cells < 2 and not is_mostly_bits
