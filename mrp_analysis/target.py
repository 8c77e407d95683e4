"""What a trial tries to recover: one question's respondents, population and true shares."""

import zlib
from collections.abc import Collection
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd
from pandas.api.typing import SeriesGroupBy

from mrp_analysis.breakdown import tells_apart, with_breakdown
from mrp_analysis.known_vote import cells_by_past_vote
from mrp_analysis.modelling.estimates import Estimates
from mrp_core.errors import InputError, listed
from mrp_core.model.columns import FixedTable
from mrp_core.model.variants import variant_formula
from mrp_data.dataset import CELL_VARIABLES, Dataset, count_cells

ALL_POLLS = "all"


class Target:
    """The work that every sample and variant of one question has in common.

    `is_fixed` promises that its tables never reach a user, who might change them.
    """

    def __init__(
        self, data: Dataset, question: str, poll: str | None = None, is_fixed: bool = False
    ) -> None:
        self.data, self.poll = data, poll
        self._table = FixedTable if is_fixed else pd.DataFrame
        self.areas = self._table(data.areas)
        self.question = data.question(question)
        if data.population.empty:
            raise InputError(f"{data.name} has no population table, so nothing can be estimated.")
        self.keys = [data.period, "state"] if data.period else ["state"]  # of what is scored
        survey = _choose_poll(data, poll)
        answered = survey[question].notna()
        others = [name for name in data.questions if name != question]
        self.respondents = survey.drop(columns=others)[answered].reset_index(drop=True)
        self.unanswered = len(survey) - len(self.respondents)
        self._populations: dict[tuple[str, ...], pd.DataFrame] = {}
        self._formulas: dict[tuple[str, ...], tuple[str, list[str]]] = {}

    @cached_property
    def _periods(self) -> list[np.ndarray]:
        """The rows of each period."""
        if period := self.data.period:
            return list(self.respondents.groupby(period).indices.values())
        return [np.arange(len(self.respondents))]

    @property
    def available(self) -> int:
        """The largest size of sample."""
        return min(map(len, self._periods))

    def draw(self, size: int | None, sample: int, seed: int = 1) -> pd.DataFrame:
        """A simple random sample of each period. A larger one extends a smaller."""
        if size is None:
            return self._table(self.respondents)
        if not 1 <= size <= self.available:
            when = f" in one {self.data.period}" if self.data.period else ""
            raise InputError(
                f"Cannot sample {size:,} respondents: {self.available:,} answered "
                f"{listed([self.question.name])}{when}."
            )
        if min(sample, seed) < 0:
            raise InputError("A seed or sample number cannot be negative.")
        # Each question has its own samples, so that questions are independent evidence.
        random = np.random.default_rng([seed, sample, zlib.crc32(self.question.name.encode())])
        chosen = [random.permutation(rows)[:size] for rows in self._periods]
        return self._table(self.respondents.take(np.concatenate(chosen)))

    def population(
        self, columns: Collection[str], sample: pd.DataFrame | None = None
    ) -> pd.DataFrame:
        """The population table, split at least by those of `columns` that define cells.

        A split by past vote is estimated, with the help of the `sample`.
        """
        census = self.data.population
        if not self.data.survey_is_population:
            # Pooled polls estimate opinion at the time of the last one.
            return census.assign(poll=polls(self.data)[-1]) if "poll" in columns else census
        variables = tuple(name for name in CELL_VARIABLES if name in columns and name in census)
        if "past_vote" in columns and sample is not None:
            return cells_by_past_vote(self.respondents, sample, list(variables))
        if variables not in self._populations:
            cells = count_cells(self.respondents, [*variables, *self.keys[:-1]])
            self._populations[variables] = self._table(cells)
        return self._populations[variables]

    def model(self, variant: str, by: Collection[str]) -> tuple[str, list[str]]:
        """A variant's formula with any terms that `by` needs, and the cell variables in it."""
        if known := self._formulas.get(key := (variant, *by)):
            return known
        name = self.question.name
        formula = variant_formula(variant, self.data, name)
        if self.poll == ALL_POLLS:
            formula += " + (1|poll)"
        if (group := self.question.same_as) and group in by:
            raise InputError(
                f"{name!r} is made from {group}, so it cannot be broken down by {group}."
            )
        variables, cells = self.data.cell_variables, self.data.population
        formula = with_breakdown(formula, [each for each in variables if each in by], cells)
        groups = [each for each in variables if tells_apart(formula, [each], cells)]
        return self._formulas.setdefault(key, (formula, groups))

    @cached_property
    def truth(self) -> pd.Series:
        """Each state's mean answer in each period, or its election result. Not for a scale."""
        if not self.data.survey_is_population:
            results = self.data.areas.set_index("state")["result"]
            return results if self.question.kind.are_shares else results * np.nan
        return self._answers.mean().astype(float)

    def rows_in(self, estimates: Estimates) -> np.ndarray:
        """For each row of `truth`, its group among estimates by the same `keys`."""
        row_of = {key: row for row, key in enumerate(zip(*estimates.groups.values(), strict=True))}
        return np.array([row_of[key] for key in self._truth_keys])

    @cached_property
    def scored(self) -> pd.DataFrame:
        """The `keys` of each row of `truth`."""
        return self._table(self.truth.index.to_frame(index=False))

    @cached_property
    def _truth_keys(self) -> list[tuple]:
        return list(self.scored.itertuples(index=False, name=None))

    @cached_property
    def _answers(self) -> SeriesGroupBy:
        return self.respondents.groupby(self.keys, observed=True)[self.question.name]

    @cached_property
    def truth_noise(self) -> float:
        """How far a state's mean answer lies from its expected one, on average, by chance.

        This is the mean absolute deviation of a sample's mean, in its normal approximation.
        """
        if not self.data.survey_is_population or self.question.kind.has_categories:
            return np.nan
        return float(np.sqrt(2 / np.pi) * self._answers.sem().fillna(0).mean())


_recent_targets = lru_cache(maxsize=32)(Target)


def find_target(
    data: Dataset, question: str, poll: str | None = None, is_fixed: bool = False
) -> Target:
    return (Target if data.is_private else _recent_targets)(data, question, poll, is_fixed)


def polls(data: Dataset) -> list[str]:
    """The polls of a data set that has several, earliest first."""
    return list(data.survey["poll"].cat.categories) if "poll" in data.survey else []


def _choose_poll(data: Dataset, poll: str | None) -> pd.DataFrame:
    choices = [] if data.survey_is_population else polls(data)
    if not choices and poll is not None:
        raise InputError(f"{data.name} is a single survey, so there is no poll to choose.")
    if not choices or poll == ALL_POLLS:
        return data.survey
    if poll is not None and poll not in choices:
        raise InputError(f"There is no poll {listed([poll])}; choose {', '.join(choices)} or all.")
    return data.survey[data.survey["poll"] == (poll or choices[-1])]
