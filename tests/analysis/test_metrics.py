import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mrp_analysis.metrics import accuracy, interval_accuracy


def test_hand_worked_metrics():
    truth = np.array([0.3, 0.4, 0.6, 0.7, 0.9])
    estimate = np.array([0.4, 0.55, 0.55, 0.7, np.nan])
    metrics = accuracy(estimate, truth)
    assert metrics == pytest.approx(
        {
            "mean_error": 0.075,
            "median_error": 0.075,
            "correlation": np.corrcoef(estimate[:4], truth[:4])[0, 1],
            "congruence": 0.75,
            "incongruence": 0.1,
            "shrinkage": (0.045 / 0.1) ** 0.5,
            "true_sd": (0.1 / 3) ** 0.5,
            "estimate_sd": (0.045 / 3) ** 0.5,
        }
    )


def test_a_constant_estimate_has_no_correlation():
    metrics = accuracy(np.full(50, 0.1), np.linspace(0, 1, 50))
    assert np.isnan(metrics["correlation"]) and metrics["shrinkage"] == 0


def test_an_interval_that_ends_on_the_truth_covers_it():
    lower = np.array([1 / 3, 0.5], dtype="float32")
    assert interval_accuracy(lower, lower + 0.25, np.array([1 / 3, 0.4]))["coverage"] == 0.5


@given(st.integers(0, 10_000))
def test_metrics_do_not_depend_on_which_answer_is_yes(seed):
    estimate, truth = np.random.default_rng(seed).random((2, 20))
    assert accuracy(estimate, truth) == pytest.approx(accuracy(1 - estimate, 1 - truth))
