"""A survey with dates or waves."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

import mrp_core as mrp
from mrp_analysis.preparation.inputs import open_inputs
from mrp_analysis.upload import Upload
from mrp_core.errors import InputError

CELLS = pd.DataFrame({"state": [*"AABB"], "age": ["Young", "Old"] * 2, "n": 100})


@pytest.fixture(scope="module")
def tracker():
    """Through 2023 and 2024, support rises from 20% to 60%, and is 20 points more in the young."""
    random, size = np.random.default_rng(4), 6000
    rows = CELLS.sample(size, replace=True, random_state=1, ignore_index=True).drop(columns="n")
    days = random.integers(731, size=size)
    chance = 0.1 + 0.4 * days / 730 + 0.2 * (rows["age"] == "Young")
    dates = pd.Timestamp("2023-01-01") + pd.to_timedelta(days, "D")
    return rows.assign(date=dates, y=(random.random(size) < chance).astype(int))


def run(survey, population=CELLS, areas=None, totals=None, **choices):
    recipe = mrp.Recipe.checked({"question": "y"} | choices)
    return mrp.run_recipe(recipe, survey=survey, population=population, areas=areas, totals=totals)


def by_year(tracker):
    return tracker.assign(year=tracker["date"].dt.year).drop(columns="date")


def test_a_date_gives_a_trend_through_periods_that_nobody_was_asked_in(tracker):
    asked = tracker[tracker["date"].dt.strftime("%Y-%m") != "2023-07"]
    written = asked.assign(date=asked["date"].dt.strftime("%d/%m/%Y").mask(asked.index < 5))
    analysis = run(written, time={"unit": "month"})
    assert analysis.recipe.formula.endswith("walk(month(date)) + walk(month(date), state)")
    assert analysis.recipe.by == ("date", "state")
    assert analysis.prepared.left_out == {"date is blank or left out": sum(asked.index < 5)}
    nation = analysis.table("date")
    assert list(nation["date"]) == list(pd.date_range("2023-01-01", "2024-12-01", freq="MS"))
    np.testing.assert_allclose(nation["estimate"], np.linspace(0.21, 0.59, 24), atol=0.06)
    kept = asked[asked.index >= 5]
    raw = kept.groupby(kept["date"].dt.to_period("M"))["y"].mean()
    np.testing.assert_allclose(nation["raw"].dropna(), raw)
    assert nation["respondents"][6] == 0


@pytest.mark.parametrize(("at", "start"), [(None, "2024-10-01"), ("2023-05-20", "2023-04-01")])
def test_estimates_that_are_not_by_period_are_of_one(tracker, at, start):
    analysis = run(tracker, time={"unit": "quarter", "at": at})
    then = analysis.table().query("date == @pd.Timestamp(@start)").drop(columns="date")
    pd.testing.assert_frame_equal(analysis.table("state"), then.reset_index(drop=True), atol=1e-6)
    assert "walk" in analysis.including(["age", "state"]).recipe.formula


def test_each_period_may_have_its_own_population(tracker):
    young = CELLS.assign(year=2023, n=[900, 100] * 2)
    analysis = run(tracker, pd.concat([young, CELLS.assign(year=2024)]), time={"unit": "quarter"})
    nation, ages = analysis.table("date"), analysis.table(["date", "age"])
    assert list(nation["population"]) == [2000] * 4 + [400] * 4
    first = ages.head(2).set_index("age")["estimate"]
    assert nation["estimate"][0] == pytest.approx(0.9 * first["Young"] + 0.1 * first["Old"])
    with pytest.raises(InputError, match="nothing for the survey's '2024'"):
        run(by_year(tracker), pd.concat([young, CELLS.assign(year=2022)]))


def test_area_predictors_may_change_with_the_period():
    random = np.random.default_rng(5)
    areas = pd.DataFrame(
        [(s, y) for s in "ABCDEFGH" for y in (2020, 2021, 2022)], columns=["state", "year"]
    )
    areas["x"] = random.uniform(0.2, 0.8, len(areas))
    rows = areas.iloc[:-1].sample(4000, replace=True, random_state=1)
    rows["y"] = (random.random(len(rows)) < rows.pop("x")).astype(int)
    table = run(rows, pd.DataFrame({"state": [*"ABCDEFGH"], "n": 9}), areas).table()
    both = table.astype({"year": int}).merge(areas)
    assert len(both) == 24
    np.testing.assert_allclose(both["estimate"], both["x"], atol=0.06)


def by_quarter(tracker, totals=None, **choices):
    analysis = run(tracker, totals=totals, **{"time": {"unit": "quarter"}} | choices)
    return analysis, logit(analysis.table("date")["estimate"].to_numpy())


def test_a_known_total_moves_the_whole_trend_and_makes_no_jump(tracker):
    analysis, known = by_quarter(tracker, total=0.7)
    assert analysis.table([])["estimate"].item() == pytest.approx(0.7, abs=1e-4)
    np.testing.assert_allclose(np.diff(known), np.diff(by_quarter(tracker)[1]), atol=0.01)


@pytest.mark.parametrize(
    ("column", "label", "quarter"),
    [
        ("date", "20 May 2023", 1),
        ("quarter", "2023 Q3", 2),
        ("month", "2024-02", 4),
        ("Year", 2024, 7),
        ("quarter", "2024 Q1", 4),
        ("period", "2023-01", 0),
        ("election_date", "2024-04-01", 5),
        ("last_updated", "2025-01-09", 7),
    ],
)
def test_a_table_of_totals_is_for_the_period_that_it_names(tracker, column, label, quarter):
    analysis, known = by_quarter(tracker, pd.DataFrame({column: [label], "share": 0.45}))
    assert known[quarter] == pytest.approx(logit(0.45), abs=1e-3)
    assert logit(analysis.table([])["estimate"].item()) == pytest.approx(known[-1], abs=1e-4)


@pytest.mark.parametrize("label", ["2023", "2025-03-01", "first"])
def test_totals_for_no_single_period_are_refused(tracker, label):
    with pytest.raises(InputError, match=f"'{label}', which is not one of the survey's periods"):
        by_quarter(tracker, pd.DataFrame({"date": [label], "share": 0.45}))


def test_periods_between_known_ones_are_shifted_in_proportion(tracker):
    plain = by_quarter(tracker)[1]
    totals = pd.DataFrame({"date": ["2023-04-01", "2024-04-01"]})
    totals["share"] = expit(plain[[1, 5]] + [0.4, -0.4])
    shifts = [0.4, 0.4, 0.2, 0, -0.2, -0.4, -0.4, -0.4]
    np.testing.assert_allclose(by_quarter(tracker, totals)[1] - plain, shifts, atol=0.02)


def test_votes_by_year_are_met_and_keep_their_values_under_polling_error(tracker):
    survey = by_year(tracker).assign(y=lambda rows: rows["y"].map({1: "Red", 0: "Blue"}))
    votes = pd.DataFrame({"state": [*"ABAB"], "year": [2023, 2023, 2024, 2024]})
    votes = votes.assign(Red=[300, 900, 550, 2100], Blue=[700, 2100, 450, 900])
    question = {"column": "y", "yes": ["Red"]}
    analysis = run(survey, totals=votes, question=question, time={"column": "year"}, election={})
    np.testing.assert_allclose(analysis.table()["estimate"], [0.3, 0.3, 0.55, 0.7], atol=1e-3)
    np.testing.assert_allclose(analysis.table("state")["sd"], 0, atol=1e-3)
    assert analysis.table([])["estimate"].item() == pytest.approx(2650 / 4000, abs=1e-3)


def test_no_trend_is_assumed_for_fieldwork_other_groups_or_an_old_recipe(tracker):
    old = mrp.Recipe.from_json(
        json.dumps({"format": "mrp-recipe", "version": 1, "question": {"column": "y"}})
    )
    for analysis in (
        run(tracker[tracker["date"] < "2023-02-01"]),
        run(tracker, by=["state"]),
        run(tracker, **dict(old)),
    ):
        assert analysis.recipe.formula == "y ~ (1|state) + (1|age)"


@pytest.mark.parametrize(("column", "code"), [("date", pd.Timestamp("1900-01-01")), ("year", 9999)])
def test_a_placeholder_is_not_a_period(tracker, column, code):
    survey = (tracker if column == "date" else by_year(tracker)).head(500)
    survey.loc[:2, column] = code
    with pytest.raises(InputError, match=str(code)[:4]) as stopped:
        run(survey)
    mended = run(survey, **dict(mrp.Recipe(question="y").mended(stopped.value.remedies[0])))
    assert sum(mended.prepared.left_out.values()) == 3
    assert run(survey, **dict(mended.recipe)).table().equals(mended.table())


def test_an_upload_keeps_its_trend_for_other_questions_and_variants(tracker):
    recipe, survey = mrp.Recipe(question="y"), by_year(tracker).assign(z=1 - tracker["y"])
    upload = Upload(open_inputs(recipe.files, None, survey=survey, population=CELLS), recipe)
    assert list(upload.questions) == ["y", "z"]
    for analysis in (upload.run("z", by=["state"]), upload.run("z", "no_demographics", ["state"])):
        assert list(analysis.table("year")["estimate"]) == pytest.approx([0.7, 0.5], abs=0.04)


@pytest.mark.parametrize("months", [[11, 12, 1, 2], ["May", "June", "July", "August"]], ids=str)
def test_months_whose_order_is_in_doubt_are_put_to_the_user(tracker, months):
    survey = tracker.head(400).drop(columns="date").assign(month=months * 100)
    with pytest.raises(InputError, match="'month'") as stopped:
        run(survey)
    assert (
        run(survey, **dict(mrp.Recipe(question="y").mended(stopped.value.remedies[-1]))).at is None
    )


def test_a_poll_keeps_the_periods_of_questions_that_have_a_trend(tracker):
    survey = by_year(tracker).assign(z=1 - tracker["y"])
    poll = run(survey, questions=["y", "z"], total=0.4)
    assert list(poll.table().groupby("question")["year"].count()) == [0, 4]
    assert run(survey, **dict(poll.recipe)).table().equals(poll.table())


def test_a_walk_over_words_needs_their_order(tracker):
    names = {"Young": "900 bis 1.299", "Old": "1.300 und mehr"}
    with pytest.raises(InputError, match="needs the order of 'Old', 'Young'"):
        run(tracker, formula="y ~ walk(age)")
    banded = run(tracker.replace(names), CELLS.replace(names), formula="y ~ walk(age)")
    assert banded.fit.steps("age") == list(names.values())
    ordered = CELLS.astype({"age": pd.CategoricalDtype(list(names), ordered=True)})
    assert run(tracker, ordered, formula="y ~ walk(age)").fit.steps("age") == list(names)


@pytest.mark.parametrize("years", [["2009-10", "2010-11"], ["2022/23", "2023/24"]])
def test_fiscal_years_are_not_months(tracker, years):
    survey = by_year(tracker).assign(
        year=lambda rows: rows["year"].map(dict(zip((2023, 2024), years, strict=True)))
    )
    table = run(survey).table("year")
    assert list(table["year"]) == years
    assert list(table["estimate"]) == pytest.approx([0.3, 0.5], abs=0.03)


def test_a_date_of_joining_is_no_trend(tracker):
    assert run(tracker.rename(columns={"date": "registration_date"})).period is None


def test_an_overview_names_each_questions_period(tracker):
    survey = by_year(tracker).assign(
        year=tracker["date"].dt.to_period("Q").factorize(sort=True)[0] + 2001
    )
    survey["z"] = survey["y"].where(survey["year"] < 2006)
    assert list(run(survey, questions=["y", "z"]).overview()["period"]) == [2008, 2005]


def test_a_question_of_one_wave_has_no_trend_beside_those_that_do(tracker):
    survey = by_year(tracker)
    poll = run(survey.assign(z=survey["y"].where(survey["year"] == 2023)), questions=["y", "z"])
    assert list(poll.overview()["estimate"]) == pytest.approx([0.5, 0.3], abs=0.03)
    again = run(survey.assign(z=survey["y"].where(survey["year"] == 2023)), **dict(poll.recipe))
    pd.testing.assert_frame_equal(again.table(), poll.table())


@pytest.mark.parametrize("choices", [{"by": []}, {"total": 0.4}])
def test_waves_that_are_pooled_are_named(tracker, choices):
    assert "pool every 'year'" in " ".join(run(by_year(tracker), **choices).prepared.notes)


@pytest.mark.parametrize("when", [{"election_year": [2023]}, {"date": ["2023-11-07"]}])
def test_a_total_finds_its_year(tracker, when):
    totals = pd.DataFrame(when).assign(share=0.2)
    analysis = run(by_year(tracker), totals=totals, time={"column": "year"})
    assert list(analysis.table("year")["estimate"]) == pytest.approx([0.2, 0.37], abs=0.03)


def test_each_area_carries_its_own_known_period(tracker):
    plain = logit(run(by_year(tracker)).table()["estimate"].to_numpy())
    totals = pd.DataFrame({"year": [2023, 2024], "state": ["A", "B"]})
    totals["share"] = expit(plain[[0, 3]] + [0.5, -0.3])
    known = run(by_year(tracker), totals=totals, time={"column": "year"}).table()["estimate"]
    np.testing.assert_allclose(logit(known) - plain, [0.5, -0.3, 0.5, -0.3], atol=0.02)


@pytest.mark.parametrize("asked", [["y", "z"], ["z", "y"], ["y"], ["z"]], ids=str)
def test_each_question_of_an_upload_has_its_own_trend_or_none(tracker, asked):
    survey, recipe = by_year(tracker), mrp.Recipe(questions=asked)
    survey["z"] = survey["y"].where(survey["year"] == 2023)
    upload = Upload(open_inputs(recipe.files, None, survey=survey, population=CELLS), recipe)
    for question, latest in (("y", 0.5), ("z", 0.3)):
        for variant in ("prepared", "baseline"):
            table = upload.run(question, variant, by=[]).table()
            assert table["estimate"].item() == pytest.approx(latest, abs=0.03)
