"""Weights keep their correction however small the areas, and cost an area no information."""

import numpy as np
import pandas as pd
import pytest

import mrp_core as mrp
from benchmarks.simulation import simulate

WORLD = simulate(3, group_sd=0.5)


def estimates(survey=WORLD.survey, **options):
    fit = mrp.fit(WORLD.formula, survey, areas=WORLD.areas, **options)
    return fit.poststratify(WORLD.population, by="area").table()


def overall(survey, population, formula="y ~ (1|area)"):
    return mrp.fit(formula, survey, weights="w").poststratify(population).table().iloc[0]


@pytest.mark.parametrize(("yes", "weight"), [(0.5, 3.0), (0.1, 5.0), (0.2, 0.25)])
def test_the_estimate_and_its_sd_are_those_of_the_weighted_mean(yes, weight):
    y = (np.arange(4000) < 4000 * yes).astype(int)
    row = overall(pd.DataFrame({"y": y, "w": weight**y}), pd.DataFrame({"n": [1]}), "y ~ 1")
    said = np.random.default_rng(0).binomial(4000, yes, 100_000)
    repeated = weight * said / (weight * said + 4000 - said)
    assert row.estimate == pytest.approx(repeated.mean(), abs=0.002)
    assert row.sd == pytest.approx(repeated.std(), rel=0.07)


def test_weights_unrelated_to_the_answer_leave_kishs_sample_size():
    survey = pd.DataFrame({"y": [1, 1, 0, 0] * 1000, "w": [5.0, 1.0] * 2000})
    row = overall(survey, pd.DataFrame({"n": [1]}), "y ~ 1")
    kish = survey.w.sum() ** 2 / (survey.w**2).sum()
    assert row.sd == pytest.approx(np.sqrt(0.25 / kish), rel=0.07)


@pytest.mark.parametrize("family", ["ordered", "ordered_probit", "unordered"])
def test_every_answer_gets_its_weighted_share(family):
    survey = pd.DataFrame({"y": [1, 2, 3] * 600, "w": [1, 2, 5] * 600})
    survey["area"] = np.random.default_rng(0).integers(300, size=len(survey))
    fit = mrp.fit("y ~ (1|area)", survey, weights="w", family=family)
    table = fit.poststratify(pd.DataFrame({"area": range(300), "n": 1})).table()
    np.testing.assert_allclose(table.estimate, np.array([1, 2, 5]) / 8, atol=0.01)


@pytest.mark.parametrize("areas", [10, 200, 1000, 20_000])
@pytest.mark.parametrize(
    ("answers", "weights"),
    [([1, 0], [1, 4]), ([1, 0, 0, 0], [3, 1, 1, 1]), ([1, *[0] * 9], [5, *[1] * 9])],
)
def test_the_correction_survives_areas_of_any_size(areas, answers, weights):
    area = np.random.default_rng(areas).integers(areas, size=1000)
    survey = pd.DataFrame(
        {"y": np.resize(answers, 1000), "w": np.resize(weights, 1000), "area": area}
    )
    row = overall(survey, pd.DataFrame({"area": range(areas), "n": 1}))
    assert row.estimate == pytest.approx(np.average(answers, weights=weights), abs=0.008)


def test_many_small_oversampled_areas_do_not_pull_the_others_their_way():
    rng, is_urban = np.random.default_rng(1), np.arange(3000) < 1000
    rate = np.where(is_urban, 5, 1)
    area = rng.choice(3000, 4000, p=rate / rate.sum())
    y = rng.random(4000) < np.where(is_urban, 0.6, 0.3)[area]
    survey = pd.DataFrame({"y": y, "w": 1 / rate[area], "area": area})
    row = overall(survey, pd.DataFrame({"area": range(3000), "n": 1}))
    assert row.estimate == pytest.approx(np.average(y, weights=survey.w), abs=0.01)


def test_an_oversampled_area_keeps_its_information():
    rng = np.random.default_rng(2)
    area = np.repeat(np.arange(30), [2000, *[30] * 29])
    survey = pd.DataFrame({"area": area, "y": rng.random(len(area)) < 0.4 + 0.2 * (area == 0)})
    survey["w"] = np.where(area == 0, 0.015, 1)
    fit = mrp.fit("y ~ (1|area)", survey, weights="w")
    table = fit.poststratify(pd.DataFrame({"area": range(30), "n": 1}), by="area").table()
    assert table.sd[0] == pytest.approx(np.sqrt(0.24 / 2000), rel=0.1)


def test_weights_that_the_model_explains_change_nothing():
    weighted = WORLD.survey.assign(w=1e6 * (1 + WORLD.survey.area))
    pd.testing.assert_frame_equal(estimates(weighted, weights="w"), estimates(), atol=5e-3)


def test_zero_weight_rows_count_for_nothing():
    survey = WORLD.survey.assign(w=1.0)
    padded = pd.concat([survey, survey.head(50).assign(w=0.0, y=1)])
    pd.testing.assert_frame_equal(estimates(padded, weights="w"), estimates(survey, weights="w"))
