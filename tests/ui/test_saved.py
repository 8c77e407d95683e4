import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from mrp_ui.figures import theme
from mrp_ui.saved import Subject, figure_page

SUBJECT = Subject("Ideology <b>", "Liberal + Very liberal", "Baseline + DPSP", "CCES 2016")


def test_a_file_is_named_for_its_whole_subject():
    name = SUBJECT.file_name("MRP estimate")
    assert name == "mrp-estimate_ideology-b_liberal-very-liberal_baseline-dpsp_cces-2016"


@given(st.lists(st.text(max_size=300), min_size=4, max_size=4))
def test_names_fit_a_file_system_and_differ_however_long_the_subject(parts):
    first, second = (Subject(*parts[:3], f"{parts[3]} {n}").file_name(parts[0]) for n in (1, 2))
    assert first != second and len(first.encode()) < 240 and not {"/", "\\", "."} & set(first)


def test_a_table_gains_its_subject_and_keeps_its_own_columns():
    table = SUBJECT.label(pd.DataFrame({"question": ["a", "b"], "estimate": [0.1, 0.2]}))
    assert list(table) == ["question", "estimate", "answers", "model", "data"]
    assert table["question"].tolist() == ["a", "b"] and set(table["model"]) == {"Baseline + DPSP"}


def test_a_saved_figure_gives_its_subject_as_text_and_fits_a_phone():
    page = figure_page(theme.figure([theme.dots([1], [1])]), "MRP estimate", "Read me.", SUBJECT)
    head = page[: page.index("<script")]
    assert "<title>MRP estimate · Ideology &lt;b&gt; · Liberal + Very liberal · Baseline" in head
    assert "Data: CCES 2016" in head and 'name="viewport"' in head and "<b>" not in head
