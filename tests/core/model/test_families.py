import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

import mrp_core as mrp
from benchmarks.simulation import simulate
from mrp_core.families import Binary, Unordered, normal_masses
from mrp_core.families.ordered import Ordered
from mrp_core.families.ordered_probit import OrderedProbit

FAMILIES = [Binary(), OrderedProbit(2), OrderedProbit(5), Ordered(5), Unordered(2), Unordered(4)]


def inputs(family):
    rng = np.random.default_rng(0)
    counts = rng.integers(0, 3, (6, max(family.shares, 2))).astype(float)
    counts[:, 0] += 1
    return rng.normal(size=(6, family.width, 3)), rng.normal(0, 0.5, (family.extras, 3)), counts


def textbook_chances(family, linear, extras):
    if isinstance(family, OrderedProbit):
        return np.diff(stats.norm.cdf(family.cutpoints(extras) - linear), 1, 1, 0, 1)
    if isinstance(family, Unordered):
        return special.softmax(family.contrasts @ linear, axis=1)
    return special.expit(np.concatenate([-linear, linear], axis=1))


@pytest.mark.parametrize("family", FAMILIES, ids=str)
def test_likelihood_and_probabilities_match_the_textbook(family):
    linear, extras, counts = inputs(family)
    chances = textbook_chances(family, linear, extras)
    expected = (counts[:, :, None] * np.log(chances)).sum(axis=(0, 1))
    np.testing.assert_allclose(family.log_likelihood(linear, extras, counts), expected)
    parts = [family.tabulate((share * linear).astype(np.float32)) for share in (0.3, 0.7)]
    found = family.probabilities(tuple(parts), np.arange(6).repeat(2).reshape(6, 2), extras)
    np.testing.assert_allclose(found, chances[:, -family.shares :], atol=3e-6)


@given(st.floats(-30, 30), st.floats(0.01, 6))
def test_normal_masses_match_scipy_far_into_both_tails(lower, gap):
    pair = np.zeros(1, int)
    arguments = (np.zeros((1, 1, 1)), np.array([[lower], [lower + gap]]), pair, pair)
    side = stats.norm.sf if lower > 0 else stats.norm.cdf
    mass = abs(side(lower + gap) - side(lower))
    np.testing.assert_allclose(normal_masses.masses(*arguments), mass, rtol=1e-7)
    densities = stats.norm.pdf([lower, lower + gap])
    np.testing.assert_allclose(
        np.ravel(normal_masses.hazards(*arguments)), densities / mass, rtol=1e-7
    )


@pytest.mark.parametrize("family", FAMILIES, ids=str)
def test_gradient_matches_finite_differences(family):
    linear, extras, counts = inputs(family)
    rng = np.random.default_rng(1)
    along, across = rng.normal(0, 1e-6, linear.shape), rng.normal(0, 1e-6, extras.shape)
    by_linear, by_extras = family.gradient(linear, extras, counts)
    up, down = (
        family.log_likelihood(linear + s * along, extras + s * across, counts) for s in (1, -1)
    )
    slope = (by_linear * along).sum(axis=(0, 1)) + (by_extras * across).sum(axis=0)
    np.testing.assert_allclose(slope, (up - down) / 2, rtol=1e-5)


@pytest.mark.parametrize("family", ["ordered", "ordered_probit", "unordered"])
def test_shares_recover_the_truth_and_sum_to_one_in_every_draw(family):
    world = simulate(4, family, respondents=30_000, group_sd=0.4)
    fit = mrp.fit(world.formula, world.survey, areas=world.areas, family=family)
    estimates = fit.poststratify(world.population, by="area")
    table = estimates.table()
    assert list(table.columns[:3]) == ["area", "category", "estimate"]
    assert (np.abs(table.estimate - world.truth.ravel()) < 4 * table.sd).all()
    assert table.sd.mean() < 0.02
    np.testing.assert_allclose(estimates.draws.T.groupby("area").sum(), 1, atol=1e-12)


