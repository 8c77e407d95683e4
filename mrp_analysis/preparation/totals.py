"""Known shares to calibrate to: one for the whole population, or a table of them by area."""

import numpy as np
import pandas as pd

from mrp_analysis.preparation.prepare import Prepared
from mrp_core.errors import InputError, listed
from mrp_data.files.table import Table
from mrp_data.matching.names import find_column, same_labels


def known_totals(table: Table | None, prepared: Prepared) -> tuple[pd.DataFrame | None, list[str]]:
    """The totals in the population's labels, as `poststratify` takes them, and notes on them."""
    recipe = prepared.recipe
    if table is None and recipe.total is None:
        return None, []
    if recipe.question.has_categories or recipe.chain:
        raise InputError("Only a single yes/no question can be calibrated to known totals.")
    if table is None:
        prepared.check_breakdown([])
        return pd.DataFrame({"share": [recipe.total]}), []
    if recipe.total is not None:
        raise InputError(f"Calibrate to {table.name} or to one overall share, but not to both.")

    keys = {name: column for name in prepared.groups if (column := find_column(table, name))}
    if not keys and prepared.area:
        keys = {prepared.area: table.columns[0]}
    numeric = [c for c in table.columns if c not in keys.values() and table.is_numeric(c)]
    column = table.find("share") or (numeric[0] if len(numeric) == 1 else None)
    if column is None or not keys:
        raise InputError(f"{table.name} needs a column of areas and one named 'share'.")
    shares = table.numbers(column)
    shares = shares / 100 if np.nanmedian(shares) > 1 else shares
    if len(wrong := shares[~((shares > 0) & (shares < 1))]):
        raise InputError(
            f"{table.name}: {column!r} must hold shares between 0 and 1, or percentages, in every "
            f"row; one is {'blank' if np.isnan(wrong[0]) else format(wrong[0], '.0%')}."
        )
    totals, notes = pd.DataFrame({"share": shares}), []
    for name, key in keys.items():
        labels = table.labels(key)
        levels = list(prepared.population[name].cat.categories)
        same = same_labels(list(labels.categories), levels, name)
        if not same:
            raise InputError(f"{table.name}: {key!r} has none of the levels {listed(levels, 3)}.")
        if spare := [label for label in labels.categories if label not in same]:
            notes.append(f"{table.name}: not in the population, so unused: {listed(spare)}.")
        totals[name] = pd.Series(labels).astype(str).map(same)
    return totals.dropna(), notes
