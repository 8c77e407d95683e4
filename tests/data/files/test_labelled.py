import datetime

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import mrp_core as mrp
from mrp_data.files.reading import open_table
from mrp_data.files.table import Table


@pytest.fixture(params=["sav", "dta"])
def saved(request, tmp_path):
    def save(columns, **about):
        path = tmp_path / f"a.{request.param}"
        getattr(pyreadstat, f"write_{request.param}")(pd.DataFrame(columns), path, **about)
        return path

    return save


@pytest.mark.parametrize("ending", ["sav", "dta"])
def test_labels_code_order_and_missing_codes_are_kept(tmp_path, ending):
    refused = 9.0 if ending == "sav" else "a"
    frame = pd.DataFrame({"q": [3.0, 1.0, refused, 2.0, np.nan], "age": [30, refused, 40, 50, 60]})
    missing = dict.fromkeys(frame, (refused,))
    write = getattr(pyreadstat, f"write_{ending}")
    write(
        frame,
        tmp_path / f"a.{ending}",
        column_labels={"q": "How often?"},
        variable_value_labels={"q": {1: "Never", 2: "Sometimes", 3: "Always", refused: "Shy"}},
        **{
            "missing_ranges" if ending == "sav" else "missing_user_values": {
                c: list(m) for c, m in missing.items()
            }
        },
    )
    table = open_table(f"a.{ending}", (tmp_path / f"a.{ending}").read_bytes())
    assert list(table.labels("q").categories) == ["Never", "Sometimes", "Always", "Shy"]
    assert table.missing_labels("q") == {"shy"}
    frame = table.to_frame()
    assert frame.attrs["questions"] == {"q": "How often?"}
    assert frame["q"].cat.codes.tolist() == [2, 0, -1, 1, -1]
    np.testing.assert_array_equal(frame["age"], [30, np.nan, 40, 50, 60])


@pytest.mark.parametrize(
    ("middle", "levels"),
    [
        ("", ["2", "3"]),
        (" - ", ["2", "3"]),
        (".", ["2", "3"]),
        ("Between", ["Between (2)", "Between (3)"]),
    ],
)
def test_codes_stay_apart_whatever_their_labels(saved, middle, levels):
    labels = {1: "Left", 2: middle, 3: middle, 4: "Right"}
    scale = mrp.read_table(saved({"q": [4, 3, 2, 1]}, variable_value_labels={"q": labels}))["q"]
    assert list(scale.cat.categories) == ["Left", *levels, "Right"]
    assert scale.cat.ordered and scale.cat.codes.tolist() == [3, 2, 1, 0]


def test_a_missing_code_does_not_take_an_answer_with_the_same_label(tmp_path):
    pyreadstat.write_sav(
        pd.DataFrame({"q": [1, 2, 9], "letter": list("bab")}),
        tmp_path / "a.sav",
        variable_value_labels={"q": {1: "Red", 2: "None", 9: "None"}, "letter": {"a": "Agree"}},
        missing_ranges={"q": [9]},
    )
    frame = mrp.read_table(tmp_path / "a.sav")
    assert frame["q"].cat.codes.tolist() == [0, 1, -1]
    assert not frame["letter"].cat.ordered


def test_codes_and_wording_come_through_a_frame(saved):
    labels = {"q": {0: "Oppose", 1: "Support"}}
    path = saved({"q": [1, 0]}, variable_value_labels=labels, column_labels={"q": "The bill?"})
    table = Table.from_frame(mrp.read_table(path), "poll")
    assert table.codes("q") == {"Oppose": "0", "Support": "1"}
    assert table.codebook("q").question == "The bill?"


def test_dates_are_dates(saved):
    moments = pd.to_datetime(["2024-10-01 09:30", None])
    path = saved({"id": [1, 2], "day": [datetime.date(2024, 10, 1), None], "at": moments})
    frame = mrp.read_table(path)
    assert frame["day"].tolist() == [pd.Timestamp("2024-10-01"), pd.NaT]
    assert frame["at"].tolist() == moments.tolist()
    assert list(open_table(path.name, path.read_bytes()).labels("day").categories) == ["2024-10-01"]


def test_stata_months_and_quarters_are_their_first_days(tmp_path):
    counts = pd.DataFrame({"month": [12 * 64 + 4], "quarter": [4 * 64 + 2]})
    formats = {"month": "%tm", "quarter": "%tq"}
    pyreadstat.write_dta(counts, tmp_path / "a.dta", variable_format=formats)
    assert mrp.read_table(tmp_path / "a.dta").iloc[0].tolist() == [
        pd.Timestamp("2024-05-01"),
        pd.Timestamp("2024-07-01"),
    ]


def test_a_name_in_another_encoding_does_not_spoil_the_file(saved):
    columns = {"città": ["Ynys M@n", "Forlì"], "q": [1, 2]}
    path = saved(columns, variable_value_labels={"q": {1: "Tr@p", 2: "Déjà"}})
    path.write_bytes(path.read_bytes().replace(b"M@n", b"M\xf4n").replace(b"Tr@p", b"Tr\xf4p"))
    expected = {"città": ["Ynys Môn", "Forlì"], "q": ["Trôp", "Déjà"]}
    assert mrp.read_table(path).to_dict("list") == expected


def test_the_encoding_that_an_spss_file_states_is_used(tmp_path):
    pyreadstat.write_sav(pd.DataFrame({"q": ["@@"]}), tmp_path / "a.sav")
    content = (tmp_path / "a.sav").read_bytes().replace(b"\5\0\0\0UTF-8", b"\6\0\0\0cp1251")
    content = content.replace(b"@@", "Да".encode("cp1251"))
    assert list(open_table("a.sav", content).labels("q")) == ["Да"]
