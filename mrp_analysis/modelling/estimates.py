"""Poststratified draws, and the tables made from them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from mrp_analysis.modelling.polling_error import PollingError, Sharing, add_error
from mrp_analysis.summary import Shown, summary_table
from mrp_core.errors import InputError, listed
from mrp_core.estimates.poststratify import GroupDraws
from mrp_core.model.columns import code_series, read_amounts
from mrp_core.model.labels import label_of


@dataclass(frozen=True, eq=False, repr=False)
class Estimates(GroupDraws, Shown):
    """Draws of each group's share of yes, share of each category, or mean.

    >>> import pandas as pd
    >>> poll = pd.DataFrame({"seat": list("ABC"), "red": [800, 700, 200], "n": 1000})
    >>> estimates = mrp.fit("red ~ (1|seat)", poll, trials="n").poststratify(poll, by="seat")
    >>> estimates.table()["estimate"].round(1).tolist()
    [0.8, 0.7, 0.2]
    >>> estimates.win_probabilities().query("probability > 0.9")["category"].tolist()
    ['Yes', 'Yes', 'No']
    >>> estimates.seats().round(1)
      category  estimate  lower  upper  majority
    0       No       1.0    1.0    1.0       0.0
    1      Yes       2.0    2.0    2.0       1.0
    """

    respondents: np.ndarray
    """NaN where the survey does not say which group a respondent is in."""
    predictors: np.ndarray | None = None
    """`[group, column]`: each group's mean of the model's numeric predictors."""
    sharing: Sharing = field(default_factory=Sharing)
    polling_error: PollingError | None = None
    """The allowance that the draws include, if any."""
    has_bystanders: bool = False
    """Whether a chain's shares are also of people who never reach its last question."""

    def _summary(self) -> tuple[list[str], pd.DataFrame]:
        groups = f"{len(self.means):,} groups by {', '.join(self.by)}" if self.by else "everyone"
        intervals = "no intervals" if self.mean_only else "90% intervals"
        error = " that allow for polling error" if any(self.polling_error or ()) else ""
        return [f"Estimates for {groups}, with {intervals}{error}."], self.table()

    @property
    def by(self) -> tuple[str, ...]:
        return tuple(self.groups)

    def table(self, level: float = 0.9) -> pd.DataFrame:
        """The `by` columns, then estimate, sd, lower, upper, respondents and population."""
        return summary_table(
            self.groups,
            self.categories,
            self.values,
            level,
            mean_only=self.mean_only,
            estimate=self.means,
            respondents=self.respondents,
            population=self.population,
        )

    @cached_property
    def draws(self) -> pd.DataFrame:
        """Equally weighted draws: a row a draw, a column for each row of `table()`."""
        values = self.full_draws()
        draws = pd.DataFrame(values.reshape(-1, values.shape[2]).T, columns=self.index())
        return draws.rename_axis("draw")

    def combine(self, categories: Sequence[str]) -> Estimates:
        """The share that gives any of these answers, such as "agree or strongly agree"."""
        wanted = {categories} if isinstance(categories, str) else set(map(label_of, categories))
        if not self.categories:
            raise InputError("These estimates are of one share or mean, with no answers to add up.")
        if not wanted or not wanted <= set(self.categories):
            raise InputError(
                f"Choose among the answers {listed(self.categories, 20)}, not {listed(wanted)}."
            )
        chosen = [name in wanted for name in self.categories]
        values, means = (x[:, chosen].sum(axis=1, keepdims=True) for x in (self.values, self.means))
        known = [(sums, each[:, chosen].min(1, keepdims=True)) for sums, each in self.sharing.known]
        sharing = self.sharing._replace(known=known)
        return replace(self, categories=(), values=values, means=means, sharing=sharing)

    def probability_above(self, share: float = 0.5) -> pd.Series:
        """The probability that each estimate's true value is above `share`."""
        above = (self.full_draws() > share).mean(axis=2)
        return pd.Series(above.ravel(), index=self.index(), name="probability")

    def leaders(self) -> pd.DataFrame:
        """The answer most likely to be the largest in each group, and that probability."""
        names, chances = np.array(self._parties), self._wins().mean(axis=2)
        leader = {"leader": names[chances.argmax(axis=1)], "probability": chances.max(axis=1)}
        return pd.DataFrame(self.groups | leader)

    def with_polling_error(self, *sds: float, **named: float) -> Estimates:
        """These estimates as an election's result: the same, with wider intervals.

        Takes the SDs `nation`, `region` and `area`, with the defaults of `PollingError`.
        """
        if self.polling_error is not None:
            raise InputError("These estimates allow for polling error already.")
        error, values = PollingError(*sds, **named), self._shares()
        if len(values) == 1 and not self.by:  # the errors of regions and areas average out
            error = error._replace(region=0, area=0)
        if any(error):
            if values.sum(axis=1).min() < 0.999:  # shares of adults, of whom some do not vote
                values = np.hstack([1 - values.sum(axis=1, keepdims=True), values])
            values = add_error(values, self.population, error, self.sharing)
        return replace(self, values=values[:, -self.values.shape[1] :], polling_error=error)

    def win_probabilities(self) -> pd.DataFrame:
        """Each answer's chance of coming first in each group, allowing for polling error."""
        chances = self._result()._wins().mean(axis=2)
        labels = {
            name: [x for x in each for _ in self._parties] for name, each in self.groups.items()
        }
        parties = np.tile(self._parties, len(chances))
        return pd.DataFrame(labels | {"category": parties, "probability": chances.ravel()})

    def seat_draws(self, weights: Mapping[Any, float] | pd.Series | None = None) -> pd.DataFrame:
        """Each answer's seats in each draw. `weights` gives each area's seats, by its label."""
        keys = (code_series(pd.Series(each), name, "") for name, each in self.groups.items())
        if not (key := next((k for k in keys if len(k.levels.values) == len(k.codes)), None)):
            raise InputError("To count seats, poststratify by the seat and nothing finer.")
        seats = np.ones(len(key.codes))
        if weights is not None:
            if isinstance(weights, pd.DataFrame):
                raise InputError("Give the seats' weights as one column, indexed by the areas.")
            given = pd.Series(weights).to_frame("seats")
            if lacking := key.levels.besides(code_series(given.index.to_series(), "", "").levels):
                raise InputError(f"The seats' weights lack {listed(lacking)}.")
            rows = key.levels.positions_in(map(label_of, given.index))[key.codes]
            if len(given) > len(rows):  # a majority would be of the wrong number
                raise InputError(f"There are {len(rows)} areas, but weights for {len(given)}.")
            seats = read_amounts(given, "seats", "seats' weights")[rows]
        totals = np.einsum("g,gkd->dk", seats, self._result()._wins())
        return pd.DataFrame(totals, columns=self._parties).rename_axis("draw")

    def seats(
        self, weights: Mapping[Any, float] | pd.Series | None = None, level: float = 0.9
    ) -> pd.DataFrame:
        """Each answer's seats, and its chance of more than half, allowing for polling error."""
        totals = self.seat_draws(weights).to_numpy().T[None]
        majority = (totals > totals.sum(axis=1) / 2).mean(axis=2)
        table = summary_table({}, self._parties, totals, level, majority=majority)
        # Totals that can happen, not values between them.
        low, high = np.quantile(totals[0], [0.5 - level / 2, 0.5 + level / 2], 1, method="nearest")
        means = table["estimate"].round(9)
        low, high = (
            np.where(means < low, np.floor(means), low),
            np.where(means > high, np.ceil(means), high),
        )
        return table.assign(lower=low, upper=high).drop(columns="sd")

    def difference(self, first: Any, second: Any, level: float = 0.9) -> pd.DataFrame:
        """One group's share less another's, and the probability that it is above zero."""
        values, a, b = self.full_draws(), self._find(first), self._find(second)
        gaps = (values[a] - values[b])[None]
        return summary_table(
            {},
            self.categories,
            gaps,
            level,
            estimate=(self.means[a] - self.means[b])[None],
            probability=(gaps > 0).mean(axis=2),
        )

    def _find(self, group: Any) -> int:
        wanted = tuple(map(label_of, group if isinstance(group, tuple | list) else [group]))
        for at, labels in enumerate(zip(*self.groups.values(), strict=True)):
            if tuple(map(label_of, labels)) == wanted:
                return at
        raise InputError(f"These estimates by {listed(self.by)} have no group {listed(wanted)}.")

    @property
    def _parties(self) -> tuple[str, ...]:
        return self.categories or ("No", "Yes")

    def _shares(self) -> np.ndarray:
        if not self.are_shares:
            raise InputError("These estimates are means, so no answer leads or wins.")
        values = self.full_draws()
        return values if self.categories else np.hstack([1 - values, values])

    def _wins(self) -> np.ndarray:
        """`[group, party, draw]`: one for the winner. A tie is shared."""
        shares = self._shares()
        largest = shares == shares.max(axis=1, keepdims=True)
        return largest / largest.sum(axis=1, keepdims=True)

    def _result(self) -> Estimates:
        if self.has_bystanders and not self.categories:
            raise InputError(
                "To say who wins, estimate the share among those who choose between the two sides."
            )
        return self.with_polling_error() if self.polling_error is None else self
