import itertools

import numpy as np
import pandas as pd
import pytest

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
