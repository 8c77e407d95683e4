"""Tables as files. Labels stay text in a spreadsheet."""

import io
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from mrp_core.errors import InputError
from mrp_data.files.writing import check_destination, write_files

ENDINGS = (".csv", ".tsv", ".xlsx", ".parquet", ".json")
_EXCEL_ROWS, _EXCEL_COLUMNS = 1_048_575, 16_384
_EXCEL_CHARACTERS, _CUT = 32_767, " [cut short to fit a cell]"
_EXCEL_WIDTH = 12  # characters; a date in a narrower column shows as ###
# What a spreadsheet would run when it opens a text file. A plain number such as -0.5 is safe.
_FORMULA = re.compile(r"(?![-+]?[\d.]+(e[-+]?\d+)?\Z)\s*[-=+@]|[\t\r]")


def table_bytes(table: pd.DataFrame, ending: str) -> bytes:
    """The content of a file of the kind that `ending` names, one of `ENDINGS`."""
    match ending.lower():
        case ".csv" | ".tsv" as kind:
            text = _delimited(table, "," if kind == ".csv" else "\t")
            # Excel needs the byte-order mark to show accents; other readers are best without it.
            return text.encode("utf-8" if text.isascii() else "utf-8-sig")
        case ".xlsx":
            return workbook_bytes({"Table": table})
        case ".parquet":
            return table.rename(columns=str).to_parquet(index=False)
        case ".json":
            exact: dict = {"double_precision": 15, "date_format": "iso", "date_unit": "s"}
            return table.to_json(orient="records", force_ascii=False, **exact).encode()
    raise InputError(f"Cannot write a {ending!r} file: end its name with {', '.join(ENDINGS)}.")


def workbook_bytes(sheets: Mapping[str, pd.DataFrame]) -> bytes:
    """An Excel workbook with a sheet for each table."""
    import xlsxwriter

    buffer = io.BytesIO()
    options = {"in_memory": True, "nan_inf_to_errors": True, "default_date_format": "yyyy-mm-dd"}
    with xlsxwriter.Workbook(buffer, options) as workbook:
        for name, table in sheets.items():
            if len(table) > _EXCEL_ROWS or table.shape[1] > _EXCEL_COLUMNS:
                raise InputError("The table is too large for Excel: save it as .csv or .parquet.")
            sheet = workbook.add_worksheet(name)
            sheet.add_write_handler(str, _write_text)
            sheet.write_row(0, 0, map(str, table.columns), workbook.add_format({"bold": True}))
            sheet.freeze_panes(1, 0)
            sheet.set_column(0, table.shape[1] - 1, _EXCEL_WIDTH)
            for position, (_, column) in enumerate(table.items()):
                sheet.write_column(1, position, column.astype(object).where(column.notna(), None))
    return buffer.getvalue()


def _write_text(sheet: Any, row: int, column: int, text: str, *style: Any) -> int:
    """XlsxWriter gives up on the rest of a column at a text that is too long for a cell."""
    if len(text) > _EXCEL_CHARACTERS:
        text = text[: _EXCEL_CHARACTERS - len(_CUT)] + _CUT
    return sheet.write_string(row, column, text, *style)


def write_table(table: pd.DataFrame, path: str | Path) -> None:
    """Write a table in the format that the file's ending names."""
    check_destination(path, ENDINGS)
    write_files({path: table_bytes(table, Path(path).suffix)})


def _delimited(table: pd.DataFrame, separator: str) -> str:
    from pyarrow import Table, csv

    # Arrow writes a large table of draws ten times faster, but would quote every label.
    are_draws = set(map(str, table.dtypes)) == {"float64"} and table.notna().all(axis=None)
    start = _defused(table.head(0) if are_draws else table)
    rest = io.BytesIO()
    if are_draws:
        numbers = Table.from_arrays(list(table.to_numpy().T), list(map(str, table)))
        csv.write_csv(numbers, rest, csv.WriteOptions(include_header=False, delimiter=separator))
    return start.to_csv(sep=separator, index=False, lineterminator="\n") + rest.getvalue().decode()


def _defused(table: pd.DataFrame) -> pd.DataFrame:
    def as_text(value: object) -> object:
        return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value

    table = table.rename(columns=as_text)
    for position, kind in enumerate(table.dtypes):
        if not pd.api.types.is_numeric_dtype(kind):
            table.isetitem(position, table.iloc[:, position].map(as_text))
    return table
