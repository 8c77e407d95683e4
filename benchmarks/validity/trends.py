"""Estimates over time: five years of a real survey, and a simulated weekly tracker."""

from dataclasses import dataclass
from functools import cache, partial

import numpy as np
import pandas as pd
from scipy.special import expit, logit

import mrp_core as mrp
from benchmarks.validity.scores import Case, Score, score, score_table
from mrp_analysis.trend import change_between
from mrp_analysis.trial import Trial
from mrp_data.dataset import Dataset

WEEKS, STATES = 52, 50


@cache
def five_years() -> Dataset:
    return mrp.load_dataset("cces-2006-2010")


@dataclass(frozen=True)
class Years:
    variant: str = "baseline+pres_vote"
    respondents: int = 1000

    def __str__(self) -> str:
        return f"cces-2006-2010, walks, n={self.respondents} a year, {self.variant}"

    def trial(self, replicate: int) -> Trial:
        """The four questions that were asked in four years or more take turns."""
        question = five_years().binary_questions[replicate % 4]
        return mrp.run_trial(five_years(), question, self.variant, self.respondents, replicate)

    def __call__(self, replicate: int) -> dict[str, Score]:
        trial = self.trial(replicate)
        return {
            "periods": score_table(trial.table("year")),
            "areas by period": score_table(trial.table()),
            "change in areas": score_table(change_between(trial, 2006, 2010, "state")),
        }


@dataclass(frozen=True)
class Tracker:
    path: str = "drifting"
    """The nation's: `drifting` at random, `flat`, `jumping` once, or `jittery` every week."""
    weekly: int = 300
    state_drift: float = 0.1
    """The SD of a state's own change over the year, in log odds."""
    fielded: float = 1.0
    """The share of weeks in which anybody was asked."""
    terms: str = "walk(week) + walk(week, state)"
    bias: float = 0
    """Of every week's answers, in log odds. With any, the last week's true total is known."""

    def __str__(self) -> str:
        return (
            f"simulated, walks, {self.path} tracker, n={self.weekly} in {self.fielded:.0%} of "
            f"weeks, states drift by {self.state_drift}"
            + (f", {self.terms}" if self.terms != Tracker.terms else "")
            + (f", biased by {self.bias} and calibrated" if self.bias else "")
        )

    def __call__(self, replicate: int) -> dict[str, Score]:
        rng = np.random.default_rng([replicate, self.weekly])
        week, state, age = np.indices((WEEKS, STATES, 4)).reshape(3, -1)
        people = (rng.lognormal(0, 0.9, (STATES, 1)) * rng.gamma(8, 100, (STATES, 4)))[state, age]
        cells = pd.DataFrame({"week": week, "state": state, "age": age, "n": people})
        steps = rng.normal(size=(WEEKS, 1 + STATES))
        nation = {
            "drifting": 0.04 * steps[:, 0].cumsum(),
            "flat": np.zeros(WEEKS),
            "jumping": 0.4 * (np.arange(WEEKS) >= rng.integers(10, 42)),
            "jittery": 0.12 * steps[:, 0],
        }[self.path]
        drift = self.state_drift / WEEKS**0.5 * steps[:, 1:].cumsum(axis=0)
        lasting = rng.normal(0, 0.3, STATES)[state] + rng.normal(0, 0.35, 4)[age]
        chances = expit(nation[week] + drift[week, state] + lasting)

        asked = rng.choice(WEEKS, round(self.fielded * WEEKS), replace=False)
        within = people[week == 0] / people[week == 0].sum()
        rows = asked[:, None] * len(within) + rng.choice(
            len(within), (len(asked), self.weekly), p=within
        )
        said = expit(logit(chances[rows.ravel()]) + self.bias)
        survey = cells.take(rows.ravel()).assign(y=rng.random(rows.size) < said)
        fit = mrp.fit(f"y ~ (1|age) + (1|state) + {self.terms}", survey)

        def truth(*by: str) -> pd.DataFrame:
            sums = cells.assign(yes=people * chances).groupby(list(by)).sum()
            return (sums["yes"] / sums["n"]).to_frame()

        known = truth("week").tail(1).reset_index(0).set_axis(["week", "share"], axis=1)
        estimate = partial(fit.poststratify, cells, calibrate=known if self.bias else None)
        levels = {"periods": ["week"], "areas by period": ["week", "state"]}
        return {name: score(estimate(by=by), truth(*by)) for name, by in levels.items()}


def cases() -> list[Case]:
    runs: list = [(Years(), 60), (Years("baseline"), 60), (Years(respondents=5000), 32)]
    runs += [(Tracker(path), 30) for path in ("drifting", "flat", "jumping", "jittery")]
    runs += [(Tracker(state_drift=0.4), 30), (Tracker(fielded=0.3), 30), (Tracker(weekly=50), 30)]
    runs += [(Tracker(bias=0.4), 100)]
    return [Case(str(run), run, replicates) for run, replicates in runs]
