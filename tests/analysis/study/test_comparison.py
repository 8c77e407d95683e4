"""Comparisons, claims and measures of fit, on made-up runs whose answers are known."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from mrp_analysis.study.claims import judge_claims, verdict
from mrp_analysis.study.comparison import Interval, compare_variants, compare_within
from mrp_analysis.study.fit_measures import rank_fit_measures


def made_up(effects, questions=12, samples=5, between=0.0002, seed=0, size=1000):
    """Each variant's error is the sample's own, plus its effect, which varies by question."""
    random = np.random.default_rng(seed)
    rows = []
    for question in range(questions):
        shift = {name: effect + between * random.normal() for name, effect in effects.items()}
        for sample in range(samples):
            shared = 0.03 + 0.005 * random.normal()
            for name in effects:
                error = shared + shift[name] + 0.0001 * random.normal()
                rows.append((f"q{question}", name, size, sample, error, 0.01 * (question + 1)))
    runs = pd.DataFrame(
        rows, columns=["question", "variant", "size", "sample", "mean_error", "true_sd"]
    )
    return runs.assign(
        median_error=runs["mean_error"], correlation=-runs["mean_error"], shrinkage=0.5, status="ok"
    )


def test_the_interval_is_a_paired_t_interval_over_questions():
    runs = made_up({"baseline": 0, "region": -0.001, "quad": 0.002})
    ranked = compare_variants(runs).set_index("variant")
    assert list(ranked.index) == ["region", "baseline", "quad"]
    means = runs.pivot_table("mean_error", "question", "variant")
    interval = stats.ttest_rel(means["region"], means["baseline"]).confidence_interval(0.9)
    assert tuple(ranked.loc["region", ["lower", "upper"]]) == pytest.approx(interval)
    assert ranked.loc["quad", "hurts"] == 1
    assert list(compare_variants(runs, "correlation")["variant"]) == list(ranked.index)


def test_repeating_the_samples_of_a_question_does_not_narrow_the_interval():
    runs = made_up({"baseline": 0, "region": 0})
    doubled = pd.concat([runs, runs.assign(sample=runs["sample"] + 100)])
    assert compare_variants(doubled)["upper"].tolist() == pytest.approx(
        compare_variants(runs)["upper"].tolist()
    )


def test_a_failed_run_leaves_out_only_its_own_pair():
    runs = made_up({"baseline": 0, "region": 0, "quad": 0})
    runs.loc[1, ["status", "mean_error"]] = "failed", np.nan
    pairs = compare_variants(runs).set_index("variant")["runs"]
    assert (pairs["region"], pairs["quad"]) == (59, 60)


def test_a_gain_on_wide_questions_only_shows_there():
    runs = made_up({"baseline": 0, "region": 0})
    runs.loc[(runs["variant"] == "region") & (runs["true_sd"] > 0.085), "mean_error"] -= 0.01
    found = compare_within(runs, "spread").query("variant == 'region'").set_index("spread")
    expected = {"Narrow": 0, "Middling": 0, "Wide": -0.01}
    assert found["difference"].to_dict() == pytest.approx(expected, abs=0.001)


@pytest.mark.parametrize(
    ("points", "expect", "outcome"),
    [
        ((-0.3, -0.1), "lower", "reproduced"),
        ((-0.3, 0.1), "lower", "inconclusive"),
        ((0.01, 0.1), "lower", "contradicted"),
        ((-0.09, -0.05), "not lower", "reproduced"),
        ((0.2, 0.5), "not lower", "reproduced"),
        ((-0.15, 0.05), "not lower", "inconclusive"),
        ((-0.3, -0.11), "not lower", "contradicted"),
        ((0.2, 0.5), "same", "contradicted"),
        ((np.nan, np.nan), "same", "not testable"),
    ],
)
def test_verdict_rule(points, expect, outcome):
    lower, upper = np.array(points) / 100
    assert verdict(Interval((lower + upper) / 2, lower, upper), expect) == outcome


def test_verdicts_follow_the_runs():
    effects = {"baseline": 0, "pres_vote": -0.002, "baseline+dpsp": -0.005, "region": -0.004}
    effects |= {"income": 0, "dpsp+pres_vote": 0, "race_only": -0.002}
    larger = made_up({"baseline": 0}, size=5000).assign(shrinkage=0.8)
    claims = judge_claims(pd.concat([made_up(effects), larger])).set_index("claim")
    expected = {
        "One state predictor lowers error": "reproduced",
        "Which predictor hardly matters": "contradicted",
        "DPSP is no worse than the others": "reproduced",
        "A second predictor does not help": "reproduced",
        "A second predictor widens intervals": "not testable",
        "Religion lowers the baseline's error": "not testable",
        "Income does not help": "reproduced",
        "Region does not help": "contradicted",
        "Dropping demographics hurts": "contradicted",
        "Shrinkage eases with sample size": "reproduced",
    }
    assert claims.loc[list(expected), "verdict"].to_dict() == expected
    assert claims["difference"].iloc[0] == pytest.approx(-0.0035, abs=0.0002)


def test_fit_measures_are_ranked_by_spearman_correlation():
    runs = made_up({"baseline": 0, "region": 0.001, "quad": 0.002})
    noise = np.random.default_rng(1).normal(size=len(runs))
    runs = runs.assign(
        width=noise, loo=-np.exp(runs["mean_error"]), state_sd=runs["mean_error"] + noise / 200
    )
    ranked = rank_fit_measures(runs).set_index("measure")
    assert list(ranked.index) == ["loo", "state_sd", "width"]
    spearman = stats.spearmanr(runs["state_sd"], runs["mean_error"]).statistic
    assert ranked.loc["state_sd", "across"] == pytest.approx(spearman)
    assert ranked.loc["loo", "within"] == pytest.approx(-1)
    assert ranked.loc["width", "across_lower"] < 0 < ranked.loc["width", "across_upper"]
