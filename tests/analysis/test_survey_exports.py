"""What survey tools write: the right number, or a question."""

import numpy as np
import pandas as pd
import pytest

import mrp_core as mrp
from mrp_core.errors import Remedy
from tests.analysis.small_census import cells, estimates, poll, run, stop

CENSUS = cells({"18-44": 900, "45+": 100})
RIGHT = pytest.approx([0.81], abs=0.02)


def mended(survey, remedy=0, **choices):
    """The analysis once the user has taken one of the error's remedies."""
    recipe = mrp.Recipe.checked({"question": "y", "formula": "y ~ (1|age)"} | choices)
    recipe = recipe.mended(stop(survey, CENSUS, **dict(recipe)).remedies[remedy])
    return run(survey, CENSUS, **dict(recipe))


@pytest.mark.parametrize(
    ("tick", "other"), [(1, None), ("Takes the bus", None), ("Yes", "NA"), ("Yes", "Not answered")]
)
def test_a_box_that_is_not_ticked_can_count_as_no(tick, other):
    survey = poll().assign(y=lambda rows: rows["y"].map({1: tick, 0: other}))
    analysis = mended(survey)
    assert estimates(analysis) == RIGHT and not analysis.prepared.left_out
    assert estimates(run(survey, CENSUS, **dict(analysis.recipe))) == estimates(analysis)


def test_blanks_beside_one_answer_can_be_left_out_and_are_where_it_is_no():
    survey = poll().assign(y=lambda rows: rows["y"].map({1: "Yes"}))
    assert mended(survey, 1).prepared.left_out == {"y is blank": 100}
    assert estimates(run(survey.replace("Yes", "No"), CENSUS))[0] < 0.05


def test_blanks_that_count_as_no_leave_the_other_answers_as_they_are():
    survey = poll().assign(y=lambda rows: rows["y"].map({1: "Yes", 0: "No"}))
    survey.loc[(survey["y"] == "No") & (survey.index % 3 == 0), "y"] = None
    assert estimates(run(survey, CENSUS, question={"no": ["(blank)"]})) == RIGHT
    assert stop(survey.replace("No", "Tram"), CENSUS, question={"no": ["(blank)"]}).remedies == (
        Remedy("yes"),
    )


def test_turnout_may_be_a_box_to_tick():
    survey = poll().assign(voted=["Yes", None] * 100)
    chain = mended(survey, chain={"turnout": "voted", "among": "adults"}).recipe.chain
    assert (chain.turnout.yes, chain.turnout.no) == (("Yes",), ("(blank)",))


def test_several_boxes_take_one_choice():
    survey = poll().assign(bus=lambda rows: rows["y"].map({1: "Bus"}))
    survey["y"] = survey["y"].mask(survey.index % 7 == 0)
    result = run(survey, CENSUS, questions=["bus", "y"], question={"no": ["(blank)"]})
    assert estimates(result["bus"]) == RIGHT
    assert result["y"].prepared.left_out == {"y is blank": 29}


@pytest.mark.parametrize("code", ["-99", "999"])
def test_a_bare_code_among_words_is_no_answer_of_its_own(code):
    survey = poll().assign(y=lambda rows: rows["y"].map({1: "Yes", 0: "No"}))
    assert estimates(mended(pd.concat([survey, survey.head(30).assign(y=code)]))) == RIGHT


def in_years(extra):
    survey = poll()
    ages = np.where(survey["age"] == "45+", 45, 18) + survey.index % 27
    return pd.concat([survey.assign(age=ages), survey.head(extra).assign(age=99)])


def test_a_heap_of_99s_is_not_the_oldest_band():
    error = stop(in_years(30), CENSUS)
    assert "'99' in 30 of its rows" in str(error) and "code for no answer" in str(error)
    assert estimates(mended(in_years(30), 1)) == RIGHT
    assert not run(in_years(1), CENSUS).prepared.left_out


@pytest.mark.parametrize(("code", "spread"), [(9999, 0.2), (999.99, 0.2), (9999, 0)])
def test_a_code_among_weights_stops_and_a_cap_does_not(code, spread):
    survey = poll().assign(w=np.linspace(1 - spread, 1 + spread, 200))
    coded, capped = (survey.assign(w=survey["w"].mask(survey.index < 2, x)) for x in (code, 8))
    assert f"'w' is {code} in 2 of its rows" in str(stop(coded, CENSUS, weights="w"))
    assert len(run(capped, CENSUS, weights="w").prepared.survey) == 200


@pytest.mark.parametrize("header", ["Q7", "How old are you?"])
def test_a_variable_under_another_name_is_not_passed_over(header):
    survey = (in_years(0) if "old" in header else poll()).rename(columns={"age": header})
    assert stop(survey, CENSUS, question="y", formula=None).remedies == (
        Remedy("column", "age", value=header),
        Remedy("use", "age"),
    )
    assert estimates(mended(survey, formula=None)) == RIGHT
    assert estimates(mended(survey, 1, formula=None)) == pytest.approx([0.5], abs=0.02)


def test_a_variable_that_the_survey_lacks_is_named():
    census = pd.concat(CENSUS.assign(citizen=answer) for answer in ("Yes", "No"))
    survey = poll().assign(cycles=["Yes", "No"] * 100)
    analysis = run(survey, census, question="y", formula=None)
    assert "no column for 'citizen'" in " ".join(analysis.prepared.notes)
