"""Files to tables: CSV and TSV (also gzipped), Excel, Parquet, SPSS and Stata, all from memory."""

import csv
import gzip
import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path, PurePath
from typing import Any

import pandas as pd

from mrp_core.errors import InputError, listed
from mrp_core.own.labels import as_number, is_blank
from mrp_core.own.limits import LIMITS, MOST_BYTES, check_limit, check_shape
from mrp_core.own.table import Codebook, Table

TEXT_ENDINGS = (".csv", ".tsv", ".tab", ".txt")
EXCEL_ENDINGS = (".xlsx", ".xlsm", ".xls", ".ods")
TABLE_ENDINGS = (*TEXT_ENDINGS, ".gz", *EXCEL_ENDINGS, ".parquet", ".sav", ".zsav", ".dta")
_HEAD_ROWS = 100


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
        if ending == ".gz":
            content = _gunzip(name, content)
            ending = PurePath(PurePath(name).stem).suffix.lower()
        if ending in EXCEL_ENDINGS:
            return _excel(name, content)
        if ending in (".sav", ".zsav", ".dta"):
            return _labelled(name, content, stata=ending == ".dta")
        return _parquet(name, content) if ending == ".parquet" else _delimited(name, content)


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


def _gunzip(name: str, content: bytes) -> bytes:
    # Counted before it is kept, since the size that a gzip file states need not be true.
    with gzip.open(io.BytesIO(content)) as stream:
        check_limit(name, stream.seek(MOST_BYTES + 1) / 1e6, "megabytes unpacked")
    return gzip.decompress(content)


def _delimited(name: str, content: bytes) -> Table:
    import pyarrow as pa
    from pyarrow import csv as arrow_csv

    def records(separator: str) -> Any:
        text = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig", newline="")
        return csv.reader(text, delimiter=separator, skipinitialspace=True)

    def regularity(separator: str) -> tuple[int, int]:
        try:
            widths = Counter(len(row) for row in islice(records(separator), _HEAD_ROWS))
        except csv.Error:  # one long line, which another separator may split
            return 0, 0
        return max(((rows, width) for width, rows in widths.items() if width > 1), default=(0, 1))

    separator = max(",;\t|", key=regularity)
    width = regularity(separator)[1]
    check_shape(name, content.count(b"\n"), width)
    if f'{separator} "'.encode() in content[:100_000]:
        # Arrow would take a quote after a space for part of the value.
        content = _csv_bytes(records(separator), separator)
    reader = records(separator)
    head = [(row, reader.line_num) for row in islice(reader, _HEAD_ROWS)]
    header, questions, last_row = _layout(name, [row for row, _ in head], width)
    remarks, ragged = [], []

    def irregular(row: Any) -> str:
        filled = [value for value in row.text.split(separator) if value.strip()]
        if filled and row.actual_columns > 1:
            ragged.append(row)
            return "error"
        remarks.extend(filled[:1])
        return "skip"

    positions = [str(position) for position in range(width)]
    text = pa.dictionary(pa.int32(), pa.string())
    try:
        arrow = arrow_csv.read_csv(
            pa.py_buffer(content),
            arrow_csv.ReadOptions(
                column_names=positions, skip_rows=head[last_row][1], block_size=2**24
            ),
            arrow_csv.ParseOptions(
                delimiter=separator, newlines_in_values=True, invalid_row_handler=irregular
            ),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(positions, text)),
        )
    except pa.ArrowInvalid:
        content.decode("utf-8")
        if not ragged:
            raise
        raise InputError(
            f"{name}: the row {listed([ragged[0].text])} has {ragged[0].actual_columns} values, "
            f"and the other rows have {width}."
        ) from None
    frame = arrow.to_pandas(self_destruct=True).set_axis(header, axis=1)
    table = Table.from_frame(frame, name)
    table.decimal_comma_is_likely = separator == ";"
    table.codebooks = {c: Codebook(q) for c, q in zip(table.columns, questions, strict=False)}
    if questions:
        table.notes.append(f"{name}: the text under the header is read as column descriptions.")
    if remarks:
        table.notes.append(f"{name}: lines of loose text skipped: {listed(remarks, 2)}.")
    return table


def _layout(name: str, head: list[list[str]], width: int) -> tuple[list[str], list[str], int]:
    """The column names, any descriptions under them, and the last row that is not data."""
    filled = [sum(bool(value.strip()) for value in row) for row in head]
    rows = [index for index, count in enumerate(filled) if count]
    if len(rows) < 2:
        raise InputError(f"{name} has no rows of data.")
    usual = min(sorted(filled[index] for index in rows)[len(rows) * 3 // 4], width)

    # A title, or a row of group names, fills fewer columns. A header may leave its first blank.
    def is_header(index: int) -> bool:
        row = head[index]
        named = filled[index] + (len(row) == width - 1 or not row[0].strip())
        return named >= 0.8 * usual and filled[index] >= min(2, usual)

    last = next(filter(is_header, rows))
    header, below = head[last], [index for index in rows if index > last]
    if len(header) == width - 1 and any(head[index][-1].strip() for index in below):
        header = ["", *header]  # R writes no name above its row names
    header = (header + [""] * width)[:width]
    questions: list[str] = []
    # Survey tools write the wording, and sometimes a row of their own ids, under the names.
    for index in below[:2]:
        if not _describes(head[index], [head[other] for other in below[2:]]):
            break
        questions, last = questions or head[index], index
    return header, questions, last


def _describes(row: list[str], data: list[list[str]]) -> bool:
    """Whether a row has only words of its own, even above columns of numbers."""
    columns = zip(*(other for other in data if len(other) == len(row)), strict=True)
    above_numbers = False
    for value, column in zip(row, columns, strict=False):
        if value.strip() and (as_number(value) is not None or value in column):
            return False
        numeric = sum(as_number(other) is not None for other in column) > len(column) / 2
        above_numbers |= numeric and (value.strip() == "-" or not is_blank(value))
    return above_numbers


def _csv_bytes(rows: Iterable[Sequence[object]], separator: str = ",") -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue().encode()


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
    book = CalamineWorkbook.from_filelike(
        io.BytesIO(content), load_merged_cells=".xls" in name.lower()
    )
    sheet = max(map(book.get_sheet_by_name, book.sheet_names), key=lambda s: s.height * s.width)
    rows = sheet.to_python(skip_empty_area=False)
    # A label merged down a column belongs to each of its rows.
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1] if left == right < len(rows[0]) else ():
            row[left] = rows[top][left]
    table = _delimited(name, _csv_bytes(rows))
    if len(book.sheet_names) > 1:
        table.notes.append(f"{name}: its largest sheet is used, {sheet.name!r}.")
    return table


def _parquet(name: str, content: bytes) -> Table:
    from pyarrow import parquet

    file = parquet.ParquetFile(io.BytesIO(content))
    check_shape(name, file.metadata.num_rows, file.metadata.num_columns)
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    check_limit(name, sum(group.total_byte_size for group in groups) / 1e6, "megabytes unpacked")
    frame = file.read().to_pandas()
    return Table.from_frame(frame.reset_index(drop=not any(frame.index.names)), name)


def _labelled(name: str, content: bytes, stata: bool) -> Table:
    import pyreadstat

    def read(**options: Any) -> Any:
        with reading(name):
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
