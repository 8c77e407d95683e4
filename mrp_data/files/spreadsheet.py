"""Excel and OpenDocument workbooks. A sheet is then read as if it had been saved as text."""

import io
import re
import zipfile
from collections import Counter
from functools import cache, partial
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pandas as pd

from mrp_data.files.content import open_zip
from mrp_data.files.delimited import csv_bytes, read_separated
from mrp_data.files.labels import parse_numbers
from mrp_data.files.limits import LIMITS, check_limit
from mrp_data.files.table import Table, UnreadTable

Merge = tuple[int, int, int]  # a column, and the first and last of its rows that are one cell
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def sheets(name: str, content: bytes) -> dict[str, UnreadTable]:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    ods = None
    if content.startswith(b"PK"):
        archive = open_zip(name, content)
        _check_grids(name, archive)
        ods = _scan_ods(name, archive) if "content.xml" in archive.namelist() else None
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    load = cache(partial(book.get_sheet_by_name, load_merged_cells=ods is None))

    def size(title: str) -> int:
        return load(title).height * load(title).width

    def read(title: str, name: str) -> Table:
        rows = load(title).to_python(skip_empty_area=False)
        if ods is None:
            ranges = load(title).merged_cell_ranges
            merges = [(left, top, bottom) for (top, left), (bottom, _) in ranges if bottom > top]
        else:
            merges = ods.get(title, [])
        _fill_merged_labels(rows, merges)
        return read_separated(name, csv_bytes(rows), ",")

    return {
        sheet.name: UnreadTable(
            partial(read, sheet.name),
            partial(size, sheet.name),
            is_hidden=sheet.visible != SheetVisibleEnum.Visible,
        )
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet
    }


def _check_grids(name: str, archive: zipfile.ZipFile) -> None:
    """A sheet is held as a full grid, so one stray value in a far corner can fill the memory."""

    def cells(corners: list[tuple[bytes, bytes]]) -> int:
        letters = max((column for column, _ in corners), key=lambda c: (len(c), c), default=b"")
        columns = sum((letter - 64) * 26**place for place, letter in enumerate(letters[::-1]))
        return columns * max((int(row) for _, row in corners), default=0)

    for member in archive.namelist():
        stated = re.findall(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', archive.open(member).read(4096))
        if cells(stated) > LIMITS["spreadsheet cells"]:
            # The stated size includes cells that hold only a format.
            used = re.findall(rb'<c r="([A-Z]+)(\d+)"[^>/]*>(?!</c>)', archive.read(member))
            check_limit(name, cells(used), "spreadsheet cells")


def _fill_merged_labels(rows: list[list[Any]], merges: list[Merge]) -> None:
    """A label merged down a column belongs to each of its rows, but a count is not repeated.

    Numbers are labels, as years and area codes are, where most of their column is merged and no
    unmerged cell stands to their left.
    """
    merges = [(c, top, end) for c, top, end in merges if top < len(rows) and c < len(rows[0])]
    merged_in = Counter(column for column, _, _ in merges)
    are_numbers = {column: _are_numbers([row[column] for row in rows]) for column in merged_in}
    mostly_merged = {c for c, count in merged_in.items() if 2 * count >= are_numbers[c].sum()}
    filled = []
    for column, top, bottom in merges:
        is_text = not are_numbers[column][top]
        for row in rows[top + 1 : bottom + 1]:
            is_label = is_text or (column in mostly_merged and _empty(row[:column]))
            if is_label and not _empty(row):
                filled.append((row, column, rows[top][column]))
    for row, column, value in filled:
        row[column] = value


def _are_numbers(cells: list[Any]) -> np.ndarray:
    return ~np.isnan(np.fmax(*parse_numbers(pd.Index(map(str, cells)))))


def _empty(cells: list[Any]) -> bool:
    return all(cell == "" for cell in cells)


def _scan_ods(name: str, archive: zipfile.ZipFile) -> dict[str, list[Merge]]:
    """Check the size of each OpenDocument sheet, and find the merges that Calamine leaves out."""

    def count(element: ElementTree.Element, attribute: str) -> int:
        return int(element.get(f"{_ODS}number-{attribute}", 1))

    sheets: dict[str, list[Merge]] = {}
    merges: list[Merge] = []
    row = width = 0
    for _, element in ElementTree.iterparse(archive.open("content.xml")):
        if element.tag == f"{_ODS}table":
            sheets[element.get(f"{_ODS}name", "")] = merges
            merges, row, width = [], 0, 0
        elif element.tag == f"{_ODS}table-row":
            column = used = 0
            for cell in element:
                if (span := count(cell, "rows-spanned")) > 1:
                    merges.append((column, row, row + span - 1))
                column += count(cell, "columns-repeated")
                if any(attribute.endswith("}value-type") for attribute in cell.attrib):
                    used = column
            row, width = row + count(element, "rows-repeated"), max(width, used)
            check_limit(name, row * width if used else 0, "spreadsheet cells")
            element.clear()
    return sheets
