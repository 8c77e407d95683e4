import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

import mrp_core as mrp
from mrp_analysis.modelling.polling_error import PollingError, Sharing


def certain(shares, categories=(), draws=4000, **more):
    """Estimates with no sampling error, so that all doubt is polling error."""
    means = np.reshape(shares, (len(shares), -1))
    ones, values = np.ones(len(means)), means[:, :, None].repeat(draws, axis=2)
    seats = {"seat": [f"s{at}" for at in range(len(means))]}
    return mrp.Estimates(seats, categories, values, means, ones, ones, **more)


@pytest.fixture(scope="module")
def poll():
    random = np.random.default_rng(2)
    cells = pd.MultiIndex.from_product([range(12), ["x", "y"]], names=["seat", "race"]).to_frame(
        False
    )
    cells = cells.assign(region=cells.seat % 3, n=random.integers(500, 2000, len(cells)))
    return cells.assign(y=random.binomial(cells.n, random.uniform(0.4, 0.6, len(cells))))


@pytest.fixture(scope="module")
def fit(poll):
    return mrp.fit("y ~ (1|seat) + (1|region) + (1|race)", poll, trials="n")


def test_seats_and_chances_counted_by_hand():
    winners = np.array([[0, 0, 0, 1], [0, 1, 1, 1], [2, 2, 2, 2]])
    values = np.where(winners[:, None] == np.arange(3)[:, None], 0.5, 0.25)
    ones = np.ones(3)
    estimates = mrp.Estimates({"seat": [1, 2, 3]}, tuple("abc"), values, values.mean(2), ones, ones)
    result = estimates.with_polling_error(0, 0, 0)
    chances = result.win_probabilities()
    assert list(chances) == ["seat", "category", "probability"]
    assert chances.probability.tolist() == [0.75, 0.25, 0, 0.25, 0.75, 0, 0, 0, 1]
    seats = result.seats()
    assert list(seats) == ["category", "estimate", "lower", "upper", "majority"]
    assert (seats.estimate.tolist(), seats.majority.tolist()) == ([1, 1, 1], [0.25, 0.25, 0])
    assert (seats.lower.tolist(), seats.upper.tolist()) == ([0, 0, 1], [2, 2, 1])
    weighted = result.seats({"3": 2, "01": 5, 2: 3})  # five of ten is no majority
    assert (weighted.estimate.tolist(), weighted.majority[0]) == ([4.5, 3.5, 2], 0.25)
    for weights, message in (({1: 5, 2: 3}, "lack '3'"), ({1: 5, 2: 3, 3: -1}, "from zero up")):
        with pytest.raises(mrp.InputError, match=message):
            result.seats(weights)


def test_the_error_has_its_stated_size_and_is_shared_as_stated():
    estimates = certain([0.5, 0.5, 0.5, 0.1], sharing=Sharing(regions=[0, 0, 1, 1]))
    result = estimates.with_polling_error(nation=0.02, region=0.015, area=0)
    nation, total = np.cumsum(np.square([0.02, 0.015]))
    np.testing.assert_allclose(result.draws.cov().iloc[0, :3], [total, total, nation], rtol=0.1)
    assert result.draws["s3"].var() == pytest.approx(total * 4 * 0.1 * 0.9, rel=0.1)
    np.testing.assert_allclose(result.draws.mean(), [0.5, 0.5, 0.5, 0.1], atol=1e-4)


def test_half_of_the_areas_error_is_shared_by_those_that_vote_alike():
    draws = certain([0.45, 0.45, 0.55, 0.55]).with_polling_error(0, 0, 0.02).draws
    np.testing.assert_allclose(draws.cov().iloc[0] / 0.02**2, [1, 0.5, -0.5, -0.5], atol=0.07)


def test_chances_allow_for_error_by_default_and_agree_with_the_results_intervals():
    estimates = certain([0.53] * 5)
    chances = estimates.win_probabilities().query("category == 'Yes'").probability
    np.testing.assert_allclose(chances, norm.cdf(0.03 / PollingError().total), atol=0.02)
    result = estimates.with_polling_error()
    np.testing.assert_allclose(result.probability_above(0.5), chances)
    assert result.seats().equals(estimates.seats())
    assert "allow for polling error" in repr(result) and len(repr(certain([0.5] * 99))) < 1200


def test_a_party_that_does_not_stand_gets_no_error():
    result = certain([[0.5, 0.5, 0], [0.3, 0.3, 0.4]], tuple("abc")).with_polling_error()
    assert not result.values[0, 2].any() and result.values[1].std(axis=1).min() > 0.015
    np.testing.assert_allclose(result.values.sum(axis=1), 1, atol=1e-6)


@pytest.mark.parametrize(
    ("known", "fixed"),
    [
        ({"share": [0.5]}, [range(12)]),
        ({"race": ["x", "y"], "share": [0.4, 0.6]}, [range(12)]),
        ({"race": ["x"], "share": [0.4]}, []),
        ({"region": [0, 1], "share": [0.4, 0.6]}, [range(0, 12, 3), range(1, 12, 3)]),
        ({"seat": [4], "share": [0.4]}, [[4]]),
    ],
)
def test_a_known_total_gets_no_error_again(fit, poll, known, fixed):
    result = fit.poststratify(poll, by="seat", calibrate=pd.DataFrame(known)).with_polling_error()

    def sd(seats):
        return np.average(result.values[seats, 0], 0, result.population[seats]).std()

    assert all(sd(list(seats)) < 1e-4 for seats in fixed)
    assert sd([2]) > 0.012 and (fixed or sd(list(range(12))) > 0.018)


def test_the_models_regions_share_error(fit, poll):
    estimates = fit.poststratify(poll, by="seat")
    errors = estimates.with_polling_error(0, 0.02, 0).draws - estimates.draws
    assert errors[0].corr(errors[3]) > 0.99 and abs(errors[0].corr(errors[1])) < 0.1
    with pytest.raises(mrp.InputError, match="nothing finer"):
        fit.poststratify(poll, by=["seat", "race"]).seats()


def test_a_party_in_57_of_630_seats_has_its_share_there_and_none_elsewhere():
    random = np.random.default_rng(13)
    seat, people = random.integers(630, size=4000), pd.DataFrame({"seat": range(630), "n": 1})
    shares = np.where(people[["seat"]] < 57, [0.3, 0.25, 0.45], [0.55, 0.45, 0])
    vote = np.array(list("abc"))[random.multinomial(1, shares[seat]).argmax(axis=1)]
    standing = pd.DataFrame(np.argwhere(shares), columns=["seat", "category"])
    standing["category"] = np.array(list("abc"))[standing["category"]]
    fit = mrp.fit("vote ~ (1|seat)", pd.DataFrame({"seat": seat, "vote": vote}), draws=400)
    estimates = fit.poststratify(people, by="seat", standing=standing)
    assert estimates.means[:57, 2].mean() == pytest.approx(0.45, abs=0.04)
    assert not estimates.with_polling_error().values[57:, 2].any()
    assert estimates.seats()["upper"][2] <= 57
