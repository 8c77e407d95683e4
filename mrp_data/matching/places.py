"""Which column of a table names the areas, and which other column completes their names."""

import math
import re
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from mrp_core.errors import InputError
from mrp_data.files.labels import as_band, as_number
from mrp_data.files.table import Table, find_name
from mrp_data.matching.names import find_column, is_demographic
from mrp_data.matching.wordings import kind_of
from mrp_data.meaning.words import is_place

MOST_GROUPS = 200  # levels of a variable that describes people
# Kinds of place, from the largest down.
_PLACES = (
    r"country|region",
    r"state|province|canton|area",
    r"county|district|constituency|seat|fips|^cd$",
    r"municip\w*|city|borough",
    r"ward|tract|precinct",
)


def area_column(
    table: Table, counts: Collection[str], name: str | None = None, by: Sequence[str] = ()
) -> str:
    """The named column, or else the finest one that is most like a place."""
    if name:
        return find_column(table, name) or table.column(name)
    columns = [column for column in table.label_columns() if column not in counts]
    if not columns:
        raise InputError(f"{table.name} has only counts: it needs a column of areas or groups.")

    def likelihood(column: str) -> tuple[int, ...]:
        labels = table.labels(column).categories
        numbers = [number for number in map(as_number, labels) if number is not None]
        is_bare = any(re.fullmatch(kind, column.lower()) for kind in _PLACES)  # as wards 1.1, 1.2
        is_label = len(labels) > 0 and (is_bare or not any(number % 1 for number in numbers))
        if is_place(column):
            # With a larger kind of place beside it, few names may be many areas.
            is_within = any(0 < _fineness(other) < _fineness(column) for other in table.columns)
            is_fine = is_bare and _fineness(column) > 2 and is_within
            return is_label, 2, is_fine, len(labels), _fineness(column)
        is_other = describes_people(column, list(labels)) or column.lower() in ("variable", "level")
        return is_label, not is_other, find_name(column, by) is not None, not numbers, len(labels)

    area = max(columns, key=likelihood)
    labels = table.labels(area)
    are_margins = (
        area.lower() in ("variable", "level") and table.find("variable") and table.find("level")
    )
    is_one_margin = describes_people(area, list(labels.categories)) and labels.isna().sum() > 1
    if are_margins or is_one_margin:
        raise InputError(
            f"{table.name} has margins but no column of areas. If they are of one place, add a "
            "column with its name in every row."
        )
    return area


def describes_people(name: str, labels: Sequence[str]) -> bool:
    """Whether a column's name or labels show that it holds no places."""
    ranges = [band for band in map(as_band, labels[:MOST_GROUPS]) if band and band.low < band.high]
    is_banded = len(ranges) > len(labels) / 2 or any(band.high == math.inf for band in ranges)
    return not is_place(name) and (is_demographic(name) or is_banded or kind_of(labels) is not None)


def outer_place(name: str, columns: pd.DataFrame) -> str | None:
    """The column without which a place's names are ambiguous, as counties' are without states."""
    places, parts = columns[name].nunique(), {}
    for other in columns.columns.drop(name):
        if is_place(other):
            may_be_outer = _fineness(other) < _fineness(name)
        else:  # it may hold places if it comes first, and most names are in just one of them
            may_be_outer = (
                columns.columns.get_loc(other) < columns.columns.get_loc(name)
                and not describes_people(other, list(columns[other].cat.categories))
                and not all(map(as_number, columns[other].cat.categories[:2]))
            )
        if may_be_outer:
            names = columns[[name, other]].dropna().drop_duplicates()[name]
            are_single = (~names.duplicated(keep=False)).sum() >= 0.75 * places
            if len(names) > places and (is_place(other) or are_single):
                parts[other] = is_place(other), len(names)
    return max(parts, key=parts.__getitem__, default=None)


def qualified(names: pd.Categorical, outers: pd.Categorical) -> pd.Categorical:
    """Each name with the place that it is in: 'Washington, OR'."""
    known, width = (names.codes >= 0) & (outers.codes >= 0), len(outers.categories)
    pairs = names.codes.astype(int) * width + outers.codes
    distinct = np.unique(pairs[known])
    labels = [f"{names.categories[p // width]}, {outers.categories[p % width]}" for p in distinct]
    codes = np.where(known, np.searchsorted(distinct, pairs), -1)
    return pd.Categorical.from_codes(codes, pd.Index(labels, dtype=str))


def _fineness(name: str) -> int:
    """0 for a name that is no kind of place. A `state_fips` is a state, as is any unranked kind."""
    ranks = (rank for rank, kind in enumerate(_PLACES, 1) if re.search(kind, name.lower()))
    return next(ranks, 2) if is_place(name) else 0
