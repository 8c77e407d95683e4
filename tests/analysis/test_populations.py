"""Census tables as they come: the right number, or a stop that names the cause."""

import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mrp_core as mrp
from mrp_core.errors import InputError, Remedy
from mrp_core.estimates.same_people import far_from_the_rest
from mrp_data.files.table import Table
from mrp_data.matching.assembly import read_population

STATES = ["Ohio", "Texas", "Utah"]
AGES = ["18-44", "45+"]


def poll(areas=("Ohio",), rows=100):
    """In each area, 90% of the young say yes and 10% of the old; half of each are men."""
    people = pd.DataFrame(
        itertools.product(areas, AGES, range(rows)), columns=["state", "age", "row"]
    )
    row = people.pop("row")
    is_yes = (row % 10 > 0) == (people["age"] == "18-44")
    return people.assign(y=is_yes.astype(int), sex=np.where(row // 10 % 2, "Male", "Female"))


def cells(counts, name="age"):
    return pd.DataFrame({"state": "Ohio", name: list(counts), "n": list(counts.values())})


def run(survey, population=None, margins=None, areas=None, **choices):
    recipe = mrp.Recipe.checked({"formula": "y ~ (1|age)"} | choices)
    return mrp.run_recipe(
        recipe, survey=survey, population=population, margins=margins, areas=areas
    )


def estimates(analysis):
    return analysis.table()["estimate"].tolist()


def stop(*arguments, **choices):
    with pytest.raises(InputError) as stopped:
        run(*arguments, **choices)
    return stopped.value


@pytest.mark.parametrize(
    "counts",
    [
        {"18-44": 900, "45+": 100, "18+": 1000},
        {"Everyone": 1000, "18-44": 900, "45+": 100},
        {"18-44": 900, "45-64": 60, "65 years and over": 40, "65-74": 30, "75+": 10},
        {"18-24": 200, "25-44": 700, "21+": 880, "45+": 100, "18 years and over": 1000},
        {"TOTAL": 1000, "Y18-44": 900, "Y_GE45": 100, "Y_GE85": 3},
    ],
)
def test_subtotals_are_not_people(counts):
    analysis = run(poll(), cells(counts))
    assert estimates(analysis) == pytest.approx([0.81], abs=0.015)
    assert analysis.table()["population"].item() == 1000


@pytest.mark.parametrize("measure", ["Percent", "Margin of Error"])
def test_rows_of_other_measures_are_not_people(measure):
    people = cells({"18-44": 900, "45+": 100}).assign(measure="Value")
    analysis = run(poll(), pd.concat([people, people.assign(measure=measure, n=[55, 45])]))
    assert analysis.table()["population"].item() == 1000
    assert measure in " ".join(analysis.prepared.notes)


def test_a_level_that_is_only_named_like_a_measure_is_people():
    analysis = run(poll(), cells({"Own": 5, "Rent": 3, "Share": 1}, "tenure"), formula="y ~ 1")
    assert analysis.table()["population"].item() == 9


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


def test_a_missing_row_is_found_in_margins_that_are_not_in_step_with_the_cells():
    sizes = {"Iowa": 300, "Ohio": 400, "Texas": 900, "Utah": 800}
    rows = [(state, sex, n) for state, n in sizes.items() for sex in ("Male", "Female")]
    margins = pd.DataFrame(rows[:-1], columns=["state", "sex", "n"])
    table = pd.DataFrame({"state": list(sizes), "n": 1000})
    assert "'Utah', 'Female'" in str(stop(poll(sizes), table, margins, formula="y ~ (1|sex)"))


def test_a_subtotal_is_found_by_its_sum_in_any_language():
    survey = poll().assign(sex=lambda p: np.where(p["age"] == "45+", "Kvinnor", "Män"))
    population = cells({"Män": 900, "Kvinnor": 100, "Samtliga": 1000}, "sex")
    assert estimates(run(survey, population, formula="y ~ (1|sex)")) == pytest.approx(
        [0.81], abs=0.015
    )


def test_a_sampled_level_that_happens_to_be_half_is_kept():
    survey = poll().assign(race=np.resize(["A", "A", "B", "C"], 200))
    analysis = run(survey, cells({"A": 500, "B": 250, "C": 250}, "race"), formula="y ~ (1|race)")
    assert analysis.table()["population"].item() == 1000


def test_rows_for_regions_and_the_country_are_not_areas():
    own = {"A": [900, 310], "B": [420, 555], "C": [1500, 90], "D": [333, 777]}
    rows = {
        "Nation": [3153, 1732],
        "North": [1320, 865],
        "A": 0,
        "B": 0,
        "South": [1833, 867],
    } | own
    table = pd.DataFrame(rows, AGES).T.stack().rename_axis(["state", "age"]).reset_index(name="n")
    assert list(run(poll("ABCD"), table).table()["state"]) == list(own)


def test_overlapping_bands_that_do_not_add_up_stop():
    error = stop(poll(), cells({"18-44": 900, "45+": 100, "16-24": 300}))
    assert "overlaps" in str(error)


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


def shares_table():
    table = pd.DataFrame(itertools.product(STATES[:2], AGES), columns=["state", "age"])
    return table.assign(share=[0.9, 0.1, 0.1, 0.9], population=[9000, 9000, 1000, 1000])


@pytest.mark.parametrize("name", ["share", "Anteil"])
def test_shares_of_areas_are_scaled_by_the_areas_sizes(name):
    analysis = run(poll(STATES[:2]), shares_table().rename(columns={"share": name}))
    assert estimates(analysis) == pytest.approx([0.82, 0.18], abs=0.015)
    assert analysis.table([])["estimate"].item() == pytest.approx(0.756, abs=0.015)


def test_shares_alone_give_areas_but_no_nation():
    table = shares_table().drop(columns="population")
    assert estimates(run(poll(STATES[:2]), table)) == pytest.approx([0.82, 0.18], abs=0.015)
    assert "only shares" in str(stop(poll(STATES[:2]), table, by=[]))


def test_two_likely_count_columns_are_put_to_the_user():
    table = cells({"18-44": 900, "45+": 100}).assign(total=[500, 700])
    assert stop(poll(), table).remedies == (Remedy("count"),)


def test_an_area_with_no_people_is_left_out():
    lake = cells({"18-44": 0, "45+": 0}).assign(state="Lake", x=np.nan)
    analysis = run(poll(), pd.concat([cells({"18-44": 900, "45+": 100}).assign(x=1), lake]))
    assert list(analysis.table()["state"]) == ["Ohio"]
    assert any("'Lake'" in note for note in analysis.prepared.notes)


@pytest.mark.parametrize(
    ("outer", "inner", "places"),
    [
        ("state", "county", [("OR", "Washington"), ("UT", "Washington")]),
        ("state", "district", [("OR", "1"), ("UT", "1"), ("UT", "2")]),
        ("Land", "Kreis", [("A", "Neustadt"), ("B", "Neustadt"), *(("B", k) for k in "xyz")]),
        ("state", "ward", [("OR", "1.1"), ("OR", "1.10")]),
    ],
)
def test_an_area_is_its_whole_key(outer, inner, places):
    table = pd.DataFrame(places, columns=[outer, inner]).assign(n=100)
    survey = table.loc[table.index.repeat(100), [outer, inner]]
    survey["y"] = (np.resize(range(10), len(survey)) > 0) == (survey.index == 0)
    found = estimates(run(survey, table, formula=f"y ~ (1|{inner})"))
    assert sorted(found) == pytest.approx([0.1] * (len(places) - 1) + [0.9], abs=0.04)
    if inner != "ward":
        assert repr(places[0][1]) in str(
            stop(survey.drop(columns=outer), table, formula=f"y ~ (1|{inner})")
        )


def test_areas_match_by_their_code_as_well_as_their_name():
    table = shares_table().assign(code=["E001", "E001", "E002", "E002"])
    survey = poll(["E001", "E002"]).rename(columns={"state": "seat"})
    analysis = run(survey, table, formula="y ~ (1|state)", matches={"state": {"column": "seat"}})
    assert analysis.table()["respondents"].tolist() == [200, 200]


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


def age_margins(scale=1):
    table = pd.DataFrame(itertools.product(STATES, AGES), columns=["state", "level"])
    return table.assign(variable="age", n=np.array([900, 100, 400, 600, 500, 500]) * scale)


@pytest.mark.parametrize("scale", [1, 0.7, 0.001])
def test_a_missing_row_of_margins_is_named(scale):
    sizes = pd.DataFrame({"state": STATES, "n": 1000})
    error = stop(poll(STATES, 10), sizes, age_margins(scale).drop(2))
    assert "no row for 'Texas', '18-44'" in str(error)
    assert "no row for 'Texas', '18-44'" in str(stop(poll(STATES, 10), None, age_margins().drop(2)))


def test_a_missing_row_is_zero_where_the_area_adds_up_without_it():
    sizes = pd.DataFrame({"state": STATES, "n": [1000, 600, 1000]})
    assert estimates(run(poll(STATES, 10), sizes, age_margins().drop(2)))[1] < 0.2


def test_respondents_of_a_kind_that_their_area_lacks_stop():
    table = age_margins().drop(2).drop(columns="variable")
    error = stop(poll(STATES), table.rename(columns={"level": "age"}))
    assert "100 respondents in 'Texas'" in str(error)


def test_a_second_tables_joint_counts_are_kept(shared):
    folder = shared / "trial" / "new-york-2018"
    education = pd.read_csv(folder / "acs_educ_NY.csv")
    analysis = run(
        folder / "survey.csv",
        folder / "acs_race_NY.csv",
        folder / "acs_educ_NY.csv",
        formula="pid3 ~ (1|cd) + (1|race) + (1|age) + (1|female) + (1|educ)",
        question={"yes": ["Democrat"]},
    )
    by = ["cd", "female", "age", "educ"]
    ours = analysis.table(by).astype(dict.fromkeys(by, str)).set_index(by)["population"]
    known = education.astype({"female": str}).groupby(by)["count"].sum()
    ours, known = (n / n.groupby(by[:-1]).transform("sum") for n in (ours, known))
    assert ours.sub(known, fill_value=0).abs().max() < 1e-4
    young = analysis.table(["age", "educ"]).query("age == '18 to 24 years'").set_index("educ")
    assert young["population"]["HS or Less"] / young["population"].sum() == pytest.approx(
        0.382, abs=0.005
    )


@pytest.mark.parametrize("ages", [["18-44", "45+"], ["18-29", "30-44", "45+"]])
def test_margins_are_met_within_what_they_share_with_the_cells(ages):
    """Men are 80% of the young and 20% of the old, which the survey does not show."""
    table = cells(dict(zip(ages, [450, 450, 100] if len(ages) > 2 else [900, 100], strict=True)))
    joint = pd.DataFrame(
        itertools.product(["OH"], AGES, ["Male", "Female"]), columns=["state", "Age", "sex"]
    )
    joint = joint.assign(n=[80, 20, 4, 16], moe=[3, 5, 1, 2], year=2020)
    for formula in ("y ~ (1|sex)", "y ~ (1|sex) + (1|age)"):
        people = run(poll(), table, joint, formula=formula, by=["sex"]).table()
        assert people["population"].tolist() == pytest.approx([260, 740], abs=0.1)


def test_several_files_of_margins_are_all_used():
    sexes = pd.DataFrame(itertools.product(STATES, ["Male", "Female"]), columns=["state", "sex"])
    margins = [age_margins(), sexes.assign(n=[300, 700] * 3)]
    analysis = run(poll(STATES), None, margins, formula="y ~ (1|age) + (1|sex)")
    assert analysis.table(["sex"])["population"].tolist() == pytest.approx([2100, 900], abs=0.1)
    assert estimates(analysis) == pytest.approx([0.82, 0.42, 0.5], abs=0.02)


CENSUS = """\
"GEO_ID","NAME","B_001E","B_001M","B_002E","B_002M","B_003E","B_004E","B_005E","B_006E","B_007E",
"Geography","Geographic Area Name","Estimate!!Total:","Margin of Error!!Total:",\
"Estimate!!Total:!!Male:","Margin of Error!!Total:!!Male:",\
"Estimate!!Total:!!Male:!!18 to 44 years","Estimate!!Total:!!Male:!!45 years and over",\
"Estimate!!Total:!!Female:","Estimate!!Total:!!Female:!!18 to 44 years",\
"Estimate!!Total:!!Female:!!45 years and over",
"0100000US","United States","3000","*****","1400","9","700","700","1600","700","900",
"0400000US39","Ohio","1000","*****","450","12","400","50","550","500","50",
"0400000US48","Texas","2000","*****","950","14","300","650","1050","200","850",
"""
WIDE = {
    "data.census.gov": CENSUS,
    "one-way": "state,Total,Male,Female,18-44,45+,income\n"
    "Ohio,1000,450,550,900,100,51\nTexas,2000,950,1050,500,1500,62\n",
    "shares": "state,population,pct_male,pct_female,pct_18_44,pct_45_plus\n"
    "Ohio,1000,45,55,90,10\nTexas,2000,47.5,52.5,25,75\n",
    "combined": "state,male_18_44,male_45_plus,female_18_44,female_45_plus\n"
    "Ohio,400,50,500,50\nTexas,300,650,200,850\n",
    "half wide": "state,sex,All ages,18-44,45+\nOhio,Men,450,400,50\nOhio,Women,550,500,50\n"
    "Texas,Men,950,300,650\nTexas,Women,1050,200,850\n",
    "nomis": "date,geography,geography code,"
    + ",".join(
        f"Sex: {sex}; Age: {age}; measures: Value"
        for sex in ("All persons", "Male", "Female")
        for age in ("Total", "Aged 18 to 44 years", "Aged 45 years and over")
    )
    + "\n2021,Ohio,E1,1000,900,100,450,400,50,550,500,50"
    + "\n2021,Texas,E2,2000,500,1500,950,300,650,1050,200,850\n",
    "stacked headers": "GEO (Labels),Total: Total,"
    "Males: From 18 to 44 years,Males: 45 years or over,"
    "Females: From 18 to 44 years,Females: 45 years or over\n"
    "Ohio,1000,400,50,500,50\nTexas,2000,300,650,200,850\n",
    "eurostat, long": "freq,unit,sex,age,geo,TIME_PERIOD,OBS_VALUE\n"
    + "".join(
        f"A,NR,{sex},{age},{geo},2023,{n}\n"
        for geo, counts in (
            ("Ohio", (550, 500, 50, 450, 400, 50, 1000, 900, 100)),
            ("Texas", (1050, 200, 850, 950, 300, 650, 2000, 500, 1500)),
        )
        for (sex, age), n in zip(
            itertools.product("FMT", ("TOTAL", "Y18-44", "Y_GE45")), counts, strict=True
        )
    ),
}


@pytest.mark.parametrize("layout", WIDE)
@pytest.mark.parametrize("role", ["population", "margins"])
def test_tables_are_read_as_agencies_publish_them(layout, role, tmp_path):
    (path := tmp_path / "table.csv").write_text(WIDE[layout], encoding="utf-8")
    formula = "y ~ (1|age) + (1|sex) + (1|state)"
    analysis = run(poll(STATES[:2]), **{role: path}, formula=formula)
    assert estimates(analysis) == pytest.approx([0.82, 0.3], abs=0.02)
    assert analysis.table()["population"].tolist() == pytest.approx([1000, 2000])
    assert analysis.table(["sex"])["population"].sort_values().tolist() == pytest.approx(
        [1400, 1600]
    )
    again = mrp.run_recipe(analysis.recipe, survey=poll(STATES[:2]), **{role: path})
    assert estimates(again) == estimates(analysis)


@pytest.mark.parametrize(
    ("header", "variable", "levels"),
    [
        ("total,Owner,Renter,income", "group 1", ["Owner", "Renter"]),
        ("total,tenure_own,tenure_rent,income", "tenure", ["own", "rent"]),
        ("total,tenure: Owner,tenure: Renter,income", "tenure", ["Owner", "Renter"]),
        ("income,White,Black,rain", "race", ["Black", "White"]),
    ],
)
def test_columns_that_add_up_to_everyone_are_a_variable(header, variable, levels):
    rows = [["Ohio", 1000, 900, 100, 51], ["Texas", 2000, 500, 1500, 62]]
    frame = pd.DataFrame(rows, columns=["state", *header.split(",")])
    population = read_population(Table.from_frame(frame, "table"))
    assert population.levels(variable) == levels
    assert "income" in population.area_predictors()


def test_a_long_table_with_facts_about_its_areas_stays_long():
    table = shares_table().assign(male=[0.4, 0.4, 0.5, 0.5], female=[0.6, 0.6, 0.5, 0.5])
    population = read_population(Table.from_frame(table, "table"))
    assert population.area_predictors() == ["male", "female"]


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
    "table",
    [
        "state,age,sex,n Ohio,18-44,,900 Ohio,45+,,100 Ohio,,Male,500 Ohio,,Female,500",
        "state,age,sex,n Ohio,18-44,All,900 Ohio,45+,All,100 Ohio,All,M,500 Ohio,All,F,500",
        "state,variable,level,n Ohio,age,18-44,900 Ohio,age,45+,100 Ohio,sex,Male,500 "
        "Ohio,sex,Female,500 Ohio,sex,Persons,1000",
    ],
)
def test_margins_may_be_stacked_and_have_totals(table, tmp_path):
    (path := tmp_path / "margins.csv").write_text(table.replace(" ", "\n"), encoding="utf-8")
    found = run(poll(), None, path, formula="y ~ (1|age) + (1|sex)").table().iloc[0]
    assert (found["estimate"], found["population"]) == pytest.approx((0.81, 1000), abs=0.015)


def test_the_count_is_not_a_column_of_the_areas_sizes():
    table = cells({"18-44": 900, "45+": 100}).rename(columns={"n": "Einwohner"})
    assert estimates(run(poll(), table.assign(total=1000))) == pytest.approx([0.81], abs=0.015)
    assert stop(poll(), table.assign(total=1300)).remedies == (Remedy("count"),)


@pytest.mark.parametrize(
    ("columns", "variables"),
    [
        ({"state": list("AABB"), "male": [1, 0] * 2, "female": [0, 1] * 2}, ["male", "female"]),
        ({"state": list("AABCDE"), "kind": list("uruuru")}, ["kind"]),
        ({"county": list("AABCDE"), "cd": [1, 2, 1, 2, 1, 1]}, ["cd"]),
    ],
)
def test_variables_are_not_taken_for_levels_or_for_larger_places(columns, variables):
    frame = pd.DataFrame(columns).assign(n=lambda table: 5 + table.index**2)
    population = read_population(Table.from_frame(frame, "table"))
    assert population.cell_variables()[1:] == variables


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


def test_several_years_of_counts_are_not_added_up_unasked():
    table = pd.concat(
        cells({"18-44": n, "45+": 100}).assign(year=2000 + n // 100) for n in (100, 500, 900)
    )
    recipe = mrp.Recipe(formula="y ~ (1|age)").mended(stop(poll(), table).remedies[0])
    assert (
        mrp.run_recipe(recipe, survey=poll(), population=table).table()["population"].item() == 1000
    )


def test_a_survey_is_not_its_own_population_by_accident(tmp_path):
    poll().to_csv(path := tmp_path / "poll.csv", index=False)
    assert "the same table" in str(stop(path, path))


def test_areas_written_only_on_their_first_rows_stop():
    table = pd.DataFrame({"state": ["A", None, "B", None], "age": AGES * 2, "n": [9, 1, 1, 9]})
    assert "no value of 'state' in 2 rows" in str(stop(poll("AB"), table))


def test_a_total_that_includes_dropped_children_is_still_a_total():
    table = cells({"unter 18": 300, "18-44": 900, "45+": 100, "Zusammen": 1300})
    analysis = run(poll(), table, matches={"age": {"drop": ["0-17"]}})
    assert analysis.table()["population"].item() == 1000


def test_a_pivot_table_in_another_language():
    survey = poll(["Isère", "Rhône"]).rename(columns={"state": "lieu", "age": "tranche"})
    rows = [
        ("Isère", "18 à 44 ans", 900),
        ("Isère", "45 ans ou plus", 100),
        ("Isère Total", None, 1000),
    ]
    rows += [
        ("Rhône", "18 à 44 ans", 100),
        ("Rhône", "45 ans ou plus", 900),
        ("Rhône", "Ensemble", 1000),
    ]
    table = pd.DataFrame(
        [*rows, ("Isère", "Ensemble", 1000)], columns=["lieu", "tranche", "effectif"]
    )
    analysis = run(survey, table, formula="y ~ (1|tranche)")
    assert estimates(analysis) == pytest.approx([0.82, 0.18], abs=0.015)
