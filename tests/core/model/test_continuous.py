import copy
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mrp_core as mrp
from benchmarks.simulation import MEASUREMENTS, measure


def estimate(world, by="area", **options):
    fit = mrp.fit(world.formula, world.survey, areas=world.areas, **options)
    return fit, fit.poststratify(world.population, by=by).table()


def test_a_mean_has_students_interval():
    y = np.random.default_rng(0).normal(170, 8, 40)
    fit = mrp.fit("y ~ 1", pd.DataFrame({"y": y}), draws=20_000)
    table = fit.poststratify(pd.DataFrame({"n": [1]})).table()
    assert fit.family == "continuous"
    assert table.estimate[0] == pytest.approx(y.mean(), abs=0.05)
    assert table.upper[0] - table.lower[0] == pytest.approx(
        2 * 1.685 * y.std(ddof=1) / 40**0.5, rel=0.03
    )


def test_coefficients_are_those_of_least_squares_even_where_a_predictor_is_skewed():
    rng = np.random.default_rng(1)
    x = rng.lognormal(0, 1, 2000)
    y = 50 + 30 * x + rng.normal(0, 2, 2000)
    table = mrp.fit("y ~ x", pd.DataFrame({"x": x, "y": y})).coefficients()
    (slope, intercept), covariance = np.polyfit(x, y, 1, cov=True)
    np.testing.assert_allclose(table.estimate, [intercept, slope], atol=0.01)
    np.testing.assert_allclose(table.sd, covariance.diagonal()[::-1] ** 0.5, rtol=0.1)


@settings(max_examples=6)
@given(st.floats(1e-6, 1e9), st.sampled_from(list(MEASUREMENTS)))
def test_units_change_nothing(times, kind):
    world = measure(3, kind)
    plain = estimate(world)[1]
    world.survey["y"] *= times
    scaled = estimate(world, vouched=["y"])[1]
    assert (np.abs(scaled.estimate / times - plain.estimate) / plain.sd).max() < 0.2


@pytest.mark.parametrize("kind", MEASUREMENTS)
def test_intervals_are_honest_for_areas_and_for_each_group(kind):
    areas, groups = [], []
    for seed in range(100, 140):
        world = measure(seed, kind)
        fit, table = estimate(world)
        areas.append(
            ((table.lower <= world.truth[:, 0]) & (world.truth[:, 0] <= table.upper)).mean()
        )
        assert kind == "normal" or table.lower.min() > 0
        table, cells = fit.poststratify(world.population, by="group").table(), world.population
        truth = (cells.n * cells["mean"]).groupby(cells.group).sum() / table.population
        groups.append((table.estimate - truth) / table.sd)
    assert 0.86 < np.mean(areas) < 0.95
    assert np.sqrt(np.square(groups).mean(axis=0)).max() < 1.35


def test_weights_that_go_with_the_answer_give_the_weighted_mean_and_its_error():
    rng = np.random.default_rng(4)
    y = rng.normal(25, 4, 3000)
    survey = pd.DataFrame({"y": y, "w": np.exp((y - 25) / 8), "g": rng.integers(4, size=3000)})
    fit = mrp.fit("y ~ (1|g)", survey, weights="w")
    table = fit.poststratify(pd.DataFrame({"g": range(4), "n": 1})).table()
    mean = np.average(y, weights=survey.w)
    assert table.estimate[0] == pytest.approx(mean, abs=0.03)
    assert table.sd[0] == pytest.approx(
        np.linalg.norm(survey.w * (y - mean)) / survey.w.sum(), rel=0.1
    )


def test_a_census_of_a_finite_population_is_its_own_answer_and_checks_work():
    world = measure(5, "skewed")
    fit, survey = estimate(world)[0], world.survey
    cells = survey.groupby(["area", "group"]).size().reset_index(name="n")
    table = fit.poststratify(cells, by="area", finite=True).table()
    np.testing.assert_allclose(table.estimate, survey.groupby("area").y.mean(), rtol=1e-6)
    check = mrp.predictive_check(fit, "group", survey=survey)
    np.testing.assert_allclose(check.observed, survey.groupby("group").y.mean())
    assert (np.abs(check.observed - check.estimate) < 2 * check.sd).all()
    assert mrp.compare_loo({"flat": mrp.fit("y ~ 1", survey), "full": fit}).model[0] == "full"


