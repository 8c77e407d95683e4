import itertools
import os
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import settings

import mrp_core as mrp

settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.register_profile("long", max_examples=1000, deadline=None, database=None)
settings.load_profile("quick")

if os.environ.get("MRP_DATA_DIR"):
    # Tests and the servers they start change folder.
    os.environ["MRP_DATA_DIR"] = str(Path(os.environ["MRP_DATA_DIR"]).resolve())


def pytest_xdist_auto_num_workers(config):
    """The whole suite uses every core. A part of it starts sooner in one process."""
    is_whole = any(Path(__file__).is_relative_to(Path(arg).resolve()) for arg in config.args)
    return None if is_whole else 0


def pytest_make_parametrize_id(val, argname):
    """A file's bytes can hold the time of writing, and every process must name a test alike."""
    return argname if isinstance(val, bytes) else None


def pytest_collection_modifyitems(items):
    """The longest files go first, so that no core is left waiting for one at the end."""
    items.sort(
        key=lambda item: (item.path.name != "test_pymc.py", item.path.parent.name != "browser")
    )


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


@pytest.fixture(scope="session")
def nuts():
    if sys.version_info >= (3, 15) and not find_spec("nutpie"):
        pytest.skip("needs nutpie, which has no wheel for this Python")


@pytest.fixture(scope="session")
def cces():
    return mrp.load_dataset("cces-2016")


@pytest.fixture(scope="session")
def lax_phillips(downloads):
    return mrp.load_dataset("lax-phillips")


AREAS = ["Virginia", "West Virginia", "Central Coast (NSW)", "None", "NA", "Québec"]
AGES = ["18-34", "35-64", "65+"]


@pytest.fixture
def census():
    cells = pd.DataFrame(
        itertools.product(AREAS, AGES, ["Female", "Male"]), columns=["area", "age", "sex"]
    )
    return cells.assign(n=np.random.default_rng(1).integers(500, 5000, len(cells)))


@pytest.fixture
def poll(census):
    """Support is 20% in Virginia, 80% in West Virginia and 50% elsewhere."""
    random = np.random.default_rng(2)
    people = census.iloc[random.integers(len(census), size=1800), :3].reset_index(drop=True)
    chance = people["area"].map({"Virginia": 0.2, "West Virginia": 0.8}).fillna(0.5)
    return people.assign(y=(random.random(len(people)) < chance).astype(int))
