"""A table's columns as integer codes, so that levels are matched by label and by nothing else."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from mrp_core.errors import InputError, listed
from mrp_core.model.labels import label_of, level_key

_GLANCE = 29  # speed only: one row in this many usually shows that two columns are unrelated


def _labels(values: list[Any]) -> list[str]:
    return [value if type(value) is str else label_of(value) for value in values]


@dataclass(frozen=True, eq=False)
class Levels:
    """The distinct values of one column of one table."""

    name: str
    table: str
    values: list[Any]
    is_categorical: bool = False
    ranks: np.ndarray | None = None
    """Each level's place in the order that an ordered Categorical declares."""
    declared: tuple[Any, ...] = ()
    """All the categories of such a one, whether or not they occur."""

    @cached_property
    def labels(self) -> list[str]:
        return _labels(self.values)

    @property
    def are_few(self) -> bool:
        """Whether they are as a demographic's are, each with many respondents."""
        return len(self.values) <= 10

    @cached_property
    def keys(self) -> list[str]:
        return list(map(level_key, self.labels))

    @cached_property
    def numbers(self) -> np.ndarray:
        """Each level as a number, or NaN where it is none."""
        try:
            return np.array(self.values, dtype=float)
        except TypeError, ValueError:
            return pd.to_numeric(pd.Series(self.labels), errors="coerce").to_numpy(float)

    def finite_numbers(self) -> np.ndarray:
        wrong = np.flatnonzero(~(np.abs(self.numbers) < 1e150))
        if len(wrong):
            raise InputError(
                f"Column {self.name!r} of the {self.table} must hold numbers, but has "
                f"{listed(self.values[level] for level in wrong)}."
            )
        return self.numbers

    def besides(self, others: Levels) -> list[str]:
        """The labels that `others` lacks."""
        return list(compress(self.labels, self.positions_in(others.labels) < 0))

    def positions_in(self, labels: Iterable[str]) -> np.ndarray:
        """Where each level stands among `labels`, or -1."""
        if labels == self.labels:
            return np.arange(len(self.labels))
        position = {level_key(label): at for at, label in enumerate(labels)}
        return np.array([position.get(key, -1) for key in self.keys], dtype=np.int64)


@dataclass(frozen=True, eq=False)
class Column:
    codes: np.ndarray
    levels: Levels

    def take(self, rows: np.ndarray) -> Column:
        return Column(self.codes.take(rows), self.levels)

    def numbers(self) -> np.ndarray:
        return self.levels.finite_numbers()[self.codes]

    def values(self) -> list[Any]:
        return [self.levels.values[code] for code in self.codes.tolist()]

    def series(self) -> pd.Categorical:
        levels = self.levels
        series = pd.Categorical.from_codes(self.codes, pd.Index(levels.values, dtype=object))
        if levels.ranks is None:
            return series
        return series.reorder_categories(series.categories[levels.ranks.argsort()], ordered=True)


Columns = dict[str, Column]


def check_tables(**tables: object) -> None:
    for name, table in tables.items():
        if table is not None and not isinstance(table, pd.DataFrame):
            raise InputError(f"`{name}` must be a pandas DataFrame, not {type(table).__name__}.")


class FixedTable(pd.DataFrame):
    """A table that no user holds and nothing changes, so that many fits read its columns once."""

    @cached_property
    def readings(self) -> dict[tuple[str, ...], Any]:
        return {}


type _Reader[Reading] = Callable[[pd.DataFrame, str, str], Reading]


def _once_if_fixed[Reading](reader: _Reader[Reading]) -> _Reader[Reading]:
    def read(frame: pd.DataFrame, name: str, table: str) -> Reading:
        readings = frame.readings if isinstance(frame, FixedTable) else {}
        if (key := (reader.__name__, name, table)) not in readings:
            readings[key] = reader(frame, name, table)
        return readings[key]

    return read


@_once_if_fixed
def series_of(frame: pd.DataFrame, name: str, table: str) -> pd.Series:
    try:
        series = frame[name]
    except KeyError:
        has = listed(frame.columns, 12)
        raise InputError(f"The {table} has no column {name!r}; it has {has}.") from None
    if series.ndim > 1:
        raise InputError(f"The {table} has more than one column named {name!r}.")
    return series


@_once_if_fixed
def read_column(frame: pd.DataFrame, name: str, table: str) -> Column:
    return code_series(series_of(frame, name, table), name, table)


def code_series(series: pd.Series, name: str, table: str) -> Column:
    """Code a column by the levels that occur in it, sorted, whatever their order in the table."""
    array = series.array
    if isinstance(array, pd.Categorical):
        codes, kind = array.codes.astype(np.intp), array.dtype
        rows = np.zeros(len(kind.categories) + 1, bool)
        rows[codes] = True
        recode, levels = _category_levels(id(kind), kind, rows[:-1].tobytes(), name, table)
    else:
        codes, uniques = array.factorize()
        rows = np.bincount(codes + 1, minlength=len(uniques) + 1)[1:]
        recode, levels = _sort_levels(uniques, rows.tolist(), name, table)
    codes = recode.take(codes)
    if len(codes) and codes.min() < 0:
        blank = np.flatnonzero(codes < 0)
        raise InputError(
            f"Column {name!r} of the {table} is blank in {len(blank):,} of {len(codes):,} rows, "
            f"first in row {series.index[blank[0]]}. Fill these rows or leave them out."
        )
    return Column(codes, levels)


