"""Finding models: by path, in the user's folders, and in the library that ships with us."""

import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from logic2neuron.core.errors import InputError, Place, printable
from logic2neuron.models import motifs
from logic2neuron.models.model import Model, assemble
from logic2neuron.readers.text import Document, quoted, read_text
from logic2neuron.runtime.files import PathLike

SUFFIX = ".model"
FOLDERS_VARIABLE = "LOGIC2NEURON_MODELS"
type ModelLike = Model | PathLike  # a model, its name or its path

_LIBRARY = Path(__file__).with_name("library")
_MOST_INCLUDES, _DEEPEST_INCLUDE = 1000, 20
_LARGEST_TEXT = 1 << 22


class Entry(NamedTuple):
    name: str
    kind: str  # "model" or "motif"
    description: str
    tags: tuple[str, ...]
    source: str


def load_model(model: ModelLike, folders: Iterable[PathLike] = ()) -> Model:
    """Read a model by its name or path. `folders` are searched before the library."""
    if isinstance(model, Model):
        return model
    if not isinstance(model, str | os.PathLike):
        raise InputError("a model is a name, the path of a .model file, or a Model")
    searched = _folders(folders)
    return _Loader(searched).load(_find(os.fspath(model), Path(), searched))


def parse_model(text: str, folders: Iterable[PathLike] = ()) -> Model:
    """Read a model from its text. Its includes are looked up in `folders`, then in the library."""
    return _Loader(_folders(folders)).parse(Document(text, "<model>"), ())


def list_models(query: str = "", folders: Iterable[PathLike] = ()) -> list[Entry]:
    """The models and motifs in whose name, description, tags or source every word occurs."""
    words = query.casefold().split()

    def matches(entry: Entry) -> bool:
        text = " ".join([entry.name, entry.kind, entry.description, *entry.tags, entry.source])
        return all(word in text.casefold() for word in words)

    shared = [Entry(m.name, "motif", m.description, m.tags, m.source) for m in motifs.entries()]
    return list(filter(matches, [*_models(_folders(folders)), *shared]))


def motif_text(name: str, folders: Iterable[PathLike] = ()) -> str | None:
    """The file of the motif called `name`, unless a model is called so too."""
    if name.lower() in _paths(_folders(folders)):
        return None
    return next((m.text for m in motifs.entries() if m.name.lower() == name.lower()), None)


def _models(folders: Sequence[Path]) -> Iterator[Entry]:
    for name, path in sorted(_paths(folders).items()):
        try:
            model = _Loader(folders).load(path)
        except InputError as error:
            logging.getLogger(__name__).warning("left out: %s", error)
        else:
            yield Entry(printable(name), "model", model.description, model.tags, model.source)


def _folders(given: Iterable[PathLike]) -> list[Path]:
    named = filter(None, os.environ.get(FOLDERS_VARIABLE, "").split(os.pathsep))
    folders = [*map(Path, given), *map(Path, named)]
    for folder in folders:
        if not os.path.isdir(folder):
            raise InputError("there is no such folder of models", Place(str(folder)))
    return [*folders, _LIBRARY]


def _paths(folders: Sequence[Path], skipped: Path | None = None) -> dict[str, Path]:
    """The first file of each name."""
    found = (path for folder in reversed(folders) for path in folder.glob("*"))
    models = (path for path in found if path.suffix.lower() == SUFFIX and path.is_file())
    return {path.stem.lower(): path for path in models if path.resolve() != skipped}


def _find(name: str, base: Path, folders: Sequence[Path], skipped: Path | None = None) -> Path:
    if name.lower().endswith(SUFFIX) or os.sep in name:
        return base / name
    paths = _paths(folders, skipped)
    if name.lower() in paths:
        return paths[name.lower()]
    close = get_close_matches(name.lower(), paths, 1)
    hint = f"did you mean {quoted(close[0])}?" if close else "`models list` shows them"
    if motif_text(name):
        hint = "that motif is logic: `models show` prints it as a source for the other commands"
    raise InputError(f"there is no model called {quoted(name)}; {hint}")


class _Loader:
    def __init__(self, folders: Sequence[Path]) -> None:
        self._folders, self._count = folders, 0

    def load(self, path: Path, within: tuple[Path, ...] | None = None) -> Model:
        """`within` holds the files that include this one, and is None for the user's own."""
        self._count += 1
        if within is not None and not os.path.isfile(path):
            raise InputError(f"there is no file {quoted(str(path))} to include")
        document, within = Document(read_text(path), str(path)), within or ()
        if path.resolve() in within:
            raise InputError(f"{quoted(path.name)} includes itself")
        if self._count > _MOST_INCLUDES or len(within) > _DEEPEST_INCLUDE:
            raise InputError(
                f"a model may have {_MOST_INCLUDES:,} includes, {_DEEPEST_INCLUDE} deep at most"
            )
        return self.parse(document, (*within, path.resolve()))

    def parse(self, document: Document, within: tuple[Path, ...]) -> Model:
        if len(document.text) > _LARGEST_TEXT:
            message = f"a model may be {_LARGEST_TEXT >> 20} MiB long at most"
            raise InputError(message, Place(document.file))
        own = within[-1] if within else None
        base = own.parent if own else Path()
        folders = [base, *self._folders] if own else self._folders
        return assemble(document, lambda name: self.load(_find(name, base, folders, own), within))
