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
    # Subtracting one of the values first makes the SD of equal values exactly zero.
    both = np.stack([estimate - estimate[0], truth - truth[0]])
    both -= both.mean(axis=1, keepdims=True)
    degrees = max(len(truth) - 1, 1)
    estimate_sd, true_sd = np.sqrt((both**2).sum(axis=1) / degrees)
    product = estimate_sd * true_sd
    covariance = (both[0] * both[1]).sum(axis=0) / degrees
    correlation = covariance / np.where(product > 0, product, np.nan)
    shrinkage = estimate_sd / np.where(true_sd > 0, true_sd, np.nan)
    over_categories = np.mean([correlation, shrinkage, true_sd, estimate_sd], axis=1)
    correlation, shrinkage, true_sd, estimate_sd = over_categories.tolist()
    return {
        "mean_error": float(error.mean()),
        "median_error": float(np.median(error)),
        "correlation": correlation,
        "congruence": float(1 - wrong_side.mean()),
        "incongruence": float(np.abs(truth - 0.5)[wrong_side].sum() / max(wrong_side.sum(), 1)),
        "shrinkage": shrinkage,
        "true_sd": true_sd,
        "estimate_sd": estimate_sd,
    }


def interval_accuracy(lower: np.ndarray, upper: np.ndarray, truth: np.ndarray) -> dict[str, float]:
    """The share of intervals that hold the truth, and their mean width."""
    # A finite population's interval ends on an attainable share, often the truth itself.
    rounding = 1e-6
    covered = (lower - rounding <= truth) & (truth <= upper + rounding)
    return {"coverage": float(covered.mean()), "width": float((upper - lower).mean())}
