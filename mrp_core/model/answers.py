"""A survey's answer column as counts in each category, a row a survey row."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mrp_core.errors import InputError, listed
from mrp_core.families import FAMILIES, Binary, Family, FamilyName, Unordered
from mrp_core.model.columns import Column, label_of, read_amounts, read_column

MOST_CATEGORIES = 20
MOST_RESPONDENTS = 10**10
_IS_YES = {"1": 1, "yes": 1, "true": 1, "0": 0, "no": 0, "false": 0}


@dataclass(frozen=True, eq=False)
class Answers:
    family: Family
    categories: tuple[str, ...]
    """Empty for a yes/no question, whose counts are (no, yes)."""
    counts: np.ndarray


def read_answers(
    survey: pd.DataFrame, name: str, family: FamilyName | None, trials: str | None
) -> Answers:
    if family is not None and family not in FAMILIES:
        raise InputError(f"The family is one of {listed(FAMILIES)}, not {family!r}.")
    kind = FAMILIES[family] if family else None
    may_be_yes_or_no = kind is None or not kind.has_categories
    if trials is not None:
        if not may_be_yes_or_no:
            raise InputError("Counts out of trials are for yes/no questions only.")
        return Answers(Binary(), (), _read_counts(survey, name, trials))

    column = read_column(survey, name, "survey")
    labels = column.levels.labels
    is_yes = [_IS_YES.get(label.strip().lower(), -1) for label in labels]
    if may_be_yes_or_no and min(is_yes) >= 0:
        return Answers(Binary(), (), np.eye(2)[is_yes][column.codes])
    if may_be_yes_or_no and (kind or len(labels) <= 2):
        raise InputError(
            f"Column {name!r} of the survey has the answers {listed(labels)}, so it is unclear "
            "which is yes. Code them 1 and 0, or choose the unordered family."
        )
    if kind is None and np.isfinite(column.levels.numbers).all():
        raise InputError(
            f"Column {name!r} of the survey has the numbers {listed(labels)}. Code a yes/no answer "
            "1 and 0, name the column of trials, or choose the ordered or unordered family."
        )
    kind = kind or Unordered
    categories = _categories(survey[name], column, kind.is_ordered)
    if not 2 <= len(categories) <= MOST_CATEGORIES:
        raise InputError(
            f"Column {name!r} of the survey has {len(categories):,} different answers "
            f"({listed(categories)}); a question needs from 2 to {MOST_CATEGORIES}."
        )
    chosen = column.levels.positions_in(categories)[column.codes]
    return Answers(kind(len(categories)), tuple(categories), np.eye(len(categories))[chosen])


def _categories(series: pd.Series, column: Column, is_ordered: bool) -> list[str]:
    labels = column.levels.labels
    if column.levels.is_categorical and (is_ordered or series.dtype.ordered):
        # A step of a scale that nobody in a small sample chose is still a step.
        return [label_of(value) for value in series.dtype.categories]
    if not is_ordered:
        return labels
    if not np.isfinite(column.levels.numbers).all():
        raise InputError(
            f"The order of the answers {listed(labels)} in column {column.levels.name!r} is "
            "unknown. Give them as numbers, or as a pandas Categorical in order."
        )
    return [labels[level] for level in np.argsort(column.levels.numbers)]


def _read_counts(survey: pd.DataFrame, name: str, trials: str) -> np.ndarray:
    yes, total = read_amounts(survey, name, "survey"), read_amounts(survey, trials, "survey")
    wrong = np.flatnonzero((yes > total) | (yes % 1 != 0) | (total % 1 != 0))
    if len(wrong):
        at = wrong[0]
        raise InputError(
            f"Row {survey.index[at]} of the survey has {yes[at]:g} in {name!r} out of "
            f"{total[at]:g} in {trials!r}; these must be whole counts, the first no larger."
        )
    if total.sum() > MOST_RESPONDENTS:
        raise InputError(f"Column {trials!r} sums to more than the limit of {MOST_RESPONDENTS:,}.")
    return np.column_stack([total - yes, yes])