def test_text_answers_are_unordered_and_their_labels_do_not_matter():
    world = simulate(5, "unordered", respondents=1500, group_sd=0.4)
    tables = []
    for names in (["a", "b", "c", "d"], ["z", "m", "b", "q"]):
        survey = world.survey.assign(y=np.array(names)[world.survey.y.cat.codes])
        fit = mrp.fit(world.formula, survey, areas=world.areas)
        assert fit.family == "unordered"
        table = fit.poststratify(world.population, by="area").table()
        tables.append(table.pivot(index="area", columns="category").swaplevel(axis=1)[names])
    first, second = (table.xs("estimate", axis=1, level=1).to_numpy() for table in tables)
    assert (np.abs(first - second) / tables[0].xs("sd", axis=1, level=1).to_numpy()).max() < 0.2


def test_a_step_that_nobody_chose_keeps_its_place_and_a_tiny_share():
    answers = pd.Categorical(["low", "high"] * 300, ["low", "middle", "high"])
    fit = mrp.fit("y ~ 1", pd.DataFrame({"y": answers}), family="ordered")
    table = fit.poststratify(pd.DataFrame({"n": [1]})).table()
    assert list(table.category) == ["low", "middle", "high"]
    np.testing.assert_allclose(table.estimate, [0.5, 0, 0.5], atol=0.015)


@pytest.mark.parametrize("formula", ["y ~ (1|g)", "y ~ g"])
@pytest.mark.parametrize(
    "other", [[350, 100, 100, 100, 350], [20, 30, 900, 30, 20], [100, 350, 100, 350, 100]]
)
def test_groups_on_a_scale_may_differ_in_spread_and_shape(formula, other):
    counts = np.array([[50, 200, 500, 200, 50], other])
    g, y = np.indices(counts.shape).reshape(2, -1).repeat(counts.ravel(), axis=1)
    survey, population = pd.DataFrame({"g": np.array(["A", "B"])[g], "y": y}), {"g": ["A", "B"]}
    flexible, plain = (
        mrp.fit(formula, survey, family=family).poststratify(
            pd.DataFrame(population | {"n": 1}), by="g"
        )
        for family in ("ordered", "ordered_probit")
    )
    np.testing.assert_allclose(flexible.means, counts / 1000, atol=0.015)
    np.testing.assert_allclose(plain.means[0], plain.means[1], atol=0.01)


def test_a_long_scale_in_many_thin_areas_stays_small():
    rng = np.random.default_rng(0)
    survey = pd.DataFrame({"y": rng.integers(11, size=4000), "area": rng.integers(400, size=4000)})
    assert mrp.fit("y ~ (1|area)", survey, family="ordered").model.size < 2 * 400 + 11


@pytest.mark.parametrize("kind", [str, "category"])
def test_the_order_of_plain_text_is_not_guessed(kind):
    survey = pd.DataFrame({"y": ["low", "middle", "high"]}, dtype=kind)
    with pytest.raises(mrp.InputError, match="order of the answers"):
        mrp.fit("y ~ 1", survey, family="ordered")


@pytest.mark.parametrize(
    ("answers", "family", "named"),
    [
        (["Favor", "Oppose", "Refused"], None, "Refused"),
        ([1, 2, 3, 4, 99], "ordered", "99"),
        ([-8, 1, 2, 3], "ordered", "-8"),
        (
            pd.Categorical(["Low", "Up", "Don't know"], ["Low", "Up", "Don't know"], True),
            "ordered",
            "know",
        ),
    ],
)
def test_a_non_answer_is_never_counted_as_an_answer_unasked(answers, family, named):
    with pytest.raises(mrp.InputError, match=f"{named}.*no answer"):
        mrp.fit("y ~ 1", pd.DataFrame({"y": answers}), family=family)


@pytest.mark.parametrize("words", [("Y", "N"), ("Support", "Oppose"), ("approve", "Disapprove ")])
def test_plain_words_for_yes_and_no_give_one_share(words):
    fit = mrp.fit("y ~ 1", pd.DataFrame({"y": np.repeat(words, [420, 580])}))
    assert fit.poststratify(pd.DataFrame({"n": [1]})).means == pytest.approx(0.42, abs=0.005)
