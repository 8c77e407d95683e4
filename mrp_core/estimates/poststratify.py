"""The one poststratifier: weight each cell's probability by its people, draw by draw."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from mrp_core.errors import InputError
from mrp_core.estimates.finite import split_population
from mrp_core.estimates.population import PopulationCells
from mrp_core.estimates.prediction import Prediction
from mrp_core.estimates.sums import draw_runs, sum_cells
from mrp_core.parallel import for_each


@dataclass(frozen=True, eq=False, repr=False)
class GroupDraws:
    groups: dict[str, list[Any]]
    categories: tuple[str, ...]
    values: np.ndarray
    """`[group, category, draw]`; a yes/no question has one category."""
    means: np.ndarray
    population: np.ndarray
    mean_only: bool = field(default=False, kw_only=True)
    are_shares: bool = field(default=True, kw_only=True)

    def index(self) -> pd.Index:
        """A label for each group and category."""
        labels = pd.DataFrame(self.groups, range(len(self.values)))
        if self.categories:
            labels = labels.merge(pd.Series(self.categories, name="category"), "cross")
        if labels.shape[1] > 1:
            return pd.MultiIndex.from_frame(labels)
        return pd.Index(labels.iloc[:, 0] if labels.shape[1] else ["total"])

    def full_draws(self) -> np.ndarray:
        if self.mean_only:
            raise InputError("A mean-only fit has no draws or intervals; fit without mean_only.")
        return self.values


def poststratify(prediction: Prediction, population: PopulationCells, finite: bool) -> GroupDraws:
    """`finite` says that the survey is a sample of these very people."""
    last = prediction.fits[-1]
    groups, shares = len(population.group_counts), last.model.family.shares
    sampled, others = split_population(last, population) if finite else (0, None)
    counts, group_of_cell = population.plausible, population.group_of_cell
    everyone = population.plausible_groups[:, None]
    shape, draws = (groups, prediction.answers), max(fit.draw_count for fit in prediction.fits)
    values = np.empty((groups, shares, draws))

    def fill(run: np.ndarray) -> np.ndarray:
        """Fill in these draws, and return their part of how many in each group give an answer."""
        chances = prediction.chances(run)
        if others:
            totals = sampled + others.count(chances, run, shape)
        else:
            totals = sum_cells(chances, counts, group_of_cell, run, shape)
        if prediction.answers > 1:
            base = totals.sum(axis=1, keepdims=True)
        else:
            base = everyone if counts.shape[1] == 1 else everyone[:, :, run % counts.shape[1]]
        np.divide(totals[:, -shares:], base, out=values[:, :, run[0] : run[-1] + 1])
        return base.sum(axis=(1, 2)) / draws

    runs = draw_runs(draws, prediction.values_per_draw)
    operations = draws * (len(counts) * shares + 4 * prediction.values_per_draw)
    asked = np.sum(for_each(fill, runs, operations), axis=0)
    is_everyone = prediction.answers == 1 or np.allclose(asked, population.group_counts, atol=0)
    return GroupDraws(
        population.group_labels(),
        last.categories,
        values,
        values.mean(axis=2),
        population.group_counts if is_everyone else asked,
        mean_only=last.posterior.mean_only,
        are_shares=last.model.family.are_shares,
    )
