"""Example files, made from the embedded survey. Ages, weights and minor parties are simulated."""

import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from mrp_analysis.recipe import Files, Question, Recipe
from mrp_core.model.variants import DEMOGRAPHICS
from mrp_data.builtin import load_dataset
from mrp_data.dataset import NOT_STATED
from mrp_data.files.labels import as_band
from mrp_data.geography.states import STATE_NAMES

RESPONDENTS = 3_000
NO_ANSWER = 99
_QUESTIONS = {
    "state": "State of residence",
    "gender": "Gender",
    "age": "Age in years",
    "race": "Race or ethnicity",
    "education": "Education",
    "party": "Party identification",
    "voted": "Reported a vote for president",
    "vote": "Vote for president",
    "ideology": "Ideology",
    "weight": "Survey weight",
}
RECIPE = Recipe(
    files=Files(survey="poll.sav", population="population.csv", areas=("states.csv",)),
    question=Question(column="vote", yes=("Trump",), no=("Clinton", "Someone else")),
    count="n",
    weights="weight",
)


def write_example(folder: str | Path) -> None:
    """Write the example survey, population, margins, predictors, totals and recipe to a folder.

    >>> mrp.write_example("example")
    >>> len(mrp.read_table("example/poll.sav"))
    3000
    """
    Path(folder).mkdir(parents=True, exist_ok=True)
    for name, content in example_files().items():
        Path(folder, name).write_bytes(content)


@cache
def example_files() -> dict[str, bytes]:
    data = load_dataset("cces-2016")
    cells = data.population.groupby(["state", *DEMOGRAPHICS], observed=True)["n"].sum()
    stated = data.population[data.population["party"] != NOT_STATED]
    party = stated.groupby(["state", "party"], observed=True)["n"].sum().reset_index()
    party = party.rename(columns={"party": "level"}).assign(variable="party")
    poll = _poll(data.survey)
    tables = {
        "poll.csv": poll,
        "population.csv": cells.reset_index(),
        "states.csv": data.areas[["state", "region", "pres_vote"]],
        "margins.csv": party[["state", "variable", "level", "n"]],
        "totals.csv": data.areas[["state"]].assign(share=data.areas["trump_2016"]),
    }
    files = {
        name: t.to_csv(index=False, lineterminator="\n").encode() for name, t in tables.items()
    }
    return {"poll.sav": _spss(poll), **files, "recipe.json": RECIPE.to_json().encode()}


def _poll(people: pd.DataFrame) -> pd.DataFrame:
    """A sample with too many graduates, coded as a polling firm would and not as the census is."""
    random = np.random.default_rng(2016)
    is_graduate = people["education"].cat.codes.to_numpy()
    chance = (1 + is_graduate) / (1 + is_graduate).sum()
    rows = random.choice(len(people), RESPONDENTS, replace=False, p=chance)
    people = people.iloc[rows].reset_index(drop=True)
    bands = np.array([as_band(label) for label in people["age"]]).clip(max=89).astype(int)
    vote = np.where(people["trump_vote"] == 1, 1, np.where(random.random(RESPONDENTS) < 0.86, 0, 2))
    voted = people["trump_vote"].notna()
    weight = random.lognormal(0, 0.2, RESPONDENTS) / chance[rows]
    return pd.DataFrame(
        {
            "state": people["state"].cat.rename_categories(STATE_NAMES),
            "gender": people["sex"],
            "age": random.integers(bands[:, 0], bands[:, 1], endpoint=True),
            "race": people["race"],
            "education": people["education"],
            "party": people["party"].cat.remove_categories(NOT_STATED),
            "voted": pd.Categorical.from_codes(1 - voted, ["Yes", "No"]),
            "vote": pd.Categorical.from_codes(
                np.where(voted, vote, -1), ["Clinton", "Trump", "Someone else"]
            ),
            "ideology": people["ideology_scale"],
            "weight": (weight / weight.mean()).round(4),
        }
    )


def _spss(poll: pd.DataFrame) -> bytes:
    import pyreadstat

    labelled = poll.select_dtypes("category")
    codes = {c: (poll[c].cat.codes + 1).replace(0, NO_ANSWER).astype(float) for c in labelled}
    labels: dict[str, dict[float, str]] = {
        c: dict(enumerate(poll[c].cat.categories, 1)) | {NO_ANSWER: "No answer"} for c in labelled
    }
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "poll.sav")
        pyreadstat.write_sav(
            poll.assign(**codes),
            path,
            column_labels=[_QUESTIONS[column] for column in poll],
            variable_value_labels=labels,
            missing_ranges={column: [NO_ANSWER] for column in labelled},
        )
        return path.read_bytes()
