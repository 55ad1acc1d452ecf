"""Tune multi-object trackers for each scene, with labels or without."""

import lazy_loader

# The public names are listed in __init__.pyi, and load on first use so that `vmtune --help` is quick.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
