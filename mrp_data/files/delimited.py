"""Text tables as people save them: any separator, and with other lines above or below."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv

from mrp_core.errors import InputError, listed
from mrp_data.files.labels import as_number, is_blank
from mrp_data.files.limits import check_shape
from mrp_data.files.table import Codebook, Table, distinct_names

_HEAD_ROWS = 100


def read_delimited(name: str, content: bytes) -> Table:
    shapes = {separator: _usual_shape(content, separator) for separator in ",;\t|"}
    separator = max(shapes, key=shapes.__getitem__)
    width = shapes[separator][1]
    check_shape(name, content.count(b"\n"), width)
    if f'{separator} "'.encode() in content[:100_000]:
        # Arrow would take a quote after a space for part of the value.
        content = csv_bytes(_records(content, separator), separator)
    reader = _records(content, separator)
    head = [(row, reader.line_num) for row in islice(reader, _HEAD_ROWS)]
    header, questions, last_row = _layout(name, [row for row, _ in head], width)
    names = distinct_names(header)
    body = _Body(name, content, separator, names, head[last_row][1])
    table = Table.from_reader(body.read, names, name)
    table.decimal_comma_is_likely = separator == ";"
    table.codebooks = dict(zip(names, map(Codebook, questions), strict=False))
    if questions:
        table.notes.append(f"{name}: the text under the header is read as column descriptions.")
    if body.remarks:
        table.notes.append(f"{name}: lines of loose text skipped: {listed(body.remarks, 2)}.")
    return table


@dataclass
class _Body:
    """The rows below the header."""

    name: str
    content: bytes
    separator: str
    names: list[str]
    lines_above: int
    remarks: list[str] = field(default_factory=list)
    ragged: list[Any] = field(default_factory=list)

    def read(self, columns: list[str]) -> pd.DataFrame:
        self.remarks.clear()
        text = dict.fromkeys(columns, pa.dictionary(pa.int32(), pa.string()))
        try:
            frame = arrow_csv.read_csv(
                pa.py_buffer(self.content),
                arrow_csv.ReadOptions(
                    column_names=self.names,
                    skip_rows=self.lines_above,
                    block_size=2**22,
                    use_threads=False,  # threads parse far ahead, and hold twice the file in memory
                ),
                arrow_csv.ParseOptions(
                    delimiter=self.separator,
                    newlines_in_values=True,
                    invalid_row_handler=self._irregular,
                ),
                arrow_csv.ConvertOptions(column_types=text, include_columns=columns),
            ).to_pandas(self_destruct=True)
        except pa.ArrowInvalid:
            self.content.decode("utf-8")
            if not self.ragged:
                raise
            raise InputError(
                f"{self.name}: the row {listed([self.ragged[0].text])} has "
                f"{self.ragged[0].actual_columns} values, and the others have {len(self.names)}."
            ) from None
        # A quote left open in the last column takes in the rows below it, and upsets no count.
        last = frame[self.names[-1]].cat.categories if self.names[-1] in frame else pd.Index([""])
        for value in last[last.str.contains("\n")] if len(self.names) > 1 else ():
            lines = value.splitlines()[1:3]
            if len(lines) > 1 and {line.count(self.separator) + 1 for line in lines} == {
                len(self.names)
            }:
                raise InputError(f"{self.name}: a quote is left open at {listed([value])}.")
        return frame

    def _irregular(self, row: Any) -> str:
        """Skip an empty line or a footnote, and stop at any other row of the wrong length."""
        filled = [value for value in row.text.split(self.separator) if value.strip()]
        if filled and (row.actual_columns > 1 or "\n" in row.text.strip()):
            self.ragged.append(row)
            return "error"
        self.remarks.extend(filled[:1])
        return "skip"


def _records(content: bytes, separator: str) -> Any:
    text = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig", newline="")
    return csv.reader(text, delimiter=separator, skipinitialspace=True)


def _usual_shape(content: bytes, separator: str) -> tuple[int, int]:
    """How many of the first rows a separator splits alike, and into how many values."""
    try:
        widths = Counter(map(len, islice(_records(content, separator), _HEAD_ROWS)))
    except csv.Error:  # one long line, which another separator may split
        return 0, 0
    return max(((rows, width) for width, rows in widths.items() if width > 1), default=(0, 1))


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


def csv_bytes(rows: Iterable[Sequence[object]], separator: str = ",") -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue().encode()
