"""Poststratified draws, and the tables made from them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from mrp_core.errors import InputError, listed
from mrp_core.model.wording import label_of

RESULT_COLUMNS = ("estimate", "sd", "lower", "upper", "respondents", "population")
_RUN_VALUES = 2**17


def summary_table(
    labels: dict[str, Any],
    categories: Sequence[str],
    draws: np.ndarray,
    level: float,
    *,
    mean_only: bool = False,
    **more: np.ndarray,
) -> pd.DataFrame:
    """Mean, SD and central interval of `draws[row, category, draw]`, a line for each of the two.

    `labels` and `more` hold a value for each row, or for each row and category.
    """
    if not 0 < level < 1:
        raise InputError(f"An interval's level lies between 0 and 1, such as 0.9, not {level}.")
    rows, width, _ = draws.shape
    flat = draws.reshape(rows * width, draws.shape[2])

    def lines(values: Any) -> Any:
        if isinstance(values, list) and width == 1:
            return values
        values = np.asarray(values)
        return values.ravel() if values.ndim > 1 else values.repeat(width)

    table = {name: lines(values) for name, values in labels.items()}
    if categories:
        table["category"] = np.tile(categories, rows)
    if mean_only:
        summaries = np.vstack([flat.mean(axis=1, dtype=float), np.full((3, len(flat)), np.nan)])
    else:
        # A run at a time, since each step would otherwise copy all the draws.
        runs = np.array_split(flat, flat.size // _RUN_VALUES + 1)
        summaries = np.hstack([_summarise(run, level) for run in runs])
    table |= dict(zip(("estimate", "sd", "lower", "upper"), summaries, strict=True))
    return pd.DataFrame(table | {name: lines(values) for name, values in more.items()})


def _summarise(draws: np.ndarray, level: float) -> np.ndarray:
    """Each row's mean, SD and interval ends. `np.quantile` is far slower than a full sort."""
    last = draws.shape[1] - 1
    ranks, part = np.divmod(last * np.array([1 - level, 1 + level]) / 2, 1)
    ordered, below = np.sort(draws), ranks.astype(int)
    ends = (1 - part) * ordered[:, below] + part * ordered[:, np.minimum(below + 1, last)]
    # The draws of a group of two or three people can be so lopsided as to leave out their mean.
    means = draws.mean(axis=1, dtype=float)
    lower, upper = np.minimum(ends[:, 0], means), np.maximum(ends[:, 1], means)
    return np.vstack([means, draws.std(axis=1, dtype=float), lower, upper])


@dataclass(frozen=True, eq=False, repr=False)
class Estimates:
    """Draws of each group's share: of yes, or of each category."""

    groups: dict[str, list[Any]]
    categories: tuple[str, ...]
    values: np.ndarray
    """`[group, category, draw]`; a yes/no question has one category."""
    means: np.ndarray
    respondents: np.ndarray
    """NaN where the survey does not say which group a respondent is in."""
    population: np.ndarray
    mean_only: bool = False

    def __repr__(self) -> str:
        return repr(self.table())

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
        values = self._full_draws()
        draws = pd.DataFrame(values.reshape(-1, values.shape[2]).T, columns=self._index())
        return draws.rename_axis("draw")

    def combine(self, categories: Sequence[str]) -> "Estimates":
        """The share that gives any of these answers, such as "agree or strongly agree"."""
        wanted = {categories} if isinstance(categories, str) else set(map(label_of, categories))
        if not wanted or not wanted <= set(self.categories):
            raise InputError(
                f"Choose among the answers {listed(self.categories, 20)}, not {listed(wanted)}."
            )
        chosen = [name in wanted for name in self.categories]
        values, means = (x[:, chosen].sum(axis=1, keepdims=True) for x in (self.values, self.means))
        return replace(self, categories=(), values=values, means=means)

    def probability_above(self, share: float = 0.5) -> pd.Series:
        above = (self._full_draws() > share).mean(axis=2)
        return pd.Series(above.ravel(), index=self._index(), name="probability")

    def leaders(self) -> pd.DataFrame:
        """The answer most likely to be the largest in each group, and that probability."""
        values = self._full_draws()
        if not self.categories:
            values = np.concatenate([1 - values, values], axis=1)
        names = np.array(self.categories or ("No", "Yes"))
        largest = values == values.max(axis=1, keepdims=True)
        chances = (largest / largest.sum(axis=1, keepdims=True)).mean(axis=2)
        leader = {"leader": names[chances.argmax(axis=1)], "probability": chances.max(axis=1)}
        return pd.DataFrame(self.groups | leader)

    def difference(self, first: Any, second: Any, level: float = 0.9) -> pd.DataFrame:
        """One group's share less another's, and the probability that it is above zero."""
        values, a, b = self._full_draws(), self._find(first), self._find(second)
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

    def _full_draws(self) -> np.ndarray:
        if self.mean_only:
            raise InputError("A mean-only fit has no draws or intervals; fit without mean_only.")
        return self.values

    def _index(self) -> pd.Index:
        labels = self.table()[[*self.by, "category"] if self.categories else list(self.by)]
        if labels.shape[1] > 1:
            return pd.MultiIndex.from_frame(labels)
        return pd.Index(labels.iloc[:, 0] if labels.shape[1] else ["total"])
