import io
import zipfile

import pandas as pd
import pytest

from mrp_core.errors import InputError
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
