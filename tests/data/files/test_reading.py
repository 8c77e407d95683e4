import gzip
import io
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter
import xlwt
from hypothesis import given
from hypothesis import strategies as st

import mrp_core as mrp
from mrp_core.errors import InputError
from mrp_data.files import limits, reading
from mrp_data.files.reading import open_table

CLEAN = (
    "area,fips,weight,y\nNone,01001,1.25,1\nNA,39001,0.5,0\nQuébec,48001,1000.5,1\nNA,39001,2,0\n"
)
EXPECTED = {
    "area": ["None", "NA", "Québec", "NA"],
    "fips": ["01001", "39001", "48001", "39001"],
    "weight": [1.25, 0.5, 1000.5, 2],
    "y": [1, 0, 1, 0],
}
HEADER, BODY = CLEAN.split("\n", 1)


def read(text, name="poll.csv"):
    return open_table(name, text.encode() if isinstance(text, str) else text)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ", ").replace("NA", '"NA"'),
        CLEAN.replace(",", ";")
        .replace("1000.5", "1.000,5")
        .replace("1.25", "1,25")
        .replace("0.5", "0,5"),
        CLEAN.replace("1000.5", '"1,000.5"'),
        CLEAN.replace("\n", ",\n")[:-2] + ",",
        CLEAN.replace("é", "e\u0301").replace("NA,39001,2", " na ,39001,2e0"),
        "sep=,\n" + CLEAN,
        "Spring poll,,,\n,,,\n" + CLEAN,
        "# Exported today\n\n\n" + CLEAN + "\nSource: our panel\n",
        f"Place,,Answers,\n{CLEAN},,,\n,,,\n",
        f"{HEADER}\nWhere?,County,Weight,Do you agree?\n{BODY}",
        f'{HEADER}\nWhere?,County,Weight,Agree?\n{{"id":"a"}},{{"id":"b"}},{{}},{{}}\n{BODY}',
        f"{CLEAN}Total,,1004.25,2\n",
    ],
)
def test_files_as_people_save_them_read_alike(text):
    frame = read(text).to_frame()
    assert frame[list(EXPECTED)].to_dict("list") == EXPECTED


def test_what_is_skipped_is_reported():
    notes = " ".join(read(f"{CLEAN},,,\nSource: panel\nTotal,,9,9\n").notes)
    assert all(words in notes for words in ("empty rows skipped: 1", "total row", "Source: panel"))


@pytest.mark.parametrize("foot", ["", "Total" + ",9" * 99, "," * 99, "A footnote"])
def test_the_later_columns_of_a_wide_table_keep_their_rows(foot):
    frame = pd.DataFrame(np.arange(500).reshape(5, 100)).add_prefix("q")
    assert read(frame.to_csv(index=False) + foot).to_frame().equals(frame)
    frame = frame.astype(float)
    frame.iloc[2, [*range(60), 99]] = np.nan
    assert read(frame.to_csv(index=False) + foot).numbers("q70").tolist() == [
        70,
        170,
        270,
        370,
        470,
    ]


def test_r_row_names_do_not_shift_the_columns():
    assert read('"a","b"\n"1",5,6\n"2",7,8\n').to_frame()["b"].tolist() == [6, 8]


def test_parquet_keeps_a_named_index_and_an_order_of_answers():
    scale = pd.Categorical(["High", "Low"], ["Low", "High"], ordered=True)
    frame = pd.DataFrame({" q ": scale}, pd.Index(["a", "b"], name="area"))
    read_back = read(frame.to_parquet(), "a.parquet").to_frame()
    assert read_back.to_dict("list") == {"q": ["High", "Low"], "area": ["a", "b"]}
    assert list(read_back["q"].cat.categories) == ["Low", "High"]


