"""The posterior predictive check: would the fitted model produce a survey like this one?"""

import numpy as np
import pandas as pd

from mrp_core.estimates import keyed_random
from mrp_core.estimates.finite import Simulation
from mrp_core.estimates.population import By, by_columns, read_population
from mrp_core.estimates.prediction import Prediction
from mrp_core.estimates.summaries import summary_table
from mrp_core.estimates.sums import draw_runs
from mrp_core.model.areas import read_columns
from mrp_core.model.cells import model_columns, sum_rows
from mrp_core.model.columns import find_rows
from mrp_core.model.fitted import Fitted

_COUNT = "respondents in the row"


def predictive_check(fit: Fitted, by: By = None, level: float = 0.9) -> pd.DataFrame:
    """Each group's observed share, beside its share when the same people answer by the model.

    Returns the `by` columns, then estimate, sd, lower, upper, observed and respondents.
    """
    answers = fit.cells.answers.counts
    survey = fit.cells.survey.assign(**{_COUNT: answers.sum(axis=1)})
    rows = read_columns(fit.cells.survey, by_columns(by), "survey", fit.areas)
    sample = read_population(survey, _COUNT, by, model_columns(fit.formula), fit.areas)
    groups, shares, cells = len(sample.group_counts), fit.model.family.shares, len(sample.counts)
    observed = sum_rows(answers, find_rows(rows, len(survey), sample.groups), groups)[:, -shares:]

    keys = np.broadcast_to(keyed_random.row_keys(sample.columns, fit.seed, "replicate"), cells)
    simulation = Simulation(keys, sample.counts, sample.group_of_cell)
    prediction = Prediction(fit, sample.columns, cells)
    replicated = [
        simulation.count(prediction.chances(draws), draws, (groups, shares, len(draws)))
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
