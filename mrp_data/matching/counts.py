"""Tables of counts: which column counts, which ones name the cells, and which rows are cells."""

import re
from collections.abc import Iterable, Mapping, Set
from contextlib import suppress

import numpy as np
import pandas as pd

from mrp_core.errors import InputError, Remedy, listed
from mrp_data.files.labels import as_number, label_key
from mrp_data.files.table import Table
from mrp_data.matching.bands import named_levels
from mrp_data.matching.choices import Match
from mrp_data.matching.names import find_variable, same_labels
from mrp_data.matching.subtotals import ROUNDING, subtotal_rows

ONE_EACH = "1"  # in place of a column of counts, for a list of a population's members
PEOPLE_WORDS = {"population", "pop", "people", "persons", "adults"}
PEOPLE_WORDS |= {"n", "count", "freq", "total", "obs", "value"}
SHARE_WORDS = {"share", "percent", "percentage", "pct", "proportion", "prop", "%"}
_WEIGHTED = re.compile(r"(?i)(?<!er)weight|wgt|wt\d*(\b|_)|gewicht|pond[eé]r")
_SUMMARY_WORDS = {"mean", "median", "average", "avg", "rate", "ratio", "index", "per", "density"}
_GOES_WITH = 0.5  # a rank correlation with the counts, which a cell's mean or rate seldom has
# Long tables give these measures rows of their own, beside the rows that count people.
_NOT_COUNTS = re.compile(
    r"margins? of error|moe|standard error|(lower|upper) (bound|limit)|confidence.*"
    r"|share|percent(age)?|pct|proportion|%|prozent|anteil|pourcentage|porcentaje"
)


def words_of(name: str) -> set[str]:
    return set(re.findall(r"[^\W_]+|%", label_key(name)))


def has_only(name: str, words: Set[str]) -> bool:
    """Whether a name is made of some of these words, and no others."""
    return bool(own := words_of(name)) and own <= words


def count_like(table: Table) -> list[str]:
    """The numeric columns that are named as counts or shares, or else the only numeric one."""
    named = [c for c in table.columns if has_only(c, PEOPLE_WORDS | SHARE_WORDS)]
    if named := list(filter(table.is_numeric, named)):
        return named
    table.load(table.columns)
    numeric = list(filter(table.is_numeric, table.columns))
    return numeric if len(numeric) == 1 else []


def count_column(table: Table, areas: pd.Categorical) -> str:
    """The column that plainly holds the counts. Any doubt is put to the user."""
    named = count_like(table)
    numeric = [column for column in table.columns if table.is_numeric(column)]
    varying = [c for c in numeric if not is_constant_within(table.positions(c), areas.codes)]
    candidates = [column for column in named if column in varying]
    if not candidates:
        # A number that is the same throughout each area may be the size of the whole area.
        sizes = [table.numbers(column, are_counts=True) for column in named]
        candidates = [c for c in varying if _splits_areas(table, c, sizes, areas.codes)]
        texts = pd.DataFrame({c: table.positions(c) for c in table.columns if c not in varying})
        are_keys = texts.duplicated().any() and all(_is_variable(table, c, areas) for c in varying)
        candidates = candidates or (named if are_keys or not varying else [])
    elif len(candidates) == 1:
        candidates += _rival_counts(table, candidates[0], varying, areas)
    if len(candidates) > 1:
        counts = pd.DataFrame({c: table.numbers(c, are_counts=True) for c in candidates})
        shares = counts / counts.groupby(areas.codes).transform("sum")
        people = [c for c in candidates if not words_of(c) & SHARE_WORDS]
        are_alike = (shares.max(axis=1) - shares.min(axis=1)).max() < 0.006
        if are_alike and counts[people].nunique(axis=1).max() <= 1:
            candidates = (people or candidates)[:1]
    if len(candidates) != 1:
        among = f": {listed(numeric, 8)}" if numeric else ""
        raise InputError(
            f"Say which column of {table.name} holds the counts{among}; or {ONE_EACH}, if each row "
            "is one member. If each column is a level, name them like 'tenure: Owner'.",
            Remedy("count"),
        )
    return candidates[0]


def _rival_counts(table: Table, count: str, varying: list[str], areas: pd.Categorical) -> list[str]:
    """Cells made from a sample have its `n` beside a weighted count, which may have any name."""
    known, rivals = pd.Series(table.numbers(count, are_counts=True)), []

    def shares(counts: pd.Series) -> pd.Series:
        return counts / counts.groupby(areas.codes).transform("sum")

    for column in (c for c in varying if c != count and not words_of(c) & _SUMMARY_WORDS):
        with suppress(InputError):  # a column that has words in it
            if _is_variable(table, column, areas):
                continue
            other = pd.Series(table.numbers(column, are_counts=True))
            is_named = words_of(column) & {*PEOPLE_WORDS, "estimate", "est"}
            is_larger = other.sum() > known.sum()
            is_people = is_larger and (is_named or other.corr(known, "spearman") > _GOES_WITH)
            differs = (shares(other) - shares(known)).abs().max() > ROUNDING
            if differs and (is_people or _WEIGHTED.search(column)):
                rivals.append(column)
    return rivals


