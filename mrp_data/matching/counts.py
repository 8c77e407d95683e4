"""Tables of counts: which column counts, which rows are only totals, and margins by area."""

import re

import numpy as np
import pandas as pd

from mrp_core.errors import InputError, Remedy, listed
from mrp_data.files.labels import is_total, label_key
from mrp_data.files.limits import check_limit
from mrp_data.files.table import Table

_ALL = re.compile(r"(all|both|total|sum)\b|$", re.IGNORECASE)
_COUNT_NAMES = ("n", "count", "population", "pop", "freq", "people", "total", "share", "percent")


def count_column(table: Table, name: str | None = None) -> str:
    """The named column, or else the one that plainly holds the counts."""
    if name:
        return table.column(name)
    if found := next(filter(None, map(table.find, _COUNT_NAMES)), None):
        return found
    numeric = [column for column in table.columns if table.is_numeric(column)]
    if len(numeric) != 1:
        raise InputError(f"Say which column of {table.name} holds the counts.", Remedy("count"))
    return numeric[0]


def counted_rows(table: Table, count: str) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """The rows that are not totals of other rows, with their counts."""
    counts = table.numbers(count, are_counts=True)
    columns = {c: table.labels(c) for c in table.label_columns() if c != count}
    totals = np.zeros(table.rows, dtype=bool)
    for labels in columns.values():
        names = ["", *labels.categories]
        sums = np.bincount(labels.codes.astype(int) + 1, np.nan_to_num(counts), len(names))
        # "All ages", or a blank, is a total if it adds up; "All other" does not.
        halves = np.isclose(2 * sums, np.nansum(counts), rtol=0.002)
        for code, label in enumerate(names if len(names) > 2 else [], -1):
            if is_total(label) or (halves[code + 1] and _ALL.match(label)):
                totals |= labels.codes == code
    if np.isclose(counts[-1], np.nansum(counts[:-1][~totals[:-1]]), rtol=1e-4):
        # A row for the whole country, whatever it is called, leaves the other columns blank.
        totals[-1] |= any((c.codes[:-1] >= 0).all() and c.codes[-1] < 0 for c in columns.values())
    if (wrong := ~totals & ~(counts >= 0)).any():
        row = wrong.argmax()
        cell = listed(labels[row] for labels in columns.values() if labels.codes[row] >= 0)
        problem = "blank" if np.isnan(counts[row]) else f"negative ({counts[row]:g})"
        raise InputError(f"{table.name}: the count {count!r} is {problem} in the row for {cell}.")
    if totals.all():
        raise InputError(f"{table.name} has only totals, and no rows for separate groups.")
    notes = [f"{table.name}: rows of totals left out: {totals.sum():,}."] if totals.any() else []
    return np.flatnonzero(~totals), counts[~totals], [*table.notes, *notes]


def margin_tables(table: Table, count: str, area: str) -> tuple[dict[str, pd.DataFrame], list[str]]:
    """Each variable's areas x levels counts, from long rows or from a column for each variable."""
    rows, counts, notes = counted_rows(table, count)
    areas = table.labels(area)[rows].as_unordered()
    if areas.isna().any():
        raise InputError(f"{table.name}: a row has no {area!r}.")
    if (variable := table.find("variable")) and (level := table.find("level")):
        names, levels = table.labels(variable)[rows], table.labels(level)[rows]
        if names.isna().any() or levels.isna().any():
            raise InputError(f"{table.name}: a row has no {variable!r} or no {level!r}.")
        columns = {name: pd.Series(levels).where(names == name) for name in names.unique()}
    else:
        others = [column for column in table.label_columns() if column not in (area, count)]
        columns = {column: pd.Series(table.labels(column)[rows]) for column in others}
    if not columns:
        raise InputError(f"{table.name} needs the columns: area, variable, level and count.")
    margins = {}
    for name in sorted(columns, key=label_key):
        size = len(areas.categories) * float(columns[name].nunique())
        check_limit(f"{table.name}: {name!r}", size, "cells")
        sums = (
            pd.Series(counts).groupby([areas, columns[name].array], observed=True).sum().unstack()
        )
        margins[name] = sums.set_axis(sums.index.astype(str)).set_axis(
            sums.columns.astype(str), axis=1
        )
    return margins, notes


def area_sizes(table: Table, count: str, area: str) -> Table:
    """One cell an area, for the margins to split."""
    margins, _ = margin_tables(table, count, area)
    sizes = pd.DataFrame({name: margin.sum(axis=1) for name, margin in margins.items()})
    are_shares = [
        any(np.allclose(sizes[name].dropna(), whole, rtol=0.03) for whole in (1, 100))
        for name in sizes
    ]
    if all(are_shares) and len(sizes) > 1:
        raise InputError(
            f"{table.name} has only shares. Give one variable as numbers of people, so that the "
            "size of each area is known."
        )
    people = sizes.loc[:, [not shares or all(are_shares) for shares in are_shares]]
    if (uneven := people.max(axis=1) > 1.1 * people.min(axis=1)).any():
        row = people[uneven].iloc[0]
        raise InputError(
            f"{table.name}: in {row.name!r}, {row.idxmax()!r} adds up to {row.max():,.0f} people "
            f"and {row.idxmin()!r} to {row.min():,.0f}. Margins must count the same people."
        )
    frame = pd.DataFrame({area: sizes.index, count: people.mean(axis=1).fillna(0).to_numpy()})
    return Table.from_frame(frame, table.name)
