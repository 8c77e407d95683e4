"""Tables of margins, alone and beside cells."""

import itertools

import pandas as pd
import pytest

from tests.analysis.small_census import (
    AGES,
    STATES,
    age_margins,
    cells,
    estimates,
    poll,
    run,
    stop,
)


def test_a_missing_row_is_found_in_margins_that_are_not_in_step_with_the_cells():
    sizes = {"Iowa": 300, "Ohio": 400, "Texas": 900, "Utah": 800}
    rows = [(state, sex, n) for state, n in sizes.items() for sex in ("Male", "Female")]
    margins = pd.DataFrame(rows[:-1], columns=["state", "sex", "n"])
    table = pd.DataFrame({"state": list(sizes), "n": 1000})
    assert "'Utah', 'Female'" in str(stop(poll(sizes), table, margins, formula="y ~ (1|sex)"))


@pytest.mark.parametrize("scale", [1, 0.7, 0.001])
def test_a_missing_row_of_margins_is_named(scale):
    sizes = pd.DataFrame({"state": STATES, "n": 1000})
    error = stop(poll(STATES, 10), sizes, age_margins(scale).drop(2))
    assert "no row for 'Texas', '18-44'" in str(error)
    assert "no row for 'Texas', '18-44'" in str(stop(poll(STATES, 10), None, age_margins().drop(2)))


def test_a_missing_row_is_zero_where_the_area_adds_up_without_it():
    sizes = pd.DataFrame({"state": STATES, "n": [1000, 600, 1000]})
    assert estimates(run(poll(STATES, 10), sizes, age_margins().drop(2)))[1] < 0.2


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


@pytest.mark.parametrize(
    "margins",
    [
        {"variable": ["age", "age", "sex", "sex"], "level": [*AGES, "Male", "Female"], "n": 500},
        {"age": [*AGES, None, None], "sex": [None, None, "Male", "Female"], "n": 500},
        {"Male": [500], "Female": [500], "18-44": [900], "45+": [100]},
    ],
)
def test_margins_of_one_place_need_its_name(margins):
    margins = pd.DataFrame(margins)
    assert "no column of areas" in str(stop(poll(), margins=margins))
    assert run(poll(), margins=margins.assign(state="Ohio")).table()["population"].item() == 1000


def test_percentages_of_each_level_are_not_people():
    margins = age_margins()
    margins["n"] *= 100 / margins.groupby("level")["n"].transform("sum")
    census = pd.DataFrame({"state": STATES, "n": 1000})
    assert "adds up to 100 over the areas" in str(stop(poll(STATES), census, margins))
