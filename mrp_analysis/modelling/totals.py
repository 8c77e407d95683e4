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
from mrp_core.model.columns import Column, Columns, find_rows, name_rows, read_amounts, read_column

_TABLE = "table of known totals"
_ROUNDING = 0.02  # how far from one a whole set of published shares may add up
# The cells as if in the known period before their own and in the one after, and the way between.
_Around = tuple[Columns, Columns, np.ndarray]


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
    around = _known_periods_around(fit, population, tables)
    known = [_read_totals(table, fit, population, answers, around) for table in tables]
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


def _known_periods_around(
    fit: SurveyFit, cells: PopulationCells, tables: Sequence[pd.DataFrame]
) -> _Around | None:
    """A total shows how far off the survey is, and not that opinion jumped in its period.

    So a period with no totals is shifted as those on either side of it are.
    """
    if not (tables and (name := fit.period) and all(name in table for table in tables)):
        return None
    levels, codes = cells.columns[name].levels, cells.columns[name].codes
    named = [label for table in tables for label in read_column(table, name, _TABLE).levels.labels]
    if not 0 < len(known := np.flatnonzero(levels.positions_in(named) >= 0)) < len(levels.values):
        return None
    times = fit.places(levels)
    known = known[times[known].argsort()]
    among = np.interp(times, times[known], np.arange(len(known)))[codes]
    before, after = (Column(known[side(among).astype(int)], levels) for side in (np.floor, np.ceil))
    return cells.columns | {name: before}, cells.columns | {name: after}, among % 1


def _read_totals(
    totals: pd.DataFrame,
    fit: SurveyFit,
    cells: PopulationCells,
    answers: int,
    around: _Around | None,
) -> Known:
    """The fit's own answers come last among `answers`, after "no" or "does not vote"."""
    family, where = fit.model.family, place_columns(totals)
    if "category" in totals and not fit.categories:
        raise InputError(f"This question has one share, so the {_TABLE} takes no 'category'.")
    places, place, answer = by_category(totals, where, fit.categories, _TABLE)
    if not 0 < len(totals) == len(set(zip(place, answer, strict=True))):
        raise InputError(f"The {_TABLE} needs one row for each area and answer, or for the whole.")
    rows = place.max() + 1

    def rows_of(columns: Columns) -> np.ndarray:
        return find_rows(columns, len(cells.counts), places) % (rows + 1)

    row_of_cell = rows_of(cells.columns)
    lenders = around and Lenders(rows_of(around[0]), rows_of(around[1]), around[2])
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
    return Known(" and ".join(where) or "everyone", row_of_cell, goal, voters, lenders)
