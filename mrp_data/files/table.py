"""A user's table. A column becomes labels or numbers only when it is used, so width is free."""

import difflib
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from mrp_core.errors import InputError, listed
from mrp_data.files.codebook import Codebook
from mrp_data.files.labels import (
    as_number,
    is_blank,
    is_no_answer,
    is_total,
    label_key,
    natural_order,
    parse_numbers,
    tidy,
)
from mrp_data.files.limits import LIMITS, check_limit, check_shape
from mrp_data.files.values import are_codes, as_dates, choose_numbers

_FIRST_COLUMNS = 40


@dataclass(eq=False, repr=False)
class Table:
    name: str
    columns: list[str]
    rows: int
    fetch: Callable[[list[str]], Mapping[str, Any]]
    codebooks: Mapping[str, Codebook] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)  # what was skipped in reading it
    decimal_comma_is_likely: bool = False
    _codes: dict[str, dict[str, str]] = field(default_factory=dict)
    _raw: dict[str, pd.Categorical] = field(default_factory=dict)
    _labels: dict[str, pd.Categorical] = field(default_factory=dict)
    _readings: dict[str, tuple[np.ndarray, np.ndarray]] = field(default_factory=dict)

    @classmethod
    def from_frame(cls, frame: pd.DataFrame, name: str) -> Table:
        """Wrap a DataFrame, less its empty rows and a total row at its foot."""
        check_limit(name, frame.shape[1], "columns")
        frame = frame.set_axis(distinct_names(frame.columns), axis=1).reset_index(drop=True)
        about, frame.attrs = frame.attrs, {}  # pandas would copy them with every column
        notes = []
        if len(empty := _empty_rows(frame)):
            frame = frame.drop(index=empty).reset_index(drop=True)
            notes.append(f"{name}: empty rows skipped: {len(empty):,}.")
        if frame.empty:
            raise InputError(f"{name} has no rows of data.")
        if any(_ends_in_total(column) for _, column in frame.items()):
            frame = frame.iloc[:-1]
            notes.append(f"{name}: the total row at its foot is left out.")
        check_shape(name, *frame.shape)
        return cls(
            name,
            list(frame),
            len(frame),
            lambda columns: {column: frame[column] for column in columns},
            {column: Codebook(text) for column, text in about.get("questions", {}).items()},
            notes,
            _codes=about.get("codes", {}),
        )

    @classmethod
    def from_reader(
        cls, read: Callable[[list[str]], pd.DataFrame], columns: list[str], name: str
    ) -> Table:
        """As `from_frame`, reading most columns of a wide table only when they are used."""
        frame = read([*columns[:-1][:_FIRST_COLUMNS], columns[-1]])
        if frame.shape[1] < len(columns) and len(_empty_rows(frame)):
            frame = read(columns)  # only all of its columns can show that a row is empty
        first = cls.from_frame(frame, name)
        check_shape(name, first.rows, len(columns))

        def fetch(wanted: list[str]) -> dict[str, Any]:
            unread = [column for column in wanted if column not in frame]
            later = dict(read(unread).iloc[: first.rows].items()) if unread else {}
            return {**first.fetch([column for column in wanted if column in frame]), **later}

        return cls(name, columns, first.rows, fetch, notes=first.notes)

    def with_column(self, name: str, values: np.ndarray) -> Table:
        raw = self._raw | {name: self._coded(name, values)}
        return replace(self, columns=[*self.columns, name], _raw=raw)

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

    def codes(self, column: str) -> dict[str, str]:
        """The code behind each label, where the file labels a column's codes."""
        book = self.codebook(column)
        values = self._distinct(column) if book.value_labels else []
        kept = [value for value in values if not book.is_missing(value)]
        if not any(code in book.value_labels for code in kept):
            return self._codes.get(column, {})
        return dict(zip(book.texts(kept), map(tidy, kept), strict=True))

    def positions(self, column: str) -> np.ndarray:
        """Each row's place among the column's distinct values: -1 for a blank."""
        return self._stored(column).codes.astype(np.int32)

    def frequencies(self, column: str) -> np.ndarray:
        """How many rows have each of the column's distinct values."""
        return np.bincount(self.positions(column) + 1)[1:]

    def level_count(self, column: str) -> int:
        return len(self._distinct(column))

    def label_columns(self) -> list[str]:
        """The columns with few enough values to be read as labels."""
        self.load(self.columns)
        return [c for c in self.columns if 0 < self.level_count(c) <= LIMITS["levels"]]

    def missing_labels(self, column: str) -> set[str]:
        """The keys of the labels that the file itself declares to be missing."""
        values, book = self._distinct(column), self.codebook(column)
        return set(map(label_key, book.texts(values[book.are_missing(values)])))

    def non_answers(self, column: str) -> list[str]:
        """The labels that stand for no answer: the file's missing codes, NA, Refused, and so on."""
        if self.level_count(column) <= 2 * LIMITS["answers"]:
            labels = list(self.labels(column).categories)
        else:  # amounts or dates may have too many values to be read as labels
            labels = list({label_key(x): x for x in self.words(column).values() if x}.values())
        missing = self.missing_labels(column)
        return [label for label in labels if is_no_answer(label, missing)]

    def texts(self, column: str) -> list[str]:
        """What each of a column's distinct values is called, in the order of `positions`."""
        return self.codebook(column).texts(self._distinct(column))

    def words(self, column: str) -> dict[int, str]:
        """By position, the label of each value that is a word, a labelled code or missing."""
        values, book = self._distinct(column), self.codebook(column)
        is_word = np.isnan(np.fmax(*self._as_numbers(column)))
        is_word |= values.isin(list(book.value_labels)) | book.are_missing(values)
        return dict(zip(np.flatnonzero(is_word), book.texts(values[is_word]), strict=True))

    def rows_with(self, column: str, label: str) -> np.ndarray:
        """Which rows have a word or a number, in a column with any number of values."""
        key, numbers = label_key(label), np.fmin(*self._as_numbers(column))
        found = [at for at, word in self.words(column).items() if label_key(word) == key]
        found.extend(np.flatnonzero(numbers == as_number(label)))
        return np.isin(self.positions(column), found)

    def numbers(
        self, column: str, *, are_counts: bool = False, skip: np.ndarray | None = None
    ) -> np.ndarray:
        """A column as numbers, with NaN for a blank, a missing code or a row to `skip`."""
        positions, values = self.positions(column), self._distinct(column)
        if skip is not None:
            positions = np.where(skip, -1, positions)
        if is_numeric_dtype(values):
            numbers = values.to_numpy(float)
        else:
            used = np.bincount(positions + 1, minlength=len(values) + 1)[1:] > 0
            point, comma = self._as_numbers(column)
            numbers = choose_numbers(
                f"{self.name}: {column!r}",
                values.astype(str).where(used, ""),
                (np.where(used, point, np.nan), np.where(used, comma, np.nan)),
                are_counts=are_counts,
                decimal_comma_is_likely=self.decimal_comma_is_likely,
            )
        if np.isinf(numbers).any():
            raise InputError(f"{self.name}: {column!r} holds a number that is infinite.")
        numbers = np.where(self.codebook(column).are_missing(values), np.nan, numbers)
        return np.append(numbers, np.nan)[positions]

    def is_numeric(self, column: str) -> bool:
        """Whether most values are numbers, so that a stray word is an error and not a level."""
        values = self._distinct(column)
        if is_numeric_dtype(values):
            return len(values) > 0
        rows, is_number = self.frequencies(column), ~np.isnan(np.fmax(*self._as_numbers(column)))
        is_word = [not is_blank(text) for text in values[~is_number].astype(str)]
        return bool(rows[is_number].sum() > rows[~is_number][is_word].sum())

    def to_frame(self) -> pd.DataFrame:
        """Every column, as numbers, dates or a Categorical; missing codes become blanks."""
        self.load(self.columns)
        frame = pd.DataFrame({column: self._typed(column) for column in self.columns})
        frame.attrs["questions"] = {c: b.question for c, b in self.codebooks.items() if b.question}
        frame.attrs["codes"] = {c: codes for c in self.columns if (codes := self.codes(c))}
        return frame

    def _as_labels(self, column: str) -> pd.Categorical:
        positions, stored = self.positions(column), self._stored(column)
        texts = self.texts(column)
        keys = list(map(label_key, texts))
        spelling: dict[str, str] = {}
        for commonest in np.argsort(-self.frequencies(column), kind="stable"):
            spelling.setdefault(keys[commonest], texts[commonest])
        texts = [spelling[key] for key in keys]
        levels = [text for text in dict.fromkeys(texts) if text]
        index = pd.Index(levels if stored.ordered else sorted(levels, key=natural_order), dtype=str)
        codes = np.append(index.get_indexer(texts), -1)[positions]
        return pd.Categorical.from_codes(codes, index, ordered=stored.ordered)

    def _typed(self, column: str) -> Any:
        values = self._distinct(column)
        is_text = values.dtype == "str"
        if is_text and (dates := as_dates(values)) is not None:
            return dates.array.take(self.positions(column), allow_fill=True)
        if not (self.codes(column) or (is_text and are_codes(values))) and self.is_numeric(column):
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

    def _distinct(self, column: str) -> pd.Index:
        return self._stored(column).categories

    def _coded(self, column: str, values: Any) -> pd.Categorical:
        raw = pd.Series(values)
        if isinstance(raw.dtype, pd.CategoricalDtype):
            return raw.array.remove_unused_categories()
        is_coded = bool(self.codebook(column).value_labels)
        raw = raw.astype(str) if raw.dtype == object or raw.dtype.kind == "M" else raw
        positions, distinct = pd.factorize(raw, sort=is_coded)
        # Only numbers give an order: codes that are letters are merely in the alphabet's.
        is_ordered = is_coded and is_numeric_dtype(distinct)
        return pd.Categorical.from_codes(positions, distinct, ordered=is_ordered)

    def _as_numbers(self, column: str) -> tuple[np.ndarray, np.ndarray]:
        """Each distinct value as read with a decimal point, and with a decimal comma."""
        values = self._distinct(column)
        if is_numeric_dtype(values):
            return values.to_numpy(float), values.to_numpy(float)
        if column not in self._readings:
            self._readings[column] = parse_numbers(values.astype(str))
        return self._readings[column]


@dataclass(frozen=True)
class UnreadTable:
    """One of the tables in a file that can hold several, not yet read."""

    read: Callable[[str], Table]  # under a name
    size: Callable[[], int]
    is_hidden: bool = False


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
        if not is_numeric_dtype(values):
            empty |= values.astype(str).str.strip() == ""
        if not len(rows := rows[empty.to_numpy()]):
            break
    return rows


def _ends_in_total(column: pd.Series) -> bool:
    last = column.iloc[-1]
    return isinstance(last, str) and is_total(last) and (column == last).sum() == 1 < len(column)
