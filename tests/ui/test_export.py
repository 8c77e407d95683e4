import io
import zipfile
from pathlib import Path

import pandas as pd
import pytest

from mrp_core.errors import InputError
from mrp_data.files.writing import check_overwriting, write_files
from mrp_ui.export import ENDINGS, table_bytes, write_table

READERS = {
    ".csv": pd.read_csv,
    ".tsv": lambda path: pd.read_csv(path, sep="\t"),
    ".xlsx": lambda path: pd.read_excel(path, engine="calamine"),
    ".parquet": pd.read_parquet,
    ".json": pd.read_json,
}
FORMULAS = ["=1+1", "+A1", "-A1", "@SUM(A1)", "{=A1}", "http://example.org"]


@pytest.mark.parametrize("ending", ENDINGS)
def test_every_format_reads_back(tmp_path, ending):
    table = pd.DataFrame({"area": ["Québec", "65+"], "estimate": [0.123456789, None], "n": [3, 0]})
    write_table(table, tmp_path / f"out{ending}")
    pd.testing.assert_frame_equal(READERS[ending](tmp_path / f"out{ending}"), table)
    assert len(list(tmp_path.iterdir())) == 1


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_period_is_written_as_a_date(ending):
    table = pd.DataFrame({"week": pd.Categorical(pd.to_datetime(["2016-01-04"])), "n": [3]})
    read = READERS[ending](io.BytesIO(table_bytes(table, ending)))
    assert str(read["week"][0]).startswith("2016-01-04")


def test_draws_keep_every_digit():
    draws = pd.DataFrame({"a, b": [1 / 3, 1e-9], "c": [0.5, -2 / 7]})
    read = pd.read_csv(io.BytesIO(table_bytes(draws, ".csv")))
    pd.testing.assert_frame_equal(read, draws, rtol=1e-14, atol=0)


def test_csv_labels_are_not_formulas_and_numbers_are_left_alone():
    table = pd.DataFrame({"=name": pd.Categorical([*FORMULAS[:4], "-0.5"]), "x": -1.5})
    lines = table_bytes(table, ".csv").decode().splitlines()
    assert lines == ["'=name,x", *(f"'{label},-1.5" for label in FORMULAS[:4]), "-0.5,-1.5"]


def test_excel_labels_are_text_cells():
    content = table_bytes(pd.DataFrame({"=name": FORMULAS}), ".xlsx")
    sheet = zipfile.ZipFile(io.BytesIO(content)).read("xl/worksheets/sheet1.xml")
    assert b"<f" not in sheet
    assert b"hyperlink" not in sheet
    assert READERS[".xlsx"](io.BytesIO(content))["=name"].tolist() == FORMULAS


@pytest.mark.parametrize(("name", "cause"), [("out.doc", "end its name"), ("no/x.csv", "folder")])
def test_a_bad_destination_is_named_and_nothing_is_left(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        write_table(pd.DataFrame({"x": [1]}), tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_a_text_too_long_for_a_cell_is_marked_and_the_rest_are_kept():
    content = table_bytes(pd.DataFrame({"label": ["x" * 40_000, "next"]}), ".xlsx")
    long, following = READERS[".xlsx"](io.BytesIO(content))["label"]
    assert len(long) == 32_767 and long.endswith("cut short to fit a cell]")
    assert following == "next"


@pytest.mark.parametrize("fault", ["protected file", "protected folder", "full disk"])
def test_no_file_changes_unless_all_can_be_written(tmp_path, monkeypatch, fault):
    keep, other = tmp_path / "keep.csv", tmp_path / "folder" / "draws.csv"
    other.parent.mkdir()
    for path in (keep, other):
        path.write_text("old")
    write = Path.write_bytes

    def fill_disk(path, content):
        if path.parent == other.parent:
            raise OSError(28, "No space left on device")
        write(path, content)

    if fault == "full disk":
        monkeypatch.setattr(Path, "write_bytes", fill_disk)
    else:
        (other if fault == "protected file" else other.parent).chmod(0o555)
    with pytest.raises(InputError, match=r"draws\.csv.*(write-protected|No space)"):
        write_files({keep: b"new", other: b"new"})
    assert [path.read_text() for path in tmp_path.rglob("*.*")] == ["old", "old"]


def test_a_replaced_file_keeps_its_link_and_permissions(tmp_path):
    private, link = tmp_path / "private.csv", tmp_path / "link.csv"
    private.touch(0o600)
    link.symlink_to(private)
    write_files({link: b"new"})
    assert private.read_text() == "new" and private.stat().st_mode & 0o777 == 0o600


def test_a_workbook_is_protected_when_one_of_its_sheets_is_read():
    with pytest.raises(InputError, match="also uses that file"):
        check_overwriting(["book.xlsx"], ["book.xlsx#Poll"])
