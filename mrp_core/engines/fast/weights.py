"""Importance weights: normalising, judging and resampling them."""

import numpy as np


def normalise(log_weights: np.ndarray) -> np.ndarray:
    log_weights = np.fmax(log_weights, -1e300)  # a draw that overflowed has no weight
    weights = np.exp(log_weights - log_weights.max())
    return weights / weights.sum()


def effective_draws(weights: np.ndarray) -> float:
    """Kish's effective sample size."""
    return float(weights.sum() ** 2 / (weights**2).sum())


def temper(log_weights: np.ndarray, efficiency: float) -> tuple[np.ndarray, float]:
    """Weights flattened until they keep that share of the draws, and the power that it took."""
    power = 1.0
    while effective_draws(weights := normalise(power * log_weights)) < efficiency * len(weights):
        if (power := power * 0.6) < 1e-12:
            break
    return weights, power


def resample(weights: np.ndarray, draws: int, rng: np.random.Generator) -> np.ndarray:
    """Which draws to keep so that all weigh the same, by systematic resampling, shuffled."""
    points = (rng.random() + np.arange(draws)) / draws
    return rng.permutation(np.searchsorted(weights.cumsum()[:-1], points))
