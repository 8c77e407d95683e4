import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, logit

import mrp_core as mrp
from benchmarks.simulation import simulate

WORLD = simulate(11, respondents=1500, group_sd=0.5)
POPULATION = WORLD.population
SURVEY = WORLD.survey.query("area not in (3, 4)")
FORMULA = WORLD.formula + " + (1|area:group1)"


@pytest.fixture(scope="module")
def fit():
    return mrp.fit(FORMULA, SURVEY, areas=WORLD.areas)


def test_each_draw_is_poststratified_and_then_summarised():
    fit = mrp.fit(WORLD.formula, WORLD.survey, areas=WORLD.areas)
    posterior = fit.to_arviz().posterior.isel(chain=0)
    cells = POPULATION.query("area == 9")
    logits = (posterior["Intercept"] + posterior["x"] * WORLD.areas.x[9]).to_numpy()[:, None]
    for name in ("area", "group0", "group1", "group2"):
        logits = logits + posterior[f"effect({name})"].to_numpy()[:, cells[name]]
    by_hand = np.average(expit(logits), axis=1, weights=cells.n)

    estimates = fit.poststratify(POPULATION, count="n", by="area")
    np.testing.assert_allclose(estimates.draws[9], by_hand, atol=1e-5)
    table = estimates.table()
    assert list(table) == ["area", "estimate", "sd", "lower", "upper", "respondents", "population"]
    expected = [by_hand.mean(), by_hand.std(), *np.quantile(by_hand, [0.05, 0.95])]
    expected += [(WORLD.survey.area == 9).sum(), cells.n.sum()]
    np.testing.assert_allclose(table.iloc[9, 1:].astype(float), expected, atol=1e-5)
    assert estimates.table(0.5).lower[9] == pytest.approx(np.quantile(by_hand, 0.25), abs=1e-5)


def test_areas_with_no_respondents_get_independent_draws_around_their_predictors():
    areas = WORLD.areas.assign(x=WORLD.areas.x.mask(WORLD.areas.area == 4, 3.0))
    fit = mrp.fit("y ~ x + (1|area)", SURVEY, areas=areas)
    estimates = fit.poststratify(POPULATION, by="area")
    posterior = fit.to_arviz().posterior.isel(chain=0)
    noise = [
        (logit(estimates.draws[area]) - posterior["Intercept"] - posterior["x"] * areas.x[area])
        / posterior["sd(area)"].to_numpy()
        / fit.model.blocks[-1].prior.unsampled
        for area in (3, 4)
    ]
    np.testing.assert_allclose(np.mean(noise, axis=1), 0, atol=0.1)
    np.testing.assert_allclose(np.cov(noise), np.eye(2), atol=0.12)
    assert list(estimates.table().respondents[[3, 4]]) == [0, 0]
    assert estimates.difference(3, 4).sd[0] > estimates.table().sd.median()


@pytest.mark.parametrize("finite", [False, True])
def test_groups_add_up_to_areas_and_areas_to_the_total_in_every_draw(fit, finite):
    population = POPULATION.assign(n=(POPULATION.n / 100).round() + 30)

    def people(by):
        estimates = fit.poststratify(population, by=by, finite=finite)
        return estimates.draws * estimates.population

    areas = people("area")
    np.testing.assert_allclose(people(["area", "group1"]).T.groupby("area").sum().T, areas, 1e-10)
    np.testing.assert_allclose(areas.sum(axis=1), people(None)["total"], 1e-10)


def test_an_unsampled_area_has_the_same_draws_whatever_else_is_in_the_table(fit):
    alone = fit.poststratify(POPULATION.query("area == 4"), by="area").draws[4]
    np.testing.assert_allclose(alone, fit.poststratify(POPULATION, by="area").draws[4], atol=1e-6)


AWKWARD = ["65+", "Virginia", "West Virginia", "None", "NA"]


@given(st.integers(0, 10**6), st.booleans())
def test_row_order_and_category_order_change_nothing(seed, categorical):
    rng = np.random.default_rng(seed)

    def table(shuffle):
        tables = [t.assign(group2=np.array(AWKWARD)[t.group2]) for t in (SURVEY, POPULATION)]
        survey, population, areas = map(shuffle, [*tables, WORLD.areas])
        fit = mrp.fit(FORMULA, survey, areas=areas, mean_only=True)
        return fit.poststratify(population, by=["area", "group2"]).table()

    def shuffled(frame):
        frame = frame.sample(frac=1, random_state=rng)
        if categorical and "group2" in frame:
            frame["group2"] = pd.Categorical(frame.group2, rng.permutation([*AWKWARD, "unused"]))
        return frame

    pd.testing.assert_frame_equal(table(shuffled), table(lambda frame: frame))


