"""A sample and a population that cannot be the same people stop the fit."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mrp_core as mrp
from mrp_core.errors import InputError, Remedy
from mrp_data.meaning.strays import check_no_codes, far_from_the_rest
from tests.analysis.small_census import (
    STATES,
    age_margins,
    cells,
    estimates,
    poll,
    run,
    stop,
)


def test_a_lone_area_has_respondents_whose_numbers_the_population_lacks():
    survey = poll().assign(age=np.arange(200) % 60 + 18)
    analysis = run(survey, cells({24: 20, 37: 25, 55: 25, 72: 20}), formula="y ~ age")
    assert analysis.table()["respondents"].item() == 200


def test_a_nation_above_only_some_of_its_areas_stops():
    sizes = {"Iowa": 30, "Ohio": 90, "Texas": 200, "Utah": 20, "United States": 2500}
    survey, table = poll(STATES), pd.DataFrame({"state": list(sizes), "n": list(sizes.values())})
    assert "United States" in str(stop(survey, table, formula="y ~ (1|state)"))
    for choice, areas in (("drop", 4), ("estimate", 5)):
        matches = {"state": {choice: ["United States"]}}
        recipe = run(survey, table, formula="y ~ (1|state)", matches=matches).recipe
        assert len(mrp.run_recipe(recipe, survey=survey, population=table).table()) == areas


@pytest.mark.parametrize(
    ("children", "named"),
    [({"0-17": 300}, "0-17"), ({"Under 5": 80, "5-9": 80, "10-14": 80, "15-17": 60}, "0-17")],
)
def test_children_stop_the_fit_until_dropped_or_estimated(children, named):
    population = cells(children | {"18-44": 900, "45+": 100})
    error = stop(poll(), population)
    assert next(iter(children)) in str(error)
    assert error.remedies == (Remedy("drop", "age", named), Remedy("estimate", "age", named))
    for remedy, people in zip(error.remedies, (1000, 1300), strict=True):
        recipe = mrp.Recipe(formula="y ~ (1|age)").mended(remedy)
        saved = mrp.run_recipe(recipe, survey=poll(), population=population).recipe.to_json()
        again = mrp.run_recipe(mrp.Recipe.from_json(saved), survey=poll(), population=population)
        assert again.table()["population"].item() == people
    assert "to drop" in str(stop(poll(), population, matches={"age": {"drop": ["kids"]}}))


def test_a_small_level_with_no_respondents_is_estimated():
    analysis = run(poll(), cells({"16-17": 30, "18-44": 900, "45+": 100}))
    assert analysis.table()["population"].item() == 1030


@pytest.mark.parametrize(
    ("values", "odd"),
    [
        (np.linspace(0.3, 0.7, 49), [-999]),
        (np.linspace(0.3, 0.7, 49), [-1]),
        (np.linspace(0.3, 0.7, 49), [-999, 56]),
        (np.linspace(30, 70, 49), [0.56]),
        (np.linspace(40_000, 80_000, 20), [-999]),
        ([0.3, 0.4, 0.6], [45]),
        ([*np.linspace(0.26, 0.68, 50), 0.95], []),
        ([0, 1], []),
        ([*np.geomspace(1.3, 1263, 50), 11_280], []),
        ([*np.linspace(0, 6, 61), 52.3], []),
        ([*np.linspace(0.3, 8, 200), *np.linspace(64, 90, 20)], []),
        (np.linspace(0, 6, 61), [99]),
        (np.linspace(0.5, 60, 49), [560]),
        (np.linspace(0.01, 0.9, 49), [12]),
    ],
)
def test_a_value_far_from_the_rest_is_found(values, odd):
    assert far_from_the_rest(np.array([*values, *odd])).tolist() == odd


@given(st.integers(0, 1000), st.integers(20, 400), st.sampled_from(["normal", "lognormal"]))
def test_ordinary_predictors_have_no_such_value(seed, size, kind):
    assert not len(far_from_the_rest(getattr(np.random.default_rng(seed), kind)(0, 0.6, size)))


def test_an_extreme_predictor_stops_until_it_is_vouched_for():
    names = list("ABCDEF")
    table = pd.DataFrame({"state": names, "n": 100, "x": [0.3, 0.4, 0.45, 0.5, 0.6, -999]})
    error = stop(poll(names), table, formula="y ~ x + (1|state)")
    assert "'-999' for 'F'" in str(error)
    recipe = mrp.Recipe(formula="y ~ x + (1|state)").mended(*error.remedies)
    saved = mrp.run_recipe(recipe, survey=poll(names), population=table).recipe
    assert saved.matches["x"].allow_extremes


@pytest.mark.parametrize("formula", ["y ~ age", "y ~ (1|age)"])
def test_years_of_birth_become_ages(formula):
    ages = np.resize(range(18, 80), 620)
    survey = pd.DataFrame({"state": "Ohio", "age": ages, "y": ages < 45})
    table = cells(
        dict.fromkeys(range(18, 80), 10) if "|" not in formula else {"18-44": 9, "45+": 1}
    )
    right = estimates(run(survey, table, formula=formula))
    born = survey.assign(birthyr=2020 - survey.pop("age"))
    assert estimates(run(born, table, formula=formula)) == right
    renamed = run(born, table, formula=formula.replace("age", "birthyr"))
    assert estimates(renamed) == pytest.approx(right, abs=0.02)
    waves = born.assign(
        year=2020 - born.index % 2 * 10, birthyr=born["birthyr"] - born.index % 2 * 10
    )
    assert estimates(run(waves, table, formula=formula)) == right
    sparse = born[born["birthyr"] != 2001]
    assert stop(sparse, table, formula=formula).remedies == (Remedy("year", "age"),)
    dated = run(sparse, table, formula=formula, matches={"age": {"year": 2020}})
    assert estimates(dated) == pytest.approx(right, abs=0.02)


def test_a_code_for_no_answer_is_not_an_age():
    ages = np.resize([*range(18, 80), 999], 630)
    survey = pd.DataFrame({"state": "Ohio", "age": ages, "y": ages % 2})
    table = cells(dict.fromkeys(range(18, 80), 10))
    error = stop(survey, table, formula="y ~ age")
    recipe = mrp.Recipe(formula="y ~ age").mended(error.remedies[0])
    left_out = mrp.run_recipe(recipe, survey=survey, population=table).prepared.left_out
    assert left_out == {"age is '999', left out by choice": 10}


def test_respondents_of_a_kind_that_their_area_lacks_stop():
    table = age_margins().drop(2).drop(columns="variable")
    error = stop(poll(STATES), table.rename(columns={"level": "age"}))
    assert "100 respondents in 'Texas'" in str(error)


def test_a_table_with_no_places_is_checked_too():
    ages = pd.DataFrame({"age": ["18-44", "45+", "18+"], "n": [900, 100, 1000]})
    assert estimates(run(poll(), ages, by=[])) == pytest.approx([0.81], abs=0.015)
    assert "'0-17'" in str(stop(poll(), ages.replace({"18+": "0-17", 1000: 300}), by=[]))


def test_children_stop_a_model_without_age():
    population = cells({"0-17": 300, "18-44": 900, "45+": 100})
    remedy = stop(poll(), population, formula="y ~ (1|state)").remedies[0]
    recipe = mrp.Recipe(formula="y ~ (1|state)").mended(remedy)
    assert (
        mrp.run_recipe(recipe, survey=poll(), population=population).table()["population"].item()
        == 1000
    )


@pytest.mark.parametrize(
    ("formula", "change", "cause"),
    [
        (
            "y ~ (1|age)",
            lambda s, p: (s, pd.concat([p, p.assign(age="18+")])),
            "has '18\\+', where",
        ),
        ("y ~ x", lambda s, p: (s, p.assign(x=p["x"].mask(p["state"] == "A", -999))), "'-999'"),
        ("y ~ x", lambda s, p: (s.assign(x=2020 - s["x"]), p), "of the survey has"),
    ],
)
def test_a_bare_fit_stops_too_unless_the_column_is_vouched_for(formula, change, cause):
    x = dict(zip("ABCDEF", range(20, 80, 10), strict=True))
    survey = poll(x).assign(x=lambda rows: rows["state"].map(x))
    survey, table = change(
        survey, survey.groupby(["state", "age", "x"]).size().reset_index(name="n")
    )
    fit = mrp.fit(formula, survey)
    with pytest.raises(InputError, match=cause):
        fit.poststratify(table)
    assert 0 <= fit.poststratify(table, vouched=["age", "x"]).table()["estimate"].item() <= 1


def test_crossed_groups_get_their_own_term():
    table = pd.concat([cells({"18-44": 9, "45+": 1}).assign(sex=sex) for sex in ("Male", "Female")])
    analysis = run(
        poll(), table, formula=None, question={"column": "y"}, by=["state", "age", "sex"]
    )
    assert analysis.recipe.formula.endswith("(1|age:sex)")


def test_a_survey_is_not_its_own_population_by_accident(tmp_path):
    poll().to_csv(path := tmp_path / "poll.csv", index=False)
    assert "the same table" in str(stop(path, path))


@given(st.integers(0, 10**6), st.sampled_from([(0, 101), (1, 9), (25, 90), (-15, 15)]))
def test_ordinary_whole_numbers_about_areas_are_no_codes(seed, ends):
    values = np.random.default_rng(seed).integers(*ends, 50).astype(float)
    check_no_codes(values, "x")
    with pytest.raises(InputError, match="'-999'"):
        check_no_codes(np.append(values, -999), "x")
