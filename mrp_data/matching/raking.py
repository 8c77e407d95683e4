"""Splitting population cells by variables of which only each area's margins are known."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from mrp_core.errors import InputError
from mrp_data.files.limits import check_limit

# The weight, in respondents, of a prior that a variable is unrelated to the others. It keeps
# every combination possible, so that raking can always reach the margins.
_PRIOR_RESPONDENTS = 10.0
_TOLERANCE = 1e-8
_MOST_ROUNDS = 5_000


def rake(start: np.ndarray, margins: Sequence[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    """Iterative proportional fitting (Deming and Stephan, 1940).

    Scales `start` until it meets each margin, given as every cell's group and the groups' totals.
    The odds ratios of `start` are kept.
    """
    counts = start.astype(float)
    for _ in range(_MOST_ROUNDS):
        gap = 0.0
        for groups, totals in margins:
            sums = np.bincount(groups, counts, len(totals))
            factors = np.divide(totals, sums, out=np.ones(len(totals)), where=sums > 0)
            counts *= factors[groups]
            gap = max(gap, np.abs(factors - 1).max())
        if gap < _TOLERANCE:
            return counts
    if gap > 1e-3:
        raise InputError("Raking cannot meet all the margins: two variables may be the same thing.")
    return counts


def add_margins(
    cells: pd.DataFrame,
    counts: np.ndarray,
    area: str,
    margins: Mapping[str, pd.DataFrame],
    survey: pd.DataFrame,
    respondents: np.ndarray,
) -> tuple[pd.DataFrame, np.ndarray]:
    """Split cells by the variables in `margins`, each an areas x levels table of shares.

    Each variable is modelled in the survey from the demographics before it, so that groups keep
    their different mixes. The result is raked to the cells' own counts and to every margin.
    """
    size = len(cells) * np.prod([float(margin.shape[1]) for margin in margins.values()])
    check_limit("The raked population", size, "cells")
    parent, start = np.arange(len(cells)), counts
    area_totals = np.bincount(cells[area].cat.codes, counts)
    for variable, margin in margins.items():
        demographics = [column for column in cells if column != area and column in survey]
        chances = _chances(cells[demographics], survey, variable, respondents)
        rows, levels = np.divmod(np.arange(chances.size), margin.shape[1])
        cells = cells.take(rows).reset_index(drop=True)
        cells[variable] = pd.Categorical.from_codes(levels, margin.columns, ordered=True)
        parent, start = parent[rows], start[rows] * chances.ravel()
    targets = [
        (
            cells[area].cat.codes.to_numpy(int) * margin.shape[1]
            + cells[name].cat.codes.to_numpy(),
            (margin.to_numpy() * area_totals[:, None]).ravel(),
        )
        for name, margin in margins.items()
    ]
    return cells, rake(start, [*targets, (parent, counts)])


def _chances(
    cells: pd.DataFrame, survey: pd.DataFrame, variable: str, respondents: np.ndarray
) -> np.ndarray:
    """Each cell's chance of each level, by a multinomial logit on the cells' columns.

    The logit is fitted as the log-linear model that has the survey's two-way tables.
    """
    answered = survey[variable].notna().to_numpy()
    survey, respondents = survey[answered], respondents[answered]
    answers = survey[variable].cat.codes.to_numpy()
    width = len(survey[variable].cat.categories)
    both = pd.concat([cells, survey[list(cells)]], ignore_index=True)
    codes = [pd.factorize(both[column], use_na_sentinel=False)[0] for column in both]
    profile = np.zeros(len(cells) + len(survey), dtype=int)
    for column in codes:
        profile = pd.factorize(profile * (column.max() + 1) + column)[0]
    examples = np.unique(profile, return_index=True)[1]

    seen = profile[len(cells) :] * width + answers
    observed = np.bincount(seen, respondents, len(examples) * width).reshape(-1, width)
    overall = (observed.sum(axis=0) + 1) / (observed.sum() + width)
    observed = (observed + overall * _PRIOR_RESPONDENTS / len(examples)).ravel()
    rows, levels = np.divmod(np.arange(observed.size), width)
    tables = [levels, *(column[examples][rows] * width + levels for column in codes), rows]
    fitted = rake(np.ones(observed.size), [(t, np.bincount(t, observed)) for t in tables])
    fitted = fitted.reshape(-1, width)
    return (fitted / fitted.sum(axis=1, keepdims=True))[profile[: len(cells)]]
