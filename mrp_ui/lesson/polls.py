"""The lesson's flawed polls, and the weighting that MRP is set against."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mrp_analysis.direct import mean_answers
from mrp_analysis.target import find_target
from mrp_analysis.trial import Trial, fit_sample
from mrp_core.model.description import Progress
from mrp_data.dataset import Dataset

QUESTION = "trump_vote"
VARIANT = "baseline+pres_vote"


@dataclass(frozen=True)
class SkewedPoll:
    """People whose `column` is among `keen` are `odds` times as likely as others to answer."""

    data: Dataset
    column: str
    keen: tuple
    odds: float
    size: int
    sample: int

    def run(self, progress: Progress | None = None) -> Trial:
        target = find_target(self.data, QUESTION, None)
        people = target.respondents
        chances = np.where(people[self.column].isin(self.keen), self.odds, 1)
        poll = people.sample(self.size, weights=chances, random_state=self.sample)
        return fit_sample(target, poll, VARIANT, progress=progress)

    def code(self) -> str:
        """The Python that repeats `run`."""
        return f"""import numpy as np
import pandas as pd
from mrp_analysis.target import find_target
from mrp_analysis.trial import fit_sample

target = find_target(mrp.load_dataset("{self.data.name}"), "{QUESTION}")
people = target.respondents
chances = np.where(people["{self.column}"].isin({list(self.keen)}), {self.odds}, 1)


def run(number):
    poll = people.sample({self.size}, weights=chances, random_state=number)
    return fit_sample(target, poll, "{VARIANT}")


analysis = run({self.sample})
table, nation, metrics = analysis.table(), analysis.table([]), analysis.metrics"""


def weighted_means(trial: Trial, column: str, by: list[str]) -> np.ndarray:
    """The poll's means, once it is weighted to match the people on a column."""
    poll, people = trial.sample, trial.target.respondents
    ratios = people[column].value_counts(normalize=True) / poll[column].value_counts(normalize=True)
    weights = ratios.reindex(poll[column]).to_numpy()
    return mean_answers(trial.table(by), by, poll, poll[QUESTION], weights)


def cells_of_state(trial: Trial, state: str, variables: list[str]) -> pd.DataFrame:
    """One state's cells: `population`, the model's `estimate`, and their product, `yes`."""
    table = trial.fit.poststratify(trial.population, by=["state", *variables]).table()
    table = table.loc[
        table["state"] == state, [*variables, "respondents", "population", "estimate"]
    ]
    return table.assign(yes=table["population"] * table["estimate"]).reset_index(drop=True)
