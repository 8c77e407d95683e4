import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.register_profile("long", max_examples=1000, deadline=None, database=None)
settings.load_profile("quick")

if os.environ.get("MRP_DATA_DIR"):
    # Tests and the servers they start change folder.
    os.environ["MRP_DATA_DIR"] = str(Path(os.environ["MRP_DATA_DIR"]).resolve())


@pytest.fixture(scope="session")
def downloads():
    """The folder of the files that the product would download."""
    folder = os.environ.get("MRP_DATA_DIR")
    if not folder or not Path(folder).is_dir():
        pytest.skip("needs the downloaded data sets: set MRP_DATA_DIR to a folder that has them")
    return Path(folder)


@pytest.fixture(scope="session")
def shared(downloads):
    """The folder that holds other people's reference/ results and trial/ surveys."""
    if not all((downloads.parent / name).is_dir() for name in ("reference", "trial")):
        pytest.skip("needs the reference/ and trial/ folders beside MRP_DATA_DIR")
    return downloads.parent
