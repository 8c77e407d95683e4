"""A user's tables of known totals and of who stands, as a calibration."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mrp_analysis.modelling.standing import by_category, stands
from mrp_analysis.modelling.survey_fit import SurveyFit
from mrp_core.errors import InputError, listed
from mrp_core.estimates.calibration import Known, Lenders
from mrp_core.estimates.population import PopulationCells
from mrp_core.estimates.prediction import Prediction
from mrp_core.model.columns import (
    cross,
    find_rows,
    name_rows,
    read_amounts,
    read_column,
)

_TABLE = "table of known totals"
_ROUNDING = 0.02  # how far from one a whole set of published shares may add up


def place_columns(totals: pd.DataFrame) -> list[str]:
    return [name for name in totals if name not in ("share", "mean", "category", "voters")]


def read_constraints(
    plain: Prediction,
    fit: SurveyFit,
    population: PopulationCells,
    tables: Sequence[pd.DataFrame],
    standing: pd.DataFrame | None,
) -> tuple[list[Known], np.ndarray]:
    """The totals to meet, and `[cell, answer]`: whether each answer is open."""
    cells, are_shares = len(population.counts), fit.model.family.are_shares
    answers = max(plain.answers, 1 + are_shares)
    known = [_read_totals(table, fit, population, answers) for table in tables]
    if tables and fit.period and all(fit.period in table for table in tables):
        where = {name for table in tables for name in place_columns(table)} - {fit.period}
        known = _carried_over_time(known, fit, population, sorted(where))
    # The finest table goes last, and so is met exactly if the tables differ by rounding.
    known.sort(key=lambda each: (len(each.goal), each.name))
    rows = [(each, each.lenders.before if each.lenders else each.row_of_cell) for each in known]
    voters = [each.voters[row] for each, row in rows if not np.isnan(each.voters).all()]
    if voters and len(plain.fits) == 1 and np.isnan(voters).all(axis=0).any():
        raise InputError("Give 'voters' for every area, or model turnout with a chain.")

    is_open = np.ones((cells, answers), bool)
    if standing is not None:
        parties = stands(standing, fit.categories, population.columns, cells)
        is_open[:, -parties.shape[1] :] = parties
    for each in known if are_shares else ():
        is_open &= each.goal[each.row_of_cell] != 0
    if not is_open.any(axis=1).all():
        raise InputError("The known totals and who stands leave some people with no answer.")
    return known, is_open


def _carried_over_time(
    known: list[Known], fit: SurveyFit, cells: PopulationCells, where: list[str]
) -> list[Known]:
    """A total shows how far off the survey is, and not that opinion jumped in its period.

    So a place is shifted, in a period with no total, as in the known ones on either side.
    """
    period = cells.columns[str(fit.period)]
    times, when = np.unique(fit.places(period.levels), return_inverse=True)
    place, examples = cross((cells.columns[name] for name in where), len(cells.counts))
    at, steps, last = (place, when[period.codes]), np.arange(len(times)), len(times) - 1
    rows = np.full((len(known), len(examples), len(times)), -1)
    for each, own in zip(known, rows, strict=True):
        own[at] = np.where(each.row_of_cell < len(each.goal) - 1, each.row_of_cell, -1)
    if (is_known := rows.max(axis=0) >= 0)[at].all():
        return known
    before = np.maximum.accumulate(np.where(is_known, steps, -1), axis=1)[at]
    after = np.minimum.accumulate(np.where(is_known, steps, last + 1)[:, ::-1], axis=1)[:, ::-1][at]
    before = np.where(before < 0, after.clip(max=last), before)
    after = np.where(after > last, before, after)
    gap = times[after] - times[before]
    way = np.divide(times[at[1]] - times[before], gap, out=np.zeros(len(gap)), where=gap > 0)
    return [
        each._replace(lenders=Lenders(own[place, before], own[place, after], way))
        for each, own in zip(known, rows, strict=True)
    ]


def _read_totals(
    totals: pd.DataFrame, fit: SurveyFit, cells: PopulationCells, answers: int
) -> Known:
    """The fit's own answers come last among `answers`, after "no" or "does not vote"."""
    family, where = fit.model.family, place_columns(totals)
    if "category" in totals and not fit.categories:
        raise InputError(f"This question has one share, so the {_TABLE} takes no 'category'.")
    places, place, answer = by_category(totals, where, fit.categories, _TABLE)
    if not 0 < len(totals) == len(set(zip(place, answer, strict=True))):
        raise InputError(f"The {_TABLE} needs one row for each area and answer, or for the whole.")
    rows = place.max() + 1
    row_of_cell = find_rows(cells.columns, len(cells.counts), places) % (rows + 1)
    if len(absent := np.setdiff1d(np.arange(rows), row_of_cell)):
        absentees = name_rows(places, absent)
        raise InputError(f"The {_TABLE} has {absentees}, which the population lacks.")

    goal, voters = np.full((rows + 1, answers), np.nan), np.full(rows + 1, np.nan)
    value = "mean" if "mean" in totals and "share" not in totals else "share"
    goal[place, answer - family.shares] = shares = read_column(totals, value, _TABLE).numbers()
    if answers > 1:
        if wrong := [share for share in shares if not 0 <= share <= 1]:
            raise InputError(f"Known shares lie between 0 and 1, unlike {listed(wrong)}.")
        sums, is_whole = np.nansum(goal, axis=1), ~np.isnan(goal).any(axis=1)
        if len(off := np.flatnonzero((sums > 1 + _ROUNDING) | is_whole & (sums < 1 - _ROUNDING))):
            total = f"{sums[off[0]]:.3g}"
            raise InputError(f"The known shares for {name_rows(places, off[:1])} sum to {total}.")
        is_whole |= sums > 1 - 1e-9
        goal[is_whole] = np.nan_to_num(goal[is_whole]) / sums[is_whole, None]
    if "voters" in totals:
        voters[place] = given = read_amounts(totals, "voters", _TABLE)
        if not given.all() or (voters[place] != given).any() or answers == 1:
            raise InputError("'voters' is the one number of people that an area's shares are of.")
    return Known(" and ".join(where) or "everyone", row_of_cell, goal, voters)
