"""What a trial tries to recover: one question's respondents, population and true shares."""

import zlib
from collections.abc import Collection, Iterable
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from mrp_analysis.breakdown import with_breakdown
from mrp_analysis.direct import mean_answers
from mrp_core.errors import InputError, listed
from mrp_core.model.variants import variant_formula
from mrp_data.dataset import CELL_VARIABLES, Dataset, count_cells

ALL_POLLS = "all"


class Target:
    """The work that every sample and variant of one question has in common."""

    def __init__(self, data: Dataset, question: str, poll: str | None = None) -> None:
        self.data = data
        self.poll = poll
        self.question = data.question(question)
        survey = _choose_poll(data, poll)
        answered = survey[question].notna()
        others = [name for name in data.questions if name != question]
        self.respondents = survey.drop(columns=others)[answered].reset_index(drop=True)
        self.unanswered = len(survey) - len(self.respondents)
        self._populations: dict[tuple[str, ...], pd.DataFrame] = {}

    def draw(self, size: int | None, sample: int, seed: int = 1) -> pd.DataFrame:
        """A simple random sample. With the same numbers, a larger one extends a smaller."""
        available = len(self.respondents)
        if size is None:
            return self.respondents
        if not 1 <= size <= available:
            raise InputError(
                f"Cannot sample {size:,} respondents: {available:,} answered "
                f"{listed([self.question.name])}."
            )
        if min(sample, seed) < 0:
            raise InputError("A seed or sample number cannot be negative.")
        # Each question has its own samples, so that questions are independent evidence.
        random = np.random.default_rng([seed, sample, zlib.crc32(self.question.name.encode())])
        return self.respondents.take(random.permutation(available)[:size])

    def population(self, columns: Iterable[str]) -> pd.DataFrame:
        """The population table, split at least by those of `columns` that define cells."""
        census = self.data.population
        if not self.data.survey_is_population:
            # Pooled polls estimate opinion at the time of the last one.
            return census.assign(poll=polls(self.data)[-1]) if "poll" in columns else census
        variables = tuple(name for name in CELL_VARIABLES if name in columns and name in census)
        if variables not in self._populations:
            self._populations[variables] = count_cells(self.respondents, variables)
        return self._populations[variables]

    def formula(self, variant: str, by: Collection[str]) -> str:
        """A variant's formula, with any terms that a breakdown `by` needs."""
        name = self.question.name
        formula = variant_formula(variant, self.data, name)
        if self.poll == ALL_POLLS:
            formula += " + (1|poll)"
        if (group := self.question.same_as) and group in by:
            raise InputError(
                f"{name!r} is made from {group}, so it cannot be broken down by {group}."
            )
        return with_breakdown(formula, [each for each in self.data.cell_variables if each in by])

    @cached_property
    def truth(self) -> pd.Series:
        """Each state's mean answer to a yes/no question, or its election result."""
        if not self.data.survey_is_population:
            return self.data.areas.set_index("state")["result"]
        states, people = self.population([])[["state"]], self.respondents
        means = mean_answers(states, ["state"], people, people[self.question.name])
        return pd.Series(means, states["state"])

    @cached_property
    def truth_noise(self) -> float:
        """How far a state's mean answer lies from its expected share, on average, by chance.

        This is the mean absolute deviation of a binomial share, in its normal approximation.
        """
        if not self.data.survey_is_population or self.question.kind.has_categories:
            return np.nan
        counts = self.respondents.groupby("state", observed=True).size()
        variance = self.truth * (1 - self.truth) / np.maximum(counts - 1, 1)
        return float(np.sqrt(2 / np.pi * variance).mean())


_recent_targets = lru_cache(maxsize=32)(Target)


def find_target(data: Dataset, question: str, poll: str | None = None) -> Target:
    return (Target if data.is_private else _recent_targets)(data, question, poll)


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
