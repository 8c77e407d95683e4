"""Which rows and columns of a census table count people: the right number, or a named cause."""

import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mrp_core as mrp
from mrp_core.errors import Remedy
from mrp_data.matching.subtotals import subtotal_rows
from tests.analysis.small_census import (
    AGES,
    STATES,
    cells,
    estimates,
    poll,
    run,
    shares_table,
    stop,
)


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


def test_the_count_is_not_a_column_of_the_areas_sizes():
    table = cells({"18-44": 900, "45+": 100}).rename(columns={"n": "Einwohner"})
    assert estimates(run(poll(), table.assign(total=1000))) == pytest.approx([0.81], abs=0.015)
    assert stop(poll(), table.assign(total=1300)).remedies == (Remedy("count"),)


def test_several_years_of_counts_are_not_added_up_unasked():
    table = pd.concat(
        cells({"18-44": n, "45+": 100}).assign(year=2000 + n // 100) for n in (100, 500, 900)
    )
    recipe = mrp.Recipe(formula="y ~ (1|age)").mended(stop(poll(), table).remedies[0])
    assert (
        mrp.run_recipe(recipe, survey=poll(), population=table).table()["population"].item() == 1000
    )


def test_a_total_that_includes_dropped_children_is_still_a_total():
    table = cells({"unter 18": 300, "18-44": 900, "45+": 100, "Zusammen": 1300})
    analysis = run(poll(), table, matches={"age": {"drop": ["0-17"]}})
    assert analysis.table()["population"].item() == 1000


def three_states():
    table = pd.DataFrame(itertools.product(STATES, AGES), columns=["state", "age"])
    return table.assign(n=[12, 30, 25, 41, 17, 52])


@pytest.mark.parametrize(
    ("name", "scale"), [("PWGTP", 100), ("pop_est", 100), ("Einwohner", 100), ("final_wt", 0.5)]
)
def test_a_samples_n_is_not_taken_over_a_weighted_count(name, scale):
    table = three_states()
    table[name] = scale * table["n"] * [1.3, 0.8, 1.4, 0.9, 1.2, 0.7]
    assert stop(poll(STATES), table).remedies == (Remedy("count"),)
    assert run(poll(STATES), table, count=name).table()["population"].sum() == pytest.approx(
        table[name].sum()
    )


def test_other_measures_of_cells_leave_the_count_in_no_doubt():
    table = three_states().assign(income=[510.5, 620, 730, 340, 950, 460])
    table["moe"], table["median_home_value"] = np.sqrt(table["n"]), 9000 * table["n"] ** 0.5
    table["weight"] = table["n"] / table.groupby("state")["n"].transform("sum")
    assert run(poll(STATES), table).recipe.count == "n"


@pytest.mark.parametrize(
    ("name", "levels"),
    [
        ("REF_DATE", [2016, 2021]),
        ("Stichtag", ["31.12.2019", "31.12.2023"]),
        ("Source", ["Census 2011", "Census 2021"]),
        ("Unit of measure", ["Households", "Persons"]),
        ("Projection type", ["High", "Low"]),
        ("ACS", ["2013-2017", "2018-2022"]),
    ],
)
def test_the_same_people_are_not_counted_over_again(name, levels):
    counts = [{"18-44": 300, "45+": 500}, {"18-44": 900, "45+": 100}]
    table = pd.concat(
        cells(each).assign(**{name: x}) for each, x in zip(counts, levels, strict=True)
    )
    recipe = mrp.Recipe().mended(stop(poll(), table).remedies[0])
    assert estimates(run(poll(), table, matches=recipe.matches)) == pytest.approx([0.81], abs=0.015)


def test_years_of_birth_are_different_people():
    table = pd.concat(cells({"18-44": 450, "45+": 50}).assign(born=year) for year in (1970, 1971))
    assert run(poll(), table).table()["population"].item() == 1000


def wards(seed):
    random, names = np.random.default_rng(seed), [f"{c}{n}" for c in "ABCDEF" for n in range(3)]
    table = pd.DataFrame(itertools.product(names, AGES), columns=["state", "age"])
    return table.assign(n=random.integers(1000, 9000, len(table)))


@pytest.mark.parametrize("layout", ["top", "foot", "under the nation", "by name"])
def test_larger_areas_that_are_listed_together_are_not_people(layout):
    table = wards(1)
    zones = table.assign(state=table["state"].str[1].map({"0": "Bay", "1": "Dale", "2": "End"}))
    nation = zones.assign(state="Ruritania")
    zones, nation = (
        each.groupby(["state", "age"], as_index=False).sum() for each in (zones, nation)
    )
    parts = {"foot": [table, zones], "under the nation": [nation, zones, table]}
    census = pd.concat(parts.get(layout, [zones, table]))
    census = census.sort_values("state") if layout == "by name" else census
    found = run(poll(table["state"].unique(), 10), census).table()
    assert (len(found), found["population"].sum()) == (18, table["n"].sum())


def test_regions_that_do_not_quite_add_up_are_put_to_the_user():
    table = wards(1)
    zones = table.assign(state=table["state"].str[1].map({"0": "Bay", "1": "Dale", "2": "End"}))
    census = pd.concat([zones[2:].groupby(["state", "age"], as_index=False).sum(), table])
    survey = poll(table["state"].unique(), 10)
    drop, estimate = (mrp.Recipe().mended(each) for each in stop(survey, census).remedies)
    assert run(survey, census, matches=drop.matches).table()["population"].sum() == table["n"].sum()
    assert len(run(survey, census, matches=estimate.matches).table()) == 21


@given(st.integers(0, 10**6), st.integers(6, 400))
def test_real_areas_are_never_taken_for_a_layer_of_totals(seed, areas):
    random = np.random.default_rng(seed)
    sizes = np.sort(random.lognormal(10, 1.5, areas))[::-1]
    counts = (sizes[:, None] * random.dirichlet([500, 500], areas)).round().ravel()
    names = pd.DataFrame(
        itertools.product(map("Ward {}".format, range(areas)), AGES), columns=["ward", "age"]
    )
    assert not subtotal_rows("", names.astype("category"), counts, ())[0].any()
