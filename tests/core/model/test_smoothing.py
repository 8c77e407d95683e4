"""Walks and spatial terms, against dense Gaussian algebra and simulated truths."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

import mrp_core as mrp
from mrp_core.errors import InputError
from mrp_core.model.columns import Levels
from mrp_core.model.ties import laplacian, spatial_ties, walk_ties

AREAS = pd.DataFrame({"area": list("abcdef"), "n": [5, 4, 3, 2, 1, 1]})


def precision(ties):
    return laplacian(ties.pairs, ties.strengths, len(ties.own)).toarray() + np.diag(ties.own)


def tracker(times, seed=0, size=3000):
    """Support rises from 27% to 73%, and falls as much in area a. Nobody is asked in f."""
    rng = np.random.default_rng(seed)
    step, area = rng.integers(len(times), size=size), rng.choice(list("abcde"), size)
    trend = np.where(area == "a", -1, 1) * (2 * step / (len(times) - 1) - 1)
    return pd.DataFrame({"t": times[step], "area": area, "y": rng.random(size) < expit(trend)})


def by_period(fit, population=AREAS):
    by = ["t", "area"]
    return fit.poststratify(population, by=by)


@given(st.lists(st.integers(0, 50), min_size=2, max_size=9, unique=True), st.integers(1, 3))
def test_a_walks_precision_inverts_its_correlations_whatever_the_gaps(times, paths):
    places = np.array(times) / 50
    expected = np.kron(np.exp(-np.abs(np.subtract.outer(places, places))), np.eye(paths))
    np.testing.assert_allclose(
        np.linalg.inv(precision(walk_ties(places, paths))), expected, atol=1e-9
    )


def test_each_component_is_scaled_by_itself_and_an_island_stands_alone():
    pairs = pd.DataFrame([(0, 1), (1, 0), (1, 2), (2, 3), (3, 3), (4, 5)])
    _, ties = spatial_ties(Levels("area", "survey", [0, 1, 4, 6]), pairs)
    variances = np.linalg.pinv(precision(ties) - np.diag(ties.own)).diagonal()
    assert [np.log(variances[part]).mean() for part in (slice(4), slice(4, 6))] == pytest.approx(
        [0, 0]
    )
    assert np.linalg.inv(precision(ties))[6] == pytest.approx(np.eye(7)[6])


def test_a_walks_bands_allow_for_shocks_that_pass():
    rng, covered = np.random.default_rng(0), []
    for _ in range(8):
        truth = expit(rng.normal(0, 0.15, 40))
        weeks = pd.DataFrame({"week": range(40), "y": rng.binomial(400, truth), "n": 400})
        table = mrp.fit("y ~ walk(week)", weeks, trials="n").poststratify(weeks, by="week").table()
        covered += list((table.lower < truth) & (truth < table.upper))
    assert 0.84 < np.mean(covered) < 0.95


def test_each_area_has_its_own_path_and_unasked_periods_lie_between():
    fit = mrp.fit("y ~ walk(t, area)", tracker(np.array([2000, 2001, 2002, 2006, 2007, 2008])))
    table = by_period(fit).table().set_index(["t", "area"])
    assert fit.periods == list(range(2000, 2009))
    assert table.estimate[2000, "a"] > 0.6 > 0.4 > table.estimate[2008, "a"]
    assert table.estimate[2000, "b"] < 0.4 < 0.6 < table.estimate[2008, "b"]
    assert table.respondents[2004, "b"] == 0
    assert table.sd[2004, "f"] > table.sd[2004, "b"] > 1.3 * table.sd[2002, "b"]


def test_unsampled_periods_follow_the_prior_given_the_rest_in_every_call():
    survey = tracker(np.array([0, 1, 4, 8])).query("area != 'a'")
    fit = mrp.fit("y ~ walk(t)", survey, draws=20_000, priors={"sd(t)": 1e-5})

    def logits(periods):
        draws = fit.poststratify(pd.DataFrame({"t": periods, "n": 1}), by="t", vouched=["t"]).draws
        return np.log(draws / (1 - draws))

    every, intercept = logits([*range(9), 12]), fit.posterior.parameters[0]
    np.testing.assert_allclose(logits([6, 12]), every[[6, 12]], atol=1e-4)
    noise = every.sub(intercept, axis=0).div(fit.posterior.sds[-1], axis=0)
    near = np.exp(-1 / 8)
    assert np.std(noise[12] - near**4 * noise[8]) == pytest.approx((1 - near**8) ** 0.5, rel=0.03)
    bridge = noise[6] - near / (1 + near**2) * (noise[5] + noise[7])
    assert np.std(bridge) == pytest.approx(np.tanh(1 / 8) ** 0.5, rel=0.03)


@pytest.mark.parametrize(
    ("term", "periods", "first"),
    [("t", 26, "2024-01-01"), ("month(t)", 6, "2024-01-01"), ("quarter(t)", 2, "2024-01-01")],
)
def test_dates_are_binned_however_they_are_held(term, periods, first):
    survey = tracker(pd.date_range("2024-01-03 09:30", "2024-06-30 09:30"), size=600)
    as_text = survey.assign(t=survey.t.dt.strftime("%Y-%m-%d"))
    as_numbers = survey.assign(t=survey.t.dt.strftime("%Y%m%d").astype(int))
    fits = [mrp.fit(f"y ~ walk({term})", each) for each in (survey, as_text, as_numbers)]
    assert (len(fits[0].periods), fits[0].periods[0]) == (periods, pd.Timestamp(first))
    assert all(np.array_equal(fits[0].posterior.parameters, f.posterior.parameters) for f in fits)


def test_bands_are_ordered_by_their_numbers_and_other_words_are_refused():
    bands = ["Under $10,000", "$10,000-$49,999", "$50k-$200k", "Over $1m"]
    survey = tracker(np.array(bands)).query("area != 'a'").rename(columns={"t": "income"})
    declared = survey.assign(income=pd.Categorical(survey.income, bands, ordered=True))
    fits = [mrp.fit("y ~ walk(income)", each) for each in (survey, declared)]
    np.testing.assert_allclose(*(fit.posterior.parameters for fit in fits))
    for labels in (["Q1 2021", "Q2 2020"], ["Jan 2020", "Feb 2020"], ["low", "high"]):
        with pytest.raises(mrp.InputError, match=r"order of .* is unknown"):
            mrp.fit("y ~ walk(t)", tracker(np.array(labels)))


def test_a_population_serves_every_period_only_when_periods_are_asked_for():
    fit = mrp.fit("y ~ walk(t) + (1|area)", tracker(np.arange(3)))
    with pytest.raises(mrp.InputError, match="change with 't'"):
        fit.poststratify(AREAS, by="area")
    each = pd.concat([AREAS.assign(t=t) for t in range(3)])
    pd.testing.assert_frame_equal(by_period(fit).table(), by_period(fit, each).table())


def test_area_predictors_may_vary_by_period():
    survey = tracker(np.arange(5))
    areas = AREAS[["area"]].merge(pd.DataFrame({"t": range(5)}), how="cross")
    areas["x"] = np.where(areas.area.isin(["a", "f"]), -1, 1) * (areas.t / 2 - 1)
    fit = mrp.fit("y ~ x + walk(t) + (1|area)", survey, areas=areas)
    assert fit.coefficients().set_index("term").estimate["x"] == pytest.approx(1, abs=0.15)
    assert by_period(fit).difference((0, "f"), (4, "f")).estimate[0] == pytest.approx(
        0.46, abs=0.08
    )
    with pytest.raises(mrp.InputError, match="no row for area 'a in 0'"):
        mrp.fit("y ~ x + walk(t)", survey, areas=areas[1:])


def test_an_unsampled_area_takes_after_its_neighbours():
    rng, chain = np.random.default_rng(1), pd.DataFrame({"a": range(29), "b": range(1, 30)})
    truth = expit(np.sin(np.arange(30) / 5))
    counts = pd.DataFrame({"area": range(30), "y": rng.binomial(80, truth), "n": 80})
    survey, population = counts.drop([8, 23]), pd.DataFrame({"area": range(31), "n": 1})
    tables = [
        mrp.fit(formula, survey, trials="n", neighbours=pairs)
        .poststratify(population, by="area")
        .table()
        for formula, pairs in [
            ("y ~ (1|area)", None),
            ("y ~ spatial(area)", chain),
            ("y ~ spatial(area)", chain.iloc[::-1, ::-1]),
        ]
    ]
    alone, smooth, _ = (np.abs(table.estimate[:30] - truth) for table in tables)
    assert smooth[[8, 23]].max() < 0.08 < 0.2 < alone[[8, 23]].min()
    assert tables[1].sd[30] > 2 * tables[1].sd[8]  # an island
    pd.testing.assert_frame_equal(tables[1], tables[2])
    for pairs, message in ((None, "needs `neighbours`"), (chain + 100, "lacks area '0'")):
        with pytest.raises(mrp.InputError, match=message):
            mrp.fit("y ~ spatial(area)", survey, trials="n", neighbours=pairs)


def test_own_columns_share_one_coefficient():
    rng = np.random.default_rng(2)
    areas = pd.DataFrame(rng.normal(size=(40, 3)), columns=["a", "b", "c"]).assign(seat=range(40))
    seat = rng.integers(40, size=4000)
    utility = 0.8 * areas[["a", "b", "c"]].to_numpy()[seat] + rng.gumbel(size=(4000, 3))
    survey = pd.DataFrame(
        {"seat": seat, "y": np.array(["Red", "Blue", "Green"])[utility.argmax(1)]}
    )
    fit = mrp.fit("y ~ own(Red = a, blue = b, Green = c) + (1|seat)", survey, areas=areas)
    assert fit.priors().set_index("term").estimate["own(a, b, c)"] == pytest.approx(0.8, abs=0.07)
    slopes = fit.coefficients().set_index(["term", "category"]).estimate
    assert slopes["b", "Blue"] - slopes["b", "Red"] == pytest.approx(0.8, abs=0.07)
    assert slopes["b", "Green"] == pytest.approx(slopes["b", "Red"], abs=1e-5)


def levels_of_walk(levels, name="time"):
    survey = pd.DataFrame({name: list(levels) * 20, "y": np.repeat([0, 1], 10 * len(levels))})
    fit = mrp.fit(f"y ~ walk({name})", survey)
    return fit.poststratify(pd.DataFrame({"n": [1]}), by=name).table()[name].tolist()


@pytest.mark.parametrize(
    "bands",
    [
        ["unter 500", "500 bis 900", "900 bis 1.300", "1.300 bis 2.000"],
        ["0 - 9 999", "10 000 - 19 999", "20 000+"],
        ["<10k", "10-30k", "30k-1.5m", "2 million or more"],
        ["Under 25", "25+"],
        ["-10 to -5", "-5 to 0", "0 to 5"],
        ["0,5 - 1,5", "1,5 - 2,5", "3+"],
    ],
)
def test_bands_are_in_the_order_that_they_mean_under_any_name(bands):
    assert levels_of_walk(bands[::-1], "size") == bands


@pytest.mark.parametrize(
    ("levels", "message"),
    [
        (["6 months", "1 year", "2 years"], "is unknown"),
        ([2019, 2020, 2021, 9999], "'9999', far from"),
        (["1900-01-01", "2022-01-01", "2023-01-01", "2024-01-01"], "'1900-01-01', far from"),
    ],
)
def test_a_walk_stops_at_levels_that_would_misplace_the_rest(levels, message):
    with pytest.raises(mrp.InputError, match=message):
        levels_of_walk(levels)


@pytest.mark.parametrize("every", ["W-SUN", "ME", "YE"])
def test_regular_waves_have_one_period_each(every):
    assert len(levels_of_walk(pd.date_range("2020-01-01", periods=5, freq=every))) == 5


@pytest.mark.parametrize("beside", ["z", None])
def test_an_unsampled_island_may_be_listed_with_no_neighbour(beside):
    survey = pd.DataFrame({"area": list("abc") * 20, "y": [0, 1] * 30})
    population = pd.DataFrame({"area": list("abcz"), "n": 1})
    pairs = [("a", "b"), ("b", "c")]
    plain, listed = (
        mrp.fit("y ~ spatial(area)", survey, neighbours=pd.DataFrame(each))
        .poststratify(population, by="area")
        .table()
        for each in (pairs, [*pairs, ("z", beside)])
    )
    pd.testing.assert_frame_equal(plain, listed)


def test_a_walk_may_run_over_a_column_of_the_area_table():
    survey, areas = tracker(np.arange(2)), pd.DataFrame({"area": [*"abcde"], "density": range(5)})
    population = areas.assign(n=1)
    joined = mrp.fit("y ~ walk(density)", survey.merge(areas)).poststratify(population, by="area")
    fit = mrp.fit("y ~ walk(density)", survey, areas=areas)
    looked_up = fit.poststratify(population.drop(columns="density"), by="area")
    np.testing.assert_allclose(looked_up.means, joined.means, atol=0.005)
    with pytest.raises(InputError, match="no column 'density'"):
        mrp.fit("y ~ walk(density)", survey)


@pytest.mark.parametrize("asked", [["Ohio", "Iowa", "Utah"], ["Iowa", "Utah"]])
def test_a_misspelt_neighbour_does_not_pass_for_an_island(asked):
    survey = pd.DataFrame({"state": asked * 20, "y": [0] * 10 * len(asked) + [1] * 10 * len(asked)})
    population = pd.DataFrame({"state": ["Ohio", "Iowa", "Utah", "Hawaii"], "n": 1})
    pairs = pd.DataFrame([("Ohoi", "Iowa"), ("Iowa", "Utah"), ("Utah", "Nevada")])
    fit = mrp.fit("y ~ spatial(state)", survey, neighbours=pairs)
    with pytest.raises(InputError, match=r"has 'Ohoi'.* no neighbour for 'Ohio'"):
        fit.poststratify(population, by="state")
    assert len(fit.poststratify(population, by="state", vouched=["state"]).table()) == 4
    fit = mrp.fit("y ~ spatial(state)", survey, neighbours=pairs.replace("Ohoi", "Ohio"))
    assert len(fit.poststratify(population, by="state").table()) == 4