def test_numbers_and_their_text_are_one_level_and_repeated_cells_are_summed(fit):
    halves = pd.concat([POPULATION] * 2).assign(n=lambda t: t.n / 2)
    halves = halves.astype({"group0": str, "group1": float})
    expected = fit.poststratify(POPULATION, by="area").table()
    pd.testing.assert_frame_equal(fit.poststratify(halves, by="area").table(), expected)


def test_groups_may_come_from_the_area_table_or_be_coarser_than_the_models():
    areas = WORLD.areas.assign(side=np.where(WORLD.areas.area < 10, "west", "east"))
    fit = mrp.fit(FORMULA, SURVEY, areas=areas)
    sides = fit.poststratify(POPULATION, by="side").table().set_index("side")
    assert sides.respondents["west"] == (SURVEY.area < 10).sum()
    coarse = fit.poststratify(POPULATION.assign(high=POPULATION.group2 > 2), by="high").table()
    assert list(coarse.respondents) == list((SURVEY.group2 > 2).value_counts().sort_index())


def test_a_breakdown_needs_a_model_that_has_the_variable():
    fit = mrp.fit("y ~ (1|group0) + (1|area)", SURVEY.assign(county=1))
    with pytest.raises(mrp.InputError, match=r"Add \(1\|group1\)"):
        fit.poststratify(POPULATION, by=["area", "group1"])
    finer = POPULATION.assign(county=POPULATION.index // 7, district=POPULATION.index // 7)
    with pytest.raises(mrp.InputError, match=r"Add \(1\|county\)"):
        fit.poststratify(finer, by="county")
    assert fit.poststratify(finer, by="district").table().respondents.isna().all()


def test_complete_pooling_gives_each_area_the_share_of_its_mix():
    fit = mrp.fit("y ~ (1|group1)", SURVEY)
    shares = fit.poststratify(POPULATION, by="group1").means[POPULATION.group1, 0]
    people = (POPULATION.n * shares).groupby(POPULATION.area).sum()
    pooled = fit.poststratify(POPULATION, by="area")
    np.testing.assert_allclose(pooled.means[:, 0], people / pooled.population, atol=1e-6)


def test_plausible_tables_of_counts_are_taken_in_turn_by_the_draws(fit):
    tables = POPULATION.assign(other=POPULATION.n * (1 + 5 * POPULATION.group1))
    known = pd.DataFrame({"share": [0.6]})
    for options in ({}, {"calibrate": known}):
        both, first, second = (
            fit.poststratify(tables, count, "area", **options).values
            for count in (["n", "other"], "n", "other")
        )
        np.testing.assert_allclose(both[..., ::2], first[..., ::2], atol=1e-5)
        np.testing.assert_allclose(both[..., 1::2], second[..., 1::2], atol=1e-5)


def test_a_fit_keeps_no_column_outside_its_model():
    survey = SURVEY.assign(email=[f"person{at}@example.org" for at in range(len(SURVEY))])
    assert b"example.org" not in pickle.dumps(mrp.fit(FORMULA, survey, areas=WORLD.areas))


@pytest.mark.parametrize(
    ("population", "message"),
    [
        (POPULATION.drop(columns="group1"), "population has no column 'group1'"),
        (POPULATION.assign(n=POPULATION.n.mask(POPULATION.index == 5)), "row 5 is blank"),
        (POPULATION.assign(n=POPULATION.n.mask(POPULATION.index == 5, -2)), "row 5 is '-2"),
        (POPULATION.assign(n=POPULATION.n * (POPULATION.area != 6)), "sums to zero for area '6'"),
        (POPULATION.replace({"group0": {1: "men"}}), "has '1', which the population lacks"),
        (POPULATION.replace({"area": {4: 99}}), "no row for area '99'"),
    ],
)
def test_bad_populations_are_named(fit, population, message):
    with pytest.raises(mrp.InputError, match=message):
        fit.poststratify(population, by="area")


def test_finite_intervals_add_the_binomial_noise_of_the_unsampled():
    survey = pd.DataFrame({"g": ["big", "small"], "y": [30_000, 6], "n": [100_000, 10]})
    fit = mrp.fit("y ~ (1|g)", survey, trials="n")
    table = fit.poststratify(survey.assign(n=[100_000, 50]), by="g", finite=True).table()
    chance = fit.poststratify(survey, by="g").draws["small"]
    variance = 40 * (chance * (1 - chance)).mean() + 40**2 * chance.var()
    np.testing.assert_allclose(table.estimate, [0.3, (6 + 40 * chance.mean()) / 50], atol=0.005)
    np.testing.assert_allclose(table.sd, [0, np.sqrt(variance) / 50], rtol=0.04, atol=1e-12)
    with pytest.raises(mrp.InputError, match="not a sample of that population"):
        fit.poststratify(survey.assign(n=[100_000, 9])[["g", "n"]], finite=True)


def test_calibration_hits_known_totals_by_one_logit_shift_a_draw(fit):
    known = pd.DataFrame({"area": [3, 8], "share": [0.02, 0.9]})
    plain, shifted = (fit.poststratify(POPULATION, by="area", calibrate=c) for c in (None, known))
    np.testing.assert_allclose(shifted.draws[[3, 8]], np.tile([0.02, 0.9], (1600, 1)), atol=1e-6)
    np.testing.assert_allclose(shifted.draws[5], plain.draws[5], atol=1e-6)

    cells, nation = ["area", "group0", "group1", "group2"], pd.DataFrame({"share": [0.6]})
    before, after = (fit.poststratify(POPULATION, by=cells, calibrate=c) for c in (None, nation))
    assert np.ptp(logit(after.draws) - logit(before.draws), axis=1).max() < 1e-2
    np.testing.assert_allclose(np.average(after.draws, 1, after.population), 0.6, atol=1e-6)
    with pytest.raises(mrp.InputError, match="'77', which the population lacks"):
        fit.poststratify(POPULATION, calibrate=known.replace({8: 77}))


def test_memory_does_not_grow_as_cells_times_draws():
    world = simulate(1, respondents=2000, areas=400, levels=(5, 6, 8), group_sd=0.3)
    fit = mrp.fit(world.formula, world.survey, areas=world.areas)
    tracemalloc.start()
    fit.poststratify(world.population, by="area")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(world.population) * fit.draw_count * 4 / 10


def test_combined_shares_leaders_and_differences():
    values = np.array([[[0.5, 0.2, 0.6, 0.5], [0.3, 0.7, 0.1, 0.1], [0.2, 0.1, 0.3, 0.4]]] * 2)
    values[1] = values[1, ::-1]
    ones = np.ones(2)
    estimates = mrp.Estimates(
        {"g": ["p", "q"]}, ("a", "b", "c"), values, values.mean(2), ones, ones
    )
    np.testing.assert_allclose(estimates.combine(["a", "b"]).draws["p"], [0.8, 0.9, 0.7, 0.6])
    assert estimates.leaders().to_numpy().tolist() == [["p", "a", 0.75], ["q", "c", 0.75]]
    assert estimates.probability_above(0.45)["p", "a"] == 0.75
    gap = estimates.difference("p", "q").set_index("category")
    np.testing.assert_allclose(gap.estimate, [0.2, 0, -0.2])
    assert list(gap.probability) == [1, 0, 0]
    with pytest.raises(mrp.InputError, match="no group 'r'"):
        estimates.difference("p", "r")


@pytest.mark.parametrize("spelling", ["A ", "a", "\u00a0A"])
def test_case_and_spacing_do_not_split_a_level(spelling):
    area = np.repeat([spelling, "A", "B"], [196, 4, 200])
    survey = pd.DataFrame({"area": area, "y": np.repeat([1, 0, 1, 0], [36, 160, 124, 80])})
    population = pd.DataFrame({"area": ["A", "B"], "n": 1})
    table = mrp.fit("y ~ (1|area)", survey).poststratify(population, by="area").table()
    assert table.respondents[0] == 200
    assert table.estimate[0] == pytest.approx(0.2, abs=0.02)


def test_an_estimate_lies_within_its_interval_even_for_one_person():
    survey = pd.DataFrame({"g": ["a"], "y": [20], "n": [1000]})
    population = pd.DataFrame({"g": ["a"], "n": [1001]})
    one = mrp.fit("y ~ (1|g)", survey, trials="n").poststratify(population, by="g", finite=True)
    row = one.table().iloc[0]
    assert row.lower <= row.estimate == pytest.approx(one.values.mean())
    assert row.estimate <= row.upper + 1e-12


def test_labels_of_mixed_types_are_the_same_in_every_table():
    survey = pd.DataFrame({"g": [1, "a", 2.5] * 40, "y": [*"ABCC"] * 30})
    estimates = mrp.fit("y ~ (1|g)", survey).poststratify(survey.assign(n=1), by="g")
    labels = estimates.draws.columns.get_level_values("g").tolist()
    assert labels == estimates.table()["g"].tolist() == estimates.win_probabilities()["g"].tolist()
    assert set(labels) == {1, "a", 2.5}
