"""From fits and a user's population to `Estimates`: check that they agree, then poststratify."""

from collections.abc import Callable, Collection, Sequence
from operator import itemgetter
from typing import Any

import numpy as np
import pandas as pd

from mrp_analysis.modelling import reach
from mrp_analysis.modelling.estimates import Estimates
from mrp_analysis.modelling.periods import over_periods
from mrp_analysis.modelling.polling_error import Sharing, known_sums
from mrp_analysis.modelling.survey_fit import SurveyFit
from mrp_analysis.modelling.totals import place_columns, read_constraints
from mrp_analysis.summary import check_group_names
from mrp_core.errors import InputError
from mrp_core.estimates.calibration import Known, calibrated
from mrp_core.estimates.population import By, Count, PopulationCells, by_columns, read_population
from mrp_core.estimates.poststratify import poststratify
from mrp_core.estimates.prediction import Prediction, predict
from mrp_core.model.cells import model_columns
from mrp_core.model.columns import check_tables, determines

MOST_ESTIMATES = 60_000


def estimate(
    fits: Sequence[SurveyFit],
    frame: pd.DataFrame,
    count: Count,
    by: By,
    join: Callable[[list[Prediction]], Prediction] = itemgetter(0),
    *,
    vouched: Collection[str] = (),
    finite: bool = False,
    calibrate: pd.DataFrame | Sequence[pd.DataFrame] | None = None,
    standing: pd.DataFrame | None = None,
) -> Estimates:
    """As `Fit.poststratify`, for any fits whose predictions `join` makes into one."""
    is_several = isinstance(calibrate, list | tuple)
    tables: Any = calibrate if is_several else [] if calibrate is None else [calibrate]
    check_tables(population=frame, standing=standing)
    for table in tables:
        check_tables(calibrate=table)
    tables = [_with_index(each, {*frame, *fits[-1].formula.groups, "category"}) for each in tables]
    if finite and tables:
        raise InputError("A finite population cannot be calibrated: its answers are known.")
    fits = [*fits[:-1], last := fits[-1].under(standing)]
    standing = last.standing if standing is None else standing
    frame = over_periods(last, frame, by)
    names = [name for fit in fits for name in model_columns(fit.formula)]
    names += [name for table in tables for name in place_columns(table)]
    names += [] if standing is None else list(frame.columns.intersection(standing.columns))
    population = _read_groups(last, frame, count, by, names)
    for fit in fits:
        reach.check_labels(fit, population.columns)
    reach.check_neighbours(last, population.columns, vouched)
    reach.check_people(fits[0], population, vouched)
    reach.check_same_people(fits[0], population, vouched)
    reach.check_breakdown(
        last, population.columns, [n for n in population.groups if n not in vouched]
    )

    prediction = join([predict(fit, population.columns, len(population.counts)) for fit in fits])
    known: list[Known] = []
    if tables or standing is not None:
        known, is_open = read_constraints(prediction, last, population, tables, standing)
        prediction = calibrated(prediction, population, known, is_open)
    respondents = reach.count_respondents(last, population)
    draws: Any = vars(poststratify(prediction, population, finite)) | {"respondents": respondents}
    if last.posterior.mean_only:  # the rest is for what is worked out from full draws
        return Estimates(**draws)
    shares, group_of_cell = last.model.family.shares, population.group_of_cell
    sums = [known_sums(group_of_cell, k.row_of_cell, ~np.isnan(k.goal[:, -shares:])) for k in known]
    sharing = Sharing(last.stream, _regions(last, population), sums)
    return Estimates(**draws, predictors=_mean_predictors(last, population), sharing=sharing)


def _with_index(table: pd.DataFrame, keys: set[str]) -> pd.DataFrame:
    """A table whose index says where, with that as a column."""
    return table.reset_index([name for name in table.index.names if name in keys - {*table}])


def _read_groups(
    fit: SurveyFit, frame: pd.DataFrame, count: Count, by: By, names: list[str]
) -> PopulationCells:
    check_group_names(by_columns(by), fit.categories)
    population = read_population(frame, count, by, names, fit.areas)
    if (wanted := len(population.group_counts) * fit.model.family.shares) > MOST_ESTIMATES:
        raise InputError(
            f"That asks for {wanted:,} estimates, and the limit is {MOST_ESTIMATES:,}. "
            "Cross fewer columns."
        )
    return population


def _mean_predictors(fit: SurveyFit, population: PopulationCells) -> np.ndarray:
    columns = [population.columns[n] for n in fit.formula.columns if n not in fit.formula.groups]
    totals = [
        np.bincount(population.group_of_cell, population.counts * column.numbers())
        for column in columns
        if np.isfinite(column.levels.numbers).all()
    ]
    return (np.reshape(totals, (-1, len(population.group_counts))) / population.group_counts).T


def _regions(fit: SurveyFit, population: PopulationCells) -> list[int] | None:
    """Each group's level of a grouping of the model that holds whole areas."""
    sizes = {name: len(population.columns[name].levels.values) for name in fit.formula.groups}
    for area in sorted(sizes.keys() & population.groups, key=sizes.__getitem__)[-1:]:
        for region in (population.columns[name] for name in sizes if sizes[name] < sizes[area]):
            if determines(population.columns[area], region):
                regions = np.empty(len(population.group_counts), int)
                regions[population.group_of_cell] = region.codes
                return regions.tolist()
    return None
