"""Who stands where: a table with a row a candidate, as the answers open to each cell."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mrp_core.errors import InputError, listed
from mrp_core.model.columns import Columns, cross, find_rows, name_rows, read_column
from mrp_data.files.labels import label_key


def by_category(
    frame: pd.DataFrame, where: list[str], categories: Sequence[str], table: str
) -> tuple[Columns, np.ndarray, np.ndarray]:
    """The places of a long table, and each row's place and answer."""
    keys = {name: read_column(frame, name, table) for name in where}
    place, examples = cross(keys.values(), len(frame))
    answer = np.zeros(len(frame), int)
    if categories:
        named = read_column(frame, "category", table)
        if (positions := named.levels.positions_in(categories)).min(initial=0) < 0:
            unknown = listed(np.array(named.levels.labels)[positions < 0])
            raise InputError(
                f"The {table} has {unknown}; the answers are {listed(categories, 20)}."
            )
        answer = positions[named.codes]
    return {name: key.take(examples) for name, key in keys.items()}, place, answer


def stands(
    standing: pd.DataFrame, categories: Sequence[str], columns: Columns, rows: int
) -> np.ndarray:
    """`[row, answer]`: whether each party has a candidate where each row of `columns` lies."""
    table = "table of who stands"
    if not categories:
        raise InputError(f"A {table} needs a choice among parties: use family='unordered'.")
    if not (where := [name for name in standing if name in columns and name != "category"]):
        raise InputError(
            f"The {table} has {listed(standing)}, and none is a column of the model. "
            "Name its areas as the survey does, and add them to the formula."
        )
    for name in standing.columns.intersection(["stands", "votes"]):
        standing = standing[~standing[name].astype(str).map(label_key).isin(["0", "no", "n"])]
    places, place, answer = by_category(standing, where, categories, table)
    if nowhere := [name for at, name in enumerate(categories) if at not in answer]:
        raise InputError(
            f"The {table} never has {listed(nowhere)}. Add a row for each area where that answer "
            "is open, or leave out those who gave it."
        )
    if len(lacking := np.flatnonzero((found := find_rows(columns, rows, places)) < 0)):
        areas = name_rows({name: columns[name] for name in where}, lacking)
        raise InputError(f"The {table} has no candidate in {areas}.")
    is_open = np.zeros((place.max() + 1, len(categories)), bool)
    is_open[place, answer] = True
    return is_open[found]
