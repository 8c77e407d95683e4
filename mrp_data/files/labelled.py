"""SPSS and Stata files: codes, with labels for columns and values, missing codes and dates."""

import codecs
import io
import re
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd

from mrp_core.errors import InputError
from mrp_data.files.codebook import Codebook
from mrp_data.files.content import text_encoding
from mrp_data.files.limits import LIMITS, check_shape
from mrp_data.files.table import Table

# Stata's missing codes .a to .z arrive as letters. As in Stata, they sort after every number.
_STATA_MISSING = {chr(ord("a") + place): 1e300 * (place + 1) for place in range(26)}
# The record in which an SPSS file names its encoding: type 7, subtype 20, then a length.
_SPSS_ENCODING = re.compile(rb"\x07\0\0\0\x14\0\0\0\x01\0\0\0.\0\0\0([\w-]+)", re.DOTALL)
# A date is a count from a start, by display format: the start, NumPy's unit, and units a step.
_DATE_FORMATS = {
    r"[AEJS]?DATE|YMDHMS|[MQ]YR|MOYR|WKYR": ("1582-10-14", "s", 1),
    r"%-?t?d": ("1960-01-01", "D", 1),
    r"%-?t[cC]": ("1960-01-01", "ms", 1),
    r"%-?tm": ("1960-01", "M", 1),
    r"%-?tq": ("1960-01", "M", 3),
    r"%-?th": ("1960-01", "M", 6),
}


def read_spss(name: str, content: bytes) -> Table:
    import pyreadstat

    stated = _SPSS_ENCODING.search(content)
    return _read(name, content, pyreadstat.read_sav, stated[1].decode() if stated else "utf-8")


def read_stata(name: str, content: bytes) -> Table:
    import pyreadstat

    return _read(name, content, pyreadstat.read_dta, "utf-8", is_stata=True)


def _read(
    name: str, content: bytes, reader: Callable[..., Any], stated: str, is_stata: bool = False
) -> Table:
    def read(**options: Any) -> Any:
        # Latin-1 hands over each byte as it is. Merged files mix encodings, and ReadStat would
        # refuse the whole file for one such name.
        return reader(
            io.BytesIO(content),
            encoding="latin1",
            user_missing=True,
            disable_datetime_conversion=True,
            output_format="dict",
            **options,
        )

    legacy = "cp1252" if codecs.lookup(stated).name == "utf-8" else stated
    decoded = cache(partial(_decoded, encodings=("utf-8", legacy)))
    _, about = read(metadataonly=True)
    first = about.column_names[0]
    rows = about.number_rows or len(read(usecols=[first], row_limit=LIMITS["rows"] + 1)[0][first])
    check_shape(name, rows, len(about.column_names))
    if not rows:
        raise InputError(f"{name} has no rows of data.")
    stored = {decoded(column): column for column in about.column_names}

    def codebook(column: str) -> Codebook:
        written = about.variable_value_labels.get(column, {})
        labels = {decoded(code): decoded(label) for code, label in written.items()}
        spans = about.missing_ranges.get(column, [])
        missing = [(decoded(span["lo"]), decoded(span["hi"])) for span in spans]
        if is_stata:
            labels = {_STATA_MISSING.get(code, code): label for code, label in labels.items()}
            labels = {code: f".{letter}" for letter, code in _STATA_MISSING.items()} | labels
            missing = [(_STATA_MISSING["a"], _STATA_MISSING["z"])]
        question = decoded(about.column_names_to_labels.get(column) or "")
        return Codebook(question, labels, tuple(missing))

    books = {column: codebook(raw) for column, raw in stored.items()}

    def fetch(columns: list[str]) -> dict[str, Any]:
        values, found = read(usecols=[stored[column] for column in columns])
        for raw, column in values.items():
            if about.readstat_variable_types[raw] == "string":
                values[raw] = column = [decoded(value) for value in column]
            if raw in found.missing_user_values:
                values[raw] = column = [_STATA_MISSING.get(value, value) for value in column]
            for pattern, calendar in _DATE_FORMATS.items():
                if re.match(pattern, about.original_variable_types[raw] or ""):
                    values[raw] = _dates(column, books[decoded(raw)], *calendar)
        return {column: values[stored[column]] for column in columns}

    return Table(name, list(books), rows, fetch, books)


def _decoded(value: Any, encodings: tuple[str, str]) -> Any:
    if not isinstance(value, str) or value.isascii():
        return value
    content = value.encode("latin1")
    return content.decode(text_encoding(content, encodings), errors="replace")


def _dates(counts: list[Any], book: Codebook, start: str, unit: str, step: int) -> pd.Series:
    numbers = pd.Series(counts, dtype=float)
    numbers = numbers.mask(numbers.isin([n for n in numbers.unique() if book.is_missing(n)]))
    elapsed = np.floor(step * numbers.to_numpy()).astype(f"timedelta64[{unit}]")
    return pd.Series((np.datetime64(start) + elapsed).astype("datetime64[s]"))
