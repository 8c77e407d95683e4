"""The Your data page, without a browser."""

import io
from pathlib import Path

import pandas as pd
import pytest

import mrp_core as mrp
from mrp_analysis.example import example_files
from mrp_analysis.preparation.inputs import open_inputs
from mrp_ui.cli import main
from mrp_ui.your_data.widgets import key_of
from tests.ui.preparing import Page, example, start

RECIPE = mrp.Recipe.from_json(example_files()["recipe.json"])


def with_recipe(recipe, poll=None):
    page = Page().upload("Saved recipe", "recipe.json", recipe.to_json().encode())
    page.upload("Survey file", "poll.csv", poll).go("Population")
    return page.upload("Table of cells", "population.csv").upload("Table of area", "states.csv")


def test_the_page_the_command_and_the_library_agree(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mrp.write_example(".")
    poll = example("poll.csv").replace({"Someone else": "Refused"}).rename(columns={"weight": "w"})
    poll.to_csv("poll.csv", index=False)
    page = start(poll, "vote").go("Question").set("multiselect", "Counts as yes", ["Trump"])
    on_page = page.go("Model").set("selectbox", "Survey weights", "w").analysis()

    formula = on_page.recipe.formula
    files = ["--survey", "poll.csv", "--population", "population.csv", "--out", "x.parquet"]
    assert main(["fit", *files, "--formula", formula, "--yes", "Trump", "--weights", "w"]) == 0
    recipe = mrp.Recipe(question={"column": "vote", "yes": ["Trump"]}, weights="w")
    library = mrp.run_recipe(recipe, survey="poll.csv", population="population.csv")
    for table in (pd.read_parquet("x.parquet"), library.table()):
        assert table["estimate"].tolist() == on_page.table()["estimate"].tolist()
    assert on_page.recipe.question.leave_out == ("Refused",)


def test_opening_a_step_changes_no_choice_and_resolves_no_error():
    poll = example("poll.csv").rename(columns={"weight": "wt2"}).replace({"Trump": "D. Trump"})
    page = with_recipe(RECIPE, poll)
    for step in ("Survey", "Question", "Population", "Match", "Model"):
        assert page.go(step).draft.recipe == RECIPE
    assert "no column 'weight'" in page.says("error")
    page.set("selectbox", "Survey weights", "wt2")
    assert "the answer 'D. Trump'" in page.go("Results").says("error")
    page.click("Go to Question").set("multiselect", "Counts as yes", ["D. Trump"])
    assert page.analysis().table([])["estimate"].item() == pytest.approx(0.42, abs=0.05)


def test_known_totals_are_queried_for_another_answer_or_another_wave():
    page = with_recipe(RECIPE.changed(total=0.4))
    assert "other answers: an overall share of 40.0%" in page.go("Results").says("warning")
    assert not page.app.metric
    assert page.click("Keep calibrating").analysis().table([])["estimate"].item() == pytest.approx(
        0.4, abs=1e-3
    )
    assert page.app.metric[0].proto.delta_description == "known"
    page.go("Question").set("multiselect", "Counts as yes", ["Clinton"])
    assert not page.go("Results").app.metric
    assert page.click("Stop calibrating").analysis().recipe.total is None


def test_an_edited_model_gains_a_predictor_that_is_added_later():
    page = start().go("Model").set("checkbox", "sex × race", True)
    formula = page.go("Population").upload("Table of area", "states.csv").analysis().recipe.formula
    assert all(term in formula for term in ("pres_vote", "(1|region)", "(1|sex:race)"))


def test_a_recipes_area_predictors_are_not_left_out_in_silence():
    recipe = RECIPE.changed(formula=None)
    page = with_recipe(recipe)
    page.app.button(page.draft.key("areas", "states.csv") + "-remove").click()
    assert "states.csv: open it under Population" in page.run().go("Results").says("error")
    assert "pres_vote" not in page.click("Go on without it").analysis().recipe.formula


def test_a_recipes_own_files_leave_its_model_alone():
    recipe = RECIPE.changed(formula="vote ~ (1|state)")
    assert with_recipe(recipe).draft.recipe == recipe


def test_the_whole_mapping_is_shown_and_a_label_moves_without_merging():
    names = {"White": "White, non-Hispanic", "Hispanic": "Latino"}
    page = start(example("poll.csv").replace(names)).go("Match")
    mapping = next(t.value for t in page.app.dataframe if "Latino" in t.value.to_numpy())
    assert mapping["Rows"].sum() == 3000
    assert list(mapping["In the population"]) == ["Black", "Hispanic", "Other", "White"]
    page.click("Accept the suggestions").set("selectbox", "Latino", "White")
    match = page.draft.recipe.matches["race"]
    assert (match.levels["Latino"], match.merge) == ("White", {})
    assert "has 'Hispanic', where chance" in page.says("error")


def test_an_empty_level_is_decided_once_and_can_be_undone():
    poll = example("poll.csv")
    page = start(poll[poll["age"] > 29]).go("Results")
    page.click("Drop 18-29 from the population")
    assert "18-29" not in set(page.analysis().prepared.population["age"])
    assert "'18-29'" in page.go("Match").click("Undo").says("error")


def test_an_unmatched_area_column_stops_and_is_offered():
    page = start(example("poll.csv").rename(columns={"state": "Q1"})).go("Results")
    assert "no column for the model's variable 'state'" in page.says("error")
    assert "(1|state)" in page.click("Use Q1").analysis().recipe.formula


def test_a_text_scale_waits_for_its_order():
    page = start(question="ideology").go("Question").set("selectbox", "Kind", "ordered")
    assert page.find("multiselect", "Order").value == []
    assert "give the order" in page.go("Results").says("error")
    order = ["Very liberal", "Liberal", "Moderate", "Conservative", "Very conservative"]
    page.go("Question").set("multiselect", "Order", order)
    assert list(page.analysis().table([])["category"]) == order


def test_a_wide_table_is_read_on_the_page():
    wide = example("population.csv").pivot_table("n", "state", ["sex", "age"], "sum", fill_value=0)
    wide.columns = wide.columns.map(" ".join)
    page = start(population=wide.reset_index())
    assert "40,000, by state (50 levels), sex (2 levels), age (6 levels)" in page.says("success")
    assert page.analysis().table()["population"].sum() == 40_000


def test_a_sheet_can_be_chosen():
    with pd.ExcelWriter(content := io.BytesIO()) as book:
        for name in ("poll", "population"):
            example(f"{name}.csv")[:400].to_excel(book, sheet_name=name, index=False)
    page = Page().upload("Survey file", "book.xlsx", content.getvalue())
    assert page.set("selectbox", "Sheet", "population").draft.survey().columns[-1] == "n"
    assert page.draft.recipe_to_save().files.survey == "book.xlsx#population"


def test_nothing_is_erased_without_asking_and_unfinished_choices_can_be_saved():
    page = Page().upload("Survey file", "poll.csv").go("Question")
    page.set("selectbox", "Question", "vote").go("Survey").click("Try the example")
    assert page.click("Cancel").draft.survey().name == "poll.csv"
    assert page.find("download_button", "Save my choices")
    saved = mrp.Recipe.from_json(page.draft.recipe_to_save().to_json())
    assert (saved.files.survey, saved.question.column) == ("poll.csv", "vote")
    assert page.click("Try the example").click("Go ahead").draft.survey().name == "poll.sav"


def test_a_mistyped_term_is_kept_and_breaks_no_other_step():
    page = start().go("Model").set("text_input", "Further terms", "(1|sex")
    assert "cannot be read" in page.says("error")
    page.go("Population").upload("Table of area", "states.csv").click("Remove")
    assert "(1|sex" in page.draft.recipe.formula


def test_a_code_for_no_answer_waits_on_the_page_too():
    poll = example("poll.csv").assign(q=[1, 1, 2, 99] * 750)
    page = start(poll, "q").go("Question").set("multiselect", "Counts as yes", ["1"])
    assert "'99'" in page.go("Results").says("error")
    page.go("Question").set("multiselect", "Left out", ["99"])
    assert page.analysis().table([])["raw"].item() == pytest.approx(2 / 3)


def test_several_questions_each_give_their_numbers_alone_and_a_failure_is_named():
    poll = example("poll.csv").assign(q1=[1, 2, 2] * 1000, q2=[1, 1, 2] * 1000, empty="Refused")
    page = start(poll, "q1").go("Question").set("multiselect", "Counts as yes", ["2"])
    page.set("multiselect", "More questions", ["q2", "vote", "empty"]).click("Do as for q1 in")
    page.set("selectbox", "Change how one", "vote")
    page.app.selectbox(key_of("Kind of answer", "more")).set_value("binary")
    page.run().app.multiselect(key_of("Counts as yes", "more")).set_value(["Trump"])
    result = page.run().go("Results").draft._latest["result"][1]
    assert "'empty'" in page.says("error") and list(result.analyses) == ["q1", "q2", "vote"]

    shown = page.app.dataframe[0].value.set_index("Question")["Estimate"]
    for column, yes in {"q1": "2", "q2": "2", "vote": "Trump"}.items():
        recipe = mrp.Recipe(
            question={"column": column, "yes": [yes]}, weights="weight", weights_in_model=False
        )
        alone = mrp.run_recipe(recipe, survey=poll, population=example("population.csv"))
        assert result[column].table()["estimate"].tolist() == alone.table()["estimate"].tolist()
        assert shown[column] == f"{alone.table([])['estimate'].item():.1%}"
    assert page.set("selectbox", "Show", "vote").app.metric[0].value == shown["vote"]


def test_every_question_leaves_out_the_populations_variables_and_keeps_chosen_roles():
    page = start(question="vote").go("Question").set("multiselect", "Counts as yes", ["Trump"])
    poll = page.set("checkbox", "Every question", True).analysis()
    assert list(poll.analyses) == ["party", "voted", "vote", "ideology"]
    assert poll["vote"].recipe.question.yes == ("Trump",)
    page.go("Question").set("selectbox", "Question", "voted")
    assert page.analysis()["vote"].recipe.question.yes == ("Trump",)


def test_a_recipes_ready_population_brings_its_predictors_as_in_the_library(downloads):
    recipe = mrp.Recipe(files={"population": "acs-2018"})
    page = Page().upload("Saved recipe", "recipe.json", recipe.to_json().encode())
    opened = open_inputs(recipe.files, Path(), survey=example("poll.csv"))
    assert page.draft.inputs.names().areas == opened.names().areas == ("acs-2018",)


def test_a_box_that_is_not_ticked_counts_as_no_with_one_click():
    poll = example("poll.csv")
    plain = start(poll).analysis().table()
    page = start(poll.assign(voted=poll["voted"].where(poll["voted"] == "Yes"))).go("Question")
    assert "a box to tick" in page.says("info")
    pd.testing.assert_frame_equal(page.click("Count '(blank)' as no").analysis().table(), plain)
