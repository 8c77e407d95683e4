"""Where the product reads its own files and writes its caches."""

import atexit
import os
import shutil
import tempfile
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).parent
# A wheel carries assets/ inside the package; a checkout has it at the top level.
ASSETS = _PACKAGE / "assets" if (_PACKAGE / "assets").is_dir() else _PACKAGE.parent / "assets"


def cache_folder() -> Path:
    """The user's folder for downloads and compiled code; `MRP_CACHE_DIR` moves it."""
    return Path(os.environ.get("MRP_CACHE_DIR") or platformdirs.user_cache_dir("mrp-dashboard"))


def lend_cache_folders() -> None:
    """Where the home folder is read-only, give ArviZ and PyTensor one for this process's life.

    They write there as they are imported, and fail if they cannot.
    """
    caches = platformdirs.user_cache_path()
    nearest = next((folder for folder in [caches, *caches.parents] if folder.exists()), caches)
    if nearest.is_dir() and os.access(nearest, os.W_OK):
        return
    scratch = tempfile.mkdtemp(prefix="mrp-")
    atexit.register(shutil.rmtree, scratch, ignore_errors=True)
    os.environ["MRP_CACHE_DIR"] = str(cache_folder())  # what it holds can still be read
    os.environ["XDG_CACHE_HOME"] = scratch
    # The user's own flags come last, and so prevail.
    flags = [f"base_compiledir={scratch}", os.environ.get("PYTENSOR_FLAGS")]
    os.environ["PYTENSOR_FLAGS"] = ",".join(filter(None, flags))
