"""How close a set of area estimates is to the truth. Errors and SDs are shares."""

import numpy as np


def accuracy(estimate: np.ndarray, truth: np.ndarray) -> dict[str, float]:
    """The metrics of Lax and Phillips, over the areas that have an estimate.

    Arrays have a row an area. With a column a category, each metric is averaged over categories.
    `incongruence` is how far from 50% the truth lies, on average, where the estimate is on the
    wrong side of it. An exact tie counts as no majority.
    """
    estimate, truth = estimate.reshape(len(truth), -1), truth.reshape(len(truth), -1)
    known = ~np.isnan(estimate[:, 0])
    estimate, truth = estimate[known], truth[known]
    error = np.abs(estimate - truth)
    wrong_side = (estimate > 0.5) != (truth > 0.5)
    estimate_sd, true_sd = _spread(estimate), _spread(truth)
    products = (estimate - estimate.mean(axis=0)) * (truth - truth.mean(axis=0))
    with np.errstate(invalid="ignore", divide="ignore"):
        correlation = products.sum(axis=0) / (len(truth) - 1) / (estimate_sd * true_sd)
        shrinkage = estimate_sd / true_sd
    return {
        "mean_error": float(error.mean()),
        "median_error": float(np.median(error)),
        "correlation": float(np.where(estimate_sd * true_sd > 0, correlation, np.nan).mean()),
        "congruence": float(1 - wrong_side.mean()),
        "incongruence": float(np.abs(truth - 0.5)[wrong_side].sum() / max(wrong_side.sum(), 1)),
        "shrinkage": float(np.where(true_sd > 0, shrinkage, np.nan).mean()),
        "true_sd": float(true_sd.mean()),
        "estimate_sd": float(estimate_sd.mean()),
    }


def _spread(values: np.ndarray) -> np.ndarray:
    # Subtracting one of the values makes the SD of equal values exactly zero.
    return (values - values[0]).std(axis=0, ddof=int(len(values) > 1))


def interval_accuracy(lower: np.ndarray, upper: np.ndarray, truth: np.ndarray) -> dict[str, float]:
    """The share of intervals that hold the truth, and their mean width."""
    # A finite population's interval ends on an attainable share, often the truth itself.
    rounding = 1e-6
    covered = (lower - rounding <= truth) & (truth <= upper + rounding)
    return {"coverage": float(covered.mean()), "width": float((upper - lower).mean())}
