"""The one poststratifier: weight each cell's probability by its people, draw by draw."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from mrp_core.errors import InputError
from mrp_core.estimates.calibration import Calibration
from mrp_core.estimates.finite import split_population
from mrp_core.estimates.population import By, count_respondents, read_population
from mrp_core.estimates.prediction import Chances, Prediction
from mrp_core.estimates.summaries import Estimates
from mrp_core.estimates.sums import draw_runs, sum_cells
from mrp_core.model.cells import model_columns
from mrp_core.model.fitted import Fitted

MOST_ESTIMATES = 60_000


def poststratify(
    fits: Sequence[Fitted],
    frame: pd.DataFrame,
    count: str,
    by: By,
    *,
    finite: bool = False,
    calibrate: pd.DataFrame | None = None,
    draws: int = 0,
    expected_means: bool = False,
) -> Estimates:
    """Estimates from one fit, or from several yes/no fits multiplied within each cell and draw.

    With `finite`, `expected_means` keeps the expected shares as the point estimates.
    """
    last = fits[-1]
    if calibrate is not None and (finite or last.categories):
        raise InputError("Calibration needs a yes/no question, and no finite-population interval.")
    names = [name for fit in fits for name in model_columns(fit.formula)]
    if finite:  # people are told apart by all that both tables know, whatever `by` is
        names += [name for name in frame if name in last.cells.survey and name != count]
    if calibrate is not None:
        names += Calibration.keys(calibrate)
    population = read_population(frame, count, by, names, last.areas)
    groups, shares = len(population.group_counts), last.model.family.shares
    if groups * shares > MOST_ESTIMATES:
        raise InputError(
            f"That asks for {groups * shares:,} estimates, and the limit is {MOST_ESTIMATES:,}. "
            "Cross fewer columns."
        )
    if last.categories and "category" in population.groups:
        raise InputError("The results have their own column 'category'; rename yours.")

    predictions = [Prediction(fit, population.columns, len(population.counts)) for fit in fits]
    calibration = None if calibrate is None else Calibration(calibrate, population)
    sampled, others = split_population(last, population) if finite else (0, None)
    totals = np.empty((groups, shares, max(draws, *(fit.draw_count for fit in fits))))
    expected = np.zeros((groups, shares, 1))
    add_up = partial(sum_cells, counts=population.counts, group_of_cell=population.group_of_cell)
    for run in draw_runs(totals.shape[2], sum(p.values_per_draw for p in predictions)):
        chances = _product([prediction.chances(run) for prediction in predictions])
        if calibration:
            chances = calibration.apply(chances, len(run))
        shape = (groups, shares, len(run))
        totals[:, :, run[0] : run[-1] + 1] = (
            sampled + others.count(chances, run, shape) if others else add_up(chances, shape=shape)
        )
        if expected_means:
            expected += add_up(chances, shape=shape).sum(axis=2, keepdims=True) / totals.shape[2]
    _make_shares(totals, population.group_counts)
    if expected_means:
        _make_shares(expected, population.group_counts)
    return Estimates(
        population.group_labels(),
        last.categories,
        totals,
        (expected if expected_means else totals).mean(axis=2),
        count_respondents(last.cells, last.areas, population),
        population.group_counts,
        last.posterior.mean_only,
    )


def _make_shares(people: np.ndarray, group_counts: np.ndarray) -> None:
    """In place. Dividing categories by their own sum removes the rounding of single precision."""
    has_categories = people.shape[1] > 1
    people /= people.sum(axis=1, keepdims=True) if has_categories else group_counts[:, None, None]


def _product(factors: list[Chances]) -> Chances:
    def chances(cells: slice) -> np.ndarray:
        product = factors[0](cells)
        for factor in factors[1:]:
            product *= factor(cells)
        return product

    return chances
