"""Several questions in one run."""

import numpy as np
import pandas as pd
import pytest

import mrp_core as mrp
from mrp_analysis.preparation import matched
from mrp_core.errors import InputError


@pytest.fixture
def wide(poll):
    random, rows = np.random.default_rng(3), len(poll)
    return poll.assign(
        caseid=np.arange(rows),
        weight=random.uniform(0.5, 2, rows),
        tax=random.choice(["Support", "Oppose", "Don't know", None], rows),
        party=random.choice(["Left", "Right", "Green"], rows),
        coded=random.choice([1, 2, 3, 9], rows),
        women_only=poll["y"].where(poll["sex"] == "Female"),
        comment=[f"text {row}" for row in range(rows)],
    )


def run(survey, census, margins=None, progress=None, **choices):
    recipe = mrp.Recipe.checked({"area": "area"} | choices)
    files = {"survey": survey, "population": census, "margins": margins}
    return mrp.run_recipe(recipe, progress=progress, **files)


def test_each_question_equals_its_run_alone_and_is_matched_once(wide, census, monkeypatch):
    margins = census.groupby(["area", "sex"], as_index=False)["n"].sum()
    cells = census.groupby(["area", "age"], as_index=False)["n"].sum()
    build_cells, built = matched.build_cells, []
    monkeypatch.setattr(matched, "build_cells", lambda *a: built.append(1) or build_cells(*a))
    asked = ["y", "tax", {"column": "party", "yes": ["Left"]}, "coded"]
    poll = run(wide, cells, margins, questions=asked, weights="weight")
    assert len(built) == 1
    table = poll.table()
    assert list(table)[:4] == ["question", "area", "category", "estimate"]
    for question in poll.recipe.questions:
        alone = run(wide, cells, margins, question=question, weights="weight").table()
        together = table.loc[table["question"] == question.column, list(alone)]
        pd.testing.assert_frame_equal(together.reset_index(drop=True), alone, check_exact=True)
    assert list(poll.overview()["answer"]) == ["Yes", "Support", "Left", "1", "2", "3", "9"]
    assert poll["tax"].prepared.left_out.keys() == {"tax is blank", 'tax is "Don\'t know"'}


def test_all_passes_over_a_column_that_only_recodes_a_variable(poll, census):
    result = run(poll.assign(woman=poll["sex"].eq("Female").astype(int)), census, questions="all")
    assert list(result.overview()["question"]) == ["y"]
    assert "woman" in result.notes[0]


def test_all_leaves_out_bookkeeping_and_names_a_question_that_fails(wide, census):
    heard = []
    poll = run(wide, census, questions="all", progress=lambda part, _: heard.append(part))
    assert list(poll.analyses) == ["y", "tax", "party", "coded"]
    assert "'sex' has 'Male'" in str(poll.failures["women_only"])
    assert "Not fitted: women_only" in repr(poll)
    assert "<td>Support</td>" in poll._repr_html_()
    assert "'caseid', 'weight', 'comment'" in poll.notes[0]
    assert 0 == heard[0] < heard[-1] < 1
    again = mrp.run_recipe(
        mrp.Recipe.from_json(poll.recipe.to_json()), survey=wide, population=census
    )
    assert again.table().equals(poll.table())
    assert list(again.failures) == ["women_only"]


def test_shared_choices_go_to_the_questions_that_have_those_answers(wide, census):
    shared = {"leave_out": ["9"], "family": "ordered"}
    poll = run(wide, census, questions=["y", "coded"], question=shared)
    assert [q.family for q in poll.recipe.questions] == ["binary", "ordered"]
    assert poll["coded"].recipe.question.order == ("1", "2", "3")


def test_a_known_total_belongs_to_one_question(wide, census):
    overview = run(wide, census, questions=["y", "tax"], question="tax", total=0.3).overview()
    assert list(overview["estimate"]) == pytest.approx([0.5, 0.3], abs=0.05)


@pytest.mark.parametrize(
    ("questions", "cause"), [(["y", "Y"], "twice"), (["y", "taxes"], "no column 'taxes'")]
)
def test_a_wrong_list_of_questions_stops(wide, census, questions, cause):
    with pytest.raises(InputError, match=cause):
        run(wide, census, questions=questions)


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"total": 0.3}, "Known totals are for one question"),
        ({"chain": {"turnout": "women_only"}}, "Turnout is for one question"),
        ({"election": {}}, "Seats and candidates are for one question"),
        ({"question": {"yes": ["Suport"]}}, "None of the questions has the answer 'Suport'"),
    ],
)
def test_a_choice_that_no_question_would_take_is_not_ignored(wide, census, choices, message):
    with pytest.raises(InputError, match=message):
        run(wide, census, questions=["y", "tax"], **choices)


def test_totals_for_a_question_that_is_left_out_are_named(wide, census):
    poll = run(wide, census, questions=["tax", "party"], question="y", total=0.3)
    assert poll.notes == ["Known totals are for 'y', which is not in this run."]
