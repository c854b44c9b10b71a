"""Compiled kernels on disk. A stale, damaged or unwritable file only costs a compilation."""

import pickle
import re
import sys
import zlib
from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path

from numba import __version__
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from logic2neuron.core.errors import InputError
from logic2neuron.runtime.files import write

_IMPORT = re.compile(rb"^from ([\w.]+) import (\([^)]*\)|.*)", re.MULTILINE)
_COMPILER = "logic2neuron.runtime.compilation"  # which kernels import only when they are called


class Cache(FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., object]) -> None:
        """Raises RuntimeError if there is no folder that can be written."""
        super().__init__(function)
        self._cache_file = _Files(Path(self.cache_path, self._impl.filename_base), function)

    def load_overload(self, signature: object, context: object) -> object:
        """Unlike numba's own, it does not first import all that a compilation might need."""
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)
        return None

    def _guard_against_spurious_io_errors(self) -> suppress:
        return suppress(OSError, InputError, zlib.error)


class _Files:
    """One file for each signature, which zlib's checksum guards and a stamp of its source opens."""

    def __init__(self, stem: Path, function: Callable[..., object]) -> None:
        self._stem, self._module = stem, function.__module__

    def load(self, key: Hashable) -> object:
        content, stamp = zlib.decompress(self._path(key).read_bytes()), _stamp(self._module)
        if not content.startswith(stamp):
            return None
        saved_key, code = pickle.loads(content.removeprefix(stamp))
        return code if saved_key == key else None

    def save(self, key: Hashable, code: object) -> None:
        write(self._path(key), zlib.compress(_stamp(self._module) + dumps((key, code)), 1))

    def _path(self, key: Hashable) -> Path:
        return Path(f"{self._stem}.{sha256(repr(key).encode()).hexdigest()[:16]}.nbc")


@cache
def _stamp(module: str) -> bytes:
    """A digest of the module and of all that it imports from its own package, at any depth.

    numba watches only a kernel's own file, but routines and constants are compiled in too.
    """
    home = _file(module.partition(".")[0]).parent
    sources, pending = dict[Path, bytes](), [module, _COMPILER]
    while pending:
        file = _file(pending.pop())
        if file.is_relative_to(home) and file not in sources:
            sources[file] = file.read_bytes()
            for package, names in _IMPORT.findall(sources[file]):
                members = (package + b"." + name for name in re.findall(rb"\w+", names))
                pending += map(bytes.decode, [package, *members])
    return sha256(__version__.encode() + b"".join(sorted(sources.values()))).digest()


def _file(module: str) -> Path:
    return Path(getattr(sys.modules.get(module), "__file__", None) or "")