def write_xls(frame, path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    for row, values in enumerate([frame.columns, *frame.to_numpy()]):
        for column, value in enumerate(values):
            sheet.write(row, column, value)
    book.save(path)


def write_xlsx(frame, path):
    buffer = io.BytesIO()
    with pd.ExcelWriter(buffer, engine="xlsxwriter") as book:
        pd.DataFrame({"Notes": ["Read me"]}).to_excel(book, sheet_name="Notes", index=False)
        frame.to_excel(book, sheet_name="Data", index=False, startrow=2, startcol=1)
    path.write_bytes(buffer.getvalue())


def write_zip(frame, path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("download/notes.txt", "Read me\n" * 100)
        archive.writestr("download/data.csv", frame.to_csv(index=False))


@pytest.mark.parametrize("ending", reading.TABLE_ENDINGS)
def test_every_format_in_the_manual_gives_the_same_table(tmp_path, ending, ods_bytes):
    def write_text(frame, path):
        frame.to_csv(path, sep="," if ending == ".csv" else "\t", index=False)

    writers = {
        **dict.fromkeys([".csv", ".tsv", ".tab", ".txt", ".gz"], write_text),
        **dict.fromkeys([".xlsx", ".xlsm"], write_xlsx),
        ".xls": write_xls,
        ".ods": lambda frame, path: path.write_bytes(ods_bytes([frame.columns, *frame.to_numpy()])),
        ".zip": write_zip,
        ".parquet": pd.DataFrame.to_parquet,
        ".sav": pyreadstat.write_sav,
        ".zsav": lambda frame, path: pyreadstat.write_sav(frame, path, compress=True),
        ".dta": pyreadstat.write_dta,
    }
    path = tmp_path / f"poll{ending}"
    writers[ending](pd.DataFrame(EXPECTED), path)
    assert mrp.read_table(path.rename(tmp_path / path.name.upper())).to_dict("list") == EXPECTED
    manual = (Path(__file__).parents[3] / "docs" / "files.md").read_text("utf-8")
    assert f"`{ending}`" in manual


@pytest.mark.parametrize(
    ("encoding", "areas"),
    [
        ("cp1252", ["Québec", "Montréal"]),
        ("cp1252", ["Don’t know", "£10,000–£20,000"]),
        ("cp1252", ["São Paulo", "Paraná"]),
        ("cp1250", ["Łódź", "Śląskie", "Małopolskie"]),
        ("cp1251", ["Москва", "Тверь"]),
        ("cp932", ["東京都", "大阪府"]),
        ("utf-16", ["Québec", "Łódź"]),
        ("utf-16-be", ["Québec", "Łódź"]),
    ],
)
def test_text_is_read_in_the_encodings_that_excel_saves(encoding, areas):
    frame = pd.DataFrame({"area": areas, "n": 10})
    content = frame.to_csv(sep="\t", index=False).encode(encoding)
    assert read(content).to_frame().to_dict("list") == frame.to_dict("list")


def test_a_late_accent_is_read():
    content = ("area,n\n" + "Ontario,1\n" * 50_000 + "Québec,2\n").encode("cp1252")
    assert list(read(content).labels("area").categories) == ["Ontario", "Québec"]


@pytest.mark.parametrize(
    "codes", [["1.1", "1.10"], ["1.2", "1.10", "2.1"], ["12345678901234567", "12345678901234568"]]
)
def test_codes_that_look_like_numbers_stay_as_they_are(codes):
    table = read("ward,n\n" + "".join(f"{code},1\n" for code in codes))
    assert table.to_frame()["ward"].tolist() == list(table.labels("ward")) == codes


@pytest.mark.parametrize("texts", [["1.10", "2.25"], ["0.50", "0.2"], ["1.10", "1.05", "1.1"]])
def test_decimals_with_a_last_zero_are_still_numbers(texts):
    assert read("x\n" + "\n".join(texts)).to_frame()["x"].tolist() == list(map(float, texts))


def test_text_has_no_order_and_only_unambiguous_dates_are_dates():
    frame = read("q,day,typed\nLow,2024-03-01,01/03/2024\nHigh,NA,02/03/2024\n").to_frame()
    assert not frame["q"].cat.ordered
    assert frame["day"].tolist() == [pd.Timestamp("2024-03-01"), pd.NaT]
    assert frame["typed"].tolist() == ["01/03/2024", "02/03/2024"]


def test_a_very_long_value_is_read():
    assert read(f'id,comment\n1,"{"word " * 50_000}"\n2,no\n').numbers("id").tolist() == [1, 2]


def test_the_limit_on_rows_counts_only_data(monkeypatch):
    monkeypatch.setitem(limits.LIMITS, "rows", 200)
    rows = 'x,"two\nlines"\n' * 200
    assert read(f"Title\na,b\n{rows}\nSource: us\n").rows == 200
    with pytest.raises(InputError, match="limit of 200 rows"):
        read(f"a,b\n{rows}x,y\n")


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        (b"", "a.csv", "is empty"),
        (b"a,b\n", "a.csv", "no rows"),
        (b"a,b\n1,2\n3,4,5\n6,7\n", "a.csv", "'3,4,5' has 3 values"),
        (b'a,b\n1,2\n3,4\n"5,6\n7,8\n', "a.csv", "has 1 values"),
        (b'a,b\n1,2\n3,"4\n5,6\n7,8\n', "a.csv", "quote is left open"),
        (gzip.compress(CLEAN.encode())[:-9], "a.csv.gz", "damaged"),
        (b"a,b\n1,2\n", "a.sav", "damaged"),
        (b"a,b\n1,2\n", "a.xlsx", "damaged"),
        (b"a,b\n1,2\n", "a.doc", "must end with"),
    ],
)
def test_an_unreadable_file_is_named_with_its_cause(content, name, cause):
    with pytest.raises(InputError, match=cause) as raised:
        read(content, name)
    assert name in str(raised.value)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a;n\nx;1.234\ny;56\n", "'n' holds '1.234', which could be"),
        ("a,n\nx,5\nx,about 6\n", "'about 6'"),
    ],
)
def test_a_number_is_never_guessed(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text).numbers("n")


