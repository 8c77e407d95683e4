"""The change between two periods, for any analysis that has a trend."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from mrp_analysis.analysis import Analysis
from mrp_analysis.summary import summary_table
from mrp_core.errors import InputError, listed
from mrp_core.estimates.population import By, by_columns
from mrp_core.model.labels import label_of


def change_between(
    analysis: Analysis,
    start: Any,
    end: Any,
    by: By = None,
    level: float = 0.9,
    answers: Sequence[str] = (),
) -> pd.DataFrame:
    """Each group's estimate at `end` less that at `start`, and the `probability` of a rise.

    The difference is taken draw by draw, so what the two periods share adds nothing to its
    interval. With no `by` it is everyone's. A group must be in the population at both times.

    >>> trial = mrp.run_trial(mrp.load_dataset("cces-2006-2010"), "abortion")
    >>> len(mrp.change_between(trial, 2006, 2010, by="state"))
    50
    """
    if (period := analysis.period) is None:
        raise InputError("This analysis has no trend, so there is no change to estimate.")
    by = [name for name in by_columns(by) if name != period]
    estimates = analysis.poststratify([period, *by])
    estimates = estimates.combine(answers) if answers else estimates
    groups = pd.DataFrame(estimates.groups).reset_index(names="#")
    periods = groups.pop(period).map(label_of)
    if unknown := {label_of(start), label_of(end)} - set(periods):
        raise InputError(
            f"There is no {period} {listed(unknown)}; there are {listed(periods.unique())}."
        )
    first, last = (groups[periods == label_of(each)].assign(all=0) for each in (start, end))
    both = first.merge(last, on=["all", *by], suffixes=("first", "last"))

    def change(values: np.ndarray) -> np.ndarray:
        return values[both["#last"]] - values[both["#first"]]

    table, draws = analysis.table([period, *by], level, answers), change(estimates.values)
    beside: dict[str, Any] = {
        name: change(column.to_numpy(float).reshape(len(groups), -1))
        for name, column in table.filter(["raw", "weighted", "truth"]).items()
    }
    rises = np.full(draws.shape[:2], np.nan) if estimates.mean_only else (draws > 0).mean(axis=2)
    columns: dict = {"mean_only": estimates.mean_only, "probability": rises} | beside
    return summary_table(both[by].to_dict("list"), estimates.categories, draws, level, **columns)
