"""The one raw mean: a survey's own answers, averaged for each line of a table of estimates."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from mrp_analysis.preparation.prepare import Prepared
from mrp_analysis.preparation.sample import LINKS, respondents


def mean_answers(
    lines: pd.DataFrame,
    by: Sequence[str],
    rows: pd.DataFrame,
    answers: pd.Series,
    weights: np.ndarray | float = 1.0,
    base: np.ndarray | float = 1.0,
) -> np.ndarray:
    """For each line, the share of its group's `rows` that said yes, or gave its `category`.

    `base` is how many respondents each row adds to the denominator. A group with none has NaN.
    """
    sums = group_sums(lines, by, rows)
    if isinstance(answers.dtype, pd.CategoricalDtype):
        given = answers.cat.categories
        is_line = [lines["category"] == answer for answer in given]
        said = np.select(is_line, [sums(weights * (answers == answer)) for answer in given])
    else:
        said = sums(weights * answers.fillna(0))
    asked = sums(weights * base * np.ones(len(rows)))
    return said / np.where(asked > 0, asked, np.nan)


def group_sums(
    lines: pd.DataFrame, by: Sequence[str], rows: pd.DataFrame
) -> Callable[[Any], np.ndarray]:
    """What sums a value of `rows` for each line's group: to NaN, if they lack a column of `by`."""
    if not set(by := list(by)) <= set(rows):
        return lambda values: np.full(len(lines), np.nan)
    group_of_row, group_of_line = np.zeros(len(rows), int), np.zeros(len(lines), int)
    if by:
        groups = pd.MultiIndex.from_frame(lines[by]).unique()
        group_of_row = groups.get_indexer(pd.MultiIndex.from_frame(rows[by]))
        group_of_line = groups.get_indexer(pd.MultiIndex.from_frame(lines[by]))
    return lambda values: np.bincount(group_of_row + 1, values, len(lines) + 1)[group_of_line + 1]


def direct_base(prepared: Prepared) -> np.ndarray:
    """How many respondents each row adds to the denominator."""
    survey, chain = prepared.survey, prepared.recipe.chain
    if chain is None:
        return respondents(survey)
    voted, major = (survey[link] for link in LINKS)
    is_known = (voted == 0) | (major == 0) | survey[prepared.recipe.question.column].notna()
    among = {"adults": True, "voters": voted == 1, "two_party": major == 1}[chain.among]
    return (is_known & among).to_numpy(float)
