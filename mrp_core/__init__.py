"""Multilevel regression and poststratification. The public names are listed in __init__.pyi."""

import lazy_loader

# Names load on first use, so that `mrp --help` and a bad flag cost no pandas or Numba import.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
