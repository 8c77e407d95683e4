import datetime
import io

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

import mrp_core as mrp
from mrp_core.errors import InputError
from mrp_data.files.limits import LIMITS
from mrp_data.files.reading import list_parts, open_table

POLL = [["area", "vote"], ["a", 1], ["b", 0], ["b", 1]]
CELLS = [["area", "n"], ["a", 10], ["b", 20]]


def workbook(sheets, hidden=(), finish=lambda book: None):
    """As for `ods_bytes`, a pair is a value with the number of rows that it spans."""
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"default_date_format": "dd/mm/yyyy"}) as book:
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title)
            for (row, column), value in pd.DataFrame(rows, dtype=object).stack().items():
                if isinstance(value, tuple):
                    sheet.merge_range(row, column, row + value[1] - 1, column, value[0])
                elif value is not None:
                    sheet.write(row, column, value)
            if title in hidden:
                sheet.hide()
        finish(book)
    return buffer.getvalue()


@pytest.fixture(params=["xlsx", "ods"])
def read_sheet(request, ods_bytes):
    def read(rows):
        content = ods_bytes(rows) if request.param == "ods" else workbook({"Data": rows})
        return open_table(f"a.{request.param}", content).to_frame().to_dict("list")

    return read


def test_labels_merged_down_a_column_fill_their_rows(read_sheet):
    rows = [
        ["area", "year", "sex", "n"],
        [("a", 4), (2020, 2), "f", 1],
        [None, None, "m", 2],
        [None, (2024, 2), "f", 3],
        [None, None, "m", 4],
    ]
    read = read_sheet(rows)
    assert (read["area"], read["year"]) == (["a"] * 4, [2020, 2020, 2024, 2024])


@pytest.mark.parametrize("step", [1, -1])
def test_a_merged_count_is_counted_once(read_sheet, step):
    rows = [["age", "n"], ["young", (900, 2)], ["middle", None], ["old", 60], ["older", 40]]
    assert np.nansum(read_sheet([row[::step] for row in rows])["n"]) == 1000


@pytest.mark.parametrize(("text", "count"), [("1 900", 1900), ("1'900", 1900), ("50%", 0.5)])
def test_a_merged_count_that_is_typed_as_text_is_counted_once(read_sheet, text, count):
    rows = [["age", "n"], ["young", (text, 2)], ["middle", None], ["old", 60], ["older", 40]]
    assert np.nansum(read_sheet(rows)["n"]) == count + 100


def test_a_row_merged_from_end_to_end_is_one_row(read_sheet):
    rows = [["area", "n"], [("a", 2), (10, 2)], [None, None], ["b", 20]]
    assert read_sheet(rows) == {"area": ["a", "b"], "n": [10, 20]}


def test_a_sheet_is_picked_by_name_and_is_otherwise_the_largest_visible(tmp_path):
    path = tmp_path / "book.xlsx"
    path.write_bytes(workbook({"Census #2": CELLS, "Poll": POLL, "Old": POLL * 9}, hidden=["Old"]))
    assert list_parts(path.name, path.read_bytes()) == ["Census #2", "Poll"]
    table = open_table(path.name, path.read_bytes())
    assert table.rows == 3 and "'book.xlsx#Census #2'" in table.notes[0]
    assert mrp.read_table(f"{path}#census #2")["n"].tolist() == [10, 20]
    with pytest.raises(InputError, match="no 'Wave'; it has 'Census #2', 'Poll', 'Old'"):
        mrp.read_table(f"{path}#Wave")


def test_sheets_that_could_stand_in_for_each_other_are_not_guessed():
    with pytest.raises(InputError, match=r"'May', 'June' have the same columns.*a\.xlsx#May"):
        open_table("a.xlsx", workbook({"May": POLL, "June": POLL[:3]}))


def test_a_formatted_blank_in_the_far_corner_is_no_part_of_the_table():
    def format_corner(book):
        book.worksheets()[0].write_blank("XFD1048576", None, book.add_format({"bold": True}))

    assert open_table("a.xlsx", workbook({"Poll": POLL}, finish=format_corner)).rows == 3


def test_the_limit_on_cells_holds_for_every_kind_of_sheet(read_sheet, monkeypatch):
    monkeypatch.setitem(LIMITS, "spreadsheet cells", 6)
    assert read_sheet(CELLS)["n"] == [10, 20]
    with pytest.raises(InputError, match="limit of 6 spreadsheet cells"):
        read_sheet(POLL)


def test_dates_are_dates():
    content = workbook({"Poll": [["day", "vote"], [datetime.date(2024, 3, 1), 1]]})
    assert open_table("a.xlsx", content).to_frame()["day"].tolist() == [pd.Timestamp("2024-03-01")]
