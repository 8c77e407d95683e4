"""Splitting population cells by variables that are known only from other tables."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from mrp_core.errors import InputError
from mrp_core.model.cells import sum_rows
from mrp_core.model.columns import cross_codes
from mrp_data.files.limits import check_limit

# The weight, in respondents, of a prior that a variable is unrelated to the others. It keeps
# every combination possible, so that raking can always reach the margins.
_PRIOR_RESPONDENTS = 10.0
_TOLERANCE = 1e-6
_MOST_ROUNDS = 2_000
_LARGEST_MISS = 0.01
# As many plausible tables as fit in this many counts, within these bounds. Few tables show the
# split's uncertainty only roughly, but a population that large has most of it elsewhere.
_MOST_COUNTS, _FEWEST_TABLES, _MOST_TABLES = 2_000_000, 8, 64

Target = tuple[np.ndarray, np.ndarray]
"""Every cell's group, and the groups' totals `[group, table]`. A total of NaN is left free."""


def rake(start: np.ndarray, margins: Sequence[Target]) -> np.ndarray:
    """Iterative proportional fitting (Deming and Stephan, 1940), of `start[cell, table]`.

    Scales each table until it meets every margin, the last one exactly. Odds ratios are kept.
    """
    counts, cells = start.astype(float), np.arange(len(start))
    adders = [
        sparse.csr_array((np.ones(len(cells)), (groups, cells)), (len(totals), len(cells)))
        for groups, totals in margins
    ]
    for _ in range(_MOST_ROUNDS):
        miss = 0.0
        for (groups, totals), adder in zip(margins, adders, strict=True):
            sums = adder @ counts
            is_met = (sums > 0) & (totals >= 0)
            factors = np.divide(totals, sums, out=np.ones(sums.shape), where=is_met)
            counts *= factors[groups]
            miss = max(miss, np.abs(factors - 1).max())
        if miss < _TOLERANCE:
            return counts
    if miss > _LARGEST_MISS:
        raise InputError(
            "Raking cannot meet all the margins: they contradict each other, or two variables are "
            "the same thing."
        )
    return counts


def split_cells(
    cells: pd.DataFrame,
    counts: np.ndarray,
    tables: Sequence[pd.DataFrame],
    survey: pd.DataFrame,
    respondents: np.ndarray,
    seed: int,
) -> tuple[pd.DataFrame, np.ndarray]:
    """Split cells by the new variables of `tables`. Gives plausible counts `[cell, table]`.

    A table has the area first, then any variables, as Categoricals like the cells' and the
    survey's, and last its counts or shares. It is met jointly, within whatever it shares with the
    cells. How a new variable goes with the others is modelled in the survey, and each plausible
    table comes from its own Bayesian bootstrap of that (Rubin 1981).
    """
    area, own = tables[0].columns[0], list(cells)
    new = {name: t[name].dtype for t in tables for name in t.columns[:-1] if name not in own}
    size = len(cells) * np.prod([float(len(kind.categories)) for kind in new.values()])
    check_limit("The raked population", size, "cells")
    plausible = int(np.clip(_MOST_COUNTS // size, _FEWEST_TABLES, _MOST_TABLES))
    random = np.random.default_rng([seed, len(survey)])

    parent, start = np.arange(len(cells)), counts[:, None].repeat(plausible, axis=1)
    for name, kind in new.items():
        rows, levels = np.divmod(np.arange(len(cells) * len(kind.categories)), len(kind.categories))
        start = start[rows]
        if name in survey:
            shared = [column for column in cells if column != area and column in survey]
            answers = pd.Categorical(survey[name], dtype=kind)
            start = start * _chances(cells[shared], survey, answers, respondents, plausible, random)
        cells, parent = cells.take(rows).reset_index(drop=True), parent[rows]
        cells[name] = pd.Categorical.from_codes(levels, dtype=kind)
    people = counts[parent] * len(counts) / len(cells)
    margins = [_target(table, cells, people, own) for table in tables]
    return cells, rake(start, [*margins, (parent, counts[:, None])])


def _target(table: pd.DataFrame, cells: pd.DataFrame, people: np.ndarray, own: list[str]) -> Target:
    """A table's counts, scaled to the cells' own people in each combination that the two share."""
    names, amounts = list(table.columns[:-1]), table.iloc[:, -1].to_numpy(float)
    (group_of_cell, group_of_row), groups = _number(cells, table, names)
    shared = [name for name in names if name in own]
    (stratum_of_cell, stratum_of_row), strata = _number(cells, table, shared)
    stratum = np.zeros(groups, int)
    stratum[group_of_cell], stratum[group_of_row] = stratum_of_cell, stratum_of_row
    given = np.bincount(stratum_of_row, amounts, strata)
    scale = np.bincount(stratum_of_cell, people, strata) / np.where(given > 0, given, np.nan)
    return group_of_cell, (np.bincount(group_of_row, amounts, groups) * scale[stratum])[:, None]


def _number(
    first: pd.DataFrame, second: pd.DataFrame, names: list[str]
) -> tuple[list[np.ndarray], int]:
    """Number the combinations of some columns alike in two tables, and count them."""
    both = (pd.concat([first[name], second[name]], ignore_index=True) for name in names)
    coded = [pd.factorize(column, sort=True, use_na_sentinel=False) for column in both]
    rows = len(first) + len(second)
    numbers, examples = cross_codes([(codes, len(levels)) for codes, levels in coded], rows)
    return np.split(numbers, [len(first)]), len(examples)


def _chances(
    cells: pd.DataFrame,
    survey: pd.DataFrame,
    answers: pd.Categorical,
    respondents: np.ndarray,
    plausible: int,
    random: np.random.Generator,
) -> np.ndarray:
    """`[cell and level, table]`: the chance of each level, by a multinomial logit on the cells.

    The logit is fitted as the log-linear model that has the survey's two-way tables.
    """
    width, answered = len(answers.categories), answers.codes >= 0
    survey, respondents = survey[answered], respondents[answered]
    (of_cell, of_row), profiles = _number(cells, survey, list(cells))
    seen = np.bincount(of_row * width + answers.codes[answered], respondents, profiles * width)
    overall = (seen.reshape(-1, width).sum(axis=0) + 1) / (seen.sum() + width)
    observed = random.gamma(seen[:, None], size=(len(seen), plausible))
    observed += np.tile(overall, profiles)[:, None] * _PRIOR_RESPONDENTS / profiles

    profile, level = np.divmod(np.arange(len(seen)), width)
    groupings = [level]
    for name in cells:
        of_profile = np.zeros(profiles, int)
        of_profile[of_cell], of_profile[of_row] = _number(cells, survey, [name])[0]
        groupings.append(of_profile[profile] * width + level)
    margins = [
        (groups, sum_rows(observed, groups, groups.max() + 1)) for groups in [*groupings, profile]
    ]
    fitted = rake(np.ones(observed.shape), margins).reshape(profiles, width, plausible)
    return (fitted / fitted.sum(axis=1, keepdims=True))[of_cell].reshape(-1, plausible)
