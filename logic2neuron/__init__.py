"""Compile Boolean logic to neural circuits, verify them, and export SPICE netlists."""

import lazy_loader

__version__ = "0.2.0.dev0"

# The stub beside this file lists the names. Loading them at once would delay even `--help`.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
