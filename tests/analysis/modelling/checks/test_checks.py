import arviz_stats
import numpy as np
import pandas as pd
import pytest
from scipy.special import logit

import mrp_core as mrp
from benchmarks.simulation import simulate

WORLD = simulate(21, respondents=400, group_sd=0.8)


@pytest.fixture(scope="module")
def fit():
    return mrp.fit(WORLD.formula, WORLD.survey, areas=WORLD.areas)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("family", ["binary", "ordered_probit", "unordered"])
def test_loo_matches_arviz(family):
    world = simulate(22, family, respondents=200, group_sd=0.8)
    fit = mrp.fit(world.formula, world.survey, areas=world.areas, family=family)
    ours, theirs = mrp.loo(fit), arviz_stats.loo(fit.to_arviz(), reff=1.0)
    assert ours.elpd == pytest.approx(theirs.elpd, abs=0.2)
    assert ours.se == pytest.approx(theirs.se, rel=0.01)
    assert ours.effective_parameters == pytest.approx(theirs.p, abs=0.2)


def test_loo_compares_models_with_different_cells(fit):
    table = mrp.compare_loo({"flat": mrp.fit("y ~ 1", WORLD.survey), "true": fit})
    assert list(table.model) == ["true", "flat"]
    assert table.difference[0] == 0
    assert table.difference[1] < -2 * table.difference_se[1] < 0
    with pytest.raises(mrp.InputError, match="same rows"):
        mrp.compare_loo({"all": fit, "some": mrp.fit("y ~ 1", WORLD.survey.head(99))})


def test_predictive_check_passes_the_true_model_and_fails_one_without_a_strong_term():
    survey = pd.DataFrame({"g": np.repeat(["a", "b"], 1000)})
    survey["y"] = np.repeat([1, 0, 1, 0], [100, 900, 700, 300])
    right = mrp.predictive_check(mrp.fit("y ~ (1|g)", survey), by="g")
    flat = mrp.fit("y ~ 1", survey)
    wrong = mrp.predictive_check(flat, by="g", survey=survey)
    with pytest.raises(mrp.InputError, match="pass the survey"):
        mrp.predictive_check(flat, by="g")
    assert list(right.observed) == [0.1, 0.7]
    assert right.observed.between(right.lower, right.upper).all()
    assert not wrong.observed.between(wrong.lower, wrong.upper).any()
    # A replicate has the posterior's variance and the sampling variance again.
    np.testing.assert_allclose(right.sd, np.sqrt(2 * np.array([0.09, 0.21]) / 1000), rtol=0.1)


def test_total_effects_are_each_areas_logit_up_to_a_constant():
    fit = mrp.fit("y ~ x + (1|area)", WORLD.survey.query("area != 2"), areas=WORLD.areas)
    logits = logit(fit.poststratify(WORLD.population, by="area").draws).mean()
    assert np.ptp(logits.to_numpy() - fit.effects("area", total=True).estimate) < 1e-4
    assert 2 not in set(fit.effects("area").area)


def test_arviz_draws_are_the_ones_summarised(fit):
    posterior = fit.to_arviz().posterior
    assert float(posterior["x"].mean()) == pytest.approx(fit.coefficients().estimate[1])
    assert float(posterior["sd(area)"].mean()) == pytest.approx(fit.group_sds().estimate[0])
    assert "x" in arviz_stats.summary(fit.to_arviz(), var_names=["x"]).index