def variable_columns(table: Table, count: str, areas: pd.Categorical) -> list[str]:
    """The columns that split areas into cells: no predictor, share or margin of error."""
    others = {count, *count_like(table)}
    return [
        column
        for column in table.label_columns()
        if column not in others
        and not is_constant_within(table.positions(column), areas.codes)
        and _is_variable(table, column, areas)
    ]


def counted_rows(
    where: str, columns: pd.DataFrame, counts: np.ndarray, matches: Mapping[str, Match]
) -> tuple[np.ndarray, list[str]]:
    """The rows that are neither dropped nor totals. The first of the `columns` is the area."""
    kept, notes, wanted = np.ones(len(counts), dtype=bool), [], set()
    for name, labels in columns.items():
        choice, levels = choice_for(str(name), matches), list(labels.cat.categories)
        wanted |= set(same_labels(choice.estimate, levels, str(name)).values())
        if dropped := named_levels(choice.drop, levels, str(name)):
            kept &= ~labels.isin(dropped).to_numpy()
            notes.append(f"{where}: dropped by choice, where {name!r} is {listed(dropped, 12)}.")
        others = [x for x in levels if _NOT_COUNTS.fullmatch(label_key(x)) and x not in wanted]
        if others and len(others) == len(levels) - 1 and name != columns.columns[0]:
            kept &= ~labels.isin(others).to_numpy()
            notes.append(f"{where}: rows are left out where {name!r} is {listed(others)}.")
    if np.isclose(counts[-1], np.nansum(counts[:-1]), rtol=1e-4):
        # A row for the whole country, whatever it is called, leaves the other columns blank.
        kept[-1] &= not (columns.iloc[-1].isna() & columns.iloc[:-1].notna().all()).any()
    if notes:  # a total may include what is dropped
        with suppress(InputError):  # the drop may be what mends an overlap
            kept &= ~subtotal_rows(where, columns, counts, wanted)[0]
    rows = np.flatnonzero(kept)
    totals, found = subtotal_rows(where, columns.iloc[rows], counts[rows], wanted)
    if not len(rows := rows[~totals]):
        raise InputError(f"{where} has no rows for separate groups.")
    if len(wrong := rows[~(counts[rows] >= 0)]):
        count, cell = counts[wrong[0]], listed(columns.iloc[wrong[0]].dropna())
        problem = "blank" if np.isnan(count) else f"negative ({count:g})"
        raise InputError(f"{where}: the count is {problem} in the row for {cell}.")
    return rows, notes + found


def choice_for(variable: str, matches: Mapping[str, Match]) -> Match:
    name = find_variable(variable, matches)
    return matches[name] if name else Match()


def are_shares(name: str, counts: np.ndarray, areas: np.ndarray) -> bool:
    """Whether counts are shares of each area. Whole numbers that add up to 100 may be people."""
    if not ((counts % 1).any() or words_of(name) & SHARE_WORDS):
        return False
    # The usual area decides, since a row may be missing from some.
    return is_whole([pd.Series(counts).groupby(areas).sum().quantile(0.5, "higher")])


def is_constant_within(values: np.ndarray, groups: np.ndarray) -> bool:
    example = np.zeros(int(groups.max()) + 2, dtype=int)
    example[groups] = values
    return bool((example[groups] == values).all())


def is_whole(sums: Iterable[float]) -> bool:
    """Whether every sum is 1, or every one 100, but for rounding."""
    return any(np.allclose(list(sums), whole, rtol=0.03) for whole in (1, 100))


def _splits_areas(table: Table, column: str, sizes: list[np.ndarray], areas: np.ndarray) -> bool:
    """Whether in each area a column adds up to the whole, as a share or as one of the `sizes`."""
    counts = table.numbers(column, are_counts=True)
    sums = pd.Series(counts).groupby(areas).transform("sum")
    return are_shares(column, counts, areas) or any(np.allclose(sums, s, rtol=0.01) for s in sizes)


def _is_variable(table: Table, column: str, areas: pd.Categorical) -> bool:
    """Numbers are levels if the same few come round in every area, and are not fractions of it."""
    if not table.is_numeric(column):
        return True
    if table.level_count(column) > np.bincount(areas.codes.astype(int) + 1).max():
        return False
    return all((as_number(label) or 0) % 0.5 == 0 for label in table.labels(column).categories)
