"""The survey's own means, raw and weighted, to set beside the MRP estimates."""

import numpy as np
import pandas as pd

from mrp_analysis.preparation.prepare import Prepared
from mrp_analysis.preparation.sample import LINKS, WEIGHT, respondents


def with_direct_estimates(table: pd.DataFrame, by: list[str], prepared: Prepared) -> pd.DataFrame:
    """Add `raw`, and `weighted` if there are weights, to a table of estimates."""
    survey = prepared.survey
    if not set(by) <= set(survey):
        return table.assign(raw=np.nan)
    group_of_row, group_of_line = np.zeros(len(survey), int), np.zeros(len(table), int)
    if by:
        groups = pd.MultiIndex.from_frame(table[by]).unique()
        group_of_row = groups.get_indexer(pd.MultiIndex.from_frame(survey[by]))
        group_of_line = groups.get_indexer(pd.MultiIndex.from_frame(table[by]))

    def sums(values: np.ndarray) -> np.ndarray:
        return np.bincount(group_of_row + 1, values, len(table) + 1)[group_of_line + 1]

    question = prepared.recipe.question
    answers, base = survey[question.column], _base(prepared)
    weights = {"raw": np.ones(len(survey))}
    if WEIGHT in survey:
        weights["weighted"] = survey[WEIGHT].to_numpy()
    for name, weight in weights.items():
        if question.family == "binary":
            said = sums(weight * answers.fillna(0))
        else:
            lines = [table["category"] == answer for answer in question.order]
            said = np.select(lines, [sums(weight * (answers == a)) for a in question.order])
        asked = sums(weight * base)
        table[name] = said / np.where(asked > 0, asked, np.nan)
    return table


def _base(prepared: Prepared) -> np.ndarray:
    """How many respondents each row adds to the denominator."""
    survey, chain = prepared.survey, prepared.recipe.chain
    if chain is None:
        return respondents(survey)
    voted, major = (survey[link] for link in LINKS)
    is_known = (voted == 0) | (major == 0) | survey[prepared.recipe.question.column].notna()
    among = {"adults": True, "voters": voted == 1, "two_party": major == 1}[chain.among]
    return (is_known & among).to_numpy(float)
