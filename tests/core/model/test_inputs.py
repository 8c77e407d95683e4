"""What `fit` makes of its tables: units, counts, weights, and each way that they can be wrong."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

import mrp_core as mrp
from benchmarks.simulation import simulate
from mrp_core.model.columns import cross_codes

WORLD = simulate(3, group_sd=0.5)


def estimates(survey=WORLD.survey, formula=WORLD.formula, areas=WORLD.areas, **options):
    fit = mrp.fit(formula, survey, areas=areas, **options)
    return fit.poststratify(WORLD.population, by="area").table()


def test_fits_on_cells_so_counts_give_the_same_answer_as_rows():
    keys = ["area", "group0", "group1", "group2"]
    counts = WORLD.survey.groupby(keys)["y"].agg(y="sum", asked="size").reset_index()
    pd.testing.assert_frame_equal(estimates(counts, trials="asked"), estimates())
    many = mrp.fit(WORLD.formula, pd.concat([WORLD.survey] * 20), areas=WORLD.areas)
    assert len(many.model.counts) == len(counts)


def test_units_of_a_predictor_change_only_its_coefficient():
    rescaled = WORLD.areas.assign(x=1000 + 250 * WORLD.areas.x)
    pd.testing.assert_frame_equal(estimates(areas=rescaled), estimates(), atol=1e-3)
    slopes = [
        mrp.fit(WORLD.formula, WORLD.survey, areas=areas).coefficients().estimate[1]
        for areas in (WORLD.areas, rescaled)
    ]
    assert slopes[0] == pytest.approx(250 * slopes[1], rel=1e-2)


def test_coefficients_are_in_the_users_units():
    rng = np.random.default_rng(1)
    survey = pd.DataFrame({"years": rng.integers(18, 90, 200_000)})
    survey["sex"] = rng.choice(["f", "m"], len(survey), p=[0.6, 0.4])
    man = survey.sex == "m"
    survey["y"] = rng.random(len(survey)) < expit(
        -2 + 0.03 * survey.years + man * (1 - 0.01 * survey.years)
    )
    table = mrp.fit("y ~ years*sex", survey).coefficients().set_index("term")
    truth = {"Intercept": -2, "years": 0.03, "sex[m]": 1, "years:sex[m]": -0.01}
    assert set(table.index) == set(truth)
    for term, value in truth.items():
        assert abs(table.estimate[term] - value) < 3.5 * table.sd[term] < 0.2 * abs(value)


def test_standardising_constants_come_from_the_fit():
    fit = mrp.fit(WORLD.formula, WORLD.survey, areas=WORLD.areas)
    whole = fit.poststratify(WORLD.population, by="area").table()
    one = fit.poststratify(WORLD.population.query("area == 7"), by="area").table()
    assert one.estimate[0] == pytest.approx(whole.estimate[7], abs=1e-6)


def test_a_predictor_may_be_a_column_of_both_tables():
    survey, population = (t.merge(WORLD.areas) for t in (WORLD.survey, WORLD.population))
    table = mrp.fit(WORLD.formula, survey).poststratify(population, by="area").table()
    np.testing.assert_allclose(table.estimate, estimates().estimate, atol=0.01)


def test_areas_may_be_keyed_by_their_index():
    pd.testing.assert_frame_equal(estimates(areas=WORLD.areas.set_index("area")), estimates())


def test_varying_slopes_recover_each_groups_slope():
    rng = np.random.default_rng(2)
    slopes = rng.normal(0.2, 0.1, 12)
    survey = pd.DataFrame({"g": rng.integers(0, 12, 60_000), "x": rng.integers(-5, 6, 60_000)})
    survey["y"] = rng.random(len(survey)) < expit(slopes[survey.g] * survey.x)
    fit = mrp.fit("y ~ x + (1 + x|g)", survey)
    found = fit.effects("x|g").estimate + fit.coefficients().estimate[1]
    np.testing.assert_allclose(found, slopes, atol=0.04)
    assert fit.group_sds().set_index("term").estimate["x|g"] == pytest.approx(slopes.std(), rel=0.3)


def test_an_index_of_copies_is_the_predictor_itself():
    areas = WORLD.areas.assign(twin=5 - 3 * WORLD.areas.x)
    indexed = estimates(formula=WORLD.formula.replace("x", "index(x, twin)", 1), areas=areas)
    np.testing.assert_allclose(indexed.estimate, estimates().estimate, atol=0.01)


def with_value(frame, column, value, row=4):
    changed = frame.astype({column: object})
    changed.loc[row, column] = value
    return changed


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"survey": with_value(WORLD.survey, "y", None)}, "'y' of the survey is blank.* row 4"),
        ({"survey": with_value(WORLD.survey, "group1", " ")}, "'group1' of the survey is blank"),
        ({"survey": WORLD.survey.drop(columns="group1")}, "survey has no column 'group1'"),
        ({"survey": WORLD.survey.assign(y=WORLD.survey.y + 1)}, "unclear which is yes"),
        ({"survey": with_value(WORLD.survey, "y", 9)}, "has the numbers '0', '1', '9'"),
        ({"survey": WORLD.survey.head(0)}, "no rows"),
        ({"survey": WORLD.survey.assign(x=0.5)}, "'x' is '0.5' in the survey where the area table"),
        ({"survey": WORLD.survey.assign(w=-1), "weights": "w"}, "from zero up, but row 0 is '-1'"),
        ({"survey": WORLD.survey.assign(t=0.5), "trials": "t"}, "whole counts"),
        ({"areas": WORLD.areas.drop(index=4)}, "no row for area '4'"),
        ({"areas": with_value(WORLD.areas, "x", None)}, "'x' of the area table is blank for '4'"),
        ({"areas": with_value(WORLD.areas, "x", "n/a")}, "must hold numbers, but has 'n/a'"),
        ({"areas": pd.concat([WORLD.areas, WORLD.areas.head(1)])}, "repeats '0'"),
        ({"areas": WORLD.areas.assign(x=2)}, "'x' is '2' for every respondent"),
        ({"engine": "stan"}, "'fast' or 'pymc'"),
        ({"seed": -1}, "seed"),
        ({"family": "poisson"}, "family"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(mrp.InputError, match=message):
        estimates(**options)


def test_too_many_parameters_are_refused():
    survey = pd.DataFrame({"y": [0, 1] * 60_000, "id": range(120_000)})
    with pytest.raises(mrp.InputError, match="limit is 100,000"):
        mrp.fit("y ~ (1|id)", survey)


@given(st.lists(st.tuples(*[st.integers(0, 3)] * 3), min_size=1), st.sampled_from([4, 2**30]))
def test_crossing_numbers_combinations_in_sorted_order(rows, levels):
    numbers, examples = cross_codes([(codes, levels) for codes in np.array(rows).T], len(rows))
    distinct = sorted(set(rows))
    assert [rows[at] for at in examples] == distinct
    assert [distinct[number] for number in numbers] == rows
