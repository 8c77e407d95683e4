"""The one poststratifier: weight each cell's probability by its people, draw by draw."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from mrp_core.errors import InputError
from mrp_core.estimates import reach
from mrp_core.estimates.finite import split_population
from mrp_core.estimates.population import By, Count, read_population
from mrp_core.estimates.prediction import CellPredictor
from mrp_core.estimates.summaries import Estimates
from mrp_core.estimates.sums import draw_runs, sum_cells
from mrp_core.model.cells import sum_rows

MOST_ESTIMATES = 60_000


def poststratify(
    predictor: CellPredictor,
    frame: pd.DataFrame,
    count: Count,
    by: By,
    vouched: Collection[str] = (),
    finite: bool = False,
) -> Estimates:
    last = predictor.fits[-1]
    population = read_population(frame, count, by, predictor.columns, last.areas)
    groups, shares = len(population.group_counts), last.model.family.shares
    if groups * shares > MOST_ESTIMATES:
        raise InputError(
            f"That asks for {groups * shares:,} estimates, and the limit is {MOST_ESTIMATES:,}. "
            "Cross fewer columns."
        )
    if last.categories and "category" in population.groups:
        raise InputError("The results have their own column 'category'; rename yours.")
    for fit in predictor.fits:
        reach.check_labels(fit, population.columns)
    reach.check_same_people(predictor.fits[0], population, vouched)
    reach.check_breakdown(
        last, population.columns, [n for n in population.groups if n not in vouched]
    )

    prediction = predictor.predict(population)
    sampled, others = split_population(last, population) if finite else (0, None)
    counts, group_of_cell = population.plausible, population.group_of_cell
    everyone = sum_rows(counts, group_of_cell, groups)[:, None]
    shape, draws = (groups, prediction.answers), max(fit.draw_count for fit in predictor.fits)
    values, asked = np.empty((groups, shares, draws)), np.zeros(groups)
    for run in draw_runs(draws, prediction.values_per_draw):
        chances = prediction.chances(run)
        if others:
            totals = sampled + others.count(chances, run, shape)
        else:
            totals = sum_cells(chances, counts, group_of_cell, run, shape)
        if prediction.answers > 1:
            base = totals.sum(axis=1, keepdims=True)
            asked += base.sum(axis=(1, 2)) / draws
        else:
            base = everyone if counts.shape[1] == 1 else everyone[:, :, run % counts.shape[1]]
        np.divide(totals[:, -shares:], base, out=values[:, :, run[0] : run[-1] + 1])
    return Estimates(
        population.group_labels(),
        last.categories,
        values,
        values.mean(axis=2),
        reach.count_respondents(last, population),
        asked if prediction.answers > shares else population.group_counts,
        last.posterior.mean_only,
    )
