"""`mrp app`: serve the dashboard from wherever the package is installed."""

import argparse
import os
from pathlib import Path

from mrp_core.errors import InputError

_PACKAGE = Path(__file__).parents[1]
# A wheel carries the pages inside the package; a checkout has them at the top level.
_HOME = _PACKAGE / "dashboard" if (_PACKAGE / "dashboard").is_dir() else _PACKAGE.parent


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--port", type=int, help="default: 8501, or the next free one")
    add("--address", help="default: 127.0.0.1, this computer only; 0.0.0.0 serves the network")
    add("--no-uploads", action="store_true", help="turn off every upload, as for a classroom")
    add("--no-browser", action="store_true", help="do not open a browser window")


def run(arguments: argparse.Namespace) -> None:
    from streamlit.web.cli import main as streamlit

    if arguments.port is not None and not 0 < arguments.port < 65536:
        raise InputError(f"A port is a number from 1 to 65535, not {arguments.port}.")
    if arguments.no_uploads:
        os.environ["MRP_UPLOADS"] = "off"
    settings = {
        "server.port": arguments.port,
        "server.address": arguments.address,
        "server.headless": arguments.no_browser,
    }
    flags = [f"--{name}={value}" for name, value in settings.items() if value]
    # Streamlit reads the .streamlit/ folder beside the script, whatever the working folder is.
    streamlit(["run", str(_HOME / "app.py"), *flags], prog_name="streamlit", standalone_mode=False)
