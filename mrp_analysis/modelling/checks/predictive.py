"""The posterior predictive check: would the fitted model produce a survey like this one?"""

import numpy as np
import pandas as pd

from mrp_analysis.modelling.checks.expected import predict_sample
from mrp_analysis.modelling.survey_fit import SurveyFit
from mrp_analysis.summary import check_group_names, summary_table
from mrp_core.errors import InputError, listed
from mrp_core.estimates import keyed_random
from mrp_core.estimates.finite import Simulation
from mrp_core.estimates.population import By, by_columns, read_population
from mrp_core.estimates.sums import draw_runs
from mrp_core.model.areas import read_columns
from mrp_core.model.cells import model_columns, sum_rows
from mrp_core.model.columns import find_rows
from mrp_data.meaning.periods import in_periods

_COUNT = "(respondents)"


def predictive_check(
    fit: SurveyFit, by: By = None, level: float = 0.9, *, survey: pd.DataFrame | None = None
) -> pd.DataFrame:
    """Each group's observed share, beside its share when the same people answer by the model.

    A fit keeps only its model's columns, so checking by any other needs the `survey` again.
    Returns the `by` columns, then estimate, sd, lower, upper, observed and respondents.

    >>> data = mrp.load_dataset("cces-2016")
    >>> poll = data.survey.dropna(subset="liberal").sample(1000, random_state=1)
    >>> check = mrp.predictive_check(mrp.fit("liberal ~ (1|race)", poll), by="race")
    >>> bool(check["observed"].between(check["lower"], check["upper"]).all())
    True
    """
    check_group_names(by_columns(by), fit.categories)
    table, people, totals = _respondents(fit, survey)
    known = {*table, *(fit.area_columns if fit.areas else ())}
    if survey is None and (unknown := [name for name in by_columns(by) if name not in known]):
        raise InputError(f"The model lacks {listed(unknown)}: pass the survey to check by it.")
    table = table.assign(**{_COUNT: people})
    rows = read_columns(table, by_columns(by), "survey", fit.areas)
    sample = read_population(table, _COUNT, by, model_columns(fit.formula), fit.areas)
    groups, shares, cells = len(sample.group_counts), fit.model.family.shares, len(sample.counts)
    observed = sum_rows(totals, find_rows(rows, len(table), sample.groups), groups)

    keys = np.broadcast_to(keyed_random.row_keys(sample.columns, fit.stream, "replicate"), cells)
    simulation = Simulation(fit.model.family, keys, sample.counts, sample.group_of_cell)
    prediction = predict_sample(fit, sample.columns, cells)
    replicated = [
        simulation.count(prediction.chances(draws), draws, (groups, shares))
        for draws in draw_runs(fit.draw_count, prediction.values_per_draw)
    ]
    sizes = sample.group_counts[:, None]
    return summary_table(
        sample.group_labels(),
        fit.categories,
        np.concatenate(replicated, axis=2) / sizes[:, :, None],
        level,
        mean_only=fit.posterior.mean_only,
        observed=observed / sizes,
        respondents=sample.group_counts.astype(np.int64),
    )


def _respondents(
    fit: SurveyFit, survey: pd.DataFrame | None
) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
    """A table of the fit's cells or of the survey's rows, their respondents and their answers."""
    cells, family = fit.cells, fit.model.family
    if survey is None:
        own = {name: column.series() for name, column in cells.columns.items()}
        table = pd.DataFrame(own, range(len(cells.tallies)))
        asked = cells.respondents > 0
        return table[asked], cells.respondents[asked], family.totals(cells.tallies)[asked]
    survey = in_periods(survey, fit.formula, "survey")
    columns = read_columns(survey, cells.columns, "survey", fit.areas)
    cell, answers, repeats, _ = cells.given
    if not np.array_equal(find_rows(columns, len(survey), cells.columns), cell):
        raise InputError("Pass the rows that were fitted, in order, with a row a respondent.")
    if not family.are_shares:
        return survey, repeats, answers[:, None]
    return (
        survey,
        repeats,
        family.totals(np.eye(cells.tallies.shape[1])[answers] * repeats[:, None]),
    )
