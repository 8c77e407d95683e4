"""A survey's answer column as counts in each category, a row a survey row."""

from collections.abc import Collection, Iterable

import numpy as np
import pandas as pd

from mrp_core.errors import InputError, listed
from mrp_core.families import FAMILIES, Binary, Continuous, Family, FamilyName, Unordered
from mrp_core.model.cells import Answers
from mrp_core.model.columns import Column, read_amounts, read_column, series_of
from mrp_core.model.labels import label_of, level_key
from mrp_data.files.labels import is_declined
from mrp_data.files.limits import LIMITS
from mrp_data.meaning.missing_codes import check_weights, missing_codes, stray_codes
from mrp_data.meaning.words import yes_answers

MOST_CATEGORIES = LIMITS["answers"]
MOST_RESPONDENTS = 10**10
_LEAST_SPREAD = 3e-4  # of a measurement's size: means are worked out in single precision


def read_answers(
    survey: pd.DataFrame,
    name: str,
    family: FamilyName | None,
    trials: str | None,
    vouched: Collection[str] = (),
) -> Answers:
    if family is not None and family not in FAMILIES:
        raise InputError(f"The family is one of {listed(FAMILIES)}, not {family!r}.")
    kind = FAMILIES[family] if family else None
    may_be_yes_or_no = kind in (None, Binary)
    if trials is not None:
        if not may_be_yes_or_no:
            raise InputError("Counts out of trials are for yes/no questions only.")
        return Answers(Binary(), (), _read_counts(survey, name, trials))

    if (values := _measurements(survey, name, kind)) is not None:
        if name not in vouched and (codes := stray_codes(values)):
            raise InputError(
                f"Column {name!r} of the survey has {listed(map(label_of, codes))}, which seems to "
                f"mean no answer. Leave those rows out, or pass vouched=[{name!r}] if it is real."
            )
        measured = Continuous.of(values)
        return Answers(measured, (), measured.counts(values), values)

    column = read_column(survey, name, "survey")
    labels = column.levels.labels
    if kind is not Unordered and (declined := list(filter(is_declined, labels))):
        raise _no_answer(name, declined)
    yes = yes_answers(labels, survey.attrs.get("codes", {}).get(name))
    if may_be_yes_or_no and yes is not None:
        is_yes = [int(label in yes) for label in labels]
        return Answers(Binary(), (), np.eye(2)[is_yes].take(column.codes, axis=0))
    if may_be_yes_or_no and (kind or len(labels) <= 2):
        raise InputError(
            f"Column {name!r} of the survey has the answers {listed(labels)}, so it is unclear "
            "which is yes. Code them 1 and 0, or choose the unordered family."
        )
    if kind is None and np.isfinite(column.levels.numbers).all():
        raise InputError(
            f"Column {name!r} of the survey has the numbers {listed(labels)}. Code a yes/no answer "
            "1 and 0, name the column of trials, or choose the ordered, unordered or continuous "
            "family."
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


def _measurements(survey: pd.DataFrame, name: str, kind: type[Family] | None) -> np.ndarray | None:
    """The answers as numbers, if they are asked for as such or have too many values for a scale."""
    if kind and kind.are_shares:
        return None
    series = series_of(survey, name, "survey")
    if not kind and series.nunique() <= MOST_CATEGORIES:
        return None
    is_plain = series.dtype.kind in "iuf"
    values = series.to_numpy(float) if is_plain else np.array([np.nan])
    if not (np.abs(values) < 1e150).all():  # reading it level by level names what is wrong
        column = read_column(survey, name, "survey")
        if not kind and np.isnan(column.levels.numbers).mean() > 0.5:
            return None
        values = column.numbers()
    if values.min() == values.max():
        raise InputError(f"Column {name!r} of the survey is {values[0]:g} for every respondent.")
    if not _LEAST_SPREAD * max(np.abs(values).max(), 1e-20) < np.ptp(values) < 1e25:
        raise InputError(
            f"Column {name!r} of the survey runs from {values.min():.12g} to {values.max():.12g}, "
            "which is too fine or too large to compute with. Subtract a round number, or change "
            "its units."
        )
    return values


def _categories(series: pd.Series, column: Column, is_ordered: bool) -> list[str]:
    levels = column.levels
    declared = [label_of(v) for v in series.dtype.categories] if levels.is_categorical else []
    # A step of a scale that nobody in a small sample chose is still a step.
    steps = [label for label in declared if label in levels.labels or not is_declined(label)]
    steps = list({level_key(label): label for label in steps}.values())
    if levels.ranks is not None:
        return steps
    if not is_ordered:
        return levels.labels
    if np.isfinite(levels.numbers).all():
        if codes := missing_codes(levels.numbers.tolist()):
            raise _no_answer(levels.name, map(label_of, codes))
        return [levels.labels[level] for level in np.argsort(levels.numbers)]
    # Words in alphabetical order are only how pandas and files leave them.
    words = [step for step in steps if not any(map(str.isdigit, step))]
    if words not in (sorted(words), sorted(words, key=level_key)):
        return steps
    raise InputError(
        f"The order of the answers {listed(levels.labels)} in column {levels.name!r} is unknown. "
        "Give them as numbers, or as an ordered pandas Categorical."
    )


def _no_answer(name: str, labels: Iterable[str]) -> InputError:
    return InputError(
        f"Column {name!r} of the survey has {listed(labels)}, which seems to mean no answer. Leave "
        "those rows out, or choose the unordered family to estimate their share too."
    )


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


def rows_that_count(survey: pd.DataFrame, trials: str | None, weights: str | None) -> pd.DataFrame:
    """All but the rows with no weight or no trials."""
    for name in filter(None, (trials, weights)):
        if not (amounts := read_amounts(survey, name, "survey")).all():
            survey = survey[amounts > 0]
            if not len(survey):
                raise InputError(f"Column {name!r} of the survey is zero in every row.")
        if name == weights:
            check_weights(amounts, f"Column {name!r} of the survey")
    if not len(survey):
        raise InputError("The survey has no rows.")
    return survey
