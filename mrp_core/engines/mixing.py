"""Effective draws and R-hat of chains. ArviZ takes seconds just to import."""

import numpy as np
from scipy.special import ndtri

from mrp_core.engines.tuning import MOST_WATCHED


def chain_statistics(parameters: np.ndarray, sds: np.ndarray) -> tuple[float, float]:
    """The fewest effective draws and the largest R-hat, from `[quantity, chain, draw]` arrays.

    They are taken over the SDs and an even spread of the parameters, as in Vehtari et al. (2021).
    Chains are split, to catch drift, and folded about the median, to catch unequal spread. Ranks
    keep heavy tails from doing harm.
    """
    watched = np.concatenate([sds, parameters[:: -(-len(parameters) // MOST_WATCHED)]])
    half = watched.shape[2] // 2
    split = np.concatenate([watched[:, :, :half], watched[:, :, -half:]], axis=1)
    scores = _normal_scores(split)
    folded = _normal_scores(np.abs(split - np.median(split, axis=(1, 2), keepdims=True)))
    return _effective_draws(scores), max(_rhat(scores), _rhat(folded))


def _normal_scores(draws: np.ndarray) -> np.ndarray:
    flat = draws.reshape(len(draws), -1)
    count = flat.shape[1]
    scores = np.empty(flat.shape)
    quantiles = ndtri((np.arange(1, count + 1) - 3 / 8) / (count + 1 / 4))
    np.put_along_axis(scores, flat.argsort(axis=1), quantiles[None], axis=1)
    return scores.reshape(draws.shape)


def _rhat(scores: np.ndarray) -> float:
    within = scores.var(axis=2, ddof=1).mean(axis=1)
    between = scores.mean(axis=2).var(axis=1, ddof=1)
    return float(np.sqrt(1 - 1 / scores.shape[2] + between / within).max())


def _effective_draws(scores: np.ndarray) -> float:
    """By Geyer's initial positive sequence, with autocovariances about the mean of all chains."""
    quantities, chains, length = scores.shape

    def covariance(lag: int) -> np.ndarray:
        products = np.einsum("qcd,qcd->q", scores[:, :, lag:], scores[:, :, : length - lag])
        return products / (chains * (length - lag))

    variance = covariance(0)
    time, positive = np.full(quantities, -1.0), np.ones(quantities, bool)
    for lag in range(0, length - 1, 2):
        pair = covariance(lag) + covariance(lag + 1)
        positive &= pair > 0
        if not positive.any():
            break
        time += 2 * positive * pair / variance
    return chains * length / max(float(time.max()), 1.0)
