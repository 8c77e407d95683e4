"""A user's table. A column becomes labels or numbers only when it is used, so width is free."""

import difflib
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from mrp_core.errors import InputError, listed
from mrp_data.files.labels import is_blank, is_total, label_key, natural_order, parse_numbers, tidy
from mrp_data.files.limits import LIMITS, check_limit, check_shape

_FIRST_COLUMNS = 40


@dataclass(frozen=True)
class Codebook:
    """What an SPSS or Stata file says of one column."""

    question: str = ""
    value_labels: Mapping[Any, str] = field(default_factory=dict)
    missing_ranges: tuple[tuple[Any, Any], ...] = ()

    def is_missing(self, code: Any) -> bool:
        if isinstance(code, str):
            return (code, code) in self.missing_ranges
        return any(not isinstance(lo, str) and lo <= code <= hi for lo, hi in self.missing_ranges)


@dataclass(eq=False, repr=False)
class Table:
    name: str
    columns: list[str]
    rows: int
    fetch: Callable[[list[str]], Mapping[str, Any]]
    codebooks: Mapping[str, Codebook] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)  # what was skipped in reading it
    decimal_comma_is_likely: bool = False
    _raw: dict[str, pd.Categorical] = field(default_factory=dict)
    _labels: dict[str, pd.Categorical] = field(default_factory=dict)
    _readings: dict[str, tuple[np.ndarray, np.ndarray]] = field(default_factory=dict)

    @classmethod
    def from_frame(cls, frame: pd.DataFrame, name: str) -> "Table":
        """Wrap a DataFrame, less its empty rows and a total row at its foot."""
        check_shape(name, *frame.shape)
        frame = frame.set_axis(distinct_names(frame.columns), axis=1).reset_index(drop=True)
        notes = []
        if len(empty := _empty_rows(frame)):
            frame = frame.drop(index=empty).reset_index(drop=True)
            notes.append(f"{name}: empty rows skipped: {len(empty):,}.")
        if frame.empty:
            raise InputError(f"{name} has no rows of data.")
        if any(_ends_in_total(column) for _, column in frame.items()):
            frame = frame.iloc[:-1]
            notes.append(f"{name}: the total row at its foot is left out.")
        return cls(
            name, list(frame), len(frame), lambda names: {n: frame[n] for n in names}, notes=notes
        )

    @classmethod
    def from_reader(
        cls, read: Callable[[list[str]], pd.DataFrame], columns: list[str], name: str
    ) -> "Table":
        """As `from_frame`, reading most columns of a wide table only when they are used."""
        frame = read([*columns[:-1][:_FIRST_COLUMNS], columns[-1]])
        if frame.shape[1] < len(columns) and len(_empty_rows(frame)):
            frame = read(columns)  # only all of its columns can show that a row is empty
        first = cls.from_frame(frame, name)

        def fetch(wanted: list[str]) -> dict[str, Any]:
            unread = [column for column in wanted if column not in frame]
            later = dict(read(unread).iloc[: first.rows].items()) if unread else {}
            return {**first.fetch([column for column in wanted if column in frame]), **later}

        return cls(name, columns, first.rows, fetch, notes=first.notes)

    def find(self, name: str) -> str | None:
        """The column with this name, or else the only one with it in another case or spacing."""
        return find_name(name, self.columns)

    def column(self, name: str) -> str:
        """As `find`, for a column that must be there."""
        if (found := self.find(name)) is not None:
            return found
        nearest = difflib.get_close_matches(name, self.columns, n=len(self.columns), cutoff=0)
        message = f"{self.name} has no column {name!r}; it has {listed(nearest, 8)}."
        raise InputError(" ".join([message, *self.notes]))

    def codebook(self, column: str) -> Codebook:
        return self.codebooks.get(column, Codebook())

    def load(self, columns: Iterable[str]) -> None:
        """Fetch columns together: a wide file is read through once for each fetch."""
        if wanted := [name for name in dict.fromkeys(columns) if name not in self._raw]:
            self._raw.update({c: self._coded(c, raw) for c, raw in self.fetch(wanted).items()})

    def labels(self, column: str) -> pd.Categorical:
        """A column as text, with one spelling for each label, in the file's order of codes."""
        if column not in self._labels:
            check_limit(f"{self.name}: {column!r}", self.level_count(column), "levels")
            self._labels[column] = self._as_labels(column)
        return self._labels[column]

    def positions(self, column: str) -> np.ndarray:
        """Each row's place among the column's distinct values: -1 for a blank."""
        return self._stored(column).codes.astype(np.int32)

    def level_count(self, column: str) -> int:
        return len(self._stored(column).categories)

    def label_columns(self) -> list[str]:
        """The columns with few enough values to be read as labels."""
        self.load(self.columns)
        return [c for c in self.columns if 0 < self.level_count(c) <= LIMITS["levels"]]

    def missing_labels(self, column: str) -> set[str]:
        """The keys of the labels that the file itself declares to be missing."""
        book = self.codebook(column)
        values = self._stored(column).categories if book.missing_ranges else []
        return {label_key(tidy(book.value_labels.get(v, v))) for v in values if book.is_missing(v)}

    def numbers(self, column: str, *, are_counts: bool = False) -> np.ndarray:
        """A column as numbers, with NaN for a blank or a missing code."""
        positions, values = self.positions(column), self._stored(column).categories
        if pd.api.types.is_numeric_dtype(values):
            numbers = values.to_numpy(dtype=float)
        else:
            numbers = self._parsed(column, values.astype(str), are_counts)
        if np.isinf(numbers).any():
            raise InputError(f"{self.name}: {column!r} holds a number that is infinite.")
        if (book := self.codebook(column)).missing_ranges:
            numbers = np.where([book.is_missing(value) for value in values], np.nan, numbers)
        return np.append(numbers, np.nan)[positions]

    def is_numeric(self, column: str) -> bool:
        """Whether most values are numbers, so that a stray word is an error and not a level."""
        positions, values = self.positions(column), self._stored(column).categories
        if pd.api.types.is_numeric_dtype(values):
            return len(values) > 0
        texts = values.astype(str)
        rows = np.bincount(positions + 1)[1:]
        is_number = ~np.isnan(np.fmax(*self._as_numbers(column)))
        is_word = [not is_blank(text) for text in texts[~is_number]]
        return bool(rows[is_number].sum() > rows[~is_number][is_word].sum())

    def to_frame(self) -> pd.DataFrame:
        """Every column, as numbers or as a Categorical of labels; missing codes become blanks."""
        self.load(self.columns)
        frame = pd.DataFrame({column: self._typed(column) for column in self.columns})
        frame.attrs["questions"] = {c: b.question for c, b in self.codebooks.items() if b.question}
        return frame

    def _as_labels(self, column: str) -> pd.Categorical:
        positions, stored = self.positions(column), self._stored(column)
        named = self.codebook(column).value_labels
        texts = [tidy(named.get(value, value)) for value in stored.categories]
        keys = [label_key(text) for text in texts]
        spelling: dict[str, str] = {}
        for commonest in np.argsort(-np.bincount(positions + 1)[1:], kind="stable"):
            spelling.setdefault(keys[commonest], texts[commonest])
        texts = [spelling[key] for key in keys]
        levels = [text for text in dict.fromkeys(texts) if text]
        index = pd.Index(levels if stored.ordered else sorted(levels, key=natural_order), dtype=str)
        codes = np.append(index.get_indexer(texts), -1)[positions]
        return pd.Categorical.from_codes(codes, index, ordered=stored.ordered)

    def _typed(self, column: str) -> np.ndarray | pd.Categorical:
        book, values = self.codebook(column), self._stored(column).categories
        named = any(code in values and not book.is_missing(code) for code in book.value_labels)
        padded = values.dtype == "str" and values.str.match(r"\s*0\d").any()
        if not named and not padded and self.is_numeric(column):
            with suppress(InputError):  # a column with any words in it keeps them all, as labels
                numbers = self.numbers(column)
                whole = (numbers == np.round(numbers)).all() and np.abs(numbers).max() < 2**53
                return numbers.astype(int) if whole else numbers
        labels, missing = self._as_labels(column), self.missing_labels(column)
        return labels.set_categories([c for c in labels.categories if label_key(c) not in missing])

    def _stored(self, column: str) -> pd.Categorical:
        """A column's values as the file has them."""
        self.load([column])
        return self._raw[column]

    def _coded(self, column: str, values: Any) -> pd.Categorical:
        raw = pd.Series(values)
        if isinstance(raw.dtype, pd.CategoricalDtype):
            return raw.array.remove_unused_categories()
        labelled = bool(self.codebook(column).value_labels)
        raw = raw.astype(str) if raw.dtype == object else raw
        positions, distinct = pd.factorize(raw, sort=labelled)
        return pd.Categorical.from_codes(positions, distinct, ordered=labelled)

    def _as_numbers(self, column: str) -> tuple[np.ndarray, np.ndarray]:
        if column not in self._readings:
            self._readings[column] = parse_numbers(self._stored(column).categories.astype(str))
        return self._readings[column]

    def _parsed(self, column: str, texts: pd.Index, are_counts: bool) -> np.ndarray:
        point, comma = self._as_numbers(column)
        unread = []
        for numbers in (point, comma):
            others = (texts[place] for place in np.flatnonzero(np.isnan(numbers)))
            unread.append(next((text for text in others if not is_blank(text)), None))
        if None not in unread:
            neither = (t for t in texts[np.isnan(point) & np.isnan(comma)] if not is_blank(t))
            culprit = listed([next(neither, unread[0])])
            raise InputError(f"{self.name}: {column!r} holds {culprit}, which is not a number.")
        differ = np.abs(point - comma) > 0
        if unread != [None, None] or not differ.any():
            return point if unread[0] is None else comma
        # Every separator has three digits after it, so it may mark decimals or thousands.
        is_mixed = are_counts and (point[~differ] > 0).any()
        keeps_zeros = texts[differ].str.endswith("0").any()
        if are_counts and (keeps_zeros if is_mixed else self.decimal_comma_is_likely):
            return np.fmax(point, comma)
        if self.decimal_comma_is_likely or (is_mixed and (comma > point).any()):
            raise InputError(
                f"{self.name}: {listed(texts[differ][:1])} in {column!r} could be a decimal or "
                "thousands. Save the file without thousands separators, or round the numbers."
            )
        return point


def find_name(name: str, names: Iterable[str]) -> str | None:
    same = [other for other in names if label_key(other) == label_key(name)]
    return name if name in same else same[0] if len(same) == 1 else None


def distinct_names(header: Iterable[object]) -> list[str]:
    """Column names. A blank or repeated one gets its position, so that none is picked blind."""
    names = [tidy(name) for name in header]
    uses = Counter(names)
    return [
        name if name and uses[name] == 1 else f"{name} (column {position})".strip()
        for position, name in enumerate(names, 1)
    ]


def _empty_rows(frame: pd.DataFrame) -> np.ndarray:
    rows = np.arange(len(frame))
    for _, column in frame.items():
        values = column.iloc[rows]
        empty = values.isna()
        if not pd.api.types.is_numeric_dtype(values):
            empty |= values.astype(str).str.strip() == ""
        if not len(rows := rows[empty.to_numpy()]):
            break
    return rows


def _ends_in_total(column: pd.Series) -> bool:
    last = column.iloc[-1]
    return isinstance(last, str) and is_total(last) and (column == last).sum() == 1 < len(column)
