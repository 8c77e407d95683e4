"""A prepared upload as a data set, on the pages that built-in data has."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mrp_core as mrp
from mrp_analysis.target import _recent_targets
from mrp_data.files.reading import open_table
from mrp_ui import choices
from mrp_ui.cli import main
from mrp_ui.report.deliver import result_bytes
from tests.ui.visiting import (
    assert_its_python_gives_what_it_shows,
    figures,
    numbers,
    open_page,
    rerun,
)


def prepared(recipe, **files):
    """A visitor who has opened these files with this recipe, and seen the results."""
    app = open_page("your_data")
    draft = app.session_state["your_data.draft"]
    tables = {role: open_table(path.name, path.read_bytes()) for role, path in files.items()}
    draft.attach(**tables | ({"areas": (tables["areas"],)} if "areas" in tables else {}))
    draft.recipe, draft.step = recipe, "Results"
    assert not rerun(app).error
    return app


def choose(app, **values):
    for name, value in values.items():
        app.selectbox(key=f"url-{name}").select(value)
        assert not rerun(app).error
    return app


def view(app, name, value):
    next(group for group in app.get("button_group") if group.key == f"url-{name}").set_value(value)
    assert not rerun(app).error
    return app


@pytest.fixture
def example(tmp_path, monkeypatch):
    mrp.write_example(tmp_path)
    monkeypatch.chdir(tmp_path)
    recipe = mrp.Recipe.from_json((tmp_path / "recipe.json").read_bytes())
    files = {"survey": "poll.sav", "population": "population.csv", "areas": "states.csv"}
    return prepared(recipe, **{role: tmp_path / name for role, name in files.items()})


@pytest.fixture
def abroad(tmp_path, monkeypatch):
    """6,000 people in cantons, with a variable that no variant names, and blanks in it."""
    random = np.random.default_rng(3)
    cantons = pd.DataFrame({"Kanton": [f"Ort {n}" for n in range(12)], "urban": random.random(12)})
    cells = cantons.merge(pd.DataFrame({"gender": ["F", "M"]}), how="cross")
    cells = cells.merge(pd.DataFrame({"housing tenure": ["Owns", "Rents"]}), how="cross")
    poll = cells.sample(6000, replace=True, random_state=1).reset_index(drop=True)
    chance = 0.2 + 0.4 * poll.pop("urban") + 0.2 * (poll["housing tenure"] == "Rents")
    poll["secret ballot"] = np.where(random.random(6000) < chance, "Dafür", "Dagegen")
    poll["cycles"], poll["mood"] = random.integers(0, 2, 6000), random.integers(1, 5, 6000)
    poll.loc[:40, "housing tenure"] = None
    files = {"survey": tmp_path / "umfrage.csv", "population": tmp_path / "zensus.csv"}
    poll.to_csv(files["survey"], index=False)
    cells.assign(n=1000).to_csv(files["population"], index=False)
    monkeypatch.chdir(tmp_path)
    question = {"column": "secret ballot", "yes": ["Dafür"]}
    return prepared(mrp.Recipe(question=question, area="Kanton"), **files)


def test_the_library_the_command_and_the_pages_give_the_same_numbers(example):
    library = mrp.run_recipe("recipe.json").table()
    assert not main(["fit", "--recipe", "recipe.json", "--out", "out.parquet"])
    pd.testing.assert_frame_equal(pd.read_parquet("out.parquet"), library)
    (your_data,) = view(example, "results_view", "table").saved.values()
    (explore,) = view(
        open_page("explore", example, dataset="upload"), "view", "table"
    ).saved.values()
    pd.testing.assert_frame_equal(your_data, library)
    pd.testing.assert_frame_equal(explore, library)


def test_every_view_of_your_data_shows_what_its_python_gives(example):
    for name in ("map", "groups", "model", "trust", "table"):
        assert_its_python_gives_what_it_shows(view(example, "results_view", name))
        assert all("poll-sav" in saved for saved in example.saved) and example.saved


def test_an_upload_has_its_questions_and_variants_and_no_truth(example):
    app = open_page("explore", example, dataset="upload")
    assert {"Vote for president", "Ideology"} <= set(app.selectbox(key="url-question").options)
    assert not app.metric and len(figures(app)) == 1
    choose(app, question="ideology", variant="no_demographics")
    assert "'ideology ~ (1|state)'" in app.code[-1].value
    for name in ("maps", "ranking", "answers", "trust"):
        assert_its_python_gives_what_it_shows(view(app, "view", name))
    app = view(open_page("groups", app), "groups_view", "overall")
    assert "term for race" in app.caption[0].value
    assert_its_python_gives_what_it_shows(app)
    app.multiselect(key="url-by").select("sex")
    assert "sex × race" in rerun(app).caption[0].value
    assert_its_python_gives_what_it_shows(app)


def test_variants_of_an_upload_are_compared_on_the_same_rows(abroad):
    app = view(open_page("model", abroad, dataset="upload"), "model_view", "variants")
    (table,) = app.saved.values()
    assert list(table["model"]) == ["Your model", "Baseline", "No demographics"]
    assert "(1|`housing tenure`)" in app.code[-1].value.split("'Baseline'")[1]
    assert_its_python_gives_what_it_shows(app)


def test_a_breakdown_refits_a_default_model_and_stops_at_a_written_one(example):
    recipe = mrp.Recipe.from_json(Path("recipe.json").read_bytes())
    without_race = recipe.changed(matches={"race": {"use": False}})
    shares = mrp.run_recipe(without_race).table("race").set_index("race")["estimate"]
    assert shares["White"] - shares["Black"] > 0.3
    assert "(1|sex:age)" in mrp.run_recipe(recipe).including(["sex", "age"]).recipe.formula
    written = mrp.run_recipe(recipe.changed(formula="vote ~ (1|sex) + (1|state)"))
    with pytest.raises(mrp.InputError, match=r"\(1\|race\)"):
        written.table("race")
    assert b"Female" in result_bytes(written, ".html")


def test_a_number_in_the_model_can_be_a_breakdown(tmp_path, monkeypatch, poll, census):
    monkeypatch.chdir(tmp_path)
    for name, table in {"poll.csv": poll, "census.csv": census}.items():
        table["female"] = (table.pop("sex") == "Female").astype(int)
        table.to_csv(name, index=False)
    recipe = mrp.Recipe(question={"column": "y"}, formula="y ~ female + (1|area)")
    app = prepared(recipe, survey=Path("poll.csv"), population=Path("census.csv"))
    app = open_page("groups", app, dataset="upload", by="female", groups_view="difference")
    assert not app.error and app.selectbox(key="url-first").options == ["0", "1"]
    assert not any("refitted" in caption.value for caption in app.caption)
    assert_its_python_gives_what_it_shows(app)


def test_a_population_of_shares_has_maps_and_a_report_but_no_total(example):
    cells = pd.read_csv("population.csv")
    shares = cells.assign(share=cells["n"] / cells.groupby("state")["n"].transform("sum"))
    shares.drop(columns="n").to_csv("shares.csv", index=False)
    recipe = mrp.Recipe(question={"column": "voted"}, count="share")
    app = prepared(recipe, survey=Path("poll.sav"), population=Path("shares.csv"))
    assert len(figures(app)) == 2 and "MRP estimate, overall" not in numbers(app)
    assert b"MRP estimate" in result_bytes(app.session_state["upload"].analysis, ".html")
    assert len(figures(open_page("groups", app, dataset="upload"))) == 4


def test_a_small_upload_cannot_be_its_own_population(example):
    assert "needs 5,000 rows" in open_page("accuracy", example, dataset="upload").error[0].value


def test_a_large_upload_is_scored_against_itself(abroad):
    app = view(open_page("accuracy", abroad, dataset="upload"), "accuracy_view", "table")
    errors = app.dataframe[0].value.set_index(["question", "variant"])["mean_error"]
    assert set(errors.index.levels[0]) == {"secret ballot", "cycles"}
    assert errors["secret ballot", "Recommended"] < errors["secret ballot", "Baseline"] < 6
    assert_its_python_gives_what_it_shows(app)
    assert figures(open_page("compare", app, dataset="upload"))


def test_an_upload_stays_out_of_the_address_the_shared_caches_and_other_menus(abroad):
    def shared():
        caches = (choices._SMALL_FITS._slot, choices._LARGE_FITS._slot, _recent_targets)
        return [cache.cache_info().misses for cache in caches]

    before = shared()
    app = choose(open_page("groups", abroad, dataset="upload"), question="mood")
    choose(view(app, "groups_view", "within"), area="Ort 3")
    assert app.query_params["dataset"] == "upload"
    assert not {"mood", "Ort 3"} & set(app.query_params.values()) and "area" in app.query_params
    open_page("accuracy", app, dataset="upload")
    assert shared() == before
    stranger = open_page("groups", **app.query_params)
    assert "umfrage" not in str(stranger.selectbox(key="url-dataset").options)
    assert "Voted for Trump" in stranger.title[0].value


def test_built_in_data_has_a_report_and_a_workbook_with_added_up_answers(cces, tmp_path):
    flags = ["fit", "--dataset=cces-2016", "--question=trump_vote", "--sample=2000", "--by=party"]
    for name in ("party.html", "party.xlsx"):
        assert not main([*flags, f"--out={tmp_path / name}"])
    sheets = pd.read_excel(tmp_path / "party.xlsx", None, engine="calamine")
    shares = sheets["Estimates"].set_index("party")["estimate"]
    assert shares["Democrat"] == pytest.approx(0.07, abs=0.03)
    assert shares["Republican"] == pytest.approx(0.87, abs=0.03)
    assert sheets["Rows left out"]["rows"].sum() == len(cces.survey) - 2000
    report = (tmp_path / "party.html").read_text("utf-8")
    assert f"{shares['Democrat']:.1%}" in report and "(1|party)" in report

    trial, answers = mrp.run_trial(cces, "ideology_scale"), ["Very liberal", "Liberal"]
    nation = trial.poststratify(None).combine(answers).table()["estimate"].item()
    report = result_bytes(trial, ".html", answers).decode()
    assert "MRP estimate: Very liberal + Liberal" in report and f"{nation:.1%}" in report
    sheet = pd.read_excel(
        io.BytesIO(result_bytes(trial, ".xlsx", answers)), "Answers added up", engine="calamine"
    )
    np.testing.assert_allclose(sheet["estimate"], trial.estimates.combine(answers).draws.mean())


@pytest.fixture
def several(tmp_path, monkeypatch):
    """Questions that each need choices, of which the page shows only an overview."""
    random = np.random.default_rng(4)
    cells = pd.DataFrame({"ward": [*"ABCD"], "urban": [0.1, 0.3, 0.6, 0.9], "n": 1000})
    poll = cells[["ward"]].sample(6000, replace=True, random_state=1)
    poll["cycles"], poll["walks"] = random.integers(0, 2, (2, 6000))
    poll["buses"] = random.choice(["Good", "Bad", "Never uses them"], 6000, p=[0.6, 0.2, 0.2])
    poll["mood"] = random.choice([1, 2, 3, 4, 9], 6000)
    poll["party"] = random.choice(["Red", "Blue", None], 6000, p=[0.06, 0.04, 0.9])
    files = {"survey": tmp_path / "poll.csv", "population": tmp_path / "census.csv"}
    poll.to_csv(files["survey"], index=False)
    cells.to_csv(files["population"], index=False)
    monkeypatch.chdir(tmp_path)
    asked = [
        "cycles",
        {"column": "buses", "yes": ["Good"], "leave_out": ["Never uses them"]},
        {"column": "mood", "family": "ordered", "leave_out": ["9"]},
    ]
    recipe = mrp.Recipe(questions=asked, priors={"urban": (0, 0.5)})
    return prepared(recipe, **files), mrp.run_recipe(recipe, **files)


def test_every_question_of_a_poll_keeps_its_choices_on_the_other_pages(several):
    app, library = several
    app = view(open_page("explore", app, dataset="upload"), "view", "table")
    for name in ("buses", "mood"):
        *_, shown = choose(app, question=name).saved.values()
        pd.testing.assert_frame_equal(shown, library[name].table())
    upload = app.session_state["upload"]
    for variant in ("prepared", "baseline+urban"):
        overall = upload.run("buses", variant, by=[]).table()
        assert overall["estimate"].item() == pytest.approx(0.75, abs=0.02)
    assert upload.as_population.survey["buses"].mean() == pytest.approx(0.75, abs=0.02)


def test_a_recipes_priors_stay_with_its_own_questions(several):
    upload, more = several[0].session_state["upload"], {"sd(ward)": 0.3}
    assert upload.run("buses", priors=more).recipe.priors == {"urban": (0, 0.5)} | more
    assert upload.run("walks", priors=more).recipe.priors == more


def test_a_question_named_party_is_scored_on_the_largest_sample_that_it_can_give(several):
    app = view(open_page("accuracy", several[0], dataset="upload"), "accuracy_view", "table")
    (table,) = app.saved.values()
    assert set(table["question"]) == {"cycles", "buses", "walks", "party"}
    assert app.select_slider(key="url-size").value == "500"
    assert_its_python_gives_what_it_shows(app)
