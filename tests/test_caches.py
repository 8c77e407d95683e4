"""Compiled code is cached where the user says, and a bad cache only costs a compilation."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

PROGRAM = """
import platformdirs
from mrp_core.compiled import kernel

@kernel
def double(x):
    return 2 * x

platformdirs.user_cache_dir("arviz", ensure_exists=True)
print(double(21), sum(double.stats.cache_hits.values()))
"""


@pytest.fixture
def run(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)

    def run(**folders):
        settings = {k: v for k, v in os.environ.items() if k != "NUMBA_CACHE_DIR"}
        settings |= {name: str(tmp_path / folder) for name, folder in folders.items()}
        settings["PYTHONPATH"] = str(Path(__file__).parents[1])
        command = [sys.executable, tmp_path / "program.py"]
        return subprocess.check_output(command, env=settings, text=True).split()

    return run


def test_a_damaged_cache_is_made_again_in_numbas_own_folder(run, tmp_path):
    folders = {"NUMBA_CACHE_DIR": "numba", "MRP_CACHE_DIR": "mrp", "XDG_CACHE_HOME": "others"}
    run(**folders)
    for ending in ("nbc", "nbi"):
        (path,) = (tmp_path / "numba").rglob(f"*.{ending}")
        path.write_bytes(b"")
        assert run(**folders) == ["42", "0"]
    assert run(**folders) == ["42", "1"]
    assert not (tmp_path / "mrp").exists()


def test_no_writable_folder_is_needed(run, tmp_path):
    (tmp_path / "__pycache__").write_text("A file, so that no folder can be made here.")
    blocked = dict.fromkeys(["MRP_CACHE_DIR", "XDG_CACHE_HOME", "HOME"], "__pycache__")
    assert run(**blocked) == ["42", "0"]
