"""`responsiveness`: a regression of policy on opinion that allows for the estimates' error."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from mrp_analysis.modelling.estimates import Estimates
from mrp_analysis.policy.joint import sample_joint
from mrp_analysis.policy.shortcuts import ordinary_slope
from mrp_analysis.policy.votes import Votes, read_votes
from mrp_analysis.summary import summary_table
from mrp_core.errors import InputError, listed
from mrp_core.estimates.population import by_columns
from mrp_core.fitting import check_engine_and_seed
from mrp_data.files.table import Table

_RERUNS = 100  # draws on which the ordinary regression is run again
_WEAK = 1 / 3  # a survey of lower reliability earns a caution


@dataclass(frozen=True, eq=False, repr=False)
class Responsiveness:
    """How closely policy follows opinion. `draws` has a column for each row of `table()`.

    >>> trial = mrp.run_trial(mrp.load_dataset("cces-2016"), "trump_vote")
    >>> laws = trial.table().eval("law = truth > 0.45")
    >>> slopes = mrp.responsiveness(trial.estimates, laws, "law").compare(trial.table())
    >>> list(slopes["method"])
    ['truth', 'raw', 'means', 'draws', 'joint']
    """

    draws: pd.DataFrame
    estimates: Estimates
    votes: Votes
    opinions: np.ndarray
    """`[area, draw]`: true opinion, given both the survey and the votes."""

    def __repr__(self) -> str:
        table = self.table().to_string(index=False, float_format="{:.3g}".format)
        units = f"The slope on opinion is the {self.slope_units}."
        return "\n".join([table, units, self.verdict, *self.notes])

    @property
    def reliability(self) -> float:
        """The share of the variance in these areas' opinion that the survey accounts for."""
        draws = self.estimates.values[self.votes.groups, 0]
        return float(draws.mean(axis=1).var() / draws.var(axis=0).mean())

    @property
    def verdict(self) -> str:
        """What the slope's 90% interval says, with a caution if the survey is weak."""
        _, _, lower, upper = self.table().iloc[0]
        said = "The slope's interval includes zero, so policy may or may not follow opinion."
        if lower > 0 or upper < 0:
            said = f"Policy {'rises' if lower > 0 else 'falls'} as opinion rises."
        if (reliability := self.reliability) >= _WEAK:
            return said
        return (
            f"{said} The survey accounts for only {reliability:.0%} of how these areas "
            "differ, so a policy that follows something else, such as party, can pass for one "
            "that follows opinion."
        )

    @property
    def slope_units(self) -> str:
        change = "the outcome" if self.votes.is_continuous else "the log odds of a yes"
        step = "ten points" if self.estimates.are_shares else "one unit"
        return f"change in {change} for {step} of opinion"

    @property
    def notes(self) -> list[str]:
        """What was left out, and how the outcome was read."""
        return self.votes.notes

    def table(self, level: float = 0.9) -> pd.DataFrame:
        """The term, estimate, lower and upper of opinion, controls, intercept and congruence.

        The estimate is the median, since a weak survey leaves the slope a long tail.
        """
        draws, terms = self.draws.to_numpy().T[:, None], {"term": list(self.draws)}
        table = summary_table(terms, (), draws, level, estimate=np.median(draws, axis=2))
        return table.drop(columns="sd")

    def areas(self, level: float = 0.9) -> pd.DataFrame:
        """Each area's estimate from the survey, its `votes`, and its `policy`: their mean.

        `congruence` is the expected share of those votes that are on its majority's side.
        """
        votes = self.votes
        table = self.estimates.table(level).iloc[votes.groups].reset_index(drop=True)
        trials = votes.by_area(votes.trials).astype(int)
        table = table.assign(votes=trials, policy=votes.by_area(votes.outcomes) / trials)
        if "congruence" in self.draws:
            table["congruence"] = votes.congruent(self.opinions).mean(axis=1) / trials
        return table

    def compare(self, table: pd.DataFrame | None = None, level: float = 0.9) -> pd.DataFrame:
        """The slope by each `method`: ordinary regressions on `means` and `draws`, then `joint`.

        Given an analysis's `table()`, it starts with those on any `truth` and on the `raw` means.
        """
        joint, by = self.table(level).iloc[0], list(self.estimates.by)
        draws = self.estimates.values[self.votes.groups, 0]
        given = pd.DataFrame() if table is None else self.areas()[by].merge(table, "left", by)
        opinions = {name: given[[name]].to_numpy() for name in ("truth", "raw") if name in given}
        opinions["means"] = draws.mean(axis=1, keepdims=True)
        opinions["draws"] = draws[:, :: draws.shape[1] // _RERUNS]
        ends = np.array([0, -1, 1]) * ndtri((1 + level) / 2)
        rows = []
        for method, values in opinions.items():
            slope, error = ordinary_slope(self.votes, values)
            rows.append([method, *_step(self.estimates) * (slope + ends * error)])
        return pd.DataFrame(
            [*rows, ["joint", *joint.iloc[1:]]], columns=["method", *joint.index[1:]]
        )


def responsiveness(
    estimates: Estimates,
    votes: pd.DataFrame | Table,
    outcome: str,
    trials: str | None = None,
    controls: str | Sequence[str] = (),
    *,
    seed: int = 1,
) -> Responsiveness:
    """Regress an outcome on the areas' true opinion, of which `estimates` are the evidence.

    `votes` has the estimates' area column, and a row for each area or legislator. Its `outcome` is
    yes or no, a count of yeses out of `trials`, or continuous. The table's `opinion` row is the
    change in log odds, or in a continuous outcome, for ten points of opinion (or one unit of a
    mean). Its `congruence` row is the share of votes that are on the side of their area's majority.

    >>> data = mrp.load_dataset("cces-2016")
    >>> estimates = mrp.run_trial(data, "trump_vote").estimates
    >>> states = data.areas.assign(won=data.areas["trump_2016"] > 0.5)
    >>> slopes = mrp.responsiveness(estimates, states, outcome="won").table()
    >>> list(slopes["term"]), bool(slopes["lower"][0] > 0)
    (['opinion', 'intercept', 'congruence'], True)
    """
    check_engine_and_seed("fast", seed)
    if not isinstance(estimates, Estimates) or not estimates.by:
        raise InputError("Give estimates for areas, as `poststratify(..., by='state')` makes them.")
    if estimates.categories:
        raise InputError(
            f"These estimates have the answers {listed(estimates.categories)}. Say which of them "
            "are for the policy, with `combine`."
        )
    if not isinstance(votes, pd.DataFrame | Table):
        raise InputError(f"Give the votes as a DataFrame, not {type(votes).__name__}.")
    table = votes if isinstance(votes, Table) else Table.from_frame(votes, "The table of votes")
    read = read_votes(table, estimates, outcome, trials, by_columns(controls))
    draws = estimates.draws.to_numpy().T[read.groups]
    if np.ptp(draws, axis=0).max() <= 1e-6 * np.abs(draws).max():
        raise InputError("The model gives every area the same opinion, so there is no slope.")
    known = draws[:, :0] if estimates.predictors is None else estimates.predictors[read.groups]
    terms, opinions = sample_joint(draws, known, read, int(seed))
    if estimates.are_shares:
        terms["intercept"] += 0.5 * terms["opinion"]  # where opinion is evenly split
        if not read.is_continuous:
            terms["congruence"] = read.congruent(opinions).sum(axis=0) / read.trials.sum()
    terms["opinion"] *= _step(estimates)
    return Responsiveness(terms, estimates, read, opinions)


def _step(estimates: Estimates) -> float:
    """The change in opinion that a slope is for."""
    return 0.1 if estimates.are_shares else 1.0
