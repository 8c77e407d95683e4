"""A survey, its population and its areas, under the column names that the variants expect."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from mrp_core.errors import InputError, listed
from mrp_core.families import FAMILIES, Family, FamilyName
from mrp_core.model.variants import DEMOGRAPHICS, RANKS
from mrp_data.matching.neighbours import find_neighbours

CELL_VARIABLES = (*DEMOGRAPHICS, "income", "religion", "party")
AGE_BANDS = ["18-29", "30-39", "40-49", "50-59", "60-69", "70+"]
NOT_STATED = "Not stated"


@dataclass(frozen=True)
class SurveyQuestion:
    name: str
    title: str
    topic: str
    family: FamilyName = "binary"
    # The cell variable that holds the same answers, and so cannot be used to predict them.
    same_as: str | None = None

    @property
    def kind(self) -> type[Family]:
        return FAMILIES[self.family]

    def modelled_as(self, family: FamilyName | None) -> FamilyName:
        """The family asked for, if it suits the answers. Only a scale has a choice of them."""
        others = [name for name, kind in FAMILIES.items() if kind.has_categories]
        if family not in (None, self.family, *(others if self.kind.is_ordered else ())):
            raise InputError(f"{self.name} is {self.family}, not {family}.")
        return family or self.family


@dataclass(frozen=True, eq=False)
class Dataset:
    """A data set that is only a population or only areas leaves its other tables empty."""

    name: str
    title: str
    survey: pd.DataFrame
    population: pd.DataFrame
    areas: pd.DataFrame
    predictors: Mapping[str, str]
    questions: Mapping[str, SurveyQuestion]
    survey_is_population: bool = True
    notes: tuple[str, ...] = ()
    is_private: bool = False  # a visitor's upload, which no shared cache may hold

    def __repr__(self) -> str:
        tables = {"respondents": self.survey, "cells": self.population, "areas": self.areas}
        sizes = [f"{len(table):,} {rows}" for rows, table in tables.items() if len(table)]
        names = {"Questions": self.questions, "Area predictors": self.predictors}
        lines = [f"{kind}: {listed(each, 8)}." for kind, each in names.items() if each]
        return "\n".join([f"{self.title}: {', '.join(sizes)}.", *lines, *self.notes])

    @property
    def period(self) -> str | None:
        """The column of time, if the survey was repeated."""
        return "year" if "year" in self.population else None

    @property
    def has_past_vote(self) -> bool:
        """Whether the survey says how people voted. Its population table never does."""
        return "past_vote" in self.survey

    @property
    def cell_variables(self) -> list[str]:
        """The population's demographic columns."""
        return [name for name in CELL_VARIABLES if name in self.population]

    @property
    def state_predictors(self) -> pd.DataFrame:
        """The area table as another survey can borrow it."""
        return self.areas[["state", "region", *self.predictors]]

    @cached_property
    def neighbours(self) -> pd.DataFrame | None:
        """The pairs of areas that share a border, if they are US states or counties."""
        try:
            return find_neighbours(self.areas["state"])
        except InputError:
            return None

    @property
    def binary_questions(self) -> list[str]:
        """The questions with two answers, whether or not one of them means yes."""
        kinds = {name: asked.kind for name, asked in self.questions.items()}
        return [name for name, kind in kinds.items() if kind.are_shares and not kind.is_ordered]

    def as_yes_or_no(self) -> Dataset:
        """With each question of two answers as 0 and 1. A study scores either answer the same."""
        if not (
            pairs := [q for q in self.binary_questions if self.questions[q].kind.has_categories]
        ):
            return self
        codes = {name: self.survey[name].cat.codes.replace(-1, np.nan) for name in pairs}
        asked = {name: replace(self.questions[name], family="binary") for name in pairs}
        survey = self.survey.assign(**codes)
        return replace(self, survey=survey, questions={**self.questions, **asked})

    def question(self, name: str) -> SurveyQuestion:
        if not self.questions:
            raise InputError(f"{self.name} is not a survey, so it has no questions.")
        if name not in self.questions:
            raise InputError(
                f"{self.name} has no question {listed([name])}; it has {listed(self.questions)}."
            )
        return self.questions[name]


def age_bands(years: pd.Series) -> pd.Series:
    """Ages in years as the six bands of Lax and Phillips."""
    return pd.cut(years, [18, 30, 40, 50, 60, 70, np.inf], right=False, labels=AGE_BANDS)


def label_codes(codes: pd.Series, labels: Iterable[str], first: int = 1) -> pd.Series:
    """Consecutive numeric codes as an ordered Categorical; blanks stay blank."""
    positions = (codes - first).fillna(-1).astype(int)
    labelled = pd.Categorical.from_codes(positions, list(labels), ordered=True)
    return pd.Series(labelled, index=codes.index)


def with_ranks(table: pd.DataFrame) -> pd.DataFrame:
    """Add the rank of each ordered demographic. `Not stated` sits at the middle rank."""
    ranks = {}
    for name, rank in RANKS.items():
        if name in table and table[name].cat.ordered:
            stated = table[name].cat.categories != NOT_STATED
            by_level = np.where(stated, np.cumsum(stated), (stated.sum() + 1) / 2)
            ranks[rank] = by_level[table[name].cat.codes]
    return table.assign(**ranks)


def count_cells(respondents: pd.DataFrame, variables: Iterable[str]) -> pd.DataFrame:
    """The population table of a survey that stands in for its population."""
    counts = respondents.groupby(["state", *variables], observed=True).size()
    return with_ranks(counts.reset_index(name="n"))


def survey_tables(
    survey: pd.DataFrame, areas: pd.DataFrame, period: str | None = None
) -> dict[str, pd.DataFrame]:
    """The three tables of a data set whose survey is its own population."""
    variables = [name for name in (*CELL_VARIABLES, period) if name and name in survey]
    return {
        "survey": with_ranks(survey.reset_index(drop=True)),
        "population": count_cells(survey, variables),
        "areas": areas.reset_index(drop=True),
    }
