"""Files to tables: CSV and TSV (also gzipped), Excel, Parquet, SPSS and Stata, all from memory."""

import gzip
import io
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePath
from typing import Any

import pandas as pd

from mrp_core.errors import InputError
from mrp_data.files.delimited import csv_bytes, read_delimited
from mrp_data.files.limits import LIMITS, MOST_BYTES, check_limit, check_shape
from mrp_data.files.table import Codebook, Table, distinct_names


def read_table(path: str | Path) -> pd.DataFrame:
    """Read a survey or population file.

    Text and labelled codes become Categoricals, in the order of their codes. Labels such as "None",
    "NA" and "01001" stay as they are. `attrs["questions"]` holds SPSS and Stata question labels.
    """
    return open_table(Path(path).name, file_bytes(path)).to_frame()


def file_bytes(path: str | Path) -> bytes:
    try:
        check_limit(Path(path).name, Path(path).stat().st_size / 1e6, "megabytes unpacked")
        return Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"Cannot open {str(path)!r}: {error.strerror}.") from error


def open_table(name: str, content: bytes) -> Table:
    """The table in a file's content. The ending of its name says what kind of file it is."""
    ending = PurePath(name).suffix.lower()
    if ending not in TABLE_ENDINGS:
        raise InputError(f"Cannot read {name}: its name must end with {', '.join(TABLE_ENDINGS)}.")
    if not content:
        raise InputError(f"{name} is empty.")
    with reading(name):
        table = READERS[ending](name, content)
    table.fetch = reading(name)(table.fetch)  # damage may show only when a column is used
    return table


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Each format's library has its own errors for a damaged file: give them all as one line."""
    try:
        yield
    except InputError:
        raise
    except UnicodeDecodeError as error:
        raise InputError(f"{name} is not UTF-8 text. Save it again as 'CSV UTF-8'.") from error
    except Exception as error:
        cause = " ".join(str(error).split())[:150].rstrip(".")
        raise InputError(f"{name} is damaged, or is not what its name says: {cause}.") from error


def open_zip(name: str, content: bytes) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(io.BytesIO(content))
    unpacked = sum(member.file_size for member in archive.infolist())
    check_limit(name, unpacked / 1e6, "megabytes unpacked")
    return archive


def _gzipped(name: str, content: bytes) -> Table:
    # Counted before it is kept, since the size that a gzip file states need not be true.
    with gzip.open(io.BytesIO(content)) as stream:
        check_limit(name, stream.seek(MOST_BYTES + 1) / 1e6, "megabytes unpacked")
    inner = PurePath(PurePath(name).stem).suffix.lower()
    return READERS.get(inner, read_delimited)(name, gzip.decompress(content))


def _excel(name: str, content: bytes) -> Table:
    from python_calamine import CalamineWorkbook

    if content.startswith(b"PK"):
        # A sheet is held as a full grid, so one stray cell in a far corner can fill the memory.
        archive = open_zip(name, content)
        for member in archive.namelist():
            start = archive.open(member).read(4096)
            if corner := re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', start):
                columns = sum((c - 64) * 26**place for place, c in enumerate(corner[1][::-1]))
                check_limit(name, columns * int(corner[2]), "spreadsheet cells")
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    can_merge = ".xls" in name.lower()
    sheets = (book.get_sheet_by_name(s, load_merged_cells=can_merge) for s in book.sheet_names)
    sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)
    rows = sheet.to_python(skip_empty_area=False)
    # A label merged down a column belongs to each of its rows.
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1] if left == right < len(rows[0]) else ():
            row[left] = rows[top][left]
    table = read_delimited(name, csv_bytes(rows))
    if len(book.sheet_names) > 1:
        table.notes.append(f"{name}: its largest sheet is used, {sheet.name!r}.")
    return table


def _parquet(name: str, content: bytes) -> Table:
    from pyarrow import parquet

    file = parquet.ParquetFile(io.BytesIO(content))
    check_shape(name, file.metadata.num_rows, file.metadata.num_columns)
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    check_limit(name, sum(group.total_byte_size for group in groups) / 1e6, "megabytes unpacked")
    stored = [column for column in file.schema_arrow.names if column != "__index_level_0__"]
    names = dict(zip(distinct_names(stored), stored, strict=True))

    def read(columns: list[str]) -> pd.DataFrame:
        wanted = [names[column] for column in columns]
        frame = file.read(wanted).select(wanted).to_pandas(ignore_metadata=True)
        return frame.set_axis(columns, axis=1)

    return Table.from_reader(read, list(names), name)


def _labelled(name: str, content: bytes, stata: bool) -> Table:
    import pyreadstat

    def read(**options: Any) -> Any:
        return (pyreadstat.read_dta if stata else pyreadstat.read_sav)(
            io.BytesIO(content),
            user_missing=True,
            disable_datetime_conversion=True,
            output_format="dict",
            **options,
        )

    _, about = read(metadataonly=True)
    first = about.column_names[0]
    rows = about.number_rows or len(read(usecols=[first], row_limit=LIMITS["rows"] + 1)[0][first])
    check_shape(name, rows, len(about.column_names))
    if not rows:
        raise InputError(f"{name} has no rows of data.")

    def fetch(columns: list[str]) -> dict[str, Any]:
        values, found = read(usecols=columns)
        for column in found.missing_user_values:
            values[column] = [_STATA_MISSING.get(value, value) for value in values[column]]
        return values

    def codebook(column: str) -> Codebook:
        labels = about.variable_value_labels.get(column, {})
        missing = [(span["lo"], span["hi"]) for span in about.missing_ranges.get(column, [])]
        if stata:
            labels = {_STATA_MISSING.get(code, code): label for code, label in labels.items()}
            labels = {code: f".{letter}" for letter, code in _STATA_MISSING.items()} | labels
            missing = [(_STATA_MISSING["a"], _STATA_MISSING["z"])]
        return Codebook(about.column_names_to_labels.get(column) or "", labels, tuple(missing))

    books = {column: codebook(column) for column in about.column_names}
    return Table(name, list(books), rows, fetch, books)


# Stata's missing codes .a to .z arrive as letters. As in Stata, they sort after every number.
_STATA_MISSING = {chr(ord("a") + place): 1e300 * (place + 1) for place in range(26)}
READERS: dict[str, Callable[[str, bytes], Table]] = {
    **dict.fromkeys([".csv", ".tsv", ".tab", ".txt"], read_delimited),
    **dict.fromkeys([".xlsx", ".xlsm", ".xls", ".ods"], _excel),
    **dict.fromkeys([".sav", ".zsav"], partial(_labelled, stata=False)),
    ".dta": partial(_labelled, stata=True),
    ".parquet": _parquet,
    ".gz": _gzipped,
}
TABLE_ENDINGS = tuple(READERS)