@pytest.mark.parametrize(
    ("value", "message"),
    [(999, "no answer"), (-9, "no answer"), ("DK", "numbers"), (None, "blank")],
)
def test_what_is_no_answer_is_never_averaged_in(value, message):
    survey = pd.DataFrame({"y": [*range(0, 101), value, value, value]})
    with pytest.raises(mrp.InputError, match=message):
        mrp.fit("y ~ 1", survey)


def test_a_short_scales_code_for_no_answer_is_not_averaged_in():
    with pytest.raises(mrp.InputError, match="'9', which seems"):
        mrp.fit("y ~ 1", pd.DataFrame({"y": [1, 2, 3, 4, 5, 9] * 20}), family="continuous")


def test_an_answer_that_is_never_negative_has_no_negative_mean():
    rng = np.random.default_rng(0)
    x = rng.uniform(1, 3, 500)
    fit = mrp.fit("y ~ x", pd.DataFrame({"x": x, "y": 10 * x - 6 + rng.uniform(-2, 2, 500)}))
    table = fit.poststratify(pd.DataFrame({"x": [0.5, 2, 3], "n": 1}), by="x").table()
    assert table.estimate.tolist() == pytest.approx([0, 14, 24], abs=0.3)


def test_an_amount_that_whole_areas_lack_has_a_proper_posterior():
    covered = []
    for seed in range(12):
        rng = np.random.default_rng(seed)
        area = rng.choice(30, 1000, p=(sizes := rng.lognormal(0, 1, 30)) / sizes.sum())
        chances = 0.08 * np.exp(rng.normal(0, 0.5, 30))
        survey = pd.DataFrame({"area": area, "y": rng.gamma(2, 50, 1000)})
        survey["y"] *= rng.random(1000) < chances[area]
        fit = mrp.fit("y ~ (1|area)", survey)
        table = fit.poststratify(pd.DataFrame({"area": range(30), "n": 1}), by="area").table()
        covered.append((table.lower < 100 * chances) & (100 * chances < table.upper))
        assert "importance" in fit.diagnostic.method
        assert seed > 2 or np.isfinite(mrp.loo(fit).elpd)
    assert np.mean(covered) > 0.82


def test_negative_means_survive_saving(tmp_path):
    survey = pd.DataFrame({"y": np.random.default_rng(0).normal(-3, 1, 200)})
    mrp.fit("y ~ 1", survey).save(tmp_path / "fit.mrp")
    table = mrp.load_fit(tmp_path / "fit.mrp").poststratify(pd.DataFrame({"n": [1]})).table()
    assert table.estimate[0] == pytest.approx(survey.y.mean(), abs=0.02)


@pytest.mark.parametrize(("kind", "goal"), [("skewed", 1), ("skewed", 1e5), ("heaped", 99)])
def test_calibrated_means_stay_in_the_answers_range(kind, goal):
    world = measure(3, kind)
    fit, known = estimate(world)[0], pd.DataFrame({"mean": [goal]})
    table = fit.poststratify(world.population, by="area", calibrate=known).table()
    assert np.average(table.estimate, weights=table.population) == pytest.approx(goal, rel=1e-4)
    assert table.lower.min() > 0
    assert kind == "skewed" or table.upper.max() <= 100


@pytest.mark.parametrize("values", [1.7e9 + np.arange(100), 1e40 * np.arange(100)])
def test_numbers_beyond_single_precision_are_refused(values):
    with pytest.raises(mrp.InputError, match="too fine or too large"):
        mrp.fit("y ~ 1", pd.DataFrame({"y": values}))


@pytest.mark.parametrize("kind", MEASUREMENTS)
def test_a_copied_or_pickled_fit_gives_the_same_estimates(kind):
    world = measure(3, kind)
    fit, table = estimate(world, family="continuous")
    for other in (copy.deepcopy(fit), pickle.loads(pickle.dumps(fit))):
        pd.testing.assert_frame_equal(
            other.poststratify(world.population, by="area").table(), table
        )
