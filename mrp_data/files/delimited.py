"""Text tables as people save them: any encoding and separator, with other lines round them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, islice
from typing import Any

import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv

from mrp_core.errors import InputError, listed
from mrp_data.files.agencies import CENSUS_VIEW, turn_census_view, unpack_eurostat
from mrp_data.files.codebook import Codebook
from mrp_data.files.content import text_encoding
from mrp_data.files.layout import Row, block_labels, count_footer, filled, find_header, is_setting
from mrp_data.files.limits import check_shape
from mrp_data.files.table import Table, distinct_names

_HEAD_ROWS = 100
_FOOT_BYTES = 50_000
_LONGEST_ROW = 2**22
csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_ROW))


def read_delimited(name: str, content: bytes) -> Table:
    if (encoding := text_encoding(content)) not in ("ascii", "utf-8"):
        content = content.decode(encoding).encode()
    content = unpack_eurostat(content)
    if CENSUS_VIEW.match(content):
        content = csv_bytes(turn_census_view(csv.reader(_lines(content))))
    # The comma comes last so that it loses a tie: it is the likeliest to be inside a value.
    separator = max("\t;|,", key=lambda separator: _evenness(content, separator))
    if f'{separator} "'.encode() in content[:100_000]:
        # Arrow would take a quote after a space for part of the value.
        content = csv_bytes(_records(content, separator), separator)
    return read_separated(name, content, separator)


def read_separated(name: str, content: bytes, separator: str) -> Table:
    """A table from UTF-8 text whose separator is known."""
    reader = _records(content, separator)
    numbered = [(_stripped(row), reader.line_num) for row in islice(reader, _HEAD_ROWS)]
    head, line_ends = [row for row, _ in numbered], [0, *(line for _, line in numbered)]
    widths = Counter(len(row) for row in head if any(row[1:]) and not is_setting(row))
    width = max(widths, key=lambda width: ((widths[width] - 1) * (width - 1), width), default=1)
    # Only an estimate, to refuse a huge file early. The rows are counted once they are read.
    check_shape(name, content.count(b"\n") * len(head) // (2 * line_ends[-1] or 1), width)
    header = find_header(name, head, width)

    lines = [line.encode() for line in islice(_lines(content), line_ends[header.rows.stop])]
    above = sum(map(len, lines[: line_ends[header.rows.start]]))
    header_text = b"".join(lines)[above:]
    # A long table may come in blocks, each under the same header.
    repeats = re.compile(re.escape(header_text)).finditer(content, above + len(header_text))
    places = (repeat.start() for repeat in repeats if width > 1)
    starts = [above, *(at for at in places if content[at - 1] in b"\n\r\f")]
    blocks, loose = [], [head[: header.rows.start]]
    for start, end in zip(starts, [*starts[1:], len(content)], strict=True):
        block = memoryview(content)[start + len(header_text) : end]
        ending = dict(islice(_last_records(block, separator), _HEAD_ROWS))
        rows = list(ending.values())
        count = count_footer(rows, loose[0], head[header.rows.stop :], end < len(content))
        blocks.append(block[: list(ending)[count - 1]] if count else block)
        loose.append(rows[:count][::-1])

    labels = block_labels(loose[:-1])
    names = distinct_names([*header.names, *labels])
    labels = dict(zip(names[width:], labels.values(), strict=True))
    body = _Body(name, blocks, separator, names[:width], labels)
    unnamed = [column for column, given in zip(names, header.names, strict=False) if not given]
    if unnamed and not header.has_flags:
        unnamed = [c for c, values in body.read(unnamed).items() if (values == "").all()]
    table = Table.from_reader(body.read, [c for c in names if c not in unnamed], name)
    table.decimal_comma_is_likely = separator == ";"
    table.codebooks = dict(zip(names, map(Codebook, header.descriptions), strict=False))
    if len(header.rows) > 1:
        table.notes.append(f"{name}: its header is read from {len(header.rows)} rows.")
    if len(blocks) > 1:
        apart = f", told apart by {listed(labels)}" if labels else ""
        table.notes.append(f"{name}: {len(blocks)} blocks under one header are joined{apart}.")
    if remarks := [*body.remarks, *(filled(row)[0] for row in loose[-1] if any(row))]:
        table.notes.append(f"{name}: lines of loose text skipped: {listed(remarks, 2)}.")
    return table


@dataclass
class _Body:
    """The rows below the header."""

    name: str
    blocks: list[memoryview]
    separator: str
    names: list[str]
    labels: dict[str, list[str]]  # further columns, with a value for each block
    remarks: list[str] = field(default_factory=list)
    ragged: list[Any] = field(default_factory=list)

    def read(self, columns: list[str]) -> pd.DataFrame:
        self.remarks.clear()
        written = [column for column in columns if column not in self.labels] or self.names[:1]
        tables = {i: self._parse(block, written) for i, block in enumerate(self.blocks) if block}
        if not tables:
            raise InputError(f"{self.name} has no rows of data.")
        frame = pa.concat_tables(tables.values()).to_pandas()
        for column, values in self.labels.items():
            sizes = [len(table) for table in tables.values()]
            frame[column] = pd.Categorical(values)[list(tables)].repeat(sizes)
        # A quote left open in the last column takes in the rows below it, and upsets no count.
        last = frame[self.names[-1]].cat.categories if self.names[-1] in frame else pd.Index([])
        for value in last[last.astype(str).str.contains("\n")] if len(self.names) > 1 else ():
            widths = [line.count(self.separator) + 1 for line in value.splitlines()[1:3]]
            if widths == [len(self.names)] * 2:
                raise InputError(f"{self.name}: a quote is left open at {listed([value])}.")
        return frame[columns]

    def _parse(self, block: memoryview, columns: list[str]) -> pa.Table:
        text = dict.fromkeys(columns, pa.dictionary(pa.int32(), pa.string()))
        try:
            return arrow_csv.read_csv(
                pa.py_buffer(block),
                arrow_csv.ReadOptions(
                    column_names=self.names,
                    block_size=_LONGEST_ROW,
                    use_threads=False,  # threads parse far ahead, and hold twice the file in memory
                ),
                arrow_csv.ParseOptions(
                    delimiter=self.separator,
                    newlines_in_values=True,
                    invalid_row_handler=self._irregular,
                ),
                arrow_csv.ConvertOptions(column_types=text, include_columns=columns),
            )
        except pa.ArrowInvalid:
            if not self.ragged:
                raise
            raise InputError(
                f"{self.name}: the row {listed([self.ragged[0].text])} has "
                f"{self.ragged[0].actual_columns} values, and the others have {len(self.names)}."
            ) from None

    def _irregular(self, row: Any) -> str:
        """Skip an empty line or a footnote, and stop at any other row of the wrong length."""
        values = filled(_stripped(row.text.split(self.separator)))
        if values and (row.actual_columns > 1 or "\n" in row.text.strip()):
            self.ragged.append(row)
            return "error"
        self.remarks.extend(values[:1])
        return "skip"


def _lines(content: bytes) -> Iterable[str]:
    return io.TextIOWrapper(io.BytesIO(content), encoding="utf-8", newline="")


def _records(content: bytes, separator: str) -> Any:
    return csv.reader(_lines(content), delimiter=separator, skipinitialspace=True)


def _stripped(row: Row) -> Row:
    return [value.strip() for value in row]


def _last_records(block: memoryview, separator: str) -> Iterator[tuple[int, Row]]:
    """A block's last rows from the end up, each with the place where it starts."""
    lines = bytes(block[-_FOOT_BYTES:]).splitlines(keepends=True)
    start, record = len(block), b""
    for line in reversed(lines if len(block) <= _FOOT_BYTES else lines[1:]):
        start, record = start - len(line), line + record
        if record.count(b'"') % 2 == 0:  # otherwise the line begins inside a quoted value
            rows = list(_records(record, separator))
            if len(rows) > 1:
                return
            yield start, _stripped(rows[0])
            record = b""


def _evenness(content: bytes, separator: str) -> float:
    """The longest run of the first rows that a separator splits into as many values."""
    reader = csv.reader(_lines(content), delimiter=separator)
    try:
        rows = [row for row in islice(reader, _HEAD_ROWS) if row]
    except csv.Error:  # one long line, which another separator may split
        return 0

    def weight(row: Row) -> float:
        """A comma before a space is more often a sentence's."""
        return 0.25 if separator == "," and all(v.startswith(" ") for v in row[1:]) else 1

    runs = [list(run) for width, run in groupby(rows, len) if width > 1]
    return max((sum(map(weight, run)) for run in runs if len(run) > 1), default=0)


def csv_bytes(rows: Iterable[Sequence[object]], separator: str = ",") -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue().encode()