@pytest.mark.parametrize("separator", ";\t")
@pytest.mark.parametrize("count", ["76.600", "76,600", "76 600"])
def test_counts_may_mark_thousands_in_any_way(separator, count):
    table = read("a,n\nx,545\ny,#\n".replace(",", separator).replace("#", count))
    assert table.numbers("n", are_counts=True).tolist() == [545, 76600]


def test_a_repeated_column_name_is_not_picked_blind():
    with pytest.raises(InputError, match=r"q \(column 1\)"):
        read("q,q,r\n1,0,1\n").column("q")


def test_limits_apply_to_what_a_compressed_file_holds(monkeypatch):
    monkeypatch.setitem(limits.LIMITS, "megabytes unpacked", 1)
    large = b"a,b\n" + b"1,2\n" * 10**6
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/worksheets/sheet1.xml", large)
    for content, name in ((gzip.compress(large), "a.csv.gz"), (archive.getvalue(), "a.xlsx")):
        with pytest.raises(InputError, match="limit of 1 megabytes unpacked"):
            read(content, name)


def test_too_many_columns_levels_or_spreadsheet_cells_are_refused():
    with pytest.raises(InputError, match="5,000 columns"):
        read(("," * 6000 + "x\n") * 3)
    with pytest.raises(InputError, match="20,000 levels"):
        read("id\n" + "\n".join(map(str, range(20_001)))).labels("id")
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "a")
        sheet.write("XFD1048576", "stray")
    with pytest.raises(InputError, match="spreadsheet cells"):
        read(buffer.getvalue(), "a.xlsx")


words = st.text("abé <>*=,;'\"|", min_size=1, max_size=8).map(lambda t: " ".join(f"x{t}x".split()))


@given(
    st.lists(st.tuples(words, st.integers(0, 10**6), words), min_size=1, max_size=8),
    st.sampled_from(",;\t"),
    st.sampled_from(["\n", "\r\n"]),
)
def test_any_written_table_reads_back(rows, separator, line_end):
    frame = pd.DataFrame(rows, columns=["area", "n", "group"])
    text = frame.to_csv(sep=separator, lineterminator=line_end, index=False)
    assert read(text).to_frame().to_dict("list") == frame.to_dict("list")


@given(
    st.one_of(st.binary(max_size=60), st.text('ab1.,;\t"\n\r -', max_size=60).map(str.encode)),
    st.sampled_from(reading.TABLE_ENDINGS),
)
def test_any_content_gives_a_table_or_one_line(content, ending):
    for name in (f"a{ending}", "a.csv"):
        try:
            assert len(read(content, name).to_frame()) > 0
        except InputError as error:
            assert name in str(error)
            assert "\n" not in str(error)
