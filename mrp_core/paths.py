"""Where the product reads its own files and writes its caches."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).parent
# A wheel carries assets/ inside the package; a checkout has it at the top level.
ASSETS = _PACKAGE / "assets" if (_PACKAGE / "assets").is_dir() else _PACKAGE.parent / "assets"


def cache_folder() -> Path:
    """The user's folder for downloads and compiled code; `MRP_CACHE_DIR` moves it."""
    return Path(os.environ.get("MRP_CACHE_DIR") or platformdirs.user_cache_dir("mrp-dashboard"))