# A study reads the same categories thousands of times. Equal dtypes may list theirs in different
# orders, so the dtype's identity is part of the key.
@lru_cache(maxsize=64)
def _category_levels(
    identity: int, kind: pd.CategoricalDtype, occurs: bytes, name: str, table: str
) -> tuple[np.ndarray, Levels]:
    recode, levels = _sort_levels(kind.categories.array, list(occurs), name, table)
    if kind.ordered:
        ranks = np.unique(recode[recode >= 0], return_index=True)[1].argsort().argsort()
        levels = replace(levels, ranks=ranks, declared=tuple(kind.categories))
    return recode, replace(levels, is_categorical=True)


def _sort_levels(uniques: Any, rows: list[int], name: str, table: str) -> tuple[np.ndarray, Levels]:
    """Each value's place among the levels, and the levels. Blanks, and the last place, are -1."""
    values = list(uniques) if uniques.dtype.kind in "Mm" else uniques.to_numpy().tolist()
    keys = values if uniques.dtype.kind in "iufb" else list(map(level_key, _labels(values)))
    # Of several spellings, the commonest names the level.
    commonest_last = sorted(compress(range(len(keys)), rows), key=rows.__getitem__)
    value_of = {keys[at]: values[at] for at in commonest_last if keys[at] != ""}
    place_of = {key: place for place, key in enumerate(sorted(value_of))}
    recode = np.array([*(place_of.get(key, -1) for key in keys), -1], np.int64)
    return recode, Levels(name, table, [value_of[key] for key in place_of])


@_once_if_fixed
def read_amounts(frame: pd.DataFrame, name: str, table: str) -> np.ndarray:
    """A column of counts or weights: numbers, none blank and none negative."""
    series = series_of(frame, name, table)
    numeric = series if series.dtype.kind in "iufb" else pd.to_numeric(series, errors="coerce")
    amounts = numeric.to_numpy(dtype=float)
    wrong = np.flatnonzero(~((amounts >= 0) & (amounts < 1e100)))
    if len(wrong):
        value = series.iloc[wrong[0]]
        raise InputError(
            f"Column {name!r} of the {table} must hold numbers from zero up, but row "
            f"{series.index[wrong[0]]} is {'blank' if pd.isna(value) else repr(str(value))}."
        )
    return amounts


def cross(columns: Iterable[Column], rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Number the combinations that occur, in sorted order: each row's number, and a row of each."""
    return cross_codes([(column.codes, len(column.levels.values)) for column in columns], rows)


def cross_codes(coded: list[tuple[np.ndarray, int]], rows: int) -> tuple[np.ndarray, np.ndarray]:
    """As `cross`, for pairs of codes and their number of levels."""
    key, span = coded[0] if coded else (np.zeros(rows, dtype=np.int64), 1)
    for codes, levels in coded[1:]:
        if span * levels >= 2**62:
            key, examples = cross_codes([(key, span)], rows)
            span = len(examples)
        key = key * levels
        key += codes
        span *= levels
    if span > 64 * rows + 4096:
        _, examples, numbers = np.unique(key, return_index=True, return_inverse=True)
        return numbers, examples
    table: np.ndarray = np.full(span, -1, dtype=np.int32 if span > 4 * rows else np.int64)
    table[key] = np.arange(rows, dtype=table.dtype)
    (occurring,) = (table >= 0).nonzero()
    if len(occurring) == span:
        return key, table
    examples = table[occurring].astype(np.int64, copy=False)
    table[occurring] = np.arange(len(occurring))
    return table.take(key).astype(np.int64, copy=False), examples


def determines(key: Column, other: Column) -> bool:
    """Whether `other` has one value for each level of `key`, as region has for state."""
    value_of_level = np.empty(len(key.levels.values), np.int64)
    for step in (_GLANCE, 1) if len(key.codes) > 100 * _GLANCE else (1,):
        value_of_level[keys := key.codes[::step]] = values = other.codes[::step]
        if (value_of_level.take(keys) != values).any():
            return False
    return True


def find_rows(columns: Columns, rows: int, among: Columns) -> np.ndarray:
    """For each row of `columns`, the row of `among` that has the same labels, or -1."""
    if not among:
        return np.zeros(rows, np.int64)
    theirs, ours, sizes = [], [], []
    for name, known in among.items():
        theirs.append(known.codes + 1)
        ours.append(
            (columns[name].levels.positions_in(known.levels.labels) + 1)[columns[name].codes]
        )
        sizes.append(len(known.levels.values) + 1)
    their_keys, our_keys, span = theirs[0], ours[0], sizes[0]
    if len(among) > 1:
        coded = [
            (np.concatenate(both), size) for *both, size in zip(theirs, ours, sizes, strict=True)
        ]
        keys, examples = cross_codes(coded, len(their_keys) + rows)
        their_keys, our_keys, span = keys[: len(their_keys)], keys[len(their_keys) :], len(examples)
    row_of = np.full(span, -1)
    row_of[their_keys] = np.arange(len(their_keys))
    return row_of[our_keys]


def name_rows(columns: Columns, rows: np.ndarray, between: str = " ") -> str:
    labels = zip(*(column.take(rows).values() for column in columns.values()), strict=True)
    return listed(dict.fromkeys(between.join(map(label_of, each)) for each in labels)) or "everyone"
