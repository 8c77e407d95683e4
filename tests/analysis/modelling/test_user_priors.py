import numpy as np
import pandas as pd
import pytest

import mrp_core as mrp
from benchmarks.simulation import simulate

WORLD = simulate(2, group_sd=0.4)


def fit(**options):
    return mrp.fit(
        WORLD.formula, WORLD.survey, areas=WORLD.areas.eval("x = 50 + 10 * x"), **options
    )


def test_a_normal_prior_and_normal_answers_give_the_conjugate_posterior():
    rng = np.random.default_rng(0)
    x = rng.normal(50, 10, 400)
    y = 3 * x + rng.normal(0, 100, 400)
    (slope, _), covariance = np.polyfit(x, y, 1, cov=True)
    found = mrp.fit("y ~ x", pd.DataFrame({"x": x, "y": y}), priors={"x": (2, 0.4)}).coefficients()
    precisions = np.array([1 / covariance[0, 0], 1 / 0.4**2])
    assert found.estimate[1] == pytest.approx(np.average([slope, 2], weights=precisions), abs=0.03)
    assert found.sd[1] == pytest.approx(precisions.sum() ** -0.5, rel=0.06)


def test_tight_priors_are_obeyed_and_described_in_the_users_units():
    tight = fit(priors={"X": (-0.04, 1e-5), "sd( area )": 0.002})
    assert tight.coefficients().estimate[1] == pytest.approx(-0.04, abs=1e-5)
    table = tight.priors().set_index("term")
    assert table.prior_upper["x"] == pytest.approx(-0.04 + 1.645e-5, abs=1e-7)
    assert table.prior_upper["sd(area)"] == pytest.approx(1.96 * 0.002, rel=0.01)
    assert table.upper["sd(area)"] < 0.005
    words = tight.describe_priors()
    assert "x: normal with mean -0.04 and SD 1e-05." in words
    assert "sd(area): half normal with scale 0.002." in words


def test_width_stretches_every_prior():
    usual, wide = (fit(prior_width=width).priors().set_index("term") for width in (1, 3))
    np.testing.assert_allclose(wide.prior_upper, 3 * usual.prior_upper)
    assert wide.estimate["sd(group0)"] > 1.3 * usual.estimate["sd(group0)"]


@pytest.mark.parametrize(
    ("priors", "message"),
    [
        ({"sd(state)": 1}, r"no term 'sd\(state\)'.*'sd\(area\)'"),
        ({"sd(area)": (0, 1)}, "one number"),
        ({"sd(area)": 0}, "needs a width"),
        ({"x": (np.nan, 1)}, "needs a width"),
        ({"x": "wide"}, "a mean and an SD"),
        ({"x": (1, 2, 3)}, "a mean and an SD"),
    ],
)
def test_says_what_is_wrong(priors, message):
    with pytest.raises(mrp.InputError, match=message):
        fit(priors=priors)
