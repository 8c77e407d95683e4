import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import mrp_core as mrp
from mrp_core.errors import InputError

QUESTIONS = ["for", "also for", "against", "unrelated", "target", "copy"]
OPTIONS = {"direction": "left", "demographics": ["race"], "area": "district"}


@pytest.fixture(scope="module")
def simulated():
    """Districts differ in a shared lean and, separately, in their demographics."""
    random = np.random.default_rng(3)
    lean, minority_share = random.normal(0, 0.5, 30), random.uniform(0.05, 0.9, 30)
    district = random.integers(30, size=12_000)
    minority = random.random(12_000) < minority_share[district]
    left = lean[district] + 2 * minority + random.normal(size=12_000) - 1
    slopes = {"for": 1, "also for": 1, "against": -1, "unrelated": 0, "target": 1}
    survey = pd.DataFrame({q: random.binomial(1, expit(b * left)) for q, b in slopes.items()})
    survey = survey.assign(district=district, race=np.where(minority, "a", "b"), left=left)
    survey["copy"] = 1 - survey["target"]
    survey["for"] = survey["for"].where(random.random(12_000) < 0.8)
    return survey, lean, minority_share


def test_recovers_the_lean_that_demographics_do_not_explain(simulated):
    survey, lean, minority_share = simulated
    dpsp = mrp.derive_dpsp(survey, QUESTIONS, target="target", **OPTIONS)
    scores = dpsp.scores.rename(int).sort_index()
    assert np.corrcoef(scores, lean)[0, 1] > 0.97
    assert abs(np.polyfit(minority_share, scores - 0.85 * lean, 1)[0]) < 0.2
    assert dpsp.questions.set_index("question")["left_out"].to_dict() == {
        "for": "",
        "also for": "",
        "against": "",
        "unrelated": "barely related to left",
        "target": "the target",
        "copy": "near-duplicate of target",
    }


def test_too_few_questions(simulated):
    with pytest.raises(InputError, match="at least two questions"):
        mrp.derive_dpsp(simulated[0], ["for", "unrelated"], **OPTIONS)


def test_agrees_with_the_published_dpsp(lax_phillips):
    questions = ["pro.choice", "ban.gaymarr", "minwage", "iraq.mistake", "env.over.jobs", "ss.priv"]
    scores = mrp.derive_dpsp(lax_phillips.survey, questions, direction="pid2").scores
    # pid2 is 1 for Republicans, and the published DPSP is high in liberal states.
    assert scores.corr(lax_phillips.areas.set_index("state")["dpsp"]) < -0.75
