"""Tables laid out as agencies and survey tools do it. The figures and respondents are made up."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mrp_data.files.reading import open_table


def opened(text):
    return open_table("table.csv", text.encode())


def read(text):
    return opened(text).to_frame().to_dict("list")


@pytest.mark.parametrize(
    ("title", "footer"),
    [("Poll, 2024", "Source: us, 2024\nShares, rounded"), ("Poll,2024", "Us,2024"), ("", "")],
)
def test_decimal_commas_and_commas_in_prose_are_not_separators(title, footer):
    text = f"{title}\narea;share\nA;0,5\nB;0,25\n{footer}"
    assert read(text) == {"area": ["A", "B"], "share": [0.5, 0.25]}


def test_semicolons_inside_every_answer_are_not_separators():
    assert read("id,uses\n1,bus;car\n2,bus;bike\n")["uses"] == ["bus;car", "bus;bike"]


@pytest.mark.parametrize("under", ["Response", "Antwort"])
def test_a_word_under_each_question_is_not_a_respondent(under):
    rows = "North,Yes\nSouth,No\n" * 20
    table = opened(f"Region?,Agree?\n{under},{under}\n{rows}")
    assert (table.columns, table.rows) == (["Region?", "Agree?"], 40)
    assert not table.codebook("Agree?").question


def test_a_question_over_several_columns_names_each_of_them():
    text = (
        "Respondent ID,Start Date,Age?,Which do you use?,,,Rate these,\n"
        ",,Response,Bus,Car,Other (please specify),Bus,Car\n"
        "101,03/01/2024,18-29,Bus,,,Good,Poor\n"
        "102,03/01/2024,65+,,Car,Tram,Good,Good\n"
    )
    table = opened(text)
    assert table.rows == 2
    assert table.columns[:4] == ["Respondent ID", "Start Date", "Age?", "Which do you use?: Bus"]
    assert list(table.labels("Rate these: Car")) == ["Poor", "Good"]


def test_wording_and_ids_under_the_names_need_no_column_of_numbers():
    ids = '"{""ImportId"":""QID1""}","{""ImportId"":""QID2""}"'
    table = opened(f"Q1,Q2\nWhere?,Agree?\n{ids}\n" + "North,Yes\nSouth,No\n" * 20)
    assert (table.columns, table.rows, table.codebook("Q2").question) == (
        ["Q1", "Q2"],
        40,
        "Agree?",
    )


@pytest.mark.parametrize(
    "first", ["Isles,Yes,", "Isles,Yes!!,30", "Isles,Maybe,", "Isles,Maybe,Refused"]
)
@pytest.mark.parametrize("last", ["\nNorth,,", "Newcastle upon Tyne North,,"])
def test_an_unusual_first_or_last_respondent_is_kept(first, last):
    rows = "North,Yes,30\nSouth,No,40\n" * 20
    assert opened(f"region,vote,age\n{first}\n{rows}{last}\n").rows == 42


def test_a_header_may_look_like_a_setting_and_wording_may_top_a_short_file():
    assert opened("Region:,Vote\nNorth,Yes\nSouth,No\n").columns == ["Region:", "Vote"]
    assert opened("Q1,Q2\nWhere do you live?,Agree?\nNorth,Yes\nSouth,No\n").rows == 2


def test_other_agencies_preambles_and_numbered_footnotes_are_skipped():
    text = (
        "Agency,Statistics\nYear,2021\nUnit,People\nBase,Adults\nKind,Estimate\n\n"
        'area,Men,Women\n,Persons,\nA,"4,400",50\nB,70,80\nC,20,10\n\n'
        'Footnotes:\n1,"Estimates rest on the last census, adjusted."\n\n"Cite as: Table 5"\n'
    )
    assert read(text) == {"area": ["A", "B", "C"], "Men": [4400, 70, 20], "Women": [50, 80, 10]}


def test_years_under_repeated_names_are_part_of_the_header():
    table = opened("area;Men;Men\n;2020;2021\nA;1;2\nB;3;4\n______\n© Statistics, 2024\n")
    assert (table.columns, table.rows) == (["area", "Men: 2020", "Men: 2021"], 2)


def test_a_census_bureau_download_keeps_its_codes_and_their_meanings():
    table = opened(
        '\ufeff"GEO_ID","NAME","B01001_002E","B01001_002M",\n'
        '"Geography","Geographic Area Name","Estimate!!Total:!!Male:","Margin of Error!!Total:",\n'
        '"0500000US01001","Autauga County, Alabama","28000","150",\n'
    )
    assert table.columns == ["GEO_ID", "NAME", "B01001_002E", "B01001_002M"]
    assert table.codebook("B01001_002E").question == "Estimate!!Total:!!Male:"
    assert table.numbers("B01001_002E").tolist() == [28000]


def test_the_census_bureaus_table_view_is_turned_to_a_row_an_area():
    text = (
        '"Label (Grouping)","Ohio!!Estimate","Ohio!!Margin of Error","Iowa!!Estimate"\n'
        '"Total:","1,000","*****","70"\n"_Male:","400","±5","30"\n"__65+","90","±5","8"\n'
        '"_Female:","600","±5","40"\n'
    )
    assert read(text.replace("_", "\xa0" * 4)) == {
        "NAME": ["Ohio", "Iowa"],
        "Estimate!!Total:": [1000, 70],
        "Estimate!!Total:!!Male:": [400, 30],
        "Estimate!!Total:!!Male:!!65+": [90, 8],
        "Estimate!!Total:!!Female:": [600, 40],
    }


def nomis(sex, header, rows):
    return (
        '\n"Population estimates by age"\n"Copyright reserved [from Nomis on 1 May 2024]"\n'
        f'"Population :","All usual residents"\n"Date       :","2021"\n"Sex        :","{sex}"\n\n'
        f'{header}\n\n{rows}\n\n"","Records have been swapped between areas, and\n'
        'counts perturbed."\n"","Figures may not sum."\n\n'
    )


@pytest.mark.parametrize("columns", [["2021"], ["Aged 16 to 64", "Aged 65+"]])
def test_a_nomis_download_loses_its_preamble_and_footer(columns):
    rows = "".join(f'"{area}"{",70" * len(columns)}\n' for area in ("Hull", "York"))
    text = nomis("Total", ",".join(["district", *columns]), rows)
    assert read(text) == {"district": ["Hull", "York"], **{c: [70, 70] for c in columns}}


def test_blocks_under_one_header_gain_a_column_for_what_differs():
    header = '"district","mnemonic","Aged 65+"'
    text = nomis("Male", header, "Hull,E1,10\nYork,E2,20") + nomis("Female", header, "Hull,E1,30")
    table = read(text)
    assert (table["Sex"], table["Aged 65+"]) == (["Male", "Male", "Female"], [10, 20, 30])
    assert len(table) == 4
    assert read("Men,\narea,n\nA,1\nWomen,\narea,n\nA,2\n")["table"] == ["Men", "Women"]
    assert read("area,n\nA,1\n" * 2) == {"area": ["A", "A"], "n": [1, 1]}


def test_a_eurostat_sheet_joins_its_header_rows_and_loses_its_flags():
    text = (
        "Data extracted on 01/05/2024 from [ESTAT],,,,,\nDataset:,Population by age,,,,\n,,,,,\n"
        "Time frequency,,Annual,,,\nTime,,2023,,,\n,,,,,\n"
        "SEX (Labels),SEX (Labels),Males,,Females,\n"
        "AGE (Labels),AGE (Labels),65 years or over,,65 years or over,\n"
        "GEO (Codes),GEO (Labels),,,,\n"
        "AT11,Burgenland,31000,p,39000,p\nAT13,Wien,130000,,190000,\n,,,,,\n"
        "Special value,,,,,\n:,not available,,,,\nAvailable flags:,,,,,\np,provisional,,,,\n"
    )
    assert read(text) == {
        "GEO (Codes)": ["AT11", "AT13"],
        "GEO (Labels)": ["Burgenland", "Wien"],
        "Males: 65 years or over": [31000, 130000],
        "Females: 65 years or over": [39000, 190000],
    }


def test_a_eurostat_tsv_has_a_column_for_each_dimension():
    text = "sex,age,geo\\TIME_PERIOD\t2023 \nF,Y_GE65,AT11\t39000 p\nM,Y_GE65,AT11\t31000 \n"
    table = read(text)
    assert (list(table), table["2023"]) == (["sex", "age", "geo", "2023"], [39000, 31000])


@pytest.mark.parametrize(
    "header",
    [
        ",Men,,Women,\narea,18-44,45+,18-44,45+",
        "area,Men,Men,Women,Women\n,18-44,45+,18-44,45+",
        "sex,Men,Men,Women,Women\nage,18-44,45+,18-44,45+\narea,,,,",
    ],
)
def test_groups_of_columns_lend_their_names(header):
    table = opened(f"Adults,,,,\n{header}\nA,1,2,3,4\nB,5,6,7,8\nC,1,1,1,1\n")
    assert table.columns == ["area", "Men: 18-44", "Men: 45+", "Women: 18-44", "Women: 45+"]


@given(
    st.lists(st.integers(0, 3000), min_size=1, max_size=6),
    st.sampled_from(["", "Adults by area", "Census, 2021\nUnits:#Persons\n"]),
    st.sampled_from(["", "Source: census, 2021", "\nProvisional", "* Rounded to 5#"]),
    st.sampled_from(",;\t"),
)
def test_no_title_or_footer_changes_the_counts(counts, title, footer, separator):
    rows = "".join(f"Area {letter}#Men#{n}\n" for letter, n in zip("ABCDEF", counts, strict=False))
    text = f"{title}\narea#sex#n\n{rows}{footer}".replace("#", separator)
    assert read(text)["n"] == counts


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["Yes", "No", "Don't know", ""]), st.sampled_from(["1", "2", ""])
        ),
        min_size=20,
        max_size=60,
    )
)
def test_blanks_and_empty_rows_cost_a_narrow_survey_no_respondent(rows):
    rows = [("Yes", "1"), *rows, ("No", "2")]
    table = opened("vote,weight\n" + "\n".join(map(",".join, rows)))
    assert (table.columns, table.rows) == (["vote", "weight"], sum(map(any, rows)))


@pytest.mark.parametrize("mark", ["-", "Suppressed", "<5", "51*", "(D)"])
def test_a_mark_in_the_first_row_does_not_make_it_a_header(mark):
    table = read(f"state,x\nAK,{mark}\nAL,44\nAR,39\nAZ,48\n")
    assert table["state"] == ["AK", "AL", "AR", "AZ"]
