"""The optional packages for NIR files, at a version that keeps a graph's metadata."""

import re

from logic2neuron.core.errors import ToolError

try:
    import h5py
    import nir
except ImportError:
    raise ToolError("NIR files need the nir package: pip install nir") from None

__all__ = ["h5py", "nir"]

if [int(part) for part in re.findall(r"\d+", nir.version)] < [1, 0, 8]:
    raise ToolError(
        f"nir {nir.version} loses names and initial values, and NIR files need 1.0.8 or later: "
        "pip install --upgrade nir"
    )
