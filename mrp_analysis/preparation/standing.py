"""A table of who stands where."""

import numpy as np
import pandas as pd

from mrp_analysis.preparation.answer_tables import (
    VALUES,
    answer_columns,
    in_answers,
    read_layout,
    stack,
    value_column,
)
from mrp_analysis.preparation.prepare import Prepared
from mrp_core.errors import InputError
from mrp_data.files.table import Table
from mrp_data.meaning.words import yes_answers


def read_standing(table: Table, prepared: Prepared, notes: list[str]) -> pd.DataFrame:
    """A row a candidate, from such a table or from one of votes, where none means no candidate."""
    if not prepared.recipe.question.has_categories:
        raise InputError(f"{table.name} says who stands, which needs a choice among all parties.")
    layout = read_layout(table, prepared, notes)
    if layout.places.columns.empty or not (layout.answer or layout.others):
        raise InputError(f"{table.name} needs a column of areas, and one named 'category'.")
    if layout.answer:
        value = value_column(table, layout.others, ("stands", *VALUES))
        stands = _stands(table, value) if value else np.ones(table.rows)
        rows = layout.places.assign(category=table.labels(layout.answer), value=stands)
    else:
        rows = stack({c: _stands(table, c) for c in answer_columns(table, prepared)}, layout)
    rows = in_answers(rows[rows.pop("value") > 0], table, prepared, notes)
    return rows.dropna().drop_duplicates()


def _stands(table: Table, column: str) -> np.ndarray:
    """Votes, or else yes and no."""
    if table.is_numeric(column):
        return table.numbers(column, are_counts=True)
    labels = table.labels(column)
    if (yes := yes_answers(list(labels.categories))) is None:
        raise InputError(f"{table.name}: {column!r} must say yes or no, or hold votes.")
    return labels.isin(yes).astype(float)
